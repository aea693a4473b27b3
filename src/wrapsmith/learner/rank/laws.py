"""What a page shows so plainly that no score may overrule it. docs/learning.md states each law."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import islice

from wrapsmith.learner.examples import values_of
from wrapsmith.learner.features import Features
from wrapsmith.learner.features.locators import second_match
from wrapsmith.learner.features.membership import Contents
from wrapsmith.learner.features.values import has_pattern_of
from wrapsmith.learner.index.choices import choice_at
from wrapsmith.learner.index.labels import Label, Side
from wrapsmith.learner.index.names import Relevance, is_about, is_hidden, name_relevance, names_of, surroundings
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.rows import is_sum, may_be_header
from wrapsmith.learner.index.similarity import build_of, cousins, peers, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.placements import Relation
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit
from wrapsmith.learner.propose.choices import CHOSEN
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.pairs import names_its_table
from wrapsmith.learner.propose.variants import LAZY_IMAGE, TRIMMED_ONCE, TRIMMED_REPEATED, TRIMMED_UNSEEN
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import Targets
from wrapsmith.xpath.steps import ANYWHERE, Step

_AS_LIKELY = 10  # times less likely than the best, at most
_AS_SEEN = (TRIMMED_UNSEEN, TRIMMED_REPEATED, LAZY_IMAGE)
_REST_OF_A_CODE = re.compile(r"(?:[-/_][A-Z\d]+)+")
_NAMELESS = (Evidence.TAG, Evidence.STYLE, Evidence.SELF)


class LikeSiblings:
    """Siblings that are built like the examples are records, whatever their words, their place or an extra class."""

    def __init__(self, hypothesis: RecordHypothesis, fields: Sequence[str]) -> None:
        self._hypothesis, self._fields = hypothesis, fields
        self._parents = {node.parent for node in hypothesis.nodes}
        self._names = frozenset.intersection(*map(names_of, hypothesis.nodes))
        self._parts = frozenset().union(*map(build_of, hypothesis.nodes))
        parts = {(part.tag, build_of(part)) for part in hypothesis.parts if part.parent in self._parents}
        self._builds = {(node.tag, build_of(node)) for node in hypothesis.nodes} - parts

    def lacks_parts(self, node: IndexedNode) -> bool:
        """Whether it has nothing that no example has, and only lacks some of what they have."""
        model, build = self._hypothesis.nodes[0], build_of(node)
        is_alike = node.tag == model.tag and names_of(node) == self._names and not self._hypothesis.is_spread
        return is_alike and bool(node.children) and build <= self._parts and (node.tag, build) not in self._builds

    def is_an_insert(self, node: IndexedNode, contents: Contents) -> bool:
        """Whether it differs as an advert does: it has parts that no example has, and few of the fields."""
        share = contents.found + contents.found_by_rivals
        return share < 0.5 and not contents.optional and not build_of(node) <= self._parts

    def is_boxed(self, node: IndexedNode) -> bool:
        """Whether it is built like the examples, and stands among them alone in a box that marks no advert."""
        box = node.parent
        if box is None or box.parent not in self._parents or len(box.children) > 1 or "aside" in surroundings(box):
            return False
        return (node.tag, build_of(node)) in self._builds and names_of(node) == self._names and not is_hidden(box)

    def __contains__(self, node: IndexedNode) -> bool:
        if node.parent not in self._parents or not (
            (node.tag, build_of(node)) in self._builds or self.lacks_parts(node)
        ):
            return False
        is_shown = not is_hidden(node) or any(map(is_hidden, self._hypothesis.nodes))
        return self._names <= names_of(node) and is_shown and not may_be_header(node, self._fields) and not is_sum(node)


def is_only_a_part(hypothesis: RecordHypothesis, whole: RecordHypothesis, features: Features) -> bool:
    """An element that holds all of one record's values, and no second record, is the record. `features` are its own."""
    outer = whole.nodes[0]
    if not features["every value is inside"] or features["cousins hold several items"] or len(cousins(outer)) < 3:
        return False
    is_inside = all(
        ours is not its and its.contains(ours) for ours, its in zip(hypothesis.nodes, whole.nodes, strict=True)
    )
    is_a_table = any(
        each.tag == "table" for each in (outer, outer.parent, *hypothesis.nodes[0].path_from(outer)) if each
    )
    lacks_a_value = any(each.relation is not Relation.INSIDE for each in hypothesis.placements[0])
    return is_inside and lacks_a_value and not is_a_table and outer.tag != "tr" and len(whole.placements[0]) > 2


def like_the_rejected(
    rejected: Sequence[IndexedNode],
    nodes: Collection[IndexedNode],
    examples: Sequence[IndexedNode],
    is_elsewhere: Callable[[IndexedNode], bool],
) -> set[IndexedNode]:
    """Rejecting a record rejects those that differ from the examples in the same way, unless most of the list does."""

    def differences(node: IndexedNode) -> frozenset[object]:
        marks = (
            (names_of(node) - names) | (build_of(node) - parts) | {("lacks", each) for each in core - build_of(node)}
        )
        return frozenset(marks or [node.parent] * is_elsewhere(node))

    names, parts = (frozenset().union(*map(describe, examples)) for describe in (names_of, build_of))
    core, found = frozenset.intersection(*map(build_of, examples)), set[IndexedNode]()
    for model in rejected:
        if own := differences(model):
            others = [node for node in nodes if tag_path(node) == tag_path(model)]
            alike = {node for node in others if differences(node) == own}
            found |= alike if all(map(is_elsewhere, alike)) or 2 * len(alike) <= len(others) else set()
    return found - set(examples)


def not_by_their_parts(ranking: Ranking) -> Ranking:
    """A part that every record so far has may be optional, so a rule asks for one only if no other does as well."""
    by_parts = (Evidence.CONTENT, Evidence.STRUCTURE)
    others = {
        ranking.outputs[c] for c in ranking.candidates if c.evidence not in by_parts and not c.evidence.is_positional
    }
    return ranking.keeping(lambda each: each.evidence not in by_parts or ranking.outputs[each] not in others)


def lawful(ranking: Ranking, targets: Targets) -> Ranking:
    """A field's ranking without the candidates that break a law. The earlier law prevails."""
    ranking = ranking.keeping(lambda candidate: _reads_the_clicked_element(candidate, targets))
    ranking = ranking.keeping(lambda candidate: TRIMMED_ONCE not in candidate.variants)
    ranking = _not_by_chance(ranking)
    ranking = by_their_keys(_by_state(ranking, targets))
    if targets.field.schema.is_pairs:
        ranking = ranking.keeping(names_its_table)
    ranking = _under_the_named_label(ranking, targets)
    if not targets.field.schema.many:
        ranking = _never_under_another_label(_whole_codes(ranking), targets)
    else:
        ranking = _within_the_named_section(ranking, targets)
    return _as_a_person_sees_it(_not_another_items(_cut_by_what_is_constant(ranking, targets), targets))


def _as_a_person_sees_it(ranking: Ranking) -> Ranking:
    """Text that is struck out, hidden or a repeated badge is left out of a value, and a placeholder is no image."""
    best = ranking.outputs[ranking.best]
    for each in ranking.candidates:
        own = ranking.outputs[each]
        if each.origin and ranking.outputs.get(each.origin) == best != own and each.variants[-1] in _AS_SEEN:
            changed = [old for old, new in zip(best, own, strict=True) if old != new]
            is_placeholder = all(old is None or best.count(old) > 1 for old in changed)
            if own.count(None) <= best.count(None) and (each.variants[-1] != LAZY_IMAGE or is_placeholder):
                return ranking.keeping(lambda candidate, own=own: ranking.outputs[candidate] == own)  # type: ignore[misc]
    return ranking


def _not_another_items(ranking: Ranking, targets: Targets) -> Ranking:
    """On a page without the value, a rule that also matches in a list of other things would take one of theirs."""

    def strays(candidate: Candidate) -> bool:
        _, hits, second = candidate.on(targets.shown[0])
        own = hits[0].node
        if not targets.shown[0].is_page or second is None or second.node is None or own is None:
            return False
        above = (each for each in islice(second.node.ancestors_or_self(), 1, 5) if not each.contains(own))
        return "aside" in surroundings(second.node) or any(each.children[1:] and peers(each) for each in above)

    safe = {ranking.outputs[c] for c in ranking.candidates if not strays(c) and not c.counts and not c.holder}
    return ranking.keeping(lambda candidate: ranking.outputs[candidate] not in safe or not strays(candidate))


def _reads_the_clicked_element(candidate: Candidate, targets: Targets) -> bool:
    for record in targets.shown:
        for value in values_of(record.example, targets.field.schema.name):
            picked = value.picked
            if picked and not any(
                attribute == value.attribute and (node.contains(picked) or picked.contains(node))
                for node, _, attribute in candidate.on(record).hits
                if node
            ):
                return False
    return True


def _not_by_chance(ranking: Ranking) -> Ranking:
    """A value that the page shows is not cut out of an attribute or a script, where any short text turns up."""
    if not any(each.match and each.match.is_text and not each.match.is_cut for each in ranking.candidates):
        return ranking
    return ranking.keeping(lambda each: each.match is None or each.match.is_text or not each.match.is_cut or each.many)


def _by_state(ranking: Ranking, targets: Targets) -> Ranking:
    """The chosen option is read by its state, and never by its position or its own attributes."""
    if not any(CHOSEN in each.path.generators for each in ranking.candidates):
        return ranking

    def is_lawful(candidate: Candidate) -> bool:
        record, node, text = targets.of(candidate)[0]
        return CHOSEN in candidate.path.generators or choice_at(node, node.start_of(text), record.anchor) is None

    return ranking.keeping(is_lawful)


def by_their_keys(ranking: Ranking) -> Ranking:
    """In data, a value is read by the whole path of its keys, wherever that gives as much as a search for the last."""
    exact = {ranking.outputs[each] for each in ranking.candidates if _is_by_keys(each)}
    return ranking.keeping(lambda each: not _searches_for_a_key(each) or ranking.outputs[each] not in exact)


def takes_every_item(candidate: Candidate, examples: Sequence[IndexedNode]) -> bool:
    """In data, every item of the examples' array is a record, whichever keys it has. So is every entry of their map."""
    path, first = candidate.path, examples[0]
    is_mixed_xml = len({each.tag for each in examples}) > 1 and "key" not in first.attributes
    if not first.index.is_data or is_mixed_xml:
        return True
    if path.guards or path.union or path.evidence in (Evidence.STRUCTURE, Evidence.CONTENT):
        return False
    is_map = len({each.attributes.get("key") for each in examples}) > 1
    return (path.route.steps[-1:] == (Step("*"),)) == is_map


def finds_a_namesake(candidate: Candidate, records: Sequence[IndexedRecord]) -> bool:
    """Whether it searches for a key that occurs twice, so that it would take the other where the value is absent."""
    return _searches_for_a_key(candidate) and any(candidate.on(record).second for record in records)


def _is_by_keys(candidate: Candidate) -> bool:
    steps = candidate.path.route.steps
    return candidate.reader.node.index.is_data and all(step.axis == "child" and _is_bare(step) for step in steps)


def _is_bare(step: Step) -> bool:
    """A name with a prefix is written as a test."""
    return all(str(predicate).startswith("name()=") for predicate in step.predicates)


def _searches_for_a_key(candidate: Candidate) -> bool:
    """The layers above a page's JSON and Next.js's data differ between pages, so there a search may be better."""
    holder, steps = candidate.holder, candidate.path.route.steps
    is_fixed = candidate.reader.node.index.is_data and (holder is None or holder.steps[-1][1] == "js")
    is_records = candidate.match is None
    is_search = ANYWHERE in steps and all(map(_is_bare, steps))
    return is_fixed and (not _is_by_keys(candidate) if is_records else is_search)


def labels_at(candidates: Sequence[Candidate], targets: Targets) -> dict[Hashable, Label]:
    """By the place of the first example, the label or header that it has there."""
    labels: dict[Hashable, Label] = {}
    for candidate in candidates:
        record, node, _ = targets.of(candidate)[0]
        is_text = candidate.on(record).hits[0].attribute is None
        label = targets.field.label_of(node, targets.start(candidate), record) if is_text else None
        header = candidate.path.label if candidate.path.label and candidate.path.label.side is Side.HEADER else None
        if own := label or header:
            labels.setdefault(targets.place(candidate), own)
    return labels


def _under_the_named_label(ranking: Ranking, targets: Targets) -> Ranking:
    """A field's name that matches a header or a label settles which of several equal values was meant."""
    labels, name = labels_at(ranking.candidates, targets), targets.field.schema.name
    best = max((label.relevance(name) for label in labels.values()), default=Relevance.NONE)
    if best < Relevance.ALL_WORDS:
        return ranking
    return ranking.keeping(lambda each: (own := labels.get(targets.place(each))) is None or own.relevance(name) == best)


def counts(candidate: Candidate, targets: Targets) -> bool:
    """Whether it tells the value from its neighbours only by their order."""
    if candidate.evidence is Evidence.LABEL or (candidate.holder and candidate.holder.is_data):
        return False
    seconds = {second_match(candidate, record) for record in targets.shown[:3]}
    is_unnamed = candidate.evidence is Evidence.TAG and bool(seconds - {None, "a copy"})
    is_unnamed |= candidate.evidence in _NAMELESS and own_label(candidate, targets) is not None
    return (
        candidate.evidence.is_positional or candidate.counts or is_unnamed or not seconds.isdisjoint(("a peer", "near"))
    )


def own_label(candidate: Candidate, targets: Targets) -> Label | None:
    """The label that the page marks, and that every example has."""
    labels = targets.values(candidate).labels if not candidate.on(targets.shown[0]).hits[0].attribute else []
    if not labels or not all(label.is_marked and label.is_worded_like(labels[0]) for label in labels):
        return None
    is_constant = len(labels) > 1 or targets.shown[0].is_page or targets.field.labels.constancy(labels[0]) != 0
    return labels[0] if is_constant or is_about(labels[0].text, targets.field.schema.name) else None


def _never_under_another_label(ranking: Ranking, targets: Targets) -> Ranking:
    """A rule that counts does not keep to a label, and one that names its element may have chosen too common a name."""
    labelled = {each: ranking.outputs[each] for each in ranking.candidates if each.evidence is Evidence.LABEL}
    places = set(map(targets.place, labelled))
    # Text that stands before the value on several taught pages is its label, however it is marked up.
    before = (each for each in labelled if each.path.label and each.path.label.side is Side.BEFORE)
    proven = set(map(targets.place, before)) if len(targets.shown) > 1 and targets.shown[0].is_page else set()
    icons = {targets.place(each) for each in ranking.candidates if each.evidence is Evidence.ICON}

    def keeps_to_its_label(candidate: Candidate) -> bool:
        if targets.place(candidate) in icons and candidate.evidence is not Evidence.ICON and counts(candidate, targets):
            return False
        if candidate.evidence is Evidence.POSITION_FROM_LABEL and targets.place(candidate) in places:
            return False
        if targets.place(candidate) in proven and counts(candidate, targets):
            return False
        if targets.place(candidate) not in places or not own_label(candidate, targets):
            return True
        is_counted = counts(candidate, targets)
        if is_counted and ranking.outputs[candidate] in labelled.values():
            return False
        hits = ((record, hit) for record in ranking.records for hit in candidate.on(record).hits[:1])
        describe = targets.values(candidate)
        others = ((record, hit) for record, hit in hits if describe.label_relation(record, hit) == "other")
        return not any(
            is_counted or _is_known(describe.label_of(r, hit.node, hit.text), targets) for r, hit in others if hit.node
        )

    return ranking.keeping(keeps_to_its_label)


def _within_the_named_section(ranking: Ranking, targets: Targets) -> Ranking:
    """Values under a heading that names the field end at the next heading of its rank."""

    def stays(candidate: Candidate) -> bool:
        record, describe = targets.shown[0], targets.items(candidate)
        return not any(
            hit.node and describe.has_left_its_section(hit.node, record) for hit in candidate.on(record).hits
        )

    return ranking.keeping(stays)


def _whole_codes(ranking: Ranking) -> Ranking:
    """A cut does not end inside a code, such as `12-B`, which another rule reads whole."""

    def is_whole(candidate: Candidate) -> bool:
        pairs = (pair for output in ranking.by_output for pair in zip(ranking.outputs[candidate], output, strict=True))
        return not candidate.locator.cuts or not any(
            isinstance(part, str)
            and isinstance(whole, str)
            and whole.startswith(part)
            and _REST_OF_A_CODE.fullmatch(whole, len(part))
            for part, whole in pairs
        )

    return ranking.keeping(is_whole)


def _is_known(label: Label | None, targets: Targets) -> bool:
    """Whether an example's record has this label too, so that it cannot be the field's own reworded."""
    return (
        label is not None
        and label.span is not None
        and any(span.text == label.span.text for record in targets.shown[:2] for span in record.spans)
    )


def _cut_by_what_is_constant(ranking: Ranking, targets: Targets) -> Ranking:
    """A cut is made by a constant label, else by shape or separator, and never by words that vary between records."""
    wordless = {targets.place(each) for each in ranking.candidates if not each.reader.words}

    def is_constant(candidate: Candidate) -> bool:
        words = candidate.reader.words
        if words is None or targets.place(candidate) not in wordless or len(targets.shown) > 1:
            return True
        others = [record for record in ranking.records if record not in targets.shown and candidate.select(record)]
        is_label = bool(re.search("[:：]", words)) or is_about(words, targets.field.schema.name)
        return is_label or (any(candidate.on(record).hits for record in others) if others else words.islower())

    return ranking.keeping(is_constant)


def changing_least(ranking: Ranking, before: Sequence[object]) -> Ranking:
    """Of the likely rules that obey a correction, the one that changes the fewest other records."""
    likely = [output for output, share in ranking.by_output.items() if share > ranking.probability / _AS_LIKELY]
    changes = {output: sum(ours != theirs for ours, theirs in zip(output, before, strict=True)) for output in likely}
    return ranking.keeping(lambda candidate: changes.get(ranking.outputs[candidate]) == min(changes.values()))


def in_their_own_places(fields: Mapping[str, tuple[Ranking, Targets]]) -> dict[str, Ranking]:
    """Two fields share a node only if nothing else fits. One that is named for its label chooses first."""

    def relevance(name: str) -> Relevance:
        ranking, targets = fields[name]
        label = labels_at([ranking.best], targets).get(targets.place(ranking.best))
        return label.relevance(name) if label else Relevance.NONE

    taken: set[tuple[IndexedRecord, Hashable, str]] = set()
    settled = {}
    for name in sorted(fields, key=lambda name: -relevance(name)):
        ranking, targets = fields[name]

        def place(candidate: Candidate, targets: Targets = targets) -> tuple[IndexedRecord, Hashable, str]:
            return targets.shown[0], targets.place(candidate), targets.of(candidate)[0].text

        is_a_twin = sum(other.examples == targets.examples for _, other in fields.values()) > 1
        is_named = relevance(name) or name_relevance(targets.of(ranking.best)[0].node, name)
        plain = [
            c for c in ranking.candidates if place(c) not in taken and c.match and c.match.is_text and c.match.is_whole
        ]
        if is_a_twin and plain and not is_named:  # people name fields in the page's order
            first = place(min(plain, key=targets.start))
            ranking = ranking.keeping([each for each in plain if place(each) == first].__contains__)
        elif place(ranking.best) in taken:
            free = [each for each in ranking.candidates if place(each) not in taken]
            is_plain = any(each.match and not each.match.oddities for each in free)
            ranking = ranking.keeping(free.__contains__) if is_plain else ranking
        taken.add(place(ranking.best))
        settled[name] = ranking
    return _apart_elsewhere({name: (settled[name], targets) for name, (_, targets) in fields.items()})


def _apart_elsewhere(fields: Mapping[str, tuple[Ranking, Targets]]) -> dict[str, Ranking]:
    """Where two fields meet in a record with no example, the one whose examples are less like that value gives way."""
    settled = {name: ranking for name, (ranking, _) in fields.items()}

    def taken(candidate: Candidate, ranking: Ranking) -> list[tuple[IndexedRecord, Hit]]:
        return [(record, hit) for record in ranking.records for hit in candidate.on(record).hits[:1]]

    claims = Counter(each for ranking in settled.values() for each in taken(ranking.best, ranking))
    options = []
    for name, (ranking, targets) in fields.items():
        shared = {record: hit for record, hit in taken(ranking.best, ranking) if claims[record, hit] > 1}
        if shared and not targets.field.schema.many and not any(record.example for record in shared):
            best = ranking.outputs[ranking.best]
            free = [
                each
                for each in ranking.candidates
                if all(
                    (a != b) == (r in shared)
                    for r, a, b in zip(ranking.records, ranking.outputs[each], best, strict=True)
                )
            ]
            is_like = all(has_pattern_of(hit.text, targets.examples) for hit in shared.values())
            options += [(is_like, -round(ranking.probabilities[free[0]], 6), name, shared, free)] if free else []
    for _, _, name, shared, free in sorted(options, key=lambda option: option[:2]):
        if all(claims[each] > 1 for each in shared.items()):
            claims.subtract(list(shared.items()))
            settled[name] = settled[name].keeping(free.__contains__)
    return settled
