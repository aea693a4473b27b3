"""Find the record on which the likely rules disagree most, and the rivals that could not be ruled out."""

from collections.abc import Iterator
from heapq import nlargest
from html import unescape
from itertools import chain, islice

from wrapsmith.learner.choose.learned import Doubt
from wrapsmith.learner.examples import as_example
from wrapsmith.learner.index.similarity import kind_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.variants import TRIMMED_REPEATED, by_shape
from wrapsmith.learner.rank.confidence import reading_of
from wrapsmith.learner.rank.model import logistic
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.records import Membership
from wrapsmith.learner.rank.values import Targets
from wrapsmith.values.patterns import token_shape
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import fold
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value

_LIKELY = 0.2  # the probability from which a rival is asked about, however sure the rule seems
_POSSIBLE = 0.01  # and that from which it is, if the rule is in doubt
_AS_LIKELY = 0.3  # that from which a rival of a sure rule for one value is saved
_IN_DOUBT = 0.6  # the confidence below which a rule is
_UNSETTLED = 0.4  # and that below which more pages are asked for
_ANSWERS = 4
_RIVALS = 2
_SPARE = 3  # doubts about a rule, since not every record can be named in a question
_FEW_PAGES = 3


def doubts_about_field(ranking: Ranking, targets: Targets, confidence: float) -> Iterator[Doubt]:
    kinds = (
        _trimmed(ranking, targets),
        _disputed(ranking, targets, confidence),
        _second_values(ranking, targets),
        _two_ways(ranking, targets),
        _rarely_found(ranking, targets),
    )
    return islice(chain(*kinds, _unchecked(ranking, targets, confidence)), _SPARE)


def _trimmed(ranking: Ranking, targets: Targets) -> Iterator[Doubt]:
    """A law has left out what looks like a badge."""
    best, name = ranking.best, targets.field.schema.name
    if best.origin and TRIMMED_REPEATED in best.variants:
        for record in (each for each in ranking.records if best.many or name not in each.example):
            if (ours := best.on(record).value) != (whole := best.origin.on(record).value):
                yield Doubt(targets.field.schema.path, record, (as_example(ours), as_example(whole)))


def _disputed(ranking: Ranking, targets: Targets, confidence: float) -> Iterator[Doubt]:
    best, schema = ranking.best, targets.field.schema
    rivals = [each for each in ranking.leaders[1:] if _spells_alike(each, best, targets)]
    disputes = []
    for record in (each for each in ranking.records if schema.many or schema.name not in each.example):
        others: dict[Value, float] = {}
        for rival in rivals:
            if _folded(value := rival.on(record).value) != _folded(best.on(record).value):
                others[value] = others.get(value, 0) + ranking.by_output[ranking.outputs[rival]]
        disputes += [(round(sum(others.values()), 6), record, others)] if others else []
    for doubt, record, others in sorted(disputes, key=lambda entry: -entry[0]):
        if doubt > (_POSSIBLE if confidence < _IN_DOUBT else _LIKELY):
            first, *rest = sorted(others, key=lambda value: -others[value])
            likely = [first, *(value for value in rest if others[value] > others[first] / 10)][: _ANSWERS - 1]
            yield Doubt(schema.path, record, tuple(map(as_example, (best.on(record).value, *likely))))


def _spells_alike(rival: Candidate, best: Candidate, targets: Targets) -> bool:
    """A typed example may match two spellings of one value, which then differ on every record to no effect."""
    return best.many or _folded(rival.on(targets.shown[0]).value) == _folded(best.on(targets.shown[0]).value)


def _rarely_found(ranking: Ranking, targets: Targets) -> Iterator[Doubt]:
    """Every example has the value and few other records do, so the rule may fit the examples by luck."""
    schema = targets.field.schema
    others = [record for record in ranking.records if not record.example]
    empty = [record for record in others if not ranking.best.on(record).hits]
    is_always_given = all(record.example.get(schema.name) for record in ranking.records if record.example)
    if len(empty) > max(0.6 * len(others), 1) and is_always_given:
        yield Doubt(schema.path, empty[0], (None,))


def _second_values(ranking: Ranking, targets: Targets) -> Iterator[Doubt]:
    """A record has two values side by side where the examples have one: two prices, or a kicker and a title."""
    best = ranking.best
    if best.many or any(best.on(record).second for record in targets.shown):
        return
    for record in ranking.records:
        _, hits, second = best.on(record)
        if (
            second
            and second.node
            and (hit := hits[0]).node
            and second.node.parent is hit.node.parent
            and not hit.attribute
        ):
            shapes = {token_shape(second.text), token_shape(hit.text)}
            is_same_kind = kind_of(second.node) == kind_of(hit.node) and not best.locator.cuts
            if second.text != hit.text and (is_same_kind or (len(shapes) == 1 and "9" in min(shapes))):
                yield Doubt(targets.field.schema.path, record, (hit.text, second.text))


def _two_ways(ranking: Ranking, targets: Targets) -> Iterator[Doubt]:
    """Two examples have the value in different places, and other records have something in both."""
    best, name = ranking.best, targets.field.schema.name
    for other in best.alternatives if len(targets.shown) == len(best.locators) else ():
        for record in (each for each in ranking.records if name not in each.example):
            ours, theirs = best.on(record).value, other.on(record).value
            if ours and theirs and _folded(ours) != _folded(theirs) and all(other.on(r).hits for r in targets.shown):
                yield Doubt(targets.field.schema.path, record, (as_example(ours), as_example(theirs)))


def _unchecked(ranking: Ranking, targets: Targets, confidence: float) -> Iterator[Doubt]:
    """The rule is in doubt, and there are too few pages for any rival to differ on."""
    record = targets.shown[0]
    if confidence < _UNSETTLED and record.is_page and len(ranking.records) < _FEW_PAGES:
        yield Doubt(targets.field.schema.path, record, (as_example(ranking.best.on(record).value),))


def _folded(value: Value) -> str | None:
    return fold(unescape("".join(value))) if value else None


def rivals_of(ranking: Ranking, targets: Targets, confidence: float) -> tuple[Locator, ...]:
    """Likely rules that read from another place, or in another way. Where one differs, it is flagged."""
    best, groups = ranking.best, dict[object, list[Candidate]]()
    if TRIMMED_REPEATED in best.variants:  # a law decided that, and a question says so
        return ()
    for each in (each for each in ranking.candidates if _spells_alike(each, best, targets)):
        place = targets.place(each)
        way = reading_of(each, targets) if place == targets.place(best) else place
        groups.setdefault((way, ranking.outputs[each]), []).append(each)
    shares = {own[0]: round(sum(map(ranking.probabilities.__getitem__, own)), 6) for own in groups.values()}
    least = _LIKELY if confidence < _IN_DOUBT or best.many else _AS_LIKELY
    likely = [each for each in shares if shares[each] > least and each is not best and not each.alternatives]
    if best.many:  # people type only the start of a list
        first = targets.shown[0]
        likely = [each for each in likely if not set(each.on(first).hits) < set(best.on(first).hits)]
    elif all(shape_of(text).startswith("date") for text in targets.examples):
        likely += by_shape(best, targets.examples)
    return tuple(each.locator for each in likely[:_RIVALS])


def doubts_about_records(ranking: Ranking, membership: Membership, confidence: float) -> Iterator[Doubt]:
    """The elements that are likeliest to have been decided wrongly."""
    taken = {node for nodes in ranking.outputs[ranking.best] if isinstance(nodes, tuple) for node in nodes}
    doubts = {
        node: logistic(-membership.odds[node] if node in taken else membership.odds[node])
        for node in membership.features
        if node in taken or taken.isdisjoint(node.ancestors_or_self())
    }
    has_only_examples = taken.isdisjoint(membership.features)
    for node in nlargest(_SPARE, doubts, key=doubts.__getitem__):
        if confidence < _IN_DOUBT or doubts[node] > 0.5 or has_only_examples:
            yield Doubt(None, IndexedRecord.at(node), (node in taken, node not in taken))
