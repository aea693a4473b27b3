"""Propose the candidates for a field from one example of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from wrapsmith.learner.errors import ValueNotFound
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.matches import Match, MatchFinder, likeliest_first
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.choices import chosen_at, for_the_chosen
from wrapsmith.learner.propose.cuts import splits
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.holders import holder_location
from wrapsmith.learner.propose.pairs import for_pairs
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.proposed_path import ProposedPath
from wrapsmith.learner.propose.readers import ValueReader, readers, readers_beside
from wrapsmith.learner.propose.sets import COSTS, set_paths
from wrapsmith.learner.propose.steps import attribute_step, full_path
from wrapsmith.page.text import BLOCKS, text_of
from wrapsmith.values.patterns import LINE_BREAK
from wrapsmith.wrapper.reading import as_lines
from wrapsmith.xpath.merge import merge_paths
from wrapsmith.xpath.steps import LocationPath

Shortlist = Callable[[Match, list[ValueReader]], list[ValueReader]]

_OUTSIDE = 3
_WITH_EVERY_PATH = 3  # readers
_SETS = 4  # for each place
_LONGEST_SPLIT = 6000
_HOLDERS_OF_ITEMS = ("ul", "ol", "dl", "table", "tbody")


def matches_for(finder: MatchFinder, record: IndexedRecord, *, widely: bool = False) -> list[Match]:
    """The places in the record. If none is plain, or `widely`, also the nearest around it, where a heading is."""
    found = finder.inside(record, with_copies=record.is_page)
    if not record.is_page and (widely or not any(m.is_picked and m.is_whole and not m.oddities for m in found)):
        outside = sorted(finder.around(record), key=lambda match: match.node.order > record.anchor.order)
        found = [*found, *likeliest_first(outside)[:_OUTSIDE]]
    if not found:
        raise ValueNotFound(finder.value)
    return found


def for_one_value(
    generator: PathGenerator, match: Match, record: IndexedRecord, keep: Shortlist, *, briefly: bool = False
) -> Iterator[Candidate]:
    if choice := chosen_at(match, record):
        yield from for_the_chosen(generator, choice, match, record)
        return
    here = ProposedPath(LocationPath(), Evidence.POSITION, ("beside",))
    yield from (Candidate(here, reader, match) for reader in keep(match, list(readers_beside(match, record.anchor))))
    holder = holder_location(match.node, record, generator.tests)
    paths: dict[tuple[IndexedNode, int | None], list[ProposedPath]] = {}
    likeliest = keep(match, list(readers(match, generator.tests)))
    for number, reader in enumerate(likeliest[:_WITH_EVERY_PATH] if briefly else likeliest):
        key = (reader.node, reader.start)
        if key not in paths:
            paths[key] = list(generator.paths(reader.node, record, reader.start, briefly=briefly))
        chosen = paths[key] if number < (1 if briefly else _WITH_EVERY_PATH) else _one_of_each_kind(paths[key])
        yield from (Candidate(path, reader, match, holder) for path in chosen)


def _one_of_each_kind(paths: Sequence[ProposedPath]) -> list[ProposedPath]:
    return list({(p.evidence, p.generators, p.method): p for p in reversed(paths) if not p.is_loose}.values())[::-1]


def merged(generator: PathGenerator, places: Sequence[tuple[Match, IndexedRecord]]) -> Iterator[Candidate]:
    """The first paper's method: merge the examples' full paths from their records."""
    first, record = places[0]
    if first.node.index is record.index and all(own.anchor.contains(match.node) for match, own in places):
        location = merge_paths([full_path(match.node, own.anchor) for match, own in places[:8]], COSTS)
        path = ProposedPath(
            LocationPath(location.steps, record.is_page), Evidence.POSITION, ("merged",), method="align"
        )
        own = [reader for reader in readers(first, generator.tests) if reader.node is first.node]
        yield from (Candidate(path, reader, first) for reader in own[:_WITH_EVERY_PATH])


def for_several_values(
    generator: PathGenerator, first: Match, others: Sequence[Sequence[Match]], record: IndexedRecord, keep: Shortlist
) -> Iterator[Candidate]:
    """`first` is a place of the first value, and `others` are the places of each later one."""
    group = _companions(first, others)
    if group is None:
        return
    if (choice := chosen_at(first, record, many=True)) and all(chosen_at(each, record, many=True) for each in group):
        yield from for_the_chosen(generator, choice, first, record, many=True)
        return
    if first.value.type == "pairs":
        yield from for_pairs(generator, group, record)
        return
    yield from _splits(generator, group, record)
    if len(group) > 1 and not first.is_whole and len({each.node for each in group}) == 1 and first.node.size > 2000:
        return
    seen: set[object] = set()
    for match in group[:3]:
        options = [r for r in readers(match, generator.tests) if r.node.tag not in _HOLDERS_OF_ITEMS]
        for reader in keep(match, [each for each in options if not each.options.get("join")]):
            nodes = [reader.node if each is match else _level_with(reader.node, each.node) for each in group]
            key = (tuple(nodes), reader.tail, str(reader.options))
            if key not in seen and len(seen) < _SETS:
                seen.add(key)
                yield from _of_set(generator, nodes, reader, first, record)


def _of_set(
    generator: PathGenerator, nodes: list[IndexedNode], reader: ValueReader, match: Match, record: IndexedRecord
) -> Iterator[Candidate]:
    is_one_element = len(set(nodes)) == 1 < len(nodes) and reader.tail
    paths = (
        generator.paths(reader.node, record, reader.start) if is_one_element else set_paths(generator, nodes, record)
    )
    holder = holder_location(match.node, record, generator.tests, repeated=True)
    return (Candidate(path, reader, match, holder, many=True) for path in paths)


def _level_with(model: IndexedNode, node: IndexedNode) -> IndexedNode:
    """`node` or its ancestor that is likest `model`."""
    line = list(node.ancestors_or_self())[:5]
    return min(line, key=lambda each: (each.tag != model.tag, abs(each.depth - model.depth), -each.depth))


def _companions(first: Match, others: Sequence[Sequence[Match]]) -> list[Match] | None:
    """The places of the other values that belong to the same list as `first`."""
    group = [first]
    for matches in others:
        alike = [each for each in matches if each.node.index is first.node.index and each.attribute == first.attribute]
        free = [each for each in alike if all(each.place != taken.place for taken in group)] or alike
        if not free:
            return None
        group.append(min(free, key=lambda each: _distance(group[-1], each)))
    return group


def _distance(one: Match, other: Match) -> tuple[int, ...]:
    climb = one.node.depth - one.node.common_ancestor(other.node).depth
    unlike = (one.node.tag != other.node.tag) + (one.node.depth != other.node.depth) + (one.is_cut != other.is_cut)
    return not other.is_picked, climb + unlike, other.start < one.start, abs(other.node.order - one.node.order)


def _splits(generator: PathGenerator, group: Sequence[Match], record: IndexedRecord) -> Iterator[Candidate]:
    """The values are one text, with a separator between them."""
    first = group[0]
    node = reduce(IndexedNode.common_ancestor, (each.node for each in group))
    in_pieces = all(each.is_whole for each in group)
    if node.size > _LONGEST_SPLIT or (first.attribute and node is not first.node) or (in_pieces and node.index.is_data):
        return
    blocks = [next((a for a in each.node.ancestors_or_self() if a.tag in BLOCKS), each.node) for each in group]
    if len(set(blocks)) > 1:
        if not in_pieces and not first.attribute:
            lines = ValueReader(blocks[0], "lines of paragraphs", (), {"split": LINE_BREAK})
            yield from _of_set(generator, blocks, lines, first, record)
        return
    text = as_lines(node.attributes[first.attribute] if first.attribute else text_of(node.dom))
    tail = (attribute_step(first.attribute),) if first.attribute else ()
    whole = ValueReader(node, "split elements" if in_pieces else "split text", tail, start=first.start)
    options = [keys for keys in splits(text, [each.folded for each in group]) if not in_pieces or keys["split"] != " "]
    paths = _one_of_each_kind(list(generator.paths(node, record, first.start))) if options else []
    holder = holder_location(node, record, generator.tests)
    for keys in options[:_SETS]:
        reader = replace(whole, options=keys)
        yield from (Candidate(path, reader, first, holder, many=True) for path in paths)
