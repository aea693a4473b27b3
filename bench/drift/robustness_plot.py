"""Draw each query's robustness as SVG: a panel for each method, with the queries in the same order in all."""

from collections.abc import Mapping, Sequence
from itertools import groupby

LEFT, WIDTH, HEIGHT, GAP = 50, 640, 80, 36
COLOURS = ("#999999", "#e69f00", "#0072b2")


def plot(shares: Mapping[str, Sequence[float]], caption: str) -> str:
    """The first method is also drawn as a line over the others."""
    baseline = _steps(next(iter(shares.values())))
    parts = []
    for number, ((method, values), colour) in enumerate(zip(shares.items(), COLOURS, strict=True)):
        parts += [
            f'<g transform="translate({LEFT} {GAP + number * (HEIGHT + GAP)})">',
            f'<text y="-8" font-weight="bold">{method}</text>',
            f'<path d="{_steps(values)}V{HEIGHT}Z" fill="{colour}"/>',
            f'<path d="{baseline}" fill="none" stroke="black"/>',
            f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#777"/>',
            f'<text x="-6" y="8" text-anchor="end">100%</text><text x="-6" y="{HEIGHT}" text-anchor="end">0</text>',
            "</g>",
        ]
    width, height = LEFT + WIDTH + 20, len(shares) * (HEIGHT + GAP) + GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            ' font-family="sans-serif" font-size="13">',
            f"<title>{caption}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            f'<text x="{LEFT + WIDTH // 2}" y="{height - 14}" text-anchor="middle">{caption} (black line)</text>',
            "</svg>\n",
        ]
    )


def _steps(values: Sequence[float]) -> str:
    path, done = f"M0 {HEIGHT}", 0
    for value, equal in groupby(values):
        done += len(list(equal))
        path += f"V{HEIGHT * (1 - value):.1f}H{WIDTH * done / len(values):.1f}"
    return path
