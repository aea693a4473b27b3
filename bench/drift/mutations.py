"""A SYNTHETIC benchmark: change the corpus's list and detail pages by seeded rules, and judge as `drift` does.

Each site's wrapper is learned from its first page and run on its last, once for each kind of mutation that applies to
that page. To show the effect of the change alone, only what the wrapper gets right on the unchanged page is judged: a
list if all of it is right, and a detail page's right fields. A value that is absent both before and after is not
counted, and each value of a record that should not be there counts as wrong. Every site counts the same.

`repair` is given the changed page alone, whenever `check` calls a field anything but `ok`. An error loses
every value of the page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import wrapsmith
from bench.corpus import attempt, load, on_all_cores, wrappers
from bench.corpus_answers import comparable, percent, right_fields
from bench.drift.mutations_kinds import MUTATIONS
from bench.drift.mutations_layout import Layout
from bench.report import print_table

NEEDS_CORPUS = True
FIGURES = ("right", "silently wrong", "false alarm", "right after repair")


@dataclass(frozen=True)
class Mark:
    field: str
    found: object
    expected: object
    is_doubted: bool
    reason: str

    @property
    def is_right(self) -> bool:
        return self.found == self.expected

    @property
    def is_silently_wrong(self) -> bool:
        return not self.is_right and self.found is not None and not self.is_doubted


@dataclass(frozen=True)
class Trial:
    site: str
    mutation: str
    marks: list[Mark]
    repaired: list[Mark]

    def shares(self) -> list[float | None]:
        """In the order of `FIGURES`."""
        alarms = [mark.is_doubted for mark in self.marks if mark.is_right and mark.found is not None]
        return [
            mean(mark.is_right for mark in self.marks),
            mean(mark.is_silently_wrong for mark in self.marks),
            mean(alarms) if alarms else None,
            mean(mark.is_right for mark in self.repaired),
        ]


def run(corpus):
    for suite in ("list", "detail"):
        trials = trials_of(corpus / suite)
        groups = {name: [trial for trial in trials if trial.mutation == name] for name in MUTATIONS} | {"all": trials}
        rows = [_row(name, group) for name, group in groups.items() if group]
        header = ["mutation", "pages", *FIGURES, "pages with a silently wrong value"]
        print_table(header, rows, title=f"Synthetic changes to {suite} pages, % of values")


def trials_of(suite: Path) -> list[Trial]:
    learned = wrappers(suite)
    return [trial for trials in on_all_cores(_trials, learned, learned.values()) for trial in trials]


def _row(name: str, trials: list[Trial]) -> list[object]:
    columns = zip(*(trial.shares() for trial in trials), strict=True)
    figures = [percent(share for share in column if share is not None) for column in columns]
    return [name, len(trials), *figures, sum(any(m.is_silently_wrong for m in trial.marks) for trial in trials)]


def _trials(path: Path, learned: tuple) -> list[Trial]:
    case, wrapper = load(path), wrapsmith.Wrapper(*learned)
    number = max(number for number, records in enumerate(case.answers) if records)
    page = _written_out(case.page(number))
    answers = _already_right(wrapper.check(page).records, case.answers[number], page, case.is_list)
    trials = []
    for mutation in MUTATIONS if answers else ():
        if mutant := mutated(page, wrapper, mutation, case.name):
            changed, removed = mutant
            report = attempt(f"{case.name}, {mutation}", wrapper.check, changed)
            marks = repaired = list(_marks(report, answers, removed, changed))
            if report and any(field.status != "ok" for field in report.fields.values()):
                report = attempt(f"{case.name}, {mutation}, repair", _repaired, wrapper, changed)
                repaired = list(_marks(report, answers, removed, changed))
            trials.append(Trial(case.name, mutation, marks, repaired))
    return trials


def mutated(page: wrapsmith.Page, wrapper: wrapsmith.Wrapper, mutation: str, seed: str):
    """The changed page and the values that it lost, unless nothing changed or a parser would rearrange the result."""
    layout = Layout(wrapsmith.Page(page.html, page.url), wrapper)
    before = layout.page.document.html
    MUTATIONS[mutation](layout, seed)
    changed = _written_out(layout.page)
    meant, parsed = ([element.tag for element in each.document.iter_elements()] for each in (layout.page, changed))
    return (changed, layout.removed) if changed.html != before and meant == parsed else None


def _repaired(wrapper: wrapsmith.Wrapper, page: wrapsmith.Page) -> wrapsmith.Report:
    return wrapsmith.repair(wrapper, [page]).wrapper.check(page)


def _written_out(page: wrapsmith.Page) -> wrapsmith.Page:
    return wrapsmith.Page(page.document.html, page.url)


def _already_right(records: list[dict], answers: list[dict], page: wrapsmith.Page, is_list: bool) -> list[dict]:
    if len(records) != len(answers):
        return []
    pairs = zip(records, answers, strict=True)
    right = [{name: answer[name] for name in right_fields(record, answer, page)} for record, answer in pairs]
    return right if comparable(right, page) and (right == answers or not is_list) else []


def _marks(report: wrapsmith.Report | None, answers: list[dict], removed: set, page: wrapsmith.Page) -> Iterator[Mark]:
    report = report or wrapsmith.Report([], [], "suspect", "It raised an error.", {})
    found = [comparable(record, page) or {} for record in report.records]
    expected = [
        comparable({name: value for name, value in answer.items() if (number, name) not in removed}, page) or {}
        for number, answer in enumerate(answers)
    ]
    for ours, theirs in _paired(found, expected):
        for name in report.fields if theirs is None else answers[theirs]:
            value = None if ours is None else found[ours].get(name)
            answer = None if theirs is None else expected[theirs].get(name)
            if value is not None or answer is not None or (theirs, name) in removed:
                is_doubted = ours is not None and name in report.suspects[ours]
                reason = report.fields[name].reason if name in report.fields else ""
                yield Mark(name, value, answer, is_doubted, reason)


def _paired(found: list[dict], expected: list[dict]) -> list[tuple[int | None, int | None]]:
    """Pair records by the values that they share, so that one lost or extra record does not fail all after it."""
    if len(found) == len(expected) and (len(found) == 1 or found == expected):
        return [(number, number) for number in range(len(found))]
    likeness = (
        (-sum(record.get(name) == value for name, value in answer.items()), abs(ours - theirs), ours, theirs)
        for ours, record in enumerate(found)
        for theirs, answer in enumerate(expected)
    )
    pairs: dict[int, int | None] = {}
    unpaired = set(range(len(expected)))
    for shared, _, ours, theirs in sorted(likeness):
        if (shared or len(found) == len(expected)) and ours not in pairs and theirs in unpaired:
            pairs[ours] = theirs
            unpaired.remove(theirs)
    return [(ours, pairs.get(ours)) for ours in range(len(found))] + [(None, theirs) for theirs in sorted(unpaired)]
