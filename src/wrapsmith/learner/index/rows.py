"""What a page shows of a row that is built like the records, and may be a header or a total."""

import re
from collections.abc import Sequence
from decimal import Decimal

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import is_header_cell
from wrapsmith.learner.index.names import Relevance, relevance
from wrapsmith.learner.index.nodes import IndexedNode

_COMPARED = 12  # rows


def may_be_header(row: IndexedNode, fields: Sequence[str]) -> bool:
    """Whether it reads as the first row does, nothing else heads the list, and it has names above values."""
    first = next((each for each in row.same_tag[:3] if len(each.children) == len(row.children)), None)
    if first is None or row.size != first.size or row.text != first.text or _has_marked_header(first):
        return False
    others = [each for each in first.same_tag[first.position :][:_COMPARED] if each.text != first.text]
    own_texts = (
        s for s in first.spans[:30] if not s.text.endswith(":") and not any(s.text in o.text for o in others[:2])
    )
    named = sum(any(relevance(span.raw, field) is Relevance.EQUAL for field in fields) for span in own_texts)
    columns = zip(
        *(each.children for each in (first, *others) if len(each.children) == len(first.children)), strict=True
    )
    return (
        named + sum(not _has_digit(own) and len(rest) > 1 and all(map(_is_numeric, rest)) for own, *rest in columns) > 1
    )


def _has_marked_header(row: IndexedNode) -> bool:
    table = row.parent.parent if row.parent and row.tag == "tr" else None
    cells = (each for each in table.descendants(12) if each.tag in ("td", "th")) if table else ()
    return any(cell.order < row.order and is_header_cell(cell) for cell in cells)


def _has_digit(node: IndexedNode) -> bool:
    return any(map(str.isdigit, node.text))


def _is_numeric(node: IndexedNode) -> bool:
    """A number, a price or a date, and not a name with a digit in it."""
    return 3 * sum(map(str.isdigit, node.text)) > sum(map(str.isalpha, node.text))


def opens_with_total(row: IndexedNode) -> bool:
    return row.first_span is not None and lexicon.TOTAL.fullmatch(row.first_span.text) is not None


def is_sum(row: IndexedNode) -> bool:
    """Whether it is called a total, and one of its numbers is the sum of those above it."""
    if not opens_with_total(row):
        return False
    above = [each for each in row.same_tag[: row.position - 1] if len(each.children) == len(row.children)]
    for column, cell in enumerate(row.children):
        numbers = [number for each in above if (number := _digits(each.children[column])) is not None]
        if len(numbers) > 1 and sum(numbers) == _digits(cell):
            return True
    return False


def _digits(cell: IndexedNode) -> Decimal | None:
    """A column writes its numbers in one way, so their digits add up whichever mark is the decimal one."""
    digits = re.sub(r"\D", "", cell.text)
    return Decimal(digits) if 0 < len(digits) < 20 else None
