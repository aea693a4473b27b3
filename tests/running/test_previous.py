import shutil

import pytest

FORMATS = ["jsonl", "json", "csv", "sqlite", "parquet", "xlsx"]


@pytest.mark.parametrize("format", FORMATS[:-1])
def test_a_history_is_kept_when_the_key_is_forgotten_and_never_overwritten(shop, extract, cli, format):
    for title, kept in (("Dune", f"h.previous.{format}"), ("Emma", f"h.previous.2.{format}")):
        (shop.folder / f"h.{format}").unlink(missing_ok=True)
        extract(shop.write("a.html", shop.page(title)), "-o", f"h.{format}", "--key", "title")
        result = extract(shop.write("a.html", shop.page("Ada")), "-o", f"h.{format}")
        assert (result.returncode, f"kept as {kept}" in result.stderr) == (0, True)
        assert title in cli("changes", kept).stdout
    assert [shop.titles(f"h{each}.{format}") for each in ("", ".previous", ".previous.2")] == [
        ["Ada"],
        ["Dune"],
        ["Emma"],
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_a_complete_output_is_kept_once_when_a_page_fails(shop, extract, format):
    titles = shop.fill(3)
    for _ in range(2):
        extract("pages", "-o", f"out.{format}")
    shop.write("pages/0001.html", b"")
    for _ in range(2):
        assert extract("pages", "-o", f"out.{format}").returncode == 1
    assert [path.name for path in shop.folder.glob("*previous*")] == [f"out.previous.{format}"]
    assert (shop.titles(f"out.previous.{format}"), len(shop.titles(f"out.{format}"))) == (titles, 4)


def test_another_wrappers_rows_are_kept_even_with_the_same_fields(shop, extract, cli):
    extract(shop.write("a.html", shop.page("Dune")), "-o", "out.db")
    assert "kept as" not in extract(shop.write("b.html", shop.page("Emma")), "-o", "out.db").stderr
    shutil.copy("shop.toml", "other.toml")
    assert "another wrapper" in cli("extract", "other.toml", "a.html", "-o", "out.db").stderr
    assert (shop.titles("out.previous.db"), shop.titles("out.db")) == (["Emma"], ["Dune"])


def test_a_rewrite_keeps_the_users_indexes_or_says_why_not(shop, extract):
    extract(shop.write("a.html", shop.page("Dune")), "-o", "out.db")
    shop.query("out.db", "CREATE INDEX by_tag ON records_tags (value)")
    shop.query("out.db", "CREATE UNIQUE INDEX by_title ON records (title)")
    names = "SELECT name FROM sqlite_master WHERE name LIKE 'by%'"
    assert (extract("a.html", "-o", "out.db").returncode, len(shop.query("out.db", names))) == (0, 2)
    result = extract("a.html", shop.write("b.html", shop.page("Dune")), "-o", "out.db")
    assert (result.returncode, "CREATE UNIQUE INDEX by_title" in result.stderr) == (1, True)
    assert (shop.query("out.db", names), shop.titles("out.db")) == ([{"name": "by_tag"}], ["Dune", "Dune"])


def test_a_second_output_is_warned_of(shop, extract):
    shop.write("a.html", shop.page("Dune"))
    assert "only the last is written" in extract("a.html", "-o", "a.csv", "--output=b.csv").stderr
    assert "Warning" not in extract("a.html", "-o", "a.csv").stderr


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "parquet", "xlsx"])
def test_a_file_that_cannot_be_read_is_kept(shop, extract, format):
    shop.write(f"out.{format}", content := b"title;_fetched\n\xff;1\n")
    assert extract(shop.write("a.html", shop.page("Dune")), "-o", f"out.{format}").returncode == 0
    assert (shop.folder / f"out.previous.{format}").read_bytes() == content
