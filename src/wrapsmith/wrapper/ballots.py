"""Count the votes of a field's locators: which values they give, and on what evidence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from wrapsmith.values.shapes import is_odd
from wrapsmith.values.text import fold
from wrapsmith.wrapper.model import Backup, Locator, RuleStats

POSITIONAL = "position"  # how the evidence of a locator starts if it only counts nodes
LOOSE_LABEL = "label words"  # the evidence of one that takes any label with the same words in it

Found: TypeAlias = str | tuple[str, ...]
Ballot: TypeAlias = tuple[Found, Locator, RuleStats | Backup]
"""A value, the locator that gave it, and what that rests on."""

_UNSPECIFIC = (POSITIONAL, "tag", "self", "style", "order", "structure")
_STATE = re.compile(r"@(?:aria-|class\b[^]]*?\b)?(?:selected|checked)\b")
_SEARCHES_EVERYWHERE = re.compile(r"(?://body)?//text\(\)|\(//\*|\.?//\*\[(?:text\(\)|contains\(translate)")


@dataclass(eq=False)
class Candidate:
    """A value, and who voted for it."""

    value: Found
    locator: Locator
    voters: list[tuple[Locator, RuleStats | Backup]] = field(default_factory=list)
    named: dict[str, float] = field(default_factory=dict)
    """The best weight for each kind of evidence that names the value, such as a label or a class."""
    counted: dict[str, float] = field(default_factory=dict)
    """The same for those that rest on its position."""

    @property
    def support(self) -> float:
        """Positions fail together, so they count once."""
        return sum(self.named.values()) + max(self.counted.values(), default=0)

    @property
    def is_confirmed(self) -> bool:
        return bool(self.named) and len(self.named) + len(self.counted) >= 2


def tally(ballots: Iterable[Ballot]) -> list[Candidate]:
    """In the order of their first ballots."""
    by_text: dict[Found, Candidate] = {}
    by_value: dict[Found, Candidate] = {}
    for value, locator, voter in ballots:
        if value not in by_value:
            key = fold(value) if isinstance(value, str) else tuple(map(fold, value))
            by_value[value] = by_text.setdefault(key, Candidate(value, locator))
        candidate = by_value[value]
        candidate.voters.append((locator, voter))
        votes = candidate.named if is_named(voter) else candidate.counted
        votes[voter.evidence] = max(voter.weight, votes.get(voter.evidence, 0))
    return list(by_text.values())


def is_named(voter: RuleStats | Backup) -> bool:
    return not voter.evidence.startswith(POSITIONAL)


def is_specific(voter: RuleStats | Backup) -> bool:
    """It rests on a word of the site's own, such as a class or a label, and so seldom finds anything by chance."""
    return not voter.evidence.startswith(_UNSPECIFIC)


def is_for_machines(locator: Locator) -> bool:
    return locator.reads_data or locator.xpath.endswith(("/@content", "/title"))


def follows_state(locator: Locator) -> bool:
    """It takes whichever option is chosen, and not a certain one."""
    return any(_STATE.search(xpath) for xpath in (locator.xpath, locator.last_xpath))


def is_last_resort(locator: Locator) -> bool:
    """It searches every text or class of a page. That is slow, and adds nothing while the markup is as learned."""
    return _SEARCHES_EVERYWHERE.match(locator.xpath) is not None


def looks_odd(value: Found, stats: RuleStats) -> bool:
    if isinstance(value, str):
        return is_odd(value, stats.shapes)
    return is_doubled(value) or 2 * sum(is_odd(text, stats.shapes) for text in value) > len(value)


def is_doubled(value: Found) -> bool:
    """A page may hold a list once for phones, and again for desks."""
    half = value[: len(value) // 2]
    return isinstance(value, tuple) and value == half * 2 and len(set(half)) > 2


def several(value: Found) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def appears(value: Found, folded: str) -> bool:
    """Whether most of `value` is in a text. The ends of a long one will do, since quantities are often respelt."""
    texts = [fold(text) for text in several(value)]
    return 3 * sum(text[:25] in folded or text[-15:] in folded for text in texts) > 2 * len(texts)
