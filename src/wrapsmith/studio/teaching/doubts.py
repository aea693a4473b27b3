"""Why a field should not be trusted yet, though the wrapper flags none of its values."""

from wrapsmith.learner import RECORDS, Pick
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.table import Table
from wrapsmith.studio.paths import FieldPath
from wrapsmith.wrapper.model import stats_of

_FAR_FEWER = 0.5
_BY_CHANCE = 3  # records, by which an optional field may fall short on one page


def doubts_about(state: State, table: Table) -> dict[FieldPath, str]:
    """By field, or for the records under the empty path, the first reason."""
    reasons = {path: reason for path in [(), *state.fields] if (reason := _undecided(state, path))}
    for path, field in state.fields.items():
        checks = () if field.fields else (_sparse, _elsewhere, _borrowed, _constant)
        if reason := next(filter(None, (check(state, table, path) for check in checks)), None):
            reasons.setdefault(path, reason)
    for path in state.unsure:
        if table.lines and all(path in line.cells and not line.cells[path].texts for line in table.lines):
            reasons.setdefault(path, "It has no value on this page. If a record has one, correct its cell.")
        advice = "Look over its values" if state.is_list or len(state.tabs) > 2 else "Add another page to check it on"
        reasons.setdefault(path, f"The examples do not settle its rule. {advice}.")
    return {
        path: reason
        for path, reason in reasons.items()
        if _undecided(state, path) or (path, fingerprint_of(state, path)) not in state.trusted
    }


def fingerprint_of(state: State, path: FieldPath) -> str:
    """A person's word for a field holds until its rule changes, or another page is opened."""
    rule = state.fields.get(path) if path else state.spec.records
    return f"{rule.checksum if rule else ''} {[tab.id for tab in state.tabs]}"


def _undecided(state: State, path: FieldPath) -> str | None:
    name = path[0] if path else RECORDS
    if any(change.field == name for change in state.offers):
        return "Its repair is waiting."
    if name in state.broken:
        return "It no longer fits the site. Show its value, or look for repairs."
    return "It has an open question." if any(asked.field == path for asked in state.questions) else None


def _sparse(state: State, table: Table, path: FieldPath) -> str | None:
    filled, count = sum(bool(line.cells[path].texts) for line in table.lines), len(table.lines)
    marks = [mark for mark in state.marks if mark.field == path]
    known = state.spec.learned and stats_of(state.field(path[:1]), state.spec.learned.fields.get(path[0]))
    expected = len(state.marks_of(path)) / len(marks) if marks else known.fill if known else 1
    is_said = any(mark.tab is table.tab and mark.value is None for mark in marks)
    if filled >= _FAR_FEWER * expected * count or (is_said and not state.is_list):
        return None
    is_chance = expected < (1 if state.is_list else _FAR_FEWER) and expected * count - filled < _BY_CHANCE
    if not marks and (is_chance or (state.suggestion is not None and table.tab is state.tabs[0] and filled)):
        return None
    return f"Only {filled:,} of {count:,} records have a value." if filled else "It has no value on this page."


def _elsewhere(state: State, table: Table, path: FieldPath) -> str | None:
    """The learner falls back on another copy of a text, where no rule reads the one that was clicked."""
    clicks = [m.value for m in state.marks_of(path) if m.tab is table.tab and isinstance(m.value, Pick)]
    for click in clicks[:1] if state.field(path).type != "pairs" else ():
        clicked, picks = table.tab.at(click.node), (pick for line in table.lines for pick in line.cells[path].picks)
        places = (table.tab.at(pick.node) for pick in picks if (pick.attribute is None) == (click.attribute is None))
        if not any(place.contains(clicked) or clicked.contains(place) for place in places):
            return "It is read from another place than the one that you clicked, which has the same text."
    return None


def _borrowed(state: State, table: Table, path: FieldPath) -> str | None:
    """A click in a record that was missed looks like one on a heading, which all the records share."""
    clicks = {mark.node for mark in state.marks_of(path) if mark.tab is table.tab}
    for node in filter(None, clicks):
        sharing = [line for line in table.lines if any(pick.node == node for pick in line.cells[path].picks[:1])]
        clicked, tab = table.tab.at(node), table.tab
        anchors = (tab.element(anchor) for line in sharing[:3] if len(sharing) > 1 for anchor in line.nodes)
        inside = (tab.numbers[each] for anchor in anchors for each in anchor.iter_elements())
        # Without a class, a heading's cell would be like any other.
        named = (each for each in inside if all(tab.element(one).attr("class") for one in (node, each)))
        if any(each != node and clicked.is_named_like(tab.at(each)) for each in named):
            return "Records that have their own share the value that you clicked. Undo, and click one in a record."
    return None


def _constant(state: State, table: Table, path: FieldPath) -> str | None:
    """A typed XPath that lacks its dot. A learned one may well start at the top, for a heading above the list."""
    field, learned = state.field(path), state.spec.learned
    is_typed = not (learned and stats_of(state.field(path[:1]), learned.fields.get(path[0])))
    if is_typed and len(table.lines) > 1 and field.xpath.lstrip("( ").startswith("/"):
        return "Its XPath starts at the top of the page, so every record gets the same value. Start it with a dot."
    return None
