"""XPath steps and predicates that select an element by its tag, its position or its text."""

import re

from wrapsmith.learner.index.labels import LOOSE_END
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan, per_node
from wrapsmith.page import Element
from wrapsmith.xpath.steps import LocationPath, Step, is_plain_name, literal

HAS_DIGIT = "translate(., '0123456789', '') != ."
HAS_NO_DIGIT = "translate(., '0123456789', '') = ."
NOT_BLANK = "normalize-space()"

_OPENING = 60  # characters


@per_node
def bare(node: IndexedNode) -> Step:
    dom = node.dom
    is_html = is_plain_name(node.tag) and isinstance(dom, Element) and dom.namespace.value == "html"
    if ":" not in node.tag if node.index.is_data else is_html:
        return Step(node.tag)
    # A browser matches a plain name with HTML elements alone, and reads a colon as a namespace.
    return Step("*", (f"{'name' if ':' in node.tag else 'local-name'}()={literal(node.tag)}",))


def counted(node: IndexedNode) -> Step:
    """With its position, if it has siblings of its tag."""
    return bare(node).where(node.position) if len(node.same_tag) > 1 else bare(node)


def from_the_end(node: IndexedNode) -> Step:
    behind = len(node.same_tag) - node.position
    return bare(node).where(f"last() - {behind}" if behind else "last()") if len(node.same_tag) > 1 else bare(node)


def full_path(node: IndexedNode, top: IndexedNode) -> LocationPath:
    """What a browser's "copy full XPath" gives, below `top`."""
    return LocationPath(tuple(bare(each).where(each.position) for each in node.path_from(top)))


def attribute_step(name: str) -> Step:
    plain = is_plain_name(name)
    return Step(name if plain else "*", () if plain else (f"name()={literal(name)}",), "attribute")


def label_steps(span: TextSpan, holder: IndexedNode) -> list[Step]:
    """Steps that name `holder`, which is a label's element or one around it: exactly, then more loosely."""
    if holder.size == span.end - span.start and holder.tag != "div":
        return [bare(holder).where(test) for test in text_tests(holder.dom.text)]
    # Comparing the text nodes spares the parser from joining all the text under every `div`.
    return [bare(holder).where(f"text()[{test}]") for test in text_tests(span.raw)] if holder is span.node else []


def text_tests(text: str) -> list[str]:
    """That a node's text is `text`: exactly, and but for spaces, a colon and a plural."""
    shown = _normalized(text)
    loosened = shown.translate(dict.fromkeys(map(ord, LOOSE_END)))
    return [f"{NOT_BLANK}={literal(shown)}", f"translate({NOT_BLANK}, {literal(LOOSE_END)}, '')={literal(loosened)}"]


def opening_test(text: str) -> str:
    return f"starts-with({NOT_BLANK}, {literal(_normalized(text)[:_OPENING])})"


def _normalized(text: str) -> str:
    """XPath's `normalize-space` keeps no-break spaces."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def quick_test(label: str) -> str:
    """A quick test that text with `label` in it passes, in any usual case. It goes before slower ones."""
    word = max(re.findall(r"[^\W\d_]+", label), key=len, default=label).lower()
    word = word[1:].removesuffix("s") if len(word) > 3 else word[1:]
    return f"contains(., {literal(word)}) or contains(., {literal(word.upper())})"


def contains_words(phrase: str, text: str = ".") -> str:
    """A test for `phrase`, which is in lower case, in any case."""
    letters = "".join(dict.fromkeys(char for char in phrase if char.upper() != char and len(char.upper()) == 1))
    return f"contains(translate({text}, {literal(letters.upper())}, {literal(letters)}), {literal(phrase)})"
