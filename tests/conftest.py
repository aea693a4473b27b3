"""Real parts that tests share: the installed command, a web server and a browser."""

import asyncio
import gc
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

EXAMPLES = Path(__file__).parent.parent / "examples"
SCRIPTS = sysconfig.get_path("scripts")

# The same cases on every run, and no verdict from the clock.
settings.register_profile(
    "steady", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")
# The tests' servers are all on loopback, which a proxy could not reach.
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1,localhost"
# They make their own certificates too, and each client would read all of those that these name.
for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
    os.environ.pop(variable, None)
# A job that a shell starts in the background ignores Ctrl-C, and so would every command that a test interrupts.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is made while tests are collected lives to the end, so Python need not search it for garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


@pytest.fixture(scope="session")
def examples():
    """The folder of example sites. Do not write in it."""
    return EXAMPLES


@pytest.fixture(scope="session")
def environment():
    """Environment variables under which `wrapsmith` and `python` are the ones being tested."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "FORCE_COLOR")}
    # On Windows the commands keep to the system's code page, as a user's would, but for their pipes.
    encoding = {"PYTHONUTF8": "0", "PYTHONIOENCODING": "utf-8"} if sys.platform == "win32" else {"PYTHONUTF8": "1"}
    return inherited | encoding | {"PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}


@pytest.fixture(scope="session")
def forking(environment):
    """As `environment`, but `wrapsmith` starts at once, as a fork. See fork_server.py for what it cannot test."""
    if sys.platform != "linux":
        yield environment
        return
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        script = [str(Path(__file__).with_name("fork_server.py")), f"{folder}/socket"]
        command = Path(folder, "wrapsmith")
        command.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", *script])} wrapsmith "$@"\n')
        command.chmod(0o700)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-P", *script], env=environment, **pipes) as server:
            assert server.stdout.readline() == b"ready\n"
            yield environment | {"PATH": folder + os.pathsep + environment["PATH"]}
            server.terminate()


@pytest.fixture
def run(tmp_path, environment, forking):
    """`run("learn", page, ...)` runs the command in `tmp_path`, in a process of its own. It gives a `CompletedProcess`.

    It takes `input=` (text), `cwd=` and `env=` (variables to add, for a new interpreter). A traceback fails the test.
    """

    def run(*arguments, input="", cwd=tmp_path, env=None):
        variables = environment | env if env else forking
        result = subprocess.run(
            [shutil.which("wrapsmith", path=variables["PATH"]), *map(str, arguments)],
            input=input,
            cwd=cwd,
            env=variables,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback (most recent call last)" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture
def cli(capfd):
    """Runs a command in this process, which is quicker than `run`."""
    from wrapsmith.cli import main

    def cli(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments)])
        return subprocess.CompletedProcess(arguments, stop.value.code, *capfd.readouterr())

    return cli


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, format, *arguments):
        pass


@pytest.fixture
def serve():
    """`serve(folder)` or `serve(handler_class)` starts a server on loopback, and returns `http://127.0.0.1:PORT`."""
    servers = []

    def serve(site):
        handler = site if callable(site) else partial(_Files, directory=str(site))
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def chromium():
    """A Playwright `Browser`, shared by every test. Close the pages that you open."""
    from playwright.sync_api import sync_playwright

    from wrapsmith.sources.chromium import installed_browser

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser())
        loop = asyncio._get_running_loop()
        yield browser
        asyncio._set_running_loop(loop)  # the hook below has unset it, if the last test used no browser
        browser.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Playwright's loop counts as running between its calls, which would break `asyncio.run` in other tests."""
    if "chromium" in item.fixturenames:
        return (yield)
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        return (yield)
    finally:
        asyncio._set_running_loop(loop)
