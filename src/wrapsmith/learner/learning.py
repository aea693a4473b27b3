"""`learn`: from examples to a wrapper."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.choice import NoRule
from wrapsmith.learner.examples import Form, all_values, describe, read_example, require_values, spot_numbered
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.hooks import Hooks
from wrapsmith.learner.index import Index
from wrapsmith.learner.kit import METHODS, Kit
from wrapsmith.learner.lesson import Data, Lesson
from wrapsmith.learner.questions import ask
from wrapsmith.learner.taught import Doubt
from wrapsmith.learner.templates import TaughtPage, TaughtTemplate, learn_templates
from wrapsmith.learner.typed import Types, read_types, value_paths, with_types
from wrapsmith.learner.updating import updated
from wrapsmith.learner.verification import find_row
from wrapsmith.page import Page, PageLike, as_page
from wrapsmith.paging import next_page_xpath
from wrapsmith.values.frames import frame_examples, frame_types
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import FORMAT, Field, Spec, Template, document_key
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.wrapper import Wrapper


def learn(
    page: PageLike,
    data: Data,
    *,
    more: Iterable[tuple[PageLike, Data]] = (),
    samples: Iterable[PageLike] = (),
    method: str = "robust",
    types: Mapping[str, str] | None = None,
    update: Wrapper | None = None,
) -> Wrapper:
    """Learn a wrapper that gives `data` on `page`, and the same kind of data on the site's other pages.

    `data` is a dict if the page is one record, or a list of some of its records. `more` are other pages with their
    data, and `samples` pages without any. `types` names fields' types. With `update`, the result is that wrapper with
    the fields of `data` added or retaught.
    """
    if isinstance(samples, Page | str | bytes) or not isinstance(samples, Iterable):
        raise WrapsmithError("samples is a list of pages. Put a single page in a list.")
    pairs = [(page, data), *(more if isinstance(more, Iterable) else [more])]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise WrapsmithError("more is a list of (page, data) pairs.")
    if isinstance(types, Mapping | None):
        types = {**frame_types(data), **(types or {})}
    lessons = [Lesson(as_page(each), frame_examples(values, types or {})) for each, values in pairs]
    return Learner().learn(lessons, [as_page(sample) for sample in samples], method=method, types=types, update=update)


class Learner:
    """Keeps the index of each page that it was last given, so that learning again is quick."""

    def __init__(self) -> None:
        self._indexes: dict[Page, Index] = {}

    @collecting_rarely()
    def learn(
        self,
        lessons: Sequence[Lesson],
        samples: Sequence[Page] = (),
        *,
        method: str = "robust",
        types: Mapping[str, str] | None = None,
        update: Wrapper | None = None,
    ) -> Wrapper:
        if method not in METHODS:
            raise WrapsmithError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.")
        if not isinstance(update, Wrapper | None):
            raise WrapsmithError("update is a Wrapper. Open a file with wrapsmith.load first.")
        parsed_as = update.spec.kind if update else lessons[0].page.kind if lessons else "html"
        lessons = [dataclasses.replace(lesson, page=lesson.page.read_as(parsed_as)) for lesson in lessons]
        samples = [sample.read_as(parsed_as) for sample in samples]
        all_pages = [*(lesson.page for lesson in lessons), *samples]
        self._indexes = {page: self._indexes.get(page) or Index(Scope.of(page)) for page in all_pages}
        indexes = [self._indexes[page] for page in all_pages]
        stated = read_types(types)
        kinds: dict[str, str] = {path: field.type for path, field in value_paths(update.spec.fields)} if update else {}
        kinds |= {path: kind for path, (kind, _) in stated.items()}

        forms: dict[str, Form] = {}
        pages = [
            TaughtPage(index, [read_example(record, forms, index, kinds) for record in _records(lesson.data)])
            for lesson, index in zip(lessons, indexes, strict=False)
        ]
        known = [*_paths(forms), *(path for path, _ in value_paths(update.spec.fields if update else {}))]
        for path in (path for path in stated if path not in known):
            names = ", ".join(dict.fromkeys(known))
            raise WrapsmithError(f"There is no field {path!r} to give a type to. The fields are {names}.")
        kit = _kit(lessons, pages, indexes, method)
        unlabelled = [*(page.index for page in pages if not any(page.examples)), *indexes[len(lessons) :]]
        pages = [page for page in pages if any(page.examples)]
        if update:
            spec, doubts, retaught = updated(kit, update.spec, forms, pages, unlabelled)
            stated = {path: (kinds[path], None) for path in retaught if kinds.get(path, "text") != "text"} | dict(
                stated
            )
        else:
            require_values(forms)
            spec, doubts = _new_spec(kit, forms, pages, unlabelled, _is_list(lessons))
        spec = _finished(spec, stated, pages, list(self._indexes.values()))
        questions = [ask(doubt, _fields_beside(doubt, spec), indexes) for doubt in doubts if method == "robust"]
        return update.revised(spec, questions) if update else Wrapper(spec, "", questions)


def _records(data: Data) -> Sequence[Any]:
    return data if isinstance(data, Sequence) and not isinstance(data, str | bytes) else [data]


def _paths(forms: Mapping[str, Form]) -> list[str]:
    return [path for form in forms.values() for path in (_paths(form.fields) if form.fields else [form.path])]


def _is_list(lessons: Sequence[Lesson]) -> bool:
    kinds = {isinstance(lesson.data, Mapping): lesson.page.name for lesson in lessons if lesson.data}
    if len(kinds) > 1:
        raise WrapsmithError(
            f"The examples contradict each other: {kinds[True]} is given as one record, and {kinds[False]} as a list. "
            "Give a list of records for every page, or for none."
        )
    return False in kinds


def _kit(lessons: Sequence[Lesson], pages: Sequence[TaughtPage], indexes: Sequence[Index], method: str) -> Kit:
    taught = [value.form for page in pages for example in page.examples for value in all_values(example)]
    paired = list(zip(lessons, indexes, strict=False))
    not_values = {
        name: [spot_numbered(n, index) for lesson, index in paired for n in lesson.not_values.get(name, ())]
        for name in {name for lesson in lessons for name in lesson.not_values}
    }
    not_records = [spot_numbered(number, index) for lesson, index in paired for number in lesson.not_records]
    return Kit(Hooks(indexes, taught), taught, method, not_values, not_records)


def _new_spec(
    kit: Kit, forms: Mapping[str, Form], pages: Sequence[TaughtPage], samples: Sequence[Index], is_list: bool
) -> tuple[Spec, list[Doubt]]:
    templates = learn_templates(kit, forms, pages, samples, is_list)
    main, *others = templates
    # The main rules name every field, even one that only another template has.
    fields = {name: next(each.fields[name] for each in templates if name in each.fields) for name in forms}
    spec = Spec(
        format=FORMAT,
        document=document_key(pages[0].index.page.kind),
        next_page=next_page_xpath(pages[0].index.page) if is_list else None,
        records=main.records,
        fields=fields,
        templates=tuple(map(_as_template, others)),
        learned=replace(main.learned, templates=tuple(each.learned for each in others))
        if kit.method == "robust"
        else None,
    )
    return spec, [doubt for each in templates for doubt in each.doubts]


def _as_template(taught: TaughtTemplate) -> Template:
    return Template(when=taught.when, records=taught.records, fields=taught.fields)


def _finished(spec: Spec, types: Types, pages: Sequence[TaughtPage], indexes: Sequence[Index]) -> Spec:
    """Check that the wrapper gives back every example, and settle its types on all the values that it finds."""
    inspector = Inspector(spec)
    seen = {index: inspector.inspect(index.page) for index in (indexes if types else [page.index for page in pages])}
    for page in pages:
        number: int | None = 0
        for example in page.examples:
            if (number := find_row(seen[page.index].rows, example, number or 0)) is None and any(all_values(example)):
                raise NoRule(
                    f"No rule gives back the example {describe(example)} in {page.index.page.name} together with "
                    "the others. Check that its values belong to one record."
                )
    examples = [value for page in pages for example in page.examples for value in all_values(example)]

    def typed(fields: dict[str, Field], template: int) -> dict[str, Field]:
        rows = [row for each in seen.values() if each.template == template for row in each.rows]
        return with_types(fields, types, rows, examples)

    templates = tuple(replace(each, fields=typed(each.fields, n)) for n, each in enumerate(spec.templates, 1))
    return replace(spec, fields=typed(spec.fields, 0), templates=templates)


def _fields_beside(doubt: Doubt, spec: Spec) -> dict[str, Field]:
    """The fields of the record, or the sub-record, that a doubt is about."""
    fields, path = spec.fields, doubt.field or ""
    while parent := next((name for name in fields if path.startswith(f"{name}.") and fields[name].fields), None):
        fields, path = fields[parent].fields, path.removeprefix(f"{parent}.")
    return fields
