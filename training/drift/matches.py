"""Samples for `match` and `matched list`: a page's lists and columns, as `repair` compares them with a wrapper."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from training.drift.trials import Lesson, Site, Trial, accuracy, text_of, using
from training.fit import Tables
from training.samples import Samples, Table, packed
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.repairing.matching import NO_LIST, REDESIGNED, ListMatch, list_features, lists_on, matched_fields
from wrapsmith.learner.repairing.offers import Offer
from wrapsmith.linear import Features, Model
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Backup, Spec
from wrapsmith.wrapper.scope import Scope

IMITATED = "imitated"

_IMITATED = 0.3  # the weight of a page on which we broke the wrapper ourselves
_GONE = 0.05  # and that of a choice from which we took the right answers
_RIGHT = 0.6


@dataclass
class Option:
    own: Features
    offered: list[list[Features]]
    marks: list[list[float]]
    """How right each field's each offer is."""
    accuracy: float


@dataclass
class Choice:
    options: list[Option]
    weight: float

    @property
    def kind(self) -> str:
        """An imitation keeps the values too well, so it has tables of its own for that, which are not saved."""
        return REDESIGNED if self.weight == 1 else IMITATED


def collect(tables: Tables, site: Site) -> list[Choice]:
    with using(tables):
        return [choice for lesson in site.lessons if lesson.spec.records for choice in _choices(lesson, site)]


def _choices(lesson: Lesson, site: Site) -> Iterator[Choice]:
    real, chance = [trial for trial in lesson.trials if not trial.is_synthetic], random.Random(site.path.name)
    for trial in real if site.has_changed else real[:1] or [lesson.taught]:
        scope = Scope.of(trial.page())
        is_intact = Inspector(lesson.spec).inspect_scope(scope).similarity.is_as_learned
        spec = _broken(lesson.spec, chance) if is_intact else lesson.spec
        if trial.answers.records and (options := list(_options(spec, scope, trial))):
            yield Choice(options, _IMITATED if is_intact else 1)


def _broken(spec: Spec, chance: random.Random) -> Spec:
    """As after a redesign that no locator survives, though its tags may. Some are as the first release saved them."""
    assert spec.learned and spec.records
    has_profiles, fields, known = chance.random() < 0.7, {}, {}
    for name, rule in spec.fields.items():
        if stats := spec.learned.fields.get(name):
            attribute = rule.xpath.rpartition("/")[2]
            rule = replace(
                rule, xpath=f"gone/{attribute}" if attribute[0] == "@" else "gone", column=None, alternatives=()
            )
            tags = (each.xpath.split("/") for each in stats.backups if each.evidence == "tag")
            known[name] = replace(
                stats,
                xpath=rule.xpath,
                checksum=rule.checksum,
                label=stats.label if chance.random() < 0.5 else None,
                backups=tuple(
                    Backup(xpath="/".join(["gone", *each]), evidence="tag", weight=0) for each in tags if all(each)
                ),
                profile=stats.profile if has_profiles else None,
            )
        fields[name] = rule
    records = replace(spec.records, xpath="//gone", alternatives=())
    listed = spec.learned.records and replace(
        spec.learned.records, xpath="//gone", checksum=records.checksum, backups=()
    )
    return replace(spec, records=records, fields=fields, learned=replace(spec.learned, fields=known, records=listed))


def _options(spec: Spec, scope: Scope, trial: Trial) -> Iterator[Option]:
    inspector, index = Inspector(spec), PageIndex(scope)
    inspection, layout = inspector.inspect_scope(scope), inspector.layouts[0]
    found = IndexedRecord.of_page(index, {}).inner([row.scope for row in inspection.rows])
    for each in lists_on(index, layout, inspection, found) if matched_fields(layout) else ():
        marks = [[_mark(trial.answers, name, offer, each) for offer in own] for name, own in each.offers.items()]
        records = accuracy(trial.answers, list(map(text_of, each.records)))
        yield Option(each.own_features, each.offered, marks, records * (1 + fmean(map(max, marks))) / 2)


def _mark(answers: Any, name: str, offer: Offer | None, found: ListMatch) -> float:
    """The F1 of the offer's values, as far as a sample of the records shows it."""
    if offer is None:
        return 0
    known: dict[str, Counter[Any]] = vars(answers).setdefault("wanted", {})
    if name not in known:
        known[name] = Counter(filter(None, (answers.canonical(name, record.get(name)) for record in answers.records)))
    given = Counter(answers.canonical(name, v if isinstance(v, str) else list(v)) for v in offer.values.values())
    expected = known[name].total() * len(found.sample) / len(answers.records)
    return min(2 * (given & known[name]).total() / (given.total() + expected), 1)


def _utilities(marks: Sequence[float], sharpness: int) -> list[float]:
    """With a last one for the answer that none of them is right."""
    best = max(marks, default=0)
    return (
        [*((each / best) ** sharpness * (each > _RIGHT) for each in marks), 0]
        if best > _RIGHT
        else [*[0] * len(marks), 1]
    )


def _add(samples: Samples, options: Sequence[Features], marks: Sequence[float], weight: float, sharpness: int) -> None:
    """The last option is none, and has no mark."""
    samples.add_choice(options, _utilities(marks, sharpness), weight)
    if wrong := [each for each, mark in zip(options, marks, strict=False) if mark < 0.2]:
        samples.add_choice([*wrong, options[-1]], [*[0] * len(wrong), 1], weight * _GONE)


def column_samples(choices: Sequence[Choice]) -> dict[Table, Samples]:
    samples: dict[Table, Samples] = defaultdict(Samples)
    for choice in choices:
        best = max(choice.options, key=lambda each: each.accuracy)
        for options, marks in zip(best.offered, best.marks, strict=True) if best.accuracy > _RIGHT else ():
            _add(samples["match", choice.kind], options, marks[:-1], choice.weight, 20)
    return packed(samples)


def list_samples(choices: Sequence[Choice], tables: Tables) -> dict[Table, Samples]:
    samples: dict[Table, Samples] = defaultdict(Samples)
    match = Model(tables["match"], tables[f"match: {REDESIGNED}"])
    for choice in choices:
        options = [*(list_features(each.own, each.offered, match) for each in choice.options), NO_LIST]
        _add(
            samples["matched list", choice.kind], options, [each.accuracy for each in choice.options], choice.weight, 40
        )
    return packed(samples)
