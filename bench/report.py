"""Print results as Markdown, ready for the docs."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]], *, title: str | None = None) -> None:
    cells = [[str(cell).replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    if title:
        print(f"{title}\n")
    for row in cells:
        print(f"| {' | '.join(map(str.ljust, row, widths))} |")
    print(flush=True)
