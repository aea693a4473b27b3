"""Ctrl-C at the moments when Python would lose it. Each run then waits for ever, unless the interrupt arrives."""

import subprocess
import sys

import pytest

SCRIPT = """
import contextlib, signal, threading, weakref
from wrapsmith.cli import interrupts, main
from wrapsmith.run.job import Job

def press(*arguments):
    signal.raise_signal(signal.SIGINT)

def wait():
    threading.Event().wait()

def in_a_callback():
    reference = weakref.ref(set(), press)
    wait()

def swallowed():
    with contextlib.suppress(KeyboardInterrupt):
        press()
    wait()

def while_asleep():
    threading.Timer(0.05, press).start()  # a signal in another thread wakes no lock in this one
    wait()

def made_another_error():
    try:
        press()
    except KeyboardInterrupt as interrupt:
        raise RuntimeError from interrupt

def tidying_slowly():
    try:
        press()
    finally:
        threading.Event().wait(3 * interrupts._PAUSE)
        print("tidied")

def tidying_for_ever():
    interrupts._TIDYING_SECONDS = 0
    try:
        press()
    finally:
        wait()

real = Job.run
Job.run = lambda job, page: MOMENT() if page.name.endswith("1.html") else real(job, page)
main(["extract", "shop.toml", "pages", "-o", "out.csv"])
"""


@pytest.mark.parametrize(
    "moment", ["in_a_callback", "swallowed", "while_asleep", "made_another_error", "tidying_slowly", "tidying_for_ever"]
)
def test_one_ctrl_c_ends_a_run_that_can_be_resumed(shop, extract, moment):
    titles = shop.fill(3)
    command = [sys.executable, "-c", SCRIPT.replace("MOMENT", moment)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, "Traceback" in result.stderr) == (130, False), result.stderr
    assert result.stdout == ("tidied\n" if moment == "tidying_slowly" else "")
    assert not (shop.folder / "out.csv").exists()
    assert "resumed after 1 page" in extract("pages", "-o", "out.csv", "--resume").stderr
    assert shop.titles("out.csv") == titles
