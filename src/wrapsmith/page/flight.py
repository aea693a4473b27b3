"""The data that Next.js streams into a page, in React's Flight format. Exported code copies these functions.

Scripts push pieces of one text, cut anywhere. It is rows of `ID:JSON`, or `ID:TLENGTH,TEXT`, and a string that starts
with `$` refers to another row or stands for what JSON lacks.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from wrapsmith.page.embedded import JSON_DECODER, MAX_JSON_DEPTH, data_as_xml
from wrapsmith.page.literals import string_value

_PUSHED = re.compile(r'__next_f(?:\s*\|\|\s*\[\]\s*\))?\.push\(\s*\[\s*1\s*,\s*("(?:[^"\\]++|\\.)*+")', re.DOTALL)
_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]+),)?")
_REFERENCE = re.compile(r"\$[@QW]?([0-9a-f]+)((?::[^:]*)*)")
_ELEMENT_PARTS = {"type": "1", "key": "2", "props": "3"}
_MAX_GROWTH = 4  # values for each byte of the stream, since rows that repeat one another could grow without bound


def flight_as_xml(scripts: Iterable[str]) -> str | None:
    """A `row` for each row that no other includes. A React element is its tag, or `component`, around its props."""
    stream = "".join(string_value(piece) for script in scripts for piece in _PUSHED.findall(script))
    rows = dict(_flight_rows(stream.encode(errors="replace")))
    included: set[str] = set()
    allowance = _MAX_GROWTH * len(stream)

    def resolved(value: Any, depth: int, above: frozenset[str]) -> object:
        nonlocal allowance
        allowance -= 1 + (len(value) // 16 if isinstance(value, str) else 0)
        if depth > 2 * MAX_JSON_DEPTH or allowance < 0:
            return None
        if isinstance(value, dict):
            return {key: resolved(item, depth + 1, above) for key, item in value.items()}
        if isinstance(value, list):
            if len(value) >= 4 and value[0] == "$" and isinstance(value[1], str):
                return {"component" if value[1].startswith("$") else value[1]: resolved(value[3], depth + 1, above)}
            return [resolved(item, depth + 1, above) for item in value]
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        if not isinstance(value, str) or not value.startswith("$"):
            return value
        if (reference := _REFERENCE.fullmatch(value)) and value not in above:
            if not reference[2] and f"${reference[1]}" not in above:
                included.add(reference[1])
            return resolved(_referred(rows.get(reference[1]), reference[2]), depth + 1, above | {value})
        return value[1:] if value.startswith("$$") else value[2:] if value.startswith(("$D", "$n")) else None

    whole = {key: resolved(row, 0, frozenset({f"${key}"})) for key, row in rows.items()}
    return data_as_xml({"row": [row]} for key, row in whole.items() if key not in included) if rows else None


def _flight_rows(stream: bytes) -> Iterator[tuple[str, object]]:
    """A row of text comes as bytes, so that it is never taken for a reference."""
    position = 0
    while position < len(stream):
        head = _ROW.match(stream, position)
        if head and head[2]:
            position = head.end() + int(head[2], 16)
            yield head[1].decode(), stream[head.end() : position]
            continue
        position = stream.find(b"\n", position) + 1 or len(stream)
        if head:
            with suppress(ValueError, RecursionError):  # rows of imports and hints start with a letter
                yield head[1].decode(), JSON_DECODER.decode(stream[head.end() : position].decode(errors="replace"))


def _referred(row: Any, path: str) -> object:
    for key in path.split(":")[1:]:
        if isinstance(row, list):
            place = _ELEMENT_PARTS.get(key, key)
            row = row[int(place)] if place.isdecimal() and len(place) < 9 and int(place) < len(row) else None
        else:
            row = row.get(key) if isinstance(row, dict) else None
    return row
