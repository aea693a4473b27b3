"""Find the record on which the best rule and a close rival differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from wrapsmith.learner.candidate import Candidate
from wrapsmith.learner.choice import Choice
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Form
from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.kin import kind_of
from wrapsmith.learner.records import RecordLearner
from wrapsmith.learner.taught import Doubt
from wrapsmith.values.patterns import token_shape
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.reading import Value
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.witnessing import by_rule

_CLOSE = 0.12
_CLOSE_RECORD = 0.17


def doubt_about_field(form: Form, choice: Choice) -> Iterator[Doubt]:
    best = choice.best
    for rival in choice.ranked[1:]:
        if rival.score < best.score - _CLOSE or (not form.many and _respells(rival, best, form, choice)):
            continue
        for context in choice.contexts:
            ours, theirs = (candidate.on(context, form.many).value for candidate in (best, rival))
            if _folded(ours) != _folded(theirs) and (form.many or form.name not in context.example):
                yield Doubt(form.path, context, *(list(v) if isinstance(v, tuple) else v for v in (ours, theirs)))
                return
    yield from islice(chain(_second_values(form, choice), _rarely_found(form, choice)), 1)


def _rarely_found(form: Form, choice: Choice) -> Iterator[Doubt]:
    """Every example has the value and few other records do, so the rule may fit the examples by luck."""
    taught = [context for context in choice.contexts if context.example]
    others = [context for context in choice.contexts if not context.example]
    empty = [context for context in others if choice.best.on(context, form.many).value is None]
    if len(empty) > max(0.6 * len(others), 1) and all(context.example.get(form.name) for context in taught):
        yield Doubt(form.path, empty[0], None, None)


def _second_values(form: Form, choice: Choice) -> Iterator[Doubt]:
    """A record has two values side by side where the examples have one: two prices, or a kicker and a title."""
    results = {context: choice.best.on(context, form.many) for context in choice.contexts}
    if form.many or any(result.runner_up for context, result in results.items() if form.name in context.example):
        return
    for context, result in results.items():
        second, hit = result.runner_up, result.hits[0] if result.hits else None
        if second and hit and hit.spot and second.parent is hit.spot.parent and not hit.attribute:
            text = collapse(second.node.text)
            shapes = {token_shape(text), token_shape(hit.text)}
            is_same_kind = kind_of(second) == kind_of(hit.spot) and not choice.best.locator.cuts
            if text not in ("", hit.text) and (is_same_kind or (len(shapes) == 1 and "9" in min(shapes))):
                yield Doubt(form.path, context, hit.text, text)


def _respells(rival: Candidate, best: Candidate, form: Form, choice: Choice) -> bool:
    """A typed example may match two spellings of one value, which then differ on every record to no effect."""
    shown = [context for context in choice.contexts if context.example.get(form.name)][:1]
    return any(_folded(rival.on(context).value) != _folded(best.on(context).value) for context in shown)


def _folded(value: Value) -> str | None:
    return fold("".join(value)) if value else None


def doubt_about_records(learner: RecordLearner, choice: Choice) -> Iterator[Doubt]:
    """The element that came nearest to being decided the other way."""
    taken = {spot for parent in learner.tried for spot in learner.members(choice.best, parent)}

    def margin(spot: Spot) -> float:
        return learner.gains[spot] if spot in taken else -learner.gains[spot]

    apart = (s for s in learner.gains if s in taken or not any(above in taken for above in s.lineage()))
    open_ = [
        spot
        for spot in apart
        if not learner.is_blank(spot) and (spot in taken or not any(map(spot.holds, learner.examples)))
    ]
    spot = min(open_, key=margin, default=None)
    if spot is not None and margin(spot) < _CLOSE_RECORD:
        scope = Scope(spot.index.scope.visit, spot.node, in_json=spot.index.source is not None)
        yield Doubt(None, Context(scope, spot, {}), spot in taken, spot not in taken)


def ask(doubt: Doubt, fields: Mapping[str, Field], indexes: Sequence[Index]) -> Question:
    context = doubt.context
    page = context.index.page
    values = {name: by_rule(field, context.scope).value for name, field in fields.items() if not field.fields}
    record = {name: value for name, value in values.items() if isinstance(value, str) and name != doubt.field}
    number = next(number for number, index in enumerate(indexes) if index.page is page)
    anchor = None if context.is_page or context.index.source else page.elements.index(context.anchor.node)  # type: ignore[arg-type]
    return Question(doubt.field, page.name, record, doubt.chosen, doubt.rival, number, anchor)
