"""Predicates that keep the elements that are wanted, and drop others that a path also selects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from wrapsmith.learner.index.labels import is_label_like
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import evenly
from wrapsmith.learner.propose.node_tests import By, NodeTests
from wrapsmith.learner.propose.proposed_path import Guard
from wrapsmith.learner.propose.steps import HAS_DIGIT, HAS_NO_DIGIT, bare, opening_test, text_tests
from wrapsmith.page.dom import first_matches
from wrapsmith.page.text import STRUCK_TAGS
from wrapsmith.xpath.steps import is_plain_name, literal

BY_ITS_TEXT = "not another's text"

_BY_ORDER = "a sibling"
_LONGEST = 120  # characters. A longer text is known by its opening.
_MOST_GUARDS = 3
_TRIED_ON = 150


def guards(
    good: Sequence[IndexedNode],
    bad: Sequence[IndexedNode],
    tests: NodeTests,
    *,
    places: Sequence[IndexedNode] = (),
    by_text: Sequence[IndexedNode] = (),
    are_marked: bool = False,
) -> list[Guard]:
    """A few predicates that hold for all of `good` and between them fail for as much of `bad` as they can.

    `places` hold taught values. What they are in is likelier to be in every record than anything else is.
    `by_text` are those of `bad` that may be told by their words. What a person marked is never told by its place,
    since it may stand elsewhere on the next page.
    """
    if not good or not bad:
        return []
    kept, unwanted = [node.dom for node in evenly(good, _TRIED_ON)], evenly(bad, _TRIED_ON)
    remaining, drops, tried = set(unwanted), dict[Guard, set[IndexedNode]](), set[str]()
    kinds = chain(_by_build(good[0], unwanted, tests, places), _by_text(good, by_text[:8], tests))
    for kind, predicates in chain(kinds, _by_identity(by_text[:8] if are_marked else ())):
        for predicate in (each for each in predicates if each not in tried and not (are_marked and kind == _BY_ORDER)):
            tried.add(predicate)
            results = first_matches(f"self::*[{predicate}]", [node.dom for node in unwanted])
            dropped = {node for node, result in zip(unwanted, results, strict=True) if result is None}
            if dropped and None not in first_matches(f"self::*[{predicate}]", kept):
                if dropped == remaining:
                    return [Guard(predicate, kind)]
                drops[Guard(predicate, kind)] = dropped
    chosen: list[Guard] = []
    while len(chosen) < _MOST_GUARDS and any(dropped & remaining for dropped in drops.values()):
        chosen.append(max(drops, key=lambda guard: len(drops[guard] & remaining)))
        remaining -= drops[chosen[-1]]
    return chosen


def _by_build(
    one: IndexedNode, bad: Sequence[IndexedNode], tests: NodeTests, places: Sequence[IndexedNode]
) -> Iterator[tuple[str, Iterable[str]]]:
    """By kind. The likeliest to hold on other pages come first."""
    others = [*bad[:3], *bad[3:][-2:]]

    def own(node: IndexedNode, *, lasting: bool) -> list[str]:
        return [str(test.step.predicates[-1]) for test in tests.of(node, repeated=True) if test.is_lasting == lasting]

    def inside(node: IndexedNode) -> Iterator[str]:
        yield from (str(bare(child)) for child in node.children[:10])
        for inner in node.descendants(40):
            yield from (f".//{test.step}" for test in tests.of(inner, repeated=True)[:1])
            yield f".//{bare(inner)}"

    def apart(node: IndexedNode, other: IndexedNode) -> list[IndexedNode]:
        return [each for each in islice(node.ancestors_or_self(), 1, 7) if each.parent and not each.contains(other)]

    def above(node: IndexedNode, other: IndexedNode) -> Iterator[str]:
        for each in apart(node, other):
            steps = [test.step for test in tests.of(each, repeated=True)[:2]] + [bare(each)] * (each.tag != "div")
            yield from (str(step.along("ancestor")) for step in steps)

    def nth_children(node: IndexedNode, first: int, last: int) -> Iterator[str]:
        return (str(bare(child).where(child.position)) for child in node.children[first:last])

    set_apart = (each for other in others for each in apart(other, one) if each.tag in (*STRUCK_TAGS, "thead", "tfoot"))
    holders = [each for place in places if one.contains(place) for each in reversed(place.path_from(one))]
    named = [test for each in holders for test in tests.of(each, repeated=True)[:1] if test.by is not By.LINK]
    spanning = (child for other in others for child in other.children[:3] if "colspan" in child.attributes)
    yield "own name", own(one, lasting=True)
    yield "not another's name", (f"not({test})" for other in others for test in own(other, lasting=True))
    yield "not set apart", (f"not({bare(each).along('ancestor')})" for each in set_apart)
    yield "a second child", nth_children(one, 1, 2)
    yield "a field's element", [*(f".//{test.step}" for test in named), *(f".//{bare(each)}" for each in holders)]
    yield "passing name", own(one, lasting=False)
    yield "not another's passing name", (f"not({test})" for other in others for test in own(other, lasting=False))
    only = "[1][normalize-space() = normalize-space(..)]"
    yield "not one child alone", (f"not({bare(child)}{only})" for other in others for child in other.children[:1])
    yield "no spanning cell", (f"not({bare(child)}[@colspan])" for child in spanning)
    yield "a part", inside(one)
    yield "not another's part", (f"not({test})" for other in others for test in inside(other))
    yield "not another's ancestor", (f"not({test})" for other in others for test in above(other, one))
    yield "an ancestor", above(one, others[0])
    yield (
        _BY_ORDER,
        (str(bare(one).along(f"{a}-sibling")) for a in ("following", "preceding") if len(one.same_tag) < 9),
    )
    yield "an attribute", (f"@{name}" for name in one.attributes if is_plain_name(name))
    yield "an attribute", (f"@{name} != ''" for name in one.attributes if is_plain_name(name))
    yield "an attribute", (f"not(@{name})" for other in others for name in other.attributes if is_plain_name(name))
    yield "number of children", nth_children(one, 2, 30)
    yield "number of children", (f"not({test})" for other in others for test in nth_children(other, 1, 30))
    filled = (child for child in one.children[:30] if child.size)
    yield "a filled child", (f"{bare(child).where(child.position)}[normalize-space()]" for child in filled)


def _by_text(
    good: Sequence[IndexedNode], bad: Sequence[IndexedNode], tests: NodeTests
) -> Iterator[tuple[str, Iterable[str]]]:
    if not bad:
        return
    texts = list(dict.fromkeys(" ".join(node.dom.text.split()) for node in good[:8]))
    shared = re.findall(r"[^\W\d_]{2,}|[^\w\s.,]", texts[0])[:12] if len(texts) > 1 else []  # so it is not the value
    yield (
        "shared word",
        (f"contains(., {literal(word.removesuffix('s') if len(word) > 3 else word)})" for word in shared),
    )
    yield "digits", (HAS_DIGIT, HAS_NO_DIGIT)
    others = [set(re.findall(r"[^\W\d_]{3,}", text)) for text in {node.dom.text for node in bad}]
    common = sorted(set.intersection(*others)) if len(others) > 1 else []
    yield "not the others' word", (f"not(contains(., {literal(word)}))" for word in common[:12])
    spans = [span for node in bad for span in node.spans[:3] if not tests.is_taught(span.raw)]
    spans.sort(key=lambda span: not is_label_like(span))
    yield BY_ITS_TEXT, (f"not(.//text()[{_is_text(span.raw)}])" for span in spans)


def _by_identity(bad: Sequence[IndexedNode]) -> Iterator[tuple[str, Iterable[str]]]:
    """For a marked row whose first texts are another row's too."""
    wholes = (node.dom.text for node in bad if len(node.spans) > 1 and node.size < _LONGEST)
    yield BY_ITS_TEXT, (f"not({_is_text(text)})" for text in wholes)
    links = (inner.attributes.get("href") for node in bad for inner in (node, *node.descendants(40)))
    yield BY_ITS_TEXT, (f"not(.//@href[. = {literal(link)}])" for link in links if link)
    later = sorted((span.raw for node in bad for span in node.spans[3:_TRIED_ON]), key=len, reverse=True)
    yield BY_ITS_TEXT, (f"not(.//text()[{_is_text(text)}])" for text in later)


def _is_text(text: str) -> str:
    return text_tests(text)[0] if len(text) < _LONGEST else opening_test(text)
