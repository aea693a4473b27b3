import shlex

from click.testing import CliRunner

from wrapsmith.cli.merge import merge


def run(*arguments):
    return CliRunner().invoke(merge, arguments)


def test_the_example_in_the_help_runs():
    (example,) = [line for line in run("--help").stdout.splitlines() if "wrapsmith merge '" in line]
    assert run(*shlex.split(example)[2:]).stdout == "/html/body/ul/li//a\n"


def test_the_alignment_is_shown_step_under_step():
    assert run("--show-alignment", "//ul/li[1]/a", "//ul/li[12]/b/a").stdout.splitlines() == [
        "/ /ul /li[1]  /. /a",
        "/ /ul /li[12] /b /a",
        "",
        "//ul/li//a",
    ]


def test_costs_are_obeyed():
    assert run("--costs", "0,0.5,1,2", "/r/a[1]/b[2]", "/r/a[2]").stdout == "/r//*\n"
    assert run("--costs", "0,1,0.5,2", "/r/a[1]/b[2]", "/r/a[2]").stdout == "/r/a/descendant-or-self::*\n"


def test_costs_that_are_not_numbers_are_refused():
    result = run("--costs", "cheap", "/a")
    assert result.exit_code == 2
    assert "such as 0,1,1,2" in result.stderr
