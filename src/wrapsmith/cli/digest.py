"""`wrapsmith digest`: one page from several sites."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapsmith.cli.flags import flags_of
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.files import write_text
from wrapsmith.run.settings_file import is_job
from wrapsmith.sources.options import FetchOptions

if TYPE_CHECKING:
    from wrapsmith.run.digest.gathering import Section


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", metavar="FILE.html", type=click.Path(path_type=Path), required=True, help="The page to write."
)
@flags_of(FetchOptions, without=["data", "load_more"])
def digest(config: Path, output: Path, options: FetchOptions) -> None:
    """Gather blocks and records from several sites into one page.

    CONFIG is a TOML file that lists sources, each with a title, a url or a file, and a wrapper. Or it is a job file,
    as for `run`, and then the records that are new, changed or removed are marked.

    \b
    Example:
      wrapsmith digest examples/digest/morning.toml -o morning.html
    """
    from wrapsmith.run.digest.layout import layout

    if output.suffix.lower() not in (".html", ".htm"):
        raise WrapsmithError(f"A digest is a web page, so give {output} the ending .html.")
    title, sections = _of_job(config, options) if is_job(config) else _of_list(config, output, options)
    write_text(output, layout(title, sections, config.parent, output))
    problems = [(section.source.title, *section.problem) for section in sections if section.problem]
    for title, word, reason in problems:
        say(f"{word}: {title}: {reason}")
    say(f"Wrote {output}: {len(sections) - len(problems)} of {len(sections)} sources are fine.")
    if problems:
        raise SystemExit(1)


def _of_list(path: Path, output: Path, options: FetchOptions) -> "tuple[str, list[Section]]":
    from wrapsmith.run.digest.config import read_config
    from wrapsmith.run.digest.gathering import gather

    settings, folder = read_config(path), path.parent
    if any((folder / source.file).resolve() == output.resolve() for source in settings.sources if source.file):
        raise WrapsmithError(f"{output} is one of the sources. Write the digest to another file.")
    return settings.title, gather(settings.sources, folder, options)


def _of_job(path: Path, options: FetchOptions) -> "tuple[str, list[Section]]":
    from wrapsmith.cli.jobs import hiding_secrets
    from wrapsmith.run.digest.from_job import gather_sites
    from wrapsmith.run.jobs.file import read_job
    from wrapsmith.run.jobs.sites import SiteRun

    if options != FetchOptions():
        raise WrapsmithError(f"{path} is a job, which says itself how to fetch each site. Put the option in the file.")
    job = read_job(path)
    runs = [SiteRun(site, path, is_dry=True) for site in job.sites]
    with hiding_secrets(runs):
        return job.title, gather_sites(runs)
