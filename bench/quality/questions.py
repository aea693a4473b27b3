"""Does `learn` know when it is wrong, and do answers and corrections put it right? On the sealed sites.

Confidence: a site's is the product of its rules', and is compared with the share of sites that have no fault.
Questions: the right answers reply to up to three. One that asks for more pages gets five samples.
Corrections: each site with a fault has its first one put right, as in the scorer's `-corrected` tasks. The wrapper is
learned anew, and also updated, with up to five of the other pages as samples.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path
from statistics import fmean

import wrapsmith
from bench.corpus import on_all_cores
from bench.corpus_answers import percent
from bench.report import print_table
from training.scorer import scorer_module
from training.sites import is_sealed

NEEDS_CORPUS = True
TASKS = ("list", "detail-1", "detail-1s")
MOST_QUESTIONS = 3
WAYS = ("learned anew", "updated")
BINS = ((0.9, 1.01), (0.75, 0.9), (0.5, 0.75), (0, 0.5))


@dataclass
class Outcome:
    confidence: float
    is_perfect: bool
    questions: int
    ends_perfect: bool
    is_harmed: dict[str, bool]
    """For each way to make a correction that was not refused, whether it made a right cell wrong."""


def run(corpus):
    if not (corpus.resolve().parent / "bench" / "score.py").is_file():
        print("Skipped: the corpus's scorer is not beside it.\n")
        return
    rows, everything = [], []
    for name in TASKS:
        suite = corpus / scorer_module(corpus, "score").TASKS[name].suite
        own = list(filter(None, on_all_cores(partial(_site, name), list(filter(is_sealed, sorted(suite.glob("*")))))))
        harmed = ([each.is_harmed[way] for each in own if way in each.is_harmed] for way in WAYS)
        answered = [percent(each.ends_perfect for each in own), f"{fmean(each.questions for each in own):.2f}"]
        rows.append([name, len(own), percent(e.is_perfect for e in own), *answered])
        rows[-1] += [f"{sum(each)} of {len(each)}" for each in harmed]
        everything += own
    print_table(
        ["task", "sites", "perfect, %", "after answers, %", "mean questions", *(f"harmed, {w}" for w in WAYS)], rows
    )
    bins = [[each for each in everything if low <= each.confidence < high] for low, high in BINS]
    rows = [
        [len(own), f"{100 * fmean(e.confidence for e in own):.1f}", percent(e.is_perfect for e in own)]
        for own in bins
        if own
    ]
    print_table(["sites", "predicted, %", "observed, %"], rows)


class _Scraper:
    """A wrapper, as the scorer's judges want one."""

    asked = False

    def __init__(self, wrapper):
        self.wrapper = wrapper

    def extract(self, page):
        return self.wrapper.check(_page(page)).records

    def warns(self, page):
        return False


def _page(page):
    return wrapsmith.Page(page.content, url=page.url)


def _site(name: str, path: Path) -> Outcome | None:
    score, cases, teaching = (scorer_module(path.parents[1], each) for each in ("score", "cases", "lessons"))
    task, case = score.TASKS[name], cases.load(path)
    if case.kind == "detail" and len(case.pages) < 2:
        return None
    lessons, samples = teaching.first_lessons(case, 1, False), case.pages[1 : 1 + task.samples]

    def faults(wrapper):
        return score.JUDGES[case.kind](_Scraper(wrapper), case, 1)[1]

    try:
        wrapper = wrapsmith.learn(_page(case.pages[0]), lessons[0].data, samples=map(_page, samples))
    except wrapsmith.WrapsmithError:
        return Outcome(0, False, 0, False, {})
    found, is_harmed = faults(wrapper), {}
    answered, questions = _answered(wrapper, case, lessons[0].data, samples)
    ends_perfect = not (faults(answered) if questions else found)
    if found:
        lessons = teaching.corrected(lessons, _Scraper(wrapper), case, case.pages[min(fault.page for fault in found)])
        others = [page for page in case.pages if all(page is not each.page for each in lessons)][:5]
        for way, shown, earlier in zip(WAYS, (samples, others), (None, wrapper), strict=True):
            with suppress(wrapsmith.WrapsmithError):
                corrected = scorer_module(path.parents[1], "tools").Wrapsmith(lessons, shown, update=earlier).wrapper
                is_harmed[way] = bool(_right_cells(wrapper, case) - _right_cells(corrected, case))
    return Outcome(prod(wrapper.confidence.values()), not found, questions, ends_perfect, is_harmed)


def _answered(wrapper, case, data, samples):
    """The wrapper after the right answers, and how many questions that took."""
    taught, samples, asked = case.pages[:1], list(samples), []
    while len(asked) < MOST_QUESTIONS and (question := next((q for q in wrapper.questions if q not in asked), None)):
        asked.append(question)
        with suppress(wrapsmith.WrapsmithError, LookupError):
            if question.needs_pages and len(taught) == 1 and not samples:
                samples = case.pages[1:6]
                wrapper = wrapsmith.learn(_page(taught[0]), data, samples=map(_page, samples))
            elif not question.needs_pages:
                page = [*taught, *samples][question.page_number]
                wrapper = question.answer(_right_answer(question, page, case.kind == "list"))
                taught, samples = [*taught, *(s for s in samples if s is page)], [s for s in samples if s is not page]
    return wrapper, len(asked)


def _right_answer(question, page, is_list: bool):
    known = list(question.record.items())[: 2 if question.field is None else is_list]
    own = [r for r in page.records if all(page.canonical(n, r.get(n)) == page.canonical(n, v) for n, v in known)]
    return bool(own) if question.field is None else own[0][question.field]


def _right_cells(wrapper, case) -> Counter:
    right = Counter()
    for number, page in enumerate(case.pages):
        ours, theirs = (
            Counter((number, name, page.canonical(name, value)) for record in records for name, value in record.items())
            for records in (_Scraper(wrapper).extract(page), page.records)
        )
        right += ours & theirs
    return right
