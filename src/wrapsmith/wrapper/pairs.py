"""Read a table of facts whose labels vary from page to page."""

import re
from collections.abc import Container, Iterator
from itertools import count, takewhile
from typing import TypeAlias

from wrapsmith.page import Element, Item, Text
from wrapsmith.page.dom import compiled
from wrapsmith.page.text import BLOCKS, BREAK, NOT_TEXT, data_text_of, text_of
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import is_data, locate
from wrapsmith.wrapper.scope import Scope

Pair: TypeAlias = tuple[str, str]

_LONGEST_LABEL = 80
# Not the colon of 10:30, 16:9 or https://.
_LABELLED = re.compile(rf"(?P<label>[^:：]{{1,{_LONGEST_LABEL}}})(?:：|:(?!//)(?:(?<!\d:)|(?!\d)))(?P<value>.*)", re.S)
_HEADING = re.compile(r"h[1-6]|caption|legend|summary|header")
_LABEL_KEYS = ("name", "key", "label", "title")
_VALUE_KEYS = ("value", "values", "text")


def read_pairs(locator: Locator, scope: Scope) -> dict[str, str | None]:
    """The pairs in all that `locator` selects. A label that comes again with another value is numbered."""
    pairs: dict[str, str | None] = {}
    seen: set[Pair] = set()
    numbers: dict[str, Iterator[int]] = {}
    for item in locate(locator, scope):
        without = set(compiled(locator.without)(item)) if locator.without and isinstance(item, Element) else ()
        for label, value in pairs_in(item, without, in_data=is_data(locator, scope)):
            if (label, value) not in seen and (value or label not in pairs):
                seen.add((label, value))
                name = label
                while pairs.get(name):
                    name = f"{label} ({next(numbers.setdefault(label, count(2)))})"
                pairs[name] = value or None
    return pairs


def pairs_in(item: Item, without: Container[object] = (), *, in_data: bool = False) -> list[Pair]:
    """`item` may be one pair, a table or a list of them, or a block that holds several of those."""
    if not isinstance(item, Element):
        found = _in_lines(str(item if isinstance(item, str) else item.text).replace("\n", BREAK))
    else:
        found = _in_data(item, without) if in_data else _Markup(without).pairs(item)
    tidied = ((collapse(collapse(label).rstrip(":：")), collapse(value)) for label, value in found)
    return [(label, value) for label, value in tidied if label]


def _in_lines(text: str) -> list[Pair]:
    """A value may stand on the line below its label."""
    pairs: list[Pair] = []
    for line in filter(None, map(collapse, text.split(BREAK))):
        if labelled := _LABELLED.fullmatch(line):
            pairs.append((labelled["label"], labelled["value"]))
        elif pairs and not pairs[-1][1]:
            pairs[-1] = pairs[-1][0], line
    return pairs


def _in_data(element: Element, without: Container[object]) -> list[Pair]:
    def text(node: Element) -> str:
        return ", ".join(filter(None, map(collapse, data_text_of(node, without).split(BREAK))))

    members: dict[str, list[Element]] = {}
    for child in element:
        if isinstance(child, Element) and child not in without:
            members.setdefault(child.attr("key") or child.attr("name") or child.tag, []).append(child)
    if not members:
        name = element.attr("name")
        return [(name, text(element))] if name else _in_lines(data_text_of(element))
    label, value = (next((key for key in keys if key in members), None) for keys in (_LABEL_KEYS, _VALUE_KEYS))
    if label and value:  # {"name": "Brand", "value": "Corvo"}
        return [(text(members[label][0]), ", ".join(map(text, members[value])))]
    pairs: list[Pair] = []
    for key, group in members.items():
        inner = [pair for member in group if member.find() is not None for pair in _in_data(member, without)]
        pairs += inner or [(key, ", ".join(filter(None, map(text, group))))]
    return pairs


class _Markup:
    def __init__(self, without: Container[object]) -> None:
        self._without = without

    def pairs(self, element: Element) -> list[Pair]:
        if element.tag == "tr":
            return self._in_row(element)
        if element.tag == "dt":
            after = (node for node in element.next_siblings if isinstance(node, Element))
            values = map(self._text, takewhile(lambda node: node.tag == "dd", after))
            return [(self._text(element), ", ".join(filter(None, values)))]
        parts = self._parts(element)
        inner = self._in_parts(element)
        if len(parts) == 2 and self._is_label_and_value(parts[0], parts[1], inner):
            return [(self._text(parts[0]), self._text(parts[1]).lstrip(":： "))]
        return inner

    def _is_label_and_value(self, label: Element | Text, value: Element | Text, inner: list[Pair]) -> bool:
        """Two elements side by side, which need no colon."""
        if not isinstance(label, Element) or label.tag in ("li", "tr", "dt", "dd", "thead", "tbody", "a"):
            return False
        text = self._text(label).rstrip(":： ")
        if len(text) > _LONGEST_LABEL or _LABELLED.fullmatch(text) or sum(1 for _ in label.stripped_strings) > 2:
            return False
        if label.tag in BLOCKS and self._has_pair(label):
            return False
        is_table = isinstance(value, Element) and value.select_one("tr, dt") is not None
        return len(inner) < (1 if is_table or _HEADING.fullmatch(label.tag) else 2)

    def _has_pair(self, element: Element) -> bool:
        parts = self._parts(element)
        while len(parts) == 1 and isinstance(parts[0], Element):
            parts = self._parts(parts[0])
        return len(parts) == 2 and self._text(parts[1]) not in (":", "：")

    def _in_parts(self, element: Element) -> list[Pair]:
        """Blocks are read by their build, and the lines between them by their colons."""
        pairs: list[Pair] = []
        lines = ""
        for part in element:
            if isinstance(part, Text):
                lines += part.data.replace("\n", BREAK) if element.tag == "pre" else part.data
            elif not isinstance(part, Element) or part.tag in NOT_TEXT or part in self._without or part.tag == "dd":
                continue
            elif part.tag in ("br", "hr"):
                lines += BREAK
            elif part.tag not in BLOCKS and part.select_one("div, p, li, tr, dt") is None:
                lines += text_of(part, self._without)
            elif (inner := self.pairs(part)) and (part.tag == "dt" or any(value for _, value in inner)):
                pairs += [*_in_lines(lines), *inner]
                lines = ""
            else:  # it may be the value of the label above it, or the label of the value below
                lines += f"{BREAK}{self._text(part)}{BREAK}"
        return pairs + _in_lines(lines)

    def _in_row(self, row: Element) -> list[Pair]:
        cells = [cell for cell in row if isinstance(cell, Element) and cell.tag in ("th", "td")]
        cells = [cell for cell in cells if cell not in self._without]
        filled = [(cell, text) for cell in cells if (text := self._text(cell)) not in ("", ":", "：")]
        if len(cells) > 1 and all(cell.tag == "th" for cell in cells):
            return []
        if not filled or len(cells) == 1 or filled[0][0].select_one("tr, dt") is not None:  # a table for layout
            return [pair for cell in cells for pair in self.pairs(cell)]
        if all(_LABELLED.fullmatch(text) and not text.endswith((":", "：")) for _, text in filled):
            return [pair for cell in cells for pair in self.pairs(cell)]
        is_label = [cell.tag == "th" or text.endswith((":", "：")) for cell, text in filled]
        if not any(is_label[1:]) and len(filled) % 2 == 0 and len(filled) > 2 and not is_label[0]:
            is_label = [place % 2 == 0 for place in range(len(filled))]  # two columns of pairs
        pairs: list[Pair] = []
        for (_, text), starts in zip(filled, is_label, strict=True):
            if starts or not pairs:
                pairs.append((text, ""))
            else:
                pairs[-1] = pairs[-1][0], f"{pairs[-1][1]}, {text}" if pairs[-1][1] else text
        return pairs

    def _parts(self, element: Element) -> list[Element | Text]:
        """The children that show some text."""
        children = (child for child in element if isinstance(child, Element | Text) and child not in self._without)
        shown = (child for child in children if isinstance(child, Text) or child.tag not in NOT_TEXT)
        return [child for child in shown if child.text.strip()]

    def _text(self, node: Element | Text) -> str:
        return collapse(node.data if isinstance(node, Text) else text_of(node, self._without).replace(BREAK, " "))
