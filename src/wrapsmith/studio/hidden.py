"""A typed value that lies in a script, a comment or a shadow root, and so has no element of the page."""

from collections.abc import Iterator
from typing import NamedTuple

from wrapsmith.page import Element, Item, Node
from wrapsmith.page.dom import Comment, owner
from wrapsmith.page.holders import holders_in_data, holders_in_markup
from wrapsmith.page.inner import InnerKind
from wrapsmith.studio.likeness import lineage, same_kind
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Visit


class Hidden(NamedTuple):
    element: Element
    """In the tree of its own document."""
    holder: Node | None
    """The node of the page in which that document is."""

    @property
    def names(self) -> list[str]:
        """What its field might be called: by its key or a class."""
        own = (self.element.attr("key") or self.element.attr("class") or "").split()
        return [*(name for name in own if name.isidentifier() and not name.startswith("_")), "text"]

    def repeats(self, other: "Hidden") -> bool:
        """Whether they are the same field of two records."""
        one, two = self.element, other.element
        paths = {tuple(above.tag for above in lineage(each)) for each in (one, two)}
        places = {sum(same_kind(each, sibling) for sibling in _before(each)) for each in (one, two)}
        is_item = one.parent == two.parent and one.tag == "li"
        return one != two and len(paths) == 1 and same_kind(one, two) and (is_item or len(places) == 1)


def find_hidden(text: str, visit: Visit) -> Hidden | None:
    """The first element that has just that text."""
    wanted = fold(text)
    for kind, item in _holders(visit):
        tree = visit.opened(kind, item)
        for element in tree.iter_elements() if tree is not None and wanted in fold(tree.text) else ():
            if element.find() is None and fold(element.text) == wanted:
                return Hidden(element, item.parent if isinstance(item, Comment) else owner(item))
    return None


def _before(element: Element) -> Iterator[Element]:
    return (sibling for sibling in element.previous_siblings if isinstance(sibling, Element))


def _holders(visit: Visit) -> Iterator[tuple[InnerKind, Item]]:
    document = visit.page.document
    if visit.page.kind != "html":
        yield from holders_in_data(document)
    else:
        yield from (("json", script) for script in document.select("script"))
        yield from holders_in_markup(document, may_have_hosts=True)
