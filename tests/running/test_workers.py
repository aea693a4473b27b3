import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import wrapsmith
from wrapsmith.run import extraction, parallel, worker_pool

SLOW_FIELD = (
    '\n[fields.slow]\nxpath = "//s[count(../s[count(../s[count(../s) = position()]) = position()]) = position()]"\n'
)


@pytest.fixture
def titles_around_a_slow_page(shop):
    shop.wrapper.write_text(shop.wrapper.read_text() + SLOW_FIELD)
    titles = shop.fill(12)
    shop.write("pages/0004x.html", shop.page("slow") + b"<s></s>" * 2000)
    return titles


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] if "wrapsmith.run.worker" in " ".join(child.cmdline()) else []
    return found


def test_rows_are_the_same_for_any_number_of_workers(shop, extract):
    titles = shop.fill(60)
    shop.write("pages/0007x.html", b"")
    alone = extract("pages")
    assert alone.titles == titles
    for jobs in (1, 3):
        result = extract("pages", "--jobs", jobs)
        assert (result.returncode, result.stdout) == (1, alone.stdout)
    assert workers() == []


def test_only_a_large_job_starts_workers_unasked(shop, monkeypatch):
    shop.fill(10)

    def workers_at_first_row():
        rows = wrapsmith.extract_many(wrapsmith.load(shop.wrapper), "pages")
        next(rows)
        count = len(workers())
        rows.close()
        return count

    assert workers_at_first_row() == 0
    monkeypatch.setattr(extraction, "_LARGE_JOB", 1000)
    assert workers_at_first_row() > 0
    assert workers() == []


def test_a_page_that_hangs_is_the_only_one_lost(titles_around_a_slow_page, extract):
    result = extract("pages", "--jobs", 2, "--page-timeout", 1)
    assert (result.returncode, result.titles) == (1, titles_around_a_slow_page)
    assert "0004x.html: it took longer than the limit for a page, 1 s." in result.stderr


@pytest.mark.posix
def test_a_page_that_kills_its_worker_is_the_only_one_lost(titles_around_a_slow_page, shop, extract, monkeypatch):
    *python, serve = worker_pool._COMMAND
    killed_when_busy = "import signal, wrapsmith.run.worker; signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)"
    monkeypatch.setattr(worker_pool, "_COMMAND", (*python, f"{killed_when_busy}; {serve}"))
    result = extract("pages", "--jobs", 2, "-o", "out.csv")
    assert (result.returncode, shop.titles("out.csv")) == (1, titles_around_a_slow_page)
    assert "0004x.html: its worker died" in result.stderr and "1 page failed" in result.stderr


def test_workers_that_are_killed_from_outside_cost_no_page(shop):
    titles = shop.fill(80)
    rows = wrapsmith.extract_many(wrapsmith.load(shop.wrapper), "pages", jobs=2)
    first = next(rows)
    for worker in workers():
        worker.kill()
    assert [row["title"] for row in (first, *rows)] == titles


@pytest.mark.posix
@pytest.mark.parametrize("thread", [0, -1], ids=["main thread", "another thread"])
def test_ctrl_c_ends_a_hung_run_with_its_workers_and_its_progress_bar(
    titles_around_a_slow_page, shop, environment, thread
):
    ours, theirs = os.openpty()
    command = ["wrapsmith", "extract", "shop.toml", "pages", "-o", "out.csv", "--jobs", "1", "--page-timeout", "600"]
    with subprocess.Popen(command, env=environment | {"TERM": "xterm"}, stderr=theirs) as process:
        os.close(theirs)  # so that reading fails, and does not wait, if the run ends
        shown = b""
        while not re.search(rb"[1-9]/13", shown):
            shown += os.read(ours, 4096)
        run = psutil.Process(process.pid)
        children = run.children()
        # Linux prefers the thread whose id is given. Elsewhere, thread ids are not process ids.
        os.kill(run.threads()[thread].id if sys.platform == "linux" else process.pid, signal.SIGINT)
        with suppress(OSError):  # a terminal that is not read fills up, and holds the run
            while process.poll() is None:
                if select.select([ours], [], [], 0.1)[0]:
                    os.read(ours, 4096)
    os.close(ours)
    orphans = [child for child in children if child.is_running()]
    for orphan in orphans:
        orphan.kill()
    assert (process.returncode, bool(children), orphans) == (130, True, [])


@pytest.mark.posix
def test_a_cluster_whose_workers_cannot_see_the_files(titles_around_a_slow_page, shop, extract, tmp_path_factory):
    from distributed import LocalCluster

    os.chdir(tmp_path_factory.mktemp("elsewhere"))
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        os.chdir(shop.folder)
        result = extract("pages", "-o", "out.csv", "--scheduler", cluster.scheduler_address, "--page-timeout", 1)
    assert (result.returncode, shop.titles("out.csv")) == (1, titles_around_a_slow_page), result.stderr
    assert "0004x.html: it took longer" in result.stderr


@pytest.mark.posix
def test_a_scheduler_that_is_not_there(shop, extract, monkeypatch):
    shop.fill(1)
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = extract("pages", "-o", "out.csv", "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert (result.returncode, "Cannot reach the Dask scheduler" in result.stderr) == (2, True)
    assert not list(shop.folder.glob("*out.csv*"))
