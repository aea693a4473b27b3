"""The outcome of ranking: the best candidate, its rivals and its backups."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.candidate import Candidate
from wrapsmith.learner.context import Context
from wrapsmith.wrapper.ballots import POSITIONAL, is_last_resort
from wrapsmith.wrapper.model import Backup

_MOST_BACKUPS = 14
_MOST_ALIKE = 3
_WEAKEST = 0.12


class NoRule(WrapsmithError):
    """No rule gives back all the examples."""


@dataclass
class Choice:
    ranked: list[Candidate]
    """All that fit the examples, the best first."""
    contexts: list[Context]
    """Those that they were ranked on."""
    spares: Sequence[Candidate] = ()
    """Candidates that fit some of the examples, and contradict none."""

    @property
    def best(self) -> Candidate:
        return self.ranked[0]


def by_method(candidates: Sequence[Candidate], method: str) -> list[Candidate]:
    """Those that a paper's method could have made. With no anchor, or no merge, the plain path has to do."""
    if method == "robust":
        return list(candidates)
    for wanted in (method, "absolute", "align"):
        if chosen := [candidate for candidate in candidates if candidate.method == wanted and not candidate.is_loose]:
            return chosen
    return []


def backups_of(
    choice: Choice, outcome: Callable[[Candidate, Context], Hashable | None], *, of_records: bool = False
) -> tuple[Backup, ...]:
    """Candidates that never contradict the best, on as many kinds of evidence as there are. The witness is first."""
    best = choice.best
    wanted = {context: outcome(best, context) for context in choice.contexts}
    filled = sum(value is not None for value in wanted.values())
    usable = []
    for candidate in [*choice.ranked[1:], *choice.spares]:
        if len(candidate.locators) > 1 or candidate.locator == best.locator or candidate.weight < _WEAKEST:
            continue
        given = [(outcome(candidate, context), value) for context, value in wanted.items()]
        if all(ours is None or ours == value for ours, value in given):
            share = sum(ours is not None for ours, _ in given) / max(filled, 1)
            if share or (candidate.is_loose and candidate.locator.json):
                usable.append((candidate, min(candidate.weight, 1) * (0.5 + 0.5 * (share or 1)), share == 1))
    usable.sort(key=lambda entry: -entry[1])

    taken: Counter[tuple[str, bool]] = Counter({(best.evidence, False): 1})
    turns = {}
    for candidate, _, _ in usable:
        # The most tolerant spellings outlive the others, so they do not wait behind those.
        kind = (candidate.evidence, candidate.is_loose)
        turns[candidate] = taken[kind]
        taken[kind] += 1
    most = {candidate: 2 if candidate.evidence.startswith(POSITIONAL) else _MOST_ALIKE for candidate in turns}
    kept = sorted((e for e in usable if turns[e[0]] < most[e[0]]), key=lambda e: 0.3 * turns[e[0]] - e[1])
    kept = sorted(kept[:_MOST_BACKUPS], key=lambda entry: -entry[1])
    # The witness runs on every page, so it should give every value, and not need JSON to be parsed.
    witnesses = [entry for entry in kept if entry[0].evidence != best.evidence and not is_last_resort(entry[0].locator)]
    witness = max(witnesses, key=lambda entry: (entry[2], _is_plain(entry[0], best)), default=None)
    if of_records and (broad := [entry for entry in usable if entry[2] and _takes_any_kind(entry[0], best)]):
        witness = broad[0]  # it notices records of a kind that the taught pages did not have
        kept += [witness] * (witness not in kept)
    kept.sort(key=lambda entry: entry is not witness)
    return tuple(Backup(**c.locator.keys(), evidence=c.evidence, weight=round(weight, 2)) for c, weight, _ in kept)


def _takes_any_kind(candidate: Candidate, best: Candidate) -> bool:
    """Whether it takes every child of the list, where the best asks for a class or a part."""
    return best.locator.xpath.endswith("]") and re.search(r"[^/]/[\w-]+$", candidate.locator.xpath) is not None


def _is_plain(candidate: Candidate, best: Candidate) -> tuple[bool, ...]:
    locator = candidate.locator
    same_place = not candidate.evidence[-1].isdigit()
    is_quick = not re.search(r"contains\(\., |translate|^\W*text\(\)", locator.xpath) and not (
        locator.column or locator.row
    )
    if best.evidence.startswith((POSITIONAL, "tag", "style")):  # only a name notices that two columns were swapped
        return candidate.evidence == "label", not candidate.evidence.startswith(POSITIONAL), locator.json is None
    return locator.json is None, locator.cuts <= best.locator.cuts, not candidate.is_loose, is_quick, same_place
