"""`repair`: mend a wrapper from new pages alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.repairing.earlier_rows import EarlierRow
from wrapsmith.learner.repairing.rules import Change, TemplateRepair, is_doubted, must_stay
from wrapsmith.learner.revision import revised
from wrapsmith.learner.templates import what_was_learned
from wrapsmith.learner.typed import with_types
from wrapsmith.page import Page, PageLike, as_page
from wrapsmith.paging import next_page_xpath
from wrapsmith.wrapper.inspection import Inspection, Inspector
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.wrapper import Wrapper

__all__ = ["Change", "Repair", "repair"]

NEXT_PAGE = "_next_page"


@dataclass(frozen=True)
class Repair:
    wrapper: Wrapper
    changes: list[Change]
    unrecovered: list[str]
    """The fields that are still broken. They keep their locators."""


def repair(wrapper: Wrapper, pages: Iterable[PageLike], *, previous: Iterable[EarlierRow] = ()) -> Repair:
    """Relearn each field of `wrapper` that is broken on `pages`, from what still agrees. It needs no examples.

    `previous` are rows that it gave before the site changed. Their values that are still on the pages guide it.
    """
    if not isinstance(wrapper, Wrapper):
        raise WrapsmithError("repair takes a Wrapper. Open a file with wrapsmith.load first.")
    if isinstance(pages, str | bytes) or not isinstance(pages, Iterable):
        raise WrapsmithError("pages is a list of pages. Put a single page in a list.")
    opened = [as_page(page).read_as(wrapper.spec.kind) for page in pages]
    if not opened:
        raise WrapsmithError("There is no page to repair from. Give at least one page of the changed site.")
    rows = list(previous) if isinstance(previous, Iterable) and not isinstance(previous, Mapping) else [None]
    if not all(isinstance(row, Mapping) for row in rows):
        raise WrapsmithError("previous is a list of rows, each a dict of field names and values, as extract gives.")
    return _repaired(wrapper, opened, [row for row in rows if row])


@collecting_rarely()
def _repaired(wrapper: Wrapper, pages: Sequence[Page], previous: Sequence[EarlierRow]) -> Repair:
    spec, inspector = wrapper.spec, Inspector(wrapper.spec)
    inspections = {scope: inspector.inspect_scope(scope) for scope in map(Scope.of, pages)}
    usable = {PageIndex(scope): seen for scope, seen in inspections.items() if not seen.is_barred}
    changes: list[Change] = []
    lost: list[str] = []
    for number in dict.fromkeys(seen.template for seen in usable.values()):
        own = {index: seen for index, seen in usable.items() if seen.template == number}
        repairing = TemplateRepair(inspector.layouts[number], own, previous)
        if _is_hopeless(repairing, own):
            usable = {index: seen for index, seen in usable.items() if index not in own}
            continue
        sound = (each for each in _mended(spec, number, repairing) if _keeps_sure_values(each, own, repairing))
        if better := next(sound, None):
            spec = better
            changes += repairing.changes
        lost += repairing.lost
    if not usable:
        return Repair(wrapper, [], list(spec.fields))
    kept = [index.page for index in usable]
    spec = _with_formats(spec, kept, changes)
    spec = _with_next_page(spec, kept, changes)
    mended = wrapper.revised(spec) if changes else wrapper
    still = _suspect_fields(mended, kept)
    gone = {name for name in lost if all(r[name] is None for page in kept for r in mended.check(page).records)}
    return Repair(mended, changes, [name for name in spec.fields if name in still | gone])


def _is_hopeless(repairing: TemplateRepair, pages: Mapping[PageIndex, Inspection]) -> bool:
    """Any page has a heading to guess at. One on which most fields stay lost is not of the site's kind."""
    if not all(seen.doubt for seen in pages.values()):
        return False
    return not any(repairing.rows.values()) or 2 * len(repairing.lost) > len(repairing.layout.fields)


def _mended(spec: Spec, number: int, repairing: TemplateRepair) -> Iterator[Spec]:
    """With the new pages' landmarks, and then with the old, under which the fields that were left vote as they did."""
    if not repairing.changes:
        return
    landmarks = what_was_learned(repairing.context(), repairing.indexes, repairing.fields, repairing.listed)
    earlier = repairing.layout.learned
    if earlier and (repairing.lost or not landmarks.content):
        # Were the new page taken as learned, a field that is lost would pass for merely absent.
        landmarks = replace(landmarks, content=earlier.content)
    yield revised(spec, number, repairing.fields, repairing.listed, landmarks)
    yield revised(spec, number, repairing.fields, repairing.listed, None)


def _keeps_sure_values(spec: Spec, pages: Mapping[PageIndex, Inspection], repairing: TemplateRepair) -> bool:
    """Whether `spec` still gives each value that must stay, and no record more.

    In a doubted list any value may change, but a new rule for the records must not undo the fields' repair.
    """
    inspector = Inspector(spec)
    names = [n for n, field in repairing.layout.fields.items() if not field.fields and n not in repairing.corrected]
    is_page = repairing.layout.records is None
    for index, before in pages.items():
        if not before.rows:
            continue
        after = inspector.inspect_scope(index.scope).rows
        if is_doubted(before) and not is_page:
            if not all(
                _has_most(repairing.planned(index, name), (row.cells[name].value for row in after)) for name in names
            ):
                return False
            continue
        cells = ((name, row.cells[name]) for row in before.rows for name in names)
        sure = Counter((name, cell.value) for name, cell in cells if must_stay(cell, is_page=is_page))
        if sure - Counter((name, row.cells[name].value) for row in after for name in names):
            return False
        if len(after) > len(before.listing.value):
            return False
    return True


def _has_most(planned: Iterable[object], given: Iterable[object]) -> bool:
    wanted = Counter(filter(None, planned))
    return 2 * (wanted - Counter(given)).total() <= wanted.total()


def _suspect_fields(wrapper: Wrapper, pages: Sequence[Page]) -> set[str]:
    reports = [wrapper.check(page) for page in pages]
    return {
        name
        for report in reports
        for name, field in report.fields.items()
        if field.status == "suspect" and 3 * sum(name in each for each in report.suspects) >= len(report.records)
    }


def _with_formats(spec: Spec, pages: Sequence[Page], changes: list[Change]) -> Spec:
    """Settle the decimal mark or date format again, where the site now spells its values another way."""
    formatted = {name: field for name, field in spec.fields.items() if _format(field)}
    failing = _suspect_fields(Wrapper(spec), pages) if formatted else set()
    fields = dict(spec.fields)
    for name, old in formatted.items():
        seen = [Inspector(spec).inspect(page) for page in pages] if name in failing else []
        rows = [row for each in seen if not each.template for row in each.rows if row.cells[name].status == "ok"]
        with suppress(WrapsmithError):
            new = with_types({name: old}, {name: (old.type, None)}, rows, [])[name] if rows else old
            if _format(new) and _format(new) != _format(old):
                fields[name] = new
                evidence = "its values are now spelt another way"
                changes.append(Change(name, _format(old), _format(new), evidence, rows[0].cells[name].value))
    return replace(spec, fields=fields)


def _format(field: Field) -> str:
    return f"decimal = {field.decimal!r}" if field.decimal else field.date_format or ""


def _with_next_page(spec: Spec, pages: Sequence[Page], changes: list[Change]) -> Spec:
    if spec.next_page is None or any(Wrapper(spec).next_page(page) for page in pages):
        return spec
    for page in pages:
        if xpath := next_page_xpath(page):
            mended = replace(spec, next_page=xpath)
            link = Wrapper(mended).next_page(page)
            changes.append(Change(NEXT_PAGE, spec.next_page, xpath, "it reads as a link to the next page", link))
            return mended
    return spec
