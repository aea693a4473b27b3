"""Samples for `records` and `vote`: each vote that a wrapper holds on a site's other pages, and its right answer."""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Any
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import expit, logit

from training.answers import Answer
from training.drift.trials import Site, Trial, accuracy, paired, text_of, using
from training.fit import Tables
from training.samples import Samples, Table, packed
from wrapsmith.learner.locate.records import evenly
from wrapsmith.linear import Features, Model, softmax
from wrapsmith.page import Page
from wrapsmith.wrapper import listing, weights
from wrapsmith.wrapper.ballots import is_last_resort, is_named
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Backup, Spec, saved_weight
from wrapsmith.wrapper.voting import ABSENT, ELSEWHERE, Election

_JUDGED = 6  # votes on one field of one page
_SYNTHETIC = 0.4  # the weight of a change that we made up
_OTHER_RULES = 2
_NEARLY = 0.98
_SILENT = 2  # how many needless flags are as bad as one wrong answer with no flag
_MISLEADING = 0.25  # how bad a wrong value with a flag is, beside a right one that is withheld


@dataclass
class Vote:
    table: Table
    options: list[Features]
    right: list[bool]
    values: int
    """How many of the options are values. They come first."""
    weight: float
    threshold: str | None
    """The one that decides whether its winner is flagged. `None` if it is to have no say in that."""
    column: object = field(default_factory=object)
    """Equal for the votes on one field of one page. One flag among them makes a person look."""


def collect_records(tables: Tables, site: Site) -> list[Vote]:
    votes: list[Vote] = []
    describe = listing.listing_features

    def noting(listings: Any, stats: Any, page: Any, completeness: Any) -> list[Features]:
        options = describe(listings, stats, page, completeness)
        if stats is inspector.layouts[0].learned.records:
            filled = ([text_of(each) for each in own.scopes[:2000] if completeness.of(each)] for own in listings)
            marks = [accuracy(trial.answers, texts) for texts in filled]
            right = [_NEARLY < each == max(marks) for each in marks]
            answers, name = [*right, not any(right)], weights.SURE_OF_THE_RECORDS
            votes.append(Vote(("records", None), options, answers, len(right), _weight(trial), name))
        return options

    with using(tables), patch.object(listing, "listing_features", noting):
        for lesson in (each for each in site.lessons if each.spec.records):
            for trial in lesson.trials:
                inspector = _inspector(lesson.spec, trial)
                inspector.inspect(trial.page())
    return votes


def collect_values(tables: Tables, site: Site) -> list[Vote]:
    with using(tables):
        votes, chance = [], random.Random(site.path.name)
        for lesson in site.lessons:
            others = [Inspector(_with_other_rules(lesson.spec, chance)) for _ in range(_OTHER_RULES * site.has_changed)]
            for trial in lesson.trials:
                page = trial.page()
                votes += _votes(_inspector(lesson.spec, trial), trial, page, _weight(trial))
                made_up = (vote for each in others for vote in _votes(each, trial, page, 1 / _OTHER_RULES))
                votes += [dataclasses.replace(vote, threshold=None) for vote in made_up]
        return votes


def _with_other_rules(spec: Spec, chance: random.Random) -> Spec:
    """Each field's rule changes places with a backup. The learner has seen these sites, and errs more on others."""
    fields, known = dict(spec.fields), dict(spec.learned.fields)
    for name, old in spec.learned.fields.items():
        named = [each for each in old.backups if is_named(each) and not is_last_resort(each)]
        if named and not old.fields:
            backup, rule = chance.choice(named), fields[name]
            fields[name] = replace(rule, **backup.keys(), alternatives=())
            known[name] = replace(
                old,
                xpath=backup.xpath,
                checksum=fields[name].checksum,
                evidence=backup.evidence,
                weight=saved_weight(rule, backup.weight),
                label=old.label if backup.evidence.startswith("label") else None,
                backups=(
                    Backup(**rule.keys(), evidence=old.evidence, weight=round(old.weight - 1, 2)),
                    *(each for each in old.backups if each is not backup),
                ),
            )
    return replace(spec, fields=fields, learned=replace(spec.learned, fields=known))


def _inspector(spec: Spec, trial: Trial) -> Inspector:
    """A made-up change keeps the taught values, so it is tried without what would know them too well."""
    learned = spec.learned
    if not trial.is_synthetic or not learned or not learned.records:
        return Inspector(spec)
    fields = {name: replace(each, profile=None) for name, each in learned.fields.items()}
    return Inspector(replace(spec, learned=replace(learned, records=replace(learned.records, count=0), fields=fields)))


def _votes(inspector: Inspector, trial: Trial, opened: Page, weight: float) -> Iterator[Vote]:
    held: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    chances = Election.chances

    def noting(election: Election, *arguments: Any) -> Any:
        held[id(election.rule)].append((election, *arguments))
        return chances(election, *arguments)

    with patch.object(Election, "chances", noting):
        rows = inspector.inspect(opened).rows
    layout, page = inspector.layouts[0], trial.answers
    found = paired(page, [text_of(row.scope) for row in rows]) if layout.records else {0: page.records[0]}
    answers = {rows[number].scope: Answer(page, record) for number, record in found.items()}
    for name, rule in layout.fields.items():
        column = object()
        judged = [each for each in held[id(rule)] if each[-1] in answers and name in answers[each[-1]].values]
        for election, candidates, others, situation, scope in (chosen := evenly(judged, _JUDGED)):
            answer = answers[scope]
            right = [answer.accuracy(name, each.value) == 1 for each in candidates]
            is_absent = ABSENT in others and not answer.items(name, answer.values[name])
            rest = {ABSENT: is_absent, ELSEWHERE: not any(right) and not is_absent}
            yield Vote(
                ("vote", situation),
                election.features(candidates, others, scope),
                [*right, *(rest[each] for each in others)],
                len(right),
                weight * (1 + log(len(chosen))) / len(chosen),
                weights.SURE_OF_A_PAGE if scope.is_page else weights.SURE_OF_A_RECORD,
                column,
            )


def _weight(trial: Trial) -> float:
    return _SYNTHETIC if trial.is_synthetic else 1


def samples_of(votes: Sequence[Vote]) -> dict[Table, Samples]:
    samples: dict[Table, Samples] = defaultdict(Samples)
    for vote in votes:
        samples[vote.table].add_choice(vote.options, list(map(float, vote.right)), vote.weight)
    return packed(samples)


def winners(votes: Sequence[Vote], tables: Tables) -> Iterator[tuple[str, float, bool, float]]:
    """For each column of one site: its threshold, its least likely value, whether all are right, and its weight."""
    models = {
        (name, kind): Model(tables.get(name, {}), tables.get(f"{name}: {kind}", {}))
        for name, kind in {v.table for v in votes}
    }
    share = 1 / max(sum(vote.weight for vote in votes) / 4, 1) ** 0.5
    columns: dict[object, list[tuple[Vote, float, bool]]] = defaultdict(list)
    for vote in (each for each in votes if each.threshold):
        chances = softmax(list(map(models[vote.table].score, vote.options)))
        best = max(range(vote.values), key=chances.__getitem__)
        is_absent = len(chances) == vote.values + 2 and chances[-2] == max(chances)
        columns[vote.column] += [] if is_absent else [(vote, chances[best], vote.right[best])]
    for own in filter(None, columns.values()):
        held, chances, right = zip(*own, strict=True)
        yield held[0].threshold, min(chances), all(right), share * sum(vote.weight for vote in held)


def thresholds(won: Sequence[tuple[str, float, bool, float]]) -> Mapping[str, float]:
    """Those that cost least. `won` must come from weights that were fitted on other sites."""

    def cheapest(own: Sequence[tuple[str, float, bool, float]], of_wrong: float) -> float:
        """Where the odds of being right pay for being wrong. Few votes lie near any one point, so a curve is fitted."""
        chances, right, weight = (np.array(each, float) for each in list(zip(*own, strict=True))[1:])
        odds = logit(chances.clip(0.01, 0.99))

        def loss(line: np.ndarray) -> float:
            scores = line[0] * odds + line[1]
            return weight @ (np.logaddexp(0, scores) - right * scores) + (line[0] - 1) ** 2 + line[1] ** 2

        slope, offset = minimize(loss, np.array([1.0, 0.0])).x
        return round(float(expit((log(of_wrong) - offset) / slope)), 2)

    names = sorted({name for name, *_ in won})
    sure = {name: cheapest([each for each in won if each[0] == name], _SILENT) for name in names}
    return {weights.GIVEN: cheapest(won, _MISLEADING), **sure}
