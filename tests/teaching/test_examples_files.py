import csv
import io
import json
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrapsmith import WrapsmithError
from wrapsmith.sources.examples import read_examples
from wrapsmith.wrapper.model import Field

CLEAN = "title,price\nDune,£9.99\nCafé Europa,£4.50\n"
BOOKS = [{"title": "Dune", "price": "£9.99"}, {"title": "Café Europa", "price": "£4.50"}]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="e.csv", fields=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_examples(name, fields)

    return read


def values(examples):
    return [row.values for row in examples.rows]


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "title": "Books\n" + CLEAN,
    "title with a comma": "Books, as of May\n\n" + CLEAN.replace(",", ";"),
    "title from a sheet": "My books,\n,\n" + CLEAN,
    "comment": "# books, two of them\n" + CLEAN,
    "a rule under the header": CLEAN.replace("\n", "\n-----,---\n", 1),
    "markdown": "| title | price |\n|:--|--:|\n| Dune | £9.99 |\n| Café Europa | £4.50 |\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "empty columns": ",title,,price,\n,Dune,,£9.99,\n,Café Europa,,£4.50,\n",
    "padding": ' title , price \n Dune , "£9.99" \n"Café Europa",£4.50\u00a0\n',
    "joined files": "title,price\nDune,£9.99\ntitle,price\nCafé Europa,£4.50\n",
    "a data frame's index": ",title,price\n0,Dune,£9.99\n1,Café Europa,£4.50\n",
    "our own columns": "title,price,_suspect,_fetched\nDune,£9.99,[oops,1\nCafé Europa,£4.50,,2\n",
    "json": json.dumps(BOOKS, indent=2),
    "json in utf-16": json.dumps(BOOKS).encode("utf-16"),
    "json lines": "\r\n\r\n".join(map(json.dumps, BOOKS)),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, how):
    assert values(read(SAVED[how])) == BOOKS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title;price\nDune, Messiah;9,99", [{"title": "Dune, Messiah", "price": "9,99"}]),
        ("price\n9,99\n4,50", [{"price": "9,99"}, {"price": "4,50"}]),
        ("author\nHerbert, Frank\nAusten, Jane", [{"author": "Herbert, Frank"}, {"author": "Austen, Jane"}]),
        ("My books\n\ntitle\nDune", [{"title": "Dune"}]),
        ("a,b,c\nx,,null", [{"a": "x", "c": None}]),
        ("a,b,c\nx", [{"a": "x"}]),
        ("town,2024\nYork,5", [{"town": "York", "2024": "5"}]),
        ("tag,n,tag\na,1,b\nc,2,", [{"tag": ["a", "b"], "n": "1"}, {"tag": ["c"], "n": "2"}]),
        ("a,b,c\n'=1+1,'-5,'tis", [{"a": "=1+1", "b": "-5", "c": "'tis"}]),
        ('tags,subs\n"[""a"", 1.50]","[{""x"": null}]"', [{"tags": ["a", "1.50"], "subs": [{"x": None}]}]),
        ("a,b\n[1],[pdf] Paper", [{"a": "[1]", "b": "[pdf] Paper"}]),
        ('{"a": 4.50, "b": null, "c": "", "_suspect": []}', [{"a": "4.50", "b": None}]),
    ],
)
def test_cells_mean_what_they_say(read, text, expected):
    assert values(read(text)) == expected


def test_a_wrappers_fields_settle_names_and_lists(read):
    fields = {"ids": Field(xpath=".", many=True), "note": Field(xpath=".")}
    assert values(read('IDs,Note\n[1],"[1, 2]"', fields=fields)) == [{"ids": ["1"], "note": "[1, 2]"}]


def test_a_workbook_is_read_from_its_first_table(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    book.active.append(["Exported in May"])
    sheet = book.create_sheet()
    for row in (
        ["My books"],
        [],
        ["title", "price", "day", "isbn"],
        ["Dune", 9.99, datetime(2025, 4, 3), 9780441013593],
    ):
        sheet.append(row)
    book.save(stream)
    expected = {"title": "Dune", "price": "9.99", "day": "2025-04-03", "isbn": "9780441013593"}
    assert values(read(stream.getvalue(), "e.xlsx")) == [expected]


CELLS = [
    (0.15, "0%", "15%"),
    (0.155, "0.0%", "15.5%"),
    (9.9, '"£"#,##0.00', "£9.90"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (-2.5, "0.00;[Red]\\(0.00\\)", "(2.50)"),
    (2.675, "0.00", "2.68"),
    (501, "00000", "00501"),
    (0.5, "# ?/?", "0.5"),
    (12345.0, "0.00E+00", "12345"),
    (True, "General", "TRUE"),
    (time(10, 30), "h:mm", "10:30"),
    (time(21, 5), "h:mm AM/PM", "9:05 PM"),
    (timedelta(hours=26, minutes=3), "[h]:mm:ss", "26:03:00"),
    (datetime(2025, 4, 3), "d mmmm yyyy", "3 April 2025"),
    (datetime(2025, 4, 3, 9, 7), "dd/mm/yyyy hh:mm", "03/04/2025 09:07"),
    (datetime(2025, 4, 3), "mm-dd-yy", "2025-04-03"),  # Excel's "short date", whose order is the user's region's
]


def test_a_cell_is_read_as_excel_shows_it(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["value"])
    for row, (value, format, _) in enumerate(CELLS, 2):
        book.active.cell(row, 1, value).number_format = format
    book.save(stream)
    assert values(read(stream.getvalue(), "e.xlsx")) == [{"value": shown} for _, _, shown in CELLS]


@pytest.mark.parametrize(("encoding", "is_blamed"), [("cp1250", True), ("utf-8", False)])
def test_a_guessed_encoding_is_named_when_a_value_is_not_found(here, cli, encoding, is_blamed):
    (here / "city.html").write_bytes("<h1>Kraków</h1>".encode())
    (here / "city.csv").write_bytes("city\r\nŁódź\r\n".encode(encoding))
    result = cli("learn", "city.html", "--examples", "city.csv", "-o", "city.toml")
    assert (result.returncode, "likely cause is the encoding" in result.stderr) == (2, is_blamed)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it has no values"),
        ("title,price\n", "it has no values"),
        ("Dune,£9.99\nEmma,£4.50", "row 1 must name the fields, and '£9.99' looks like a value"),
        ("title,price\nEmma,£4.50\nDune, Messiah,£9.99", "in row 3, '£9.99' is in a column that has no name"),
        ("title,,price\nDune,Herbert,cheap", "in row 2, 'Herbert' is in a column that has no name"),
        ('title,price\n"Dune,£9.99\nEmma,£4.50', "row 2 opens a quote"),
        ("title,tags\nDune,[“a”]", "row 2, tags: '[“a”]' is not a JSON list"),
        ('[{"title": "Dune"},\n]', "is not JSON"),
        ("{\n'title': 'Dune'}", "line 2, column 1 is not JSON: text needs plain double quotes"),
        ('["Dune"]', "record 1 is not an object"),
        ("[" * 100_000, "nest too deeply"),
        ("<!DOCTYPE html><p>Dune", "it is a page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "Save it as CSV"),
        (b"PK\3\4 cut off", "Save it as CSV"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(WrapsmithError, match=r"^e\.csv: ") as raised:
        read(content)
    assert message in str(raised.value)


def test_rows_pair_with_pages_in_order_unless_they_are_a_list(read):
    examples = read(CLEAN)
    paired = examples.pair(["a.html", "b.html", "c.html"])
    assert (paired.rows, paired.is_list) == ([BOOKS[:1], BOOKS[1:], []], False)
    assert examples.pair(["a.html", "b.html"], as_list=True).rows == [BOOKS, []]
    assert examples.pair(["a.html"]).is_list


def test_json_has_the_shape_of_data(read):
    assert read('[{"title": "Dune"}]').pair(["a.html"]).is_list
    assert not read('{"title": "Dune"}').pair(["a.html"]).is_list
    assert not read('[{"title": "Dune", "_source": "a.html"}]').pair(["a.html"]).is_list


@pytest.mark.parametrize(
    ("source", "page"),
    [
        ("./shop/b.html", "shop/b.html"),
        ("b.html", "shop/b.html"),
        ("shop\\b.html", "shop/b.html"),
        ("C:\\Users\\Me\\Shop\\b.html", "shop/b.html"),
        ("file:///home/me/shop/b%202.html", "shop/b 2.html"),
        ("site.zip!shop/b.html", "shop/b.html"),
        ("http://shop.example/b/#top", "https://Shop.example/b"),
        ("https://shop.example/b.html", "b.html"),
    ],
)
def test_a_source_may_be_spelt_another_way(read, source, page):
    assert read(f"title,_Source\nDune,{source}").pair(["a.html", page]).rows == [[], [{"title": "Dune"}]]


def test_a_source_is_never_taken_for_its_namesake(read, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/a.html").touch()
    examples = read("n,_source\n1,b.html\n2,old/a.html\n3,x/c.html\n4,y/c.html")
    assert [row.place for row in examples.pair(["a.html", "b.html", "c.html"]).strays] == ["row 3", "row 4", "row 5"]
    with pytest.raises(WrapsmithError, match=r"could be x/b\.html or y/b\.html"):
        examples.pair(["x/b.html", "y/b.html"])
    with pytest.raises(WrapsmithError, match="no row is about a page that was given"):
        examples.pair(["z.html"])


cells = st.text('ab ,;"\t|\né£', min_size=1).map(lambda text: f"x{text}x")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.fixed_dictionaries({"one": cells, "two": cells}), min_size=1), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, ["one", "two"], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    assert values(read_examples(path)) == rows
