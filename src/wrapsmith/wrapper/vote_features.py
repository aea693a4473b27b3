"""Named features of each answer that a vote may give, for the table `vote`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log, log1p

from wrapsmith.linear import Features
from wrapsmith.values.shapes import is_another_kind, shape_of
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import (
    POSITIONAL,
    Candidate,
    appears,
    is_for_machines,
    is_named,
    is_specific,
    looks_odd,
    several,
)
from wrapsmith.wrapper.model import Backup, Field, Locator, RuleStats
from wrapsmith.wrapper.profiles import pattern_of, words_of
from wrapsmith.wrapper.recognition import PageSimilarity

BOTH_ENDS = {POSITIONAL, f"{POSITIONAL} from the end"}

_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def of_votes(candidate: Candidate, others: Sequence[Candidate], rule: Field, stats: RuleStats) -> Features:
    """Who speaks for it, and who does not."""
    named, counted = candidate.named, candidate.counted
    specific = {voter.evidence: voter.weight for _, voter in candidate.voters if is_specific(voter)}
    is_own = candidate.voters[0][1] is stats
    silent = (each for each in stats.backups if is_specific(each) and each.evidence not in named)
    support, rivals = candidate.support, [other.support for other in others if other is not candidate]
    features: Features = {
        "support": log1p(support),
        "share of the support": support / (support + sum(rivals) or 1),
        "has no rival": not rivals,
        "has the most support": bool(rivals) and support > max(rivals),
        "kinds of evidence": log1p(len(named) + bool(counted)),
        "best name": max(named.values(), default=0),
        "best word of the site": max(specific.values(), default=0),
        "best position": max(counted.values(), default=0),
        "best silent name": max((each.weight for each in silent), default=0),
        f"names: {min(len(named), 3)}": 1,
        f"words of the site: {min(len(specific), 2)}": 1,
        f"positions: {min(len(counted), 3)}": 1,
        "is alone": len(named) + len(counted) == 1,
        "is counted from both ends": counted.keys() >= BOTH_ENDS,
        "is the rule's": is_own,
        "is the rule's, by a word of the site": is_own and is_specific(stats),
        "is the rule's, by position": is_own and not is_named(stats),
        "has the rule's name": has_the_rules_name(candidate, rule, stats),
        "has lost its label": stats.label is not None and not has_a_label(candidate),
        "is only in a copy": is_only_in_a_copy(candidate, rule),
        "is cut unlike the rule's": candidate.locator.cuts != rule.cuts,
    }
    return features | {f"by {evidence.rstrip(' 0123456789')}": 1 for evidence in (*named, *counted)}


def is_only_in_a_copy(candidate: Candidate, rule: Field) -> bool:
    """It is named only where the taught page happened to repeat the value, as a preview image repeats a photo."""
    return all(
        voter.evidence[-1].isdigit() or is_for_machines(locator) > is_for_machines(rule)
        for locator, voter in candidate.voters
        if is_named(voter) or not candidate.named
    )


def has_a_label(candidate: Candidate) -> bool:
    return any(evidence.startswith("label") for evidence in candidate.named)


def has_the_rules_name(candidate: Candidate, rule: Field, stats: RuleStats) -> bool:
    """A backup finds it by the rule's own label or class, spelt a little differently."""
    return any(
        isinstance(voter, Backup) and voter.evidence == stats.evidence and _spells(locator, rule.locator)
        for locator, voter in candidate.voters
        if is_specific(voter)
    )


@lru_cache(maxsize=1024)
def _spells(backup: Locator, rule: Locator) -> bool:
    return bool(_names(rule)) and _names(backup)[-1:] == _names(rule)[-1:]


def _names(locator: Locator) -> list[str]:
    """The words that it seeks, without what a tolerant spelling drops from them."""
    texts = [one or other for one, other in _LITERAL.findall(locator.last_xpath)]
    texts += [each for each in (locator.column, locator.row, locator.after) if isinstance(each, str)]
    return [name for text in texts if len(name := re.sub(r"[\Ws]", "", text.lower())) > 1]


def of_value(candidate: Candidate, stats: RuleStats) -> Features:
    """How like the field's values it is."""
    texts, profile = several(candidate.value), stats.profile
    length = log((sum(map(len, texts)) / len(texts) + 8) / (stats.length + 8))
    count = log((len(texts) + 0.5) / (stats.count + 0.5)) if stats.count else 0
    is_odd, has_the_shape = looks_odd(candidate.value, stats), shape_of(texts[0]) in stats.shapes
    features: Features = {
        "bias": 1,
        "is odd": is_odd,
        "is of another kind": is_odd and is_another_kind(texts[0], stats.shapes),
        "has the shape": has_the_shape,
        "is a number of the shape": has_the_shape and all("number" in shape for shape in stats.shapes),
        "is longer": min(max(length, 0), 3),
        "is shorter": min(max(-length, 0), 3),
        "has more values": min(max(count, 0), 3),
        "has fewer values": min(max(-count, 0), 3),
        "repeats values": 1 - len(set(texts)) / len(texts),
        "was always there": stats.fill == 1 and stats.seen > 4,
    }
    if profile and profile.patterns:
        features["has a known pattern" if pattern_of(texts[0]) in profile.patterns else "has a new pattern"] = 1
    if profile and profile.words:
        features["lacks the common words"] = len(set(profile.words) - words_of(texts[0])) / len(profile.words)
    return features


def beside_others(candidate: Candidate, others: Sequence[Candidate]) -> Features:
    """Values that overlap speak for one place, and differ in how much of it they take."""
    own, features = fold("".join(candidate.value)), dict[str, float]()
    for other in (each for each in others if each is not candidate):
        theirs = fold("".join(other.value))
        if not isinstance(candidate.value, str) and {*candidate.value} < {*other.value}:
            features["lacks some of another's values"] = 1
        elif not isinstance(candidate.value, str) and {*candidate.value} > {*other.value}:
            features["has another's values and more"] = 1
        elif own in theirs or theirs in own:
            whose = "one for machines" if is_for_machines(other.locator) else "another"
            features[f"is part of {whose}" if own in theirs else f"holds {whose}"] = 1
        elif not isinstance(candidate.value, str):
            ours, its = (set(re.findall(r"\w+", " ".join(each.value).lower())) for each in (candidate, other))
            likeness = len(ours & its) / (len(ours | its) or 1)
            features["is like another list"] = max(likeness, features.get("is like another list", 0))
    return features


def on_the_page(candidate: Candidate, rule: Field, stats: RuleStats, page: PageSimilarity) -> Features:
    """Whether the page bears out a value of its own, by giving it to people and to machines alike."""
    texts, is_hidden = several(candidate.value), is_for_machines(candidate.locator)
    features: Features = {"is for other readers than the rule's": is_hidden != is_for_machines(rule)}
    if "link" in stats.shapes:
        return features
    if is_hidden:  # machines get `PT90M` where people get `1 hr 30`
        return features | {"is also shown" if appears(texts, page.text) else "is not shown": 1}
    return features | {"is also declared": sum(map(len, texts)) > 8 and appears(texts, page.declared)}


def of_no_value(answer: str, stats: RuleStats, page: PageSimilarity, *, is_page: bool) -> Features:
    """`answer` is that the value is absent, or that it is where no locator finds it."""
    features = {
        "bias": 1,
        "frame": page.frame,
        "content": page.content,
        "in a list": not is_page,
        "several": stats.count > 0,
        "has a label": stats.label is not None,
        "was often absent": 1 - stats.fill,
        "was always there": stats.fill == 1 and stats.seen > 4,
        "is long": stats.length > 40,
    }
    return {f"{answer}: {name}": value for name, value in features.items()}
