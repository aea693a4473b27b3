"""Match a changed page's lists to a wrapper: which list is the old one, and which column is each field."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, prod
from statistics import fmean
from typing import NamedTuple

from wrapsmith.learner.features import Features
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.rank.model import Model, drift_model, log_sum, softmax
from wrapsmith.learner.repairing.offers import Offer, WantedField, offer_of
from wrapsmith.learner.suggesting.columns import columns_of
from wrapsmith.learner.suggesting.lists import is_markup
from wrapsmith.learner.suggesting.tables import column_likelihoods, ranked_options
from wrapsmith.wrapper.inspection import Inspection, Layout, rows_of
from wrapsmith.wrapper.verdict import Row

REDESIGNED = "after a real change"

_LISTS = 6  # the likeliest of a page
_SAMPLED = 16  # records of each, besides those at its ends
_OFFERS = 5  # the likeliest for a field
_ASSIGNMENTS = 100  # that are kept, as fields are added


class Match(NamedTuple):
    offer: Offer | None
    """`None` if the list is likeliest not to have the field."""
    probability: float


@dataclass(eq=False)
class ListMatch:
    """Some records, which may be the wrapper's."""

    records: Sequence[IndexedRecord]
    layout: Layout
    inspection: Inspection
    prior: float = 0
    """The probability that `suggest` gives them."""
    is_found: bool = False
    """The wrapper itself finds them."""

    @cached_property
    def sample(self) -> list[IndexedRecord]:
        chosen = {*self.records[:2], *evenly(self.records, _SAMPLED), *self.records[-2:]}
        return [record for record in self.records if record in chosen]

    @cached_property
    def offers(self) -> dict[str, dict[Offer | None, Features]]:
        """For each field that a column can be."""
        fields, known = self.layout.fields, self.layout.learned.fields if self.layout.learned else {}
        rows = rows_of(fields, known, [record.scope for record in self.sample], self.inspection.similarity)
        found = columns_of(self.sample)
        columns = [offer_of(*each) for each in column_likelihoods(found, self.sample).items()]
        offers: dict[str, dict[Offer | None, Features]] = {}
        for name in matched_fields(self.layout):
            cells = {record: row.cells[name] for record, row in zip(self.sample, rows, strict=True)}
            wanted = WantedField(name, fields[name], known[name], cells)
            offers[name] = {each: wanted.features(each) for each in wanted.offers(columns)}
            offers[name][None] = wanted.of_none()
        return offers

    @property
    def offered(self) -> list[list[Features]]:
        return [list(each.values()) for each in self.offers.values()]

    @cached_property
    def assignment(self) -> dict[str, Match]:
        """The likeliest in which no two fields share a text. A field's probability is summed over all of those."""
        assignments: list[tuple[float, tuple[Offer | None, ...]]] = [(1.0, ())]
        for offers in self.offers.values():
            chances = dict(
                zip(offers, softmax(list(map(drift_model("match", REDESIGNED).score, offers.values()))), strict=True)
            )
            likely = dict.fromkeys([*sorted(chances, key=lambda each: -chances[each])[:_OFFERS], None])
            earlier = {each for _, taken in assignments for each in taken if each}
            clashes = {each: {other for other in earlier if each and each.overlaps(other)} for each in likely}
            longer = [
                (chance * (chances[each] + 1e-9), (*taken, each))
                for chance, taken in assignments
                for each in likely
                if clashes[each].isdisjoint(taken)
            ]
            longer.sort(key=lambda entry: -entry[0])
            assignments = [(chance / longer[0][0], taken) for chance, taken in longer[:_ASSIGNMENTS]]
        total = sum(chance for chance, _ in assignments)
        return {
            name: Match(best, round(sum(c for c, taken in assignments if _same(taken[number], best)) / total, 2))
            for number, (name, best) in enumerate(zip(self.offers, assignments[0][1], strict=True))
        }

    @property
    def own_features(self) -> Features:
        learned, page = self.layout.learned, self.inspection.similarity
        count, listing = learned.records.count if learned and learned.records else 0, self.inspection.listing
        return {
            "is suggested": self.prior,
            "log of how likely it is suggested": log(self.prior + 0.001) / 3,
            f"is what the wrapper finds, and {listing.status}": self.is_found,
            "is what the wrapper finds, in its frame": self.is_found * page.frame,
            "is unlike in length": min(abs(log(len(self.records) / count)), 3) if count else 0,
            "is as long": len(self.records) == count,
            "log of its length": min(log(len(self.records)), 4) / 2,
        }

    @property
    def fragments(self) -> list[IndexedRecord]:
        """The sampled records that lack half of the fields which every record had, and most of these have."""
        known = self.layout.learned.fields if self.layout.learned else {}
        offers = [each.offer for name, each in self.assignment.items() if each.offer and known[name].fill == 1]
        usual = [each for each in offers if 3 * len(each.values) > 2 * len(self.sample)]
        return [r for r in self.sample if usual and 2 * sum(r not in each.values for each in usual) >= len(usual)]


def _same(one: Offer | None, other: Offer | None) -> bool:
    return one is other or (one is not None and other is not None and one.folded == other.folded)


def matched_fields(layout: Layout) -> list[str]:
    known = layout.learned.fields if layout.learned else {}
    return [name for name, rule in layout.fields.items() if name in known and not rule.fields and rule.type != "pairs"]


def list_features(own: Features, offers: Sequence[Sequence[Features]], match: Model) -> Features:
    """`offers` has the features of each field's offers, and last of its having none."""
    odds, gaps = [], []
    for *columns, none in offers:
        scores = [match.score(each) for each in columns]
        odds.append(max(min(log_sum(scores) - match.score(none), 10), -5) if scores else -5)
        gaps.append(columns[scores.index(max(scores))].get("fills fewer records", 0) if scores else 1)
    return own | {
        "mean odds of a field": fmean(odds) / 3,
        "least odds of a field": min(odds) / 3,
        "fields that it has": fmean(each > 0 for each in odds),
        "records that have every field": prod(1 - gap for gap in gaps),
    }


NO_LIST: Features = {"none: bias": 1}


def lists_on(
    index: PageIndex, layout: Layout, inspection: Inspection, found: Sequence[IndexedRecord]
) -> Iterator[ListMatch]:
    """`found` are the records that the wrapper gives."""
    in_data = index.page.kind != "html" or bool(layout.records and layout.records.inner)
    ranked = [(each, prior) for each, prior in ranked_options(index) if each and (in_data or is_markup(each.index))]
    extents = [(record.anchor.start, record.end) for record in found]
    same = [(each, prior) for each, prior in ranked if each.extents == extents]
    if found:
        yield ListMatch(found, layout, inspection, sum(prior for _, prior in same), is_found=True)
    for each, prior in ranked[:_LISTS]:
        if (each, prior) not in same and _may_replace(
            other := ListMatch(each.records, layout, inspection, prior), found
        ):
            yield other


def _may_replace(other: ListMatch, found: Sequence[IndexedRecord]) -> bool:
    """It must not lose sound records from a page that keeps its frame, nor whole ones from much the same list.

    Nor may it put one of their fields out of reach.
    """
    starts, rows = [record.anchor.start for record in other.records], other.inspection.rows

    def is_held(record: IndexedRecord) -> bool:
        number = bisect_right(starts, record.anchor.start) - 1
        return number >= 0 and record.anchor.start < other.records[number].end

    holds_all = len(starts) >= len(found) and all(map(is_held, found))
    sure = {row.scope for row in rows if all(cell.status != "suspect" for cell in row.cells.values())}
    if not other.inspection.similarity.is_redesigned and not all(is_held(r) for r in found if r.scope in sure):
        return False
    whole = {row.scope for row in rows if has_usual_fields(row, other.layout)}
    if 2 * sum(map(is_held, found)) > len(found) and not all(is_held(r) for r in found if r.scope in whole):
        return False
    if is_intact(other.layout, other.inspection):
        return holds_all and len(starts) > len(found)
    filled = [name for name in matched_fields(other.layout) if rows and all(row.cells[name].value for row in rows)]
    return not holds_all or all(other.assignment[name].offer for name in filled)


def has_usual_fields(row: Row, layout: Layout) -> bool:
    """Whether it has every field that every record had."""
    known = layout.learned.fields if layout.learned else {}
    usual = [row.cells[name].value for name, each in known.items() if each.fill == 1]
    return bool(usual) and all(usual)


def is_intact(layout: Layout, inspection: Inspection) -> bool:
    """Whether the rule finds records, on a page that is as learned."""
    is_by_rule = layout.records is not None and inspection.listing.locator in layout.records.locators
    return is_by_rule and bool(inspection.rows) and inspection.similarity.is_as_learned


def best_list(lists: Sequence[ListMatch]) -> tuple[ListMatch | None, float]:
    """The likeliest, or `None` if that is that the page has no such list."""
    match, model = drift_model("match", REDESIGNED), drift_model("matched list", REDESIGNED)
    described = [list_features(each.own_features, each.offered, match) for each in lists]
    chances = softmax([model.score(features) for features in (*described, NO_LIST)])
    return max(zip([*lists, None], chances, strict=True), key=lambda entry: entry[1])
