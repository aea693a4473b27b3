"""Rows as a table for a terminal. Nothing from a page can act on the terminal, or pass for markup."""

import shutil
from collections.abc import Iterable, Mapping, Sequence

from wrapsmith.cli.terminal import printable

_GAP = "  "
_NARROWEST = 8
_WIDTH_OF_A_LOG = 120


def table(columns: Sequence[str], rows: Iterable[Mapping[str, object]], *, width: int | None = None) -> str:
    """One line a row, under a header. The widest columns are cut short, with `…`, until the table fits `width`.

    >>> print(table(["title", "genres"], [{"title": "Dune", "genres": ["Epic", "Space"]}, {"title": "Emma"}]))
    title  genres
    -----  -----------
    Dune   Epic, Space
    Emma
    """
    from rich.cells import cell_len, set_cell_size

    header, *body = [list(map(cell, columns)), *([cell(row.get(name)) for name in columns] for row in rows)]
    room = (width or shutil.get_terminal_size((_WIDTH_OF_A_LOG, 0)).columns) - len(_GAP) * (len(columns) - 1)
    widths = _fitted([max(map(cell_len, column)) for column in zip(header, *body, strict=True)], room)

    def fit(text: str, size: int) -> str:
        return set_cell_size(text, size) if cell_len(text) <= size else set_cell_size(text, size - 1) + "…"

    lines = [header, ["-" * size for size in widths], *body]
    return "\n".join(_GAP.join(map(fit, line, widths)).rstrip() for line in lines)


def cell(value: object) -> str:
    """`value` on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{cell(name)}: {cell(inner)}" for name, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return "" if value is None else printable(" ".join(str(value).split()))


def _fitted(widths: list[int], room: int) -> list[int]:
    for number, width in enumerate(sorted(widths)):
        share = room // (len(widths) - number)
        if width > share:
            return [min(each, max(share, _NARROWEST)) for each in widths]
        room -= width
    return widths
