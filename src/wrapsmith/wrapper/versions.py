"""The lowest format that expresses a wrapper."""

from typing import Any

from msgspec.structs import replace

from wrapsmith.values.patterns import ANY_CURRENCY
from wrapsmith.wrapper.model import Learned, RuleStats

# Whatever is not named here came with format 2.
_KEYS_OF_1 = frozenset(
    """format render wait_for next_page records fields templates learned when xpath column row json without after before
    shape occurrence split join span alternatives min many type decimal date_format required site closed frame content
    checksum evidence weight label fill seen shapes length count backups""".split()  # noqa: SIM905
)
_VALUES_OF_1 = {
    "type": ("text", "integer", "number", "price", "date", "datetime", "url", "html", "lines"),
    "decimal": (".", ","),
}


def lowest_format(data: dict[str, Any]) -> int:
    """`data` is a wrapper's tables, without the keys that have their default."""
    return 1 if _is_of_1(data) else 2


def without_profiles(learned: Learned) -> Learned:
    def bare(fields: dict[str, RuleStats]) -> dict[str, RuleStats]:
        return {name: replace(each, profile=None, fields=bare(each.fields)) for name, each in fields.items()}

    return replace(learned, fields=bare(learned.fields), templates=tuple(map(without_profiles, learned.templates)))


def _is_of_1(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_of_1, value))
    if not isinstance(value, dict):
        return True
    date_format = value.get("date_format", "%Y").replace("%-", "%")
    return (
        value.keys() <= _KEYS_OF_1
        and all(value[key] in known for key, known in _VALUES_OF_1.items() if key in value)
        and ANY_CURRENCY not in value.get("shape", "")
        and "%y" in date_format.lower()
        and all(_is_of_1(list(inner.values()) if key == "fields" else inner) for key, inner in value.items())
    )
