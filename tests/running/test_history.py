import html
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

SAVED = Path(__file__).parent.parent / "formats"
pytestmark = pytest.mark.usefixtures("shop")
every_format = pytest.mark.parametrize(
    "name", [f"history.{each}" for each in ("jsonl", "json", "csv", "sqlite", "parquet")]
)


@every_format
def test_append_adds_rows_with_their_time(shop, extract, name):
    started = datetime.now(UTC).replace(microsecond=0)
    shop.write("none.html", shop.page())
    shop.write("a.html", shop.page("Dune"))
    for page in ("none.html", "a.html", "a.html"):
        assert extract(page, "-o", name, "--append").returncode == 0
    assert shop.titles(name) == ["Dune", "Dune"]
    assert started <= datetime.fromisoformat(str(shop.rows(name)[0]["_fetched"])) <= datetime.now(UTC)


@every_format
def test_a_key_adds_only_what_is_new_or_changed(shop, extract, name):
    steady = shop.page(*map(html.escape, ["=1", "'=1", "007", "null", 'a,"b"']))

    def week(price):
        shop.write("a.html", steady + shop.page("Dune", price=price))
        return extract("a.html", "-o", name, "--append", "--key", "title").stderr

    assert "6 new, 0 changed, 0 unchanged" in week("4.50")
    assert "0 new, 0 changed, 6 unchanged" in week("4.5")
    assert "0 new, 1 changed, 5 unchanged" in week("5.10")
    assert "0 new, 1 changed, 5 unchanged" in week("4.50")
    assert [float(row["price"]) for row in shop.rows(name)[5:]] == [4.5, 5.1, 4.5]


@every_format
def test_times_and_long_numbers_do_not_look_changed(shop, extract, name):
    shop.wrapper.write_text(shop.wrapper.read_text().replace('"date"', '"datetime"'))
    page = shop.page("Dune", price="12345678901234567.1234567890123")
    shop.write("a.html", page.replace(b"2025-04-03", b"2025-04-03T10:00:00+02:00"))
    extract("a.html", "-o", name, "--key", "title")
    assert "0 new, 0 changed, 1 unchanged" in extract("a.html", "-o", name, "--key", "title").stderr


@every_format
def test_other_columns_are_refused_before_any_work(shop, extract, name):
    shop.write("a.html", shop.page("Dune"))
    extract("a.html", "-o", name)
    assert "written without --append" in extract("a.html", "-o", name, "--append").stderr
    Path(name).unlink()
    extract("a.html", "-o", name, "--append")
    before = Path(name).read_bytes()
    shop.wrapper.write_text(shop.wrapper.read_text().replace("fields.stock", "fields.left"))
    result = extract("a.html", "-o", name, "--append")
    assert (result.returncode, "lacks left and has 'stock'" in result.stderr) == (2, True)
    assert Path(name).read_bytes() == before
    assert not list(shop.folder.glob(".*"))


@every_format
def test_a_history_saved_by_the_first_release_goes_on(shop, extract, name):
    shutil.copy(SAVED / name, name)
    result = extract(shop.write("a.html", shop.page("Dune", "Emma")), "-o", name, "--key", "title")
    assert "1 new, 0 changed, 1 unchanged" in result.stderr
    assert shop.titles(name) == ["Dune", "Emma"]


def test_a_history_that_was_edited_by_hand(shop, extract):
    shop.write("a.html", shop.page("Dune"))
    shop.write("h.csv", b"\xef\xbb\xbfday,title,price,stock,tags,offers,_source,_suspect,_fetched\n\n,Emma,1,,,,x,,")
    assert extract("a.html", "-o", "h.csv", "--key", "title").returncode == 0
    assert [row["title"] for row in shop.rows("h.csv")] == ["Emma", "Dune"]
    shop.write("h.csv", Path("h.csv").read_bytes().replace(b"2025-04-03", b"03/04/2025"))
    result = extract("a.html", "-o", "h.csv", "--key", "title")
    assert (result.returncode, "after its first 1 row" in result.stderr) == (2, True)
    assert "day is '03/04/2025', not a date such as 2025-04-03" in result.stderr


@pytest.mark.parametrize(
    ("resave", "cause"),
    [
        (lambda text: text.replace(",", ";").encode(), "with commas between the names"),
        (lambda text: text.encode("cp1252"), "not saved as UTF-8"),
        (lambda text: text.replace("title", "title ").encode(), "lacks title and has 'title '"),
    ],
)
def test_a_history_that_a_spreadsheet_has_changed_is_left_alone(shop, extract, resave, cause):
    extract(shop.write("a.html", shop.page("Café")), "-o", "h.csv", "--append")
    content = shop.write("h.csv", resave(Path("h.csv").read_text("utf-8"))).read_bytes()
    result = extract("a.html", "-o", "h.csv", "--append")
    assert (result.returncode, cause in result.stderr, Path("h.csv").read_bytes()) == (2, True, content)


@pytest.mark.parametrize("resaved", ["Le Cafe\u0301", "Le\u00a0Café", " Le Café ", '"Le Café\r\n"'])
def test_spaces_and_unicode_form_are_no_change(shop, extract, resaved):
    extract(shop.write("a.html", shop.page("Le Café")), "-o", "h.csv", "--append")
    shop.write("h.csv", Path("h.csv").read_bytes().replace("Le Café".encode(), resaved.encode()))
    assert "0 new, 0 changed, 1 unchanged" in extract("a.html", "-o", "h.csv", "--key", "title").stderr


def test_empty_and_repeated_keys_are_kept_and_reported(shop, extract):
    shop.write("a.html", shop.page("", "Dune") + shop.page("", "Dune", price="9"))
    for counts in ("4 new", "4 unchanged"):
        messages = extract("a.html", "-o", "h.csv", "--key", "title").stderr
        assert "empty in 2 rows" in messages and "repeated in 1 row, first Dune on a.html" in messages
        assert counts in messages
    assert len(shop.rows("h.csv")) == 4


def test_a_price_that_vanished_from_the_list_is_no_change(shop, extract):
    shop.wrapper.write_text(shop.wrapper.read_text().replace('type = "price"', 'type = "price"\nrequired = true', 1))

    def week(price):
        shop.write("a.html", shop.page("Dune", "Emma", price=price))
        return extract("a.html", "-o", "history.csv", "--append", "--key", "title").stderr

    assert "2 new" in week("4.50")
    assert "0 changed" in week("")
    assert "0 changed" in week("4.50")
    assert [row["price"] for row in shop.rows("history.csv")] == ["4.50", "4.50"]
