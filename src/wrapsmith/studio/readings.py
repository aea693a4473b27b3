"""The things that can be taken from one place on a page: its text, link, image, attributes or parent."""

from collections.abc import Iterator
from dataclasses import dataclass

from wrapsmith.learner import Pick
from wrapsmith.page import Element
from wrapsmith.page.display import image_attribute
from wrapsmith.studio.likeness import lineage, text_in, wrappers
from wrapsmith.studio.sheet import Sheet
from wrapsmith.values.text import collapse


@dataclass(frozen=True)
class Reading:
    name: str
    """`text`, `link`, `image`, `wider`, or `@` and an attribute. It means the same in every record."""
    pick: Pick
    sample: str


def readings(sheet: Sheet, node: int) -> dict[str, Reading]:
    found: dict[str, Reading] = {}
    for name, element, attribute in _sources(sheet.element(node)):
        pick = Pick(sheet.numbers[element], attribute)
        is_new = name not in found and all(pick != other.pick for other in found.values())
        if is_new and (sample := value_of(pick, sheet)):
            found[name] = Reading(name, pick, sample[:200])
    return found


def _sources(element: Element) -> Iterator[tuple[str, Element, str | None]]:
    yield "text", element, None
    inside = list(element.iter_elements())
    for each in [*reversed(lineage(element)), *inside]:
        if each.tag == "a":
            yield "link", each, "href"
    for each in [element, *inside]:
        if each.tag == "img":
            yield "image", each, image_attribute(each)
    chain = wrappers(element)
    for each in chain:
        yield from ((f"@{name}", each, name) for name in each.attrs if name != "style" and not name.startswith("on"))
    own = text_in(element)
    wider = next((outer for outer in reversed(lineage(element)[2:]) if text_in(outer) != own), None)
    if wider is not None:
        yield "wider", wider, None


def value_of(pick: Pick, sheet: Sheet) -> str:
    element = sheet.element(pick.node)
    return collapse(pick.text or ((element.attr(pick.attribute) or "") if pick.attribute else text_in(element)))
