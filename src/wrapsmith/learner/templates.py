"""Learn one set of rules from pages that share a template, or several sets if they do not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from wrapsmith.learner.choose.landmarks import content_landmarks, frame_landmarks
from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule
from wrapsmith.learner.examples import Example, FieldSchema, all_values, records_of
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.lists import learn_fields, learn_list
from wrapsmith.wrapper.model import Field, Learned, Records
from wrapsmith.wrapper.recognition import site_names
from wrapsmith.wrapper.selection import select


@dataclass(frozen=True)
class TaughtPage:
    index: PageIndex
    examples: list[Example]
    """One, for a detail page."""
    rejected: Sequence[Example] = ()
    """Those that are marked as no records."""


@dataclass
class TaughtTemplate:
    pages: Sequence[TaughtPage]
    records: Records | None
    fields: dict[str, Field]
    learned: Learned
    findings: Findings
    when: str = ""


def learn_templates(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
    is_list: bool,
) -> list[TaughtTemplate]:
    """The first is the main one, and each of the others has its `when`."""
    joint, failure = None, None
    try:
        joint = _template(context, schemas, pages, samples, is_list)
        if len(pages) == 1 or not _is_patchwork(joint):
            return [joint]
    except NoRule as error:
        failure = error
    if len(pages) > 1 and (apart := _apart(context, schemas, pages, samples, is_list)):
        return apart
    if joint is None:
        raise failure or NoRule()
    return [joint]


def _is_patchwork(template: TaughtTemplate) -> bool:
    return 2 * sum(bool(field.alternatives) for field in template.fields.values()) > len(template.fields)


def _apart(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
    is_list: bool,
) -> list[TaughtTemplate] | None:
    groups: list[TaughtTemplate] = []
    for page in pages:
        for number, group in enumerate(groups):
            try:
                joined = _template(context, schemas, [*group.pages, page], (), is_list)
            except NoRule:
                continue
            if not _is_patchwork(joined):
                groups[number] = joined
                break
        else:
            groups.append(_template(context, schemas, [page], (), is_list))
    remaining = list(samples)
    for number, group in enumerate(groups[1:], 1):
        when = _telling(group, [page for page in pages if page not in group.pages])
        if when is None:
            return None
        own = [sample for sample in remaining if select(when, sample.scope)]
        remaining = [sample for sample in remaining if sample not in own]
        groups[number] = _template(context, schemas, group.pages, own, is_list) if own else group
        groups[number].when = when
    if remaining:
        groups[0] = _template(context, schemas, groups[0].pages, remaining, is_list)
    return groups


def _telling(group: TaughtTemplate, others: Sequence[TaughtPage]) -> str | None:
    """An XPath that selects something on the group's pages, and on no other taught page."""
    rules = [group.records] if group.records else list(group.fields.values())
    for xpath in (*group.learned.content, *(rule.xpath for rule in rules), *group.learned.frame):
        if all(select(xpath, p.index.scope) for p in group.pages) and not any(
            select(xpath, p.index.scope) for p in others
        ):
            return xpath
    return None


def _shown(schemas: Mapping[str, FieldSchema], examples: Sequence[Example]) -> dict[str, FieldSchema]:
    """The fields of which `examples` give a value."""
    shown = {}
    for name, schema in schemas.items():
        if any(any(all_values({name: example.get(name, [])})) for example in examples):
            inner = [each for example in examples for each in records_of(example, name)]
            shown[name] = replace(schema, fields=_shown(schema.fields, inner))
    return shown


def _template(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
    is_list: bool,
) -> TaughtTemplate:
    schemas = _shown(schemas, [example for page in pages for example in page.examples])
    records = [IndexedRecord.of_page(page.index, {} if is_list else page.examples[0]) for page in pages]
    records += [IndexedRecord.of_page(sample, {}) for sample in samples]
    listed: LearnedList | None = None
    if is_list:
        examples = [(e, record) for page, record in zip(pages, records, strict=False) for e in page.examples]
        listed = learn_list(context, FieldSchema("", "", fields=dict(schemas)), examples, records).learned_list()
    fields = listed.fields if listed else learn_fields(context, schemas, records)
    findings = Findings.of(each.findings for each in (listed, *fields.values()) if each)
    indexes = [record.index for record in records]
    learned = what_was_learned(context, indexes, fields, listed)
    rule = Records(**listed.keys) if listed else None
    return TaughtTemplate(pages, rule, {name: taught.rule for name, taught in fields.items()}, learned, findings)


def what_was_learned(
    context: LearnContext, indexes: Sequence[PageIndex], fields: Mapping[str, LearnedField], listed: LearnedList | None
) -> Learned:
    places = [place for taught in fields.values() if taught.stats.fill >= 0.8 for place in taught.places]
    anchors = [record.anchor for record in listed.records] if listed else []
    filled = [index for index in indexes if not listed or any(anchor.index.page is index.page for anchor in anchors)]
    return Learned(
        site=tuple(sorted({name for index in indexes for name in site_names(index.page)})),
        closed=all(index.page.is_closed for index in indexes),
        frame=frame_landmarks(anchors or places, indexes, context.tests),
        content=content_landmarks(places, filled, context.tests),
        records=listed.stats if listed else None,
        fields={name: taught.stats for name, taught in fields.items()},
    )
