"""Learn a whole wrapper, check that it gives back every example, and settle its types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import Doubt, Findings
from wrapsmith.learner.errors import NoRule, not_given_back
from wrapsmith.learner.examples import (
    Example,
    FieldSchema,
    all_values,
)
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.subsets import Subset
from wrapsmith.learner.templates import TaughtPage, TaughtTemplate, learn_templates
from wrapsmith.learner.typed import Types, with_types
from wrapsmith.learner.update import updated
from wrapsmith.learner.verification import find_rows
from wrapsmith.page import Node
from wrapsmith.paging import next_page_xpath
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import FORMAT, Field, Spec, Template, document_key

_MISSED = 4  # examples, that are added to those learned from in one round


@dataclass
class Result:
    spec: Spec
    doubts: list[Doubt]
    confidence: dict[str, float]
    notes: list[str]
    retaught: list[str]
    """The paths of the fields that an update changed."""


def learn_spec(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
    earlier: Spec | None,
    *,
    is_list: bool,
) -> Result:
    context.open_documents(example for page in pages for example in (*page.examples, *page.rejected))
    subset = Subset(pages)
    while True:
        if earlier:
            spec, findings, retaught = updated(context, earlier, schemas, subset.pages, samples)
        else:
            (spec, findings), retaught = _new_spec(context, schemas, subset.pages, samples, is_list), []
        given, missed = _checked(spec, pages)
        if not missed:
            break
        if not subset.add([example for example, _ in missed]):
            raise NoRule(not_given_back(*missed[0]), missed[0][0])
    doubts = [doubt for each in findings for doubt in each.doubts if not _is_answered(doubt, given)]
    confidence = {
        path: min(e.confidence.get(path, 1) for e in findings) for each in findings for path in each.confidence
    }
    return Result(spec, doubts, confidence, [note for each in findings for note in each.notes], retaught)


def _new_spec(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
    is_list: bool,
) -> tuple[Spec, list[Findings]]:
    templates = learn_templates(context, schemas, pages, samples, is_list)
    main, *others = templates
    spec = Spec(
        format=FORMAT,
        document=document_key(pages[0].index.page.kind),
        next_page=next_page_xpath(pages[0].index.page) if is_list else None,
        records=main.records,
        fields=_every_field(schemas, [each.fields for each in templates]),
        templates=tuple(map(_as_template, others)),
        learned=replace(main.learned, templates=tuple(each.learned for each in others)) if context.is_robust else None,
    )
    return spec, [each.findings for each in templates]


def _every_field(schemas: Mapping[str, FieldSchema], templates: Sequence[Mapping[str, Field]]) -> dict[str, Field]:
    """The main rules name every field, even one that only another template has."""
    fields = {}
    for name, schema in schemas.items():
        rules = [each[name] for each in templates if name in each]
        fields[name] = replace(rules[0], fields=_every_field(schema.fields, [rule.fields for rule in rules]))
    return fields


def _as_template(taught: TaughtTemplate) -> Template:
    return Template(when=taught.when, records=taught.records, fields=taught.fields)


def _checked(spec: Spec, pages: Sequence[TaughtPage]) -> tuple[dict[Node, Example], list[tuple[Example, PageIndex]]]:
    """The examples that the wrapper gives back, by their records' elements, and the first few that it does not."""
    inspector, given, missed = Inspector(spec), dict[Node, Example](), list[tuple[Example, PageIndex]]()
    for page in pages:
        rows = inspector.inspect(page.index.page).rows
        for example, number in zip(page.examples, find_rows(rows, page.examples), strict=True):
            if number is not None:
                given[rows[number].scope.node] = example
            elif any(all_values(example)):
                missed.append((example, page.index))
            if len(missed) == _MISSED:
                return given, missed
    return given, missed


def _is_answered(doubt: Doubt, given: Mapping[Node, Example]) -> bool:
    """By an example that the learner had no need of."""
    example = given.get(doubt.record.anchor.dom)
    return example is not None and not doubt.record.example and (doubt.field is None or doubt.field in example)


def typed_spec(spec: Spec, types: Types, pages: Sequence[TaughtPage], indexes: Sequence[PageIndex]) -> Spec:
    """Settle the wrapper's types on all the values that it finds."""
    inspector = Inspector(spec)
    seen = {index: inspector.inspect(index.page) for index in indexes}
    examples = [value for page in pages for example in page.examples for value in all_values(example)]

    def typed(fields: dict[str, Field], template: int) -> dict[str, Field]:
        rows = [row for each in seen.values() if each.template == template for row in each.rows]
        return with_types(fields, types, rows, examples)

    templates = tuple(replace(each, fields=typed(each.fields, n)) for n, each in enumerate(spec.templates, 1))
    return replace(spec, fields=typed(spec.fields, 0), templates=templates)
