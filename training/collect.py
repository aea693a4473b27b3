"""Run the learner's stages on a site's lessons, and note at each decision which options were right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import log
from pathlib import Path
from statistics import fmean
from typing import Any

from training.answers import Answer, aligned, f1
from training.lessons import Lesson, lessons_of
from training.own_sites import Test, own_lessons
from training.samples import Samples, Table, utilities
from training.sites import fold_of
from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.examples import FieldSchema, all_values, read_example
from wrapsmith.learner.features import Features
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.index.names import NameKind
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.fields import FieldLearner, learn_values
from wrapsmith.learner.pipeline.lists import ListLearner, may_do_better, ranked_hypotheses
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.rank.confidence import field_confidence, records_confidence
from wrapsmith.learner.rank.model import Kind, Models, Tables
from wrapsmith.learner.rank.priors import Prior
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.wrapper.ballots import is_last_resort
from wrapsmith.xpath.steps import ANYWHERE

NEVER_PROPOSED, LOST, WRONG_RECORDS, REFUSED, RIGHT = (
    "the right candidate was never proposed",
    "it lost the ranking",
    "the records were wrong",
    "no wrapper was learned",
    "right",
)

_JUDGED = 30  # records
_HYPOTHESES = 4


@dataclass
class Site:
    name: str
    fold: int | None
    """`None` for a site of our own, which is never held out."""
    samples: dict[Table, Samples] = field(default_factory=lambda: defaultdict(Samples))
    outcomes: list[tuple[str, str, str]] = field(default_factory=list)
    """For each field or list of each lesson: its kind, how it fared, and what to look at."""


def collect(tables: Tables, most_lessons: int, path: Path) -> Site:
    return _collect(Site(path.name, fold_of(path)), tables, lessons_of(path)[:most_lessons])


def collect_own(tables: Tables, corpus: Path, test: Test) -> Site:
    return _collect(Site(test[1], None), tables, own_lessons(corpus, *test))


@collecting_rarely()
def _collect(site: Site, tables: Tables, lessons: Sequence[Lesson]) -> Site:
    models = Models(tables)
    for lesson in lessons:
        try:
            _Collector(site, models, lesson).run()
        except WrapsmithError as error:
            site.outcomes.append(("lesson", REFUSED, f"{lesson.name}: {error}"))
    for samples in site.samples.values():
        samples.is_own = site.fold is None
        samples.pack()
    site.samples = dict(site.samples)
    return site


class _Collector:
    def __init__(self, site: Site, models: Models, lesson: Lesson) -> None:
        self._site, self._samples, self._lesson = site, site.samples, lesson
        self._schemas: dict[str, FieldSchema] = {}
        self._examples = [read_example(each, self._schemas, lesson.taught.index, {}) for each in lesson.examples]
        taught = [value.folded for example in self._examples for value in all_values(example)]
        shown = [lesson.taught, *lesson.samples]
        self._context = LearnContext(models, NodeTests([page.index for page in shown], taught), taught)
        self._context.open_documents(self._examples)
        self._pages = {page: IndexedRecord.of_page(page.index, {}) for page in lesson.pages}
        self._parents = [self._pages.get(page) or IndexedRecord.of_page(page.index, {}) for page in shown]

    def run(self) -> None:
        if self._lesson.is_list:
            self._list()
            return
        self._parents[0].example = self._examples[0]
        answers = {record: Answer(page.answers, page.answers.records[0]) for page, record in self._pages.items()}
        for learner in learn_values(self._context, self._schemas, self._parents).values():
            self._field(learner, answers)

    def _field(self, learner: FieldLearner, answers: Mapping[IndexedRecord, Answer]) -> None:
        name, kind, weight = learner.schema.name, learner.kind, self._lesson.weight
        answers = {record: answer for record, answer in answers.items() if name in answer.values}
        given = {each: [each.on(record).value for record in answers] for each in learner.ranking.outputs}
        marks = {
            each: [a.accuracy(name, v) for a, v in zip(answers.values(), own, strict=True)]
            for each, own in given.items()
        }
        if not answers:
            return
        self._rules(kind, learner.ranking, learner.pool.prior, marks)
        self._confidence(kind, field_confidence(learner.ranking, learner.targets), marks[learner.ranking.best])
        for record, options in learner.ranker.values.options.items():
            if record in answers:
                right = [answers[record].accuracy(name, option.text) for option in options]
                self._samples["value", kind].add_choice([option.features for option in options], right, weight / 3)
        items = learner.ranker.items.options
        for (record, _, _), option in evenly(list(items.items()), 300):
            if answer := answers.get(record):
                is_right = answer.items(name, option.text) <= answer.items(name, answer.values[name])
                self._samples["item", None].add_answer(option.features, is_right, weight / 10)

    def _confidence(self, kind: Kind, features: Features, marks: Sequence[float]) -> None:
        """It speaks of real sites as they were taught, so not of our own small ones, nor of later years."""
        if self._site.fold is not None and not self._lesson.is_drift:
            self._samples["confidence", kind].add_answer(features, min(marks) == 1)

    def _rules(
        self,
        kind: Kind,
        ranking: Ranking,
        prior: Prior,
        marks: Mapping[Candidate, Sequence[float]],
    ) -> None:
        """`marks` says how right each of a candidate's answers is."""
        lesson, accuracy = self._lesson, {each: fmean(marks[each]) for each in ranking.outputs}
        features = {each: prior.features(each) for each in marks}
        best = max(accuracy, key=accuracy.__getitem__)
        if accuracy[best] > 0.3:
            useful = [u * _legibility(c) for c, u in zip(accuracy, utilities(list(accuracy.values())), strict=True)]
            self._samples["locator", kind].add_choice([features[each] for each in accuracy], useful, lesson.weight)
            lawful = ranking.candidates
            if max(accuracy[each] for each in lawful) > 0.3 and len(ranking.by_output) > 1:
                self._samples["output", kind].add_choice(
                    [ranking.features[each] for each in lawful],
                    utilities([accuracy[each] for each in lawful]),
                    lesson.weight,
                    [ranking.scores[c] - self._context.models.output[kind].score(ranking.features[c]) for c in lawful],
                )
        outcome = RIGHT if accuracy[ranking.best] == 1 else LOST if accuracy[best] == 1 else NEVER_PROPOSED
        outcome = WRONG_RECORDS if kind is Kind.RECORDS and outcome != RIGHT else outcome
        rules = "".join(f"\n      {accuracy[c]:.2f} {_shown(c)}" for c in dict.fromkeys((ranking.best, best)))
        if not lesson.is_drift:
            self._site.outcomes.append((kind, outcome, f"{lesson.name} {prior.field.schema.name}{rules}"))

    def _list(self) -> None:
        context, schema = self._context, FieldSchema("", "", fields=self._schemas)
        ranked = ranked_hypotheses(context, [(example, self._parents[0]) for example in self._examples])
        tried: dict[ListLearner, tuple[int, float]] = {}
        for number, (hypothesis, _, probability) in enumerate(ranked[:_HYPOTHESES]):
            is_settled = any(quality > 0.95 for _, quality in tried.values())
            if not is_settled or (number < 3 and may_do_better(hypothesis, probability, next(iter(tried)))):
                with suppress(WrapsmithError):
                    learner = ListLearner(context, schema, hypothesis, self._parents)
                    tried[learner] = number, self._quality(learner)
        if not tried:
            raise WrapsmithError("No hypothesis gives a list.")
        best = max(tried, key=lambda each: tried[each][1])
        qualities = dict(tried.values())
        if tried[best][1] > 0.5:
            useful = utilities([qualities.get(number, 0) for number in range(len(ranked))])
            self._samples["anchors", None].add_choice(
                [features for _, features, _ in ranked], useful, self._lesson.weight
            )
            most, odds = max(len(each.records) for each in tried), [ranked[n][2] for n in qualities]
            self._samples["list", None].add_choice(
                [each.features(p, most) for each, p in zip(tried, odds, strict=True)],
                utilities(list(qualities.values())),
                self._lesson.weight,
                [log(p + 1e-6) for p in odds],
            )
        self._records(best)

    def _values(self, learner: ListLearner, record: IndexedRecord) -> dict[str, Any]:
        return {n: f.ranking.best.on(record).value for n, f in learner.fields.items() if isinstance(f, FieldLearner)}

    def _quality(self, learner: ListLearner) -> float:
        """The F1 of its values on the taught page, less a little for each record too many or too few."""
        page = self._lesson.taught
        rows = [self._values(learner, r) for r in learner.records if r.index.page is page.index.page]
        compared, names = Answer(page.answers, {}), list(rows[0])
        ours, theirs = (
            [(name, tuple(own)) for row in table for name in names if (own := compared.items(name, row.get(name)))]
            for table in (rows, page.answers.records)
        )
        counts = sorted((len(rows), len(page.answers.records)))
        return round(0.7 * f1(ours, theirs) + 0.3 * counts[0] / counts[1], 3)

    def _records(self, learner: ListLearner) -> None:
        rule, model = learner.rule, learner.rule.hypothesis.nodes[0]
        marks: dict[Candidate, list[float]] = {each: [] for each in rule.ranking.outputs}
        answers: dict[IndexedRecord, Answer] = {}
        for page, parent in self._pages.items():
            members = {each: rule.members(each, parent) for each in marks}
            most = 3 * len(page.answers.records) + 30
            nodes = dict.fromkeys(node for own in members.values() if len(own) <= most for node in own)
            nodes |= dict.fromkeys(node for node in rule.membership.contents if node.index.page is page.index.page)
            read = {(r := learner.contents.record_at(node)): self._values(learner, r) for node in nodes}
            right = aligned(page.answers, read, model)
            blank = {record.anchor for record, values in read.items() if not any(values.values())} - right.keys()
            for candidate, own in members.items():
                rows = [node for node in own if node not in blank]
                marks[candidate].append(
                    2 * sum(node in right for node in rows) / (len(rows) + len(page.answers.records) or 1)
                    if rows or page.answers.records
                    else 1
                )
            if len(right) >= 0.7 * len(page.answers.records):
                self._members(learner, page.index.page, right)
            answers |= self._with_answers(learner, parent, right)
        self._rules(Kind.RECORDS, rule.ranking, rule.prior, marks)
        self._confidence(Kind.RECORDS, records_confidence(rule.ranking, rule.membership), marks[rule.ranking.best])
        for each in (each for each in learner.fields.values() if isinstance(each, FieldLearner)):
            judged = dict.fromkeys(
                [*(r for r in each.ranking.records if r in answers), *evenly(list(answers), _JUDGED)]
            )
            self._field(each, {record: answers[record] for record in judged})

    def _members(self, learner: ListLearner, page: object, right: Mapping[IndexedNode, Answer]) -> None:
        features = learner.rule.membership.features
        for is_record in (True, False):
            own = [node for node in features if node.index.page is page and (node in right) == is_record]
            for node in (chosen := evenly(own, 60)):
                weight = self._lesson.weight * len(own) ** 0.5 / len(chosen) / 2
                self._samples["membership", None].add_answer(features[node], is_record, weight)

    def _with_answers(
        self, learner: ListLearner, parent: IndexedRecord, right: Mapping[IndexedNode, Answer]
    ) -> dict[IndexedRecord, Answer]:
        known = {r.anchor: r for f in learner.fields.values() if isinstance(f, FieldLearner) for r in f.ranking.records}
        nodes = sorted(right, key=lambda node: node.order)
        scopes = parent.scope.records([n.dom for n in nodes], spread=learner.rule.hypothesis.is_spread)
        return {known.get(n) or IndexedRecord(scope, n, {}): right[n] for n, scope in zip(nodes, scopes, strict=True)}


def _legibility(candidate: Candidate) -> float:
    """Of two right rules, a person prefers the shorter, and one that says what it selects. From 0.25 to 1."""
    paths = [path for each in (candidate, *candidate.alternatives) for path in (each.path, *each.path.union)]
    length = sum(1 + len(step.predicates) / 2 for path in paths for step in path.location.steps if step != ANYWHERE)
    flaws = (
        candidate.evidence.is_positional or candidate.evidence in (Evidence.STRUCTURE, Evidence.CONTENT),
        candidate.evidence.is_positional
        or candidate.evidence in (Evidence.TAG, Evidence.STYLE, Evidence.STRUCTURE, Evidence.LINK, Evidence.CONTENT),
        any(guard.kind == "position" for guard in candidate.path.guards),
        candidate.evidence is Evidence.POSITION_FROM_END,
        candidate.path.is_loose,
        is_last_resort(candidate.locator),
        candidate.holder is not None,
        candidate.holder is not None or candidate.evidence is Evidence.META,
        candidate.locator.cuts,
        any(test.name_kind not in (None, NameKind.MEANINGFUL) for test in candidate.path.tests),
    )
    return 0.25 + 0.75 * 0.88**length * 0.7 ** sum(flaws)


def _shown(candidate: Candidate) -> str:
    keys = [
        {key: v for key, v in each.keys().items() if v and (key, v) != ("occurrence", 1)} for each in candidate.locators
    ]
    return " OR ".join(" ".join(f"{key}={v!r}" if key != "xpath" else v for key, v in own.items()) for own in keys)
