"""Read a corpus of real pages, teach a site as a person would, and share what was learned between benchmarks.

The corpus has a folder for each suite. A case in it is a .tar.xz of pages and a `case.json`, which gives the case's
`kind` (list or detail) and each page's `file`, `url`, `records` and whether it follows a `redesign`.
"""

import json
import sys
import tarfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import wrapsmith

TYPED_VALUES = 3  # nobody types a whole list

# By case and number of samples: the arguments of a Wrapper, since a pickled one loses its questions, or the error.
_learned: dict[tuple[Path, int], tuple | wrapsmith.WrapsmithError] = {}


@dataclass
class Case:
    path: Path
    is_list: bool
    sources: list[tuple[str | bytes, str | None]]
    answers: list[list[dict]]
    redesigned: list[bool]

    @property
    def name(self) -> str:
        return name_of(self.path)

    def page(self, number: int) -> wrapsmith.Page:
        return wrapsmith.Page(*self.sources[number])

    @cached_property
    def pages(self) -> list[wrapsmith.Page]:
        return [wrapsmith.Page(*source) for source in self.sources]

    def examples(self, page: int = 0, chosen: Sequence[int] = (0, 1)) -> dict | list[dict]:
        """The chosen records of a page, and the first to show each field that they lack."""
        records = self.answers[page]
        taught = {number for number in chosen if number < len(records)}
        for number, record in enumerate(records):
            shown = {name for each in taught for name, value in records[each].items() if value}
            if any(value and name not in shown for name, value in record.items()):
                taught.add(number)
        typed = [_typed(records[number]) for number in sorted(taught)]
        return typed if self.is_list else typed[0]

    def learn(self, samples: int = 0) -> wrapsmith.Wrapper:
        """From the first page's first examples, with the next pages as samples. It is learned once a run."""
        lesson = self.path, samples
        if lesson not in _learned:
            try:
                first, *others = map(self.page, range(min(samples + 1, len(self.sources))))
                wrapper = wrapsmith.learn(first, self.examples(), samples=others)
                _learned[lesson] = wrapper.spec, "", wrapper.questions
            except wrapsmith.WrapsmithError as error:
                _learned[lesson] = wrapsmith.WrapsmithError(str(error))
        if isinstance(result := _learned[lesson], wrapsmith.WrapsmithError):
            raise wrapsmith.WrapsmithError(str(result))
        return wrapsmith.Wrapper(*result)


def paths(suite: Path) -> list[Path]:
    return sorted(suite.glob("*.tar.xz"))


def name_of(path: Path) -> str:
    return path.name.removesuffix(".tar.xz")


def load(path: Path) -> Case:
    with tarfile.open(path) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    case = json.loads(files["case.json"])
    return Case(
        path,
        case["kind"] == "list",
        [(_content(files[page["file"]]), page.get("url")) for page in case["pages"]],
        [page["records"] for page in case["pages"]],
        [page.get("redesign", False) for page in case["pages"]],
    )


def cases(suite: Path) -> Iterator[Case]:
    return map(load, paths(suite))


def on_all_cores(work: Callable, *arguments: Iterable) -> list:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, *arguments))


def attempt(what: str, work: Callable, *arguments: object):
    """The result of `work`, or `None` if it raises. One site's error is shown and counted, and the run goes on."""
    try:
        return work(*arguments)
    except Exception as error:
        print(f"{what}: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
        return None


def wrappers(suite: Path, samples: int = 0) -> dict[Path, tuple]:
    """For each site that can be learned, the arguments of its Wrapper, to send to a worker."""
    new = [path for path in paths(suite) if (path, samples) not in _learned]
    for path, result in zip(new, on_all_cores(partial(_outcome, samples), new), strict=True):
        _learned[path, samples] = result
    return {path: result for path in paths(suite) if isinstance(result := _learned[path, samples], tuple)}


def _outcome(samples: int, path: Path) -> tuple | wrapsmith.WrapsmithError:
    with suppress(wrapsmith.WrapsmithError):
        load(path).learn(samples)
    return _learned[path, samples]


def _content(raw: bytes) -> str | bytes:
    """Many pages were saved as UTF-8 under their old <meta charset>."""
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw


def _typed(value):
    if isinstance(value, dict):
        return {name: _typed(each) for name, each in value.items()}
    return [_typed(each) for each in value[:TYPED_VALUES]] if isinstance(value, list) else value
