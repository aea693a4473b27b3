"""How many of a list's fields a would-be record has."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from wrapsmith.page import Node
from wrapsmith.values.shapes import is_odd
from wrapsmith.wrapper.model import Field, Locator, RuleStats
from wrapsmith.wrapper.reading import locate, read
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.witnessing import by_rule

USUALLY = 0.8  # a field filled this often is expected

_BY_A_BACKUP = 0.8
_TRIED = 12  # records that are read to tell whether a list is the right one


def expected(known: Mapping[str, RuleStats]) -> list[str]:
    return [name for name, stats in known.items() if stats.fill >= USUALLY] or list(known)


class Completeness:
    def __init__(self, fields: Mapping[str, Field], known: Mapping[str, RuleStats]) -> None:
        self._fields, self._known = fields, known
        self._shares: dict[tuple[Node, int], float] = {}

    def of(self, record: Scope) -> float:
        """The share of the expected fields that it has."""
        key = (record.node, len(record.run or ()))
        if key not in self._shares:
            names = expected(self._known) or list(self._fields)
            known = ((self._fields[name], self._known.get(name)) for name in names)
            self._shares[key] = fmean(
                [_has(rule, stats, record, stats.backups if stats else ()) for rule, stats in known]
            )
        return self._shares[key]

    @property
    def has_several(self) -> bool:
        """Whether enough fields are expected that an element does not have them all by chance."""
        return len(expected(self._known)) > 1

    def has_all(self, record: Scope) -> bool:
        """Whether the rules alone find every expected field."""
        return all(_has(self._fields[name], self._known[name], record, ()) == 1 for name in expected(self._known))

    def of_some(self, records: Sequence[Scope]) -> list[float]:
        """With the last, since totals stand there."""
        return list(map(self.of, [*records[: -1 : len(records) // _TRIED + 1], *records[-1:]]))

    def mean(self, records: Sequence[Scope]) -> float:
        return fmean(self.of_some(records))

    def has_half(self, records: Sequence[Scope]) -> bool:
        """Whether they have half of the fields, if only by backups."""
        return self.mean(records) >= _BY_A_BACKUP / 2

    @property
    def tells_headers(self) -> bool:
        """Whether a row of headers would be incomplete, since some field is never a word."""
        return any(is_odd("Some header", self._known[name].shapes) for name in expected(self._known))


def _has(field: Field, stats: RuleStats | None, scope: Scope, backups: Sequence[Locator]) -> float:
    """1 if the rule finds a fitting value, a little less if only a backup does."""
    if field.fields:
        return any(locate(locator, scope) for locator in (*field.locators, *backups))

    def fits(value: object) -> bool:
        return value is not None and not (stats and isinstance(value, str) and is_odd(value, stats.shapes))

    if fits(by_rule(field, scope).value):
        return 1.0
    return _BY_A_BACKUP * any(fits(read(backup, scope, field.many)) for backup in backups)
