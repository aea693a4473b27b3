"""Two fields do not read the same place."""

from collections import Counter
from collections.abc import Hashable, Mapping

from wrapsmith.learner.features.values import has_pattern_of
from wrapsmith.learner.index.names import Relevance, name_relevance
from wrapsmith.learner.index.similarity import tag_path
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit
from wrapsmith.learner.rank.laws.labels import labels_at
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import Targets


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
        if targets.shown[0].is_page:  # the same short text is all over a page, and mostly by chance
            plain = [each for each in plain if _is_parallel(each, ranking.best, targets)]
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


def _is_parallel(one: Candidate, other: Candidate, targets: Targets) -> bool:
    return tag_path(targets.of(one)[0].node) == tag_path(targets.of(other)[0].node)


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
