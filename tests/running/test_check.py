import json
import os
import subprocess
from math import comb
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wrapsmith
from wrapsmith.run.health import FieldHealth
from wrapsmith.wrapper.fill_rates import chance_of_so_few


@pytest.fixture
def books(shop, examples):
    """A wrapper learned on the example shop, where some books have a note."""
    data = [
        {"title": "Dune", "price": "£9.99", "note": "Staff pick"},
        {"title": "Emma", "price": "£4.50", "note": None},
    ]
    wrapsmith.learn(examples / "shop/page-1.html", data).save("books.toml")
    return "books.toml"


def test_a_healthy_site(books, cli, examples):
    result = cli("check", books, examples / "shop/page-*.html")
    assert (result.returncode, "Checked 18 records on 3 pages" in result.stderr) == (0, True)
    assert result.stdout.splitlines()[2].split() == ["title", "ok", "3", "0", "0", "0", "100%", "100%", "of", "6"]


def test_a_redesign_needs_a_look(books, cli, examples):
    result = cli("check", books, examples / "shop-redesigned/page-*.html", "--json", "--jobs", 2)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["pages"]["ok"]) == (1, False, 0)
    assert len(report["worst_pages"]) == 3
    assert any(field["reason"] for field in report["fields"].values())


def test_the_worst_pages_come_first(shop, cli):
    shop.fill(2)
    shop.write("pages/odd.html", shop.page("Emma", price="Sold out"))
    shop.write("pages/void.html", b"")
    report = json.loads(cli("check", "shop.toml", "pages", "--json").stdout)
    assert [Path(page["source"]) for page in report["worst_pages"]] == [Path("pages/void.html"), Path("pages/odd.html")]
    assert report["pages"] == {"ok": 2, "recovered": 0, "suspect": 1, "missing": 0, "failed": 1}
    assert report["fields"]["price"]["fill"] == 0.8
    assert f"suspect: {Path('pages/odd.html')}: price:" in cli("check", "shop.toml", "pages").stdout


def test_a_field_that_has_quietly_gone(shop, cli):
    def page(noted):
        items = (f"<li><h2>Book {n}</h2>{f'<p class=note>Note {n}</p>' * (n in noted)}</li>" for n in range(20))
        return f"<html><body><h1>Books</h1><ul>{''.join(items)}</ul></body></html>"

    data = [{"title": "Book 0", "note": "Note 0"}, {"title": "Book 1", "note": None}]
    wrapsmith.learn(page(range(0, 20, 2)), data).save("notes.toml")
    assert cli("check", "notes.toml", shop.write("fewer.html", page(range(7)).encode())).returncode == 0
    result = cli("check", "notes.toml", shop.write("gone.html", page([]).encode()))
    assert (result.returncode, "0% (low)" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("learned_from", "filled", "records", "is_low"),
    [(1, 0, 1, False), (1, 30, 100, False), (1, 0, 100, True), (20, 30, 100, True), (20, 60, 100, False)],
)
def test_far_below_allows_for_how_little_was_seen(learned_from, filled, records, is_low):
    assert FieldHealth(1.0, learned_from, records=records, filled=filled).is_low == is_low


@given(*[st.integers(0, 30)] * 4)
def test_the_chance_is_the_hypergeometric_tail(a, b, c, d):
    exact = sum(comb(a + c, k) * comb(b + d, a + b - k) for k in range(a + 1)) / comb(a + b + c + d, a + b)
    assert chance_of_so_few(a, a + b, c, c + d) == pytest.approx(exact)


def test_known_answers_give_the_robustness(shop, cli):
    shop.fill(2)
    shop.write("answers.csv", b"_source,title,price\npages/0000.html,0a,4.5\npages/0001.html,1b,9.99\n")
    result = cli("check", "shop.toml", "pages", "--expected", "answers.csv", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["robustness"]) == (1, {"overall": 0.75, "fields": {"title": 1, "price": 0.5}})
    assert report["misses"] == [
        {"source": str(Path("pages/0001.html")), "field": "price", "expected": "9.99", "found": 4.5}
    ]
    assert "Robustness: 75%" in cli("check", "shop.toml", "pages", "--expected", "answers.csv").stdout


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx"])
def test_an_output_is_its_own_answers(shop, cli, extract, name):
    shop.fill(2)
    shop.write("pages/formula.html", shop.page("=1+1"))
    extract("pages", "-o", name)
    result = cli("check", "shop.toml", "pages", "--expected", name)
    assert (result.returncode, "Robustness: 100%" in result.stdout) == (0, True), result.stdout


@pytest.mark.posix
def test_the_verdict_outlives_a_closed_pipe_and_a_full_one_stops_it(shop, environment):
    shop.write("empty.html", b"")
    reading, writing = os.pipe()
    os.close(reading)
    command = ["wrapsmith", "check", "shop.toml", "empty.html"]
    with os.fdopen(writing, "wb") as closed, Path("/dev/full").open("wb") as full:
        results = [
            subprocess.run(command, env=environment, stdout=out, stderr=subprocess.PIPE) for out in (closed, full)
        ]
    assert [result.returncode for result in results] == [1, 3]
    assert results[1].stderr.endswith(b"Error: Stopped: No space left on device.\n")
