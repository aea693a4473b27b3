"""Is a list page with no records the site's empty list, such as a search with no results?"""

import re
from collections.abc import Iterable
from itertools import dropwhile
from string import whitespace

from msgspec.structs import replace

from wrapsmith.page import Element, Node, Page
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.model import Locator, Records, RuleStats
from wrapsmith.wrapper.reading import is_data, locate
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import select
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step
from wrapsmith.xpath.syntax import parse_path

_NO_RESULTS = re.compile(
    r"\b(?:(?:no|0|zero) (?:\w+ ){0,2}(?:results?|match(?:es|ing)?|items?|products?|records?|found|hits|entries)"
    r"|nothing (?:was )?(?:found|match|here|to show)|(?:not|n.t) (?:find|match|return) any|is empty|there are no \w"
    r"|keine (?:\w+ )?(?:ergebnisse|treffer)|aucun résultat|sin resultados|nessun risultato|geen resultaten)",
    re.IGNORECASE,
)
_BASKET = re.compile(r"\b(?:cart|basket|bag|wish ?list)\b", re.IGNORECASE)
_APART = "body > header, nav, footer, aside, [hidden], [style*='display:none'], [style*='display: none']"
_LOADING = re.compile(r"\bloading\b|\bplease wait\b|(?:…|\.\.\.)\s*$", re.IGNORECASE)
_AWAITS_A_SCRIPT = (
    "noscript, progress, [role=progressbar], [aria-busy=true], "
    "[class*=spinner i], [class*=skeleton i], [class*=loader i], [class*=loading i]"
)
_HEADERS = ("th", "tr", "thead")
_OPENING = 120  # characters of a line, in which a notice says it
_NOTICE = 4  # elements with text, from which a container holds more than a notice
_REPEATED_CONTENT = (
    "//body//*[*[2][*[2]]][name(*[last()]) = name(*[last() - 1])][*[last()]/*[2]][not(self::body)]"
    "[not(ancestor-or-self::*[self::nav or self::header or self::footer or self::aside])]"
)


def says_no_results(page: Page) -> bool:
    """An empty basket in the menu, or a notice that a script may show later, says nothing of the list."""
    lines = text_of(page.document, set(page.document.select(_APART))).split(BREAK)
    openings = (collapse(line)[:_OPENING] for line in lines)
    return any(_NO_RESULTS.search(line) and not _BASKET.search(line) for line in openings)


def container_is_empty(rule: Records, stats: RuleStats | None, page: Scope) -> bool:
    """Whether what held the records is there, by most of the locators that name it, and holds a notice at most."""
    if rule.inner or page.in_json:
        return _is_empty_in_its_document(rule, page)
    locators: tuple[Locator, ...] = (rule, *(stats.backups if stats else ()))
    paths = dict.fromkeys(filter(None, map(_container_path, locators)))
    found = {path: [node for node in select(path, page) if isinstance(node, Element)] for path in paths}
    if not found:
        return not select(_REPEATED_CONTENT, page) and not _awaits_a_script(page.cache.page.document.select("main"))
    if _awaits_a_script(node for path, nodes in found.items() if "@" in path for node in nodes):
        return False
    # Any page has an element at a path of bare tags, so that may not even hold a notice.
    empty = (nodes and all(map(_is_empty if "@" in path else _is_blank, nodes)) for path, nodes in found.items())
    return 2 * sum(map(bool, empty)) >= len(found)


def _is_empty_in_its_document(rule: Records, page: Scope) -> bool:
    is_xml = page.cache.page.kind == "xml" and not rule.inner
    if is_data(rule, page) and not is_xml:
        return _has_empty_array(parse_path(rule.last_xpath) or LocationPath(), page.cache.page)
    if (path := _container_path(Locator(xpath=rule.last_xpath))) is None:
        return False
    if is_xml:  # a feed still has its title and its links
        return bool(select(path, page)) and not select(f"{path}/*[*][not(self::image or self::author)]", page)
    found = locate(replace(rule, inside=(*rule.inside[:-1], replace(rule.inside[-1], xpath=path))), page)
    return bool(found) and all(isinstance(each, Element) and _is_empty(each) for each in found)


def _has_empty_array(location: LocationPath, page: Page) -> bool:
    """An empty array leaves no element in the tree, so it is sought in the page's text."""
    key = next(
        (step.test for step in reversed(location.steps) if step.test not in ("item", "json", "*", "node()")), None
    )
    before = rf"""(?<![\w$]){re.escape(key)}\\*["']?\s*[:=]""" if key else r"\A\W{0,3}?"
    text = page.html if isinstance(page.html, str) else page.html.decode(errors="replace")
    return re.search(rf"{before}\s*(?:\[\s*\]|\{{\s*\}})", text) is not None


def _container_path(locator: Locator) -> str | None:
    location = parse_path(locator.xpath) or LocationPath()
    above = tuple(dropwhile(lambda step: step in (ANYWHERE, Step("tbody")), reversed(location.steps[:-1])))[::-1]
    is_page = not above or above[-1] in (Step("main"), Step("body"))
    return None if is_page else str(LocationPath(above, location.absolute))


def _awaits_a_script(containers: Iterable[Element]) -> bool:
    return any(each.matches(_AWAITS_A_SCRIPT) or each.select_one(_AWAITS_A_SCRIPT) for each in containers)


def _is_empty(container: Node) -> bool:
    texts = sum(1 for element in container.iter_elements() if element.tag not in _HEADERS and element.text.strip())
    return texts < _NOTICE and not _LOADING.search(container.text)


def _is_blank(container: Node) -> bool:
    return not text_of(container, set(container.select("th"))).strip(BREAK + whitespace) and not container.select("img")
