"""Selectors that people bring from other tools."""

import warnings

import parsel
import pytest

import wrapsmith

PAGE = """<ul id=books><li class="book new" data-id=7><h2><a href=dune title="a, b">Dune</a> <i>1965</i></h2><p>£9</p>
<li class=booklet><h2>No</h2></ul>"""


@pytest.mark.parametrize(
    "css",
    ["h2 > a::text", "h2 ::text", "a::attr(title)", "::attr(data-id)", "h2 + p::text, a[title='a, b']::text"],
)
def test_a_selector_gives_what_it_gives_in_scrapy(written, css):
    wrapper = written(f'format = 2\nrecords.css = "#books li.book"\nfields.x = {{css = "{css}", many = true}}')
    expected = [text for text in parsel.Selector(PAGE).css("li.book").css(css).getall() if text.strip()]
    assert expected and wrapper.extract(PAGE) == [{"x": expected}]


def test_the_file_keeps_the_selector(written):
    text = 'format = 2\n\n[fields.title]\ncss = "h2 a"\n'
    assert written(text).to_toml() == text


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{css = '//h2'}", "fields.a.css.*An XPath goes in `xpath`"),
        ("{css = 'h2', xpath = 'h2'}", "not both"),
        ("{xpath = 'ul li a'}", "looks like a CSS selector"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(written, rule, message):
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        written(f"format = 2\nfields.a = {rule}")


@pytest.mark.parametrize(
    ("xpath", "message"),
    [("h2 > a", "CSS selector"), ("li.book", "CSS selector"), ("//li[@class=“book”]", "curly quotes")],
)
def test_a_slip_in_an_xpath_gets_a_warning_and_the_file_opens(written, xpath, message):
    with pytest.warns(UserWarning, match=f"fields.a.*{message}"):
        assert written(f"format = 1\nfields.a.xpath = '{xpath}'").spec.fields["a"].xpath == xpath


@pytest.mark.parametrize("xpath", ["h2", ".", "td[2] > 5", '//a[.="“Dune”"]', "count(li) > 1", "text()"])
def test_an_xpath_gets_none(written, xpath):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        written(f"format = 1\nfields.a.xpath = '{xpath}'")
    assert caught == []
