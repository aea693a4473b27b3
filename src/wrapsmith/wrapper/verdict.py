"""What was decided about one value."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.scope import Scope

Status: TypeAlias = Literal["ok", "recovered", "suspect", "missing"]

_SEVERITY = {"missing": 0, "ok": 1, "recovered": 2, "suspect": 3}


class Verdict(Struct, gc=False):
    value: Any
    """A text, a tuple of texts, a list of scopes or of rows, or `None`."""
    status: Status = "ok"
    reason: str = ""
    locator: Locator | None = None
    """The one that gave the value."""
    strays: frozenset[object] = frozenset()
    """Of a list of scopes, the anchors that only a backup found."""


class Row(Struct, gc=False):
    scope: Scope
    cells: dict[str, Verdict]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The first of those most in need of a look. `missing` only if all are."""
    found = None
    for verdict in verdicts:
        if found is None or (verdict.status != found.status and _SEVERITY[verdict.status] > _SEVERITY[found.status]):
            found = verdict
    return found or Verdict(None, "missing")
