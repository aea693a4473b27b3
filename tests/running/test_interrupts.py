"""Ctrl-C at awkward moments: those when Python would lose it, and those after the output is in place."""

import subprocess
import sys

import pytest

SCRIPT = """
import atexit, contextlib, signal, threading, weakref
from wrapsmith.cli import interrupts, main
from wrapsmith.run.task import PageTask
from wrapsmith.run.journal import Journal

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
        threading.Event().wait(0.3)
        print("tidied")

def tidying_for_ever():
    try:
        press()
    finally:
        wait()

def before(owner, name, action, *, if_=lambda *arguments: True):
    real = getattr(owner, name)
    setattr(owner, name, lambda *arguments: (if_(*arguments) and action(), real(*arguments))[1])
"""


def pressed(setup, *options):
    arguments = ["extract", "shop.toml", "pages", "-o", "out.csv", *options]
    command = [sys.executable, "-c", f"{SCRIPT}\n{setup}\nmain()", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in result.stderr, result.stderr
    return result


@pytest.mark.parametrize(
    "moment", ["in_a_callback", "swallowed", "while_asleep", "made_another_error", "tidying_slowly", "tidying_for_ever"]
)
def test_one_ctrl_c_ends_a_run_that_can_be_resumed(shop, extract, moment):
    titles, grace = shop.fill(3), 60 if moment in ("made_another_error", "tidying_slowly") else 0.1
    hook = f"before(PageTask, 'run', {moment}, if_=lambda task, page: page.name.endswith('1.html'))"
    result = pressed(f"interrupts._GRACE_SECONDS = {grace}; {hook}")
    assert (result.returncode, result.stdout) == (130, "tidied\n" if moment == "tidying_slowly" else "")
    assert not (shop.folder / "out.csv").exists()
    assert "resumed after 1 page" in extract("pages", "-o", "out.csv", "--resume").stderr
    assert shop.titles("out.csv") == titles


@pytest.mark.parametrize("hook", ["before(Journal, 'close', press)", "atexit.register(press)"])
def test_once_the_output_is_in_place_the_run_has_succeeded(shop, hook):
    titles = shop.fill(2)
    result = pressed(hook, "--append", "--resume")
    assert (result.returncode, "--resume" in result.stderr, shop.titles("out.csv")) == (0, False, titles)
    assert not list(shop.folder.glob(".*"))
