"""What goes wrong only on Windows. `make test-windows` runs it there, and most of it must hold anywhere."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from wrapsmith.run.lock import locked

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows")
READ_THE_CONSOLE = """
import ctypes, msvcrt, os, subprocess, sys
console = os.open("CONOUT$", os.O_RDWR)
subprocess.run(sys.argv[1:], stdout=console, check=True)
screen, handle = ctypes.create_unicode_buffer(800), ctypes.c_void_p(msvcrt.get_osfhandle(console))
ctypes.windll.kernel32.ReadConsoleOutputCharacterW(handle, screen, 799, 0, ctypes.byref(ctypes.c_ulong()))
print(ascii(screen.value))
"""


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("w.toml").write_text('format = 1\nfields.price.xpath = "//b"\n')
    Path("pages/old").mkdir(parents=True)
    Path("pages/old/a.html").write_text("<p><b>£6.40</b><p>Tier: <i>$$$</i>", encoding="utf-8")


def test_arguments_arrive_as_typed(run):
    assert len(run("extract", "w.toml", "pages/**").stdout.splitlines()) == 1
    assert run("learn", "pages/old/a.html", "-o", "tier.toml", "-f", "tier=$$$").returncode == 0
    assert json.loads(run("extract", "tier.toml", "pages").stdout)["tier"] == "$$$"


@only_on_windows
def test_the_console_shows_any_character(environment):
    command = [sys.executable, "-c", READ_THE_CONSOLE, "wrapsmith", "extract", "w.toml", "pages"]
    result = subprocess.run(command, env=environment, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    assert rb"\xa36.40" in result.stdout, result


def test_a_second_run_to_one_file_is_refused(run):
    with locked(Path("rows.csv")):
        Path(".rows.csv.journal").write_text("the first run's")
        result = run("extract", "w.toml", "pages", "-o", "rows.csv")
    assert (result.returncode, "Another run is writing rows.csv" in result.stderr) == (2, True)
    assert Path(".rows.csv.journal").read_text() == "the first run's"


@only_on_windows
@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_an_output_that_excel_holds_is_refused_at_the_start(cli, name):
    import _winapi

    assert cli("extract", "w.toml", "pages", "-o", name).returncode == 0
    others_may_only_read = 1
    handle = _winapi.CreateFile(name, _winapi.GENERIC_WRITE, others_may_only_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    result = cli("extract", "w.toml", "pages", "-o", name)
    _winapi.CloseHandle(handle)
    assert (result.returncode, "such as Excel, has it open" in result.stderr) == (2, True)


def test_a_refused_connection_is_named(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli("extract", "w.toml", f"http://127.0.0.1:{unused.getsockname()[1]}/")
    assert "no connection could be made (Connection refused)" in result.stderr


@only_on_windows
@pytest.mark.parametrize("command", ["extract w.toml pages", "export w.toml", "merge /a/b[1] /a/b[2]"])
def test_a_closed_pipe_is_silent(environment, command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as closed:
        result = subprocess.run(f"wrapsmith {command}", env=environment, stdout=closed, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")
