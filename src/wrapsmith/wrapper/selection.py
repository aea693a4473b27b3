"""Run an XPath in a scope.

The result is always what the XPath itself selects, but for the limit that a run of siblings sets. Some forms get a
quicker plan, because run once a record they would take quadratic time, or because they would scan the whole page.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, TypeAlias

from wrapsmith.page import Element, Item, Node, Text
from wrapsmith.page.dom import Query, compiled, first_matches
from wrapsmith.wrapper.scope import Scope
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step
from wrapsmith.xpath.syntax import is_positional, parse_path

Plan: TypeAlias = Callable[[Scope], list[Item]]

_UPWARD = ("parent", "ancestor", "ancestor-or-self")
_SIDEWAYS = ("preceding-sibling", "following-sibling", "preceding", "following")
_ATTRIBUTE_TEST = re.compile(
    r"@(?P<name>[a-z][a-z0-9-]*)='(?P<equal>[\w /:.-]+)'"
    r"|contains\((?:@class|concat\(' ', normalize-space\(@class\), ' '\)), ' ?(?P<part>[\w-]+) ?'\)"
)
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_CLASS_TEST = re.compile(r"@class='(?P<equal>[\w /:.-]+)'|contains\(@class, '(?P<part>[\w-]+)'\)")
_SLOW = re.compile(
    r"""'[^']*'|"[^"]*"|\[contains\(concat\(' ', normalize-space\(@class\), ' '\), ' (?P<name>[\w-]+) '\)\]"""
    r"|(?:(?<=[\[(])|(?<=and )|(?<=or ))(?P<axis>descendant(?:-or-self)?::)"
)


def select(xpath: str, scope: Scope) -> list[Item]:
    return (_page_plan if scope.is_page else _record_plan)(xpath)(scope)


def exists(xpath: str, scope: Scope) -> bool:
    """Whether `xpath` selects anything. The first likely element mostly settles it."""
    css, rest = _by_css(xpath) or (None, None)
    if css and rest and scope.is_page:
        head = scope.node.select_one(css)
        if head is None or rest(scope.node, heads=[head]):
            return head is not None
    return bool(select(xpath, scope))


@lru_cache(maxsize=4096)
def goes_down(xpath: str) -> bool:
    """Whether it is a path that starts into the record, for which there is no quicker plan."""
    location = parse_path(xpath)
    return (
        location is not None
        and not location.absolute
        and all(s.axis not in _UPWARD + _SIDEWAYS for s in location.steps[:1])
    )


@lru_cache(maxsize=4096)
def first_plan(xpath: str) -> tuple[Callable[[Sequence[Node]], list[Item | None]], str | None]:
    """A way to find what `xpath` selects first from each of many nodes, and the attribute that it ends at, if any.

    That attribute's values come as plain strings, which are several times quicker to make.
    """
    location = parse_path(xpath)
    steps = location.steps if location else ()
    if steps and steps[-1].axis == "attribute" and _NAME.fullmatch(steps[-1].test):
        return partial(first_matches, quickened(xpath), smart_strings=False), steps[-1].test
    plan = partial(first_matches, quickened(xpath))
    if len(steps) != 2 or steps[0] != ANYWHERE or (css := _as_css(steps[1])) is None:
        return plan, None
    tag = steps[1].test

    def by_css(nodes: Sequence[Node]) -> list[Item | None]:
        found: list[Any] = [node.select_one(css) for node in nodes]
        # CSS ignores the case of SVG's names.
        return found if tag == "*" or all(each is None or each.tag == tag for each in found) else plan(nodes)

    return by_css, None


def _as_css(step: Step) -> str | None:
    """The selector for a step that tests a tag and at most a class. Unlike an XPath, it can stop at the first match."""
    if step.axis != "child" or not (step.test == "*" or _NAME.fullmatch(step.test)) or len(step.predicates) > 1:
        return None
    if not step.predicates:
        return step.test
    test = _CLASS_TEST.fullmatch(str(step.predicates[0]))
    return f'{step.test}[class{"=" if test["equal"] else "*="}"{test["equal"] or test["part"]}"]' if test else None


@lru_cache(maxsize=4096)
def quickened(xpath: str) -> str:
    """The same XPath, spelt as the parser runs it fastest."""
    return _SLOW.sub(_quicker, xpath)


def _quicker(part: re.Match[str]) -> str:
    if part["axis"]:  # for a predicate that starts with this axis, the parser surveys the whole page at every call
        return f"./{part[0]}"
    # Seeking a class as plain text rules out most elements cheaply.
    return f"[contains(@class, '{part['name']}') and {part[0][1:]}" if part["name"] else part[0]


def _direct(xpath: str) -> Plan:
    query = compiled(quickened(xpath))
    return lambda scope: query(scope.node)


@lru_cache(maxsize=4096)
def _page_plan(xpath: str) -> Plan:
    if (parts := _by_css(xpath)) is None:
        return _direct(xpath)
    css, rest = parts

    def plan(scope: Scope) -> list[Item]:
        heads = scope.cache.once(("css", css), scope.node.select, css)
        return rest(scope.node, heads=heads) if heads else []

    return plan


@lru_cache(maxsize=4096)
def _by_css(xpath: str) -> tuple[str, Query] | None:
    """Start `//tag[...]` from the parser's index of tags, which CSS selectors use and XPaths do not."""
    location = parse_path(xpath)
    if not location or len(location.steps) < 2 or location.steps[0] != ANYWHERE:
        return None
    head, *rest = location.steps[1:]
    if head.axis != "child" or not re.fullmatch(r"[a-z][a-z0-9-]*|\*", head.test) or not _only_tests(head.predicates):
        return None
    css = head.test
    if head.predicates and (test := _ATTRIBUTE_TEST.fullmatch(str(head.predicates[0]))):
        css += f'[{test["name"]}="{test["equal"]}"]' if test["name"] else f'[class*="{test["part"]}"]'
    return (
        None
        if css == "*"
        else (css, compiled("$heads" + str(LocationPath((head.along("self"), *rest), absolute=True))))
    )


@lru_cache(maxsize=4096)
def _record_plan(xpath: str) -> Plan:
    location = parse_path(xpath)
    if not location or not location.steps:
        return _direct(xpath)
    if location.absolute:
        query = compiled(xpath)
        return lambda scope: scope.cache.once((scope.root, xpath), query, scope.node)
    first, rest = location.steps[0], LocationPath(location.steps[1:])
    if first.axis in _UPWARD and first.predicates[-1:] in ((), (1,)) and (first.axis == "parent" or first.predicates):
        return _through_ancestor(first, str(rest))
    plan = _direct(xpath)
    if first.axis in _SIDEWAYS and first.test not in ("text()", "node()", "comment()"):
        *tests, position = first.predicates or (None,)
        if isinstance(position, int) and position > 0 and _only_tests(tests):
            plan = _through_neighbour(Step(first.test, tuple(tests), first.axis), position, str(rest))
    elif first.axis.endswith("-sibling") and first.test == "text()" and first.predicates[:1] == ("normalize-space()",):
        position = first.predicates[-1]
        if len(first.predicates) == 2 and isinstance(position, int) and position > 0 and rest == LocationPath():
            plan = _through_text(first.axis, position)
    return _within_run(first, str(rest), plan) if first.axis == "following-sibling" else plan


def _only_tests(predicates: Sequence[int | str | None]) -> bool:
    return all(isinstance(predicate, str) and not is_positional(predicate) for predicate in predicates)


def _onward(nodes: Sequence[Item], rest: str, scope: Scope) -> list[Item]:
    """Run `rest` from each node. Many records lead to the same node, so the result is kept."""
    found: list[Item] = []
    for node in nodes:
        if not isinstance(node, str):
            found += scope.cache.once((node, rest), select, rest, Scope(scope.cache, node))
    return found


def _through_ancestor(step: Step, rest: str) -> Plan:
    climb = compiled(str(step))
    return lambda scope: _onward(climb(scope.node), rest, scope)


def _through_neighbour(step: Step, position: int, rest: str) -> Plan:
    """Find the nth match before or after a node by bisection, among all the matches of its parent or its tree."""
    among_siblings = step.axis.endswith("sibling")
    everything = compiled("*" if among_siblings else "descendant::*")
    matching = compiled(str(step.along("child" if among_siblings else "descendant")))
    direct = compiled(str(LocationPath((step.where(position),))))

    def survey(root: Node) -> tuple[dict[Item, int], list[Item], list[int]]:
        order = {node: number for number, node in enumerate(everything(root))}
        matches = matching(root)
        return order, matches, [order[match] for match in matches]

    def plan(scope: Scope) -> list[Item]:
        node = scope.node
        if not isinstance(node, Element) or node.parent is None:
            return _onward(direct(node), rest, scope)
        root = node.parent if among_siblings else scope.root
        order, matches, numbers = scope.cache.once((root, step), survey, root)
        if step.axis.startswith("preceding"):
            places = range(bisect_left(numbers, order[node]) - 1, -1, -1)
        else:
            places = range(bisect_right(numbers, order[node]), len(numbers))
        apart = (matches[place] for place in places if among_siblings or not _is_kin(matches[place], node))
        chosen = next((match for count, match in enumerate(apart, 1) if count == position), None)
        return [] if chosen is None else _onward([chosen], rest, scope)

    return plan


def _through_text(axis: str, position: int) -> Plan:
    """Walk to the nth text that is not blank, and no further."""

    def plan(scope: Scope) -> list[Item]:
        siblings = scope.node.next_siblings if axis == "following-sibling" else scope.node.previous_siblings
        texts = (node for node in siblings if isinstance(node, Text) and node.data.strip(" \t\r\n"))
        return list(islice(texts, position - 1, position))

    return plan


def _is_kin(one: Any, other: Any) -> bool:
    return one in other.ancestors or other in one.ancestors


def _within_run(step: Step, rest: str, otherwise: Plan) -> Plan:
    onward = compiled(rest)
    is_kind = compiled(f"self::{step.test}")
    filters = [_filter(predicate) for predicate in step.predicates]

    def plan(scope: Scope) -> list[Item]:
        if scope.run is None:
            return otherwise(scope)
        nodes = [node for node in scope.run if is_kind(node)]
        for keep in filters:
            nodes = keep(nodes) if nodes else nodes
        return list(nodes) if rest == "." else [item for node in nodes for item in onward(node)]

    return plan


def _filter(predicate: int | str) -> Callable[[list[Any]], list[Any]]:
    if isinstance(predicate, int):
        return lambda nodes: nodes[predicate - 1 : predicate]
    if predicate == "last()":
        return lambda nodes: nodes[-1:]
    if is_positional(predicate):
        among = compiled(f"$nodes[{predicate}]")
        return lambda nodes: among(nodes[0], nodes=nodes)
    holds = compiled(f"self::node()[{predicate}]")
    return lambda nodes: [node for node in nodes if holds(node)]
