"""Doubt what only a whole list shows: changes on which every locator agrees, record by record."""

from collections.abc import Mapping, Sequence

from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import collapse, quoted
from wrapsmith.wrapper.completeness import USUALLY
from wrapsmith.wrapper.fill_rates import is_low
from wrapsmith.wrapper.model import RuleStats
from wrapsmith.wrapper.profiles import new_words
from wrapsmith.wrapper.verdict import Row

_GLANCED = 12  # records
_CHANCE = 0.01
_BESIDE = "aside, nav"  # where other products and the basket show their amounts


def doubt_columns(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """Mark the cells in place."""
    for doubt in (
        _doubt_vanished,
        _doubt_fragments,
        _doubt_thinned,
        doubt_unread_prices,
        _doubt_new_words,
        _doubt_constant,
    ):
        doubt(rows, known)


def _doubt_vanished(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """A field that (nearly) every record had does not leave a whole list by chance."""
    for name, stats in known.items():
        is_unlikely = stats.fill >= USUALLY and (1 - stats.fill) ** len(rows) < _CHANCE
        if is_unlikely and all(row.cells[name].status == "missing" for row in rows):
            had = "every record" if stats.fill == 1 else f"{stats.fill:.0%} of the records"
            for cell in (row.cells[name] for row in rows):
                cell.status, cell.reason = "suspect", f"It is empty in the whole list, and {had} had it when learned."


def _doubt_fragments(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """An element that lacks most of what every record had is no record, or is one of a kind that is misread."""
    always = [name for name, stats in known.items() if stats.fill == 1 and stats.seen > 4]
    for row in rows if len(always) > 1 else ():
        lacking = [name for name in always if row.cells[name].value is None]
        if 2 * len(lacking) > len(known):
            for cell in (row.cells[name] for name in lacking if row.cells[name].status == "missing"):
                cell.status = "suspect"
                cell.reason = f"A record lacks {' and '.join(lacking)}, which every record had when learned."


def _doubt_new_words(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """Every locator agrees on a cell that has gained a label or a unit."""
    for name, profile in ((name, each.profile) for name, each in known.items() if each.profile):
        cells = [row.cells[name] for row in rows[:_GLANCED] if isinstance(row.cells[name].value, str)]
        if words := new_words([cell.value for cell in cells], profile):
            reason = f"Its values now all have {quoted(' '.join(words))}, as {quoted(cells[0].value)} does."
            for cell in (row.cells[name] for row in rows if row.cells[name].value is not None):
                cell.status, cell.reason = "suspect", reason


def _doubt_thinned(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    for name, stats in known.items():
        gaps = [cell for row in rows if (cell := row.cells[name]).status == "missing"] if stats.fill == 1 else []
        if gaps and is_low(len(rows) - len(gaps), len(rows), stats.fill, stats.seen):
            reason = f"It is empty in {len(gaps)} of {len(rows)} records, and every record had it when learned."
            for cell in gaps:
                cell.status, cell.reason = "suspect", reason


def doubt_unread_prices(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """A price on sale often has markup of its own. One that is sold out leaves no amount in its record."""
    for name, stats in known.items():
        is_a_price = stats.fill == 1 and stats.label is None and stats.shapes == ("money number",)
        for row in rows if is_a_price else ():
            if (cell := row.cells[name]).status == "missing" and (amount := _unread_amount(row)):
                cell.status, cell.reason = "suspect", f"It has no value, though {quoted(amount)} is there."


def _unread_amount(row: Row) -> str | None:
    taken = " ".join(cell.value for cell in row.cells.values() if isinstance(cell.value, str))
    nodes = (row.scope.node, *(row.scope.run or ()))
    beside = {collapse(text) for node in nodes for box in node.select(_BESIDE) for text in box.stripped_strings}
    texts = (text for node in nodes for text in map(collapse, node.stripped_strings) if text not in beside)
    return next((text for text in texts if text not in taken and shape_of(text) == "money number"), None)


def _doubt_constant(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> None:
    """A placeholder, such as a blank image, has taken the place of values that all differed."""
    for name, stats in known.items() if len(rows) > 4 else ():
        first = rows[0].cells[name].value
        were_distinct = stats.profile is not None and stats.profile.variety == 1 and stats.seen > 4
        if were_distinct and first is not None and all(row.cells[name].value == first for row in rows):
            for cell in (row.cells[name] for row in rows):
                cell.status = "suspect"
                cell.reason = f"It is {quoted(first)} in every record, and no two had the same when learned."
