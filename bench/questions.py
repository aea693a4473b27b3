"""Does `learn` ask when it is wrong, and keep quiet when it is right? And does it owe its answers to a lucky lesson?

A site is perfect if every record of every page is right. Besides the usual lesson (the first two records of the first
page), each list is taught by two other records, drawn with a fixed seed, and by another page where it has one. A detail
site is taught by one page, with five samples. A site that cannot be learned gets an error, and is counted apart.
"""

import random
from dataclasses import dataclass
from pathlib import Path

import wrapsmith
from bench.corpus import Case, attempt, load, on_all_cores, paths, wrappers
from bench.corpus_answers import comparable, percent, right_fields
from bench.report import print_table

NEEDS_CORPUS = True
SAMPLES = 5
USUAL, OTHER_RECORDS, OTHER_PAGE = "list", "list, other records", "list, another page"
DETAIL = f"detail, {SAMPLES} samples"


@dataclass(frozen=True)
class Outcome:
    site: str
    lesson: str
    fault: str | None
    """The first thing that is wrong."""
    questions: tuple[str, ...] = ()
    refused: bool = False


def run(corpus):
    outcomes = outcomes_of(corpus)
    rows = []
    for lesson in (USUAL, OTHER_RECORDS, OTHER_PAGE, DETAIL):
        own = [each for each in outcomes if each.lesson == lesson]
        wrong = [bool(each.questions) for each in own if each.fault and not each.refused]
        perfect = [bool(each.questions) for each in own if not each.fault]
        counts = [f"{sum(asked)} of {len(asked)}" for asked in (wrong, perfect)]
        rows.append([lesson, len(own), percent(not e.fault for e in own), sum(e.refused for e in own), *counts])
    print_table(["lesson", "sites", "perfect, %", "not learned", "wrong, and asked", "perfect, and asked"], rows)


def outcomes_of(corpus: Path) -> list[Outcome]:
    learned = wrappers(corpus / "list") | wrappers(corpus / "detail", SAMPLES)
    sites = paths(corpus / "list") + paths(corpus / "detail")
    return [outcome for site in on_all_cores(_site, sites, map(learned.get, sites)) for outcome in site]


def _site(path: Path, learned: tuple | None) -> list[Outcome]:
    case = load(path)
    usual = USUAL if case.is_list else DETAIL
    refusal = Outcome(case.name, usual, "It cannot be learned.", refused=True)
    outcomes = [_judged(case, usual, wrapsmith.Wrapper(*learned)) if learned else refusal]
    if case.is_list:
        if (count := len(case.answers[0])) >= 4:
            outcomes.append(_taught_anew(case, OTHER_RECORDS, 0, random.Random(case.name).sample(range(2, count), 2)))
        if later := [number for number, records in enumerate(case.answers) if number and _shows_all(case, records)]:
            outcomes.append(_taught_anew(case, OTHER_PAGE, later[-1], [0, 1]))
    return outcomes


def _shows_all(case: Case, records: list[dict]) -> bool:
    """Whether a page could teach the list: it has two records, and every field that the site has."""
    shown = {name for record in records for name, value in record.items() if value}
    return len(records) > 1 and all(n in shown for page in case.answers for r in page for n, v in r.items() if v)


def _taught_anew(case: Case, lesson: str, page: int, chosen: list[int]) -> Outcome:
    try:
        return _judged(case, lesson, wrapsmith.learn(case.pages[page], case.examples(page, chosen)))
    except wrapsmith.WrapsmithError as error:
        return Outcome(case.name, lesson, str(error), refused=True)


def _judged(case: Case, lesson: str, wrapper: wrapsmith.Wrapper) -> Outcome:
    return Outcome(case.name, lesson, _first_fault(case, wrapper), tuple(map(str, wrapper.questions)))


def _first_fault(case: Case, wrapper: wrapsmith.Wrapper) -> str | None:
    for number, (page, answers) in enumerate(zip(case.pages, case.answers, strict=True)):
        if (report := attempt(case.name, wrapper.check, page)) is None:
            return f"Page {number} raises an error."
        records = report.records
        if case.is_list:
            records = [record for record in records if comparable(record, page)]
        if len(records) != len(answers):
            return f"Page {number} gives {len(records)} records of {len(answers)}."
        for record, answer in zip(records, answers, strict=True):
            right = right_fields(record, answer, page)
            for name in (name for name in answer if name not in right):
                return f"Page {number} gives {name} as {record.get(name)!r:.90}, not {answer[name]!r:.90}."
    return None
