"""From a wrapper, URLs and options to a crawl that is ready to run."""

import dataclasses
import os
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.crawler import Crawler
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.crawl.plan import Plan
from wrapsmith.run.crawl.retry import FailedRun
from wrapsmith.run.extraction import rows_with_warnings
from wrapsmith.run.journal import fingerprints
from wrapsmith.run.output import Origin, Output
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.client import Client
from wrapsmith.sources.cookie_files import read_jar
from wrapsmith.sources.downloads import DownloadFolder
from wrapsmith.sources.hosts import Hosts, parse_headers
from wrapsmith.sources.inputs import starts_of
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.recording import Recording, Replay
from wrapsmith.wrapper.wrapper import Wrapper, load


def prepare(
    wrapper: Wrapper,
    urls: Sequence[str],
    options: CrawlOptions,
    *,
    resumable: bool,
    follows: Mapping[str, Wrapper] | None = None,
    failed_run: FailedRun | None = None,
) -> Crawler:
    """Refuses what can be refused before anything is fetched. Only a crawl whose output is a file is `resumable`.

    `follows` takes the place of `options.follow`. The crawler's `results`, `columns`, `identity` and `remarks` are
    what a delivery needs.
    """
    starts = starts_of(urls, options.form, options.inputs)
    wrapper = options.applied_to(wrapper)
    if options.page_param:
        wrapper = wrapper.revised(replace(wrapper.spec, page_param=options.page_param))
    follows = follows or {name: load(path) for name, path in options.follow.items()}
    rendered = {name: FetchOptions(render=options.render).applied_to(each) for name, each in follows.items()}
    plan = Plan(wrapper, starts, rendered, options.download, options.max_pages)
    headers = parse_headers(options.header_lines)
    hosts = Hosts((start.url for start in starts), allowed=options.allow_host, headers=headers)
    policy = FetchPolicy(
        options.delay, options.connections, not options.ignore_robots, options.timeout, options.max_bytes
    )
    run = fingerprints({"job": plan.identity})["job"][:12]
    return Crawler(
        plan,
        hosts,
        partial(Replay, Path(options.from_warc))
        if options.from_warc
        else partial(Client, hosts, policy, read_jar(options.cookies, hosts.named)),
        folders={path: DownloadFolder(path, options.max_file_size << 20, run) for path in options.download.values()},
        recording=Recording(Path(options.warc), resumable=resumable) if options.warc else None,
        failed_run=failed_run,
    )


def origin_of(crawler: Crawler, name: str | Path, options: CrawlOptions, output: Output) -> Origin:
    """What an output needs to know of the crawl. `name` is the file of the wrapper, or of the job."""
    plan = crawler.plan
    origin = dataclasses.replace(Origin.of(name, plan.wrapper), is_whole=crawler.is_whole)
    if not options.follow_changed or not (options.follow or options.download):
        return origin
    if plan.top.inner:
        raise WrapsmithError("--follow-changed cannot be used where --follow leads to a list.")
    if not output.key or not set(output.key) <= {*plan.wrapper.spec.fields, *plan.inputs.values(), "_source"}:
        raise WrapsmithError("--follow-changed needs a --key among the list's own fields, such as its link.")
    return dataclasses.replace(origin, take_recall=partial(setattr, crawler.hooks, "recall"))


def crawl(
    wrapper: Wrapper,
    urls: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    follow: Mapping[str, Wrapper | str | os.PathLike[str]] | None = None,
    **options: Any,
) -> Generator[Row, None, None]:
    """Yield the rows of a live site, in order, each with `_source` and `_suspect`.

    The options are the flags of `wrapsmith crawl` that are not about its output, with `_` for `-`. A wrong one raises
    at once. A page that is suspect, or cannot be fetched, gives a `SuspectWarning`, and the crawl goes on.
    """
    if not isinstance(wrapper, Wrapper):
        raise WrapsmithError(f"crawl takes a Wrapper, from `load` or `learn`, not {type(wrapper).__name__}.")
    given = list(urls) if isinstance(urls, Iterable) and not isinstance(urls, str) else [urls]
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise WrapsmithError("crawl takes a URL, a file of URLs, or a list of those.")
    linked = follow or {}
    if not isinstance(linked, Mapping) or not all(isinstance(x, Wrapper | str | os.PathLike) for x in linked.values()):
        raise WrapsmithError('follow takes a wrapper or its path for each field, as in follow={"link": book}.')
    follows = {name: each if isinstance(each, Wrapper) else load(each) for name, each in linked.items()}
    try:
        known = msgspec.convert({name: _plain(name, value) for name, value in options.items()}, CrawlOptions)
    except msgspec.ValidationError as error:
        raise WrapsmithError(f"crawl: {error}. The options are {', '.join(CrawlOptions.__struct_fields__)}.") from None
    if known.follow_changed:
        raise WrapsmithError("follow_changed needs a history to compare with, which only the command keeps.")
    crawler = prepare(
        wrapper, [os.fspath(each) for each in given], known.under(Path()), resumable=False, follows=follows
    )
    return _rows(crawler)


def _plain(name: str, value: Any) -> Any:
    """Python's usual forms of a value, as the flags have them."""
    if name in ("header", "cookie", "data") and isinstance(value, Mapping):
        encode = (lambda text: quote(str(text), safe="{}")) if name == "data" else str
        return [f"{encode(key)}{': ' if name == 'header' else '='}{encode(each)}" for key, each in value.items()]
    if name in ("header", "cookie", "data", "allow_host") and isinstance(value, str):
        return [value]
    if isinstance(value, Mapping):
        return {key: _plain("", each) for key, each in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _rows(crawler: Crawler) -> Generator[Row, None, None]:
    with closing(crawler.results(iter(()))) as results:
        yield from rows_with_warnings(results)
