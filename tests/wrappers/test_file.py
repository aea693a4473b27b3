"""Loading and saving."""

import pickle

import pytest
from changing_shop import of_cards

import wrapsmith

SHORT = """# The results page
format = 1

[records]   # one for each hit
xpath = '//li'

[fields.title]
xpath = ".//a"  # not the heading
"""
FIELD = "format = 1\n[fields.a]\nxpath = '//a'\n"


def test_a_file_is_saved_as_it_was_written(written, tmp_path):
    written(SHORT).save(tmp_path / "again.toml")
    assert (tmp_path / "again.toml").read_text() == SHORT


@pytest.mark.parametrize("content", [b"\xef\xbb\xbf" + SHORT.encode(), SHORT.replace("\n", "\r\n").encode()])
def test_a_file_saved_on_windows_is_the_same_wrapper(written, tmp_path, content):
    (tmp_path / "windows.toml").write_bytes(content)
    assert wrapsmith.load(tmp_path / "windows.toml") == written(SHORT)


def test_the_learned_table_comes_last():
    tables = [line.startswith("[learned") for line in of_cards().to_toml().splitlines() if line.startswith("[")]
    assert tables == sorted(tables) and tables[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "format = 1"),
        ("format = '1'", "format = 1"),
        ("format = 3\nnew_key = 1", "format 3.*Upgrade"),
        ("format = 1\n[fields.a\n", "TOML.*line 2"),
        ("format = 1", "fields"),
        ("format = 1\n[fields]", "at least one field"),
        ("colour = 1\n" + FIELD, "unknown key `colour`"),
        (FIELD + "xpth = 'b'", "unknown key `xpth`.*fields.a"),
        (FIELD + "[fields.b]\nmany = true", "xpath.*fields.b"),
        (FIELD + "many = 'yes'", "fields.a.many"),
        (FIELD + "type = 'colour'", "fields.a.type"),
        (FIELD + "[fields._b]\nxpath = 'b'", "_b"),
        (FIELD + "[fields.b]\nxpath = '//b['", r"fields.b.xpath.*//b\["),
        (FIELD + "without = 'b[['", "fields.a.without"),
        (FIELD + "alternatives = [{xpath = '//'}]", "fields.a"),
        (FIELD + "split = ','", "fields.a.*many"),
        (FIELD + "decimal = ','", "fields.a.*decimal"),
        (FIELD + "type = 'date'\ndate_format = '%Q'", "fields.a.*%Q"),
        (FIELD + "span = 'siblings'", "fields.a.*span"),
        (FIELD + "column = 0", "fields.a.column"),
        (FIELD + "column = 1\nrow = 1", "fields.a.*not both"),
        (FIELD + "occurrence = 0", "fields.a.*occurrence"),
        (FIELD + "[records]\nxpath = '//p'\nafter = 'x'", "records.*after"),
        (FIELD + "[records]\nxpath = '//p'\nmin = -1", "records.min"),
        (FIELD + "[[templates]]\nwhen = '//p'\nfields.b.xpath = 'b'", r"templates\[1\].fields.b"),
        (FIELD + "".join(f"[fields.a{'.fields.a' * n}]\nxpath = 'a'\n" for n in range(1, 9)), "limit, 8"),
    ],
)
def test_an_error_names_the_file_and_the_key(written, text, message):
    with pytest.raises(wrapsmith.WrapsmithError, match=f"by-hand.toml.*{message}"):
        written(text)


@pytest.mark.parametrize("call", ["matches(., 'a')", "re:test(., 'a')", "lower-case(.)", "ends-with(., 'a')", "$name"])
@pytest.mark.parametrize(
    "place", ['next_page = "%s"\n' + FIELD, FIELD + 'json = "%s"', FIELD + '[fields.b]\nxpath = "%s"']
)
def test_only_plain_xpath_is_loaded(written, place, call):
    with pytest.raises(wrapsmith.WrapsmithError, match=r"XPath 1\.0"):
        written(place % f"//a[{call}]")


def test_a_function_name_inside_quotes_is_text(written):
    wrapper = written("format = 1\nfields.a.xpath = \"//a[. = 'matches($x)']\"")
    assert wrapper.extract("<a>matches($x)</a>") == [{"a": "matches($x)"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (SHORT.encode("utf-16"), "UTF-8"), (b"#" * (11 << 20), "10 MB")],
    ids=["absent", "UTF-16", "large"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    if content:
        (tmp_path / "w.toml").write_bytes(content)
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.load(tmp_path / "w.toml")


def test_a_wrapper_that_cannot_be_saved_says_where(written, tmp_path):
    with pytest.raises(wrapsmith.WrapsmithError, match=r"by-hand\.toml"):
        written(SHORT).save(tmp_path / "by-hand.toml" / "w.toml")


def test_a_wrapper_that_was_pickled_saves_the_same_text(written):
    assert pickle.loads(pickle.dumps(written(SHORT))).to_toml() == SHORT
