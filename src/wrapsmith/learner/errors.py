"""Say why learning failed, in words that a person can act on."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import islice
from typing import Protocol

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.examples import Example, ExampleValue, FieldSchema, all_values, describe, values_of
from wrapsmith.learner.index.labels import shown_text
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.spellings import spellings
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.recognition import wall_sign

_LITTLE_TEXT = 200
_SEARCHED = 20_000  # texts, for the nearest one


class ExampleError(WrapsmithError):
    """`suspects` are the examples, of which one may be a slip."""

    def __init__(self, message: str = "", *suspects: Example) -> None:
        super().__init__(message)
        self.suspects = suspects

    def __reduce__(self) -> tuple[type, tuple[str], dict[str, object]]:
        return type(self), (str(self),), vars(self) | {"suspects": ()}


class Slip(WrapsmithError):
    """All the examples but one fit a wrapper."""


class NoRule(ExampleError):
    """No rule gives back all the examples."""


class ValueNotFound(ExampleError):
    """An example gives a value that its page does not contain. `page` is the page's name."""

    field = value = page = ""

    def __init__(self, value: ExampleValue | str) -> None:
        if isinstance(value, str):
            super().__init__(value)
        else:
            super().__init__(_not_found(value), {value.name: [value]})
            self.field, self.value, self.page = value.name, value.text, value.index.page.name


def _not_found(value: ExampleValue) -> str:
    index = value.index
    texts = [collapse(span.raw) for span in index.spans[:_SEARCHED]]
    inner = (text for each in (*index.inner, *index.hidden) for text in each.tree.stripped_strings if len(text) < 300)
    texts += islice(inner if len(index.text) < _LITTLE_TEXT else (), _SEARCHED)
    hints = [_respelt(value, texts) or _nearest(value, texts), _misused(value), _state(index)]
    return " ".join([f"{value.name}: {quoted(value.text, 80)} is not in {index.page.name}.", *filter(None, hints)])


def _respelt(value: ExampleValue, texts: list[str]) -> str | None:
    words = re.findall(r"[^\W\d]+", value.text)
    if not re.search(r"(?<![^\W\d])\d", value.text) or len(value.text) > 40 or len(words) > 2:
        return None
    for kind in ("date", "number"):
        for text in texts:
            if len(text) < 300 and (spans := spellings(kind, value.text, text)):
                spelling = text if len(text) < 30 else text[slice(*spans[0])]
                advice = "price" if "money" in shape_of(spelling) else kind
                return (
                    f"The page spells it {quoted(spelling)} (spreadsheets often respell these). "
                    f"Use the page's spelling, or give the field the type {advice}."
                )
    return None


def _nearest(value: ExampleValue, texts: list[str]) -> str | None:
    index, folded = value.index, value.folded[:200]
    options = list(texts)
    if value.may_be_link:
        options += [node.attributes[name] for places in index.links.values() for node, name in places[:1]]
    by_form = {fold(text)[:200]: text for text in options}
    close = get_close_matches(folded, by_form, 1, 0.5)
    if close:
        return f"The nearest text there is {quoted(by_form[close[0]], 100)}."
    # It may be a few words out of a long text.
    keys = [word.casefold() for word in re.findall(r"\w{3,}", value.text)[:20]]
    best = max(texts, key=lambda text: sum(len(key) for key in keys if key in text.casefold()), default="")
    match = SequenceMatcher(None, value.text[:200].casefold(), best[:3000].casefold(), False).find_longest_match()
    start = max(match.b - match.a, 0)
    if match.size >= 3:
        return f"The nearest text there is {quoted(best[start : start + len(value.text) + 10], 100)}."
    close = get_close_matches(folded, by_form, 1, 0.01)
    return f"The nearest text there is {quoted(by_form[close[0]])}, which is not close." if close else None


def _misused(value: ExampleValue) -> str | None:
    if value.text.startswith(("http://", "https://")) and value.index.page.base is None:
        return "The page's own address is not known, so give it (--base-url), or type the link as the page writes it."
    if value.text.startswith(("http://", "https://")) and value.index.is_data and value.type == "text":
        return "If the page has it as a relative link, give the field the type url."
    if re.match(r"[.,]\d", value.text):
        return "If it starts with $, put it in single quotes: a shell takes $9 for a variable."
    if re.search(r"\w\s*(?:\.{3}|…)\s*\w", value.text) and value.type == "text":
        return "To teach a whole block by its first and last words, give the field the type html or lines."
    return None


def _state(index: PageIndex) -> str | None:
    if index.is_data:
        return None
    if sign := wall_sign(index.page):
        return f"The page looks blocked, or like a login or an error: {sign}."
    if looks_scripted(index):
        return "The page has little text and looks built by a script: use --render, or save it from a browser."
    return None if _shown(index) else "The page looks empty."


def looks_scripted(index: PageIndex) -> bool:
    has_scripts = any(node.tag == "script" for node in index.nodes)
    return has_scripts and (_shown(index) < _LITTLE_TEXT or "enablejavascript" in index.text)


def _shown(index: PageIndex) -> int:
    return sum(node.size for node in index.nodes if node.tag == "body")


class Shown(Protocol):
    """A record with an example."""

    example: Example

    @property
    def index(self) -> PageIndex: ...

    @property
    def is_page(self) -> bool: ...


def contradiction(schema: FieldSchema, one: Shown, other: Shown | None) -> str:
    if other is None:
        return (
            f"{schema.path}: no rule gives back {_example(schema, one)}. It is on the page, but too far from the "
            "record's other values or mixed with other text. Check that it belongs to this record."
        )
    return (
        f"{schema.path}: no rule was found that gives both {_example(schema, one)}, and {_example(schema, other)}. "
        "If they contradict each other, correct one. If both are right, teach a field for each kind of value, or write "
        "the XPath by hand."
    )


def _example(schema: FieldSchema, record: Shown) -> str:
    values = [value.text for value in values_of(record.example, schema.name)]
    owner = "" if record.is_page or not record.example else f" for {describe(record.example)}"
    return f"{quoted(values) if values else 'no value'}{owner} in {record.index.page.name}"


def in_two_records(example: Example, value: ExampleValue) -> str:
    return (
        f"The values of the example {describe(example)} contradict each other: in {value.index.page.name}, "
        f"{quoted(value.text)} belongs to another record than the rest. Correct one of them."
    )


def not_apart(examples: Sequence[Example]) -> str:
    pages = [f" in {value.index.page.name}" for example in examples[:1] for value in all_values(example)]
    return (
        f"The examples {' and '.join(map(describe, examples[:2]))}{''.join(pages[:1])} are not separate records of one "
        "list. If they describe the same record they contradict each other: correct or remove one. If they are lines "
        "of plain text, with no element of their own, teach the lines as one field with several values."
    )


def not_given_back(example: Example, index: PageIndex) -> str:
    return (
        f"No rule gives back the example {describe(example)} in {index.page.name} together with the others. "
        "Check that its values belong to one record."
    )


def not_left_out(node: IndexedNode) -> str:
    return (
        f"No rule was found that leaves out {quoted(shown_text(node), 60)} in {node.index.page.name} and keeps the "
        "examples. Give more records that are right, or add a predicate to the XPath of the records by hand."
    )
