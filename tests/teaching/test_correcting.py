"""Marks, answers and slips on the command line."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import wrapsmith
from wrapsmith.cli import main

pytestmark = pytest.mark.usefixtures("here")

BOOKS = {"Dune": "$9", "Emma": "$4", "Gift card": "$20", "Ulysses": "$7</b> <b>$5", "Kim": "$3"}
TWO = "--list -f title=Dune -f 'price=$9' -f title=Emma -f 'price=$4'"


def learn(arguments, typed=None):
    rows = (f"<li><h2>{title}</h2> <p><b>{price}</b></p></li>" for title, price in BOOKS.items())
    Path("shelf.html").write_text(f"<ul>{''.join(rows)}</ul>", encoding="utf-8")
    return CliRunner().invoke(main, ["learn", *shlex.split(arguments)], input=typed)


def column(name, page="shelf.html"):
    return [record[name] for record in wrapsmith.load("w.toml").check(Path(page)).records]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.csv", "title;_NOT\nDune;\nEmma;no\nGift card;x\n"),
        ("e.json", json.dumps([{"title": "Dune"}, {"title": "Emma"}, {"title": "Gift card", "_not": True}])),
    ],
)
def test_a_file_marks_a_row_as_no_record(name, text):
    Path(name).write_text(text, encoding="utf-8")
    assert "left out by that text" in learn(f"shelf.html -o w.toml --examples {name}").output
    assert column("title") == ["Dune", "Emma", "Ulysses", "Kim"]


def test_a_flag_alone_takes_a_record_out_of_a_wrapper():
    learn(f"shelf.html -o w.toml {TWO}")
    assert learn("shelf.html --update w.toml -f 'title!=Gift card'").exit_code == 0
    assert column("title") == ["Dune", "Emma", "Ulysses", "Kim"]


def test_a_flag_takes_one_of_several_values_out():
    Path("book.html").write_text(
        "<h1>Dune</h1><p><a>Ann</a> <a>Bo</a> <a>Cy</a> <a class=do>Review it</a></p>", "utf-8"
    )
    assert learn("book.html -o w.toml -f by=Ann -f by=Bo -f 'by!=Review it'").exit_code == 0
    assert column("by", "book.html") == [["Ann", "Bo", "Cy"]]


def test_a_mark_needs_a_value():
    assert "needs the value that is wrong" in str(learn(f"shelf.html -o w.toml {TWO} -f 'title!='").output)


@pytest.mark.parametrize("typed", ["t\n$5\n", "9\nt\n$6\nt\n$5\n"])
def test_an_answer_is_learned_from_even_after_a_wrong_one(typed):
    result = learn(f"shelf.html -o w.toml {TWO} --ask", typed)
    assert (result.exit_code, column("price")) == (0, ["$9", "$4", "$20", "$5", "$3"])
    assert "Question:" not in result.output


@pytest.mark.parametrize("typed", ["s\n", "q\n", ""])
def test_a_question_that_is_not_answered_stays_open(typed):
    result = learn(f"shelf.html -o w.toml {TWO} --ask", typed)
    assert (result.exit_code, "Question:" in result.output) == (0, True)


def test_a_slip_writes_nothing_unless_it_is_skipped():
    arguments = f"shelf.html -o w.toml {TWO} -f title=Kim -f 'price=$8'"
    result = learn(arguments)
    assert (result.exit_code, "--skip-slip" in result.output, Path("w.toml").exists()) == (2, True, False)
    assert "It was skipped" in learn(f"{arguments} --skip-slip").output
    assert column("price")[-1] == "$3"
