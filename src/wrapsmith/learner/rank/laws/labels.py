"""A value keeps to its label, its header or its section."""

from collections.abc import Hashable, Sequence
from functools import cache

from wrapsmith.learner.features.items import ItemFeatures
from wrapsmith.learner.features.locators import second_match
from wrapsmith.learner.index.labels import Label, Side
from wrapsmith.learner.index.names import Relevance, is_about
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import Targets

_NAMELESS = (Evidence.TAG, Evidence.STYLE, Evidence.SELF)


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


def under_the_named_label(ranking: Ranking, targets: Targets) -> Ranking:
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


def never_under_another_label(ranking: Ranking, targets: Targets) -> Ranking:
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


def _is_known(label: Label | None, targets: Targets) -> bool:
    """Whether an example's record has this label too, so that it cannot be the field's own reworded."""
    return (
        label is not None
        and label.span is not None
        and any(span.text == label.span.text for record in targets.shown[:2] for span in record.spans)
    )


def within_the_named_section(ranking: Ranking, targets: Targets) -> Ranking:
    """Values under a heading that names the field end at the next heading of its rank."""
    record, has_left = targets.shown[0], cache(ItemFeatures.has_left_its_section)

    def stays(candidate: Candidate) -> bool:
        describe = targets.items(candidate)
        return not any(hit.node and has_left(describe, hit.node, record) for hit in candidate.on(record).hits)

    return ranking.keeping(stays)
