"""Run a wrapper on a page, and keep every decision with its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter

from msgspec.structs import replace

from wrapsmith.page import Page
from wrapsmith.wrapper.ballots import Found, follows_state, is_specific
from wrapsmith.wrapper.column_doubts import doubt_columns, doubt_unread_prices
from wrapsmith.wrapper.completeness import USUALLY, Completeness, expected
from wrapsmith.wrapper.emptiness import container_is_empty, says_no_results
from wrapsmith.wrapper.first_release import HandWeighted
from wrapsmith.wrapper.headers import follow_headers
from wrapsmith.wrapper.listing import decide_records
from wrapsmith.wrapper.model import Backup, Field, Learned, Records, RuleStats, Spec, stats_of
from wrapsmith.wrapper.profiles import has_a_telling_pattern
from wrapsmith.wrapper.recognition import Coverage, PageSimilarity
from wrapsmith.wrapper.record_search import RecordSearch
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import select
from wrapsmith.wrapper.verdict import Row, Verdict, worst
from wrapsmith.wrapper.witnessing import by_rule, decide

_VALUE = attrgetter("value")
_STRAY = (
    "A record has the fields, but is of a kind that the taught pages did not show. "
    "If it belongs in the list, learn again with this page as a sample."
)
_NEIGHBOURS = 20  # fields
_SEVERAL = 3  # fields, whose names another list is unlikely to share


@dataclass(frozen=True, slots=True)
class Layout:
    """The rules of one template, and what was learned about them that still applies."""

    records: Records | None
    fields: dict[str, Field]
    learned: Learned | None
    saved: Learned | None
    """As the file has it. The fields' weights in `learned` are scaled for voting, and must not be saved."""


@dataclass(slots=True)
class Inspection:
    template: int
    """0 for the main rules, 1 for the first of `templates`, and so on."""
    rows: list[Row]
    listing: Verdict
    """How the records were found."""
    doubt: str | None
    """Why this is not the site's kind of page."""
    similarity: PageSimilarity

    @property
    def is_barred(self) -> bool:
        """Whether it is a wall, is cut off or is another site's, so that nothing may be learned from it."""
        return (self.doubt is not None or not self.similarity.knows_the_site) and self.similarity.bar(
            Coverage()
        ) is not None


class Inspector:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        learned = spec.learned.templates if spec.learned else ()
        self.layouts = [_layout(spec.records, spec.fields, spec.learned)] + [
            _layout(template.records, template.fields, learned[number] if number < len(learned) else None)
            for number, template in enumerate(spec.templates)
        ]

    def inspect(self, page: Page) -> Inspection:
        return self.inspect_scope(Scope.of(page.read_as(self.spec.kind)))

    def inspect_scope(self, scope: Scope) -> Inspection:
        number = next((n for n, template in enumerate(self.spec.templates, 1) if select(template.when, scope)), 0)
        layout = self.layouts[number]
        similarity = PageSimilarity(layout.learned, scope)
        known = layout.learned.fields if layout.learned else {}
        if layout.records is None:
            rows = rows_of(layout.fields, known, [scope], similarity)
            doubt_unread_prices(rows, known)
            return Inspection(number, rows, Verdict([scope]), similarity.doubt(_coverage(rows, known)), similarity)
        stats = layout.learned.records if layout.learned else None
        listing = decide_records(layout.records, stats, scope, similarity, Completeness(layout.fields, known))
        rows = _listed(layout.fields, known, listing, similarity)
        coverage = _coverage(rows, known)
        if rows:
            doubt = similarity.doubt(coverage)
        else:
            doubt = similarity.doubt_emptiness(container_is_empty(layout.records, stats, scope))
        if listing.value and not rows and not layout.learned and not says_no_results(scope.cache.page):
            doubt = f"{layout.records.xpath} finds {len(listing.value)} records, but no field has a value in any."
        if doubt and stats and (not rows or coverage.found < 0.5):
            scopes = _by_fields(layout.records, layout.fields, known, scope)
            others = _listed(layout.fields, known, Verdict(scopes), similarity)
            better = _coverage(others, known)
            if others and (not rows or better.found > coverage.found):
                reason = (
                    f"{layout.records.xpath} no longer finds the records; {len(others)} elements have their fields."
                )
                listing = Verdict(scopes, "recovered" if better.is_named() else "suspect", reason)
                rows, doubt = others, similarity.doubt(better)
        doubt_columns(rows, known)
        return Inspection(number, rows, listing, doubt, similarity)


def _layout(records: Records | None, fields: dict[str, Field], saved: Learned | None) -> Layout:
    learned = None
    if saved:
        about_records = stats_of(records, saved.records) if records else None
        learned = replace(saved, records=about_records, fields=_current(fields, saved.fields))
    return Layout(records, _as_read(fields), learned, saved)


def _as_read(fields: dict[str, Field]) -> dict[str, Field]:
    """Pairs come from every node that is selected, so the vote is on all of them."""
    return {
        name: replace(field, many=field.many or field.type == "pairs", fields=_as_read(field.fields))
        for name, field in fields.items()
    }


def _current(fields: dict[str, Field], known: dict[str, RuleStats]) -> dict[str, RuleStats]:
    current = ((name, field, stats_of(field, known.get(name))) for name, field in fields.items())
    return {name: _for_voting(field, stats) for name, field, stats in current if stats}


def _for_voting(field: Field, saved: RuleStats) -> RuleStats:
    saved = replace(saved, backups=_voters(field, saved))
    relative = replace(
        saved,
        shapes=() if field.type == "pairs" else _shapes(field, saved),
        weight=1.0,
        backups=_relative(saved.backups),
        fields=_current(field.fields, saved.fields),
    )
    return HandWeighted.of(relative, saved) if saved.weight <= 1 else relative


def _shapes(field: Field, stats: RuleStats) -> tuple[str, ...]:
    """On a saved page with no address, a relative link has the shape of a word."""
    is_link = field.xpath.endswith(("@href", "@src")) and not field.cuts and not field.inner
    return tuple(sorted({*stats.shapes, "link"})) if is_link else stats.shapes


def _voters(field: Field, stats: RuleStats) -> tuple[Backup, ...]:
    """A backup that names the option which was taught would put it back over the one that is chosen now."""
    return tuple(filter(follows_state, stats.backups)) if follows_state(field) else stats.backups


def _relative(backups: Sequence[Backup]) -> tuple[Backup, ...]:
    """Releases and sites differ in the scale of their weights, so each counts beside the field's strongest."""
    most = max((each.weight for each in backups), default=1) or 1
    return tuple(replace(each, weight=each.weight / most) for each in backups)


def rows_of(
    fields: dict[str, Field], known: Mapping[str, RuleStats], scopes: Sequence[Scope], page: PageSimilarity
) -> list[Row]:
    columns = [
        [_sub_records(field, known.get(name), scope, page) for scope in scopes]
        if field.fields
        else decide(field, known.get(name), scopes, page, partial(_claimed, fields, name))
        for name, field in fields.items()
    ]
    if scopes and not scopes[0].in_json:
        follow_headers(fields, known, scopes, dict(zip(fields, columns, strict=True)))
    cells = zip(*columns, strict=True)
    return [Row(scope, dict(zip(fields, own, strict=False))) for scope, own in zip(scopes, cells, strict=True)]


def _claimed(fields: Mapping[str, Field], name: str, scope: Scope) -> set[Found]:
    others = (field for other, field in islice(fields.items(), _NEIGHBOURS) if other != name and not field.fields)
    return {scope.cache.once((scope, id(field)), by_rule, field, scope).value for field in others}


def _by_fields(rule: Records, fields: dict[str, Field], known: Mapping[str, RuleStats], page: Scope) -> list[Scope]:
    if rule.span or rule.inner or page.in_json:
        return []
    return RecordSearch(fields, {name: known[name] for name in expected(known)}, page).records()


def _listed(
    fields: dict[str, Field], known: Mapping[str, RuleStats], listing: Verdict, page: PageSimilarity
) -> list[Row]:
    """A spacer or an advert between records has no value at all, and is no record."""
    rows = [row for row in rows_of(fields, known, listing.value, page) if any(map(_VALUE, row.cells.values()))]
    strays = [row for row in rows if row.scope.node in listing.strays] if listing.strays else []
    for cell in (cell for row in strays for cell in row.cells.values() if cell.status == "ok"):
        cell.status, cell.reason = "suspect", _STRAY
    return rows


def _sub_records(field: Field, stats: RuleStats | None, scope: Scope, page: PageSimilarity) -> Verdict:
    known = stats.fields if stats else {}
    listing = decide_records(field, stats, scope, page, Completeness(field.fields, known))
    rows = _listed(field.fields, known, listing, page)
    if not rows:
        changed = stats and stats.fill >= USUALLY and not page.is_as_learned
        return Verdict(None, "suspect" if changed else "missing", f"Nothing is at {field.xpath}.")
    verdict = worst([listing, *(cell for row in rows for cell in row.cells.values())])
    return Verdict(rows, verdict.status, verdict.reason, listing.locator)


def _coverage(rows: Sequence[Row], known: Mapping[str, RuleStats]) -> Coverage:
    cells = [row.cells[name] for name in expected(known) for row in rows]
    statuses = [cell.status for cell in cells if cell.value is not None]
    count = len(statuses) - statuses.count("suspect")
    if not cells:
        return Coverage(1, 1, len(rows))

    def is_named() -> bool:
        middle = rows[len(rows) // 2].cells
        named = sum(_is_known(middle[name], known[name]) for name in expected(known))
        return named >= _SEVERAL and len(rows) > 1 and count > 0.9 * len(cells)

    return Coverage(len(statuses) / len(cells), count / len(cells), count, is_named)


def _is_known(cell: Verdict, stats: RuleStats) -> bool:
    """Whether it is found by a word of the site's own, or is spelt as few other values are."""
    locator = cell.locator
    if has_a_telling_pattern(cell.value, stats.profile) or (locator and isinstance(locator.column, str)):
        return True
    return locator is not None and is_specific(locator if isinstance(locator, Backup) else stats)
