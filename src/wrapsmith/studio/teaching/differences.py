"""Compare the rows that an action leads to with those on screen, and hold on to the latter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.studio.model.state import Outcome, Refusal, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import TableRow
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.teaching.examples import marked
from wrapsmith.studio.teaching.learning import Engine

_ROUNDS = 5
_MOST_VALUES = 20  # of one cell, that become examples


@dataclass(frozen=True)
class Difference:
    kind: Literal["removed", "added", "changed"]
    tab: OpenPage
    row: int
    """In the earlier table, or in the new one if it was added."""
    field: FieldPath = ()
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()


def side_effects(engine: Engine, before: State, outcome: Outcome) -> list[Difference]:
    """What else changes besides what the person touched."""
    if (touch := outcome.touch) is None or before.wrapper is None or outcome.state.wrapper is None:
        return []
    found = []
    for tab in before.tabs:
        old, new = engine.lines(before, tab), engine.lines(outcome.state, tab)
        pairs = _paired(old, new)
        own = (touch.row, engine.finder(outcome.state, tab).holding(touch.node)) if tab is touch.tab else (None, None)
        for was, now in pairs:
            if was is None and now is not None and old and now != own[1]:
                found.append(Difference("added", tab, now, new=_summary(new[now])))
            elif was is not None and now is None and was != own[0]:
                found.append(Difference("removed", tab, was, old=_summary(old[was])))
            elif was is not None and now is not None:
                for path, cell in old[was].cells.items():
                    is_meant = path == touch.field and (touch.is_column or was == own[0] or now == own[1])
                    other = new[now].cells.get(touch.moved_to if touch.moved_to and path == touch.field else path)
                    is_lost = other is not None and path == touch.field and was != own[0] and not other.texts
                    if other and other.texts != cell.texts and (not is_meant or (touch.is_column and is_lost)):
                        found.append(Difference("changed", tab, was, path, tuple(cell.texts), tuple(other.texts)))
    return found


def _paired(old: list[TableRow], new: list[TableRow]) -> Iterator[tuple[int | None, int | None]]:
    """The same record in both tables. Its element may be another, further out or further in."""
    free = dict(enumerate(new))
    by_key: dict[object, list[int]] = {}
    for number, line in free.items():
        for key in _keys(line):
            by_key.setdefault(key, []).append(number)
    pairs: dict[int, int] = {}
    for rank in range(3):
        for number, line in enumerate(old):
            keys = () if number in pairs else (key for key in _keys(line) if key[0] == rank)
            match = next((each for key in keys for each in by_key.get(key, ()) if each in free), None)
            if match is not None:
                pairs[number] = match
                del free[match]
    yield from ((number, pairs.get(number)) for number in range(len(old)))
    yield from ((None, number) for number in free)


def _keys(line: TableRow) -> Iterator[tuple[int, object]]:
    yield 0, line.scope.node
    yield from ((1, pick) for cell in list(line.cells.values())[:1] for pick in cell.picks[:1])
    if not line.nodes:
        yield 2, _summary(line)[:1]


def _summary(line: TableRow) -> tuple[str, ...]:
    return tuple(text for cell in line.cells.values() for text in cell.texts[:1])


def confined(engine: Engine, before: State, outcome: Outcome) -> Outcome:
    """The same action without its side effects: the rows that it would change become examples as they stand."""
    outcome = outcome.narrower or outcome
    for _ in range(_ROUNDS):
        if not (differences := side_effects(engine, before, outcome)):
            return replace(outcome, message="Changed only that.")
        state = outcome.state
        for each in dict.fromkeys([differences[0], differences[len(differences) // 2], differences[-1]]):
            state = _held(engine, before, state, each, outcome)
        try:
            outcome = replace(outcome, state=engine.relearned(state))
        except WrapsmithError:
            break
    if side_effects(engine, before, outcome):
        raise WrapsmithError("No rule was found that changes only that. Take all the changes, or edit the rule.")
    return replace(outcome, message="Changed only that.")


def _held(engine: Engine, before: State, state: State, difference: Difference, outcome: Outcome) -> State:
    tab, row, touch = difference.tab, difference.row, outcome.touch
    if difference.kind == "added":
        nodes = engine.lines(outcome.state, tab)[row].nodes
        return replace(state, refusals=(*state.refusals, *(Refusal(tab, (), node) for node in nodes[:1])))
    finder = engine.finder(before, tab)
    cells = finder.lines[row].cells
    for path in [difference.field] if difference.field else [path for path in cells if cells[path].texts]:
        values: list[Pick | str | None] = [*(cells[path].picks or cells[path].texts)[:_MOST_VALUES]]
        target = touch.moved_to if touch and touch.moved_to and path == touch.field else path
        for value in values or [None]:
            state = marked(state, finder, row, target, value, value.node if isinstance(value, Pick) else None)
        if len(target) > 1 or target in state.many:
            now = engine.finder(outcome.state, tab)
            own = now.holding(next(iter(finder.lines[row].nodes), None))
            extra = set(now.lines[own].cells[target].picks if own is not None else ()) - set(cells[path].picks)
            refused = [Refusal(tab, target, pick.node) for pick in sorted(extra, key=lambda pick: pick.node)]
            state = replace(state, refusals=(*state.refusals, *refused))
    return state
