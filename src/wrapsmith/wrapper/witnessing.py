"""Decide a field's values: trust its rule while a witness agrees, and hold a vote only on the other records."""

from collections.abc import Sequence
from itertools import islice

from wrapsmith.values.shapes import oddness_test
from wrapsmith.wrapper.ballots import Ballot, is_last_resort, is_named, looks_odd
from wrapsmith.wrapper.columns import Column
from wrapsmith.wrapper.model import Backup, Field, Knowledge, Locator
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.recognition import Familiarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict
from wrapsmith.wrapper.voting import Election

_WITNESSES = 3  # that are asked in turn, while they give nothing


def by_rule(rule: Field, scope: Scope) -> Verdict:
    return _by(rule.locators, rule, scope)


def decide(rule: Field, knowledge: Knowledge | None, scopes: Sequence[Scope], page: Familiarity) -> list[Verdict]:
    column = Column(rule, scopes, rule.many)
    verdicts = [
        Verdict(value, "ok", "", rule) if value is not None else _by(rule.alternatives, rule, scope)
        for value, scope in zip(column.values(), scopes, strict=True)
    ]
    if knowledge is None:
        return verdicts
    empty = [number for number, verdict in enumerate(verdicts) if verdict.value is None]
    if page.is_redesigned:  # one witness may have gone astray with the rule
        doubted = [number for number, verdict in enumerate(verdicts) if verdict.value is not None]
    else:
        doubted = _unwitnessed(column, verdicts, rule, knowledge) if len(empty) < len(verdicts) else []
    if not empty and not doubted:
        return verdicts

    election = Election(rule, knowledge, page, works_here=len(empty) < len(verdicts))
    is_settled = election.works_here or page.is_as_learned
    voters = [each for each in knowledge.backups if not (is_settled and is_last_resort(each))]
    named, counting = [each for each in voters if is_named(each)], [each for each in voters if not is_named(each)]
    ballots: dict[int, list[Ballot]] = {number: [] for number in (*doubted, *empty)}
    _collect(ballots, [*doubted, *empty], named, scopes, rule.many)
    if not election.counting_may_fill:
        absent = election.absence
        for number in (number for number in empty if not ballots[number]):
            verdicts[number].reason = absent
        empty = [number for number in empty if ballots[number]]
    _collect(ballots, [*doubted, *empty], counting, scopes, rule.many)
    for number in doubted:
        verdicts[number] = election.confirm(verdicts[number], ballots[number], scopes[number])
    for number in empty:
        verdicts[number] = election.replace(ballots[number], scopes[number])
    return verdicts


def _by(locators: Sequence[Locator], rule: Field, scope: Scope) -> Verdict:
    for locator in locators:
        if (value := read(locator, scope, rule.many)) is not None:
            return Verdict(value, "ok", "", locator)
    return Verdict(None, "missing")


def _unwitnessed(column: Column, verdicts: Sequence[Verdict], rule: Field, knowledge: Knowledge) -> list[int]:
    """The records whose value is odd, or is not the one given by the first witness that gives any."""
    is_odd = (lambda value: looks_odd(value, knowledge)) if rule.many else oddness_test(knowledge.shapes)
    doubted = {number for number, each in enumerate(verdicts) if each.value is not None and is_odd(each.value)}
    witnesses = (each for each in knowledge.backups if each.evidence != knowledge.evidence and not is_last_resort(each))
    asked: Sequence[int] = range(len(verdicts))
    silent: list[int] = []
    for witness in islice(witnesses, _WITNESSES if is_named(knowledge) else 1):
        theirs = Column(witness, [column.scopes[number] for number in asked], rule.many)
        if not rule.alternatives and theirs.selects_as(column):
            return sorted(doubted)
        silent = []
        for number, value in zip(asked, theirs.values(), strict=True):
            if value != verdicts[number].value and verdicts[number].value is not None:
                silent.append(number) if value is None else doubted.add(number)
        if not (asked := silent):
            break
    return sorted(doubted.union(silent))


def _collect(
    ballots: dict[int, list[Ballot]],
    numbers: Sequence[int],
    voters: Sequence[Backup],
    scopes: Sequence[Scope],
    many: bool,
) -> None:
    asked = [scopes[number] for number in numbers]
    for voter in voters if asked else ():
        for number, value in zip(numbers, Column(voter, asked, many).values(), strict=True):
            if value is not None:
                ballots[number].append((value, voter, voter))
