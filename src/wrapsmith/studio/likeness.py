"""Whether two clicks mean the same field."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from wrapsmith.learner import STRUCK_TAGS
from wrapsmith.page import Element, Text
from wrapsmith.page.grid import enclosing
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse

_LONGEST_LABEL = 40
_LONGEST_RUN = 100  # siblings
_WORD = re.compile(r"\w")
_WITH_COLON = re.compile(r"\w.*[:：]")
_ALTERNATING = re.compile(r".*(?:\d|odd|even|alt|first|last|active|selected|current|visited).*", re.IGNORECASE)


def text_in(element: Element) -> str:
    return collapse(text_of(element).replace(BREAK, " "))


def lineage(element: Element) -> list[Element]:
    """From the root down to `element`."""
    return [*reversed([node for node in element.ancestors if isinstance(node, Element)]), element]


def shared_depth(one: Element, other: Element) -> int:
    return sum(mine == theirs for mine, theirs in zip(lineage(one), lineage(other), strict=False))


def branch(element: Element, other: Element) -> list[Element]:
    """The way down to `element` from where it parts with `other`."""
    return lineage(element)[shared_depth(element, other) :]


def wrappers(element: Element) -> list[Element]:
    """`element`, and then the ancestors that add no text to it."""
    chain, text = [element], element.text.strip()
    while len(chain) < 4 and isinstance(parent := chain[-1].parent, Element) and parent.text.strip() == text:
        chain.append(parent)
    return chain


def aliases(element: Element) -> Iterator[Element]:
    """`element`, and those around and inside it with the same text. A click or a rule may mean any of them."""
    yield from wrappers(element)
    text, inner = element.text.strip(), element
    while same := [child for child in inner if isinstance(child, Element) and text and child.text.strip() == text]:
        yield (inner := same[0])


def label_of(element: Element) -> str | None:
    """The short text that stands before `element` to say what it is."""
    if inner := inner_label(element):
        return inner.rstrip(":： ")
    for node in wrappers(element):
        before = _before_its_run(node)
        if before is None or len(text := collapse(before.text)) > _LONGEST_LABEL:
            continue
        if _WITH_COLON.fullmatch(text) or (isinstance(before, Element) and _is_label(before)):
            return text.rstrip(":： ")
    return None


def _before_its_run(element: Element) -> Element | Text | None:
    """The nearest text before `element` and its like, so that all of `Tags: <a>x</a>, <a>y</a>` have one label."""
    for node in islice(element.previous_siblings, _LONGEST_RUN):
        if isinstance(node, Element | Text) and _WORD.search(node.text):
            is_like = isinstance(node, Element) and node.tag == element.tag == "a" and same_kind(node, element)
            if not is_like:
                return node
    return None


def inner_label(element: Element) -> str | None:
    """The label with which `element` itself starts, as in `<li><b>Pages:</b> 412</li>` or `<b>Pages</b>: 412`."""
    first = next((node for node in element if isinstance(node, Element | Text) and node.text.strip()), None)
    if not isinstance(first, Element) or first.tag == "a" or len(label := text_in(first)) > _LONGEST_LABEL:
        return None
    if colon := re.match(r" ?[:：]", text_in(element).removeprefix(label)):
        label += colon[0]
    return label if _WITH_COLON.fullmatch(label) and text_in(element) != label else None


def chosen_option(element: Element) -> Element | None:
    """What a click on a drop-down list means."""
    options = element.select("option") if element.tag == "select" else []
    return next((each for each in options if "selected" in each.attrs), next(iter(options), None))


def meant_part(element: Element) -> str | None:
    """What a click on `element` means, if not all its text: it may start with a label, or hold a struck-out price."""
    text = text_in(element)
    if label := inner_label(element):
        return text.removeprefix(label).strip()
    struck = next((inner for inner in element.iter_elements() if inner.tag in STRUCK_TAGS), None)
    if struck is None or not (old := text_in(struck)):
        return None
    before, _, after = (part.strip() for part in text.partition(old))
    return None if bool(before) == bool(after) else before or after


def _is_label(element: Element) -> bool:
    return element.tag in ("th", "dt", "label") or "label" in (element.attr("class") or "").lower()


def column_of(element: Element) -> int | None:
    """Which cell of its row `element` lies in, if that cell is near enough to say what it is."""
    cell = enclosing(element, "td", "th")
    if cell is None or len(lineage(element)) - len(lineage(cell)) > 3:
        return None
    return sum(isinstance(sibling, Element) for sibling in cell.previous_siblings)


def classes(element: Element) -> list[str]:
    return [name for name in (element.attr("class") or "").split() if not _ALTERNATING.fullmatch(name)]


def same_kind(one: Element, other: Element) -> bool:
    few, more = sorted((set(classes(one)), set(classes(other))), key=len)
    return one.tag == other.tag and one.attr("itemprop") == other.attr("itemprop") and few <= more


def resembles(one: Element, other: Element, values: Container[str] = ()) -> bool:
    """Whether they play the same part, each in its own record. They may be on different pages.

    `values` are texts that are known to be data, and so are no labels, wherever they stand.
    """
    if not same_kind(one, other):
        return False
    labels = {label_of(one), label_of(other)}
    if len(labels) > 1 and not any(label in values for label in labels):
        return False
    if classes(one) or classes(other):
        if not (classes(one) and classes(other)):
            return False
        if one.tag not in ("td", "th"):
            return True
    if column_of(one) != column_of(other):
        return False
    outer = list(zip(reversed(lineage(one)[:-1]), reversed(lineage(other)[:-1]), strict=False))
    return all(same_kind(mine, theirs) or _same_build(mine, theirs) for mine, theirs in outer[:2])


def _same_build(one: Element, other: Element) -> bool:
    mine, theirs = ([child.tag for child in node if isinstance(child, Element)] for node in (one, other))
    return one.tag == other.tag and len(mine) > 1 and mine == theirs
