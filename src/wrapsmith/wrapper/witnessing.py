"""Decide a field's values: trust its rule while a witness agrees, and hold a vote only on the other records."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from wrapsmith.values.shapes import oddness_test
from wrapsmith.values.text import fold, quoted
from wrapsmith.wrapper.ballots import Ballot, Found, is_last_resort, is_named, is_specific, looks_odd
from wrapsmith.wrapper.columns import Column
from wrapsmith.wrapper.first_release import FirstReleaseElection, HandWeighted
from wrapsmith.wrapper.model import Backup, Field, Locator, RuleStats
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.recognition import PageSimilarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.struck import doubt_struck
from wrapsmith.wrapper.verdict import Verdict
from wrapsmith.wrapper.voting import Claimed, Election

_WITNESSES = 3  # backups that are asked in turn, while they give nothing


def by_rule(rule: Field, scope: Scope) -> Verdict:
    return _by(rule.locators, rule, scope)


def decide(
    rule: Field, stats: RuleStats | None, scopes: Sequence[Scope], page: PageSimilarity, claimed: Claimed
) -> list[Verdict]:
    verdicts = _voted(rule, stats, scopes, page, claimed)
    if stats:
        doubt_struck(rule, scopes, verdicts)
    for rival in stats.rivals if stats and stats.rivals and page.is_as_learned else ():
        for verdict, scope, other in zip(verdicts, scopes, Column(rival, scopes, rule.many).values(), strict=True):
            if not other or other == verdict.value or verdict.status == "suspect":
                continue
            if fold("".join(other)) != fold("".join(verdict.value or "")) and other not in claimed(scope):
                own = f"It is {quoted(verdict.value)}" if verdict.value else "It has no value"
                verdict.status = "suspect"
                verdict.reason = f"{own}, but a rule that fits the examples as well gives {quoted(other)}."
    return verdicts


def _voted(
    rule: Field, stats: RuleStats | None, scopes: Sequence[Scope], page: PageSimilarity, claimed: Claimed
) -> list[Verdict]:
    column = Column(rule, scopes, rule.many)
    verdicts = [
        Verdict(value, "ok", "", rule) if value is not None else _by(rule.alternatives, rule, scope)
        for value, scope in zip(column.values(), scopes, strict=True)
    ]
    if stats is None:
        return verdicts
    empty = [number for number, verdict in enumerate(verdicts) if verdict.value is None]
    # On a changed page, one witness may have gone astray with the rule.
    if page.is_redesigned or not (is_specific(stats) or page.is_as_learned):
        doubted = [number for number, verdict in enumerate(verdicts) if verdict.value is not None]
    else:
        doubted = _unwitnessed(column, verdicts, rule, stats) if len(empty) < len(verdicts) else []
    if not empty and not doubted:
        return verdicts

    kind = FirstReleaseElection if isinstance(stats, HandWeighted) else Election
    election = kind(rule, stats, page, claimed, works_here=len(empty) < len(verdicts))
    is_settled = election.works_here or page.is_as_learned
    voters = [each for each in stats.backups if not (is_settled and is_last_resort(each))]
    box = _BallotBox(scopes, rule.many)
    if empty and is_settled and not election.counting_may_fill and not election.may_be_reworded:
        # A value is often simply absent, so the rest are asked only once one of the strongest has found something.
        box.collect(empty, election.openers(voters))
        for number in (number for number in empty if not box.ballots[number]):
            verdicts[number].reason = election.absence
        empty = [number for number in empty if box.ballots.pop(number)]
    if not empty and not doubted:
        return verdicts
    box.collect([*doubted, *empty], [each for each in voters if not _is_costly(each)])
    unsettled = [number for number in (*doubted, *empty) if not box.is_unanimous(number, verdicts[number].value)]
    box.collect(unsettled, [each for each in voters if _is_costly(each)])
    election.survey(box.ballots.values(), len(scopes))
    ballots = box.ballots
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


def _unwitnessed(column: Column, verdicts: Sequence[Verdict], rule: Field, stats: RuleStats) -> list[int]:
    """The records whose value is odd, or is not the one given by the first witness that gives any."""
    is_odd = (lambda value: looks_odd(value, stats)) if rule.many else oddness_test(stats.shapes)
    odd = set(filter(is_odd, {each.value for each in verdicts} - {None}))
    doubted = {number for number, each in enumerate(verdicts) if each.value in odd} if odd else set()
    witnesses = (each for each in stats.backups if each.evidence != stats.evidence and not is_last_resort(each))
    asked: Sequence[int] = range(len(verdicts))
    silent: list[int] = []
    for witness in islice(witnesses, _WITNESSES if is_named(stats) else 1):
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


def _is_costly(voter: Backup) -> bool:
    return bool(voter.inner) or is_last_resort(voter)


class _BallotBox:
    def __init__(self, scopes: Sequence[Scope], many: bool) -> None:
        self.scopes, self.many = scopes, many
        self.ballots: defaultdict[int, list[Ballot]] = defaultdict(list)
        """By the number of the record."""

    def collect(self, numbers: Sequence[int], voters: Sequence[Backup]) -> None:
        """Voters with the same evidence share a vote, which the strongest that finds a value casts."""
        waiting = dict.fromkeys((voter.evidence for voter in voters), numbers)
        for voter in voters:
            if asked := waiting[voter.evidence]:
                values = Column(voter, [self.scopes[number] for number in asked], self.many).values()
                for number, value in zip(asked, values, strict=True):
                    if value is not None:
                        self.ballots[number].append((value, voter, voter))
                waiting[voter.evidence] = [n for n, value in zip(asked, values, strict=True) if value is None]

    def is_unanimous(self, number: int, own: Found | None) -> bool:
        """Whether two kinds of evidence give one value, and nothing gives another."""
        ballots = self.ballots[number]
        values = {value for value, _, _ in ballots} | ({own} - {None})
        return len(values) == 1 and len({voter.evidence for _, _, voter in ballots if is_named(voter)}) >= 2
