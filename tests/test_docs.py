"""The manual runs: every `console` and `pycon` block, and the example in each command's help."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from wrapsmith.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(console|pycon)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# A command goes on past a backslash, and through a here-document.
STEP = re.compile(
    r"^\$ (?P<command>.*<<-?'?(?P<end>\w+)'?.*\n(?:.*\n)*?(?P=end)$|(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)",
    re.MULTILINE,
)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
LOCAL_ADDRESS = re.compile(r"http://(?:127\.0\.0\.1|localhost):(?P<port>\d+)[^\s)]*")


@pytest.fixture
def shell(tmp_path, examples, forking, monkeypatch):
    """Runs a command in a scratch folder that has examples/, and gives what a person would see."""
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def shell(command, environment=forking):
        return subprocess.run(
            ["bash", "-c", command],
            env=environment | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )

    return shell


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


def has_blocks(page):
    return BLOCK.search(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", list(filter(has_blocks, PAGES)), ids=lambda page: page.name)
def test_a_page_shows_what_really_happens(page, shell, servers, environment):
    text, names, code, port = page.read_text(encoding="utf-8"), {}, 0, ":8000"
    for block in BLOCK.finditer(text):
        body, line = textwrap.dedent(block[3]), text.count("\n", 0, block.start(3))
        if block[2] == "pycon":
            test, failures = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), line), []
            doctest.DocTestRunner(verbose=False, optionflags=LOOSELY).run(test, out=failures.append, clear_globs=False)
            assert not failures, "".join(failures)
            names = test.globs
            continue
        assert body.startswith("$ "), f"{page.name}:{line}: a console block starts with `$ `"
        for step in STEP.finditer(body):
            if step["command"].endswith("&"):  # on any free port, in place of the example's
                server = serving(step["command"][:-1].replace("8000", "0"), environment)
                port = f":{servers.enter_context(server)['port']}"
                continue
            result = shell(f"(exit {code}); {step['command'].replace(':8000', port)}")  # so that `echo $?` works
            code, shown = result.returncode, step["output"].strip().replace(":8000", port)
            seen = f"{page.name}:{line}: $ {step['command']}\n{result.stdout}"
            assert "Traceback" not in result.stdout, seen
            assert code in (0, 1) or "Error" in shown, seen
            assert doctest.OutputChecker().check_output(shown, result.stdout.strip(), LOOSELY), seen


@contextmanager
def serving(command, environment):
    """Runs a server until the block ends, and gives the address that it prints."""
    with subprocess.Popen(
        shlex.split(command),
        env=environment | {"PYTHONUNBUFFERED": "1", "BROWSER": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as server:
        try:
            address = next(filter(None, map(LOCAL_ADDRESS.search, server.stdout)), None)
            assert address, f"{command} ended without giving its address"
            yield address
        finally:
            server.terminate()


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_example_in_the_help_runs(command, shell, environment):
    example = re.search(r"^ +Examples?:\n((?: {4,}.*\n)+)", shell(f"wrapsmith {command} --help").stdout, re.MULTILINE)
    assert example and f"wrapsmith {command}" in example[1]
    port = None
    with ExitStack() as servers:
        for line in example[1].replace("\\\n", "").splitlines():
            if line.endswith("&"):  # on any free port, in place of the example's
                port = servers.enter_context(serving(line[:-1].replace("8000", "0"), environment))["port"]
            elif "wrapsmith login" in line:  # it needs a person; tests/web/test_logins.py stands in for one
                assert shell(f"{line} --help").returncode == 0
            elif "wrapsmith studio" in line:
                address = servers.enter_context(serving(line, environment))[0]
                assert httpx.get(address, follow_redirects=True, trust_env=False, timeout=60).is_success
            else:
                assert port or "://" not in line, "an example may fetch only from a server that it starts"
                line = line.replace(":8000", f":{port}")
                # The command's own line gets a new interpreter, in which nothing else has been imported.
                result = shell(line, environment) if command and f"wrapsmith {command}" in line else shell(line)
                assert result.returncode == 0, f"{line}\n{result.stdout}"


def test_the_command_reference_is_current():
    script = [sys.executable, ROOT / "scripts/update-commands", "--check"]
    result = subprocess.run(script, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_shell_completes_options(shell):
    words = "COMP_WORDS='wrapsmith learn --exa' COMP_CWORD=2"
    assert "--examples" in shell(f"{words} _WRAPSMITH_COMPLETE=bash_complete wrapsmith").stdout
