"""The job file. docs/jobs.md describes it.

A site's keys are the fields of `CrawlOptions` and of `Output`, from which `crawl` takes its flags, and a few more.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, inspect

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.jobs.secrets import Secrets
from wrapsmith.run.output import Output
from wrapsmith.run.settings_file import read_toml
from wrapsmith.sinks.format import FORMATS
from wrapsmith.wrapper.model import Text

VERSION = 1
MAX_SITES = 1000
_NOT_INHERITED = ("name", "title")


class _Entry(Struct, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=100)]
    wrapper: Text
    urls: tuple[Text, ...] = ()
    output: Text | None = None
    notify: tuple[Text, ...] = ()
    title: Text | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None


@dataclass(frozen=True)
class Site:
    name: str
    wrapper: Path
    urls: tuple[str, ...]
    options: CrawlOptions
    output: Output
    notify: tuple[str, ...]
    title: str
    limit: int | None
    secrets: Secrets
    """If it has a `problem`, the site cannot be run."""
    inherits_ignore: bool


@dataclass(frozen=True)
class JobFile:
    path: Path
    title: str
    sites: list[Site]

    def named(self, names: Sequence[str]) -> list[Site]:
        """With no names, every site."""
        known = [site.name for site in self.sites]
        if unknown := [name for name in names if name not in known]:
            raise WrapsmithError(f"{self.path} has no site {unknown[0]!r}. It has {', '.join(known)}.")
        return [site for site in self.sites if not names or site.name in names]


def read_job(path: Path) -> JobFile:
    data = read_toml(path)
    version, title, tables = data.pop("version", VERSION), data.pop("title", None), data.pop("sites", None)
    try:
        if isinstance(version, int) and version > VERSION:
            raise WrapsmithError(f"It has version {version}, and this release reads {VERSION}. Upgrade wrapsmith.")
        if version != VERSION or not isinstance(title, str | None):
            raise WrapsmithError(f"`version` is {VERSION}, and `title` is text.")
        if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
            hint = "It is a digest's list of sources. " if "sources" in data else ""
            raise WrapsmithError(f"{hint}A job has a [[sites]] table for each site, with a name, urls and a wrapper.")
        if len(tables) > MAX_SITES:
            raise WrapsmithError(f"It has {len(tables):,} sites, and the limit is {MAX_SITES:,}.")
        defaults = _with_known_keys(data, allowed=_kinds().keys() - _NOT_INHERITED)
        sites = [_site(table, number, defaults, path.parent) for number, table in enumerate(tables, 1)]
        _check_together(sites)
    except WrapsmithError as error:
        raise WrapsmithError(f"{path}: {error}") from error
    return JobFile(path, title or "Digest", _with_histories(sites, tables, defaults))


@cache
def _kinds() -> dict[str, inspect.Type]:
    """Every key of a site."""
    infos: Any = inspect.multi_type_info([_Entry, CrawlOptions, Output])
    kinds = {field.name: field.type for info in infos for field in info.fields if field.name != "path"}
    return {name: kind.type if isinstance(kind, inspect.Metadata) else kind for name, kind in kinds.items()}


def _with_known_keys(table: dict[str, Any], allowed: Any) -> dict[str, Any]:
    """A flag's name may keep its hyphens, and one value will do for a list."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name == "retry_failed":
            raise WrapsmithError(f"With `{key}`, no later run would read the other pages again. Give it to `run`.")
        if name not in allowed:
            near = get_close_matches(name.lower(), sorted(allowed), 1)
            hint = f"Did you mean `{near[0]}`?" if near else f"The keys are {', '.join(sorted(allowed))}."
            raise WrapsmithError(f"Unknown key `{key}`. {hint}")
        if name in values:
            raise WrapsmithError(f"`{name}` is given twice.")
        is_alone = isinstance(value, str) and isinstance(_kinds()[name], inspect.VarTupleType)
        values[name] = [value] if is_alone else value
    return values


def _site(table: dict[str, Any], number: int, defaults: dict[str, Any], folder: Path) -> Site:
    secrets = Secrets(folder)
    try:
        own = _with_known_keys(table, allowed=_kinds().keys())
        values = defaults | own
        notify = values.pop("notify", [])  # expanded when it is sent, so that a missing secret costs no rows
        public = {*_Entry.__struct_fields__, *CrawlOptions.paths(), "allow_host"}
        values = {
            name: secrets.expanded(value, is_url=name == "urls", is_secret=name not in public)
            for name, value in values.items()
        }
        if "\\u0000" in msgspec.json.encode(values).decode().replace("\\\\", ""):
            raise WrapsmithError("A value cannot hold a NUL character.")
        entry = msgspec.convert(values | {"notify": notify}, _Entry)
        fetching = {name: value for name, value in values.items() if name in CrawlOptions.__struct_fields__}
        options = msgspec.convert({} if secrets.problem else fetching, CrawlOptions).under(folder)
        output = msgspec.convert(values, Output)
        if output.format and output.format.lower() not in FORMATS:
            raise WrapsmithError(f"`format` is one of {', '.join(FORMATS)}.")
    except (WrapsmithError, msgspec.ValidationError) as error:
        place = repr(table["name"]) if isinstance(table.get("name"), str) else number
        raise WrapsmithError(f"Site {place}: {secrets.hidden(_plainly(str(error)))}") from error
    path = folder / os.path.expanduser(entry.output) if entry.output else None  # noqa: PTH111 (never raises)
    output = replace(output, path=path, format=output.format and output.format.lower())
    wrapper = folder / os.path.expanduser(entry.wrapper)  # noqa: PTH111
    title = entry.title or entry.name
    # What is no URL, nor a template of one, is a file that lists some.
    urls = tuple(url if "://" in url or url[0] == "{" else str(folder / url) for url in entry.urls)
    return Site(
        entry.name, wrapper, urls, options, output, entry.notify, title, entry.limit, secrets, "ignore" not in own
    )


def _plainly(message: str) -> str:
    message = re.sub(r"^Object missing required field (`\w+`)$", r"It needs a \1.", message)
    return re.sub(r"^(.*) - at `\$\.(.*)`$", r"`\2`: \1.", message)


def _check_together(sites: Sequence[Site]) -> None:
    names: set[str] = set()
    writers: dict[Path, Site] = {}
    archives: set[Path] = set()
    for site in sites:
        if site.name in names:
            raise WrapsmithError(f"Two sites are named {site.name!r}.")
        names.add(site.name)
        if site.output.path:
            first = writers.setdefault(site.output.path.resolve(), site)
            if first.output.format != site.output.format:
                raise WrapsmithError(f"{first.name!r} and {site.name!r} write one output in two formats.")
    for site in sites:
        if site.options.warc:
            if (archive := Path(site.options.warc).resolve()) in archives or archive in writers:
                raise WrapsmithError(f"Site {site.name!r}: give it a `warc` file that nothing else writes.")
            archives.add(archive)


def _with_histories(sites: list[Site], tables: list[dict[str, Any]], defaults: dict[str, Any]) -> list[Site]:
    """If one of an output's sites keeps a history, all do. Removals are then recorded unless a site says otherwise."""
    histories = {site.output.path.resolve() for site in sites if site.output.path and site.output.is_history}
    result = []
    for site, table in zip(sites, tables, strict=True):
        output = site.output
        if output.path and output.path.resolve() in histories:
            removals = (defaults | table).get("removals", bool(output.key) or not output.append)
            output = replace(output, append=True, removals=removals)
        result.append(replace(site, output=output))
    return result
