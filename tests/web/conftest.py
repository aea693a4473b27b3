import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from wrapsmith.sources import client

LIST = """format = 1
next_page = "//a[@rel='next']/@href"
[records]
xpath = "//li"
[fields.title]
xpath = "a"
[fields.link]
xpath = "a/@href"
"""
DETAIL = 'format = 1\n[fields.price]\nxpath = "//b"\ntype = "price"\nrequired = true\n'


@pytest.fixture
def site(serve):
    """`site(pages)` serves a dict by path, and logs each request in `.log`.

    A page is HTML, `(status, headers, body)`, a list of those to give in turn, or a function of the handler.
    What is posted follows the path, after a space.
    """

    def site(pages):
        served = SimpleNamespace(pages=pages, log=[], release=threading.Event())
        made.append(served)

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                served.log.append((self.path, self.headers))
                page = pages.get(self.path, (404, {}, ""))
                if isinstance(page, list):
                    page = page.pop(0) if len(page) > 1 else page[0]
                with suppress(ConnectionError):
                    if (page := page(self) if callable(page) else page) is not None:
                        self.answer(*(page if isinstance(page, tuple) else (200, {}, page)))

            def do_POST(self):
                self.path += f" {self.rfile.read(int(self.headers['Content-Length'])).decode()}"
                self.do_GET()

            def answer(self, status, headers, body):
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        served.url = serve(Handler)
        served.paths = lambda: [path for path, _ in served.log]
        served.hang = lambda handler: served.release.wait(120) and None
        return served

    made = []
    yield site
    for each in made:
        each.release.set()


@pytest.fixture
def listing():
    def listing(*titles, next=None):
        items = "".join(f'<li><a href="/{title}">{title}</a></li>' for title in titles)
        return f"<ul>{items}</ul>" + (f'<a rel="next" href="{next}">Next</a>' if next else "")

    return listing


@pytest.fixture
def shop(site, listing):
    pages = {"/1": listing("a", "b", next="/2"), "/2": listing("c", "d", next="/3"), "/3": listing("e")}
    return site(pages | {f"/{title}": f"<b>£{number}.50</b>" for number, title in enumerate("abcde", 1)})


@pytest.fixture
def crawl(run, tmp_path):
    """Runs `crawl` without a delay. The result has the `rows` and `titles` that it printed."""
    (tmp_path / "list.toml").write_text(LIST)
    (tmp_path / "detail.toml").write_text(DETAIL)

    def crawl(*arguments, **options):
        result = run("crawl", "list.toml", "--delay", "0", *arguments, **options)
        result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        result.titles = "".join(row["title"] for row in result.rows)
        return result

    return crawl


@pytest.fixture
def crawl_here(crawl, cli, quick_retries, tmp_path, monkeypatch):
    """As `crawl`, in this process."""
    monkeypatch.chdir(tmp_path)

    def crawl_here(*arguments, wrapper="list.toml"):
        result = cli("crawl", wrapper, "--delay", "0", *arguments)
        result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        result.titles = "".join(row["title"] for row in result.rows)
        return result

    return crawl_here


@pytest.fixture
def job(crawl, cli, tmp_path, monkeypatch):
    """Writes job.toml beside the wrappers of `crawl`, and runs it. The result has the `sites` of `--json`."""
    monkeypatch.chdir(tmp_path)

    def write(defaults, **sites):
        tables = (f'[[sites]]\nname = "{name}"\n{keys}\n' for name, keys in sites.items())
        (tmp_path / "job.toml").write_text(defaults + "".join(tables))

    def run(*arguments):
        result = cli("run", "job.toml", "--json", *arguments)
        assert result.returncode in (0, 1), result.stderr
        result.sites = json.loads(result.stdout)["sites"]
        return result

    def urls(served, **paths):
        return {name: f'urls = "{served.url}{path}"' for name, path in paths.items()}

    return SimpleNamespace(write=write, run=run, urls=urls)


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0.0, 0.0, 0.0))
