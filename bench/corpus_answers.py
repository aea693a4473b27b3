"""Compare what a wrapper gives with a corpus's answers, whose makers differ on spaces and on how links are written."""

import unicodedata
from collections.abc import Iterable
from statistics import mean
from urllib.parse import unquote

import wrapsmith
from wrapsmith.page.links import absolute


def squeezed(text: str) -> str:
    """Without spaces or invisible marks."""
    text = "".join(unicodedata.normalize("NFKC", text).split())
    return text if text.isascii() else "".join(char for char in text if unicodedata.category(char) != "Cf")


def comparable(value: object, page: wrapsmith.Page, name: str = "") -> object:
    """A form of a value, a record or a list of them in which equal answers are equal. Nothing is `None`."""
    if isinstance(value, dict):
        return {key: form for key, each in value.items() if (form := comparable(each, page, key))} or None
    if isinstance(value, list):
        return [form for each in value if (form := comparable(each, page, name))] or None
    text = "" if value is None else str(value).strip()
    return squeezed(unquote(absolute(text, page.base)) if text and name.endswith("_url") else text) or None


def right_fields(record: dict, answer: dict, page: wrapsmith.Page) -> list[str]:
    return [n for n in answer if comparable(record.get(n), page, n) == comparable(answer[n], page, n)]


def percent(shares: Iterable[float]) -> str:
    shares = list(shares)
    return f"{100 * mean(shares):.1f}" if shares else "–"
