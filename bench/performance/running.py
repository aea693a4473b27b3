"""`wrapsmith extract` as a whole command: start-up, workers, a cluster, and growth with the number of pages."""

import gzip
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import wrapsmith
from bench.report import print_table

PAGES, ROUNDS, START_ROUNDS = 10_000, 3, 21
DISTINCT = 50
COMMAND = str(Path(sysconfig.get_path("scripts"), "wrapsmith"))
SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in ("a", "e", "i", "o", "u", "an", "er")]
WORDS = [first + second for first in SYLLABLES[::3] for second in SYLLABLES[::4]]


def product(number: int) -> tuple[bytes, dict[str, str]]:
    """A shop's page of about 100 kB, with its menus, reviews and scripts, and the values on it."""
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count)).capitalize()

    values = {"title": words(4), "price": f"£{number + 10}.99", "maker": words(2), "weight": f"{number + 200} g"}
    menu = "".join(f'<li class="entry"><a href="/topic/{n}">{WORDS[n]} {n}</a></li>' for n in range(400))
    reviews = "".join(
        f'<div class="review"><h4>{words(3)}</h4><p>{words(40)}</p><span class="by">{words(2)}</span></div>'
        for _ in range(120)
    )
    html = f"""<!doctype html><html><head><meta charset="utf-8"><title>{values["title"]} | Shop</title></head><body>
<nav id="menu"><ul>{menu}</ul></nav>
<main id="product"><h1 class="name">{values["title"]}</h1><p class="offer"><b class="price">{values["price"]}</b></p>
<dl class="facts"><dt>Maker</dt><dd>{values["maker"]}</dd><dt>Weight</dt><dd>{values["weight"]}</dd></dl>
<section id="reviews"><h2>Reviews</h2>{reviews}</section></main>
<script>const state = "{words(6000)}";</script><footer>Shop</footer></body></html>"""
    return html.encode(), values


def warc_record(number: int, page: bytes) -> bytes:
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + page
    head = b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://shop.example/%d\r\n" % number
    return gzip.compress(
        head + b"Content-Type: application/http\r\nContent-Length: %d\r\n\r\n%b\r\n\r\n" % (len(block), block)
    )


def prepare(folder: Path) -> int:
    """Write the wrapper and the sources, and return a page's mean size."""
    pages, values = zip(*map(product, range(DISTINCT)), strict=True)
    wrapsmith.learn(pages[0], values[0], samples=pages[1:4]).save(folder / "shop.toml")
    small = Path(__file__).parents[2] / "examples/shop/page-1.html"
    wrapsmith.learn(small, [{"title": "Dune", "price": "£9.99"}, {"title": "Emma"}]).save(folder / "books.toml")
    (folder / "small.html").write_bytes(small.read_bytes())
    for number, page in enumerate(pages):
        (folder / f"{number}.html").write_bytes(page)
    records = [warc_record(number, page) for number, page in enumerate(pages)]
    for count in (PAGES // 10, PAGES):
        (folder / str(count)).mkdir()
        with (folder / f"{count}.warc.gz").open("wb") as archive:
            for number in range(count):
                (folder / f"{count}/{number}.html").hardlink_to(folder / f"{number % DISTINCT}.html")
                archive.write(records[number % DISTINCT])
    return sum(map(len, pages)) // DISTINCT


@dataclass
class Cost:
    seconds: float
    cpu: float
    """Seconds, of the command and its worker processes."""
    own_cpu: float
    """Seconds, of the command's own process, which no number of workers shortens."""
    megabytes: float
    """The peak of the largest process."""


# A process's peak memory starts from that of its parent, so a small one stands between.
METER = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))"""
_MAIN = "import atexit, time, wrapsmith.cli; atexit.register(lambda: print(time.process_time())); wrapsmith.cli.main()"


def timed(folder: Path, *command: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    # Bytecode is cached, as it is in an installed copy.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return time.perf_counter() - start, result


def extract(folder: Path, source: str, *options: str, output: str = "rows.jsonl") -> Cost:
    arguments = ["extract", "shop.toml", source, "-o", output, *options]
    seconds, result = timed(folder, sys.executable, "-S", "-c", METER, "-c", _MAIN, *arguments)
    pages = int(source.partition(".")[0])
    assert result.stderr.startswith(f"{pages:,} rows from {pages:,} pages"), result.stderr
    (folder / output).unlink()
    own_cpu, cpu, megabytes = map(float, result.stdout.split())
    return Cost(seconds, cpu, own_cpu, megabytes)


def medians(*runs: Callable[[], Cost]) -> list[Cost]:
    """The runs take turns, so that a busy moment falls on all of them."""
    rounds = [[astuple(each()) for each in runs] for _ in range(ROUNDS)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def start_up(folder: Path) -> None:
    commands = [(COMMAND, "extract", "books.toml", "small.html"), (sys.executable, "-c", "import parsel")]
    rounds = [[timed(folder, *command)[0] for command in commands] for _ in range(START_ROUNDS + 1)][1:]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print_table(
        ["`wrapsmith extract`, one small page", '`python -c "import parsel"`', "Ratio"],
        [[f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{ours / theirs:.2f}"]],
        title=f"Start-up, median of {START_ROUNDS} runs",
    )


def workers(folder: Path) -> None:
    from distributed import LocalCluster

    def rows(address: str) -> Iterator[list[str]]:
        ways = ("--jobs", "1"), ("--jobs", "2"), ("--scheduler", address)
        for name, source in (("Folder", str(PAGES)), ("`.warc.gz`", f"{PAGES}.warc.gz")):
            one, two, cluster = medians(*(partial(extract, folder, source, *way) for way in ways))
            rates = [f"{PAGES / each.seconds:,.0f}" for each in (one, two, cluster)]
            shares = [f"{1000 * cpu / PAGES:.3f}" for cpu in (two.cpu - two.own_cpu, two.own_cpu, cluster.own_cpu)]
            yield [name, *rates[:2], f"{one.seconds / two.seconds:.2f}", rates[2], *shares]

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        print_table(
            [
                *("Source", "1 worker", "2 workers", "Ratio", "2 Dask workers"),
                *("Worker, ms", "Command, ms", "Command with Dask, ms"),
            ],
            rows(cluster.scheduler_address),
            title=f"Pages a second over {PAGES:,} pages, and CPU time a page, median of {ROUNDS} runs",
        )


def growth(folder: Path) -> None:
    def row(ending: str, output: str) -> list[str]:
        counts = PAGES // 10, PAGES
        few, many = medians(*(partial(extract, folder, f"{n}{ending}", "--jobs", "2", output=output) for n in counts))
        return [
            f"{f'`{ending}`' if ending else 'Folder'} to `{Path(output).suffix}`",
            *(f"{few.seconds:.1f} s", f"{many.seconds:.1f} s", f"{many.seconds / few.seconds:.1f}"),
            *(f"{few.megabytes:.0f} MB", f"{many.megabytes:.0f} MB", f"{many.megabytes / few.megabytes:.2f}"),
        ]

    jobs = [("", "rows.csv"), ("", "rows.parquet"), (".warc.gz", "rows.sqlite")]
    print_table(
        ["Job", "Time", "Ten times the pages", "Ratio", "Peak memory", "Ten times the pages", "Ratio"],
        (row(*job) for job in jobs),
        title=f"{PAGES // 10:,} pages against {PAGES:,}, with two workers, median of {ROUNDS} runs",
    )


def run(corpus: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"Generated pages of {prepare(folder) / 1000:.0f} kB, and a learned wrapper of four fields.\n")
        start_up(folder)
        workers(folder)
        growth(folder)
