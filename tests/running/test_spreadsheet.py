"""Pairs and currencies in each output, and pages that are JSON or XML in each source."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pandas as pd
import parsel
import pytest

import wrapsmith
from wrapsmith.sinks import spreading

FACTS = "format = 2\nfields.title.xpath = '//h1'\nfields.facts = {xpath = '//dl', type = 'pairs'}"
API = "format = 2\ndocument = 'json'\nrecords.xpath = '/json/items'\nfields.title.xpath = 'name'"
LAMP, DRILL = {"Brand": "Corvo", "=Socket": "E27"}, {"Brand": "Borg", "Torque": "=40"}


@pytest.fixture
def products(shop):
    shop.wrapper.write_text(FACTS)
    for name, facts in (("a", LAMP), ("b", DRILL)):
        rows = "".join(f"<dt>{label}<dd>{value}" for label, value in facts.items())
        shop.write(f"pages/{name}.html", f"<h1>{name}</h1><dl>{rows}</dl>".encode())
    return shop


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_spreadsheet_has_a_column_for_each_label(products, extract, name):
    assert extract("pages", "-o", name).returncode == 0
    first, second = products.rows(name)
    assert list(first) == ["title", "facts.Brand", "facts.=Socket", "facts.Torque", "_source", "_suspect"]
    assert (first["facts.=Socket"], second["facts.Brand"], first["facts.Torque"] or None) == ("E27", "Borg", None)
    assert second["facts.Torque"] == ("'=40" if name == "out.csv" else "=40")


@pytest.mark.parametrize("name", ["out.json", "out.jsonl", "out.parquet"])
def test_other_formats_keep_pairs_nested(products, extract, name):
    extract("pages", "-o", name)
    assert [dict(row["facts"]) for row in products.rows(name)] == [LAMP, DRILL]


def test_a_database_has_a_table_of_pairs(products, extract):
    extract("pages/a.html", "-o", "out.db")
    assert {row["key"]: row["value"] for row in products.query("out.db", "SELECT * FROM records_facts")} == LAMP


def test_a_csv_file_gains_columns_when_it_is_appended_to(products, extract):
    for page in "ab":
        assert extract(f"pages/{page}.html", "-o", "out.csv", "--append").returncode == 0
    assert [(row["facts.=Socket"], row["facts.Torque"]) for row in products.rows("out.csv")] == [
        ("E27", ""),
        ("", "'=40"),
    ]


def test_labels_past_the_limit_are_kept_and_reported(products, extract, monkeypatch):
    monkeypatch.setattr(spreading, "MAX_LABELS", 2)
    assert "past the first 2" in extract("pages", "-o", "out.csv").stderr
    assert json.loads(products.rows("out.csv")[1]["facts"]) == {"Torque": "=40"}


def test_prices_in_several_currencies_are_reported(shop, extract):
    shop.write("pages/a.html", shop.page("a", price="£4.50"))
    shop.write("pages/b.html", shop.page("b", price="GBP 4.50"))
    assert "mixes" not in extract("pages").stderr
    shop.write("pages/c.html", shop.page("c", price="$4.50"))
    assert "price mixes currencies (£, GBP, $)" in extract("pages").stderr


def test_a_wrapper_reads_only_its_own_kind_of_file(shop, extract):
    def answer(name):
        return json.dumps({"items": [{"name": name}]}).encode()

    shop.write("all/a.json", answer("a"))
    shop.write("all/api@page=2", answer("b"))
    shop.write("all/c.json.gz", gzip.compress(answer("c")))
    shop.write("all/page.html", shop.page("html"))
    shop.write("all/feed.xml", b"<rss><li class='book'><h2>xml</h2></li></rss>")
    with zipfile.ZipFile("all/d.zip", "w") as archive:
        archive.writestr("d.json", answer("d"))
    assert extract("all").titles == ["html"]
    shop.wrapper.write_text(API)
    assert extract("all").titles == list("abcd")
    refused = extract("all", "-o", "all/a.json")
    assert (refused.returncode, Path("all/a.json").read_bytes()) == (2, answer("a"))


@pytest.mark.parametrize(("name", "content"), [("a.pdf", b"%PDF-1.7\n<a>"), ("a.csv", b"a,b\n1,<b>"), ("a.txt", b"Hi")])
def test_a_file_that_is_no_page_is_refused_in_the_same_words(shop, cli, name, content):
    shop.write(name, content)
    for command in (
        ["learn", name, "-f", "a=1", "-o", "new.toml"],
        ["extract", "shop.toml", name],
        ["check", "shop.toml", name],
        ["repair", "shop.toml", name, "-o", "new.toml"],
        ["studio", name, "--no-browser"],
    ):
        assert f"Cannot read {name}: it is not HTML, JSON or XML." in cli(*command).stderr
    with pytest.raises(wrapsmith.WrapsmithError, match=f"Cannot read {name}: it is not HTML, JSON or XML."):
        wrapsmith.load(shop.wrapper).extract(Path(name))


def test_a_frame_is_ready_to_compute_with_and_to_store(shop):
    pages = [shop.write("a.html", shop.page("a")), parsel.Selector(shop.page("b").decode()), "<li class=book><h2>c"]
    frame = wrapsmith.extract_frame(wrapsmith.load(shop.wrapper), pages)
    assert (frame.price * 2).tolist()[:2] == [9, 9] and frame.stock.sum() == 6
    assert (frame.day[0].date(), frame.stock.dtype, frame.stock.isna().tolist()) == (
        date(2025, 4, 3),
        "Int64",
        [False, False, True],
    )
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("books", database)
        assert database.execute("SELECT title, price, tags FROM books").fetchone() == ("a", 4.5, '["old","rare"]')


def test_a_frame_gives_examples_and_their_types(examples):
    frame = pd.DataFrame({"title": ["Dune", "Emma"], "price": [9.99, 4.5], "_source": ["a", "a"]})
    wrapper = wrapsmith.learn(examples / "shop/page-1.html", frame)
    assert wrapsmith.extract_frame(wrapper, examples / "shop/page-2.html").price.tolist()[:2] == [6.4, 3.99]
