"""`wrapsmith login`: sign in by hand, for the other commands."""

import os
import sys
from pathlib import Path
from threading import Event, Thread

import click

from wrapsmith import shell
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import is_url, without_credentials
from wrapsmith.sources.kinds import kind_of


@click.command()
@click.argument("url")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    required=True,
    help="Save the cookies here, for --cookies.",
)
def login(url: str, output: Path) -> None:
    """Sign in to a site in a browser, and save its cookies.

    Sign in, then press Enter here or close the window. Only you can read the file. Guard it like a password.

    \b
    Example:
      wrapsmith login https://shop.example/account -o cookies.json
    """
    from wrapsmith.sources.login import save_privately, sign_in

    if not is_url(url):
        raise WrapsmithError(f"{without_credentials(url)} does not start with https:// or http://.")
    if output.suffix.lower() == ".toml" or kind_of(output.name):
        raise WrapsmithError(f"{output} is named like a page, an archive or a wrapper. Name it such as cookies.json.")
    if (output.exists() and not output.is_file()) or not os.access(output.resolve().parent, os.W_OK):
        raise WrapsmithError(f"Cannot write {output}. Name a file in a folder that exists.")
    entered = Event()

    def await_enter() -> None:
        # Not `input`, whose lock on standard input would be held when Python exits.
        if sys.stdin and os.read(sys.stdin.fileno(), 1024):
            entered.set()

    def opened() -> None:
        say("Sign in in the browser's window. Then press Enter here, or close the window.")
        Thread(target=await_enter, daemon=True).start()

    state = sign_in(url, opened, entered.is_set)
    if not state["cookies"] and not state["origins"]:
        say(f"The site set no cookie and stored nothing, so {output} was not written.")
        sys.exit(1)
    save_privately(state, output)
    say(f"Wrote {output}. To use it, add --cookies {shell.quote(output)} to a command.")
