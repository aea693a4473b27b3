"""Show a rule's keys as the file spells them, and take what a person typed in their place."""

import tomllib
from dataclasses import replace
from typing import Any

import msgspec
import tomlkit
from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.css import as_xpath
from wrapsmith.studio.model.state import Outcome, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath, dotted, walk
from wrapsmith.studio.teaching import specs
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.wrapper import file
from wrapsmith.wrapper.model import FORMAT, Field, Locator, Rule
from wrapsmith.wrapper.slips import is_css, slip_in
from wrapsmith.wrapper.validation import InvalidKey, check_xpath


def keys_of(rule: Rule) -> str:
    """All but its XPath and its inner fields, one to a line."""
    bare = structs.replace(rule, fields={}) if isinstance(rule, Field) else rule
    keys = msgspec.json.decode(msgspec.json.encode(msgspec.convert(msgspec.to_builtins(bare), type(rule))))
    return "\n".join(f"{key} = {_written(value)}" for key, value in keys.items() if key != "xpath")


def _written(value: Any) -> str:
    array = tomlkit.array()
    array.append(value)  # in which a table is inline
    return array.as_string()[1:-1]


def rewritten(engine: Engine, state: State, tab: OpenPage, path: FieldPath, xpath: str, keys: str | None) -> Outcome:
    """With a rule of the person's own, for the template of `tab`. It is obeyed from now on.

    Without `keys`, the rule keeps those that it has, unless they would leave the new XPath with no value.
    """
    table = engine.table(state, tab)
    number = table.inspection.template if table else 0
    layout = state.spec.templates[number - 1] if number else state.spec
    old: Rule | None = dict(walk(layout.fields)).get(path) if path else layout.records
    if old is None:
        raise WrapsmithError(f"This kind of page has no rule for {dotted(path) or 'records'}. Click an example first.")
    xpath, note = _as_xpath(xpath, in_html=state.spec.kind == "html")

    def with_rule(rule: Rule) -> State:
        if rule == old:
            return state
        spec = specs.with_rule(state.spec, number, path, **structs.asdict(rule))
        many = state.many - {path}
        if isinstance(rule, Field):
            spec = specs.with_form(spec, path, many=rule.many, type=rule.type)
            many |= {path} if rule.many else set()
        kept = state.untaught(path) if path else replace(state.untaught(path), unsure=state.unsure - {()})
        return replace(kept.with_spec(spec), is_kept=True, many=many)

    def filled(each: State) -> int:
        lines = engine.lines(each, tab)
        return sum(path not in line.cells or bool(line.cells[path].texts) for line in lines)

    edited = with_rule(structs.replace(old, xpath=xpath) if keys is None else _parsed(old, xpath, keys))
    if keys is None and xpath != old.xpath and old.locator != Locator(xpath=old.xpath):
        bare = with_rule(structs.replace(old, **Locator(xpath=xpath).keys()))
        if 2 * filled(edited) < filled(bare):
            edited, note = bare, f"{note} The old rule's other keys do not fit it, and are left out."
    return Outcome(edited, note.strip())


def with_next_page(state: State, xpath: str) -> Outcome:
    xpath, note = _as_xpath(xpath, in_html=state.spec.kind == "html") if xpath.strip() else ("", "")
    return Outcome(replace(state.with_spec(structs.replace(state.spec, next_page=xpath or None)), is_kept=True), note)


def _as_xpath(typed: str, *, in_html: bool) -> tuple[str, str]:
    """The XPath, and what to tell the person about it."""
    if not (typed := typed.strip()):
        raise WrapsmithError("Type an XPath, such as .//h2.")
    if in_html and is_css(typed):
        try:
            return as_xpath(typed), "That is a CSS selector, so it is turned into an XPath."
        except ValueError as error:
            raise WrapsmithError(f"That looks like a CSS selector, but cannot be used: {error}.") from error
    if slip := slip_in(typed, in_html=False):
        raise WrapsmithError(f"It {slip}")
    try:
        check_xpath("xpath", typed)
    except InvalidKey as error:
        raise WrapsmithError(error.problem) from error
    return typed, ""


def _parsed(old: Rule, xpath: str, keys: str) -> Rule:
    """Read as part of a file, so that it is held to all that a file is."""
    try:
        table = tomllib.loads(keys)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WrapsmithError(f'Write one key to a line, as in before = ",". {error}.') from error
    if taken := table.keys() & {"xpath", "css", "fields"}:
        raise WrapsmithError(f"`{min(taken)}` is not set among the other keys.")
    table["xpath"], other = xpath, {"xpath": "."}
    if not isinstance(old, Field):
        records = file.parse(tomlkit.dumps({"format": FORMAT, "records": table, "fields": {"any": other}}), "The rule")
        return records.records or old
    table |= {"fields": {"any": other}} if old.fields else {}
    document = {"format": FORMAT, "records": {"xpath": "//*"}, "fields": {"this": table}}
    return structs.replace(file.parse(tomlkit.dumps(document), "The rule").fields["this"], fields=old.fields)
