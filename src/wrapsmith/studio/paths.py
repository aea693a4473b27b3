"""Name a field of a wrapper, however deep in sub-records it lies."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from wrapsmith.wrapper.model import Field

FieldPath: TypeAlias = tuple[str, ...]
"""A field's name, after those of the sub-records that it is in. The empty path stands for the records."""


def walk(fields: Mapping[str, Field], parent: FieldPath = ()) -> Iterator[tuple[FieldPath, Field]]:
    for name, field in fields.items():
        yield (*parent, name), field
        yield from walk(field.fields, (*parent, name))


def is_within(path: FieldPath, outer: FieldPath) -> bool:
    return path[: len(outer)] == outer


def dotted(path: FieldPath) -> str:
    return ".".join(path)
