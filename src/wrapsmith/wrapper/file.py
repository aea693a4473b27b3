"""Read and write a wrapper's TOML."""

import re
import tomllib
from typing import Any

import msgspec

from wrapsmith import toml_errors
from wrapsmith.errors import WrapsmithError
from wrapsmith.page.inner import OPENERS
from wrapsmith.page.kinds import PAGE_KINDS
from wrapsmith.values.types import TYPES
from wrapsmith.wrapper.model import FORMAT, Field, Locator, RuleStats, Spec
from wrapsmith.wrapper.validation import InvalidKey, validate
from wrapsmith.wrapper.versions import lowest_format

_LEARNED_NOTE = "Backups and statistics. A rule that you edit above is obeyed as it stands."
_ONE_A_LINE = ("alternatives", "backups", "rivals", "frame", "content")


class BadWrapper(WrapsmithError):
    """A file cannot be read, or is no valid wrapper."""

    def __init__(self, path: object, message: str) -> None:
        super().__init__(str(path), message)
        self.path = str(path)

    def __str__(self) -> str:
        return str(self.args[1])


def parse(text: str, name: str) -> Spec:
    try:
        data = tomllib.loads(text)
        _check_format(data.get("format"))
        spec = msgspec.convert(data := _without_css(data), Spec)
        validate(spec)
    except tomllib.TOMLDecodeError as error:
        raise BadWrapper(name, f"{name} is not valid TOML: {toml_errors.explain(error, text)}") from error
    except msgspec.ValidationError as error:
        raise BadWrapper(name, f"{name}: {_explain(error, data)}. See docs/wrapper-file.md.") from error
    except RecursionError as error:
        raise BadWrapper(name, f"{name} nests too deeply to be a wrapper.") from error
    except WrapsmithError as error:
        raise BadWrapper(name, f"{name}: {error}") from error
    return spec


def _without_css(value: Any, path: str = "") -> Any:
    """`css` is only another way to write `xpath`, so nothing but the file knows of it."""
    if isinstance(value, list):
        return [_without_css(each, path) for each in value]
    if not isinstance(value, dict):
        return value
    table = {key: _without_css(inner, f"{path}{key}.") for key, inner in value.items()}
    if isinstance(css := table.get("css"), str):
        from wrapsmith.page.css import as_xpath

        if "xpath" in table:
            raise InvalidKey(f"{path}css", "give `xpath` or `css`, not both.")
        try:
            table["xpath"] = as_xpath(table.pop("css"))
        except ValueError as error:
            hint = " An XPath goes in `xpath`." if css.lstrip().startswith(("/", "./")) else ""
            raise InvalidKey(f"{path}css", f"{css!r} cannot be used as a CSS selector: {error}.{hint}") from error
    return table


def _check_format(number: object) -> None:
    if type(number) is not int or number < 1:
        raise WrapsmithError(f"a wrapper starts with the line `format = 1`, or `format = {FORMAT}`.")
    if number > FORMAT:
        raise WrapsmithError(
            f"it has format {number}, and this version reads up to format {FORMAT}. Upgrade wrapsmith."
        )


def _explain(error: msgspec.ValidationError, data: dict[str, Any]) -> str:
    message, _, path = str(error).partition(" - at `$.")
    message += f" in `{_named(path.removesuffix('`'), data)}`" if path else ""
    if message.startswith("Invalid enum") and path.endswith(".type`"):
        message += f"; the types are {', '.join(TYPES)}"
    elif message.startswith("Invalid enum") and path.endswith((".kind`", "document`")):
        message += f"; the kinds are {', '.join(OPENERS if path.endswith('.kind`') else PAGE_KINDS)}"
    for theirs, ours in (("Object contains unknown field", "unknown key"), ("Object missing required field", "no key")):
        message = message.replace(theirs, ours)
    return message


def _named(path: str, data: Any) -> str:
    """msgspec writes `[...]` for the name of a field, so find which field it meant."""
    parts: list[str] = []
    for key, number in re.findall(r"(\w+)(?:\[(\d+|\.{3})\])?", path):
        data = data[key]
        if number == "..." and key == "fields":
            kind = RuleStats if parts[:1] == ["learned"] else Field
            name = next(name for name, inner in data.items() if not _is_valid(inner, kind))
            key, data = f"{key}.{name}", data[name]
        elif number.isdigit():
            key, data = f"{key} (number {int(number) + 1})", data[int(number)]
        parts.append(key)
    return ".".join(parts)


def _is_valid(data: object, kind: type) -> bool:
    try:
        msgspec.convert(data, kind)
    except msgspec.ValidationError:
        return False
    return True


def render(spec: Spec, earlier: str = "") -> str:
    """The TOML for `spec`. What is the same in the `earlier` text stays as it is written, comments included."""
    import tomlkit

    document = tomlkit.parse(earlier)
    was = _plain(msgspec.convert(_without_css(document.unwrap()), Spec)) if earlier else {}
    _update(document, was, _plain(spec) | {"format": was.get("format", 1)})
    if document["format"] != (number := lowest_format(document.unwrap())):
        document["format"] = number
    text = tomlkit.dumps(document)
    if earlier and text != earlier:  # tomlkit leaves no gap after a table that it inserts
        return re.sub(r"(?m)^([^#\r\n].*?)(\r?\n)(?=\[learned\])", r"\1\2\2", text, count=1)
    return text if earlier else text.replace("\n[learned]\n", f"\n[learned]  # {_LEARNED_NOTE}\n", 1)


def other_keys(locator: Locator) -> list[str]:
    """What a locator says besides its XPath, as the file spells it."""
    import tomlkit

    keys = msgspec.json.decode(msgspec.json.encode(locator.locator))
    written = {key: tomlkit.item(_item(key, value, inline=True)).as_string() for key, value in keys.items()}
    return [f"{key} = {value}" for key, value in written.items() if key != "xpath"]


def _plain(spec: Spec) -> dict[str, Any]:
    # msgspec tells a default by identity, which an unpickled string has lost. Converting restores it.
    spec = msgspec.convert(msgspec.to_builtins(spec), Spec)
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(spec))
    return data


def _update(table: Any, was: dict[str, Any], now: dict[str, Any]) -> None:
    for key in was.keys() - now.keys():
        del table[key]
    for key, value in now.items():
        old = was.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            _update(table[key], old, value)
            if key == "fields":
                _reorder(table[key], list(value))
        elif key == "templates" and old and len(old) == len(value):
            for inner, old_template, template in zip(table[key], old, value, strict=True):
                _update(inner, old_template, template)
        elif old != value:
            if key == "xpath" and isinstance(table.get("css"), str):
                del table["css"]
            table[key] = _item(key, value, inline=_is_inline(table))


def _reorder(table: Any, names: list[str]) -> None:
    if list(table) != names:
        for name, item in [(name, table.pop(name)) for name in names]:
            table[name] = item


def _is_inline(table: Any) -> bool:
    from tomlkit.items import InlineTable

    return isinstance(table, InlineTable)


def _item(key: str, value: Any, *, inline: bool = False) -> Any:
    import tomlkit

    if isinstance(value, dict):
        inline = inline or (
            key in ("units", "profile") and not any(isinstance(each, dict | str) for each in value.values())
        )
        table = tomlkit.inline_table() if inline else tomlkit.table()
        for name, inner in value.items():
            table.append(name, _item(name, inner, inline=inline))
        return table
    if isinstance(value, list):
        items = [_item("", inner, inline=inline or key != "templates") for inner in value]
        array: Any = tomlkit.aot() if key == "templates" and not inline else tomlkit.array()
        for item in items:
            array.append(item)
        return array.multiline(True) if key in _ONE_A_LINE and not inline else array
    return value
