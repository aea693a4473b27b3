"""`wrapsmith digest`: one page from several sites."""

from pathlib import Path

import click

from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.files import write_text


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", metavar="FILE.html", type=click.Path(path_type=Path), required=True, help="The page to write."
)
def digest(config: Path, output: Path) -> None:
    """Gather blocks and records from several sites into one page.

    CONFIG is a TOML file that lists sources, each with a title, a url or a file, and a wrapper.

    \b
    Example:
      wrapsmith digest examples/digest/morning.toml -o morning.html
    """
    from wrapsmith.run.digest.config import read_config
    from wrapsmith.run.digest.gathering import gather
    from wrapsmith.run.digest.layout import layout

    settings, folder = read_config(config), config.parent
    if output.suffix.lower() not in (".html", ".htm"):
        raise WrapsmithError(f"A digest is a web page, so give {output} the ending .html.")
    if any((folder / source.file).resolve() == output.resolve() for source in settings.sources if source.file):
        raise WrapsmithError(f"{output} is one of the sources. Write the digest to another file.")
    sections = gather(settings.sources, folder)
    write_text(output, layout(settings.title, sections, folder, output))
    problems = [(section.source.title, *section.problem) for section in sections if section.problem]
    for title, word, reason in problems:
        say(f"{word}: {title}: {reason}")
    say(f"Wrote {output}: {len(sections) - len(problems)} of {len(sections)} sources are fine.")
    if problems:
        raise SystemExit(1)
