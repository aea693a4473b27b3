"""Match a redesigned page's lists to a wrapper: which list is the old one, and which column is each field."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import log
from statistics import fmean, median

from wrapsmith.learner.index.names import is_hidden, is_struck, names_of
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.repairing.meanings import affinity, concepts
from wrapsmith.learner.suggesting.columns import Column, Reading, columns_of
from wrapsmith.learner.suggesting.lists import is_markup
from wrapsmith.learner.suggesting.tables import ranked_options
from wrapsmith.page.links import holds_link
from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import is_specific
from wrapsmith.wrapper.model import Field, Knowledge
from wrapsmith.wrapper.reading import read

_LISTS = 5  # the likeliest of a page
_SAMPLED = 12  # records of each


def matching_list(index: PageIndex, fields: Mapping[str, Field], known: Mapping[str, Knowledge]) -> list[IndexedRecord]:
    """The list whose columns are most like the fields. Between equals, the one that the page is most likely about."""
    options = [(found, p) for found, p in ranked_options(index) if found and is_markup(found.index)][:_LISTS]
    rated = []
    for found, probability in options:
        matches = assignment(evenly(found.records, _SAMPLED), fields, known, ())
        if 2 * len(matches) > len(fields):
            rated.append((sum(likeness for _, likeness in matches.values()) + log(probability + 1e-6), found))
    return max(rated, key=lambda entry: entry[0])[1].records if rated else []


def assignment(
    records: Sequence[IndexedRecord],
    fields: Mapping[str, Field],
    known: Mapping[str, Knowledge],
    taken: Collection[tuple[IndexedRecord, str]],
) -> dict[str, tuple[Column, float]]:
    """Each field's column and their likeness, the surest first. `taken` are the folded values of other fields."""
    columns = [each for each in columns_of(records) if not each.many]
    pairs = [
        (likeness, name, column)
        for name, field in fields.items()
        if name in known and not field.fields and not field.many
        for column in columns
        if (likeness := sum(_agreements(name, field, known[name], column, len(records))))
    ]
    used = set(taken)
    matches: dict[str, tuple[Column, float]] = {}
    for likeness, name, column in sorted(pairs, key=lambda pair: -pair[0]):
        values = {(record, places[0].folded) for record, places in column.cells.items()}
        if name not in matches and 2 * len(values & used) <= len(values):
            matches[name] = column, likeness
            used |= values
    return matches


def _agreements(name: str, field: Field, knowledge: Knowledge, column: Column, count: int) -> Iterator[float]:
    """From 0 to 1 for each thing that the wrapper knows of a field. Nothing, if the column cannot be the field."""
    node, attribute, texts = column.first.node, column.first.attribute, column.texts
    was_attribute = field.xpath.rpartition("/")[2].startswith("@")
    was_link = was_attribute and holds_link(field.xpath.rpartition("@")[2])
    is_other_kind = was_attribute != bool(attribute) or was_link != holds_link(attribute or "")
    is_other_kind |= was_link and (attribute == "href") != field.xpath.endswith("href")
    fill = len(column.cells) / count
    if is_other_kind or abs(fill - knowledge.fill) > 0.5 or any(map(is_struck, node.wrappers())) or is_hidden(node):
        return
    if not was_link and 2 * sum(is_odd(text, knowledge.shapes) for text in texts) > len(texts):
        return
    yield 1 - abs(fill - knowledge.fill)
    yield fmean(shape_of(text) in knowledge.shapes for text in texts)
    lengths = sorted((median(map(len, texts)) + 2, knowledge.length + 2))
    yield lengths[0] / lengths[1]
    meanings = concepts(name, knowledge.label, field.xpath)
    names = [each.rpartition("=")[2] for wrapper in node.wrappers()[:3] for each in names_of(wrapper)]
    yield max((affinity(each, meanings) for each in names), default=0)
    yield affinity(column.label.text, meanings) if column.label else 0
    record, (place, *_) = next(iter(column.cells.items()))
    locators = [field, *filter(is_specific, knowledge.backups)]
    yield any(isinstance(value := read(each, record.scope), str) and fold(value) == place.folded for each in locators)
    yield column.variety > 1
    yield (field.cuts or "text()" in field.xpath) != (column.reading in (Reading.ELEMENT, Reading.ATTRIBUTE))
