"""Check what the user gave as examples, and put it in one form."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.index.labels import shown_text
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.lesson import Pick
from wrapsmith.values.negation import Not
from wrapsmith.values.spellings import spellings
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.validation import MAX_NESTING, check_name

MAX_FIELDS = 200


@dataclass(eq=False)
class ExampleValue:
    """One value of an example."""

    name: str
    text: str
    index: PageIndex
    type: str = "text"
    picked: IndexedNode | None = None
    attribute: str | None = None
    is_one_of_many: bool = False
    sub_record: "Example | None" = field(default=None, repr=False)
    """If it is a value of a sub-record that was marked as wrong, that sub-record."""

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    def matches(self, text: str) -> bool:
        if fold(text) == self.folded:
            return True
        if self.may_be_link and self.index.link_key(text) == self.link_key:
            return True
        return any(is_alone(text, span) for span in self.spellings_in(text))

    def spellings_in(self, text: str) -> list[tuple[int, int]]:
        page = self.index.page
        return spellings(self.type, self.text, text, page.fetched, page.language)

    @cached_property
    def link_key(self) -> str:
        return self.index.link_key(self.text)

    @cached_property
    def may_be_link(self) -> bool:
        if len(self.text) >= 2000 or self.text.count(" ") >= 8:
            return False
        # A relative link may be a bare name, such as `dune-1965`.
        return bool(re.search(r"[/?#]|\.[a-zA-Z]", self.text)) or self.folded in self.index.written_links


def first_missing(values: Sequence[ExampleValue], texts: Sequence[str]) -> ExampleValue | None:
    """The first of `values` that is none of `texts`."""
    folded = set(map(fold, texts))
    return next((value for value in values if value.folded not in folded and not any(map(value.matches, texts))), None)


def is_alone(text: str, span: tuple[int, int]) -> bool:
    """Whether no other number stands beside `span`, so that the whole text converts as the span does."""
    return not re.search(r"\d", text[: span[0]] + text[span[1] :])


Example: TypeAlias = dict[str, "list[ExampleValue] | list[Example]"]
"""By field, some of its values or sub-records. An empty list says that there is none.

Under `REJECTED` are the values that were marked as wrong, of any field.
"""

REJECTED = "_not"


@dataclass(eq=False)
class FieldSchema:
    """What kind of field the examples show."""

    name: str
    path: str
    many: bool = False
    has_values: bool = False
    is_pairs: bool = False
    is_whole: bool = False
    """The examples give all of a record's values, not just some."""
    fields: dict[str, "FieldSchema"] = field(default_factory=dict)


def values_of(example: Example, name: str) -> list[ExampleValue]:
    return [item for item in example.get(name, ()) if isinstance(item, ExampleValue)]


def records_of(example: Example, name: str) -> list[Example]:
    return [item for item in example.get(name, ()) if not isinstance(item, ExampleValue)]


def rejected_in(example: Example, path: str) -> list[ExampleValue]:
    return [value for value in values_of(example, REJECTED) if value.name == path]


def rejected_records_in(example: Example, path: str) -> list[Example]:
    values = (value for value in values_of(example, REJECTED) if value.name.rpartition(".")[0] == path)
    return list({id(value.sub_record): value.sub_record for value in values if value.sub_record}.values())


def all_values(example: Example) -> Iterator[ExampleValue]:
    for name in (name for name in example if name != REJECTED):
        yield from values_of(example, name)
        for inner in records_of(example, name):
            yield from all_values(inner)


def as_example(value: str | tuple[str, ...] | None) -> str | list[str] | None:
    """What a rule gives, as a person would type it."""
    return list(value) if isinstance(value, tuple) else value


def describe(example: Example) -> str:
    return "{" + ", ".join(f"{value.name}: {quoted(value.text)}" for value in list(all_values(example))[:3]) + "}"


def read_example(
    record: object, schemas: dict[str, FieldSchema], index: PageIndex, types: Mapping[str, str], prefix: str = ""
) -> Example:
    """One record of `data`. What it shows of its fields is added to `schemas`."""
    if not isinstance(record, Mapping):
        raise WrapsmithError(
            f"An example is a dict of field names and values, or a list of such dicts, not {type(record).__name__}."
        )
    if len(record) > MAX_FIELDS or prefix.count(".") >= MAX_NESTING:
        raise WrapsmithError(f"An example may have {MAX_FIELDS} fields, nested {MAX_NESTING} deep, and no more.")
    example: Example = {}
    is_first_to_name_all = schemas.keys() < record.keys()
    for name, given in record.items():
        check_name(name)
        schema = schemas.setdefault(name, FieldSchema(name, prefix + name))
        several = isinstance(given, Sequence) and not isinstance(given, str | bytes)
        items = [item for item in (given if several else [given]) if item is not None]
        if wrong := [item.value for item in items if isinstance(item, Not)]:
            items = [item for item in items if not isinstance(item, Not)]
            rejected = [value for each in wrong for value in _rejected(each, schema.path, index, types)]
            example[REJECTED] = [*values_of(example, REJECTED), *rejected]
            if not items:
                continue
        if items and all(isinstance(item, Mapping) for item in items):
            example[name] = [read_example(item, schema.fields, index, types, f"{schema.path}.") for item in items]
        else:
            values = [_example_value(item, schema.path, index, types.get(schema.path, "text")) for item in items]
            example[name] = [replace(value, is_one_of_many=several) for value in values if value.folded]
            schema.many |= several
            schema.is_pairs = types.get(schema.path) == "pairs"
            schema.has_values |= bool(example[name])
        if schema.has_values and schema.fields:
            raise WrapsmithError(f"{schema.path} has values in one example and sub-records in another. Choose one.")
    if is_first_to_name_all:  # it gives their order, which an earlier record with a blank cell could not
        schemas.update({name: schemas.pop(name) for name in record})
    return example


def _rejected(given: object, path: str, index: PageIndex, types: Mapping[str, str]) -> list[ExampleValue]:
    if isinstance(given, Mapping):
        record = read_example(given, {}, index, types, f"{path}.")
        return [replace(value, sub_record=record) for value in all_values(record)]
    return [_example_value(given, path, index, types.get(path, "text"))]


def require_values(schemas: dict[str, FieldSchema]) -> None:
    if not schemas:
        raise WrapsmithError("There is nothing to learn from. Give at least one field with a value from the page.")
    for schema in schemas.values():
        if schema.fields:
            require_values(schema.fields)
        elif not schema.has_values:
            raise WrapsmithError(f"{schema.path} has no value in any example. Add a record or a page that has one.")


def _example_value(given: Any, name: str, index: PageIndex, type_: str) -> ExampleValue:
    if isinstance(given, IndexedNode):
        return ExampleValue(name, given.dom.text if given.index.is_data else shown_text(given), index, type_, given)
    if isinstance(given, Pick):
        node = node_numbered(given.node, index)
        whole = node.attributes.get(given.attribute, "") if given.attribute else shown_text(node)
        text = collapse(whole if given.text is None else given.text)
        return ExampleValue(name, text, index, type_, node, given.attribute)
    if isinstance(given, date):
        given = given.isoformat()
    if not isinstance(given, str | int | float | Decimal):
        raise WrapsmithError(f"{name}: a value is text, a number or a date, not {type(given).__name__}.")
    text = collapse(str(given))
    if "&" in text and fold(text) not in index.text and fold(html.unescape(text)) in index.text:
        text = collapse(html.unescape(text))  # it was copied from the page's source
    if type_ in ("html", "lines") and fold(text) not in index.text and (block := _block(text, index)):
        return ExampleValue(name, shown_text(block), index, type_, block)
    return ExampleValue(name, text, index, type_)


def _block(text: str, index: PageIndex) -> IndexedNode | None:
    """The smallest element with the words before an ellipsis, and then those after it."""
    opening, *rest = (fold(part) for part in re.split(r"\.{3}|…", text))
    blocks = []
    for start in islice(re.finditer(re.escape(opening), index.text), 50) if opening and rest and rest[-1] else ():
        for end in islice(re.compile(re.escape(rest[-1])).finditer(index.text, start.end()), 20):
            first, last = (index.span_at(at).node for at in (start.start(), end.end() - 1))
            block = first.common_ancestor(last)
            blocks.append((block.size - (end.end() - start.start()), block.size, block.order, block))
    return min(blocks, key=lambda entry: entry[:3])[3] if blocks else None


def node_numbered(number: int, index: PageIndex) -> IndexedNode:
    elements = index.page.elements
    node = index.find(elements[number]) if 0 <= number < len(elements) else None
    if node is None:
        raise WrapsmithError(f"{index.page.name} has no element number {number}.")
    return node
