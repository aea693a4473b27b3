"""Read a page, together with the later views of it that loading more gave."""

from msgspec.structs import replace

from wrapsmith.page import Page
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.run.results import PageResult, result_of, with_doubt
from wrapsmith.sources.document import Document, parse
from wrapsmith.sources.views import added, keys_of, unheeded_button
from wrapsmith.values.currencies import merged_signs
from wrapsmith.wrapper.wrapper import Wrapper


def read_views(wrapper: Wrapper, document: Document, page: Page) -> tuple[PageResult, Page]:
    """`page` is `document`, parsed. It gives each record once, and the last view."""
    spec, name = wrapper.spec, document.name
    result = result_of(wrapper.check(page), name)
    shown = keys_of(result.rows, spec) if document.later else []
    for view in document.later:
        page = parse(view, base_url=None, max_bytes=MAX_BYTES, kind=spec.kind)
        part = result_of(wrapper.check(page), name)
        before, shown = shown, keys_of(part.rows, spec)
        result.rows.extend(part.rows[place] for place in added(before, shown, view.loaded_by))
        currencies = merged_signs([result.currencies, part.currencies])
        result = replace(result, flagged=result.flagged | part.flagged, currencies=currencies)
        if part.status in ("suspect", "recovered") and result.status not in ("suspect", part.status):
            result = with_doubt(result, part.status, part.reason)
    if document.doubt:
        result = with_doubt(result, "suspect", document.doubt)
    elif document.is_live and result.rows and (xpath := unheeded_button(wrapper, page)):
        doubt = (
            f'The page has a button for more records. To get them, add --load-more "{xpath}"; '
            "or, if this is all that you want, --load-more none."
        )
        result = with_doubt(result, "suspect", doubt)
    return result, page
