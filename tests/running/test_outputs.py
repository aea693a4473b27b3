import html
import json
import os
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from wrapsmith.sinks import xlsx

FORMATS = ["jsonl", "json", "csv", "sqlite", "parquet", "xlsx"]
OFFERS = '[{"seller":"Ann","cost":1.25},{"seller":"Bo","cost":null}]'


@pytest.fixture
def dune(shop):
    shop.write("a.html", shop.page("Dune"))


def test_json_has_exact_numbers_and_iso_dates(dune, extract):
    assert extract("a.html").stdout == (
        '{"title":"Dune","price":4.50,"stock":3,"day":"2025-04-03","tags":["old","rare"],'
        f'"offers":{OFFERS},"_source":"a.html","_suspect":[]}}\n'
    )
    assert json.loads(extract("a.html", "--format", "json").stdout) == extract("a.html").rows


def test_csv_and_xlsx_hold_lists_as_json(dune, shop, extract):
    extract("a.html", "-o", "out.csv")
    extract("a.html", "-o", "out.xlsx")
    texts = {"title": "Dune", "tags": '["old","rare"]', "offers": OFFERS, "_source": "a.html", "_suspect": "[]"}
    assert shop.rows("out.csv") == [texts | {"price": "4.50", "stock": "3", "day": "2025-04-03"}]
    assert shop.rows("out.xlsx") == [texts | {"price": 4.5, "stock": 3, "day": datetime(2025, 4, 3)}]


def test_parquet_has_typed_and_nested_columns(dune, shop, extract):
    extract("a.html", "-o", "out.parquet")
    (row,) = shop.rows("out.parquet")
    assert (row["price"], row["stock"], row["day"]) == (Decimal("4.50"), 3, date(2025, 4, 3))
    assert row["offers"] == [{"seller": "Ann", "cost": Decimal("1.25")}, {"seller": "Bo", "cost": None}]


def test_sqlite_has_child_tables_and_leaves_other_tables_alone(dune, shop, extract):
    shop.query("out.db", "CREATE TABLE mine AS SELECT 1 AS one")
    for _ in range(2):
        assert extract("a.html", "-o", "out.db").returncode == 0
    assert shop.rows("out.db") == [
        {
            "_id": 1,
            "title": "Dune",
            "price": 4.5,
            "stock": 3,
            "day": "2025-04-03",
            "_source": "a.html",
            "_suspect": "[]",
        }
    ]
    assert [row["value"] for row in shop.query("out.db", "SELECT * FROM records_tags")] == ["old", "rare"]
    assert shop.query("out.db", "SELECT * FROM records_offers")[0] == (
        {"_id": 1, "_parent": 1, "_position": 1, "seller": "Ann", "cost": 1.25}
    )
    assert shop.query("out.db", "PRAGMA foreign_key_list(records_offers)")[0]["table"] == "records"
    assert shop.query("out.db", "SELECT * FROM mine") == [{"one": 1}]


def test_sqlite_refuses_to_drop_what_it_did_not_write(dune, shop, extract):
    shop.query("mine.db", "CREATE TABLE records (name)")
    assert "that wrapsmith did not write" in extract("a.html", "-o", "mine.db").stderr
    shop.write("text.db", b"Not a database, whatever its name says." * 9)
    assert "not a database" in extract("a.html", "-o", "text.db").stderr


@pytest.mark.parametrize("format", FORMATS)
def test_text_stays_text(shop, extract, format):
    titles = ["=1+1", "+1", "-x", "@a", "{=A1}", "'); DROP TABLE records; --", "http://a.example", "<r><t>x</t></r>"]
    name = 'a"; DROP TABLE records; --'
    shop.wrapper.write_text(shop.wrapper.read_text().replace("fields.tags", f"fields.'{name}'"))
    shop.write("a.html", shop.page(*map(html.escape, titles)))
    assert extract("a.html", "-o", f"out.{format}").returncode == 0
    guarded = [f"'{title}" for title in titles[:4]] + titles[4:]
    assert shop.titles(f"out.{format}") == (guarded if format == "csv" else titles)
    if format == "xlsx":
        cells = openpyxl.load_workbook("out.xlsx").active["A"]
        assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.posix
@pytest.mark.parametrize("format", [[], ["--format", "csv"], ["--format", "jsonl"]])
def test_a_terminal_gets_no_escape_from_a_page(shop, environment, format):
    shop.write("a\x1b[2J\x9b.html", shop.page("Dune\x1b]0;x\x07\x9b2J"))
    ours, theirs = os.openpty()
    subprocess.run(["wrapsmith", "extract", "shop.toml", ".", *format], env=environment, stdout=theirs, check=True)
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "Dune" in shown and not {"\x1b", "\x9b", "\x07"} & set(shown)
    assert ("-----" in shown) == (not format)


@pytest.mark.parametrize(
    ("format", "title", "price", "message", "code"),
    [
        ("xlsx", "x" * 40_000, "1", "32,767 characters", 1),
        ("xlsx", "x", "12345678901234567.5", "written as text", 0),
        ("sqlite", "x", "12345678901234567.5", "is rounded", 1),
        ("parquet", "x", "0.1234567890123", "12 decimal places", 1),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_limit_of_the_format_is_told(shop, extract, format, title, price, message, code):
    result = extract(shop.write("a.html", shop.page(title, price=price)), "-o", f"out.{format}")
    assert (result.returncode, message in result.stderr) == (code, True), result.stderr
    assert shop.titles(f"out.{format}") == [title[:32_767]]


def test_rows_past_a_full_sheet_go_on_in_another(shop, extract, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 4)
    titles = shop.fill(2)
    assert "another sheet" in extract("pages", "-o", "out.xlsx").stderr
    sheets = [[row[0] for row in sheet.values] for sheet in openpyxl.load_workbook("out.xlsx")]
    assert sheets == [["title", *titles[:3]], ["title", titles[3]]]


@pytest.mark.parametrize(
    ("library", "arguments", "extra"),
    [
        ("pyarrow", ["-o", "out.parquet"], "parquet"),
        ("xlsxwriter", ["-o", "out.xlsx"], "xlsx"),
        ("fastwarc", ["a.warc"], "warc"),
        ("distributed", ["--scheduler", "tcp://127.0.0.1:1"], "cluster"),
    ],
)
def test_a_missing_extra_is_named_before_any_work(dune, shop, extract, monkeypatch, library, arguments, extra):
    monkeypatch.setitem(sys.modules, library, None)
    shop.write("a.warc", b"")
    result = extract("a.html", *arguments)
    assert (result.returncode, result.stdout, f'pip install ".[{extra}]"' in result.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.txt"], "does not say which format"),
        pytest.param(["-o", "gone/out.csv"], "Cannot write gone/out.csv: No such file", marks=pytest.mark.posix),
        (["-o", "."], "it is a folder"),
        (["--format", "sqlite"], "needs a file"),
        (["--resume"], "need a file"),
        (["-o", "out.csv", "--format", "table"], "for a terminal"),
        (["-o", "out.csv", "--key", "name"], "'name' is not a field"),
        (["-o", "out.xlsx", "--append"], "Cannot append"),
        (["-o", "a.html", "--format", "csv"], "named like a page"),
        (["--base-url", "shop.example"], "https://"),
    ],
)
def test_bad_arguments_write_nothing(dune, shop, extract, arguments, message):
    result = extract("a.html", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert sorted(path.name for path in shop.folder.iterdir()) == ["a.html", "shop.toml"]


@pytest.mark.parametrize("format", FORMATS)
def test_finding_nothing_keeps_an_output_that_has_rows(dune, shop, extract, format):
    shop.write("none.html", shop.page())
    for _ in range(2):
        assert extract("none.html", "-o", f"out.{format}").returncode == 0
        assert shop.rows(f"out.{format}") == []
    extract("a.html", "-o", f"out.{format}")
    result = extract("none.html", "-o", f"out.{format}")
    assert (result.returncode, f"out.{format} is kept" in result.stderr) == (1, True)
    assert shop.titles(f"out.{format}") == ["Dune"]


def test_strict_keeps_suspect_rows_out_and_says_why(dune, shop, extract):
    shop.write("b.html", shop.page("Emma", price="Sold out"))
    assert [row["_suspect"] for row in extract("a.html", "b.html").rows] == [[], ["price"]]
    assert extract("a.html", "b.html", "--strict").titles == ["Dune"]
    result = extract("a.html", "b.html", "--strict", "-o", "out.csv")
    assert (result.returncode, shop.titles("out.csv")) == (1, ["Dune"])
    assert "kept out 1 row with a suspect field: price in 1" in result.stderr and "Sold out" in result.stderr


@pytest.mark.posix
def test_a_closed_pipe_is_silent_and_a_full_one_is_not(shop, environment):
    shop.write("a.html", shop.page(*range(2000)))

    def shell(tail):
        command = ["bash", "-o", "pipefail", "-c", f"wrapsmith extract shop.toml a.html {tail}"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        return result.returncode, result.stderr

    assert shell("--jobs 2 | head -1") == (0, "")
    assert shell("> /dev/full") == (3, "Error: Stopped: No space left on device.\n")
