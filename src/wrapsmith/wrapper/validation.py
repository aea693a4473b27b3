"""What makes a wrapper valid, beyond the types of its keys."""

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.dom import BadXPath, compiled
from wrapsmith.values.dates import DATE_TYPES
from wrapsmith.values.numbers import NUMBER_TYPES
from wrapsmith.values.types import reader
from wrapsmith.wrapper.model import Field, Learned, Locator, Records, Rule, RuleStats, Spec
from wrapsmith.wrapper.slips import why_invalid
from wrapsmith.xpath.syntax import beyond_xpath_1

MAX_NESTING = 8
MAX_INSIDE = 4
_VALUE_KEYS = ("without", "after", "before", "shape", "split", "join")
_TYPES_OF: dict[str, tuple[str, ...]] = {
    "decimal": NUMBER_TYPES,
    "units": NUMBER_TYPES,
    "currency": ("currency",),
    "date_format": DATE_TYPES,
    "language": DATE_TYPES,
}


class InvalidKey(WrapsmithError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


def validate(spec: Spec) -> None:
    check_xpath("next_page", spec.next_page)
    check_xpath("wait_for", spec.wait_for)
    check_xpath("load_more", spec.load_more)
    _check_layout("", spec.records, spec.fields)
    for number, template in enumerate(spec.templates, 1):
        key = f"templates[{number}]."
        check_xpath(f"{key}when", template.when)
        _check_layout(key, template.records, template.fields)
        for name, field in template.fields.items():
            main = spec.fields.get(name)
            if not main or (main.many, list(main.fields)) != (field.many, list(field.fields)):
                raise InvalidKey(f"{key}fields.{name}", "[fields] must have this field too, of the same form.")
    if spec.learned:
        _check_learned(spec.learned)


def check_name(name: object) -> None:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise WrapsmithError(f"{name!r} cannot name a field. Use some printable text.")
    if name.startswith("_"):
        raise WrapsmithError(f"The field name {name!r} starts with '_', which is kept for columns such as _source.")


def check_xpath(key: str, xpath: str | None) -> None:
    if xpath is None:
        return
    if foreign := beyond_xpath_1(xpath):
        hint = f" For a name with a prefix, write *[name()='{foreign}']." if ":" in foreign else ""
        problem = f"{xpath!r} uses {foreign}, which is not part of plain XPath 1.0."
        raise InvalidKey(key, problem + (why_invalid(xpath) or hint))
    try:
        compiled(xpath)(Page("<p>").document)
    except BadXPath as error:
        raise InvalidKey(key, f"{error}{why_invalid(xpath)}") from error


def _check_layout(prefix: str, records: Records | None, fields: dict[str, Field]) -> None:
    if records:
        _check_rule(f"{prefix}records", records, selects_records=True)
    if not fields:
        raise InvalidKey(f"{prefix}fields", "a wrapper needs at least one field.")
    _check_fields(f"{prefix}fields", fields, 1)


def _check_fields(prefix: str, fields: dict[str, Field], depth: int) -> None:
    for name, field in fields.items():
        check_name(name)
        key = f"{prefix}.{name}"
        if depth > MAX_NESTING:
            raise InvalidKey(key, f"sub-records nest deeper than the limit, {MAX_NESTING}.")
        _check_rule(key, field, selects_records=bool(field.fields))
        if field.fields and field.type != "text":
            raise InvalidKey(key, "sub-records have no type. Give it to one of their fields.")
        for setting, (*others, last) in _TYPES_OF.items():
            if getattr(field, setting) and field.type not in (*others, last):
                raise InvalidKey(key, f"`{setting}` needs the type {', '.join(others)}{' or ' * bool(others)}{last}.")
        if field.type == "pairs" and (field.many or any(locator.cuts for locator in field.locators)):
            raise InvalidKey(
                key, "`pairs` reads all that is selected, whole. Remove `many`, `after`, `before`, `shape`."
            )
        if not field.many and any(locator.split for locator in field.locators):
            raise InvalidKey(key, "`split` gives several values, so it needs `many = true`.")
        try:
            reader(field.type, field.format)
        except (ValueError, WrapsmithError) as error:
            raise InvalidKey(key, str(error)) from error
        _check_fields(f"{key}.fields", field.fields, depth + 1)


def _check_rule(key: str, rule: Rule, *, selects_records: bool) -> None:
    for locator in rule.locators:
        _check_locator(key, locator)
        if not selects_records and locator.span:
            raise InvalidKey(key, "`span` is for records and sub-records.")
        for name in _VALUE_KEYS if selects_records else ():
            if getattr(locator, name):
                raise InvalidKey(key, f"`{name}` is for a value, and this selects records.")


def _check_locator(key: str, locator: Locator) -> None:
    for name in ("xpath", "json", "without"):
        check_xpath(f"{key}.{name}", getattr(locator, name))
    for step in locator.inside:
        check_xpath(f"{key}.inside", step.xpath)
    if len(locator.inside) > MAX_INSIDE:
        raise InvalidKey(key, f"`inside` opens more documents than the limit, {MAX_INSIDE}.")
    if locator.occurrence == 0:
        raise InvalidKey(key, "`occurrence` counts from 1, or from -1 at the end.")
    if locator.column and locator.row:
        raise InvalidKey(key, "give `column` or `row`, not both.")


def _check_learned(learned: Learned) -> None:
    for landmark in learned.frame + learned.content:
        check_xpath("learned", landmark)
    _check_stats("learned.fields", learned.fields)
    _check_stats("learned", {"records": learned.records} if learned.records else {})
    for template in learned.templates:
        _check_learned(template)


def _check_stats(prefix: str, entries: dict[str, RuleStats]) -> None:
    for name, stats in entries.items():
        for backup in stats.backups:
            _check_locator(f"{prefix}.{name}.backups", backup)
        for rival in stats.rivals:
            _check_locator(f"{prefix}.{name}.rivals", rival)
        _check_stats(f"{prefix}.{name}.fields", stats.fields)
