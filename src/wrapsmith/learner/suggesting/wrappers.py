"""`suggest`: from a page alone to wrappers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.choose.learned import LearnedField, LearnedList
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord, sample_of
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.rank.model import trained_models
from wrapsmith.learner.suggesting.columns import Column
from wrapsmith.learner.suggesting.facts import fact_columns
from wrapsmith.learner.suggesting.lists import RepeatedSet
from wrapsmith.learner.suggesting.naming import named
from wrapsmith.learner.suggesting.rules import ColumnRules, records_rule
from wrapsmith.learner.suggesting.tables import chosen_columns, ranked_options
from wrapsmith.learner.templates import what_was_learned
from wrapsmith.page import Page, PageLike, as_page
from wrapsmith.paging import next_page_xpath
from wrapsmith.wrapper.model import FORMAT, Records, Spec, document_key
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.wrapper import Wrapper

_MOST = 5
_TRIED = 12
_LEAST_LIKELY = 0.02
_SAME = 0.95  # of two lists' records


@collecting_rarely()
def suggest(page: PageLike, *, samples: Iterable[PageLike] = ()) -> list[Wrapper]:
    """Wrappers for the lists on `page`, or for the page as one record, the best first. There may be none.

    `samples` are other pages like it. What is the same on all of them is not suggested.
    """
    if isinstance(samples, Page | str | bytes) or not isinstance(samples, Iterable):
        raise WrapsmithError("samples is a list of pages. Put a single page in a list.")
    first = as_page(page)
    others = [own for each in samples if (own := as_page(each).read_as(first.kind)).html != first.html]
    return suggestions_in([PageIndex(Scope.of(each)) for each in (first, *others)])


def suggestions_in(indexes: Sequence[PageIndex]) -> list[Wrapper]:
    return list(islice(_Suggester(indexes).wrappers(), _MOST))


class _Suggester:
    def __init__(self, indexes: Sequence[PageIndex]) -> None:
        self._indexes = indexes
        self._pages = [IndexedRecord.of_page(index, {}) for index in self._indexes]
        self._context = LearnContext(trained_models(), NodeTests(self._indexes, ()), ())
        self._given: list[RepeatedSet] = []
        self._next_page: list[str | None] = []

    def wrappers(self) -> Iterator[Wrapper]:
        has_any = False
        for found, probability in ranked_options(self._indexes[0])[:_TRIED]:
            # Failing all else, a list in a script that has more text than the page shows is what the page is for.
            is_last_resort = not has_any and (found is None or found.size > len(self._indexes[0].text))
            is_tried = probability >= _LEAST_LIKELY or is_last_resort
            if is_tried and (wrapper := self._of_list(found) if found else self._of_record()):
                has_any = True
                yield wrapper

    def _of_list(self, found: RepeatedSet) -> Wrapper | None:
        if any(_is_the_same(found, each) for each in self._given):
            return None
        listed = records_rule(self._context, found, self._pages)
        if listed is None or self._is_on_every_page(listed.records):
            return None
        sample = sample_of(listed.records)
        fields = self._fields(chosen_columns(sample), sample, listed.records)
        if not fields:
            return None
        self._given.append(found)
        self._next_page = self._next_page or [next_page_xpath(self._indexes[0].page)]
        return self._wrapper(fields, replace(listed, fields=fields))

    def _is_on_every_page(self, records: Sequence[IndexedRecord]) -> bool:
        texts: dict[Page, list[str]] = {index.page: [] for index in self._indexes}
        for record in records if len(texts) > 1 else ():
            texts[record.index.page].append(record.index.text[record.anchor.start : record.end])
        return len(texts) > 1 and len(set(map(tuple, texts.values()))) == 1

    def _of_record(self) -> Wrapper | None:
        """A heading alone is no record: an error page has one too."""
        fields = self._fields(fact_columns(self._pages), self._pages, ())
        return self._wrapper(fields, None) if len(fields) > (len(self._pages) == 1) else None

    def _fields(
        self, columns: Sequence[Column], sample: Sequence[IndexedRecord], records: Sequence[IndexedRecord]
    ) -> dict[str, LearnedField]:
        rules = ColumnRules(self._context, sample, records)
        return {name: field for name, column in named(columns).items() if (field := rules.field(name, column))}

    def _wrapper(self, fields: Mapping[str, LearnedField], listed: LearnedList | None) -> Wrapper:
        spec = Spec(
            format=FORMAT,
            document=document_key(self._indexes[0].page.kind),
            next_page=self._next_page[0] if listed else None,
            records=Records(**listed.keys) if listed else None,
            fields={name: field.rule for name, field in fields.items()},
            learned=what_was_learned(self._context, self._indexes, fields, listed),
        )
        return Wrapper(spec)


def _is_the_same(one: RepeatedSet, other: RepeatedSet) -> bool:
    """Whether it has nearly as many records, in the same places."""
    few, more = sorted((one.extents, other.extents), key=len)
    if one.index is not other.index or len(few) < _SAME * len(more):
        return False
    return few[0][0] < more[len(more) - len(few)][1] and more[len(few) - 1][0] < few[-1][1]
