"""Job files, inputs and cookies, as people type and paste them."""

import pytest

import wrapsmith
from wrapsmith.run.jobs.file import read_job
from wrapsmith.sources.cookie_files import read_jar
from wrapsmith.sources.inputs import starts_of


@pytest.mark.parametrize("read", [read_job, wrapsmith.load])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('name =\xa0"a"', "no-break space"),
        ("name = “a”", "left double quotation mark"),
        ("```toml", "backticks"),
        ('name = "a"\rurls = []', "line ends"),
        (r'wrapper = "C:\Users\ann\books.toml"', "single quotes"),
        (r'wrapper = "shop\list.toml"', "single quotes"),
    ],
)
def test_invalid_toml_has_its_cause_named(tmp_path, read, line, cause):
    (path := tmp_path / "a.toml").write_bytes(f"# First\r\n{line}\r\n".encode())
    with pytest.raises(wrapsmith.WrapsmithError, match=f"line 2.*{cause}"):
        read(path)


def test_an_input_is_sent_with_its_accents_composed(tmp_path):
    (path := tmp_path / "words.csv").write_bytes("word\ncafe\u0301\n".encode())
    assert starts_of(["https://a.example/?q={word}"], None, str(path))[0].url == "https://a.example/?q=caf%C3%A9"


def test_tabs_tell_a_cookies_name_from_its_value(tmp_path):
    (path := tmp_path / "cookies.txt").write_text("a.example\tFALSE\t/\tFALSE\t0\tmy id\tx y")
    assert [(cookie.name, cookie.value) for cookie in read_jar(str(path), ["a.example"])] == [("my id", "x y")]
