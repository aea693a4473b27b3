import random
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith.run.delivery import Output, to_file
from wrapsmith.run.journal import Journal
from wrapsmith.run.task import PageTask
from wrapsmith.sinks.columns import columns_of

FORMATS = ["jsonl", "json", "csv", "sqlite", "parquet", "xlsx"]


@contextmanager
def interrupting(owner, method, after=0):
    """As if Ctrl-C came just as the method is called, once it has been called `after` times."""
    real, calls = getattr(owner, method), iter(range(after))

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, method, interrupted)
        yield


@pytest.mark.posix
@pytest.mark.parametrize(("stop", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_process_keeps_the_earlier_output_and_is_resumed(shop, extract, serve, environment, stop, code):
    asked, reached, released = [], threading.Event(), threading.Event()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if len(asked) == 3:
                reached.set()
                released.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(shop.page(self.path))

        def log_message(self, *arguments):
            pass

    address = serve(Site)
    arguments = [*(f"{address}/{number}" for number in range(4)), "-o", "out.csv", "--resume"]
    shop.write("out.csv", b"title\nearlier\n")
    with subprocess.Popen(["wrapsmith", "extract", "shop.toml", *arguments], env=environment) as process:
        assert reached.wait(120)
        assert "Another run is writing out.csv" in extract(*arguments).stderr
        process.send_signal(signal.Signals[stop])
    released.set()
    assert (process.returncode, shop.titles("out.csv")) == (code, ["earlier"])
    assert "resumed after 2 pages" in extract(*arguments).stderr
    assert shop.titles("out.csv") == ["/0", "/1", "/2", "/3"]
    assert asked == ["/0", "/1", "/2", "/2", "/3"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_journal_that_is_cut_anywhere_resumes_to_the_unbroken_run(shop, extract, format):
    shop.fill(5)
    shop.write("pages/0002.html", b"")
    extract("pages", "-o", f"whole.{format}")
    with interrupting(Journal, "remove"):
        extract("pages", "-o", f"out.{format}")
    journal = Path(f".out.{format}.journal")
    whole = journal.read_bytes()
    for cut in [0, len(whole) - 1, len(whole), *random.Random(format).sample(range(len(whole)), 6)]:
        Path(f"out.{format}").unlink()
        journal.write_bytes(whole[:cut])
        shop.write(f".out.{format}.123.tmp", b"half a draft")
        result = extract("pages", "-o", f"out.{format}", "--resume")
        assert (result.returncode, "0002.html" in result.stderr) == (1, True)
        assert shop.rows(f"out.{format}") == shop.rows(f"whole.{format}")
        assert not list(shop.folder.glob(".*"))


@pytest.mark.parametrize("format", FORMATS[:-1])
@pytest.mark.parametrize(
    "moment", [(PageTask, "run", 1), (Journal, "_results", 2), (Journal, "remove")], ids=lambda m: m[1]
)
def test_a_resumed_append_adds_each_row_once(shop, extract, format, moment):
    titles, name = shop.fill(2), f"out.{format}"
    extract("pages", "-o", name, "--append")
    with interrupting(*moment):
        assert extract("pages", "-o", name, "--append").returncode == 130
    assert shop.titles(name) in (titles, titles * 2)
    assert extract("pages", "-o", name, "--append", "--resume").returncode == 0
    assert shop.titles(name) == titles * 2


@pytest.mark.parametrize("what", ["wrapper", "sources", "options"])
def test_a_changed_job_is_not_mixed_with_the_old(shop, extract, what):
    shop.fill(3)
    with interrupting(PageTask, "run", 2):
        extract("pages", "-o", "out.csv")
    if what == "wrapper":
        shop.wrapper.write_text(shop.wrapper.read_text().replace("./u", "./s"))
    if what == "sources":
        shop.write("pages/0000.html", shop.page("new", "pair"))
    arguments = ["pages", "-o", "out.csv", *(["--base-url", "http://a.example"] if what == "options" else [])]
    result = extract(*arguments, "--resume")
    assert (result.returncode, f"the {what} changed" in result.stderr) == (2, True)
    assert not Path("out.csv").exists()
    assert (extract(*arguments).returncode, len(shop.rows("out.csv"))) == (0, 6)


def test_an_output_inside_the_source_folder_is_no_change_of_sources(shop, extract):
    titles = shop.fill(3)
    with interrupting(Journal, "remove"):
        extract("pages", "-o", "pages/out.csv")
    assert extract("pages", "-o", "pages/out.csv", "--resume").returncode == 0
    assert shop.titles("pages/out.csv") == titles


@pytest.mark.posix
@pytest.mark.parametrize(("format", "pages"), [("csv", 40), ("sqlite", 1), ("parquet", 1), ("xlsx", 1)])
def test_a_full_disk_keeps_the_earlier_output_and_is_resumed(shop, extract, environment, format, pages):
    """One page's journal fits under the limit, so there it is the output that does not."""
    name = f"out.{format}"
    extract(shop.write("a.html", shop.page("earlier")), "-o", name)
    titles = shop.fill(pages)
    command = ["bash", "-c", f"ulimit -f 2; wrapsmith extract shop.toml pages -o {name}"]
    result = subprocess.run(command, env=environment | {"PYTHONDONTWRITEBYTECODE": "1"}, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (3, 1), result.stderr
    assert shop.titles(name) == ["earlier"]
    assert "resumed after" in extract("pages", "-o", name, "--resume").stderr
    assert shop.titles(name) == titles


def test_a_journal_of_format_1_is_resumed(shop):
    shutil.copy(Path(__file__).parent.parent / "formats/journal-1.jsonl", ".out.csv.journal")
    columns = columns_of(wrapsmith.load(shop.wrapper).spec.fields)
    earlier = []

    def produce(results):
        earlier.extend(results)
        yield from ()

    output = Output(Path("out.csv"), resume=True)
    summary = to_file(produce, columns, output, {"wrapper": "1", "sources": "2"}, watch=lambda result: None)
    assert [(result.status, result.memo) for result in earlier] == [("suspect", {"next": "b"}), ("failed", None)]
    assert (summary.exit_code, shop.titles("out.csv")) == (1, ["Dune"])
