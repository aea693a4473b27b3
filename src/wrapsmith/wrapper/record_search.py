"""Let the fields show where the records are, on a page where no locator of the records finds them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log
from statistics import fmean

from wrapsmith.page import Element, Node
from wrapsmith.wrapper.ballots import is_specific, looks_odd
from wrapsmith.wrapper.headers import under_new_headers
from wrapsmith.wrapper.model import Backup, Field, Locator, RuleStats
from wrapsmith.wrapper.reading import Value, read
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import goes_down

_GROUPS = 60  # the largest, of a page's groups of siblings
_SAMPLED = 5  # members of each
_NO_RECORDS = frozenset({"head", "script", "style", "nav", "footer", "select", "svg", "template", "noscript"})


class RecordSearch:
    """`known` is about the fields that a record is expected to have."""

    def __init__(self, fields: Mapping[str, Field], known: Mapping[str, RuleStats], page: Scope) -> None:
        self.fields, self.known, self.page = fields, known, page
        self.locators = {name: list(_specific_locators(fields[name], each)) for name, each in known.items()}

    def records(self) -> list[Scope]:
        """The like elements in which most fields are found by a name of their own, and not by a tag or a position."""
        groups = self._groups() if any(self.locators.values()) else {}
        by_size = sorted(groups.values(), key=lambda group: -log(len(group)) * sum(len(each.text) for each in group))
        rated = [(share, group) for group in by_size[:_GROUPS] if (share := self._share(group)) >= 0.5]
        if not rated:
            return []
        # An element around a whole list has every field too, and a part of a record has some.
        most = max(share for share, _ in rated)
        best = max((group for share, group in rated if share > 0.75 * most), key=len)
        kind = _kind(best[0])
        cousins = {each for group in groups.values() if _kind(group[0]) == kind for each in group}
        scopes = [Scope(self.page.cache, each) for each in self.page.node.iter_elements() if each in cousins]
        return [scope for scope in scopes if 2 * len(self._values(scope)) >= len(self.known)]

    def _groups(self) -> dict[tuple[Node, str], list[Element]]:
        groups: defaultdict[tuple[Node, str], list[Element]] = defaultdict(list)
        waiting = [self.page.node]
        while waiting:
            parent = waiting.pop()
            for child in parent:
                if isinstance(child, Element) and child.tag not in _NO_RECORDS:
                    waiting.append(child)
                    groups[parent, child.tag].append(child)
        return {key: group for key, group in groups.items() if len(group) > 1}

    def _share(self, group: Sequence[Element]) -> float:
        """The share of the fields that its fuller members have. Records differ, so one value must vary among them."""
        sample = [self._values(Scope(self.page.cache, each)) for each in group[:: -(-len(group) // _SAMPLED)]]
        if not any(len({values[name] for values in sample if name in values}) > 1 for name in self.known):
            return 0.0
        return fmean(sorted(map(len, sample))[(len(sample) - 1) // 2 :]) / len(self.known)

    def _values(self, record: Scope) -> dict[str, Value]:
        is_row = isinstance(record.node, Element) and record.node.tag == "tr"
        reworded = under_new_headers(self.fields, self.known, record) if is_row else {}
        values: dict[str, Value] = {}
        for name, locators in self.locators.items():
            usable = [each for each in locators if is_row or each.column is None]
            for locator in [*usable, reworded[name]] if name in reworded else usable:
                value = read(locator, record, self.fields[name].many)
                if value is not None and not looks_odd(value, self.known[name]):
                    values[name] = value
                    break
        return values


def _specific_locators(field: Field, stats: RuleStats) -> Iterator[Locator]:
    """One that leaves the record finds the same value from any element nearby."""
    voters: list[tuple[Locator, RuleStats | Backup]] = [
        (field, stats),
        *((backup, backup) for backup in stats.backups),
    ]
    for locator, voter in [] if field.fields else voters:
        is_named = isinstance(locator.column, str) or is_specific(voter)
        if is_named and goes_down(locator.xpath) and locator.row is None:
            yield locator


def _kind(element: Element) -> list[str]:
    """The tags from the element up, and the class of the one that holds it."""
    parent = element.parent
    kind = [parent.attr("class") or "" if isinstance(parent, Element) else ""]
    node: Node | None = element
    while isinstance(node, Element):
        kind.append(node.tag)
        node = node.parent
    return kind
