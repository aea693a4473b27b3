"""Turn marks into the learner's lessons."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from wrapsmith.learner import Lesson
from wrapsmith.studio.model.state import Mark, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath, dotted


def lesson_for(tab: OpenPage, state: State) -> Lesson | None:
    """What has been said about `tab`, if anything."""
    records: dict[int, list[Mark]] = defaultdict(list)
    for mark in state.marks:
        if mark.tab is tab:
            records[mark.record].append(mark)
    refused: dict[str, list[int]] = defaultdict(list)
    for refusal in state.refusals:
        if refusal.tab is tab:
            refused[dotted(refusal.field)].append(refusal.node)
    if not records and not refused:
        return None
    in_order = sorted(records.values(), key=lambda marks: max(map(_position, marks)))
    data = [_record(marks, (), state.many) for marks in in_order]
    not_records = refused.pop("", [])
    return Lesson(tab.page, data if state.is_list else next(iter(data), {}), dict(refused), not_records)


def _position(mark: Mark) -> int:
    return mark.node or 0


def _record(marks: Sequence[Mark], parent: FieldPath, many: frozenset[FieldPath]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name in dict.fromkeys(mark.field[len(parent)] for mark in marks):
        path = (*parent, name)
        own = sorted((mark for mark in marks if mark.field[len(parent)] == name), key=_position)
        if own[0].field != path:
            record[name] = [_record(group, path, many) for group in _sub_records(own, many)]
        elif path in many:
            record[name] = [mark.value for mark in own if mark.value is not None] or None
        else:
            record[name] = own[0].value
    return record


def _sub_records(marks: Sequence[Mark], many: frozenset[FieldPath]) -> list[list[Mark]]:
    """Each example of the best-taught field starts a sub-record, and the other marks join the closest."""
    fields = [mark.field for mark in marks]
    leading = max(fields, key=lambda field: (field not in many, fields.count(field)))
    leaders = [mark for mark in marks if mark.field == leading]
    groups = [[mark] for mark in leaders]
    for mark in marks:
        if mark.field != leading:
            vacant = [group for group in groups if mark.field in many or all(m.field != mark.field for m in group)]
            closest = max(vacant, key=lambda group: _closeness(mark, group[0]), default=None)
            if closest is None or _is_in_another(mark, closest[0], leaders):
                groups.append([mark])
            else:
                closest.append(mark)
    return sorted((sorted(group, key=_position) for group in groups), key=lambda group: _position(group[0]))


def _is_in_another(mark: Mark, leader: Mark, leaders: Sequence[Mark]) -> bool:
    """Whether `mark` parts from `leader` where the sub-records part, into an element of the same kind."""
    mine, theirs, first, last = (mark.tab.at(_position(m)) for m in (mark, leader, leaders[0], leaders[-1]))
    return len(leaders) > 1 and mine.is_in_another_item(theirs, first, last)


def _closeness(one: Mark, other: Mark) -> tuple[int, int]:
    mine, theirs = _position(one), _position(other)
    return one.tab.at(mine).shared_depth(one.tab.at(theirs)), -abs(mine - theirs)
