"""`wrapsmith studio`: teach a wrapper by clicking, in the browser."""

from contextlib import suppress
from pathlib import Path

import click

from wrapsmith.cli.options import expand_globs, page_options
from wrapsmith.cli.terminal import say, show
from wrapsmith.cli.wrapper_output import check_output
from wrapsmith.sources.http import is_url
from wrapsmith.sources.options import FetchOptions

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("locations", metavar="[PAGE]...", nargs=-1, callback=expand_globs)
@click.option(
    "-o", "--output", metavar="WRAPPER", type=_FILE, help="The wrapper file to save. If it exists, it is opened."
)
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="Listen on this port. Default: any free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--plain", is_flag=True, help="Start with the pages' styles and images off, so that none is loaded.")
@click.option("--no-suggestion", is_flag=True, help="Start each page clean, without the fields that it suggests.")
@click.option(
    "--delay",
    metavar="SECONDS",
    type=click.FloatRange(0),
    help="In a run on the whole site, wait this long between requests. Default: as for crawl.",
)
@page_options
def studio(
    locations: tuple[str, ...],
    output: Path | None,
    port: int,
    no_browser: bool,
    plain: bool,
    no_suggestion: bool,
    delay: float | None,
    base_url: str | None,
    options: FetchOptions,
) -> None:
    """Teach a wrapper by clicking on a page, in your browser.

    A PAGE is a file or a URL, and more can be added in the studio. To check or repair a wrapper on new pages, name it
    with -o.

    \b
    Example:
      wrapsmith studio examples/shop/page-1.html examples/shop/page-2.html -o books.toml
    """
    import webbrowser
    from threading import Thread

    from wrapsmith.studio.pages.loader import PageLoader
    from wrapsmith.studio.site_runs import DELAY
    from wrapsmith.studio.web.server import Server
    from wrapsmith.studio.workspace import Workspace

    if output:
        check_output(output, locations)
    workspace = Workspace.start(
        locations,
        output,
        PageLoader(base_url, options, list(filter(is_url, locations))),
        plain=plain,
        suggests=not no_suggestion,
    )
    server = Server(workspace, port, delay=DELAY if delay is None else delay)
    show(server.address)
    say("The studio is at that address, for this computer only. Press Ctrl+C to stop it.")
    if not no_browser:
        # A browser that runs in the terminal would not return.
        Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
    if workspace.is_unsaved and workspace.version:
        again = "" if workspace.draft_problem else " Start it in this folder again to go on with them."
        say(f"Warning: the studio stopped with changes that were not saved.{again}")
