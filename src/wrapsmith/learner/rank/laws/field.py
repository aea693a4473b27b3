"""The laws of one field, in their order of authority."""

import re
from collections.abc import Sequence
from itertools import islice

from wrapsmith.learner.examples import values_of
from wrapsmith.learner.index.choices import choice_at
from wrapsmith.learner.index.names import is_about, surroundings
from wrapsmith.learner.index.similarity import peers
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.choices import CHOSEN
from wrapsmith.learner.propose.pairs import names_its_table
from wrapsmith.learner.propose.variants import LAZY_IMAGE, TRIMMED_ONCE, TRIMMED_REPEATED, TRIMMED_UNSEEN
from wrapsmith.learner.rank.laws.data import by_their_keys
from wrapsmith.learner.rank.laws.labels import (
    never_under_another_label,
    under_the_named_label,
    within_the_named_section,
)
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import Targets

_AS_LIKELY = 10  # times less likely than the best, at most
_AS_SEEN = (TRIMMED_UNSEEN, TRIMMED_REPEATED, LAZY_IMAGE)
_REST_OF_A_CODE = re.compile(r"(?:[-/_][A-Z\d]+)+")


def lawful(ranking: Ranking, targets: Targets) -> Ranking:
    """A field's ranking without the candidates that break a law. The earlier law prevails."""
    ranking = ranking.keeping(lambda candidate: _reads_the_clicked_element(candidate, targets))
    ranking = ranking.keeping(lambda candidate: TRIMMED_ONCE not in candidate.variants)
    ranking = _not_by_chance(ranking)
    ranking = by_their_keys(_by_state(ranking, targets))
    if targets.field.schema.is_pairs:
        ranking = ranking.keeping(names_its_table)
    ranking = under_the_named_label(ranking, targets)
    if not targets.field.schema.many:
        ranking = never_under_another_label(_whole_codes(ranking), targets)
    else:
        ranking = within_the_named_section(ranking, targets)
    return _as_a_person_sees_it(_not_another_items(_cut_by_what_is_constant(ranking, targets), targets))


def changing_least(ranking: Ranking, before: Sequence[object]) -> Ranking:
    """Of the likely rules that obey a correction, the one that changes the fewest other records."""
    likely = [output for output, share in ranking.by_output.items() if share > ranking.probability / _AS_LIKELY]
    changes = {output: sum(ours != theirs for ours, theirs in zip(output, before, strict=True)) for output in likely}
    return ranking.keeping(lambda candidate: changes.get(ranking.outputs[candidate]) == min(changes.values()))


def _reads_the_clicked_element(candidate: Candidate, targets: Targets) -> bool:
    for record in targets.shown:
        for value in values_of(record.example, targets.field.schema.name):
            picked = value.picked
            if picked and not any(
                attribute == value.attribute and node.overlaps(picked)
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
