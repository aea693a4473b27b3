"""`wrapsmith suggest`, and `--json`."""

import csv
import json

import pytest
from click.testing import CliRunner

import wrapsmith
from wrapsmith.cli import main


@pytest.fixture
def page(examples):
    return str(examples / "shop/page-1.html")


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Runs in this process, which is quicker, and gives the message of a command that fails."""
    monkeypatch.chdir(tmp_path)

    def refusal(*arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code and not list(tmp_path.iterdir())
        return result.output

    return refusal


def test_the_rows_of_every_page_under_the_chosen_names(run, page, tmp_path):
    result = run("suggest", page, page.replace("-1.", "-2."), "-o", "books.csv", "-c", "price, title=book")
    assert result.returncode == 0
    header, *rows = csv.reader((tmp_path / "books.csv").read_text("utf-8-sig").splitlines())
    assert (header[:2], len(rows), rows[6][:2]) == (["price", "book"], 12, ["£6.40", "Dracula"])


def test_json_and_a_saved_wrapper_that_learn_can_change(run, page, tmp_path):
    (first,) = json.loads(run("suggest", page, "--json", "-o", "b.toml", "--rename", "title=book").stdout)
    price = next(field for field in first["fields"] if field["name"] == "price")
    assert (first["number"], first["rows"][0]["book"], first["next_page"]) == (1, "Dune", "page-2.html")
    assert (price["type"], price["suggested_type"]) == ("text", "price")
    assert first["wrapper"] == (tmp_path / "b.toml").read_text("utf-8")
    assert wrapsmith.load(tmp_path / "b.toml").spec.learned.fields["book"].backups

    learned = json.loads(run("learn", page, "--update", "b.toml", "--type", "price=price", "--json").stdout)
    assert (learned["rows"][0]["price"], learned["questions"]) == (9.99, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--pick 9 -o b.toml", "There is no suggestion 9."),
        ("-c titel -o b.toml", "There is no column 'titel'. The columns are"),
        ("--rename title=price -o b.csv", "Both title and price would be called 'price'."),
        ("--rename title=_source", "starts with '_'"),
        ("--columns title --rename price=cost", "which --columns leaves out"),
        ("-o books.doc", "in .toml for a wrapper"),
    ],
)
def test_a_wrong_choice_writes_nothing(refusal, page, arguments, message):
    assert message in refusal("suggest", page, *arguments.split())


def test_a_page_with_nothing_says_so(refusal, tmp_path_factory):
    (empty := tmp_path_factory.mktemp("pages") / "empty.html").write_text("<p>Loading</p>")
    assert "has no list and no labelled facts" in refusal("suggest", str(empty), "-o", "rows.csv")


def test_learn_with_no_values_points_to_suggest(refusal, page):
    assert "wrapsmith suggest" in refusal("learn", page)
