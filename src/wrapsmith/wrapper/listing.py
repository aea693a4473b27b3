"""Decide which nodes are the records."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from wrapsmith.page import Element, Node
from wrapsmith.wrapper.model import Knowledge, Locator, Rule
from wrapsmith.wrapper.reading import locate, records
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict

_TRIED = 12  # records that are read to tell whether a list is the right one
_COMPLETE = 0.75
_MOST = 0.65
_PROMOTED = re.compile(r"sponsor|promo|advert|banner|(?<![a-z])ads?(?![a-z])|head|foot|total|pag[ei]", re.IGNORECASE)


@dataclass
class _Listing:
    scopes: list[Scope]
    locator: Locator
    votes: dict[str, float] = field(default_factory=dict)


def decide_records(
    rule: Rule, knowledge: Knowledge | None, scope: Scope, completeness: Callable[[Scope], float]
) -> Verdict:
    """`completeness` is the share of the expected fields that a would-be record has."""
    first = _by_rule(rule, scope)
    if knowledge is None or not knowledge.backups:
        return first
    anchors = _anchors(first.value)
    witness = knowledge.backups[0]
    if anchors and tuple(locate(witness, scope)) == anchors:
        return first
    if anchors and (joined := _with_strays(first, records(witness, scope), completeness)):
        return joined

    listings: dict[tuple[Node, ...], _Listing] = {}
    for backup in knowledge.backups:
        if scopes := records(backup, scope):
            votes = listings.setdefault(_anchors(scopes), _Listing(scopes, backup)).votes
            votes[backup.evidence] = max(backup.weight, votes.get(backup.evidence, 0))
    own = listings.pop(anchors, None)

    def quality(scopes: Sequence[Scope]) -> float:
        tried = scopes[:: len(scopes) // _TRIED + 1]
        return sum(map(completeness, tried)) / len(tried) if tried else 0.0

    rivals = [(quality(listing.scopes), listing) for listing in listings.values()]
    rivals = sorted((r for r in rivals if r[0] >= 0.5), key=lambda r: -r[0] * (1 + sum(r[1].votes.values())))
    if anchors and (quality(first.value) >= 0.5 or not rivals):
        support = knowledge.weight + (sum(own.votes.values()) if own else 0)
        for _, rival in rivals:
            known = set(anchors)
            extra = [record for record in rival.scopes if record.node not in known]
            wider = known.issubset(_anchors(rival.scopes)) and sum(rival.votes.values()) >= support
            if wider and len(rival.votes) > 1 and (count := sum(completeness(r) == 1 for r in extra[:_TRIED])):
                reason = f"{rule.xpath} finds {len(anchors)} records, but its backups find at least {count} more."
                return Verdict(first.value, "suspect", reason, first.locator)
        return first
    if not rivals:
        return first
    fit, best = rivals[0]
    if widened := _with_siblings(best.scopes, scope, completeness, fit):
        reason = f"{rule.xpath} no longer finds the records, and {best.locator.xpath} finds only some of them."
        return Verdict(widened, "suspect", reason, best.locator)
    reason = f"{rule.xpath} no longer finds the records; {best.locator.xpath} finds {len(best.scopes)}."
    return Verdict(best.scopes, "recovered" if fit >= _COMPLETE else "suspect", reason, best.locator)


def _with_strays(first: Verdict, wider: Sequence[Scope], completeness: Callable[[Scope], float]) -> Verdict | None:
    """Add what stands among the records and has most of their fields, though the rule does not take it."""
    known = {record.node: record for record in first.value}
    parents = {node.parent for node in known}
    if first.value[0].run is not None or not known.keys() <= set(_anchors(wider)):
        return None
    others = [record for record in wider if record.node not in known and record.node.parent in parents]
    strays = {record.node for record in others if not _is_promoted(record.node) and completeness(record) > _MOST}
    if not strays:
        return None
    scopes = [known.get(record.node, record) for record in wider if record.node in known or record.node in strays]
    return Verdict(scopes, "ok", "", first.locator, strays=frozenset(strays))


def _with_siblings(
    found: Sequence[Scope], scope: Scope, completeness: Callable[[Scope], float], usual: float
) -> list[Scope] | None:
    """A backup that counts its way past a header drops a record once the header has moved."""
    first, last = found[0].node, found[-1].node
    if found[0].run is not None or usual < _COMPLETE or not isinstance(first, Element):
        return None

    def beside(node: Node, step: int) -> list[Scope]:
        siblings = [each for each in node.parent or () if isinstance(each, Element)]
        place = siblings.index(node) + step if isinstance(node, Element) else -1
        near = [
            Scope(scope.visit, each) for each in siblings[place : place + 1] if place >= 0 and each.tag == first.tag
        ]
        return [each for each in near if not _is_promoted(each.node) and completeness(each) >= usual - 1e-9]

    before, after = beside(first, -1), beside(last, 1)
    return [*before, *found, *after] if before or after else None


def _is_promoted(node: Node) -> bool:
    return isinstance(node, Element) and bool(_PROMOTED.search(f"{node.attr('class')} {node.attr('id')}"))


def _by_rule(rule: Rule, scope: Scope) -> Verdict:
    for locator in rule.locators:
        if scopes := records(locator, scope):
            return Verdict(scopes, "ok", "", locator)
    return Verdict([], "missing")


def _anchors(scopes: Sequence[Scope]) -> tuple[Node, ...]:
    return tuple(scope.node for scope in scopes)
