"""A typed value that lies in a script, a comment or a shadow root, and so has no element of the page."""

from typing import NamedTuple

from wrapsmith.learner.clicks.likeness import is_named_alike
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.page import Element, Node
from wrapsmith.page.holders import holders_in_data, holders_in_markup
from wrapsmith.values.text import fold


class Hidden(NamedTuple):
    node: IndexedNode
    """In the index of its own document."""
    holder: Node | None
    """The element of the page in which that document is."""

    @property
    def names(self) -> list[str]:
        """What its field might be called: by its key or a class."""
        own = (self.node.attributes.get("key") or self.node.attributes.get("class", "")).split()
        return [*(name for name in own if name.isidentifier() and not name.startswith("_")), "text"]

    def repeats(self, other: "Hidden") -> bool:
        """Whether they are the same field of two records."""
        one, two = self.node, other.node
        paths = {tuple(above.tag for above in each.ancestors_or_self()) for each in (one, two)}
        places = {sum(is_named_alike(each, n) for n in each.same_tag[: each.position]) for each in (one, two)}
        is_item = one.parent is two.parent and one.tag == "li"
        return one is not two and len(paths) == 1 and is_named_alike(one, two) and (is_item or len(places) == 1)


def find_hidden(text: str, index: PageIndex) -> Hidden | None:
    """The first element that has just that text."""
    wanted, document = fold(text), index.page.document
    scripts = [("json", script) for script in document.select("script")]
    holders = (
        holders_in_data(document) if index.is_data else [*scripts, *holders_in_markup(document, may_have_hosts=True)]
    )
    for kind, item in holders:
        tree = index.scope.cache.opened(kind, item)  # type: ignore[arg-type]
        for element in tree.iter_elements() if tree is not None and wanted in fold(tree.text) else ():
            is_it = isinstance(element, Element) and element.find() is None and fold(element.text) == wanted
            if is_it and (node := index.find(element)) and node.index.source:
                return Hidden(node, node.index.source.holder.dom)
    return None
