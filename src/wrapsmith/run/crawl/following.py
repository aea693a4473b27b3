"""Complete each row from its links: the fields of its own pages, and the paths of its files."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from wrapsmith.run.crawl.frontier import Gaps
from wrapsmith.run.crawl.plan import Download, Level
from wrapsmith.run.crawl.reading import CrawledPage, LinkBase, PageReader
from wrapsmith.run.results import PageResult, failure, with_doubt
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.downloads import DownloadFolder
from wrapsmith.sources.http import FetchError
from wrapsmith.values.currencies import merged_signs
from wrapsmith.values.text import counted

_REMEMBERED = 10_000  # linked pages, since many records may share one, such as their author's


@dataclass
class Followed:
    """What came of one row's links."""

    place: int
    crawled_pages: list[CrawledPage] = field(default_factory=list)
    lost_files: list[PageResult] = field(default_factory=list)
    inner_link: str | None = None

    @property
    def troubles(self) -> list[PageResult]:
        doubted = (
            each.result for each in self.crawled_pages if each.result.status in ("failed", "suspect", "recovered")
        )
        return [*doubted, *self.lost_files]


class Follower:
    def __init__(self, reader: PageReader, folders: Mapping[str, DownloadFolder]) -> None:
        self._fetcher, self._folders = reader.fetcher, folders
        self._detail = lru_cache(_REMEMBERED)(lambda mapped, url: asyncio.create_task(reader.detail(mapped, url)))

    async def complete(self, level: Level, crawled: CrawledPage, places: list[int]) -> list[Followed]:
        """Fills the page's rows at `places`."""
        rows = crawled.result.rows
        return await asyncio.gather(*(self._complete(level, rows[place], place, crawled.base) for place in places))

    async def _complete(self, level: Level, row: Row, place: int, base: LinkBase) -> Followed:
        """A row whose link fails is kept, with what the link would have added doubted."""
        followed, bases = Followed(place), dict[str, LinkBase]()
        suspects = row["_suspect"] = [name for name in row["_suspect"] if name not in level.added]
        for mapped in level.details:
            assert mapped.link
            columns, link = list(mapped.columns.values()), row[mapped.link]
            own: Row = {"_suspect": columns if link or mapped.link in suspects else []}
            if link:
                crawled = await self._detail(mapped, bases.get(mapped.link, base).address(link))
                followed.crawled_pages.append(crawled)
                own = next(iter(crawled.result.rows), own)
                bases |= dict.fromkeys(columns, crawled.base)
            row |= {name: own.get(name) for name in columns}
            suspects += own["_suspect"]
        for download in level.downloads:
            links, lost = row[download.link], len(followed.lost_files)
            paths = [
                await self._save(download, bases.get(download.link, base).address(link), followed) if link else None
                for link in (links if isinstance(links, list) else [links])
            ]
            row[download.column] = paths if isinstance(links, list) else paths[0]
            if len(followed.lost_files) > lost or download.link in suspects:
                suspects.append(download.column)
        if level.inner and (name := level.inner.mapped.link) and row[name]:
            followed.inner_link = bases.get(name, base).address(row[name])
        return followed

    async def _save(self, download: Download, url: str, followed: Followed) -> str | None:
        try:
            return await self._folders[download.folder].save(url, self._fetcher)
        except FetchError as error:
            followed.lost_files.append(failure(error.url, str(error)))
            return None


def joined(crawled: CrawledPage, followed: list[Followed]) -> tuple[PageResult, Gaps | None]:
    """The page's result, with the doubts that its links raised."""
    result, linked = crawled.result, [each.result for row in followed for each in row.crawled_pages]
    if linked:
        result = replace(result, currencies=merged_signs([result.currencies, *(each.currencies for each in linked)]))
    troubles = [trouble for row in followed for trouble in row.troubles]
    if not troubles:
        return result, None
    gaps = Gaps(
        [row.place for row in followed if row.troubles],
        result.status,
        result.reason,
        crawled.base.url,
        crawled.base.encoding,
        has_failure=any(each.status == "failed" for each in troubles),
    )
    flagged = result.flagged | {name: report for each in troubles for name, report in each.flagged.items()}
    troubles = [each for each in troubles if each.status != "recovered"] or troubles
    noun = "link" if any(row.lost_files for row in followed) else "linked page"
    reason = f"{counted(len(troubles), noun)} to look at. {troubles[0].message}"
    status: Literal["recovered", "suspect"] = "recovered" if troubles[0].status == "recovered" else "suspect"
    return with_doubt(replace(result, flagged=flagged), status, reason), gaps
