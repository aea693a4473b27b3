import subprocess
import sys
from pathlib import Path


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=Path(__file__).parents[1], capture_output=True, text=True)


def test_an_unknown_benchmark_is_refused_with_the_known_ones():
    result = python("-m", "bench", "report")
    assert result.returncode == 2
    assert "there is no benchmark 'report'; choose from" in result.stderr
    assert "alignment" in result.stderr


def test_a_table_is_markdown():
    result = python("-c", "from bench.report import print_table; print_table(['Path', 'n'], [['a|b', 1]])")
    assert result.stdout == "| Path | n   |\n| ---- | --- |\n| a\\|b | 1   |\n\n"
