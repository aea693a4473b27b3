"""The text of a node, as a person reading the page would copy it."""

import copy
from collections.abc import Callable, Container, Iterator
from itertools import takewhile

from turbohtml import Element, Node, Text, parse_fragment

from wrapsmith.page.links import LINK_ATTRIBUTES, absolute

BREAK = "\0"  # marks a line break; the parser never leaves this character in a text

NOT_TEXT = frozenset({"script", "style", "noscript", "template", "iframe", "noembed", "noframes"})
BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main menu nav ol optgroup option
    p pre section select summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)
STRUCK_TAGS = ("del", "s", "strike")
_NOT_INLINE = BLOCKS | NOT_TEXT


def text_of(node: Node, without: Container[object] = ()) -> str:
    """The text in `node`, leaving out the elements in `without`, with `BREAK` at each line break."""
    if not without and is_inline(node):
        return node.text
    text = _walk(node, without)
    return text.replace("\n", BREAK) if isinstance(node, Element) and node.tag == "pre" else text


def data_text_of(node: Node, without: Container[object] = ()) -> str:
    """The same in JSON or XML, where each element is a line. Text mixed with elements, as in XHTML, runs on."""
    if not isinstance(node, Element) or node.find() is None:
        return node.text.replace("\n", BREAK)
    if any(isinstance(child, Text) and child.data.strip() for child in node):
        return _walk(node, without)
    return BREAK.join([data_text_of(child, without) for child in node if child not in without])


def unspaced_text(root: Node) -> str:
    """The text of a whole page with no spaces or line breaks. It is quick, since only what holds a script is walked."""
    holders: set[Node] = set()
    for hidden in root.select(", ".join(NOT_TEXT)):
        holders.update(takewhile(lambda each: each not in holders, hidden.ancestors), [hidden])

    def texts(node: Node) -> Iterator[str]:
        for child in node:
            if type(child) is Text or (type(child) is Element and child not in holders):
                yield child.text
            elif type(child) is Element and child.tag not in NOT_TEXT:
                yield from texts(child)

    return "".join("".join(texts(root)).split())


def is_inline(node: Node) -> bool:
    """Whether its text is simply that of its text nodes, joined."""
    if not isinstance(node, Element) or node.tag == "pre":
        return False
    for inner in node.iter_elements():  # noqa: SIM110 (a generator would double the time)
        if inner.tag in _NOT_INLINE:
            return False
    return True


def _walk(node: Node, without: Container[object]) -> str:
    parts: list[str] = []
    _gather(node, without, parts.append)
    return "".join(parts)


def _gather(node: Node, without: Container[object], add: Callable[[str], None]) -> None:
    for child in node:
        if type(child) is Text:
            add(child.data)
        elif type(child) is Element and (tag := child.tag) not in NOT_TEXT:
            if is_block := tag in BLOCKS:
                add(BREAK)
            if without and child in without:
                pass
            elif tag == "pre":
                add(_walk(child, without).replace("\n", BREAK))
            elif child.find() is None:
                add(child.text)
            else:
                _gather(child, without, add)
            if is_block:
                add(BREAK)


def html_of(element: Element, base: str | None, without: Container[object] = ()) -> str:
    """The markup of `element`, with its links made absolute so that it can stand on another page."""
    duplicate = copy.deepcopy(element)
    pairs = list(zip(element.iter_elements(include_self=True), duplicate.iter_elements(include_self=True), strict=True))
    for original, twin in pairs:
        if original in without:
            twin.extract()
        for name in LINK_ATTRIBUTES.intersection(twin.attrs):
            twin.attrs[name] = absolute(twin.attr(name) or "", base)
    return duplicate.html


def html_in(source: str, base: str | None) -> str:
    """The same for HTML that a string holds."""
    whole = html_of(parse_fragment(source, "template"), base)
    return whole.removeprefix("<template>").removesuffix("</template>")
