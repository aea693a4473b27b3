"""`wrapsmith crawl`: from a live site to a table."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from wrapsmith.cli.delivery import deliver
from wrapsmith.cli.options import max_page_size_option, output_options, render_option, wait_for_option, wrapper_argument
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.plan import Plan
from wrapsmith.run.delivery import Output
from wrapsmith.sources.http import is_url, without_credentials
from wrapsmith.wrapper.wrapper import Wrapper, load


class _Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds = super().convert(value, param, ctx)
        return seconds if math.isfinite(seconds) else self.fail(f"{value} is not a number of seconds.", param, ctx)


@click.command()
@wrapper_argument
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@output_options
@click.option(
    "--follow",
    metavar="FIELD=WRAPPER",
    multiple=True,
    help="Add the fields of the page that FIELD links to. Repeatable.",
)
@click.option(
    "--max-pages",
    metavar="N",
    type=click.IntRange(min=1),
    help="Stop after this many pages, not counting those of --follow.",
)
@click.option(
    "--delay",
    metavar="SECONDS",
    type=_Seconds(min=0),
    default=0.5,
    help="Wait this long between requests to one host. Default: 0.5.",
)
@click.option(
    "--connections",
    metavar="N",
    type=click.IntRange(1, 64),
    default=4,
    help="Requests at once to one host. Default: 4.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=_Seconds(min=0, min_open=True),
    default=30,
    help="Wait this long for a whole answer. Default: 30.",
)
@click.option(
    "--ignore-robots", is_flag=True, help="Do not ask robots.txt. For a site of your own, or with its owner's leave."
)
@click.option("--allow-host", metavar="HOST", multiple=True, help="Visit this host too; * is a wildcard. Repeatable.")
@click.option(
    "-H", "--header", metavar="'NAME: VALUE'", multiple=True, help="Send this to the start URLs' hosts. Repeatable."
)
@click.option("--cookie", metavar="NAME=VALUE", multiple=True, help="Send this to the start URLs' hosts. Repeatable.")
@click.option("--warc", metavar="FILE", type=click.Path(path_type=Path), help="Keep the pages in this WARC file.")
@click.option(
    "--from-warc",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Read the pages from this WARC file, and fetch nothing.",
)
@max_page_size_option
@render_option
@wait_for_option
def crawl(
    wrapper: str,
    urls: tuple[str, ...],
    output: Output,
    follow: tuple[str, ...],
    max_pages: int | None,
    delay: float,
    connections: int,
    timeout: float,
    ignore_robots: bool,
    allow_host: tuple[str, ...],
    header: tuple[str, ...],
    cookie: tuple[str, ...],
    warc: Path | None,
    from_warc: Path | None,
    max_page_size: int,
    render: bool,
    wait_for: str | None,
) -> None:
    """Extract from a live site, following the wrapper's next-page link.

    It obeys robots.txt, and stays on the hosts of the start URLs.

    \b
    Example:
      python -m http.server 8000 --bind 127.0.0.1 --directory examples/shop &
      wrapsmith crawl examples/digest/books.toml http://127.0.0.1:8000/page-1.html -o books.csv
    """
    from wrapsmith.run.crawl.crawler import Crawler
    from wrapsmith.sources.client import Manners, connect
    from wrapsmith.sources.hosts import Hosts, parse_headers
    from wrapsmith.sources.recording import Recording, replay

    if stray := [without_credentials(url) for url in urls if not is_url(url)]:
        raise WrapsmithError(f"{stray[0]} does not start with https:// or http://. For saved pages, use `extract`.")
    if any("=" not in each for each in cookie):
        raise WrapsmithError("--cookie takes NAME=VALUE, or several with ';' between them.")
    if warc and output.path and warc.resolve() == output.path.resolve():
        raise WrapsmithError("--warc and -o name the same file.")
    follows = {name: _rendered(load(path), render, None) for name, path in _pairs(follow).items()}
    plan = Plan(_rendered(load(wrapper), render, wait_for), list(urls), follows, max_pages)
    headers = parse_headers([*header, *(f"Cookie: {each}" for each in cookie)])
    hosts = Hosts(urls, allowed=allow_host, headers=headers)
    manners = Manners(delay, connections, robots=not ignore_robots, timeout=timeout, max_bytes=max_page_size << 20)
    crawler = Crawler(
        plan,
        partial(replay, from_warc) if from_warc else partial(connect, hosts, manners),
        Recording(warc, resumable=output.path is not None) if warc else None,
    )
    job = plan.job | {"use of --warc": warc.name if warc else ""}
    if not plan.wrapper.spec.next_page and plan.wrapper.spec.records:
        say(f"Note: {wrapper} has no next-page link, so only the start URLs are read. See `learn --next-page`.")
    deliver(crawler.results, plan.columns, output, job=job, remarks=crawler.remarks)


def _pairs(follow: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for each in follow:
        name, _, path = each.partition("=")
        if not path:
            raise WrapsmithError(f"--follow takes FIELD=WRAPPER, such as link=book.toml, not {each!r}.")
        if name in pairs:
            raise WrapsmithError(f"--follow names the field {name!r} twice. Put all the fields in one wrapper.")
        pairs[name] = str(Path(path).expanduser())  # not every shell expands ~ after =
    return pairs


def _rendered(wrapper: Wrapper, render: bool, wait_for: str | None) -> Wrapper:
    spec = wrapper.spec
    return wrapper.revised(replace(spec, render=spec.render or render, wait_for=wait_for or spec.wait_for))
