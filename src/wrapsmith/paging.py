"""Find a list's link to its next page.

Each way in which sites mark that link proposes XPaths. One is taken only if all that it selects leads to one place,
which a "Next" in every record does not. It names the link's surroundings, so that a record called "Next" on a later
page is not taken for it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from wrapsmith.page import Element, Page, Text
from wrapsmith.page.dom import compiled
from wrapsmith.page.links import leads_away
from wrapsmith.page.queries import CURSOR_KEY, is_cursor
from wrapsmith.xpath.steps import has_class, is_plain_name, literal

_WORDS = re.compile(
    r"\W*(?:(?:go to|view|show|see|load) )?(?:the )?"
    r"(?:(?:next|older)(?: \d+)?(?: (?:page|results|items|posts|entries|articles|stories|products|records))?"
    r"|weiter|(?:zur )?nächste(?: seite)?|ältere(?: beiträge)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|(?:pagina )?successiv[ao]|avanti|próxim[ao](?: página)?|seguinte|volgende(?: pagina)?|nästa(?: sida)?|neste"
    r"|næste|seuraava|następna(?: strona)?|dalej|další|sonraki|следующая(?: страница)?|далее|впер[её]д|التالي|הבא"
    r"|次へ|次のページへ?|下一?[页頁]|다음(?: 페이지)?)\W*",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) more(?: \w+)?|more (?:results|items|posts|articles|stories|products))\W*",
    re.IGNORECASE,
)
_MORE_BUTTON = re.compile(
    r"\W*(?:(?:load|show|view|see|get|display)(?: me)?(?: the)?(?: \d+)? (?:more|next|older)(?: [\w/]+){0,4}"
    r"|more (?:results|items|posts|articles|stories|products|jobs|news)"
    r"|(?:mehr|weitere)(?: \w+){0,2} (?:laden|anzeigen)|(?:voir|afficher|charger) plus(?: \S+){0,2}"
    r"|(?:ver|cargar|carregar|mostrar) (?:más|mais)(?: \w+)?|(?:carica|mostra) altr[io](?: \w+)?|(?:toon|laad) meer"
    r"|meer (?:laden|tonen)|(?:visa|vis|ladda) (?:fler|flere|mer)|pokaż więcej"
    r"|(?:показать|загрузить) (?:ещ[её]|больше)|もっと見る|さらに表示|加[载載]更多|더 ?보기)"
    r"(?:\W+\d[\d of/,.]*\w*)?\W*",  # such as "(20 of 60)"
    re.IGNORECASE,
)
_MORE_NAME = re.compile(r"(?:load|show)[-_]?more", re.IGNORECASE)
_BUTTONS = "button, [role=button], input[type=button], input[type=submit], a, [onclick], [class*=more i], [id*=more i]"
_SWITCHED_OFF = (
    "[disabled], [aria-disabled=true], .disabled, [hidden], [style*='display:none'], [style*='display: none']"
)
_ARROWS = (">", "›", "→", "❯", "▶", "►", "⟩", "->")
_DOUBLE_ARROWS = ("»", ">>", "››", "≫")  # on some sites, the last page
_PAGER_TEXT = re.compile(r"\W*(?:(?:page )?\d*|prev\w*|newer|first|last|back)(?: page| posts)?\W*", re.IGNORECASE)
_PAGED_URL = re.compile(
    r"(?:pag(?:e|ed|ina|enum|eno)|seite|(?<![a-z])(?:pg|start(?:index|row)?|offset|skip|begin))[-_=/:]?\d|[?&/]p=?\d{1,3}\b"
    r"|[?&](?:after|cursor)=",
    re.IGNORECASE,
)
_PAGER_NAME = re.compile(r"pag(?:in|er|es\b|e[-_]?(?:n|link|item))", re.IGNORECASE)
_NEXT_NAME = re.compile(r"(?!.*prev).*next", re.IGNORECASE)
_CAROUSEL = re.compile(r"carousel|slide|swiper|slick|splide|\bowl-|lightbox|calendar|datepicker", re.IGNORECASE)
_OTHER_SERIES = re.compile(r"gallery|image|photo|thread|topic|article", re.IGNORECASE)
_CURRENT = re.compile(r"current|active|selected", re.IGNORECASE)
_UNSTABLE = re.compile(r"\d|[^\w-]|current|active|selected|abled|first|last|before|after|start|end$", re.IGNORECASE)
_USABLE = "a[href]:not([aria-disabled=true], .disabled, .disabled > *)"
_NEXT_KEY = re.compile(r"(?:.*[.:])?next(?:[-_]?page)?(?:[-_]?(?:ur[il]|link|href))?", re.IGNORECASE)
_NEXT_ENDS = ("/href", "/url", "")
_ADDRESS = re.compile(r"(?:https?://|/|[\w./-]*\?)\S+")  # and not a cursor or a page's number
_LABELS = ("value", "aria-label", "title")
_DIGIT = re.compile(r"\d")
_SEPARATORS = "|[](),·-\u00a0"
_MAX_LABEL = 60  # characters
_NEAR = 5  # ancestors
_MAX_LINKS = 40  # tried for each kind of mark


def next_page_xpath(page: Page) -> str | None:
    """An XPath for the address of the next page, which also holds on the list's later pages."""
    if page.kind != "html":
        return _in_data(page)
    links = [link for link in page.document.select(_USABLE) if leads_away(_address(link), page.url)]
    # A pager is seldom above its list, and the budget must not be spent on the records.
    links.reverse()
    links.sort(key=lambda link: not _PAGED_URL.search(_address(link)))
    labelled = [(link, " ".join(link.text.split())) for link in links]
    tried = set()
    for xpath in _proposals(page, labelled):
        if xpath not in tried:
            tried.add(xpath)
            targets = {str(each).strip().partition("#")[0] for each in compiled(xpath)(page.document)}
            if len(targets) == 1 and leads_away(targets.pop(), page.url):
                return xpath
    return None


def more_button_xpath(page: Page, records: Sequence[Element], *, plainly: bool = False) -> str | None:
    """An XPath for the button, with no address, that is under a list and brings more of it.

    With `plainly`, its words must say so. Without, it is a guess that a click can try.
    """
    if not records:
        return None
    inside, last = set(records), records[-1]
    for holder in _all_ancestors(last)[:_NEAR]:
        after = [each for each in last.next_siblings if isinstance(each, Element)]
        for sibling in after:
            for button in [sibling] * sibling.matches(_BUTTONS) + sibling.select(_BUTTONS):
                if _brings_more(button, page, plainly) and inside.isdisjoint([button, *button.ancestors]):
                    for xpath in _button_xpaths(button):
                        if compiled(xpath)(page.document) == [button]:
                            return xpath
        if holder.tag in ("body", "main"):
            break
        last = holder
    return None


def _brings_more(button: Element, page: Page, plainly: bool) -> bool:
    if leads_away(_address(button), page.url) or button.closest(_SWITCHED_OFF) or button.select_one("a, button, input"):
        return False
    if _CAROUSEL.search(_names([button, *_ancestors(button)[:3]])) or button.closest("aside, footer, a[href^=http]"):
        return False
    labels = [" ".join(text.split()) for text in (button.text, *map(button.attr, _LABELS)) if text and text.strip()]
    labels = [label for label in labels if len(label) <= _MAX_LABEL]
    if any(_MORE_BUTTON.fullmatch(label) for label in labels):
        return True
    if any(map(_WORDS.fullmatch, labels)):  # a pager's last page often keeps a "Next" that leads to #
        return not plainly or button.tag == "button" or button.matches("[onclick], [href*=doPostBack]")
    is_arrow = labels[:1] and labels[0] in _ARROWS and _PAGER_NAME.search(_names([button, *_ancestors(button)[:3]]))
    return not plainly and bool(is_arrow or _MORE_NAME.search(_names([button])) or labels[:1] == ["More"])


def _button_xpaths(button: Element) -> list[str]:
    tag = _tag(button)
    tests = [
        f"@{name}={literal(label)}" for name in _LABELS if (label := button.attr(name)) and not _DIGIT.search(label)
    ]
    if re.split(r"\d", button.text)[0].strip():
        tests.insert(0, _reads(button).removeprefix("a[").removesuffix("]"))
    tests += filter(None, [_name_test(button, _MORE_NAME), _name_test(button, re.compile(""))])
    steps = [f"{tag}[{test}]" for test in tests] or [tag]
    xpaths = [xpath for step in steps for xpath in (f"//{step}", *_scoped(button, step))]
    return [*xpaths, f"({xpaths[0]})[last()]"]


def _in_data(page: Page) -> str | None:
    """A feed marks the link with `rel`, and an API names its key. One in each record leads to another record."""
    marked = "//*[@rel='next']/@href" if page.kind == "xml" else "//*[rel='next']/href"
    for xpath in dict.fromkeys([marked, *(f"{path}{end}" for path in _keys(page, _NEXT_KEY) for end in _NEXT_ENDS)]):
        if (value := _only_value(page, xpath)) and _ADDRESS.fullmatch(value) and leads_away(value, page.url):
            return xpath
    if page.kind != "json":
        return None
    # A bare `cursor` or `after` may be this page's own, so a key that says "next" rules it out, even if it is empty.
    cursors = [*_keys(page, CURSOR_KEY), *_keys(page, _NEXT_KEY)]
    onward = [xpath for xpath in cursors if "next" in xpath.rpartition("/")[2].lower()]
    return next((xpath for xpath in onward or cursors if is_cursor(_only_value(page, xpath))), None)


def _keys(page: Page, wanted: re.Pattern[str]) -> list[str]:
    keys = (each for each in page.elements if wanted.fullmatch(each.attr("key") or each.tag))
    paths = ("".join(f"/{_key_step(each)}" for each in reversed([key, *_all_ancestors(key)])) for key in keys)
    return list(dict.fromkeys(paths))[:_MAX_LINKS]


def _only_value(page: Page, xpath: str) -> str:
    found = compiled(xpath)(page.document)
    if len(found) != 1 or (isinstance(found[0], Element) and found[0].select_one("*")):
        return ""
    return str(found[0] if isinstance(found[0], str) else found[0].text).strip()


def _all_ancestors(element: Element) -> list[Element]:
    return [node for node in element.ancestors if isinstance(node, Element)]


def _key_step(element: Element) -> str:
    if (key := element.attr("key")) and key != element.tag:
        return f"item[@key={literal(key)}]"
    return element.tag if is_plain_name(element.tag) else f"*[name()={literal(element.tag)}]"


def _proposals(page: Page, labelled: list[tuple[Element, str]]) -> Iterator[str]:
    for mark in (_by_relation, _by_words, _by_class):
        yield from _marked([(link, xpaths) for link, text in labelled if (xpaths := mark(link, text))])
    yield "//link[@rel='next']/@href"
    numbered = [(link, xpaths) for link, text in labelled if text.isdecimal() and (xpaths := _by_number(link, text))]
    following = {_address(link) for link, _ in numbered}
    for arrows in (_ARROWS, _DOUBLE_ARROWS):
        found = [link for link, text in labelled if text in arrows]
        sure = [link for link in found if (_address(link) in following if following else _is_paged(link))]
        yield from _marked([(link, _scoped(link, _reads(link))) for link in sure[:_MAX_LINKS]])
    yield from _marked(numbered)
    more = [link for link, text in labelled if _MORE.fullmatch(text) and _PAGED_URL.search(_address(link))]
    yield from _marked([(link, _scoped(link, _reads(link))) for link in more[:_MAX_LINKS]])


def _marked(found: list[tuple[Element, list[str]]]) -> Iterator[str]:
    for link, xpaths in found[:_MAX_LINKS]:
        if not _in_carousel(link) and not _in_record(link):
            yield from (f"{xpath}{_enabled(link)}/@href" for xpath in xpaths)


def _by_relation(link: Element, text: str) -> list[str]:
    relation = link.attr("rel") or ""
    if "next" not in relation.lower().split():
        return []
    step = "a[@rel='next']" if relation == "next" else f"a[contains(@rel, {literal(relation.strip())})]"
    return [f"//{step}", *_scoped(link, step)]


def _by_words(link: Element, text: str) -> list[str]:
    if _WORDS.fullmatch(text):
        return _scoped(link, _reads(link))
    if len(text) > 3:
        return []
    for holder in link.iter_elements(include_self=True):
        for name in ("aria-label", "title", "alt"):
            if _WORDS.fullmatch(label := holder.attr(name) or ""):
                test = f"@{name}={literal(label)}"
                return _scoped(link, f"a[{test}]" if holder == link else f"a[.//*[{test}]]")
    return []


def _by_class(link: Element, text: str) -> list[str]:
    for holder in (link, link.parent):
        if isinstance(holder, Element) and (test := _name_test(holder, _NEXT_NAME)) and _is_paged(link):
            if re.match(r"\d+$|last", text.lower()) or (len(text) > 3 and not _PAGED_URL.search(_address(link))):
                return []  # "Last" and "Show all" are often styled as "Next" is
            return _scoped(link, f"a[{test}]") if holder == link else _scoped(holder, f"{_tag(holder)}[{test}]/a")
    return []


def _by_number(link: Element, text: str) -> list[str]:
    """The link is the number after the current one, which is marked as such or is no link."""
    item = link
    while isinstance(item.parent, Element) and len(item.parent) <= 3 and item.parent.text.strip() == text:
        item = item.parent
    before = item.previous_sibling
    for _ in range(4):
        if before is not None and not _bare(before.text):
            before = before.previous_sibling
    if before is None or len(text) > 6 or _bare(before.text) != str(int(text) - 1) or not _is_paged(link):
        return []
    is_number = "number() > 0" if before.text.strip().isdecimal() else f"translate(., '{_SEPARATORS}', '') > 0"
    if isinstance(before, Text):
        current = f"text()[translate(., '{_SEPARATORS}', '') > 0]"
    elif isinstance(before, Element) and (test := _current_test(before)):
        current = f"{_tag(before)}[{test}][{is_number}]"
    else:
        return []
    onward = f"following-sibling::{_tag(item)}[number() > 0][1]" + ("" if item == link else "//a")
    return _scoped(item, f"{current}/{onward}")


def _current_test(item: Element) -> str | None:
    if not item.matches("a[href], :has(a[href])"):
        return "not(@href or .//@href)"
    for holder in item.iter_elements(include_self=True):
        marks = [name for name in (holder.attr("class") or "").split() if _CURRENT.search(name)]
        if test := "@aria-current='page'" if holder.attr("aria-current") == "page" else marks and has_class(marks[0]):
            return test if holder == item else f".//*[{test}]"
    return None


def _bare(text: str) -> str:
    return text.strip(_SEPARATORS + " \t\r\n")


def _reads(link: Element) -> str:
    text = re.sub(r"[ \t\r\n]+", " ", link.text).strip(" ")
    start = re.split(r"\d", text)[0]  # "Next 20" ends as "Next 7"
    test = (
        f"normalize-space()={literal(text)}" if start == text else f"starts-with(normalize-space(), {literal(start)})"
    )
    return f"a[{test}]"


def _scoped(element: Element, step: str) -> list[str]:
    """`step`, which stands where `element` does, under each named ancestor; those named as a pager come first."""
    pagers, others = [], []
    for ancestor in _ancestors(element):
        tag = _tag(ancestor)
        if test := _name_test(ancestor, _PAGER_NAME):
            pagers.append(f"//{tag}[{test}]/{step}")
        elif test := _name_test(ancestor, re.compile("")):
            others.append(f"//{tag}[{test}]/{step}")
        elif tag == "nav":
            others.append(f"//nav/{step}")
        step = f"{tag}/{step}"
    return [*pagers, *others, f"//{step}"]


def _name_test(element: Element, wanted: re.Pattern[str]) -> str | None:
    for name in (element.attr("class") or "").split():
        if wanted.search(name) and not _UNSTABLE.search(name):
            return has_class(name)
    name = element.attr("id") or ""
    return f"@id={literal(name)}" if name and wanted.search(name) and not _UNSTABLE.search(name) else None


def _enabled(link: Element) -> str:
    """On the last page, a pager that styles its items may disable "Next" and yet keep its address."""
    if link.matches("[aria-disabled]"):
        return "[not(@aria-disabled='true')]"
    disabled = "contains(concat(@class, ../@class), 'disabled')"
    styled = compiled(f"self::*[@class or parent::li/@class][not({disabled})]")(link)
    return f"[not({disabled})]" if styled else ""


def _is_paged(link: Element) -> bool:
    return bool(_PAGED_URL.search(_address(link)) or _PAGER_NAME.search(_names([link, *_ancestors(link)[:3]])))


def _in_carousel(link: Element) -> bool:
    around = [link, *_ancestors(link)]
    if _PAGED_URL.search(_address(link)):
        return bool(_CAROUSEL.search(_names(around[:3])))
    return bool(_CAROUSEL.search(_names(around)) or (_OTHER_SERIES.search(_names(around[:2])) and not _is_paged(link)))


def _in_record(link: Element) -> bool:
    """Whether the link is one of a series whose other members read as content, and not as a pager."""
    if _is_paged(link):
        return False
    path = ""
    for member in [link, *_ancestors(link)]:
        neighbours = (
            f"(preceding-sibling::*[position() < 3] | following-sibling::*[position() < 3])[self::{_tag(member)}]"
        )
        twins = compiled(neighbours + path)(member)
        texts = [" ".join(twin.text.split()) for twin in twins if isinstance(twin, Element) and _alike(twin, link)]
        content = [text for text in texts if not _PAGER_TEXT.fullmatch(text) and not _WORDS.fullmatch(text)]
        if len(content) >= 2 or (content and member.tag in ("li", "tr", "article")):
            return True
        path = f"/{_tag(member)}{path}"
    return False


def _alike(one: Element, other: Element) -> bool:
    """Whether both, and their parents, have the same classes."""
    pairs = zip([one, *_ancestors(one)[:1]], [other, *_ancestors(other)[:1]], strict=False)
    return all(left.attr("class") == right.attr("class") for left, right in pairs)


def _ancestors(element: Element) -> list[Element]:
    above = islice(element.ancestors, _NEAR)
    return [each for each in above if isinstance(each, Element) and each.tag not in ("body", "html")]


def _names(elements: list[Element]) -> str:
    names = ("class", "id", "aria-label", "aria-roledescription")
    return " ".join(element.attr(name) or "" for element in elements for name in names)


def _tag(element: Element) -> str:
    return element.tag if is_plain_name(element.tag) else "*"


def _address(link: Element) -> str:
    return link.attr("href") or ""
