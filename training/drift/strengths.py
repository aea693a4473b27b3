"""Samples for `strength` and `survival`: what each locator that might be a backup gives on a site's other pages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import wrapsmith
from training.answers import Answer
from training.drift.trials import Trial, accuracy, paired, taught, text_of, using
from training.samples import Samples, Table, packed
from wrapsmith.learner.choose import rules
from wrapsmith.learner.features import BIAS, Features
from wrapsmith.learner.locate.records import evenly
from wrapsmith.learner.rank.model import Kind
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import read, records
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.witnessing import by_rule

Marks = list[tuple[object, bool]]
"""For each record or page, what a locator gives, and whether that is right."""

_JUDGED = 8  # records of a page
_NEARLY = 0.98


def collect(path: Path) -> dict[Table, Samples]:
    samples: dict[Table, Samples] = defaultdict(Samples)
    with using({}):
        for page, examples, others in taught(path):
            with suppress(wrapsmith.WrapsmithError):
                _collect(samples, page, examples, others)
    return packed(samples)


def _collect(samples: dict[Table, Samples], page: Trial, examples: Any, others: Sequence[Trial]) -> None:
    voters: dict[str, dict[Locator, tuple[Kind, Features]]] = defaultdict(dict)
    voter_of = rules.voter_of

    def noting(candidate: Any, prior: Any, kind: Kind) -> Any:
        if not candidate.alternatives:
            voters[prior.field.schema.path][candidate.locator] = kind, prior.features(candidate) | BIAS
        return voter_of(candidate, prior, kind)

    with patch.object(rules, "voter_of", noting):
        spec = wrapsmith.learn(page.page(), examples).spec
    pages = [(trial.answers, Scope.of(trial.page())) for trial in (page, *others)]
    if spec.records:
        locators = [spec.records.locator, *voters[""]]
        found = {each: [records(each, scope) for _, scope in pages] for each in locators}
        marks = {each: list(_of_records(own, pages)) for each, own in found.items()}
        _add(samples, voters[""], marks, marks[locators[0]], 1)
        answered = [_answered(answers, [own[n] for own in found.values()]) for n, (answers, _) in enumerate(pages)]
    else:
        answered = [[(scope, Answer(answers, answers.records[0]))] for answers, scope in pages]
    for name, rule in ((name, rule) for name, rule in spec.fields.items() if not rule.fields):
        judged = [(scope, answer) for own in answered for scope, answer in own if name in answer.values]
        given = {each: [read(each, scope, rule.many) for scope, _ in judged] for each in voters[name]}
        given[None] = [by_rule(rule, scope).value for scope, _ in judged]
        marks = {
            each: [(value, answer.accuracy(name, value) == 1) for value, (_, answer) in zip(own, judged, strict=True)]
            for each, own in given.items()
        }
        _add(samples, voters[name], marks, marks[None], len(answered[0]))


def _of_records(found: Sequence[Sequence[Scope]], pages: Sequence[tuple[Any, Scope]]) -> Iterator[tuple[object, bool]]:
    for scopes, (answers, page) in zip(found, pages, strict=True):
        nodes = tuple(each.node for each in scopes)
        yield nodes or None, page.cache.once(("right", nodes), _is_right, answers, scopes)


def _is_right(answers: Any, scopes: Sequence[Scope]) -> bool:
    return len(scopes) < 2 * len(answers.records) and accuracy(answers, list(map(text_of, scopes))) > _NEARLY


def _answered(answers: Any, lists: Sequence[Sequence[Scope]]) -> list[tuple[Scope, Answer]]:
    """Some of the page's records, in the first of `lists` that is nearest to it in length."""
    scopes = min(lists, key=lambda each: abs(len(each) - len(answers.records)))
    found = paired(answers, list(map(text_of, scopes)))
    return evenly([(scopes[n], Answer(answers, record)) for n, record in found.items()], _JUDGED)


def _add(
    samples: dict[Table, Samples],
    voters: Mapping[Locator, tuple[Kind, Features]],
    marks: Mapping[Locator, Marks],
    rule: Marks,
    at_hand: int,
) -> None:
    """The first `at_hand` marks are from the taught page, on which a backup never contradicts the rule."""
    for locator, (kind, features) in voters.items():
        pairs = list(zip(marks[locator], rule, strict=True))
        if any(ours is not None and ours != theirs for (ours, _), (theirs, _) in pairs[:at_hand]):
            continue
        if votes := [right for (ours, right), (theirs, _) in pairs[at_hand:] if ours is not None and ours != theirs]:
            samples["strength", kind].add_answer(features, fmean(votes), 1 / 8)
        if needed := [right and ours is not None for (ours, right), (_, is_right) in pairs[at_hand:] if not is_right]:
            samples["survival", kind].add_answer(features, fmean(needed), 1 / 16)
