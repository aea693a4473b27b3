"""Steps as data: rendering them, and reading them back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from wrapsmith.xpath.steps import ANYWHERE, PARENT, SELF, LocationPath, Step, is_plain_name, literal
from wrapsmith.xpath.syntax import beyond_xpath_1, parse_path, split_steps

xml_text = st.text(st.sampled_from("'\"/[](),\\$ ") | st.characters(exclude_categories=["C"]), max_size=12)
predicates = st.integers(1, 99) | st.just("last()") | xml_text.map(lambda text: f"a[1]/@id={literal(text)}")
steps = st.just(PARENT) | st.builds(
    Step,
    st.sampled_from(["a", "h1", "my-tag", "div", "text", "*", "text()"]),
    st.lists(predicates, max_size=2).map(tuple),
    st.sampled_from(["child", "attribute", "following-sibling", "ancestor"]),
)


@given(xml_text)
def test_any_text_survives_quoting(text):
    assert etree.XML("<p/>").xpath(literal(text)) == text


@given(st.lists(st.tuples(st.booleans(), steps), min_size=1, max_size=4), st.booleans())
def test_a_rendered_path_parses_back(parts, absolute):
    location = LocationPath(tuple(s for deep, step in parts for s in ([ANYWHERE] * deep + [step])), absolute)
    assert parse_path(str(location)) == location
    assert beyond_xpath_1(str(location)) is None


@pytest.mark.parametrize(
    ("location", "text"),
    [
        (LocationPath(), "."),
        (LocationPath(absolute=True), "/"),
        (LocationPath((SELF, Step("a"), SELF)), "a"),
        (LocationPath((ANYWHERE, ANYWHERE, Step("a")), absolute=True), "//a"),
        (LocationPath((Step("a"), ANYWHERE)), "a/descendant-or-self::*"),
        (LocationPath((PARENT,)).then(Step("dd").along("following-sibling").where(1)), "../following-sibling::dd[1]"),
    ],
)
def test_rendering(location, text):
    assert str(location) == text


def test_slashes_in_brackets_and_quotes_part_no_steps():
    assert split_steps("//a[b/c='/]']/d") == ["", "", "a[b/c='/]']", "d"]


@pytest.mark.parametrize("xpath", ["", "a/", "a | b", "(a)[1]", "count(a)", "a[1", "a[1]b", "1"])
def test_other_expressions_are_not_paths(xpath):
    assert parse_path(xpath) is None


@pytest.mark.parametrize(
    ("xpath", "found"),
    [
        ("//a[matches(., 'x')]", "matches()"),
        ("//a[@id=$id]", "$id"),
        ("//svg:path", "svg:path"),
        ("//a[.='matches(x) $y a:b' and (b or c)]/child::text()", None),
    ],
)
def test_what_a_browser_would_not_know_is_named(xpath, found):
    assert beyond_xpath_1(xpath) == found


def test_plain_names():
    assert list(filter(is_plain_name, ["h1", "data-id", "fb:like", "@click", "1a", ""])) == ["h1", "data-id"]
