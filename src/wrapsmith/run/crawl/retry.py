"""Keep the journal of a crawl in which pages failed, so that another run can go on from them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.files import replacing
from wrapsmith.run.crawl.frontier import QueuedUrl, Trace
from wrapsmith.run.crawl.reading import CrawledPage, LinkBase
from wrapsmith.run.journal import changes_since, journal_path, result_decoder
from wrapsmith.sinks.columns import Columns


class FailedRun:
    """`is_wanted` is whether the user asked to retry. With `adds_rows`, the output keeps the rows that it has."""

    def __init__(self, output: Path, *, is_wanted: bool, adds_rows: bool, site: str = "") -> None:
        self._output, self.is_wanted, self._adds_rows = output, is_wanted, adds_rows
        self._journal = journal_path(output, site)
        self._path = self._journal.with_suffix(".failed")
        self._places: dict[str, int] = {}
        self.archived = 0
        """The length of its WARC file."""

    def open(self, columns: Columns, *, is_resumed: bool) -> None:
        """A new crawl deletes the failed run's file. So if a resumed crawl finds that file, it was a retry."""
        self._decode = result_decoder(columns)
        with self._keeping():
            if not (self.is_wanted or is_resumed):
                self._path.unlink(missing_ok=True)
            if not self._path.exists():
                return
            with self._path.open("rb") as lines:
                try:
                    self._check(lines.readline())
                    place = lines.tell()
                    while line := lines.readline():
                        trace = msgspec.convert(self._decode(line).memo, Trace)
                        self._places[trace.key], self.archived, place = place, trace.archived, lines.tell()
                except ValueError as error:
                    raise self._refusal(f"{self._path} is damaged") from error

    def page_for(self, page: QueuedUrl) -> CrawledPage | None:
        """As it was before its links were followed, if the page need not be fetched again."""
        if not self._places or (place := self._places.get(page.key)) is None:
            return None
        with self._keeping(), self._path.open("rb") as lines:
            lines.seek(place)
            result = self._decode(lines.readline())
        trace = msgspec.convert(result.memo, Trace)
        gaps = trace.gaps
        only = gaps.places if gaps else []
        if self._adds_rows and not trace.parents:
            result, only = replace(result, rows=[result.rows[place] for place in only]), list(range(len(only)))
        if not gaps:
            return CrawledPage(result, trace=trace, only=only)
        result = replace(result, status=gaps.status, reason=gaps.reason)
        return CrawledPage(result, LinkBase(gaps.base, gaps.encoding), trace=trace, only=only)

    def close(self, *, has_failures: bool) -> None:
        """Every result is in the journal by now."""
        with self._keeping():
            if has_failures:
                with replacing(self._path) as draft:
                    shutil.copyfile(self._journal, draft)
            else:
                self._path.unlink(missing_ok=True)

    def _check(self, header: bytes) -> None:
        with self._journal.open("rb") as lines:  # it names the output's options too
            if changed := changes_since(header, lines.readline()):
                raise self._refusal(f"the {' and the '.join(changed)} changed since they failed")

    def _refusal(self, cause: str) -> WrapsmithError:
        return WrapsmithError(
            f"Cannot retry the pages of {self._output}: {cause}. Run the command without --retry-failed to start over."
        )

    @contextmanager
    def _keeping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WrapsmithError(f"Cannot use {self._path}: {error.strerror}.") from error
