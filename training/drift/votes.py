"""Samples for `records` and `vote`: each vote that a wrapper holds on a site's other pages, and its right answer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Any
from unittest.mock import patch

from msgspec.structs import replace

from training.answers import Answer
from training.drift.trials import Site, Trial, accuracy, paired, text_of, using
from training.fit import Tables
from training.samples import Samples, Table, packed
from wrapsmith.learner.locate.records import evenly
from wrapsmith.linear import Features, Model, softmax
from wrapsmith.wrapper import listing, weights
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.voting import ABSENT, ELSEWHERE, Election

_JUDGED = 6  # votes on one field of one page
_SYNTHETIC = 0.4  # the weight of a change that we made up
_NEARLY = 0.98
_SILENT = 2.5  # how many needless flags are as bad as one wrong answer with no flag
_MISLEADING = 0.25  # how bad a wrong value with a flag is, beside a right one that is withheld


@dataclass
class Vote:
    table: Table
    options: list[Features]
    right: list[bool]
    values: int
    """How many of the options are values. They come first."""
    weight: float
    threshold: str
    """The one that decides whether its winner is flagged."""
    column: object = field(default_factory=object)
    """Equal for the votes on one field of one page. One flag among them makes a person look."""


def collect_records(tables: Tables, site: Site) -> list[Vote]:
    votes: list[Vote] = []
    describe = listing.listing_features

    def noting(listings: Any, knowledge: Any, page: Any, completeness: Any) -> list[Features]:
        options = describe(listings, knowledge, page, completeness)
        if knowledge is inspector.layouts[0].learned.records:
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
        pairs = ((lesson.spec, trial) for lesson in site.lessons for trial in lesson.trials)
        return [vote for spec, trial in pairs for vote in _votes(_inspector(spec, trial), trial)]


def _inspector(spec: Spec, trial: Trial) -> Inspector:
    """A made-up change keeps the taught values, so it is tried without what would know them too well."""
    learned = spec.learned
    if not trial.is_synthetic or not learned or not learned.records:
        return Inspector(spec)
    fields = {name: replace(each, profile=None) for name, each in learned.fields.items()}
    return Inspector(replace(spec, learned=replace(learned, records=replace(learned.records, count=0), fields=fields)))


def _votes(inspector: Inspector, trial: Trial) -> Iterator[Vote]:
    held: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    chances = Election.chances

    def noting(election: Election, *arguments: Any) -> Any:
        held[id(election.rule)].append((election, *arguments))
        return chances(election, *arguments)

    with patch.object(Election, "chances", noting):
        rows = inspector.inspect(trial.page()).rows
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
                _weight(trial) * (1 + log(len(chosen))) / len(chosen),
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
    for vote in votes:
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
        def cost(least: float) -> float:
            return sum(
                weight * (right * (p < least) + of_wrong * (not right and p >= least)) for _, p, right, weight in own
            )

        # Summed over a window, since few votes lie near any one point.
        costs = [cost(step / 20) for step in range(21)]
        return min(range(1, 20), key=lambda step: sum(costs[step - 1 : step + 2])) / 20

    names = sorted({name for name, *_ in won})
    sure = {name: cheapest([each for each in won if each[0] == name], _SILENT) for name in names}
    return {weights.GIVEN: cheapest(won, _MISLEADING), **sure}
