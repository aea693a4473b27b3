"""The things that can be taken from one place on a page: its text, link, image, attributes or parent."""

from collections.abc import Iterator
from dataclasses import dataclass

from wrapsmith.learner import Pick
from wrapsmith.page import Element
from wrapsmith.page.display import image_attribute
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.values.text import collapse


@dataclass(frozen=True)
class Reading:
    name: str
    """`text`, `link`, `image`, `wider`, or `@` and an attribute. It means the same in every record."""
    pick: Pick
    sample: str


def readings(tab: OpenPage, node: int) -> dict[str, Reading]:
    found: dict[str, Reading] = {}
    for name, element, attribute in _sources(tab, node):
        pick = Pick(tab.numbers[element], attribute)
        is_new = name not in found and all(pick != other.pick for other in found.values())
        if is_new and (sample := value_of(pick, tab)):
            found[name] = Reading(name, pick, sample[:200])
    return found


def _sources(tab: OpenPage, node: int) -> Iterator[tuple[str, Element, str | None]]:
    element, around = tab.element(node), [tab.element(each) for each in tab.around(node)]
    yield "text", element, None
    inside = list(element.iter_elements())
    for each in [*around, *inside]:
        if each.tag == "a":
            yield "link", each, "href"
    for each in [element, *inside]:
        if each.tag == "img":
            yield "image", each, image_attribute(each)
    for each in [alias.dom for alias in tab.at(node).aliases if isinstance(alias.dom, Element)]:
        yield from ((f"@{name}", each, name) for name in each.attrs if name != "style" and not name.startswith("on"))
    own = text_in(element)
    wider = next((outer for outer in around[:-2] if text_in(outer) != own), None)
    if wider is not None:
        yield "wider", wider, None


def value_of(pick: Pick, tab: OpenPage) -> str:
    element = tab.element(pick.node)
    return collapse(pick.text or ((element.attr(pick.attribute) or "") if pick.attribute else text_in(element)))


def text_in(element: Element) -> str:
    return collapse(text_of(element).replace(BREAK, " "))


def chosen_option(element: Element) -> Element | None:
    """What a click on a drop-down list means."""
    options = element.select("option") if element.tag == "select" else []
    return next((each for each in options if "selected" in each.attrs), next(iter(options), None))
