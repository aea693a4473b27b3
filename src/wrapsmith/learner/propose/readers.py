"""The ways to read a value at the place where it shows: whole, as a text node, less a child, or cut out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from wrapsmith.learner.index.images import Images
from wrapsmith.learner.index.names import is_hidden
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.propose.cuts import cuts, has_words
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.propose.steps import NOT_BLANK, attribute_step, bare, counted
from wrapsmith.page.text import BLOCKS, text_of
from wrapsmith.values.text import occurrences
from wrapsmith.wrapper.model import Inside
from wrapsmith.wrapper.reading import as_lines
from wrapsmith.xpath.steps import Step

_LONGEST_TEXT = 4000
_LONGEST_LABEL = 30
_HIDDEN_BY_STYLE = Step("*", ("contains(translate(@style, ' ', ''), 'display:none')",))


@dataclass(slots=True, eq=False)
class ValueReader:
    """Select `node`, take the `tail` steps from it, and read with the locator keys in `options`."""

    node: IndexedNode
    kind: str
    tail: tuple[Step, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    start: int | None = None
    """Where the value starts in the page's text, if that is not where `node` does."""
    around: tuple[str, str] = ("", "")
    """For a cut, the example's text before and after the value."""
    image: Inside | None = None
    """For a `srcset` or a style, which of its images is read."""

    @property
    def words(self) -> str | None:
        """The words beside the value on which a cut rests."""
        return next((each.strip() for key in ("after", "before") if has_words(each := self.options.get(key))), None)  # type: ignore[union-attr]


def readers(match: Match, tests: NodeTests) -> Iterator[ValueReader]:
    node = match.node
    if match.attribute:
        whole = ValueReader(node, "attribute", (attribute_step(match.attribute),))
        if images := match.images:
            yield from (replace(whole, image=Inside(kind=images.kind, xpath=each)) for each in _image_paths(images))
            return
        yield from [whole] if match.is_whole else _cuts(whole, node.attributes[match.attribute], match)
    elif match.is_whole:
        yield from _wholes(match, tests)
    elif match.left_out:
        yield from _without(node, match.left_out, match, tests)
    else:
        yield from _parts(match, tests)


def _image_paths(images: Images) -> list[str]:
    """The largest or the smallest, and between those the one of that size."""
    image = images.all[images.place - 1]
    sizes = [f"@{name}={image.attr(name)}" for name in ("width", "density") if image.attr(name)]
    tests = ["1"] if images.place == 1 else ["last()"] if images.place == len(images.all) else []
    return [f"/images/img[{test}]/@src" for test in [*tests, *sizes] or [str(images.place)]]


def readers_beside(match: Match, anchor: IndexedNode) -> Iterator[ValueReader]:
    """From a record's anchor to loose text among its siblings, as in `<b>Dune</b><br>Author: Frank Herbert<br>`."""
    parent, index = match.node, anchor.index
    if (
        parent is not anchor.parent
        or not match.is_text
        or index.span_at(match.start) is not index.span_at(match.end - 1)
    ):
        return
    span = index.span_at(match.start)
    follows = span.start >= anchor.end
    passed = index.spans_in(anchor.end, span.end) if follows else index.spans_in(span.start, anchor.start)
    text = Step("text()", (NOT_BLANK,), "following-sibling" if follows else "preceding-sibling")
    nth = ValueReader(anchor, "nth text beside", (text.where(sum(each.node is parent for each in passed[:100])),))
    yield from _cuts(nth, span.raw, match) if match.is_cut else [nth]
    if follows and match.is_cut:
        yield from _cuts(ValueReader(anchor, "any text beside", (text,)), span.raw, match)


def _wholes(match: Match, tests: NodeTests) -> Iterator[ValueReader]:
    """An element, those around it that hold no other text, and the one that adds only a label or hidden text."""
    same = [match.node] if match.node.index.is_data else match.node.wrappers()
    block = next((above for above in same if above.tag in BLOCKS), same[-1])
    yield from (ValueReader(each, "element") for each in dict.fromkeys([*same[:3], block]))
    parent = same[-1].parent
    if parent is None or block.tag in BLOCKS or parent.index.is_data or parent.tag in ("", "body", "html"):
        return
    others = [child for child in parent.children if child.size and child is not same[-1]]
    if others and all(map(is_hidden, others)):
        yield from _without(parent, others, match, tests)
    elif parent.end == match.end and match.start - parent.start < _LONGEST_LABEL:
        wider = ValueReader(parent, "parent", start=match.start)
        yield from (each for each in _cuts(wider, text_of(parent.dom), match) if each.options.keys() == {"after"})


def _parts(match: Match, tests: NodeTests) -> Iterator[ValueReader]:
    node, spans = match.node, match.node.index.spans_in(match.start, match.end)
    if len(spans) == 1 and node.children and not node.index.is_data:
        for reader in _text_nodes(spans[0], match.start):
            yield from _cuts(reader, spans[0].raw, match) if match.is_cut else [reader]
        if match.is_cut:  # a cut by a label finds its line by itself
            lines = ValueReader(node, "any text node", (Step("text()"),), start=match.start)
            yield from (each for each in _cuts(lines, spans[0].raw, match) if each.words)
    if not match.is_cut:
        yield from _without_children(match, tests)
        inside = [child for child in node.children if child.size and match.start <= child.start < match.end]
        if len(inside) > 1 and sum(c.size for c in inside) == len(match.folded) and len({c.tag for c in inside}) == 1:
            yield ValueReader(node, "joined children", (bare(inside[0]),), {"join": True}, match.start)
    if node.size < _LONGEST_TEXT + len(match.folded):
        text = node.dom.text if node.index.is_data else text_of(node.dom)
        found = list(_cuts(ValueReader(node, "element", start=match.start), text, match))
        yield from found
        for parent in () if node.index.is_data else node.wrappers()[1:2]:
            yield from (replace(each, node=parent) for each in found)


def _text_nodes(span: TextSpan, start: int) -> Iterator[ValueReader]:
    node = span.node
    own = [each for each in node.spans if each.node is node]
    number, text = own.index(span) + 1, Step("text()", (NOT_BLANK,))
    kind = "only text node" if len(own) == 1 else "first text node" if number == 1 else "nth text node"
    yield ValueReader(node, kind, (text if number == 1 else text.where(number),), start=start)
    if len(own) > 1 and number == len(own):
        yield ValueReader(node, "last text node", (text.where("last()"),), start=start)
    before = [child for child in node.children if child.end == span.start and child.tag != "br"]
    if before and before[0].size:
        yield ValueReader(before[0], "text after", (text.where(1).along("following-sibling"),), start=start)


def _without_children(match: Match, tests: NodeTests) -> Iterator[ValueReader]:
    node = match.node
    outside = list(_outside(node, match.start, match.end))
    if not outside or sum(child.size for child in outside) + len(match.folded) != node.size:
        return
    yield from _without(node, outside, match, tests)
    kept = [child for child in node.children if child.size and match.start <= child.start < match.end]
    spellings = [("without any child", "*")] if not kept else []
    if len(kept) == 1 and all(child.parent is node for child in outside):  # `by` and a link, among other links
        spellings += [
            ("with one kind of child", f"*[not(self::{t.step})]") for t in tests.of(kept[0], repeated=True)[:1]
        ]
        spellings += [("without by position", f"*[position() != {kept[0].place + 1}]")]
    yield from (ValueReader(node, kind, options={"without": without}, start=match.start) for kind, without in spellings)


def _without(
    node: IndexedNode, outside: Sequence[IndexedNode], match: Match, tests: NodeTests
) -> Iterator[ValueReader]:
    spellings = {"without by name": [step_to_leave_out(each, tests) for each in outside]}
    spellings["without by tag"] = list(map(bare, outside))
    if match.left_out:
        spellings["without by position"] = list(map(counted, outside))
    for kind, steps in spellings.items():
        paths = dict.fromkeys(("" if c.parent is node else ".//") + str(s) for c, s in zip(outside, steps, strict=True))
        if len(paths) <= 4 and (kind != "without by name" or steps != spellings["without by tag"]):
            yield ValueReader(node, kind, options={"without": " | ".join(paths)}, start=match.start)


def step_to_leave_out(node: IndexedNode, tests: NodeTests) -> Step:
    return (
        _HIDDEN_BY_STYLE
        if "display:none" in node.attributes.get("style", "").replace(" ", "")
        else tests.step_for(node)
    )


def _outside(node: IndexedNode, start: int, end: int) -> Iterator[IndexedNode]:
    for child in node.children:
        if child.size and (child.end <= start or child.start >= end):
            yield child
        elif child.start < start or child.end > end:
            yield from _outside(child, start, end)


def _cuts(whole: ValueReader, raw: str, match: Match) -> Iterator[ValueReader]:
    text = as_lines(raw)
    for start, end in occurrences(match.folded, text)[:3]:
        around = (text[:start], text[end:])
        for options in cuts(text, start, end):
            yield ValueReader(whole.node, whole.kind, whole.tail, options, whole.start, around)
