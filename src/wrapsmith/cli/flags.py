"""Make a command's flags from the fields of `FetchOptions`, or of a class that extends it."""

import functools
import math
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click
from msgspec import inspect

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.options import FetchOptions

Callback = Callable[..., None]


class _Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds = super().convert(value, param, ctx)
        return seconds if math.isfinite(seconds) else self.fail(f"{value} is not a number of seconds.", param, ctx)


def flags_of(kind: type[FetchOptions], *, without: Collection[str] = ()) -> Callable[[Callback], Callback]:
    """A decorator that gives a command a flag for each field of `kind`, and their values as one argument, `options`."""
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            options = kind(**{name: given.pop(name) for name in kind.__struct_fields__ if name not in without})
            command(options=options.under(Path()), **given)  # not every shell expands ~ after =

        decorated: Callback = with_options
        for field in reversed(info.fields):
            if field.name not in without:
                decorated = _option(field)(decorated)
        return decorated

    return decorate


def _option(field: inspect.Field) -> Callable[[Callback], Callback]:
    assert isinstance(field.type, inspect.Metadata) and field.type.extra and field.type.extra_json_schema
    kind, extra, help = field.type.type, field.type.extra, field.type.extra_json_schema["description"]
    if isinstance(kind, inspect.UnionType):  # with None
        kind = kind.types[0]
    settings: dict[str, Any] = {}
    match kind:
        case inspect.BoolType():
            settings = {"is_flag": True}
        case inspect.IntType():
            settings = {"type": click.IntRange(kind.ge, kind.le), "default": field.default}
        case inspect.FloatType():
            least = kind.ge if kind.gt is None else kind.gt
            settings = {"type": _Seconds(least, kind.le, min_open=kind.gt is not None), "default": field.default}
        case inspect.VarTupleType():
            settings = {"multiple": True}
        case inspect.DictType():
            settings = {"multiple": True, "callback": _pairs}
        case _ if extra["is_path"]:
            settings = {"type": click.Path(readable=False)}
    if settings.get("multiple"):
        help += " Repeatable."
    elif settings.get("default") is not None:
        help += f" Default: {field.default:g}."
    names = filter(None, [extra["short"], f"--{field.name.replace('_', '-')}"])
    return click.option(*names, metavar=extra["metavar"], help=help, **settings)


def _pairs(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, _, value = text.partition("=")
        if not value:
            raise WrapsmithError(f"{option.opts[0]} takes {option.metavar}, not {text!r}.")
        if name in pairs:
            raise WrapsmithError(
                f"{option.opts[0]} names {name!r} twice. A followed wrapper's own {name} is called {name}_{name}."
            )
        pairs[name] = value
    return pairs
