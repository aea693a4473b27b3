"""Add the fields of each record's own page to its row."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import lru_cache, partial
from typing import Literal, TypeAlias

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.links import absolute
from wrapsmith.run.crawl.hooks import Hooks
from wrapsmith.run.results import PageResult, counted, failure, result_of, with_doubt
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.browser import NoBrowser
from wrapsmith.sources.client import Submit
from wrapsmith.sources.http import Fetched, without_credentials
from wrapsmith.values.currencies import merged_signs
from wrapsmith.wrapper.wrapper import Wrapper

Keep: TypeAlias = Callable[[str, Fetched, PageKind], None]

_REMEMBERED = 10_000  # linked pages, since many records may share one, such as their author's


class Linked:
    """A linked page, which is read once."""

    def __init__(self, url: str, wrapper: Wrapper, submit: Submit, on_page: Callable[[Page, PageResult], None]) -> None:
        self.url, self.wrapper, self._on_page = url, wrapper, on_page
        self._state: Future[Fetched] | PageResult = submit(url, wrapper.spec.render, wrapper.spec.wait_for)

    @property
    def pending(self) -> Future[Fetched] | None:
        return self._state if isinstance(self._state, Future) and not self._state.done() else None

    def result(self, keep: Keep) -> PageResult:
        if isinstance(self._state, Future):
            source = without_credentials(self.url)
            try:
                fetched = self._state.result()
                page = fetched.page(source, self.wrapper.spec.kind)
            except NoBrowser:
                raise
            except WrapsmithError as error:
                self._state = failure(source, str(error))
            else:
                keep(source, fetched, page.kind)
                self._state = result_of(self.wrapper.check(page), source)
                self._on_page(page, self._state)
        return self._state


Links: TypeAlias = list[tuple[Row, Wrapper, Linked | None]]


class Follower:
    def __init__(self, follows: Mapping[str, Wrapper], submit: Submit, hooks: Hooks) -> None:
        self._follows, self._hooks = follows, hooks
        self._linked = lru_cache(_REMEMBERED)(
            lambda name, url: Linked(url, follows[name], submit, partial(hooks.on_page, name))
        )

    def start(self, rows: list[Row], base: str | None) -> Links:
        return [
            (row, wrapper, self._linked(name, absolute(row[name], base)) if row[name] else None)
            for row in rows
            if not self._recalled(row)
            for name, wrapper in self._follows.items()
        ]

    def _recalled(self, row: Row) -> bool:
        """Complete an unchanged record's row from the history."""
        if earlier := self._hooks.recall(row):
            row |= {name: earlier[name] for wrapper in self._follows.values() for name in wrapper.spec.fields}
        return earlier is not None


def joined(result: PageResult, links: Links, keep: Keep) -> PageResult:
    """`result` with its rows completed. A row whose linked page failed is kept, with that page's fields doubted."""
    flagged, troubles = dict(result.flagged), []
    for row, wrapper, linked in links:
        found = linked.result(keep) if linked else None
        own = found.rows[0] if found and found.rows else {"_suspect": list(wrapper.spec.fields) if found else []}
        source, suspects = row.pop("_source"), row.pop("_suspect")
        row |= {name: own.get(name) for name in wrapper.spec.fields}
        row |= {"_source": source, "_suspect": suspects + own["_suspect"]}
        if found and found.status in ("failed", "suspect", "recovered"):
            flagged |= found.flagged
            troubles.append(found)
    priced = (linked.result(keep).currencies for *_, linked in links if linked)
    result = replace(result, currencies=merged_signs([result.currencies, *priced]))
    troubles = [each for each in troubles if each.status != "recovered"] or troubles
    if not troubles:
        return result
    first = troubles[0]
    reason = f"{counted(len(troubles), 'linked page')} to look at. {first.message}"
    status: Literal["recovered", "suspect"] = "recovered" if first.status == "recovered" else "suspect"
    return with_doubt(replace(result, flagged=flagged), status, reason)
