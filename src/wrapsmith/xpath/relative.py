"""Restate a route so that it starts from a record (Nielandt et al., section 4.1)."""

from wrapsmith.errors import WrapsmithError
from wrapsmith.xpath.steps import ANYWHERE, PARENT, SELF, Route, Step


class NoRelativeRoute(WrapsmithError):
    """The way from one route's node to another's cannot be told from the routes alone."""


def relative_to(route: Route, base: Route) -> Route:
    """The way from a node of `base` to the nodes of `route`: up to the last step that they share, then down.

    `base` may be one record's route or the merge of several: its `li` is shared with the `li[2]` of `route`.

    >>> from wrapsmith.xpath.syntax import parse_route
    >>> print(relative_to(parse_route("/ul/li[2]/p/a"), parse_route("/ul/li/h2")))
    ../p/a
    """
    if route.absolute != base.absolute:
        raise NoRelativeRoute(f"Cannot make {route} relative to {base}: start both from the root, or neither.")
    down = [step for step in route.steps if step != SELF]
    up = [step for step in base.steps if step != SELF]
    shared = 0
    while shared < min(len(up), len(down)) and _covers(up[shared], down[shared]):
        shared += 1
    if 0 < shared < len(up) and up[shared - 1] == ANYWHERE:
        shared -= 1  # the two `//` may stop at different nodes
    if any(step.axis != "child" for step in up[shared:]):
        raise NoRelativeRoute(
            f"Cannot make {route} relative to {base}: the number of levels to climb is unknown. "
            "Use the full path of one record as the base."
        )
    return Route((PARENT,) * (len(up) - shared) + tuple(down[shared:]))


def _covers(general: Step, step: Step) -> bool:
    if general.axis != step.axis:
        return False
    if general.test == step.test:
        return step.predicates[: len(general.predicates)] == general.predicates
    return general.test == "*" and not general.predicates and not step.test.endswith("()")
