"""`wrapsmith export`: print a wrapper as Python."""

import click

from wrapsmith.cli.options import wrapper_argument
from wrapsmith.cli.terminal import detecting_closed_pipe
from wrapsmith.wrapper.export import code
from wrapsmith.wrapper.wrapper import load


@click.command()
@wrapper_argument
def export(wrapper: str) -> None:
    """Print a wrapper as a Python function that needs only parsel.

    The function gives the wrapper's rows without the backups and checks.

    \b
    Example:
      wrapsmith export examples/digest/books.toml > books.py
    """
    # As bytes, because Python reads source as UTF-8 whatever the terminal's encoding is.
    source = code.export(load(wrapper).spec).encode()
    with detecting_closed_pipe():
        click.echo(source, nl=False)
