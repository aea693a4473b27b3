"""Learning and extracting a long list against one a tenth as long, in every shape that a wrapper can express.

Each list is taught by its first two records, and every record that comes back is compared with what was generated.
Times are CPU times and include parsing. Records that are columns stop at 1,000, the widest that a grid may be.
"""

import gc
import json
import random
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context

import wrapsmith
from bench.report import print_table

NEEDS_CORPUS = False
GOAL = 15
GROUP = 5  # records under one heading or one spanning cell
LONGEST = 100_000
ROUNDS = 2
WORDS = ("Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Heron", "Inlet", "Jasper", "Kelp", "Larch")


@dataclass(frozen=True)
class Item:
    number: int
    name: str
    price: str
    maker: str

    @property
    def group(self) -> str:
        return f"Aisle {self.number // GROUP + 1}"

    @property
    def opens_a_group(self) -> bool:
        return self.number % GROUP == 0

    def record(self, **more: object) -> dict:
        return {"name": self.name, "price": self.price, **more}


Listing = tuple[str, list[dict]]
"""The markup of a list, and its records."""


def cards(items: list[Item]) -> Listing:
    html = "".join(f'<li class="card"><h2>{i.name}</h2><span class="price">{i.price}</span></li>' for i in items)
    return f"<ul>{html}</ul>", [i.record() for i in items]


def definitions(items: list[Item]) -> Listing:
    html = "".join(f"<dt>{i.name}</dt><dd>{i.price}</dd>" for i in items)
    return f"<dl>{html}</dl>", [i.record() for i in items]


def paired_rows(items: list[Item]) -> Listing:
    html = "".join(
        f'<tr class="head"><td>{i.name}</td></tr><tr><td><b>{i.price}</b> <i>{i.maker}</i></td></tr>' for i in items
    )
    return f"<table>{html}</table>", [i.record(maker=i.maker) for i in items]


def flat_headings(items: list[Item]) -> Listing:
    html = "".join(
        f'<h3>{i.name}</h3>{"<p>Back in stock</p>" * (i.number % 3)}<p class="price">{i.price}</p>' for i in items
    )
    return f"<div>{html}</div>", [i.record() for i in items]


def spanning_cells(items: list[Item]) -> Listing:
    html = "".join(
        f"<tr>{f'<td rowspan={GROUP}>{i.group}</td>' * i.opens_a_group}<td>{i.name}</td><td>{i.price}</td></tr>"
        for i in items
    )
    header = "<tr><th>Aisle</th><th>Name</th><th>Price</th></tr>"
    return f"<table>{header}{html}</table>", [i.record(aisle=i.group) for i in items]


def columns(items: list[Item]) -> Listing:
    rows = {"Name": [i.name for i in items], "Price": [i.price for i in items], "Maker": [i.maker for i in items]}
    html = "".join(f"<tr><th>{label}</th><td>{'</td><td>'.join(cells)}</td></tr>" for label, cells in rows.items())
    return f"<table>{html}</table>", [i.record(maker=i.maker) for i in items]


def group_headings(items: list[Item]) -> Listing:
    html = "".join(
        f'{f"<h2>{i.group}</h2>" * i.opens_a_group}<div class="card"><b>{i.name}</b> <span>{i.price}</span></div>'
        for i in items
    )
    return f"<div>{html}</div>", [i.record(aisle=i.group) for i in items]


def alternatives(items: list[Item]) -> Listing:
    def price(i: Item) -> str:
        if i.number % 3 == 1:
            return f'<p class="sale"><del>$999.00</del> <ins>{i.price}</ins></p>'
        return f'<span class="price">{i.price}</span>'

    html = "".join(f'<li class="card"><h2>{i.name}</h2>{price(i)}</li>' for i in items)
    return f"<ul>{html}</ul>", [i.record() for i in items]


def parts_of_a_text(items: list[Item]) -> Listing:
    html = "".join(f"<li><h2>{i.name}</h2><p>Sold by {i.maker} for {i.price} each</p></li>" for i in items)
    return f"<ul>{html}</ul>", [i.record(maker=i.maker) for i in items]


def badges(items: list[Item]) -> Listing:
    html = "".join(
        f"<li><h2>{'<small>New</small> ' * (i.number % 2)}{i.name}</h2><span>{i.price}</span></li>" for i in items
    )
    return f"<ul>{html}</ul>", [i.record() for i in items]


def several_values(items: list[Item]) -> Listing:
    tags = [[f"{word.lower()}-{i.number % 97}" for word in WORDS[: 2 + i.number % 2]] for i in items]
    html = "".join(
        f"<li><h2>{i.name}</h2><span>{i.price}</span><p><em>{'</em> <em>'.join(own)}</em></p></li>"
        for i, own in zip(items, tags, strict=True)
    )
    return f"<ul>{html}</ul>", [i.record(tags=own) for i, own in zip(items, tags, strict=True)]


def sub_records(items: list[Item]) -> Listing:
    html, records = [], []
    for i in items:
        offers = [{"shop": f"{i.maker} {word}", "stock": f"{i.number + n} left"} for n, word in enumerate(WORDS[:2])]
        rows = "".join(f"<li><b>{offer['shop']}</b> <i>{offer['stock']}</i></li>" for offer in offers)
        html.append(f"<article><h2>{i.name}</h2><span>{i.price}</span><ul>{rows}</ul></article>")
        records.append(i.record(offers=offers))
    return "".join(html), records


def embedded_json(items: list[Item]) -> Listing:
    data = json.dumps({"products": [{"title": i.name, "offer": {"amount": i.price}} for i in items]})
    return f'<script type="application/json" id="state">{data}</script>', [i.record() for i in items]


SHAPES: dict[str, tuple[Callable[[list[Item]], Listing], int]] = {
    "one element a record": (cards, 10_000),
    "siblings: dt and dd": (definitions, 10_000),
    "siblings: paired rows": (paired_rows, 10_000),
    "siblings: flat headings": (flat_headings, 10_000),
    "grid with spans": (spanning_cells, 10_000),
    "records as columns": (columns, 1_000),
    "group headings": (group_headings, 10_000),
    "alternatives": (alternatives, 10_000),
    "parts of a text": (parts_of_a_text, 10_000),
    "text without a child": (badges, 10_000),
    "several values": (several_values, 10_000),
    "sub-records": (sub_records, 10_000),
    "embedded JSON": (embedded_json, 10_000),
}


def run(corpus):
    rows = list(map(_row, SHAPES))
    header = ["shape", "records", "learn, s", "× a tenth", "extract, s", "× a tenth", "every record right"]
    print_table(header, rows, title=f"Ten times the records should take at most {GOAL} times as long")
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        row = fresh.submit(_longest).result()
    print_table(["records", "learn, s", "peak memory, MB", "every record right"], [row])


def _longest() -> list[object]:
    html, records = page_of("one element a record", LONGEST)
    started = time.process_time()
    wrapper = wrapsmith.learn(html, records[:2])
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return [f"{LONGEST:,}", f"{seconds:.1f}", peak, "yes" if wrapper.extract(html) == records else "no"]


def page_of(shape: str, count: int) -> Listing:
    chance = random.Random(0)
    items = [
        Item(
            number,
            f"{' '.join(chance.sample(WORDS, 2))} {number + 100}",
            f"${chance.randrange(1, 900)}.{chance.randrange(100):02}",
            f"{chance.choice(WORDS)}{chance.choice(WORDS).lower()} Ltd",
        )
        for number in range(count)
    ]
    body, records = SHAPES[shape][0](items)
    frame = '<!doctype html><title>Shop</title><nav><a href="/">Home</a></nav><main><h1>Catalogue</h1>{}</main></html>'
    return frame.format(body), records


def _row(shape: str) -> list[object]:
    count = SHAPES[shape][1]
    lists = [page_of(shape, count // 10), page_of(shape, count)]
    try:
        learning, wrappers = compared([partial(wrapsmith.learn, html, records[:2]) for html, records in lists], ROUNDS)
    except wrapsmith.WrapsmithError as error:
        return [shape, f"{count:,}", "", "", "", "", f"no: {error}"]
    checks = [partial(wrapper.check, html) for wrapper, (html, _) in zip(wrappers, lists, strict=True)]
    extracting, reports = compared(checks, 2 * ROUNDS)
    row: list[object] = [shape, f"{count:,}"]
    for few, many in (learning, extracting):
        row += [f"{many:.2f}", f"{many / few:.1f}{' (over)' * (many > GOAL * few)}"]
    is_right = all(report.records == records for report, (_, records) in zip(reports, lists, strict=True))
    return [*row, "yes" if is_right else "no"]


def compared(jobs: list[Callable], rounds: int) -> tuple[list[float], list]:
    """The mean time of a short job and a long one, and their results. They take turns, as a machine's speed varies."""
    seconds, results = [0.0, 0.0], [None, None]
    turns = [0, 0, 1, 0, 0] * rounds
    for turn in turns:
        gc.collect()
        started = time.process_time()
        results[turn] = jobs[turn]()
        seconds[turn] += (time.process_time() - started) / turns.count(turn)
    return seconds, results
