"""Where a page says that its list goes on: at an address, or from a cursor."""

from wrapsmith.page import Element, Page
from wrapsmith.page.links import absolute, leads_away
from wrapsmith.page.queries import cursor_parameter, is_cursor, url_with_parameter
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import select


def onward(spec: Spec, page: Page) -> str | tuple[str, str] | None:
    """The next page's address, or the name and the value of the parameter that asks for it."""
    if not spec.next_page:
        return None
    found = next(iter(select(spec.next_page, Scope.of(page))), None)
    link = (found.attr("href") or (page.kind != "html" and found.text)) if isinstance(found, Element) else found
    if not isinstance(link, str):
        return None
    link = link.strip()
    if name := spec.cursor_param or (page.kind == "json" and cursor_parameter(spec.next_page, link, page.url or "")):
        return (name, link) if is_cursor(link) else None
    return absolute(link, page.base) if leads_away(link, page.url) else None


def next_address(spec: Spec, page: Page) -> str | None:
    found = onward(spec, page)
    if not isinstance(found, tuple):
        return found
    link = url_with_parameter(page.url or "", *found)
    return link if link != page.url else None
