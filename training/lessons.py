"""Make several lessons from one site, by teaching other records and other pages."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from training.scorer import scorer_module
from wrapsmith import Page
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.wrapper.scope import Scope

SUITES = ("list", "detail", "drift", "list-drift", "reports")

_MOST_PAGES = {"list": 3, "detail": 9}


@dataclass(eq=False)
class AnsweredPage:
    answers: Any
    """The scorer's page, with its right records."""
    page: Page | None = None

    @cached_property
    def index(self) -> PageIndex:
        return PageIndex(Scope.of(self.page or Page(self.answers.content, url=self.answers.url)))


@dataclass
class Lesson:
    name: str
    is_list: bool
    taught: AnsweredPage
    examples: list[dict[str, Any]]
    samples: list[AnsweredPage]
    pages: list[AnsweredPage]
    """All those on which the rules are judged."""
    weight: float = 1
    is_drift: bool = False


def lessons_of(path: Path) -> list[Lesson]:
    cases = scorer_module(path.parents[1], "cases")
    case = cases.load(path)
    pages = [AnsweredPage(page) for page in case.pages[: _MOST_PAGES[case.kind]]]
    is_list, is_drift = case.kind == "list", path.parent.name.endswith("drift")
    weight = 0.5 if is_drift else 1  # a site's later years say which rules last, but less about which are right

    def lesson(number: int, samples: int, seed: str | None = None) -> Lesson:
        page = pages[number % len(pages)]
        records = cases.taught_records(page.answers, seed) if is_list else page.answers.records[:1]
        shown = {name for record in records for name, value in record.items() if value}
        examples = [cases.typed({name: value for name, value in record.items() if name in shown}) for record in records]
        others = [each for each in pages if each is not page][:samples]
        return Lesson(
            f"page {number % len(pages)}+{len(others)}", is_list, page, examples, others, pages, weight, is_drift
        )

    if is_drift:
        drawn = [lesson(0, 0)]
    elif is_list:
        drawn = [lesson(0, 0), lesson(0, 3, case.name)]
    else:
        drawn = [lesson(0, 5), lesson(1, 0), lesson(2, 3)]
    return [each for each in drawn if any(each.examples) and (is_list or len(pages) > 1)]
