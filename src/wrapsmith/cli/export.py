"""`wrapsmith export`: print a wrapper as Python."""

import click

from wrapsmith.wrapper.export import code
from wrapsmith.wrapper.wrapper import load


@click.command()
@click.argument("wrapper", type=click.Path())
def export(wrapper: str) -> None:
    """Print a wrapper as a Python function that needs only parsel.

    The function gives the wrapper's rows without the backups and checks.

    \b
    Example:
      wrapsmith export examples/digest/books.toml
    """
    # As bytes, because Python reads source as UTF-8 whatever the terminal's encoding is.
    click.echo(code.export(load(wrapper).spec).encode(), nl=False)
