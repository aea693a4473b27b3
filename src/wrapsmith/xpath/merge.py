"""Merge paths into one that selects all that they select, and what is like it (Nielandt et al., section 4.2.4)."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from wrapsmith.errors import WrapsmithError
from wrapsmith.xpath.align import PAPER_COSTS, Costs, align
from wrapsmith.xpath.steps import ANYWHERE, SELF, LocationPath, Step
from wrapsmith.xpath.subset import read_paths

_DOWNWARD = ("child", "descendant", "descendant-or-self")
# Predicates that are true of a node wherever it stands among its siblings. Any other may be a position in disguise.
_ABOUT_THE_NODE = re.compile(
    r"""(?!.*(?:position|last)\s*\()
        (?: (?:@[\w.-]+ | (?:local-name|name|normalize-space)\(\)) (?:\s*=\s*(?:'[^']*'|"[^"]*"))?
          | (?:contains|starts-with|not)\(.*\) )""",
    re.VERBOSE | re.DOTALL,
)


class CannotMerge(WrapsmithError):
    """No one path generalises those given."""


def merge(xpaths: Iterable[str], *, costs: Costs | Sequence[float] = (0, 1, 1, 2)) -> str:
    """One XPath that selects every node of `xpaths`, and the nodes placed like them.

    `costs` are for equal steps, another name, another position, and unequal steps or a gap.

    >>> merge(["/html/body/ul/li[1]/a", "/html/body/ul/li[2]/b/a"])
    '/html/body/ul/li//a'
    """
    return str(merge_paths(read_paths(xpaths), Costs.of(costs)))


def merge_paths(locations: Sequence[LocationPath], costs: Costs = PAPER_COSTS) -> LocationPath:
    """One path that selects everything that any of `locations` selects.

    Only the steps that go down through elements are aligned, since `//` can stand in for no others. The paths must
    agree in the axes of the steps before those (`..`, a sibling) and of a last step to an attribute or a text node.
    """
    if not locations:
        raise CannotMerge("There is nothing to merge. Give at least one XPath.")
    first = locations[0]
    leads, descents, ends = zip(*map(_split, locations), strict=True)
    for location, lead, end in zip(locations, leads, ends, strict=True):
        if location.absolute != first.absolute:
            raise CannotMerge(f"Cannot merge {first} with {location}: start both from the root, or neither.")
        if _axes(lead) != _axes(leads[0]) or _axes(end) != _axes(ends[0]):
            raise CannotMerge(f"Cannot merge {first} with {location}: they follow different axes. Keep them apart.")
    steps = [_merge_steps(column) for column in zip(*leads, strict=True)]
    for column in zip(*align([LocationPath(descent) for descent in descents], costs), strict=True):
        comparable = all(step.axis == "child" for step in column) or len(set(column)) == 1
        step = _merge_steps(column) if comparable else ANYWHERE
        # Chained wildcards select no more than one does, and take quadratic time.
        if step != ANYWHERE or steps[-1:] != [ANYWHERE]:
            steps.append(step)
    steps += [_merge_steps(column) for column in zip(*ends, strict=True)]
    return LocationPath(tuple(steps), first.absolute)


def _split(location: LocationPath) -> tuple[tuple[Step, ...], tuple[Step, ...], tuple[Step, ...]]:
    """The steps up to the last that does not go down, the descent after them, and a last step to a non-element."""
    steps = tuple(step for step in location.steps if step != SELF)
    end = len(steps)
    if steps and (steps[-1].axis == "attribute" or steps[-1].test in ("text()", "comment()")):
        end -= 1
    start = max((i + 1 for i in range(end) if steps[i].axis not in _DOWNWARD), default=0)
    return steps[:start], steps[start:end], steps[end:]


def _axes(steps: Sequence[Step]) -> list[str]:
    return [step.axis for step in steps]


def _merge_steps(column: Sequence[Step]) -> Step:
    """Merge steps on one axis. A position counts among the nodes that passed what precedes it, so it needs all that."""
    first = column[0]
    tests = {step.test for step in column}
    if len(tests) == 1:
        side_by_side = zip(*(step.predicates for step in column), strict=False)
        test, kept = first.test, [same[0] for same in takewhile(lambda found: len(set(found)) == 1, side_by_side)]
    else:
        test, kept = "node()" if any(test.endswith("()") for test in tests) else "*", []
    kept += [
        predicate
        for predicate in first.predicates[len(kept) :]
        if isinstance(predicate, str)
        and all(predicate in step.predicates for step in column)
        and _ABOUT_THE_NODE.fullmatch(predicate)
    ]
    return Step(test, tuple(kept), first.axis)
