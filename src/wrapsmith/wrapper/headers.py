"""Know a table's column by its header, also when that has been reworded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from wrapsmith.page import Element
from wrapsmith.page.grid import enclosing
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse, quoted
from wrapsmith.wrapper.ballots import looks_odd
from wrapsmith.wrapper.columns import Column
from wrapsmith.wrapper.model import Field, Locator, RuleStats
from wrapsmith.wrapper.reading import HEADER_ROWS, grid_of, header_key
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict

_RESPELT = 0.85  # how alike two spellings of one word are


def follow_headers(
    fields: Mapping[str, Field],
    known: Mapping[str, RuleStats],
    records: Sequence[Scope],
    columns: Mapping[str, list[Verdict]],
) -> None:
    """Where a field's rule gives nothing, put the values under its header in `columns`, over what a vote gave."""
    unsettled = [name for name in known if all(cell.status != "ok" for cell in columns[name])]
    reworded = under_new_headers(fields, known, records[len(records) // 2]) if unsettled else {}
    for name in unsettled:
        field, many = fields[name], fields[name].many
        if (old := _by_header(field, known[name])) is None:
            continue
        if locator := reworded.get(name):
            reason = f"The header {quoted(str(old.column))} is gone, and these are under {quoted(str(locator.column))}."
        elif all(cell.value is None for cell in columns[name]) and _reads_whole_text(field):
            locator = Locator(xpath=".", column=old.column)
            reason = f"Nothing is at {field.xpath}. These are the whole cells under {quoted(str(old.column))}."
        else:
            continue
        others = [Column(each, records, many).values() for each in known[name].backups if each.column is None]
        for number, value in enumerate(Column(locator, records, many).values()):
            if value is not None and value != locator.column and not looks_odd(value, known[name]):
                voted = columns[name][number]
                is_confirmed = {values[number] for values in others} - {None} == {value} and len(others) > 1
                is_confirmed |= (voted.status, voted.value) == ("recovered", value)
                columns[name][number] = Verdict(value, "recovered" if is_confirmed else "suspect", reason, locator)


def _reads_whole_text(field: Field) -> bool:
    is_part = field.cuts or field.many or field.without or field.inner
    return not is_part and not re.search(r"(?:@[\w:-]+|text\(\).*)$", field.xpath)


def under_new_headers(fields: Mapping[str, Field], known: Mapping[str, RuleStats], record: Scope) -> dict[str, Locator]:
    """For each field whose header is gone from `record`'s table, a locator under the one that is most like it."""
    table = enclosing(record.node, "table")
    headed = {name: found for name in known if (found := _by_header(fields[name], known[name]))}
    if table is None or not headed:
        return {}
    key = (table, *((name, each.xpath, each.column) for name, each in headed.items()))
    return record.cache.once(key, _reworded, headed, table, record)


def _reworded(headed: Mapping[str, Locator], table: Element, record: Scope) -> dict[str, Locator]:
    headers = {text: words for text in _header_texts(table, record) if (words := _words(text))}
    old = {name: str(locator.column) for name, locator in headed.items()}
    taken, present = set(map(header_key, old.values())), set(map(header_key, headers))
    free = {text: words for text, words in headers.items() if header_key(text) not in taken}
    choices = {name: _most_like(_words(text), free) for name, text in old.items() if header_key(text) not in present}
    return {
        name: replace(headed[name].locator, column=header)
        for name, header in choices.items()
        if header and list(choices.values()).count(header) == 1
    }


def _by_header(field: Field, stats: RuleStats) -> Locator | None:
    """The rule if it names its column, or else the strongest backup that does."""
    locators: tuple[Locator, ...] = () if field.fields else (field, *stats.backups)
    return next((locator for locator in locators if isinstance(locator.column, str)), None)


def _header_texts(table: Element, record: Scope) -> Iterator[str]:
    """Those of the rows that are marked as headers, or else of the first row with several cells."""
    rows = [[cell for cell in dict.fromkeys(row) if cell] for row in grid_of(table, record.cache).rows[:HEADER_ROWS]]
    rows = [row for row in rows if len(row) > 1]
    for row in [row for row in rows if all(cell.tag == "th" for cell in row)] or rows[:1]:
        yield from (collapse(text_of(cell).replace(BREAK, " ")) for cell in row)


def _words(header: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", header.casefold()))


def _is_respelt(word: str, others: frozenset[str]) -> bool:
    return _stem(word) in map(_stem, others) or bool(get_close_matches(word, others, 1, _RESPELT))


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", word)


def _most_like(old: frozenset[str], headers: Mapping[str, frozenset[str]]) -> str | None:
    """A header that only gained, lost or respelt words, if no other did. "Sale price" is not "List price"."""

    def is_within(some: frozenset[str], others: frozenset[str]) -> bool:
        return all(word in others or (word.isalpha() and _is_respelt(word, others)) for word in some)

    alike = [text for text, words in headers.items() if old and (is_within(old, words) or is_within(words, old))]
    return alike[0] if len(alike) == 1 else None
