"""Pages a second from a local server that takes 50 ms to answer: `wrapsmith crawl` against Scrapy."""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.report import print_table

LATENCY, LISTS, RECORDS, ROUNDS = 0.05, 25, 20, 3
PAGES = LISTS * (RECORDS + 1)
MENU = "<nav>" + "".join(f'<div class="entry"><a href="/topic/{n}">Topic {n}</a></div>' for n in range(300)) + "</nav>"
FILES = {
    "list.toml": """format = 1
next_page = "//a[@rel='next']/@href"
records.xpath = "//li"
fields.title.xpath = "a"
fields.link.xpath = "a/@href"
""",
    "detail.toml": 'format = 1\nfields.price.xpath = "//b"\n',
    "spider.py": """import scrapy

class Shop(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(xpath="//a[@rel='next']", priority=1)
        for record in response.xpath("//li"):
            row = {"title": record.xpath("a/text()").get(), "link": response.urljoin(record.xpath("a/@href").get())}
            yield scrapy.Request(row["link"], self.detail, cb_kwargs={"row": row})

    def detail(self, response, row):
        yield row | {"price": response.xpath("//b/text()").get()}
""",
}


def page(path: str) -> str:
    kind, _, number = path[1:].partition("/")
    if kind != "list":
        return f"<!doctype html>{MENU}<b>{number}</b>" if number else ""
    items = "".join(f'<li><a href="/book/{number}.{n}">Book {number}.{n}</a></li>' for n in range(RECORDS))
    onward = f'<a rel="next" href="/list/{int(number) + 1}">Next</a>' if int(number) < LISTS else ""
    return f"<!doctype html>{MENU}<ul>{items}</ul>{onward}"


def commands(url: str, connections: int) -> dict[str, list[str]]:
    settings = [
        *(f"{name}={connections}" for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN")),
        *("DOWNLOAD_DELAY=0", "ROBOTSTXT_OBEY=1", "TELNETCONSOLE_ENABLED=0", "LOG_LEVEL=ERROR"),
    ]
    ours = f"crawl list.toml {url} --follow link=detail.toml -o rows.jsonl --delay 0 --connections {connections}"
    theirs = f"runspider spider.py -a url={url} -O rows.jsonl -s {' -s '.join(settings)}"
    return {"wrapsmith": ["wrapsmith", *ours.split()], "Scrapy": ["scrapy", *theirs.split()]}


async def measure(folder: Path) -> list[list[object]]:
    asked: list[float] = []

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                asked.append(time.perf_counter())
                await asyncio.sleep(LATENCY)
                body = page(request.split()[1].decode()).encode()
                head = (
                    f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
                )
                writer.write(head.encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def rates(command: list[str]) -> tuple[float, float]:
        asked.clear()
        start = time.perf_counter()
        await asyncio.to_thread(
            subprocess.run, [sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True
        )
        whole = time.perf_counter() - start
        rows = [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
        assert len(rows) == LISTS * RECORDS and all(row["title"] == f"Book {row['price']}" for row in rows)
        return PAGES / whole, PAGES / (asked[-1] + LATENCY - asked[0])

    table: list[list[object]] = []
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/list/1"
        for connections in (4, 16, 64):
            tools = commands(url, connections)
            rounds = [{tool: await rates(command) for tool, command in tools.items()} for _ in range(ROUNDS)]
            medians = [statistics.median(each[tool][kind] for each in rounds) for kind in (0, 1) for tool in tools]
            table.append([connections, *map(round, medians)])
    return table


def run(corpus: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        print_table(
            ["Connections", "wrapsmith", "Scrapy", "wrapsmith, without start-up", "Scrapy, without start-up"],
            asyncio.run(measure(Path(folder))),
            title=f"Pages a second over {PAGES} pages, median of {ROUNDS} runs",
        )
