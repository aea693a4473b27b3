"""Put the learner's doubts as questions, and their answers as further examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wrapsmith.learner.choose.learned import Doubt
from wrapsmith.learner.excerpts import Excerpt
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.lesson import Lesson
from wrapsmith.page import Node, Page
from wrapsmith.values.negation import Not
from wrapsmith.values.text import fold
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.witnessing import by_rule

Parents = list[tuple[str, dict[str, str]]]
"""For a sub-record, from the outside in: the field that it is in, and a value of the record that has that field."""


def ask(
    doubt: Doubt, spec: Spec, indexes: Sequence[PageIndex], excerpts: Mapping[Page, Excerpt]
) -> tuple[Question, Parents] | None:
    """`None` for a record that has no value to name it by, since no example could then speak of it."""
    record, page = doubt.record, doubt.record.index.page
    number = next(number for number, index in enumerate(indexes) if index.page is page)
    index, fields, path, parents = indexes[number], spec.fields, doubt.field or "", Parents()
    rows = Inspector(spec).inspect_scope(index.scope).rows if "." in path else []
    while name := next((name for name in fields if path.startswith(f"{name}.") and fields[name].fields), None):
        inner = {id(row): row.cells[name].value or [] for row in rows}
        holders = (
            row
            for row in rows
            if any(each.scope.node in (record.anchor.dom, *record.anchor.dom.ancestors) for each in inner[id(row)])
        )
        if (row := next(holders, None)) is None:
            return None
        parents.append((name, {} if row.scope.is_page else dict(list(_values(fields, row.scope, index).items())[:1])))
        rows, fields, path = inner[id(row)], fields[name].fields, path.removeprefix(f"{name}.")
    known = {name: value for name, value in _values(fields, record.scope, index).items() if name != path}
    chosen, rival, *others = doubt.answers if len(doubt.answers) > 1 else doubt.answers * 2
    if not known and not record.is_page and (doubt.field is None or None in doubt.answers[:2]):
        return None
    anchor = None if record.is_page or record.index.source else _number(record.anchor.dom, page, excerpts.get(page))
    return Question(doubt.field, page.name, known, chosen, rival, number, anchor, tuple(others)), parents


def _number(node: Node, page: Page, excerpt: Excerpt | None) -> int:
    if excerpt:
        [node], page = excerpt.originals([node]), excerpt.whole
    return page.elements.index(node)  # type: ignore[arg-type]


def _values(fields: Mapping[str, Field], scope: Scope, index: PageIndex) -> dict[str, str]:
    """The most telling is first: one that the page shows only once, and that has words."""
    values = {name: by_rule(field, scope).value for name, field in fields.items() if not field.fields}
    texts = [(name, value) for name, value in values.items() if isinstance(value, str)]
    return dict(
        sorted(texts, key=lambda pair: (index.text.count(fold(pair[1])) != 1, not any(map(str.isalpha, pair[1]))))
    )


def with_answer(
    lessons: Sequence[Lesson],
    samples: Sequence[Page],
    question: Question,
    parents: Parents,
    answer: Any,
    *,
    is_list: bool,
) -> tuple[list[Lesson], list[Page]]:
    example, number = question.example_for(answer), question.page_number
    if is_list and question.anchor is None and isinstance(example, dict):
        example = dict(list(question.record.items())[:1]) | example
    for name, known in reversed(parents):
        example = known | {name: [example]}
    if number >= len(lessons):
        page = samples[number - len(lessons)]
        return [*lessons, Lesson(page, [example] if is_list else example)], [
            each for each in samples if each is not page
        ]
    data = lessons[number].data
    if isinstance(data, Mapping):
        data = _merged(data, example)
    else:
        own = next((each for each in data if _is_same_record(each, example, question)), None)
        data = [_merged(each, example) if each is own and isinstance(each, Mapping) else each for each in data] + [
            example
        ] * (own is None)
    return [replace(each, data=data) if n == number else each for n, each in enumerate(lessons)], list(samples)


def _is_same_record(given: Any, example: Any, question: Question) -> bool:
    if isinstance(given, Not) or isinstance(example, Not):
        return False
    return any(
        isinstance(value, str) and fold(str(given.get(name))) == fold(value)
        for name, value in list(example.items())[:1]
    )


def _merged(given: Mapping[str, Any], example: Mapping[str, Any]) -> dict[str, Any]:
    """Sub-records and rejections add up. Any other value replaces the one that was given."""
    merged = dict(given)
    for name, value in example.items():
        earlier = given.get(name)
        kept = [each for each in earlier if isinstance(each, Mapping | Not)] if isinstance(earlier, list) else []
        merged[name] = [*kept, *value] if isinstance(value, list) else value
    return merged
