"""What exported code may call. wrapsmith never runs this: it copies the definitions that a wrapper needs."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from typing import Any

from parsel import Selector

from wrapsmith.page.embedded import json_as_xml, json_page_as_xml
from wrapsmith.page.flight import flight_as_xml
from wrapsmith.page.images import backgrounds_as_xml, srcset_as_xml
from wrapsmith.page.links import absolute, leads_away
from wrapsmith.page.literals import script_as_xml
from wrapsmith.page.queries import cursor_parameter, is_cursor, url_with_parameter
from wrapsmith.page.strings import html_as_text, in_context
from wrapsmith.page.text import BLOCKS, NOT_TEXT
from wrapsmith.page.xml import plain_xml
from wrapsmith.values.patterns import cut, pieces
from wrapsmith.values.text import collapse


def parse(html: str) -> Selector:
    """Build the tree as a browser does: <noscript> holds its markup as text, and rows get <tbody>."""
    page = Selector(html, type="html")
    for hidden in page.root.xpath("//noscript | //template | //iframe"):
        if hidden.tag == "noscript":
            inner = (Selector(root=child, type="html").get() + (child.tail or "") for child in hidden)
            hidden.text = (hidden.text or "") + "".join(inner)
        del hidden[:]
    for row in page.root.xpath("//table/tr | //table/form/tr"):
        table = next(row.iterancestors("table"))
        place = row if row.getparent() is table else row.getparent()
        body = place.getprevious()
        if body is None or body.tag != "tbody" or body.get("implied") is None:
            place.addprevious(body := row.makeelement("tbody", implied=""))
        body.append(row)
    return page


def parse_json(source: str) -> Selector:
    """Each key is an element."""
    return Selector(json_page_as_xml(source.removeprefix("\ufeff")), type="xml")


def parse_xml(source: str) -> Selector:
    """HTML in an element's text is read as text, and kept in the attribute `html`."""
    page = Selector(plain_xml(source.removeprefix("\ufeff")), type="xml")
    for leaf in page.root.xpath("//*[not(*)][not(@html)]"):
        if (words := html_as_text(leaf.text or "")) is not None:
            leaf.attrib["html"], leaf.text = leaf.text, words
    return page


def first(values: Iterable[Any]) -> Any:
    return next(iter(values), None)


def filled(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [record for record in records if any(value is not None for value in record.values())]


def lines(node: Selector, without: str | None = None) -> str:
    """The text that a reader sees, with a line break at each <br> and at the edges of blocks."""
    if not hasattr(node.root, "tag"):
        return collapse(node.get().removesuffix(".0") if isinstance(node.root, float) else str(node.root))
    left_out = node.root.xpath(without) if without else []

    def walk(element: Any, keep_breaks: bool) -> str:
        keep_breaks = keep_breaks or element.tag == "pre"
        parts = [element.text or ""]
        is_data = node.type == "xml" and not "".join(element.xpath("text()")).strip()
        for child in element:
            if isinstance(child.tag, str) and (child.tag not in NOT_TEXT or node.type == "xml"):
                inner = "" if child in left_out else walk(child, keep_breaks)
                parts.append(f"\0{inner}\0" if child.tag in BLOCKS or is_data else inner)
            parts.append(child.tail or "")
        return "".join(parts).replace("\n", "\0" if keep_breaks else " ")

    return "\n".join(filter(None, map(collapse, walk(node.root, node.type == "xml").split("\0"))))


def text(nodes: list[Selector], without: str | None = None) -> str | None:
    return (collapse(lines(nodes[0], without)) or None) if nodes else None


def texts(nodes: list[Selector], without: str | None = None) -> list[str]:
    return [value for node in nodes if (value := collapse(lines(node, without)))]


def paragraphs(nodes: list[Selector], without: str | None = None) -> list[str]:
    return [value for node in nodes if (value := lines(node, without))]


def parts(
    nodes: list[Selector], without: str | None = None, split: str | None = None, multiline: bool = False, **context: Any
) -> list[str]:
    found = [part for node in nodes if (part := cut(lines(node, without), **context))]
    found = [piece for part in found for piece in pieces(part, split)] if split else found
    return list(filter(None, map(str.strip if multiline else collapse, found)))


def base_of(page: Selector, url: str | None) -> str:
    base = absolute(page.xpath("//base/@href").get(""), url) or url or ""
    return base if base.lower().startswith(("http://", "https://")) else ""


def address(value: str | None, base: str) -> str | None:
    return absolute(value, base) if value else None


def link(nodes: list[Selector], base: str) -> str | None:
    return next(iter(links(nodes[:1], base)), None)


def links(nodes: list[Selector], base: str) -> list[str]:
    return [absolute(node.root, base) for node in nodes if node.root.strip() and not node.root.startswith("data:")]


def next_link(page: Selector, xpath: str, url: str | None) -> str | None:
    found = link(page.xpath(f"string({xpath})" if page.type == "xml" else xpath), base_of(page, url))
    return found if found and leads_away(found, url) else None


def next_by_cursor(page: Selector, xpath: str, url: str | None, parameter: str | None) -> str | None:
    value = page.xpath(f"string({xpath})").get("").strip()
    if not (name := parameter or cursor_parameter(xpath, value, url or "")):
        return next_link(page, xpath, url)
    found = url_with_parameter(url or "", name, value)
    return found if is_cursor(value) and found != url else None


def runs(anchors: list[Selector], outer: list[Any] | None = None) -> Iterator[tuple[Selector, list[Any]]]:
    """Each record's first element, and the siblings that follow it up to the next record."""
    stops = {anchor.root for anchor in anchors} | {last.getnext() for last in (outer or [])[-1:]}
    for anchor in anchors:
        yield anchor, list(takewhile(lambda sibling: sibling not in stops, anchor.root.itersiblings()))


def held(holder: Selector, attribute: str | None = None) -> str:
    """The text in a script, a comment or an attribute. An element that has `attribute` stands for it."""
    if not hasattr(holder.root, "tag"):
        return str(holder.root)
    if not isinstance(holder.root.tag, str):
        return holder.root.text or ""
    return (attribute and holder.attrib.get(attribute)) or holder.xpath("string()").get("")


def in_trees(trees: Iterable[str | None], xpath: str) -> list[Selector]:
    xpath = re.sub(r"^(?:\./)?(json|images)\b", r"/\1", xpath)
    return [node for tree in trees if tree for node in Selector(tree, type="xml").xpath(xpath)]


def in_json(holders: list[Selector], xpath: str) -> list[Selector]:
    """Run `xpath` over the JSON in each holder, as a tree in which each key is an element."""
    return in_trees((json_as_xml(held(holder)) for holder in holders), xpath)


def in_js(holders: list[Selector], xpath: str) -> list[Selector]:
    return in_trees((script_as_xml(held(holder)) for holder in holders), xpath)


def in_next(holders: list[Selector], xpath: str) -> list[Selector]:
    return in_trees((flight_as_xml(holder.xpath("//script/text()").getall()) for holder in holders[:1]), xpath)


def in_srcset(holders: list[Selector], xpath: str) -> list[Selector]:
    return in_trees((srcset_as_xml(held(holder, "srcset")) for holder in holders), xpath)


def in_background(holders: list[Selector], xpath: str) -> list[Selector]:
    return in_trees((backgrounds_as_xml(held(holder, "style")) for holder in holders), xpath)


def in_html(holders: list[Selector], xpath: str) -> list[Selector]:
    pages = (parse(f"<html><body>{in_context(held(holder, 'html'))}") for holder in holders)
    return [node for page in pages for node in page.xpath(xpath)]


@lru_cache(maxsize=8)
def grid(table: Any) -> dict[Any, dict[int, Any]]:
    """Each row's cells by column. A spanning cell stands in every place that it covers."""
    rows: dict[Any, dict[int, Any]] = {row: {} for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")}
    for row, placed in rows.items():
        for each in row.xpath("td | th"):
            start = next(column for column in range(len(placed) + 1) if column not in placed)
            width, height = (int(first(re.findall(r"\d+", each.get(name, ""))) or 1) for name in ("colspan", "rowspan"))
            below = [] if height == 1 else list(row.itersiblings("tr"))[: height - 1 if height else None]
            for covered in (row, *below):
                rows[covered].update(dict.fromkeys(range(start, start + min(width or 1, 1000)), each))
    return rows


def cell(record: Selector, xpath: str, column: int | str | None = None, row: int | str | None = None) -> list[Selector]:
    """Run `xpath` in the cell where the record meets the column, or the row, with this header or number."""

    def heading(label: str) -> str:
        return re.sub(r"[\s:▲▼▴▾↑↓⇅]", "", label).casefold()

    def is_named(each: Any) -> bool:
        return each is not None and heading(lines(Selector(root=each))) == heading(str(column or row))

    own = first(record.root.xpath("ancestor-or-self::tr[ancestor::table][1]"))
    rows = {} if own is None else grid(next(own.iterancestors("table")))
    cells = rows.get(own, {})
    if row is None:
        headed = (n for top, _ in zip(rows.values(), range(4), strict=False) for n in top if is_named(top[n]))
        found = cells.get(column - 1 if isinstance(column, int) else first(headed))
    else:
        around = record.root.xpath("ancestor-or-self::*[self::td or self::th][1]")
        named = (line for n, line in enumerate(rows.values(), 1) if n == row or is_named(line.get(0)))
        found = (first(named) or {}).get(first(n for n in sorted(cells) if cells[n] in around))
    return [] if found is None else Selector(root=found).xpath(xpath)


def number(value: str | None, decimal: str | None = None) -> Decimal | None:
    """The one number in `value`. Without `decimal`, one that can be read two ways, such as 1.299, is None."""
    numerals = list(re.finditer(r"(?:(?<![\w.,])[.,])?\d+(?:[.,'’ ]\d+)*", value or ""))
    if value is None or len(numerals) != 1:
        return None
    before, digits, after = value[: numerals[0].start()], numerals[0][0], value[numerals[0].end() :]
    readings = set()
    for mark in decimal or ".,":
        whole, _, fraction = digits.partition(mark)
        if re.fullmatch(r"\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}", whole) and re.fullmatch(r"\d*", fraction):
            readings.add(Decimal(re.sub(r"\D", "", whole) + "." + fraction))
    if len(readings) != 1:
        return None
    if re.match(r"[kKmMB]\b|\s?(?i:thousand|lakh|crore|[mb]ill|trill|bn\b|mio\b|mrd\b)|[¼-¾⅐-⅞]", after):
        raise ValueError(f"{value!r} has a multiplier or a fraction, which only wrapsmith itself reads")
    return readings.pop() * (-1 if re.search(r"(?<!\w)[-−][^\w\s]?$|^\([$£€]$", before) else 1)


def integer(value: str | None, decimal: str | None = None) -> int | None:
    readings = [number(value, mark) for mark in decimal or ".,"]
    whole = {int(n) for n in readings if n is not None and n == int(n) and n.as_tuple().exponent != -3}
    return whole.pop() if len(whole) == 1 else None


def moment(value: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(value or "")
    except ValueError:
        return None


def day(value: str | None, date_format: str | None = None) -> date | None:
    """The date in `value`, whose month is a number or an English name."""
    if date_format is None:
        return found.date() if (found := moment(value)) else None
    codes = {
        "%Y": r"(?P<Y>\d{4})",
        "%y": r"(?P<y>\d\d)",
        "%m": r"(?P<m>\d\d?)",
        "%d": r"(?P<d>\d\d?)(?:st|nd|rd|th)?",
        "%b": r"\b(?P<b>[^\W\d]{3})[^\W\d]*",
        " ": r"(?:\W|of\b|del?\b)*",
    }
    tokens = re.findall(r"%.|.", date_format.replace("%-", "%").replace("%B", "%b"))
    pattern = "".join(codes.get(token) or (r"\S+" if token[0] == "%" else re.escape(token)) for token in tokens)
    if not (match := re.search(rf"(?<!\d){pattern}(?!\d)", value or "")):
        return None
    name = match.groupdict().get("b", "jan").lower()
    if name not in "jan feb mar apr may jun jul aug sep oct nov dec":
        raise ValueError(f"{value!r} names its month in a language which only wrapsmith itself reads")
    try:
        return datetime.strptime(" ".join(match.groups()), " ".join(f"%{code}" for code in match.groupdict())).date()
    except ValueError:
        return None
