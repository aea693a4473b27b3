"""Which documents inside a page to look in, for values that the page itself does not have."""

from collections.abc import Iterator, Sequence

from wrapsmith.learner.index.pages import InnerDocument, PageIndex
from wrapsmith.learner.locate.matches import Match, MatchFinder
from wrapsmith.learner.locate.records import IndexedRecord

_MAX_NESTING = 3
_MOST_VALUES = 60  # of a page, for which documents are sought
_MOST_DOCUMENTS = 20  # for one value


def open_documents(finders: Sequence[MatchFinder]) -> None:
    """Every value of a page is then sought where one of them had to be, since a short one may also show by chance."""
    for index in dict.fromkeys(finder.value.index for finder in finders):
        own, page = [finder for finder in finders if finder.value.index is index], IndexedRecord.of_page(index, {})
        wanted: dict[InnerDocument, None] = {}
        for finder in own[:_MOST_VALUES]:
            if not any(map(_is_plain, found := finder.inside(page))):
                holding = list(_holding(finder, index, _MAX_NESTING))
                whole = [document for document, is_whole in holding if is_whole]
                for document in (whole or [document for document, _ in holding if not found])[:_MOST_DOCUMENTS]:
                    wanted |= dict.fromkeys(document.outwards())
        # Each record may be a component with a shadow root of its own.
        kinds = {(document.kind, document.holder.tag) for document in wanted if document.kind == "shadow"}
        wanted |= {each: None for each in (index.hidden if kinds else ()) if (each.kind, each.holder.tag) in kinds}
        for finder in own if wanted else ():
            finder.look_in(list(wanted))


def _is_plain(match: Match) -> bool:
    """A part of a string or an attribute that has markup or data in it may be whole once that is parsed."""
    if match.is_whole or match.is_text:
        return match.is_whole or not (match.node.index.is_data and "html" in match.node.attributes)
    return match.attribute is not None and not {"{", "<"} & set(match.shown)


def _holding(finder: MatchFinder, index: PageIndex, depth: int) -> Iterator[tuple[InnerDocument, bool]]:
    """Each document that has the value, and whether it has it whole."""
    value = finder.value
    clue = value.link_key.rpartition("/")[2] if value.may_be_link else value.folded
    for document in (*index.inner, *index.hidden):
        if value.type != "text" or value.folded in document.all_text or clue in document.all_text:
            found = finder.inside(IndexedRecord.at(document.index.root))
            is_whole = any(match.is_whole for match in found)
            yield from [(document, is_whole)] if found else ()
            if not is_whole and depth > 1 and document.kind != "json":
                yield from _holding(finder, document.index, depth - 1)
