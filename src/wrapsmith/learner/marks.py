"""Check what is marked with `Not`. A mistyped mark would otherwise be obeyed by doing nothing."""

from collections.abc import Sequence

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.errors import ValueNotFound
from wrapsmith.learner.examples import REJECTED, all_values, values_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.templates import TaughtPage


def require_marks(
    context: LearnContext, pages: Sequence[TaughtPage], fields: Sequence[str], *, has_records: bool
) -> None:
    for page in pages:
        if page.rejected and not has_records:
            raise WrapsmithError("The wrapper takes a page as one record, so only a value can be marked as wrong.")
        if not all(any(all_values(each)) for each in page.rejected):
            raise WrapsmithError("A record that is marked as wrong needs a value by which to find it.")
        wrong = [value for each in page.rejected for value in all_values(each)]
        for value in (*wrong, *(value for each in page.examples for value in values_of(each, REJECTED))):
            if value.name not in fields:
                names = ", ".join(dict.fromkeys(fields))
                raise WrapsmithError(f"There is no field {value.name!r} to mark. The fields are {names}.")
            if not context.finder(value).inside(IndexedRecord.of_page(page.index, {})):
                raise ValueNotFound(value)
