"""The rule of a ranking, and what a wrapper knows about it."""

from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean
from typing import Any

from wrapsmith.learner.choose.backups import Voter, backups_of, voter_of
from wrapsmith.learner.choose.learned import RECORDS, Findings, LearnedField, LearnedList
from wrapsmith.learner.choose.questions import doubts_about_field, doubts_about_records, rivals_of
from wrapsmith.learner.choose.statistics import statistics_of
from wrapsmith.learner.index.labels import shown_text
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.propose.backups import nameless_records
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.guards import BY_ITS_TEXT
from wrapsmith.learner.propose.proposed_path import Guard
from wrapsmith.learner.propose.records import with_several_cells
from wrapsmith.learner.propose.variants import or_plain_text
from wrapsmith.learner.rank import laws
from wrapsmith.learner.rank.confidence import field_confidence, records_confidence
from wrapsmith.learner.rank.model import Kind, Models
from wrapsmith.learner.rank.priors import Prior
from wrapsmith.learner.rank.ranking import Output, Ranking
from wrapsmith.learner.rank.records import Membership
from wrapsmith.learner.rank.values import Targets
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field, Rule, RuleStats, saved_weight

_COUNTED_ON = 400  # records, for a field's statistics


def field_from(
    ranking: Ranking,
    spares: Sequence[Candidate],
    targets: Targets,
    records: Sequence[IndexedRecord],
    prior: Prior,
    models: Models,
    kind: Kind,
) -> LearnedField:
    best, schema = ranking.best, targets.field.schema
    outputs = {**ranking.outputs, **{each: tuple(each.on(r).value for r in ranking.records) for each in spares}}
    candidates = list(dict.fromkeys([*ranking.candidates, *outputs]))
    candidates[1:] = [each for each in candidates[1:] if not laws.finds_a_namesake(each, ranking.records)]
    if best.many and all(len(best.on(record).hits) < 2 for record in ranking.records):
        # With one value to go by, a rule for the nth element fits too, and would outvote the rule where there are more.
        candidates[1:] = [each for each in candidates[1:] if best.locator.split or not _takes_one(each)]
    voter, *others = _voters(candidates, targets, prior, kind)
    confidence = round(models.confidence[kind].probability(field_confidence(ranking, targets)), 2)
    plain, absent = or_plain_text(best), [record for record in records if record.example.get(schema.name) == []]
    rule = Field(
        **_keys(plain if plain is not best and all(plain.on(r).value is None for r in absent) else best),
        many=schema.many,
    )
    stats = RuleStats(
        **_identity(rule, voter),
        **statistics_of(best, list(dict.fromkeys([*ranking.records, *evenly(records, _COUNTED_ON)]))),
        backups=backups_of(voter, others, outputs),
        rivals=rivals_of(ranking, targets, confidence),
    )
    doubts = list(doubts_about_field(ranking, targets, confidence))
    findings = Findings(doubts, {schema.path: confidence}, notes_on(best.path.guards, f"a value of {schema.path}"))
    return LearnedField(rule, stats, [targets.of(best)[0].node], findings)


def _takes_one(candidate: Candidate) -> bool:
    predicates = (each for step in candidate.path.location.steps[-1:] for each in step.predicates)
    return any(isinstance(each, int) or each.startswith("last()") for each in predicates)


def _voters(candidates: Sequence[Candidate], targets: Targets, prior: Prior, kind: Kind) -> Iterator[Voter]:
    copies: dict[Hashable, int] = {}
    first = targets.shown[0]
    for candidate in candidates:
        evidence, copy = candidate.evidence, 1
        if candidate.on(first).hits and evidence not in (Evidence.JSON, Evidence.META):
            copy = copies.setdefault(targets.place(candidate), len(copies) + 1)
            if not candidate.many and not evidence.is_positional and laws.counts(candidate, targets):
                evidence = Evidence.POSITION
        yield voter_of(candidate, prior, kind)._replace(evidence=evidence, copy=copy)


def list_from(
    ranking: Ranking,
    membership: Membership,
    fields: dict[str, LearnedField],
    records: list[IndexedRecord],
    prior: Prior,
    models: Models,
) -> LearnedList:
    anchors = [record.anchor for record in records]
    outputs = {**ranking.outputs, **_nameless(ranking, anchors)}
    safe = {each: with_several_cells(each, anchors) for each in dict.fromkeys([*ranking.candidates, *outputs])}
    voter, *others = (voter_of(each, prior, Kind.RECORDS)._replace(candidate=own) for each, own in safe.items())
    keys = _keys(voter.candidate)
    stats = RuleStats(
        **_identity(Rule(**keys), voter),
        fill=round(fmean(map(bool, ranking.outputs[ranking.best])), 2),
        seen=len(ranking.records),
        count=round(len(records) / max(sum(map(bool, ranking.outputs[ranking.best])), 1)),
        backups=backups_of(voter, others, {own: outputs[each] for each, own in safe.items()}),
    )
    confidence = round(models.confidence[Kind.RECORDS].probability(records_confidence(ranking, membership)), 2)
    path = prior.field.schema.path
    doubts = [] if path else list(doubts_about_records(ranking, membership, confidence))
    findings = Findings(doubts, {path or RECORDS: confidence}, notes_on(ranking.best.path.guards, "a record"))
    return LearnedList(keys, stats, fields, records, findings)


def _nameless(ranking: Ranking, anchors: Sequence[IndexedNode]) -> dict[Candidate, Output]:
    """The plainest of those that finds just the records of the first page."""
    for each in nameless_records(ranking.best, anchors) if anchors else ():
        output = tuple(page.index.find_all(each.select(page)) or None for page in ranking.records)
        if output[0] == ranking.outputs[ranking.best][0]:
            return {each: output}
    return {}


def notes_on(guards: Sequence[Guard], what: str) -> list[str]:
    tests = [guard.predicate for guard in guards if guard.kind == BY_ITS_TEXT]
    return [
        f"Only its text tells what is not {what} from what is, so it is left out by that text: {test}" for test in tests
    ]


def notes_on_unmarked(nodes: Sequence[IndexedNode]) -> list[str]:
    return [
        f"What differs from the examples as the marked record does is left out too: {len(nodes)} more, such as "
        f"{quoted(shown_text(node), 60)}. To keep them, add one as an example."
        for node in nodes[:1]
    ]


def _keys(candidate: Candidate) -> dict[str, Any]:
    return {**candidate.locator.keys(), "alternatives": candidate.locators[1:]}


def _identity(rule: Rule, voter: Voter) -> dict[str, Any]:
    return {
        "xpath": rule.xpath,
        "checksum": rule.checksum,
        "evidence": voter.saved_evidence,
        "weight": saved_weight(rule, voter.weight),
        "label": voter.candidate.label,
    }
