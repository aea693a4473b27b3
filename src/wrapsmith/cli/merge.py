"""`wrapsmith merge`: generalise XPaths by aligning their steps."""

import click

from wrapsmith.cli.terminal import show
from wrapsmith.xpath.align import Costs, align
from wrapsmith.xpath.merge import merge_paths
from wrapsmith.xpath.steps import ANYWHERE, LocationPath
from wrapsmith.xpath.subset import read_paths


def _read_costs(context: click.Context, option: click.Parameter, text: str) -> Costs:
    try:
        return Costs.of([float(part) for part in text.split(",")])
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is not four numbers with commas between them, such as 0,1,1,2.") from error


@click.command()
@click.argument("xpaths", metavar="XPATH...", nargs=-1, required=True)
@click.option("--show-alignment", is_flag=True, help="First print the paths step under step, with . for a gap.")
@click.option(
    "--costs",
    metavar="E,N,P,U",
    default="0,1,1,2",
    show_default=True,
    callback=_read_costs,
    help="What it costs to pair equal steps, steps of another name, of another position, and unequal steps or a gap.",
)
def merge(xpaths: tuple[str, ...], show_alignment: bool, costs: Costs) -> None:
    """Merge XPaths into one that selects them all, and their like.

    A path is element names or *, each with at most one position, joined by / or //.

    \b
    Example:
      wrapsmith merge '/html/body/ul/li[1]/a' '/html/body/ul/li[2]/b/a'
    """
    locations = read_paths(xpaths)
    merged = merge_paths(locations, costs)
    if show_alignment:
        show(_alignment_table(locations, costs) + "\n")
    show(str(merged))


def _alignment_table(locations: list[LocationPath], costs: Costs) -> str:
    rows = [["/" if step == ANYWHERE else f"/{step}" for step in row] for row in align(locations, costs)]
    if not locations[0].absolute:
        rows = [[".", *row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
