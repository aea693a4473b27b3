"""From a wrapper, URLs and options to a crawl that is ready to run."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.crawler import Crawler
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.crawl.plan import Plan
from wrapsmith.run.output import Origin, Output
from wrapsmith.sources.client import Manners, connect
from wrapsmith.sources.hosts import Hosts, parse_headers
from wrapsmith.sources.http import is_url, without_credentials
from wrapsmith.sources.recording import Recording, replay
from wrapsmith.wrapper.wrapper import Wrapper, load


def prepare(wrapper: Wrapper, urls: Sequence[str], options: CrawlOptions, *, resumable: bool) -> Crawler:
    """Refuses what can be refused before anything is fetched. Only a crawl whose output is a file is `resumable`.

    The crawler's `results`, `columns`, `job` and `remarks` are what a delivery needs.
    """
    if stray := [without_credentials(url) for url in urls if not is_url(url)]:
        raise WrapsmithError(f"{stray[0]} does not start with https:// or http://. For saved pages, use `extract`.")
    follows = {name: _rendered(load(path), options.render, None) for name, path in options.follow.items()}
    plan = Plan(_rendered(wrapper, options.render, options.wait_for), list(urls), follows, options.max_pages)
    headers = parse_headers([*options.header, *(f"Cookie: {each}" for each in options.cookie)])
    hosts = Hosts(urls, allowed=options.allow_host, headers=headers)
    manners = Manners(
        options.delay, options.connections, not options.ignore_robots, options.timeout, options.max_page_size << 20
    )
    return Crawler(
        plan,
        partial(replay, Path(options.from_warc)) if options.from_warc else partial(connect, hosts, manners),
        Recording(Path(options.warc), resumable=resumable) if options.warc else None,
    )


def origin_of(crawler: Crawler, name: str | Path, options: CrawlOptions, output: Output) -> Origin:
    """What an output needs to know of the crawl. `name` is the file of the wrapper, or of the job."""
    origin = dataclasses.replace(Origin.of(name, crawler.plan.wrapper), is_whole=crawler.is_whole)
    if not options.follow_changed or not options.follow:
        return origin
    if not output.key or not set(output.key) <= {*crawler.plan.wrapper.spec.fields, "_source"}:
        raise WrapsmithError("--follow-changed needs a --key among the list's own fields, such as its link.")
    return dataclasses.replace(origin, take_recall=partial(setattr, crawler.hooks, "recall"))


def _rendered(wrapper: Wrapper, render: bool, wait_for: str | None) -> Wrapper:
    spec = wrapper.spec
    if spec.kind != "html":  # a browser has nothing to add to JSON or XML
        return wrapper
    return wrapper.revised(replace(spec, render=spec.render or render, wait_for=wait_for or spec.wait_for))
