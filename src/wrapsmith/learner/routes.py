"""Propose routes from a record to one element. Each kind rests on different evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from wrapsmith.learner.context import Context
from wrapsmith.learner.guards import guards
from wrapsmith.learner.hooks import HEADINGS, Hooks, bare, counted, from_the_end
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import like_in
from wrapsmith.learner.labels import Label, Labels, contains_words, glimpse, label_steps, own_label, text_tests, unit_of
from wrapsmith.page import Element
from wrapsmith.page.grid import enclosing
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.ballots import POSITIONAL
from wrapsmith.wrapper.reading import HEADER_ROWS, grid_of
from wrapsmith.xpath.steps import ANYWHERE, PARENT, Route, Step, literal

FROM_THE_END = f"{POSITIONAL} from the end"

_TELLING_TAGS = {"h1": 0.88, "title": 0.8, "time": 0.65, "address": 0.7, "del": 0.7, "s": 0.7, "ins": 0.7, "cite": 0.65}
_HOOKED_ANCESTORS = 4
_HAS_DIGIT = "translate(., '0123456789', '') != ."


@dataclass(frozen=True)
class Proposal:
    route: Route
    evidence: str
    weight: float
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    is_loose: bool = False
    """A more tolerant spelling of another proposal: a backup for it, and less fit to be shown."""
    method: str = ""

    def then(self, inner: "Proposal") -> "Proposal":
        """Go on along `inner`. The whole rests on the nearer evidence, and is no stronger than a weak start."""
        if not inner.route.steps:
            return self
        route = self.route.then(*inner.route.steps)
        if not self.evidence:
            return replace(inner, route=route, weight=inner.weight * self.weight, options=self.options)
        names = self.evidence == "label" or inner.evidence in ("tag", POSITIONAL, FROM_THE_END)
        evidence = self.evidence if names and not self.evidence.startswith(POSITIONAL) else inner.evidence
        weight = self.weight * (0.75 + 0.25 * min(inner.weight + 0.2, 1))
        loose = self.is_loose or inner.is_loose
        return Proposal(route, evidence, weight, self.options, self.label or inner.label, loose, inner.method)


class Router:
    def __init__(self, hooks: Hooks, labels: Labels, field: str) -> None:
        self.hooks, self.labels, self.field = hooks, labels, field

    def routes(self, spot: Spot, context: Context, start: int | None = None) -> Iterator[Proposal]:
        """`start` is where the value starts in the page's text, if not with `spot`."""
        for origin, top in self.origins(spot, context):
            for descent in self.descents(top, spot) if top is not spot else [Proposal(Route(), "", 1)]:
                proposal = origin.then(descent)
                yield proposal if proposal.evidence else replace(proposal, evidence="self", weight=0.9 * origin.weight)
        if start is None and context.anchor.holds(spot) and spot is not context.anchor:
            yield from self._by_own_label(spot, context)
            yield from self._under_header(spot, context)
        start = spot.start if start is None else start
        for label in self.labels.near(spot, start, spot.end, context, self.field):
            yield from self._from_label(label, spot, context)

    def _under_header(self, spot: Spot, context: Context) -> Iterator[Proposal]:
        """A small table inside the record, with its labels in one row and its values in the next."""
        cell = next((above for above in islice(spot.lineage(), 4) if above.tag == "td"), None)
        table = next((above for above in spot.lineage() if above.tag == "table"), None)
        if cell is None or table is None or table is context.anchor or not context.holds(table) or not cell.parent:
            return
        rows = [row for group in table.children for row in group.by_tag.get("tr", [])]
        headers = rows[0].children if rows[1:2] == [cell.parent] else []
        if (
            len(headers) == len(cell.parent.children) > 1
            and (header := headers[cell.place]).tag == "th"
            and header.size
        ):
            named = f"*/tr/th[{text_tests(header.node.text)[0]}]"
            place = f"position() = count(../../../{named}/preceding-sibling::*) + 1"
            steps = (ANYWHERE, Step("table", (named,)), Step("*"), Step("tr", ("td", 1)), Step("*", (place,)))
            route = Route((*steps, *map(counted, spot.path_from(cell))), context.is_page)
            yield Proposal(route, "label", 0.9, label=collapse(header.node.text))

    def _by_own_label(self, spot: Spot, context: Context) -> Iterator[Proposal]:
        """The value was typed with its label, as in `12 comments` or `Effective: 3 May 2025`."""
        unit = None if context.is_page else unit_of(spot)
        if label := own_label(spot, self.field) or unit:
            weight = 0.48 if label is unit else 0.7
            exact = bare(spot).where(f"contains(., {literal(label)})", f"not(.//{bare(spot)})", _HAS_DIGIT)
            yield Proposal(Route((ANYWHERE, exact), context.is_page), "label", weight, label=label)
            short = f"string-length(normalize-space()) < {2 * spot.size + 20}"
            loose = Step("*", (f"text()[{glimpse(label)}][{contains_words(label.lower())}]", short, _HAS_DIGIT))
            yield Proposal(Route((ANYWHERE, loose), context.is_page), "label", weight - 0.1, label=label, is_loose=True)

    def origins(self, spot: Spot, context: Context) -> Iterator[tuple[Proposal, Spot]]:
        """How to get from the record to an element above `spot`, and that element."""
        anchor = context.anchor
        if not context.is_page:
            yield from _through_grid(spot, context, self.labels)
        if anchor.holds(spot):
            yield Proposal(Route(absolute=anchor.parent is None), "", 1), anchor
            return
        common = anchor.meets(spot)
        climb = _climb(anchor, common)
        if spot is common:
            yield Proposal(Route(climb), "", 0.6), common
            return
        theirs, ours = spot.path_from(common)[0], anchor.path_from(common)[0]
        axis = "following-sibling" if theirs.order > ours.order else "preceding-sibling"
        between = common.children[min(theirs.place, ours.place) + 1 : max(theirs.place, ours.place)]
        sideways = _climb(anchor, ours)
        is_own = context.holds(spot)
        count = 1 + sum(other.tag == theirs.tag for other in between)
        is_next = count == 1 and (is_own or theirs.tag != ours.tag)
        steps = [(bare(theirs).where(count), "tag" if is_next else POSITIONAL, 0.65 if is_next else 0.4)]
        steps += [(h.step.where(1), h.evidence, h.weight) for h in self.hooks.of(theirs, self.field)[:2]]
        if theirs is not spot:  # the nearest sibling that has such an element
            for hook in [*(h.step for h in self.hooks.of(spot, self.field)[:1]), bare(spot)]:
                steps.append((bare(theirs).where(f".//{hook}", 1), "tag", 0.6))
        if axis == "preceding-sibling" and (like := like_in(anchor, spot)) and not like.size:
            # A blank cell stands for the one above it.
            filled = Route(tuple(map(counted, spot.path_from(theirs))))
            nearest = bare(theirs).where(f"{filled}[normalize-space(translate(., '\u00a0', ' '))]", 1).along(axis)
            yield Proposal(Route((*sideways, nearest, *filled.steps)), "order", 0.75), spot
        if axis == "preceding-sibling" and not is_own and theirs.tag == ours.tag:
            # A heading has the records' tag, so it is told from them by how it is built.
            others = [each for each in (*between[-8:], ours, *context.run[:3]) if each.tag == theirs.tag]
            if tests := guards([theirs], others, self.hooks):
                steps.append((bare(theirs).where(*tests, 1), "order", 0.62))
        if is_own and "class" not in theirs.attributes and any("class" in each.attributes for each in between):
            plain = sum(each.tag == theirs.tag and "class" not in each.attributes for each in between)
            steps.append((bare(theirs).where("not(@class)", plain + 1), "tag", 0.55))
        if is_own:
            steps.append((bare(theirs).where("last()"), FROM_THE_END, 0.35))
            yield Proposal(Route((bare(theirs).along(axis),)), "", 0.95), theirs
        for step, evidence, weight in steps:
            yield Proposal(Route((*sideways, step.along(axis))), evidence, weight), theirs
        if not is_own:
            yield Proposal(Route(climb), "", 0.6 if ours is anchor else 0.85), common
            if axis == "preceding-sibling":
                for step in [*(h.step for h in self.hooks.of(spot, self.field)[:1]), bare(spot)]:
                    yield Proposal(Route((step.where(1).along("preceding"),)), "order", 0.5), spot

    def descents(self, top: Spot, spot: Spot) -> Iterator[Proposal]:
        chain = spot.path_from(top)
        own = self.hooks.of(spot, self.field)
        in_json = spot.index.source is not None
        for hook in own[:4]:
            yield _down((ANYWHERE, hook.step), hook.evidence, hook.weight)
            if hook.looser:
                yield replace(_down((ANYWHERE, hook.looser), hook.evidence, hook.weight - 0.1), is_loose=True)
            if len(chain) == 1:
                yield _down((hook.step,), hook.evidence, hook.weight - 0.02)
        yield _down((ANYWHERE, bare(spot)), "tag", self._tag_weight(spot, top))
        if not own and not in_json:
            yield _down((ANYWHERE, bare(spot).where("not(@class)")), "tag", 0.35)
        hooked = 0
        for level in range(len(chain) - 2, -1, -1):
            above, below = chain[level], chain[level + 1 :]
            steps = [(h.step, h.evidence, h.weight, h.looser) for h in self.hooks.of(above, self.field)[:2]]
            if (
                above.tag in HEADINGS
                or above.tag in _TELLING_TAGS
                or above.tag == "main"
                or (in_json and len(below) < 3)
            ):
                steps.append((bare(above), "tag", self._tag_weight(above, top) + 0.02, None))
            hooked += bool(steps)
            for step, evidence, weight, looser in steps:
                if hooked <= _HOOKED_ANCESTORS or (evidence == "id" and hooked <= 2 * _HOOKED_ANCESTORS):
                    yield from self._below(step, evidence, weight, below, in_json)
                    if looser and hooked == 1:
                        loose = _down((ANYWHERE, looser, ANYWHERE, bare(spot)), evidence, weight - 0.25)
                        yield replace(loose, is_loose=True)
        short = 0.45 - 0.01 * min(len(chain), 15)
        yield _down(tuple(map(bare, chain)), "tag", short + (0.5 if in_json else 0.08))
        yield _down(tuple(map(counted, chain)), POSITIONAL, short)
        yield _down(tuple(map(from_the_end, chain)), FROM_THE_END, short - 0.05)
        yield Proposal(full_path(spot, top), POSITIONAL, short - 0.06, method="absolute")
        named = [next((h.step for h in self.hooks.of(each) if h.weight > 0.4), counted(each)) for each in chain]
        if len(chain) <= 8:
            yield _down(tuple(named), own[0].evidence if own else POSITIONAL, short + 0.05)

    def _below(self, step: Step, evidence: str, weight: float, below: list[Spot], in_json: bool) -> Iterator[Proposal]:
        """From a named ancestor, down through `below`."""
        spot, start = below[-1], (ANYWHERE, step)
        weight -= 0.03 + 0.02 * len(below)
        if not in_json and below[0].parent and 2 * below[0].parent.size > len(spot.index.text) > 1000:
            weight -= 0.08  # what holds most of the page says little about one value in it
        for hook in self.hooks.of(spot, self.field)[:2]:
            yield _down((*start, ANYWHERE, hook.step), hook.evidence, min(hook.weight, weight + 0.15) - 0.03)
        if len(below) <= 6:
            is_telling = spot.tag in HEADINGS or spot.tag in _TELLING_TAGS or spot.tag in ("a", "img")
            yield _down((*start, *map(bare, below)), evidence, weight + (0.15 if in_json else 0))
            if not in_json:
                yield _down((*start, ANYWHERE, bare(spot)), evidence, weight + (0.01 if is_telling else -0.04))
            if any(len(each.namesakes) > 1 for each in below):
                counts = sum(len(each.namesakes) > 1 for each in below)
                yield _down((*start, *map(counted, below)), POSITIONAL, weight * 0.7 - 0.03 * counts)
                yield _down((*start, *map(from_the_end, below)), FROM_THE_END, weight * 0.62 - 0.03 * counts)

    @staticmethod
    def _tag_weight(spot: Spot, top: Spot) -> float:
        if spot.index.source:
            return 0.75
        if spot.tag in _TELLING_TAGS:
            return _TELLING_TAGS[spot.tag]
        if spot.tag == "main":
            return 0.62
        if top.parent is None:
            return 0.45 if spot.tag in HEADINGS else 0.25
        return 0.83 if spot.tag in HEADINGS else 0.62 if spot.tag in ("img", "a") else 0.5

    def _from_label(self, label: Label, spot: Spot, context: Context) -> Iterator[Proposal]:
        for start, top in self.label_origins(label, spot, context):
            chain = spot.path_from(top)
            yield replace(start, route=start.route.then(*map(counted, chain)), weight=start.weight - 0.02 * len(chain))
            for hook in self.hooks.of(spot, self.field)[:1] if chain else ():
                yield replace(start, route=start.route.then(ANYWHERE, hook.step), weight=start.weight - 0.03)
        segment = label.segment
        if context.is_page and not label.follows and segment.end == spot.start and not spot.children and spot.size:
            # Whatever the markup becomes, the value may stay the next text after its label.
            here = Step("text()", (glimpse(segment.raw), text_tests(segment.raw)[1]))
            route = Route((ANYWHERE, here, Step("text()", ("normalize-space()", 1), "following"), PARENT), True)
            yield Proposal(route, label.evidence, label.weight - 0.2, label=label.text, is_loose=True)

    def label_origins(self, label: Label, spot: Spot, context: Context) -> Iterator[tuple[Proposal, Spot]]:
        """Routes through a label to an element at or above `spot`, and that element."""
        segment = label.segment
        common = segment.spot.meets(spot)
        if not context.holds(segment.spot) and common is not context.anchor.parent:
            return
        axis = "preceding-sibling" if label.follows else "following-sibling"
        routes: list[tuple[list[tuple[Step, ...]], Spot, int]] = []
        if spot.holds(segment.spot):  # the value is the text around the label, or the text after it
            holder = segment.spot
            routes.append(
                ([(step, *[PARENT] * (holder.depth - spot.depth)) for step in label_steps(label, holder)], spot, 0)
            )
        elif segment.spot is common:
            theirs = spot.path_from(common)[0]
            low, high = (theirs.end, segment.start) if label.follows else (segment.end, theirs.start)
            count = 1 + sum(
                low <= c.start and c.end <= high and c is not theirs and c.size > 0 for c in theirs.namesakes
            )
            across = bare(theirs).where(count).along(axis)
            routes.append(
                ([(bare(common), Step("text()", (t,)), across) for t in text_tests(segment.raw)], theirs, count)
            )
        else:
            ours, theirs = segment.spot.path_from(common)[0], spot.path_from(common)[0]
            low, high = sorted((ours.place, theirs.place))
            count = 1 + sum(low < other.place < high for other in theirs.namesakes)
            across = bare(theirs).where(count).along(axis)
            holder = next((h for h in segment.spot.path_from(common) if label_steps(label, h)), segment.spot)
            climb = [PARENT] * (holder.depth - ours.depth)
            routes.append(([(step, *climb, across) for step in label_steps(label, holder)], theirs, count + len(climb)))
        for spellings, top, distance in routes:
            for number, steps in enumerate(spellings):
                weight = label.weight - 0.04 * max(distance - 1, 0) - 0.05 * number
                for route in _placed(steps, common if segment.spot is common else segment.spot, context):
                    yield Proposal(route, label.evidence, weight, label=label.text, is_loose=number > 0), top
                if not number and context.is_page:  # the same label may stand elsewhere too
                    above = next((h for a in common.lineage() for h in self.hooks.of(a)[:1] if h.weight > 0.6), None)
                    if above and not self.hooks.of(common):
                        route = Route((ANYWHERE, above.step, ANYWHERE, *steps), True)
                        yield Proposal(route, label.evidence, weight - 0.06, label=label.text), top


def _placed(steps: tuple[Step, ...], first: Spot, context: Context) -> Iterator[Route]:
    """`steps`, which start at or a little above `first`, as a route from the record."""
    anchor = context.anchor
    if anchor.holds(first):
        yield Route((ANYWHERE, *steps), anchor.parent is None)
        if anchor.tag == steps[0].test:
            yield Route((steps[0].along("self"), *steps[1:]))
    elif context.holds(first) and anchor.parent:
        sibling = bare(first.path_from(anchor.parent)[0]).along("following-sibling")
        yield Route((sibling, steps[0].along("descendant-or-self"), *steps[1:]))


def full_path(spot: Spot, top: Spot) -> Route:
    """What a browser's "copy full XPath" gives, below `top`."""
    return Route(tuple(bare(each).where(each.position) for each in spot.path_from(top)))


def _down(steps: tuple[Step, ...], evidence: str, weight: float) -> Proposal:
    return Proposal(Route(steps), evidence, weight)


def _climb(spot: Spot, to: Spot) -> tuple[Step, ...]:
    passed = [above for above in spot.lineage() if to.depth < above.depth < spot.depth]
    if passed and all(above.tag != to.tag for above in passed) and to.tag:
        return (bare(to).where(1).along("ancestor"),)
    return (PARENT,) * (spot.depth - to.depth)


def _through_grid(spot: Spot, context: Context, labels: Labels) -> Iterator[tuple[Proposal, Spot]]:
    """To the cell in the record's row under a header, or in the record's column beside one."""
    records = labels.records
    own_row = enclosing(context.anchor.node, "tr")
    table = enclosing(own_row, "table")
    cell = next((above for above in spot.lineage() if above.tag in ("td", "th") and _table_of(above) == table), None)
    if table is None or cell is None or not isinstance(cell.node, Element):
        return
    grid = grid_of(table, context.scope.visit)
    place = grid.place(cell.node)
    if place is None or own_row not in grid.row_numbers:
        return
    row, column = place
    if context.anchor.tag == "tr" and grid.cell(grid.row_numbers[own_row], column) == cell.node:
        key, number = "column", column
        headers = [grid.cell(above, column) for above in range(min(HEADER_ROWS, row))]
        # A cell as wide as the table is a title or a group's heading.
        headers = [
            h
            for above, h in enumerate(headers)
            if h is not None and h.parent not in records and len(set(grid.rows[above])) > 1
        ]
        headers = [h for h in headers if h is not None and (h.tag == "th" or enclosing(h, "thead"))] or headers[:2]
    elif context.anchor.tag in ("td", "th") and not context.holds(cell):
        corner = grid.cell(grid.row_numbers[own_row], 0)
        key, number, headers = "row", row, [] if corner in records else [grid.cell(row, 0)]
    else:
        return
    needed = grid.has_spans or key == "row"
    for header in filter(None, headers):
        text = collapse(text_of(header).replace(BREAK, " "))
        is_marked = header.tag == "th" or enclosing(header, "thead") or key == "row"
        if 0 < len(text) < 60 and header != cell.node and (is_marked or not labels.may_be_a_value(text)):
            weight = 0.9 if is_marked else 0.7
            yield Proposal(Route(), "label", weight, {key: text}, text, is_loose=not needed), cell
    if needed:
        yield Proposal(Route(), POSITIONAL, 0.5, {key: number + 1}), cell


def _table_of(cell: Spot) -> Element | None:
    return enclosing(cell.node, "table")
