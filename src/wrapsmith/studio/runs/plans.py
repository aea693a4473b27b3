"""What a run reads, and the files and the command that repeat it outside the studio."""

import glob
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomlkit
from msgspec import structs

from wrapsmith import shell
from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.api import prepare
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.extraction import Extraction, ExtractionSettings
from wrapsmith.run.jobs.file import VERSION
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Columns, columns_of
from wrapsmith.sources.http import without_credentials
from wrapsmith.sources.options import FetchOptions
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.storage.files import argument, beside, copy_path, linked_path, portable
from wrapsmith.wrapper.wrapper import Wrapper

_SECRETS = ("header", "cookie")


@dataclass(frozen=True)
class Source:
    """A run that is ready to start."""

    results: Callable[[Callable[[], None]], Generator[PageResult, None, None]]
    """It is given a function to call at each page."""
    columns: Columns
    remarks: Callable[[], list[str]] = list


@dataclass(frozen=True)
class Plan:
    files: dict[Path, bytes]
    command: str
    notes: list[str]
    source: Callable[[], Source]
    """To be called once the files are written."""


def crawl_plan(
    project: Project,
    wrappers: Mapping[str | None, Wrapper],
    path: Path,
    urls: Sequence[str],
    fetching: FetchOptions,
    delay: float,
) -> Plan:
    """`wrappers` are by the field that links to their pages, and `urls` may hold a password."""
    started = {_host(url) for url in urls}
    visited = (_host(url) for tab in project.tabs if tab.is_live for url in (tab.page.name, tab.page.url or ""))
    hosts = tuple(host for host in dict.fromkeys(visited) if host and host not in started)
    # Each wrapper says for itself whether it needs a browser.
    given = structs.asdict(structs.replace(fetching, render=False, wait_for=None, load_more=None))
    options = CrawlOptions(**given, allow_host=hosts, delay=delay)
    follows = {link: wrapper for link, wrapper in wrappers.items() if link}

    def source() -> Source:
        crawler = prepare(wrappers[None], urls, options, resumable=False, follows=follows)
        repeats: list[str] = []
        crawler.hooks.on_repeats = repeats.append

        def results(on_page: Callable[[], None]) -> Generator[PageResult, None, None]:
            crawler.hooks.on_page = lambda *_: on_page()
            return crawler.results(iter(()))

        def remarks() -> list[str]:
            return repeats + [f"{each[0].upper()}{each[1:]}." for each in crawler.remarks() if not crawler.is_whole()]

        return Source(results, crawler.columns, remarks)

    job = beside(path, "job.toml")
    text, variables = _job_text(path, urls, options, list(follows))
    notes = [f"The job file holds no secret. Before you run it, set {', '.join(variables)}."] if variables else []
    return Plan({job: text.encode()}, shell.command(["wrapsmith", "run", argument(job)]), notes, source)


def _host(url: str) -> str:
    try:
        return urlsplit(without_credentials(url.strip())).netloc.lower()
    except ValueError as error:
        raise WrapsmithError(f"{without_credentials(url)} is not an address.") from error


def _job_text(path: Path, urls: Sequence[str], options: CrawlOptions, links: Sequence[str]) -> tuple[str, list[str]]:
    """And the environment variables that it needs."""
    variables: list[str] = []

    def secret(name: str, meaning: str) -> str:
        variables.append(f"{name} to {meaning}")
        return f"${{{name}}}"

    def address(url: str) -> str:
        public = _literal(without_credentials(url))
        if url == without_credentials(url):
            return public
        return public.replace("://", f"://{secret('SITE_LOGIN', 'user:password')}@", 1)

    site: dict[str, Any] = {
        "name": _literal(path.stem[:100]),
        "urls": list(map(address, urls)),
        "wrapper": _literal(path.name),
        "output": _literal(beside(path, "rows.csv").name),
    }
    if links:
        site["follow"] = {link: _literal(linked_path(path, link).name) for link in links}
    for field in structs.fields(options):
        value = getattr(options, field.name)
        if value == field.default or not value:
            continue
        if field.name in _SECRETS:
            names = (f"SITE_{field.name.upper()}_{number}" for number in range(1, len(value) + 1))
            site[field.name] = [secret(name, f"that --{field.name}") for name in names]
        elif field.name == "cookies":
            site["cookies"] = _literal(str(Path(value).absolute()))
        else:
            site[field.name] = list(map(_literal, value)) if isinstance(value, tuple) else value
    return tomlkit.dumps({"version": VERSION, "sites": [site]}), list(dict.fromkeys(variables))


def _literal(text: str) -> str:
    return text.replace("${", "$${")


def folder_plan(tabs: Sequence[OpenPage], wrapper: Wrapper, path: Path) -> Plan:
    """Every page like those that are open. One that was added in the window has no folder, so it is copied to one."""
    copies = {copy_path(path, tab): portable(tab.page) for tab in tabs if tab.file is None}
    sources = [*patterns_of(tabs), *map(str, copies)]
    base_url = next((tab.page.url for tab in tabs if tab.page.url), None)

    def source() -> Source:
        extraction = Extraction(wrapper, sources, ExtractionSettings(base_url=base_url))

        def results(on_page: Callable[[], None]) -> Generator[PageResult, None, None]:
            for result in extraction.results():
                on_page()
                yield result

        return Source(results, columns_of(wrapper.spec.fields))

    words = ["wrapsmith", "extract", *map(argument, [path, *sources]), *(["--base-url", base_url] if base_url else [])]
    return Plan(copies, shell.command([*words, "-o", argument(beside(path, "rows.csv"))]), [], source)


def patterns_of(tabs: Sequence[OpenPage]) -> list[str]:
    files = [tab.file for tab in tabs if tab.file]
    return list(dict.fromkeys(f"{glob.escape(str(each.parent))}{os.sep}*{glob.escape(each.suffix)}" for each in files))
