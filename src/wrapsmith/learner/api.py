"""`learn`: from examples to a wrapper."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.asking import Parents, ask, with_answer
from wrapsmith.learner.errors import ExampleError, Slip
from wrapsmith.learner.examples import (
    FieldSchema,
    all_values,
    node_numbered,
    read_example,
    require_values,
)
from wrapsmith.learner.excerpts import Excerpt, excerpts_of
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.lesson import Data, Lesson
from wrapsmith.learner.locate.pairs import with_rows_for_pairs
from wrapsmith.learner.marks import require_marks
from wrapsmith.learner.pipeline.context import METHODS, LearnContext
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.rank.model import trained_models
from wrapsmith.learner.slips import without_the_slip
from wrapsmith.learner.specs import Result, learn_spec, typed_spec
from wrapsmith.learner.templates import TaughtPage
from wrapsmith.learner.typed import read_types, value_paths
from wrapsmith.page import Page, PageLike, as_page
from wrapsmith.values.frames import frame_examples, frame_types
from wrapsmith.values.negation import Not
from wrapsmith.wrapper.question import Question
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
    skip_slip: bool = False,
) -> Wrapper:
    """Learn a wrapper that gives `data` on `page`, and the same kind of data on the site's other pages.

    `data` is a dict if the page is one record, or a list of some of its records. `more` are other pages with their
    data, and `samples` pages without any. `types` names fields' types. With `update`, the result is that wrapper with
    the fields of `data` added or retaught. With `skip_slip`, one example that does not fit all the others is skipped.
    """
    if isinstance(samples, Page | str | bytes) or not isinstance(samples, Iterable):
        raise WrapsmithError("samples is a list of pages. Put a single page in a list.")
    pairs = [(page, data), *(more if isinstance(more, Iterable) else [more])]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise WrapsmithError("more is a list of (page, data) pairs.")
    if isinstance(types, Mapping | None):
        types = {**frame_types(data), **(types or {})}
    lessons = [Lesson(as_page(each), frame_examples(values, types or {})) for each, values in pairs]
    others = [as_page(sample) for sample in samples]
    try:
        return Learner().learn(lessons, others, method=method, types=types, update=update, skip_slip=skip_slip)
    except Slip as error:
        raise Slip(f"{error} Correct it, or take that wrapper with skip_slip=True.") from error


class Learner:
    """Keeps the index of each page that it was last given, so that learning again is quick."""

    def __init__(self, indexes: Iterable[PageIndex] = ()) -> None:
        self._indexes = {index.page: index for index in indexes}

    @collecting_rarely()
    def learn(
        self,
        lessons: Sequence[Lesson],
        samples: Sequence[Page] = (),
        *,
        method: str = "robust",
        types: Mapping[str, str] | None = None,
        update: Wrapper | None = None,
        skip_slip: bool = False,
    ) -> Wrapper:
        if method not in METHODS:
            raise WrapsmithError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.")
        if not isinstance(update, Wrapper | None):
            raise WrapsmithError("update is a Wrapper. Open a file with wrapsmith.load first.")
        parsed_as = update.spec.kind if update else lessons[0].page.kind if lessons else "html"
        lessons = [dataclasses.replace(lesson, page=lesson.page.read_as(parsed_as)) for lesson in lessons]
        samples = [sample.read_as(parsed_as) for sample in samples]
        learn_on = partial(self._learn, lessons, samples, method, types, update, skip_slip)
        if excerpts := {} if update else excerpts_of(lessons, samples):
            with suppress(ExampleError, Slip):  # what an example speaks of may have been left out
                wrapper = learn_on(excerpts)
                if all(each.stands_for_the_whole(wrapper.spec) for each in excerpts.values()):
                    return wrapper
        return learn_on({})

    def _learn(
        self,
        lessons: Sequence[Lesson],
        samples: Sequence[Page],
        method: str,
        types: Mapping[str, str] | None,
        update: Wrapper | None,
        skip_slip: bool,
        excerpts: Mapping[Page, Excerpt],
    ) -> Wrapper:
        all_pages = [
            excerpts[page].page if page in excerpts else page for page in (*(each.page for each in lessons), *samples)
        ]
        self._indexes = {page: self._indexes.get(page) or PageIndex(Scope.of(page)) for page in all_pages}
        indexes = [self._indexes[page] for page in all_pages]
        stated = read_types(types)
        kinds: dict[str, str] = {path: field.type for path, field in value_paths(update.spec.fields)} if update else {}
        kinds |= {path: kind for path, (kind, _) in stated.items()}

        schemas: dict[str, FieldSchema] = {}
        taught = [_read(lesson, index, schemas, kinds) for lesson, index in zip(lessons, indexes, strict=False)]
        known = [*_paths(schemas), *(path for path, _ in value_paths(update.spec.fields if update else {}))]
        for path in (path for path in stated if path not in known):
            names = ", ".join(dict.fromkeys(known))
            raise WrapsmithError(f"There is no field {path!r} to give a type to. The fields are {names}.")
        if not update:
            require_values(schemas)
        context, is_list = _context(lessons, taught, indexes, method), _is_list(lessons)
        require_marks(context, taught, known, has_records=bool(update.spec.records) if update else is_list)
        pages = [page for page in taught if any(page.examples) or (update and page.rejected)]

        def learn_from(own: Sequence[TaughtPage]) -> Result:
            unlabelled = [index for index in indexes if all(page.index is not index for page in own)]
            return learn_spec(context, schemas, own, unlabelled, update.spec if update else None, is_list=is_list)

        has_slip = False
        try:
            result = learn_from(pages)
        except ExampleError as error:
            if (found := without_the_slip(error, pages, learn_from)) is None:
                raise
            if not skip_slip:
                raise Slip(f"{error}\n{found[1]}") from error
            result, has_slip = found[0], True
            result.notes.append(f"{found[1]} It was skipped.")
        stated = {path: (kinds[path], None) for path in result.retaught if kinds.get(path, "text") != "text"} | dict(
            stated
        )
        spec = typed_spec(result.spec, stated, pages, list(self._indexes.values())) if stated else result.spec

        def relearn(question: Question, parents: Parents, answer: Any) -> Wrapper:
            more = with_answer(lessons, samples, question, parents, answer, is_list=spec.records is not None)
            return self.learn(*more, method=method, types=types, update=update, skip_slip=has_slip)

        shortened = {each.page: each for each in excerpts.values()}
        doubts = result.doubts if context.is_robust else []
        by_field: dict[str | None, tuple[Question, Parents]] = {}
        for doubt in (each for each in doubts if each.field not in by_field):
            if question := ask(doubt, spec, indexes, shortened):
                by_field[doubt.field] = question
        asked = sorted(
            by_field.values(),
            key=lambda each: (
                each[0].needs_pages,
                each[0].field is not None,
                result.confidence.get(each[0].field or "", 0),
            ),
        )
        questions = [question.answered_by(partial(relearn, question, parents)) for question, parents in asked]
        wrapper = update.revised(spec, questions) if update else Wrapper(spec, "", questions)
        wrapper.confidence, wrapper.notes = result.confidence if context.is_robust else {}, result.notes
        return wrapper


def _read(lesson: Lesson, index: PageIndex, schemas: dict[str, FieldSchema], types: Mapping[str, str]) -> TaughtPage:
    is_page = isinstance(lesson.data, Mapping)
    records = [with_rows_for_pairs(each, index, types, is_page) for each in _records(lesson.data)]
    if isinstance(lesson.data, Not):
        raise WrapsmithError(
            "Not marks one of a list's records, or a value. To leave out a whole page, do not give it."
        )
    examples = [read_example(record, schemas, index, types) for record in records if not isinstance(record, Not)]
    return TaughtPage(
        index, examples, [read_example(each.value, {}, index, types) for each in records if isinstance(each, Not)]
    )


def _records(data: Data) -> Sequence[Any]:
    return data if isinstance(data, Sequence) and not isinstance(data, str | bytes) else [data]


def _paths(schemas: Mapping[str, FieldSchema]) -> list[str]:
    return [path for schema in schemas.values() for path in (_paths(schema.fields) if schema.fields else [schema.path])]


def _is_list(lessons: Sequence[Lesson]) -> bool:
    kinds = {isinstance(lesson.data, Mapping): lesson.page.name for lesson in lessons if lesson.data}
    if len(kinds) > 1:
        raise WrapsmithError(
            f"The examples contradict each other: {kinds[True]} is given as one record, and {kinds[False]} as a list. "
            "Give a list of records for every page, or for none."
        )
    return False in kinds


def _context(
    lessons: Sequence[Lesson], pages: Sequence[TaughtPage], indexes: Sequence[PageIndex], method: str
) -> LearnContext:
    taught = [value.folded for page in pages for example in page.examples for value in all_values(example)]
    paired = list(zip(lessons, indexes, strict=False))
    not_values = {
        name: [node_numbered(n, index) for lesson, index in paired for n in lesson.not_values.get(name, ())]
        for name in {name for lesson in lessons for name in lesson.not_values}
    }
    not_records = [node_numbered(number, index) for lesson, index in paired for number in lesson.not_records]
    rejected = [example for page in pages for example in page.rejected]
    return LearnContext(trained_models(), NodeTests(indexes, taught), taught, method, not_values, not_records, rejected)
