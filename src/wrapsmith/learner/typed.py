"""Give fields their types, with the decimal mark or date format that all their values show."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.examples import ExampleValue
from wrapsmith.values.formats import learn_format, parse_type
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.verdict import Row

Types = Mapping[str, tuple[str, str | None]]
"""By a field's path, its type and the format that was stated for it."""


def read_types(types: Mapping[str, str] | None) -> Types:
    if not isinstance(types, Mapping | None) or not all(isinstance(spec, str) for spec in (types or {}).values()):
        raise WrapsmithError("types is a dict of field names and type names, such as {'price': 'price'}.")
    return {name: parse_type(spec) for name, spec in (types or {}).items()}


def value_paths(fields: Mapping[str, Field], prefix: str = "") -> Iterator[tuple[str, Field]]:
    for name, field in fields.items():
        yield from value_paths(field.fields, f"{prefix}{name}.") if field.fields else [(prefix + name, field)]


def with_types(
    fields: Mapping[str, Field], types: Types, rows: Sequence[Row], examples: Sequence[ExampleValue], prefix: str = ""
) -> dict[str, Field]:
    typed = dict(fields)
    for name, field in fields.items():
        path = prefix + name
        values = [row.cells[name].value for row in rows if name in row.cells and row.cells[name].value is not None]
        if field.fields:
            inner = [row for value in values for row in value]
            typed[name] = replace(field, fields=with_types(field.fields, types, inner, examples, f"{path}."))
        elif path in types:
            kind, stated = types[path]
            texts = list(dict.fromkeys(text for value in values for text in ([value] if type(value) is str else value)))
            own = [example for example in examples if example.name == path][:20]
            known = [(text, each.text) for each in own for text in [t for t in texts[:2000] if each.matches(t)][:1]]
            page = rows[0].scope.cache.page if rows else None
            language, fetched = (page.language, page.fetched) if page else (None, None)
            settled = learn_format(kind, texts, known, stated, field=path, language=language, fetched=fetched)
            typed[name] = replace(field, type=kind, many=field.many and kind != "pairs", **settled.as_keys())
    return typed
