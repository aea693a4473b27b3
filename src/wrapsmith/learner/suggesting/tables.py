"""Rank a page's repeated sets, and choose the columns of one. Nothing here makes a rule."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice

from wrapsmith.learner.features import Features
from wrapsmith.learner.index.names import is_struck
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.rank.model import Model, Tables, softmax
from wrapsmith.learner.suggesting.columns import Column, columns_of, item_build
from wrapsmith.learner.suggesting.facts import are_facts, record_features
from wrapsmith.learner.suggesting.features import column_features, set_features
from wrapsmith.learner.suggesting.lists import RepeatedSet, is_markup, repeated_sets
from wrapsmith.page.text import BLOCKS
from wrapsmith.values.suggest import suggest_type

WEIGHTS = "suggestion_weights.toml"

_MOST_COLUMNS = 12  # besides a table's own
_MOST_KEYS = 60
_LEAST_LIKELY = 0.02
_LEAST_LIKELY_ATTRIBUTE = 0.08
_COST = 0.1
_LIKELY = 0.3
_MOSTLY = 0.8
_CAPTIONS = ("alt", "title", "aria-label")
_ELLIPSES = ("...", "…")


@cache
def saved_tables() -> Tables:
    return tomllib.loads(files("wrapsmith.learner.rank").joinpath(WEIGHTS).read_text("utf-8"))


def options_of(index: PageIndex) -> tuple[list[RepeatedSet | None], list[Features]]:
    """What the page may be about, with the features of each. `None` stands for the page as one record."""
    sets = repeated_sets(index)
    return [*sets, None], [*set_features(sets), record_features(index)]


def ranked_options(index: PageIndex) -> list[tuple[RepeatedSet | None, float]]:
    """Each with its probability, the likeliest first."""
    options, features = options_of(index)
    if is_markup(index):
        scores = list(map(Model(saved_tables()["suggestion"]).score, features))
    else:  # no page of data was trained on, and it has no menus to tell its list from
        scores = [4 * each.get("log of worth beside the best", -0.5) for each in features]
    ranked = sorted(zip(options, softmax(scores), strict=True), key=lambda entry: -entry[1])
    if (best := ranked[0][0]) and are_facts(best):
        return [(None, ranked[0][1]), *(entry for entry in ranked if entry[0])]
    return ranked


def column_likelihoods(columns: Sequence[Column], records: Sequence[IndexedRecord]) -> dict[Column, float]:
    """For each, the probability that a person would want it."""
    model = Model(saved_tables()["column"])
    return dict(zip(columns, map(model.probability, column_features(columns, records)), strict=True))


def chosen_columns(records: Sequence[IndexedRecord]) -> list[Column]:
    """Those that a person would want, in the order of the page. None repeats another."""
    columns = columns_of(records)
    if not is_markup(records[0].index):
        return _of_data(columns)
    likelihood = column_likelihoods(columns, records)
    for attribute, text in _in_full(columns):
        attribute.shortened = text
        likelihood[attribute], likelihood[text] = max(likelihood[text], likelihood[attribute]), 0
    cells = [each for each in columns if each.is_whole_cell and each.has_header]
    values = [each for each in columns if each not in cells and not _is_a_label(each, len(records))]
    values.sort(key=lambda each: -likelihood[each])
    likely = [each for each in values if likelihood[each] >= _least_likely(each) or each.is_whole_cell] or values[:1]
    distinct = list(cells)
    for column in _without_items(likely, likelihood)[: 4 * _MOST_COLUMNS]:
        distinct += [] if any(_repeats(column, other) for other in distinct) else [column]
    apart = _without_overlaps(distinct, likelihood | dict.fromkeys(cells, 1.0))
    others = [each for each in distinct if each in apart and not each.is_whole_cell]
    kept = _with_whole_runs(apart.difference(others[_MOST_COLUMNS:]), columns)
    return [each for each in columns if each in kept]


def _in_full(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """Each text that the page cuts short, after the attribute that has all of it."""
    captions = [each for each in columns if each.first.attribute in _CAPTIONS]
    for text in (each for each in columns if captions and not each.first.attribute and not each.many):
        if any(own.endswith(_ELLIPSES) for (own,) in text.values.values()):
            starts = {record: own.rstrip(".…") for record, (own,) in text.values.items()}
            for each in sorted(captions, key=lambda each: each.first.attribute != "title"):
                if each.length > text.length and all(
                    each.values.get(r, ("",))[0].startswith(s) for r, s in starts.items()
                ):
                    yield each, text
                    break


def _least_likely(column: Column) -> float:
    """What the page does not show is seldom missed. An old price is rare, and always worth a column."""
    if column.first.attribute:
        return _LEAST_LIKELY_ATTRIBUTE
    return 0 if is_struck(column.first.node) and suggest_type(column.texts) == "price" else _LEAST_LIKELY


def _without_items(columns: Sequence[Column], likelihood: Mapping[Column, float]) -> list[Column]:
    """Elements of one build whose number varies, such as tags, are one column and not one each."""
    items = {
        place.node: series
        for series in columns
        if series.is_a_series and 3 * likelihood[series] > max(likelihood[c] for c in columns if _is_inside(c, series))
        for places in series.cells.values()
        for place in places
    }
    return [
        each
        for each in columns
        if each.many or not any(node in items for node in islice(each.first.node.ancestors_or_self(), 3))
    ]


def _with_whole_runs(kept: set[Column], columns: Sequence[Column]) -> set[Column]:
    """Columns for only the first few of a run of like inline elements would lose the rest, so it is one column."""
    for run in (each for each in columns if each.many and each.first.node.tag not in BLOCKS):
        nodes = {place.node for places in run.cells.values() for place in places if any(map(str.isalnum, place.folded))}
        items = {each for each in kept if not each.many and not each.first.part and each.first.node in nodes}
        is_cut_short = len(items) > 1 and sum(len(each.cells) for each in items) < len(nodes)
        if is_cut_short and len(set(map(item_build, nodes))) == 1:
            kept = kept - items | {run}
    return kept


def _without_overlaps(columns: Sequence[Column], likelihood: Mapping[Column, float]) -> set[Column]:
    """A text or its parts, whichever are likelier. Both stay if both are likely, and the parts are not all of it.

    Each column has a cost, or many unlikely scraps would outweigh the text that they are cut from.
    """
    kept: list[Column] = []
    for whole in sorted(columns, key=lambda each: (each.width, not each.many, not each.first.part)):
        parts = [each for each in kept if _is_inside(each, whole)]
        labels = sum(len(each.label.key) * len(each.cells) for each in parts if each.label and not each.has_header)
        is_covered = labels + sum(each.length for each in parts) >= _MOSTLY * whole.length
        if is_covered and len(parts) == 1 and parts[0].is_a_series and likelihood[whole] < 1:
            continue
        own = max(likelihood[whole] - _COST, 0)
        is_indivisible = bool(parts) and likelihood[whole] >= _COST / 2 and whole.is_indivisible(parts)
        if is_indivisible or sum(max(likelihood[each] - _COST, 0) for each in parts) <= own:
            kept = [each for each in kept if each not in parts or (likelihood[each] >= _LIKELY and not is_covered)]
            kept.append(whole)
        elif likelihood[whole] == 1 or (likelihood[whole] >= _LIKELY and not is_covered):
            kept.append(whole)
    return set(kept)


def _is_a_label(column: Column, count: int) -> bool:
    """Text that never varies is a value only as a mark on some records, such as `Sold out`."""
    place = column.first
    is_no_mark = place.attribute or place.folded.endswith(":") or place.node.tag in ("dt", "th", "label", "a")
    return column.variety == 1 and (len(column.cells) == count or (bool(is_no_mark) and len(column.cells) > 1))


def _of_data(columns: Sequence[Column]) -> list[Column]:
    """Every key is a column, and an array of values is one. Of too many, those nearest the top are kept."""
    arrays = [each for each in columns if each.many]
    items = {place.node for each in arrays for places in each.cells.values() for place in places}
    kept = [
        each
        for each in columns
        if each.many or (each.first.node not in items and not (each.slot and each.slot.is_shaky))
    ]
    nearest = set(sorted(kept, key=lambda each: each.first.node.depth)[:_MOST_KEYS])
    return [each for each in kept if each in nearest]


def _repeats(column: Column, other: Column) -> bool:
    """Two labels mean two things, even where their values are equal."""
    if column.label and other.label and column.label.key != other.label.key:
        return False
    pairs = [(own, theirs) for record, own in column.values.items() if (theirs := other.values.get(record))]
    is_a_caption = column.first.attribute in _CAPTIONS and not other.first.attribute
    if column.first.folded.startswith(("mailto:", "tel:")) and not other.first.attribute:
        pairs = [(_signs(own[0].partition(":")[2]), _signs(theirs[0])) for own, theirs in pairs]
    same = sum(own == theirs or (is_a_caption and len(theirs[0]) > 8 and theirs[0] in own[0]) for own, theirs in pairs)
    return same >= _MOSTLY * len(column.cells)


def _signs(address: str) -> tuple[str]:
    """The end of an email address or a phone number, however it is punctuated."""
    return ("".join(filter(str.isalnum, address))[-9:],)


def _is_inside(part: Column, whole: Column) -> bool:
    if part.first.attribute or whole.first.attribute:
        return False
    inside = sum(
        any(
            each.start <= own.start and own.end <= each.end and own.node not in each.struck
            for each in whole.cells.get(record, ())
        )
        for record, (own, *_) in part.cells.items()
    )
    return inside >= _MOSTLY * len(part.cells)
