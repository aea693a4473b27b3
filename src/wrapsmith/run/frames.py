"""`extract_frame`: from pages to a pandas DataFrame in one call."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.page import PageLike, as_page
from wrapsmith.page.kinds import apparent_kind
from wrapsmith.run.extraction import Extraction, ExtractionSettings, rows_with_warnings
from wrapsmith.run.results import PageResult, result_of
from wrapsmith.sinks.columns import columns_of
from wrapsmith.wrapper.wrapper import Wrapper


def extract_frame(
    wrapper: Wrapper,
    sources: PageLike | Iterable[PageLike],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    base_url: str | None = None,
) -> Any:
    """The rows of `extract_many` as a pandas DataFrame, with a dtype for each type. A source may also be a page."""
    if not isinstance(wrapper, Wrapper):
        raise WrapsmithError(f"extract_frame takes a Wrapper, from `load` or `learn`, not {type(wrapper).__name__}.")
    require("pandas", extra="pandas", purpose="extract_frame")
    from wrapsmith.sinks.frame import frame_of

    # A response from requests can be iterated too.
    is_several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes) and not hasattr(sources, "url")
    given: Any = sources if is_several else [sources]
    results = _results(wrapper, given, ExtractionSettings(jobs=jobs, scheduler=scheduler, base_url=base_url))
    return frame_of(columns_of(wrapper.spec.fields), rows_with_warnings(results))


def _results(wrapper: Wrapper, given: Iterable[Any], settings: ExtractionSettings) -> Iterator[PageResult]:
    for are_sources, group in groupby(given, _is_source):
        if are_sources:
            yield from Extraction(wrapper, list(map(os.fspath, group)), settings).results()
        else:
            yield from (result_of(wrapper.check(page), page.name) for page in map(as_page, group))


def _is_source(given: object) -> bool:
    if isinstance(given, str):
        return "<" not in given and (apparent_kind(given) != "json" or not given.rstrip().endswith(("]", "}")))
    return isinstance(given, os.PathLike)
