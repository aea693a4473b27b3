"""All that a crawl takes beside its wrapper, its URLs and its output, under the names of the flags."""

from typing import Annotated

from msgspec import Meta

from wrapsmith.sources.options import FetchOptions, flag


class CrawlOptions(FetchOptions, frozen=True, kw_only=True):
    follow: Annotated[
        dict[str, str],
        flag(
            "FIELD=WRAPPER",
            "Add the fields of the page that FIELD links to, or a row for each record of its list.",
            is_path=True,
        ),
    ] = {}
    follow_changed: Annotated[
        bool, flag(None, "With --key, follow the links of only the records that are new or changed in the list.")
    ] = False
    download: Annotated[
        dict[str, str], flag("FIELD=FOLDER", "Save the files that FIELD links to, and add FIELD_file.", is_path=True)
    ] = {}
    max_file_size: Annotated[int, Meta(ge=1), flag("MB", "Refuse a file that is larger than this.")] = 500
    inputs: Annotated[
        str | None,
        flag("FILE", "Crawl once for each row of this table, which fills {column} in URL and --data.", is_path=True),
    ] = None
    page_param: Annotated[str | None, flag("NAME", "Page by counting this parameter up, in place of a next link.")] = (
        None
    )
    max_pages: Annotated[
        Annotated[int, Meta(ge=1)] | None, flag("N", "Stop after this many pages, not counting those of --follow.")
    ] = None
    delay: Annotated[float, Meta(ge=0), flag("SECONDS", "Wait this long between requests to one host.")] = 0.5
    connections: Annotated[int, Meta(ge=1, le=64), flag("N", "Requests at once to one host.")] = 4
    ignore_robots: Annotated[
        bool, flag(None, "Do not ask robots.txt. For a site of your own, or with its owner's leave.")
    ] = False
    allow_host: Annotated[tuple[str, ...], flag("HOST", "Visit this host too; * is a wildcard.")] = ()
    warc: Annotated[str | None, flag("FILE", "Keep the pages in this WARC file.", is_path=True)] = None
    from_warc: Annotated[
        str | None, flag("FILE", "Read the pages from this WARC file, and fetch nothing.", is_path=True)
    ] = None
