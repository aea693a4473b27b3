"""A run against a long history, and a job of many sites against a job of one."""

import asyncio
import json
import statistics
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from bench.performance.running import COMMAND, METER, timed
from bench.report import print_table
from wrapsmith import load
from wrapsmith.sinks.columns import FETCHED, columns_of
from wrapsmith.sinks.format import format_for

ROWS, ROUNDS, SIZES = 1000, 5, (100_000, 1_000_000)
SITES, PAGES, LATENCY = 20, 10, 0.05
WRAPPER = """format = 1
next_page = "//a[@rel='next']/@href"
records.xpath = "//li"
fields.title.xpath = "a"
fields.link.xpath = "a/@href"
fields.price = { xpath = "b", type = "price", decimal = "." }
"""


def listing(numbers: range, price: int) -> str:
    return "".join(f'<li><a href="/item/{n}">Item {n}</a> <b>{price}.50</b></li>' for n in numbers)


def write_history(path: Path, size: int, keys: int) -> None:
    """With no index and no record of its runs, as the first release wrote it."""
    start = datetime(2020, 1, 1, tzinfo=UTC)
    rows = (
        {"title": f"Item {n % keys}", "link": f"/item/{n % keys}", "price": Decimal(n // keys), "_source": "page.html"}
        | {"_suspect": [], "_fetched": start + timedelta(days=n // ROWS)}
        for n in range(size)
    )
    format_for(path, columns_of(load(path.parent / "list.toml").spec.fields) | FETCHED).save(rows)


def add_run(folder: Path, name: str, price: int, flags: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes of a run in which every record has changed."""
    (folder / "page.html").write_text(listing(range(ROWS), price))
    arguments = ["-m", "wrapsmith", "extract", "list.toml", "page.html", "-o", name, "--key", "link", *flags]
    seconds, result = timed(folder, sys.executable, "-S", "-c", METER, *arguments)
    assert f"0 new, {ROWS:,} changed" in result.stderr, result.stderr
    return seconds, float(result.stdout.split()[-1])


def histories(folder: Path) -> None:
    table = []
    for shape, flags in (("Every key differs", []), (f"{ROWS:,} keys, with `--removals`", ["--removals"])):
        for size in SIZES:
            (folder / f"{size}.sqlite").unlink(missing_ok=True)
            write_history(folder / f"{size}.sqlite", size, ROWS if flags else size)
        first, *rounds = [[add_run(folder, f"{size}.sqlite", n, flags) for size in SIZES] for n in range(ROUNDS + 1)]
        short, long = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True))
        memory = max(runs[1][1] for runs in rounds)
        indexing = f"{first[1][0]:.0f} s, {first[1][1]:.0f} MB"
        table.append([shape, f"{short:.2f} s", f"{long:.2f} s", f"{long / short:.2f}", f"{memory:.0f} MB", indexing])
    header = ["History", *(f"{size:,} rows" for size in SIZES), "Ratio", "Peak memory", "Making the index, once"]
    print_table(header, table, title=f"A run of {ROWS:,} changed rows against a SQLite history, median of {ROUNDS}")


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while request := await reader.readuntil(b"\r\n\r\n"):
            await asyncio.sleep(LATENCY)
            name, body = request.split()[1].decode()[1:], ""
            if name.isdecimal():
                onward = f'<a rel="next" href="/{int(name) + 1}">Next</a>' if int(name) < PAGES else ""
                body = listing(range(20 * int(name), 20 * int(name) + 20), 1) + onward
            head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write((head + body).encode())
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def sites(folder: Path) -> None:
    servers = [await asyncio.start_server(answer, "127.0.0.1", 0) for _ in range(SITES)]
    ports = [server.sockets[0].getsockname()[1] for server in servers]

    async def seconds(count: int) -> float:
        tables = (f'[[sites]]\nname = "{port}"\nurls = "http://127.0.0.1:{port}/1"\n' for port in ports[:count])
        (folder / "job.toml").write_text(
            'output = "job.sqlite"\nwrapper = "list.toml"\nkey = "link"\n' + "".join(tables)
        )
        (folder / "job.sqlite").unlink(missing_ok=True)
        took, result = await asyncio.to_thread(timed, folder, COMMAND, "run", "job.toml", "--json")
        assert [site["added"] for site in json.loads(result.stdout)["sites"]] == [20 * PAGES] * count
        return took

    rounds = [[await seconds(count) for count in (1, SITES)] for _ in range(ROUNDS + 1)][1:]
    for server in servers:
        server.close()
    one, many = map(statistics.median, zip(*rounds, strict=True))
    print_table(
        ["1 site", f"{SITES} sites", "Ratio"],
        [[f"{one:.1f} s", f"{many:.1f} s", f"{many / one:.2f}"]],
        title=f"`wrapsmith run` on sites of {PAGES} pages, with the default delay, median of {ROUNDS}",
    )


def run(corpus: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "list.toml").write_text(WRAPPER)
        asyncio.run(sites(Path(folder)))
        histories(Path(folder))
