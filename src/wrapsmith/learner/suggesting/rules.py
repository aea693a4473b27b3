"""Rules and backups for records and columns that are already known.

Every record is an example, so no model need judge what a locator finds: it is right if it gives the column.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

from wrapsmith.learner.choose.backups import Voter, backups_of, voter_of
from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.choose.statistics import profile_in
from wrapsmith.learner.examples import ExampleValue, FieldSchema
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.index.labels import Labels
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.propose import variants
from wrapsmith.learner.propose.candidates import Candidate, Hit, Result
from wrapsmith.learner.propose.fields import for_one_value, for_several_values
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.propose.records import for_records, with_several_cells
from wrapsmith.learner.rank.model import Kind
from wrapsmith.learner.rank.priors import Prior, in_turns
from wrapsmith.learner.rank.ranking import Output
from wrapsmith.learner.suggesting.columns import Column, Place
from wrapsmith.learner.suggesting.lists import Nodes, RepeatedSet
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.columns import Column as ColumnReader
from wrapsmith.wrapper.model import Field, Locator, Rule, RuleStats, saved_weight
from wrapsmith.wrapper.reading import locate, read

_RIGHT = 6  # locators: a rule and its backups
_ENOUGH = 3
_TRIED = 30
_READERS = 3
_MENDED = 2
_NEARLY = 0.9  # of a column's values, or of a list's records


def records_rule(context: LearnContext, found: RepeatedSet, pages: Sequence[IndexedRecord]) -> LearnedList | None:
    """With the records that it finds on all the pages, and as yet no fields."""
    page, wanted, schema = pages[0], found.nodes, FieldSchema("", "")
    labels = Labels((), ())
    generator = PathGenerator(context.tests, labels, "")
    prior = Prior(context.models.locator[Kind.RECORDS], FieldView(schema, labels, (), {}), ())
    known = list(dict.fromkeys([*evenly(wanted, 3), wanted[-1]]))
    hypothesis = RecordHypothesis([(page, node, {}) for node in known], [], found.is_spread)

    members: dict[Candidate, Nodes] = {}
    for candidate in _in_order(for_records(generator, hypothesis, known, page), prior):
        members[candidate] = page.index.find_all(candidate.select(page))
        if sum(nodes == wanted for nodes in members.values()) == _RIGHT:
            break
    if wanted not in members.values():
        members |= {each: page.index.find_all(each.select(page)) for each in _guarded(context, members, wanted)}
    own = set(wanted)
    nearness = {nodes: len(own.intersection(nodes)) / len(own.union(nodes)) for nodes in set(members.values())}
    nearest = max(
        members.values(),
        key=lambda nodes: (own.issubset(nodes) and nearness[nodes] >= _NEARLY, nearness[nodes]),
        default=(),
    )
    if nearness.get(nearest, 0) < _NEARLY:
        return None
    right = sorted((each for each in members if members[each] == nearest), key=lambda each: -prior.score(each))
    outputs = {each: (nearest, *(p.index.find_all(each.select(p)) or None for p in pages[1:])) for each in right}
    right.sort(key=lambda each: outputs[each].count(None))
    safe = {each: with_several_cells(each, nearest) for each in right}
    voters = [voter_of(each, prior, Kind.RECORDS)._replace(candidate=safe[each]) for each in right]
    keys = voters[0].candidate.locator.keys()
    records = [
        IndexedRecord(scope, node, {})
        for each, nodes in zip(pages, outputs[right[0]], strict=True)
        if nodes
        for node, scope in zip(nodes, each.scope.records([n.dom for n in nodes], spread=found.is_spread), strict=True)
    ]
    stats = _rule_stats(Rule(**keys), voters, {safe[each]: outputs[each] for each in right}, count=len(nearest))
    return LearnedList(keys, stats, {}, records, Findings([], {}))


def _guarded(context: LearnContext, members: dict[Candidate, Nodes], wanted: Nodes) -> Iterator[Candidate]:
    """Those that select the fewest other elements, with predicates that drop them."""
    own = set(wanted)
    for nodes in sorted((each for each in dict.fromkeys(members.values()) if own.issubset(each)), key=len)[:2]:
        found = guards(wanted, [node for node in nodes if node not in own], context.tests)
        leading, trailing = nodes.index(wanted[0]), len(nodes) - 1 - nodes.index(wanted[-1])
        is_at_the_ends = leading + trailing == len(nodes) - len(wanted) and leading < 3 and not trailing
        for candidate in islice((each for each in members if members[each] == nodes), 4):
            paths = [candidate.path.guarded(found), variants.narrowed(candidate.path, leading * is_at_the_ends, 0)]
            yield from (candidate.varied("guarded", path=path) for path in paths if path)


class ColumnRules:
    """Makes the rule for each column of some records, which are a sample of those that are `listed`."""

    def __init__(
        self, context: LearnContext, records: Sequence[IndexedRecord], listed: Sequence[IndexedRecord]
    ) -> None:
        self._context, self._records, self._anchors = context, records, {record.anchor for record in listed}
        sampled = set(records)
        self._others = [record.scope for record in listed if record not in sampled]
        self._labels = Labels((record.spans for record in evenly(records, 12)), ())
        self._is_right: dict[Hashable, bool] = {}

    def field(self, name: str, column: Column) -> LearnedField | None:
        """`None` if no locator gives the column."""
        kind = Kind.SEVERAL if column.many else Kind.PAGE if self._records[0].is_page else Kind.RECORD
        view = FieldView(FieldSchema(name, name, column.many), self._labels, (), {})
        prior = Prior(self._context.models.locator[kind], view, list(column.cells)[:1])
        for widely in (False, True):
            proposed, right = [], []
            for candidate in _in_order(self._proposed(name, column, prior, widely), prior):
                proposed.append(candidate)
                right += [candidate] * self._gives(candidate, column)
                if len(right) == _RIGHT:
                    break
            if len(right) >= _ENOUGH:
                break
        right.sort(key=lambda each: -prior.score(each))
        if not right and not (right := self._mended(proposed, column)):
            return None
        best = right[0]
        given = tuple(best.on(record).value for record in self._records)
        others = ColumnReader(best.locator, self._others, column.many).values()  # or their shapes would be odd
        texts = [text for value in (*given, *others) if value for text in several(value)]
        rule = Field(**best.locator.keys(), alternatives=best.locators[1:], many=column.many)
        stats = _rule_stats(
            rule,
            [voter_of(each, prior, kind) for each in right],
            dict.fromkeys(right, given),
            shapes=tuple(sorted(set(map(shape_of, set(texts))))),
            count=round(median(len(value) for value in given if value)) if column.many else 0,
            length=round(median(map(len, texts))),
            profile=profile_in(best, self._records),
        )
        return LearnedField(rule, stats, [column.first.node], Findings([], {}))

    def _proposed(self, name: str, column: Column, prior: Prior, widely: bool) -> Iterator[Candidate]:
        """From one record, read in the plainest way. `widely` adds other readers, and a record of another build."""
        generator = PathGenerator(self._context.tests, self._labels, name, self._anchors)
        ways: dict[object, IndexedRecord] = {}
        for record, places in sorted(column.cells.items(), key=lambda cell: (-len(cell[1]), not cell[1][0].struck)):
            place = places[0]
            ways.setdefault(
                (place.node.depth - record.anchor.depth, place.attribute, record.contains(place.node)), record
            )

        def likeliest(match: Match, readers: list[ValueReader]) -> list[ValueReader]:
            ordered = in_turns(readers, lambda each: prior.of_reader(each, match), lambda e: (e.kind, *e.options))
            own = [each for each in readers[:1] if match.is_whole]
            return list(dict.fromkeys([*own, *ordered]))[: (_READERS if widely else 2) - match.is_whole]

        for record in islice(ways.values(), 1 + widely):
            first, *others = (_match(name, place) for place in column.cells[record][:4])
            prior.of_match(first, record, [first])
            if column.many:
                yield from for_several_values(generator, first, [[each] for each in others], record, likeliest)
            else:
                yield from for_one_value(generator, first, record, likeliest)

    def _gives(self, candidate: Candidate, column: Column) -> bool:
        """Most locators select the same nodes, so those are read once in each way."""
        locator, reading = candidate.locator, (column, str(candidate.reader.options), candidate.reader.image)
        for record in self._records:
            key = (reading, record, *locate(locator, record.scope))
            if key not in self._is_right:
                self._is_right[key] = _folded(read(locator, record.scope, column.many)) == column.values.get(record, ())
            if not self._is_right[key]:
                return False
        return True

    def _mended(self, proposed: Sequence[Candidate], column: Column) -> list[Candidate]:
        """With a guard or an alternative. Failing that, one that differs in few records, and loses no value."""
        records, tests = self._records, self._context.tests

        def is_right(record: IndexedRecord, result: Result) -> bool:
            return _folded(result.value) == column.values.get(record, ())

        def is_wrong(record: IndexedRecord, hit: Hit) -> bool:
            return fold(hit.text) not in column.values.get(record, ())

        right = {each: sum(is_right(r, each.on(r)) for r in records) for each in proposed[: _TRIED // 3]}
        pool = sorted(right, key=lambda each: -right[each])
        for base in pool[:_MENDED] if len(column.cells) > 1 else ():
            mended = chain(
                variants.guarded(base, records, is_wrong, tests),
                variants.completed(base, pool, records, is_right, tests),
            )
            for variant in mended:
                if all(is_right(record, variant.on(record)) for record in records):
                    return [variant]
        near = [each for each in pool if len(records) - right[each] <= (1 - _NEARLY) * len(column.cells) + 1e-9]
        return [each for each in near if all(each.on(record).value for record in column.cells)][:1]


def _folded(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return () if value is None else (fold(value),) if isinstance(value, str) else tuple(map(fold, value))


def _match(name: str, place: Place) -> Match:
    node, text = place.node, place.text
    value = ExampleValue(name, text, node.index)
    is_whole = place.attribute is not None or len(place.folded) == node.size
    return Match(value, node, place.folded, text, place.start, place.attribute, is_whole, place.struck)


def _in_order(candidates: Iterable[Candidate], prior: Prior) -> Iterator[Candidate]:
    """The likeliest few, each once. Writing out a locator is slow, so it waits until the candidate is wanted."""
    seen: set[Locator] = set()
    for candidate in in_turns(candidates, prior.estimate, lambda each: each.evidence):
        if len(seen) == _TRIED:
            return
        if candidate.locator not in seen:
            seen.add(candidate.locator)
            yield candidate


def _rule_stats(rule: Rule, voters: Sequence[Voter], outputs: dict[Candidate, Output], **of_values: Any) -> RuleStats:
    best, *others = voters
    given = outputs[best.candidate]
    return RuleStats(
        xpath=rule.xpath,
        checksum=rule.checksum,
        evidence=best.saved_evidence,
        weight=saved_weight(rule, best.weight),
        label=best.candidate.label,
        fill=round(sum(value is not None for value in given) / len(given), 2),
        seen=len(given),
        backups=backups_of(best, others, outputs),
        **of_values,
    )
