"""Compare a page's records with known answers, and measure robustness as Kowalkiewicz et al. (2006) do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from statistics import fmean
from typing import Any
from urllib.parse import unquote, urlsplit

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.links import absolute
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.spellings import is_converted_form, same_value
from wrapsmith.values.text import fold, quoted
from wrapsmith.values.types import reader
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.report import Record

_ELLIPSIS = re.compile(r"\.\.\.|…")
_NAMELESS_LINK = re.compile(r"[./]*(?:[?#]|\Z)")  # its last part comes from the page's address
_WEB = ("http://", "https://")
_FEW = 200  # up to this many records, a wrong answer is compared with every one


@dataclass(frozen=True)
class Miss:
    field: str
    expected: Any
    found: Any

    def __str__(self) -> str:
        expected, found = ("nothing" if value is None else quoted(value) for value in (self.expected, self.found))
        return f"{self.field}: expected {expected}, found {found}."


@dataclass(frozen=True)
class Comparison:
    right: dict[str, bool]
    """For each field that the answers speak of, whether all of its values on this page are right."""
    misses: list[Miss]


@dataclass(frozen=True)
class Robustness:
    right: dict[str, int]
    pages: dict[str, int]
    """By field, on how many pages it is right, and for how many its answer is known."""

    @property
    def fields(self) -> dict[str, float]:
        return {name: self.right[name] / count for name, count in self.pages.items()}

    @property
    def overall(self) -> float | None:
        """The mean over the fields, or `None` if no answer was known."""
        return fmean(self.fields.values()) if self.pages else None


def compare(
    fields: Mapping[str, Field], records: Sequence[Record], answers: Sequence[Record], base: str | None = None
) -> Comparison:
    """Hold a page's `records` to `answers`, which are some of them in any order. `base` is the page's address."""
    check_names(fields, answers)
    judge = _Judge(base)
    misses = [
        Miss(name, expected, record.get(name))
        for answer, record in zip(answers, judge.counterparts(fields, records, answers), strict=True)
        for name, expected in answer.items()
        if not judge.agrees(fields[name], record.get(name), expected)
    ]
    wrong, answered = {miss.field for miss in misses}, {name for answer in answers for name in answer}
    return Comparison({name: name not in wrong for name in fields if name in answered}, misses)


def robustness(comparisons: Iterable[Comparison]) -> Robustness:
    """A field's robustness is the share of pages on which it is right."""
    right: Counter[str] = Counter()
    pages: Counter[str] = Counter()
    for comparison in comparisons:
        pages.update(list(comparison.right))
        right.update(name for name, is_right in comparison.right.items() if is_right)
    return Robustness({name: right[name] for name in pages}, dict(pages))


def check_names(fields: Mapping[str, Field], answers: Iterable[Record]) -> None:
    for answer in answers:
        for name, expected in answer.items():
            if name not in fields:
                raise WrapsmithError(
                    f"The answers have a field {name!r}, and the wrapper does not. It has {', '.join(fields)}."
                )
            if fields[name].fields:
                check_names(fields[name].fields, [inner for inner in _several(expected) if isinstance(inner, dict)])


@dataclass(frozen=True)
class _Judge:
    base: str | None

    def counterparts(
        self, fields: Mapping[str, Field], records: Sequence[Record], answers: Sequence[Record]
    ) -> list[Record]:
        """For each answer, the record most like it, or an empty one. No record serves twice."""
        holders: dict[tuple[str, object], list[int]] = defaultdict(list)
        for number, record in enumerate(records):
            for name, value in record.items():
                for key in dict.fromkeys(map(_key, _several(value))):
                    holders[name, key].append(number)

        def sharing(name: str, value: Any) -> list[int]:
            first = next(iter(_several(value)), None)
            meant = _meanings(fields[name], first) if isinstance(first, str) else []
            return max((holders.get((name, _key(each)), []) for each in (first, *meant)), key=len)

        def likeness(answer: Record, number: int) -> int:
            return sum(self.agrees(fields[name], records[number].get(name), value) for name, value in answer.items())

        free = dict.fromkeys(range(len(records)))
        chosen: dict[int, Record] = {}
        doubtful: list[tuple[int, int, int]] = []
        # Fuller answers choose first, so that a vaguer one does not take the only record that fits them.
        for place, answer in sorted(enumerate(answers), key=lambda entry: -len(entry[1])):
            # Records that share the answer's rarest value, so that long lists are not compared pair by pair.
            shared = {name: sharing(name, value) for name, value in answer.items() if _has_key(fields[name], value)}
            likely = min(filter(None, shared.values()), key=len, default=[])
            candidates = () if not all(shared.values()) else likely or free
            equal = next((n for n in candidates if n in free and likeness(answer, n) == len(answer)), None)
            if equal is None:
                near = islice(likely if len(records) > _FEW else free, _FEW)
                doubtful += [(-likeness(answer, number), place, number) for number in near]
            else:
                chosen[place] = records[equal]
                del free[equal]
        for score, place, number in sorted(doubtful):
            if place not in chosen and number in free and (score or len(records) == 1):
                chosen[place] = records[number]
                del free[number]
        return [chosen.get(place, {}) for place in range(len(answers))]

    def agrees(self, field: Field, found: Any, expected: Any) -> bool:
        if expected is None or found is None:
            return expected is None and found is None
        if field.type == "pairs":
            known = {fold(label): fold(value or "") for label, value in found.items()}
            return isinstance(expected, dict) and all(
                known.get(fold(label), "") == fold(str(value or "")) for label, value in expected.items()
            )
        wanted = _several(expected)
        if not field.fields:
            return all(any(self._same(field, each, str(one)) for each in _several(found)) for one in wanted)
        return all(isinstance(one, dict) for one in wanted) and all(
            self.agrees(field.fields[name], record.get(name), value)
            for one, record in zip(wanted, self.counterparts(field.fields, found, wanted), strict=True)
            for name, value in one.items()
        )

    def _same(self, field: Field, found: Any, expected: str) -> bool:
        if not isinstance(found, str):
            return found is not None and any(same_value(found, meant) for meant in _meanings(field, expected))
        if field.type == "currency":
            return found in _meanings(field, expected)
        if field.type == "html":
            return fold(found) == fold(expected) or _is_block(_words(found), expected)
        return fold(found) == fold(expected) or self._same_link(found, expected)

    def _same_link(self, found: str, expected: str) -> bool:
        if not found.startswith(_WEB) and not expected.startswith(_WEB):
            return False
        # Without the page's address, a relative link is read against the absolute one's.
        whole, other = (found, expected) if found.startswith(_WEB) else (expected, found)
        if self.base or other.startswith((*_WEB, "/")):
            return unquote(absolute(other, self.base or whole)) == unquote(whole)
        with suppress(ValueError):
            path = urlsplit(whole)._replace(scheme="", netloc="").geturl()
            return unquote(path).endswith("/" + unquote(re.sub(r"^(?:\.\.?/)+", "", other)))
        return False


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _has_key(field: Field, expected: Any) -> bool:
    """Whether every value that agrees with `expected` has the same key as it."""
    if field.fields or field.type in ("html", "datetime", "pairs"):  # an offset can change the day
        return False
    return any(not _NAMELESS_LINK.match(str(first)) for first in _several(expected)[:1])


def _key(value: object) -> object:
    """What the spellings of one value have in common: of a link, its last part."""
    if isinstance(value, date):
        return value.year, value.month, value.day
    if isinstance(value, str):
        return fold(unquote(value)).rstrip("/").rpartition("/")[2]
    return None if isinstance(value, dict) else value


def _meanings(field: Field, text: str) -> list[object]:
    """An answer may be spelt as the page spells it, or as wrapsmith writes it."""
    meanings: list[object] = []
    if is_converted_form(field.type, text):
        meanings.append(datetime.fromisoformat(text) if field.type in ("date", "datetime") else Decimal(text))
    with suppress(ValueError):
        meanings.append(reader(field.type, field.format)(text))
    return meanings


def _words(markup: str) -> str:
    return fold(text_of(Page(f"<body>{markup}").document).replace(BREAK, " "))


def _is_block(words: str, expected: str) -> bool:
    if expected.startswith("<"):
        return words == _words(expected)
    return words == fold(expected) or any(
        words.startswith(fold(expected[: gap.start()])) and words.endswith(fold(expected[gap.end() :]))
        for gap in _ELLIPSIS.finditer(expected)
    )
