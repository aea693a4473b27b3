"""Rules for the rows of tables of facts."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from wrapsmith.learner.index.similarity import tag_path
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.holders import holder_location
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.propose.records import union
from wrapsmith.learner.propose.sets import set_paths

_FOR_EACH_KIND = 3
_UNIONS = 30


def for_pairs(generator: PathGenerator, rows: Sequence[Match], record: IndexedRecord) -> Iterator[Candidate]:
    """One path for all the rows, or one for each kind of table. A row is read whole."""
    yield from _to(generator, rows, record)
    kinds: dict[object, list[Match]] = {}
    for row in rows:
        kinds.setdefault(tag_path(row.node), []).append(row)
    if len(kinds) > 1:
        options = [_exactly_to(generator, own, record) for own in kinds.values()]
        yield from map(union, islice(product(*options), _UNIONS))


def names_its_table(candidate: Candidate) -> bool:
    """Any row reads as a pair, so nothing else would keep out another page's other tables."""
    table = [each for each in islice(candidate.reader.node.ancestors_or_self(), 4) if each.tag != "tbody"][:3]
    return any(test.is_lasting and test.node in table for test in candidate.path.tests)


def _to(generator: PathGenerator, rows: Sequence[Match], record: IndexedRecord) -> Iterator[Candidate]:
    first = rows[0]
    reader, holder = (
        ValueReader(first.node, "element"),
        holder_location(first.node, record, generator.tests, repeated=True),
    )
    paths = set_paths(generator, [row.node for row in rows], record)
    return (Candidate(path, reader, first, holder, many=True) for path in paths)


def _exactly_to(generator: PathGenerator, rows: Sequence[Match], record: IndexedRecord) -> list[Candidate]:
    """The likeliest to last of those that select these rows, and none of another table."""
    given, tables = {row.node for row in rows}, {each for row in rows for each in row.node.same_tag}
    exact = (each for each in _to(generator, rows, record) if given <= {h.node for h in each.on(record).hits} <= tables)
    return sorted(exact, key=lambda each: (not names_its_table(each), len(each.locator.xpath)))[:_FOR_EACH_KIND]
