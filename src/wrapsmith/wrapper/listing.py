"""Decide which nodes are the records."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import log, log1p
from statistics import fmean

from wrapsmith.linear import Features, softmax
from wrapsmith.page import Element, Node
from wrapsmith.wrapper.ballots import is_specific
from wrapsmith.wrapper.completeness import Completeness
from wrapsmith.wrapper.model import Backup, Locator, Rule, RuleStats
from wrapsmith.wrapper.reading import locate, records
from wrapsmith.wrapper.recognition import PageSimilarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict
from wrapsmith.wrapper.weights import (
    SURE_OF_THE_RECORDS,
    threshold,
    vote_model,
)

_MOST = 0.65
_PROMOTED = re.compile(r"sponsor|promo|advert|banner|(?<![a-z])ads?(?![a-z])|head|foot|total|pag[ei]", re.IGNORECASE)


@dataclass(eq=False)
class Listing:
    """One answer to which the records are."""

    scopes: list[Scope]
    locator: Locator
    voters: list[RuleStats | Backup] = field(default_factory=list)
    is_widened: bool = False
    """It has siblings that the locator leaves out."""


def decide_records(
    rule: Rule, stats: RuleStats | None, scope: Scope, page: PageSimilarity, completeness: Completeness
) -> Verdict:
    first = _by_rule(rule, scope)
    if stats is None or not stats.backups:
        return first
    if others := _with_other_tags(first, completeness):
        return others
    anchors, witness = _anchors(first.value), stats.backups[0]
    is_witnessed = bool(anchors) and tuple(locate(witness, scope)) == anchors
    if is_witnessed and (page.frame == 1 or not scope.is_page):
        return first
    if anchors and not is_witnessed and (joined := _with_strays(first, records(witness, scope), completeness)):
        return joined
    listings = _listings(first, stats, scope, completeness)
    if not listings or (is_witnessed and len(listings) == 1):
        return first
    chances = chances_of(listings, stats, page, completeness)
    best, own = max(listings, key=chances.__getitem__), listings[0] if anchors else None
    is_sure = chances[best] >= threshold(SURE_OF_THE_RECORDS)
    # What the rule leaves out of a page that is as learned, a person may have meant it to.
    if own and (best is own or (page.is_as_learned and completeness.mean(own.scopes) >= 0.5)):
        rival = max(listings[1:], key=chances.__getitem__, default=None)
        if rival is None:
            return first
        # A row too many shows in the output, and a lost one does not.
        least = threshold(SURE_OF_THE_RECORDS) if len(rival.scopes) > len(anchors) else 0.5
        if chances[own] >= least * (chances[own] + chances[rival]):
            return first
        reason = f"{rule.xpath} finds {len(anchors)} records, but its backups find {len(rival.scopes)}."
        return Verdict(first.value, "suspect", reason, first.locator)
    finds = f"{best.locator.xpath} finds {'some of ' * best.is_widened}{len(best.scopes)}"
    reason = f"{rule.xpath} no longer finds the records; {finds}."
    return Verdict(best.scopes, "recovered" if is_sure else "suspect", reason, best.locator)


def _listings(first: Verdict, stats: RuleStats, scope: Scope, completeness: Completeness) -> list[Listing]:
    """The rule's first, and then each other set of elements that has half of the fields."""
    found = {_anchors(first.value): Listing(first.value, first.locator, [stats])} if first.locator else {}
    for backup in stats.backups:
        if not (scopes := records(backup, scope)):
            continue
        same = found.get(_anchors(scopes)) or next(
            (e for e in found.values() if _is_same(e, scopes, completeness)), None
        )
        if same or completeness.has_half(scopes):
            (same or found.setdefault(_anchors(scopes), Listing(scopes, backup))).voters.append(backup)
    for anchors, listing in [item for item in found.items() if item[1].voters[0] is not stats]:
        if wider := _with_siblings(listing.scopes, completeness):
            whole = found.setdefault(_anchors(wider), Listing(wider, listing.locator, is_widened=True))
            whole.voters += listing.voters
            if completeness.tells_headers:
                del found[anchors]
    return list(found.values())


def _is_same(listing: Listing, others: Sequence[Scope], completeness: Completeness) -> bool:
    """An element with no field at all gives no row, so it makes no difference."""
    ours, theirs = set(_anchors(listing.scopes)), set(_anchors(others))
    apart = (each for each in (*listing.scopes, *others) if (each.node in ours) != (each.node in theirs))
    return not any(map(completeness.of, apart))


def chances_of(
    listings: Sequence[Listing], stats: RuleStats, page: PageSimilarity, completeness: Completeness
) -> dict[Listing | None, float]:
    """`None` stands for a list that no locator finds."""
    scores = map(vote_model("records").score, listing_features(listings, stats, page, completeness))
    return dict(zip([*listings, None], softmax(list(scores)), strict=True))


def listing_features(
    listings: Sequence[Listing], stats: RuleStats, page: PageSimilarity, completeness: Completeness
) -> list[Features]:
    nodes = {listing: set(_anchors(listing.scopes)) for listing in listings}
    described = []
    for listing, own in nodes.items():
        votes = {each.evidence: each.weight for each in sorted(listing.voters, key=lambda each: each.weight)}
        shares = completeness.of_some(listing.scopes)
        is_own = listing.voters[0] is stats and not listing.is_widened
        features: Features = {
            "support": log1p(sum(votes.values())),
            "best vote": max(votes.values()),
            "words of the site": log1p(len({each.evidence for each in listing.voters if is_specific(each)})),
            "is the rule's": is_own,
            "is the rule's, on a page as learned": is_own and page.is_as_learned,
            "is widened": listing.is_widened,
            "has no rival": len(listings) == 1,
            "completeness": fmean(shares),
            "fragments": fmean(0 < share < _MOST for share in shares),
            "has a fragment": any(0 < share < _MOST for share in shares),
            "is one record": len(own) == 1,
            "is unlike in length": abs(log(len(own) / stats.count)) if stats.count else 0,
            "is as long": len(own) == stats.count,
        }
        for other, theirs in nodes.items():
            if own < theirs or theirs < own:
                longer, shorter = (other, own) if own < theirs else (listing, theirs)
                extra = [record for record in longer.scopes if record.node not in shorter]
                what = "records" if completeness.mean(extra) > _MOST else "other elements"
                where = "among them" if extra[0].node.parent in {node.parent for node in shorter} else "elsewhere"
                features[f"{'lacks' if own < theirs else 'adds'} {what} {where}"] = 1
        described.append(features)
    return [*described, {"none: bias": 1, "none: frame": page.frame, "none: content": page.content}]


def _with_strays(first: Verdict, wider: Sequence[Scope], completeness: Completeness) -> Verdict | None:
    """Add what stands among the records and has most of their fields, though the rule does not take it."""
    known = {record.node: record for record in first.value}
    parents = {node.parent for node in known}
    if first.value[0].run is not None or not known.keys() <= set(_anchors(wider)):
        return None
    others = [record for record in wider if record.node not in known and record.node.parent in parents]
    strays = {record.node for record in others if not _is_promoted(record.node) and completeness.of(record) > _MOST}
    if not strays:
        return None
    scopes = [known.get(record.node, record) for record in wider if record.node in known or record.node in strays]
    return Verdict(scopes, "ok", "", first.locator, strays=frozenset(strays))


def _with_other_tags(first: Verdict, completeness: Completeness) -> Verdict | None:
    """Add the siblings of another tag in which the fields' own rules find every value. No backup looks for those."""
    known = {record.node: record for record in first.value}
    if not known or first.value[0].run is not None or first.value[0].in_json or not completeness.has_several:
        return None
    tags, cache = {node.tag for node in known}, first.value[0].cache
    parents = dict.fromkeys(node.parent for node in known)
    siblings = [each for parent in parents for each in parent if type(each) is Element]
    others = (Scope(cache, each) for each in siblings if each.tag not in tags and not _is_promoted(each))
    strays = {each.node: each for each in others if completeness.has_all(each) and not _holds(each.node, parents)}
    if not strays:
        return None
    scopes = [scope for each in siblings if (scope := known.get(each) or strays.get(each))]
    return Verdict(scopes, "ok", "", first.locator, strays=frozenset(strays))


def _holds(node: Node, others: Iterable[Node]) -> bool:
    return any(other == node or node in [*other.ancestors] for other in others)


def _with_siblings(found: Sequence[Scope], completeness: Completeness) -> list[Scope] | None:
    """A backup that counts its way past a header, or asks for a part, drops siblings that are as complete."""
    first, own = found[0].node, {record.node: record for record in found}
    if found[0].run is not None or not isinstance(first, Element):
        return None
    least = max(min(completeness.of_some(found)), _MOST)
    parents = dict.fromkeys(node.parent for node in own)
    siblings = (each for parent in parents for each in parent or () if isinstance(each, Element))
    scopes = (own.get(each) or Scope(found[0].cache, each) for each in siblings if each in own or each.tag == first.tag)
    kept = [s for s in scopes if s.node in own or (not _is_promoted(s.node) and completeness.of(s) >= least)]
    return kept if len(kept) > len(own) else None


def _is_promoted(node: Node) -> bool:
    return isinstance(node, Element) and bool(_PROMOTED.search(f"{node.attr('class')} {node.attr('id')}"))


def _by_rule(rule: Rule, scope: Scope) -> Verdict:
    for locator in rule.locators:
        if scopes := records(locator, scope):
            return Verdict(scopes, "ok", "", locator)
    return Verdict([], "missing")


def _anchors(scopes: Sequence[Scope]) -> tuple[Node, ...]:
    return tuple(scope.node for scope in scopes)
