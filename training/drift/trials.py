"""A wrapper that was learned on one page of a site, and the other pages on which it is tried."""

import pickle
import random
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import wrapsmith
from bench.drift.mutations import mutated
from bench.drift.mutations_kinds import MUTATIONS
from training.fit import Tables
from training.scorer import scorer_module
from training.sites import fold_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.rank import model
from wrapsmith.values.text import fold
from wrapsmith.wrapper import weights
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.scope import Scope

_LATER_PAGES = {"drift": 6, "list-drift": 4, "detail": 5, "list": 2}
_TAUGHT_PAGES = {"list-drift": 3}  # in turn: a change backwards in time teaches as much as one forwards
_MUTATIONS = 2  # of a site that has no real changes


@dataclass
class Trial:
    answers: Any
    """The scorer's page, with its right records."""
    is_synthetic: bool = False

    def page(self) -> wrapsmith.Page:
        return wrapsmith.Page(self.answers.content, url=self.answers.url)


@dataclass
class Lesson:
    taught: Trial
    spec: Spec
    trials: list[Trial]


@dataclass
class Site:
    path: Path
    packed: bytes
    """Its lessons, compressed, since all the sites' pages are held at once."""

    @property
    def fold(self) -> int:
        return fold_of(self.path)

    @property
    def has_changed(self) -> bool:
        return self.path.parent.name.endswith("drift")

    @property
    def lessons(self) -> list[Lesson]:
        scorer_module(self.path.parents[1], "cases")
        return pickle.loads(zlib.decompress(self.packed))


@contextmanager
def using(tables: Tables) -> Iterator[None]:
    """Put `tables` in place of both files of weights."""

    def forget() -> None:
        model.drift_model.cache_clear()
        weights.vote_model.cache_clear()

    unfitted = dict.fromkeys(weights.THRESHOLDS, 0.5)
    tables = {**tables, "thresholds": unfitted | tables.get("thresholds", {})}
    with patch.object(model, "drift_tables", lambda: tables), patch.object(weights, "vote_tables", lambda: tables):
        forget()
        with warnings.catch_warnings(action="ignore"):
            yield
    forget()


def taught(path: Path) -> Iterator[tuple[Trial, Any, list[Trial]]]:
    """Each page that is taught, its examples, and the pages to try."""
    cases, suite = scorer_module(path.parents[1], "cases"), path.parent.name
    case = cases.load(path)
    for page in case.pages[: _TAUGHT_PAGES.get(suite, 1)]:
        records = list(map(cases.typed, cases.taught_records(page) if case.kind == "list" else page.records[:1]))
        others = [Trial(each) for each in case.pages if each is not page][: _LATER_PAGES[suite]]
        if any(records):
            yield Trial(page), records if case.kind == "list" else records[0], others


def learn(tables: Tables, path: Path) -> Site:
    lessons = []
    with using(tables):
        for page, examples, others in taught(path):
            try:
                wrapper = wrapsmith.learn(page.page(), examples)
            except wrapsmith.WrapsmithError:
                continue
            mutants = [] if path.parent.name.endswith("drift") else _mutants(wrapper, [page, *others][-1], path.name)
            lessons.append(Lesson(page, wrapper.spec, [*others, *mutants]))
    return Site(path, zlib.compress(pickle.dumps(lessons), 1))


def _mutants(wrapper: wrapsmith.Wrapper, trial: Trial, seed: str) -> list[Trial]:
    """Seeded changes to a page on which the wrapper is right."""
    answers, page = trial.answers, wrapsmith.Page(trial.page().document.html, trial.answers.url)
    ours, theirs = ([answers.canonical("", r) for r in rows] for rows in (wrapper.check(page).records, answers.records))
    found: list[Trial] = []
    for mutation in random.Random(seed).sample(list(MUTATIONS), len(MUTATIONS)) if ours == theirs != [] else ():
        if len(found) < _MUTATIONS and (mutant := mutated(page, wrapper, mutation, seed)):
            changed, removed = mutant
            records = [
                {name: None if (number, name) in removed else value for name, value in record.items()}
                for number, record in enumerate(answers.records)
            ]
            found.append(Trial(replace(answers, content=changed.html, records=records), is_synthetic=True))
    return found


def text_of(record: Scope | IndexedRecord) -> str:
    scope = record.scope if isinstance(record, IndexedRecord) else record
    return fold("".join(getattr(node, "text", "") for node in (scope.node, *(scope.run or ()))))


def paired(answers: Any, texts: Sequence[str]) -> dict[int, Mapping[str, Any]]:
    """By the number of each text that is one of the page's records, that record."""
    owners, whole = Counter(key for record in answers.records for key in _keys(record)), "\n".join(texts)
    shown = {name for r in answers.records[:20] for name in r if any(len(k) > 2 and k in whole for k in _keys(r, name))}
    found: dict[int, Mapping[str, Any]] = {}
    start = 0
    for record in answers.records if shown else ():
        keys = sorted({k for name in shown for k in _keys(record, name)}, key=lambda k: (owners[k], -len(k), k))[:2]
        free = (n for n in (*range(start, len(texts)), *range(start)) if n not in found)
        if (number := next((n for n in free if all(key in texts[n] for key in keys)), None)) is not None:
            found[number], start = record, number + 1
    return found


def accuracy(answers: Any, texts: Sequence[str]) -> float:
    """The F1 of some would-be records, known by their texts."""
    return 2 * len(paired(answers, texts)) / (len(texts) + len(answers.records) or 1)


def _keys(record: Mapping[str, Any], name: str | None = None) -> set[str]:
    """The starts of its texts, or of one field's."""
    values = (record.get(each) for each in ([name] if name else record) if not each.endswith("_url"))
    return {fold(value)[:30] for value in values if value and isinstance(value, str)}
