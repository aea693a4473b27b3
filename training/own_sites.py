"""The small sites of the learner's tests as lessons. They show builds that are too rare in the corpus to learn from.

A test that learns a wrapper and then calls `assert_gives` has said all that a lesson needs.
"""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from training.lessons import AnsweredPage, Lesson
from training.scorer import scorer_module
from wrapsmith.page import as_page

Test = tuple[str, str, tuple[int, ...]]
"""Its module, its name and its arguments."""

_TESTS = Path(__file__).parents[1] / "tests"
_MODULES = ("test_lists", "test_tables", "test_siblings", "test_parts", "test_several", "test_detail_pages")
_UNTESTED_SEEDS = range(1000, 1060)
_PER_TEST = 3  # lessons
_WEIGHT = 4  # their answers are surely right, and each stands for a whole kind of site


def own_sites() -> Iterator[Test]:
    yield from (("test_generated_sites", "test_two_records_teach_a_list", (seed,)) for seed in _UNTESTED_SEEDS)
    for module in _MODULES:
        tests = {name: each for name, each in vars(_imported(module)).items() if name.startswith("test_")}
        yield from ((module, name, ()) for name, test in tests.items() if not inspect.signature(test).parameters)


def own_lessons(corpus: Path, module: str, name: str, arguments: tuple[int, ...]) -> list[Lesson]:
    cases, tests, calls = scorer_module(corpus, "cases"), _imported(module), []

    def learn(page: Any, data: Any, *, samples: Any = (), **options: Any) -> dict[str, Any]:
        calls.append(
            {"page": page, "data": data, "samples": list(samples), "answers": {}, "is_plain": not any(options.values())}
        )
        return calls[-1]

    def assert_gives(call: dict[str, Any], page: Any, expected: list[dict[str, Any]], *_: object) -> None:
        call["answers"][page] = expected

    def answered(page: Any, records: list[dict[str, Any]]) -> AnsweredPage:
        return AnsweredPage(cases.Page("", as_page(page).url, records, False, True), as_page(page))

    test: Callable[..., None] = getattr(tests, name)
    with (
        patch("wrapsmith.learn", learn),
        patch("bookshop.assert_gives", assert_gives),
        patch.object(tests, "assert_gives", assert_gives, create=True),
        suppress(AttributeError),  # the test goes on to ask the wrapper something else
    ):
        test(*arguments)
    lessons = []
    for call in (each for each in calls if each["is_plain"] and each["answers"]):
        page, data, is_list = call["page"], call["data"], isinstance(call["data"], list)
        pages = {each: answered(each, records) for each, records in call["answers"].items()}
        page = next((each for each in pages if as_page(each).document.text == as_page(page).document.text), page)
        if not is_list or page in pages:
            taught, samples = (
                pages.get(page) or answered(page, [data]),
                [pages.get(s) or answered(s, []) for s in call["samples"]],
            )
            lessons.append(
                Lesson(
                    f"lesson {len(lessons) + 1}",
                    is_list,
                    taught,
                    data if is_list else [data],
                    samples,
                    list(pages.values()),
                    _WEIGHT,
                )
            )
    return lessons[:_PER_TEST]


def _imported(module: str) -> ModuleType:
    sys.path += [str(folder) for folder in (_TESTS, _TESTS / "learning") if str(folder) not in sys.path]
    return importlib.import_module(module)
