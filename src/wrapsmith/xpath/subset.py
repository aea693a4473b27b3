"""Read XPaths in the subset that the alignment paper covers, and point at the step that leaves it."""

from collections.abc import Iterable

from wrapsmith.errors import WrapsmithError
from wrapsmith.xpath.steps import ANYWHERE, SELF, LocationPath, Step
from wrapsmith.xpath.syntax import parse_step, split_steps


class UnsupportedStep(WrapsmithError):
    """An XPath has a step that `merge` does not take. `offset` is where `step` starts in `xpath`."""

    def __init__(self, xpath: str, step: str, offset: int, reason: str) -> None:
        super().__init__(xpath, step, offset, reason)
        self.xpath, self.step, self.offset, self.reason = xpath, step, offset, reason

    def __str__(self) -> str:
        return (
            f"Cannot merge the step {self.step!r}: {self.reason}.\n"
            f"  {self.xpath}\n"
            f"  {' ' * self.offset}{'^' * max(len(self.step), 1)}\n"
            "Use element names or *, each with at most one position, joined by / or //, as in /html/body//li[2]/a."
        )


def read_paths(xpaths: Iterable[str]) -> list[LocationPath]:
    """The steps of each XPath."""
    if isinstance(xpaths, str):
        raise WrapsmithError(f"Give a list of XPaths to merge, not the one string {xpaths!r}.")
    return [_read_path(xpath) for xpath in xpaths]


def _read_path(xpath: str) -> LocationPath:
    parts = split_steps(xpath)
    absolute = len(parts) > 1 and not parts[0]
    steps, offset = [], 0
    for index, part in enumerate(parts[absolute:], absolute):
        if not part and (index == len(parts) - 1 or not parts[index + 1]):
            stray = xpath.index("///") + 2 if "///" in xpath else len(xpath)
            raise UnsupportedStep(xpath, "", stray, "it is empty")
        offset = xpath.index(part, offset)
        step = parse_step(part) if part else ANYWHERE
        if step is None:
            raise UnsupportedStep(xpath, part, offset, "it is not a location step")
        if reason := _objection(step):
            raise UnsupportedStep(xpath, part, offset, reason)
        steps.append(step)
        offset += len(part)
    return LocationPath(tuple(step for step in steps if step != SELF), absolute)


def _objection(step: Step) -> str | None:
    if step in (SELF, ANYWHERE):
        return None
    if step.axis not in ("child", "descendant-or-self"):
        return f"it is on the {step.axis} axis"
    if step.test in ("text()", "comment()"):
        return "it selects no element"
    if len(step.predicates) > 1:
        return "it has more than one predicate"
    if any(isinstance(predicate, str) for predicate in step.predicates):
        return "its predicate is not a position"
    return None
