import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wrapsmith
from wrapsmith.wrapper import file
from wrapsmith.wrapper.export.code import export
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.xpath.steps import literal

URL = "https://shop.example/books/"
PAGE = """<!doctype html><base href="/shelf/"><h1>Old <em>books</em><br>and&nbsp;maps <span class=badge>New</span></h1>
<script type="application/ld+json">{"@type": "Shop", "name": "F &amp; B",
"offers": [{"price": 4.50}, {"price": 9}]}</script>
<noscript><img src="tracker.gif"></noscript><img src="data:," data-src="logo.png"><pre>a\n b</pre>
<dl><dt>Dune</dt><dd>1965</dd> by Herbert <!-- x --><dd>Epic, Space</dd><dt>Emma</dt> by Austen
<dt>Kim</dt><dd>1901</dd></dl>
<table><tr><th>Shelf<th>Title ▲<th>Price<th>Added
<tr><td rowspan=2>A<td><a href="dune">Dune</a><td>-£1,299.50<td>Mon 3rd March 2025
<tr><td>Emma<td colspan=2>n/a
<tr><td>B<td>Kim<td><s>£9</s> <b>£4</b><td>12 Sept 2024</table>
<ul><li><b>A</b><p><i>1</i><i>2</i></p></li><li></li>
<li><b>B</b> <time datetime="2025-03-01T10:00+01:00"></time></li></ul>
<a rel=next href="?page=2">Next</a>"""

WRAPPERS = {
    "text": """
        [fields]
        all = {xpath = "//h1"}
        without = {xpath = "//h1", without = ".//span"}
        lines = {xpath = "//h1", type = "lines"}
        pre = {xpath = "//pre", type = "lines"}
        node = {xpath = "//h1/text()[2]"}
        count = {xpath = "count(//dt)", type = "integer"}
        joined = {xpath = "//dt", join = true}
        absent = {xpath = "//h9", many = true}
        image = {xpath = "//img/@src", alternatives = [{xpath = "//img/@data-src"}]}
        links = {xpath = "//a/@href", many = true}
        url = {xpath = "//dt", type = "url"}
        part = {xpath = "//h1", after = "and ", before = " New"}
        years = {xpath = "//dd", shape = "9", many = true, type = "integer"}
        split = {xpath = "//dd[2]", split = ",", many = true}
        time = {xpath = "//time/@datetime", type = "datetime"}
        name = {xpath = "//script", json = "/json[@type='Shop']/name"}""",
    "siblings": """
        records = {xpath = "//dt", span = "siblings"}
        [fields]
        title = {xpath = "."}
        year = {xpath = "following-sibling::dd[1]"}
        last = {xpath = "following-sibling::*[last()]/text()"}
        author = {xpath = "following-sibling::text()[normalize-space()][1]", after = "by "}
        notes = {xpath = "following-sibling::dd", span = "siblings", fields = {note = {xpath = "."}}}""",
    "rows": """
        records = {xpath = "//table/tbody/tr[td]"}
        [fields]
        shelf = {xpath = ".", column = 1}
        title = {xpath = ".", column = "Title"}
        price = {xpath = "b", column = "Price", type = "price", decimal = ".", alternatives = [{xpath=".", column=3}]}
        added = {xpath = ".", column = "Added", type = "date", date_format = "%d %B %Y"}
        heading = {xpath = "../../tbody/tr[1]/th[1]"}""",
    "columns": """
        records = {xpath = "//tr[1]/th[position() > 1]"}
        fields = {head = {xpath = "."}, b = {xpath = ".", row = "B"}, first = {xpath = ".", row = 2}}""",
    "sub-records": """
        records = {xpath = "//ol/li", alternatives = [{xpath = "//ul/li"}]}
        fields = {name = {xpath = "b"}, parts = {xpath = ".//i", fields = {n = {xpath = ".", type = "number"}}}}""",
    "json records": """
        records = {xpath = "//script", json = "//offers"}
        fields = {price = {xpath = "price"}}""",
    "templates": """
        fields = {a = {xpath = "//h2"}, b = {xpath = "//h1"}}
        templates = [{when = "//dl", fields = {a = {xpath = "//dt"}}}]""",
}


def wrapper_of(text):
    return wrapsmith.Wrapper(file.parse(f"format = 1\n{text}", "test"))


def exported(wrapper):
    module = {}
    exec(export(wrapper.spec), module)
    return module


@pytest.mark.parametrize("text", WRAPPERS.values(), ids=WRAPPERS)
def test_exported_code_gives_the_wrappers_rows(text):
    wrapper = wrapper_of(text)
    expected = wrapper.check(wrapsmith.Page(PAGE, URL)).records
    assert any(expected[0].values())
    assert exported(wrapper)["extract"](PAGE, URL) == expected
    assert exported(wrapper)["extract"]("<p>") == wrapper.check("<p>").records


def test_the_printed_module_runs_without_wrapsmith(run, examples, tmp_path):
    code = run("export", examples / "digest/books.toml").stdout
    assert "without the backups and checks" in code
    (tmp_path / "books.py").write_text(code, encoding="utf-8")
    page = (examples / "shop/page-1.html").read_text(encoding="utf-8")
    script = f"""import sys, json; sys.modules.update(wrapsmith=None, turbohtml=None); import books
print(json.dumps([books.extract({page!r}, {URL!r}), books.next_page({page!r}, {URL!r})]))"""
    rows, next_page = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert rows == wrapsmith.load(examples / "digest/books.toml").extract(wrapsmith.Page(page, URL))
    assert next_page == f"{URL}page-2.html"


@pytest.mark.parametrize(
    ("field", "named"),
    [
        ('{xpath = "//p", type = "html"}', "the type html"),
        ('{xpath = "//p", type = "datetime", date_format = "%d/%m/%Y"}', "the type datetime with a `date_format`"),
        ('{xpath = "//a/@href | //p"}', "a union of links and text"),
    ],
)
def test_what_it_cannot_express_is_refused_by_name(field, named):
    with pytest.raises(wrapsmith.WrapsmithError, match=f"fields.story: exported code cannot express {named}"):
        export(wrapper_of(f"fields.story = {field}").spec)


def test_a_number_that_it_would_misread_is_an_error():
    extract = exported(wrapper_of('fields.raised = {xpath = "//p", type = "price"}'))["extract"]
    with pytest.raises(ValueError, match="has a multiplier"):
        extract("<p>$1.2M")


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(["'", '"', '"""', "\\", "\n", "{x}", "#", "é", "\u2028", "exit()"]), min_size=1).map(
        "".join
    )
)
def test_names_and_labels_stay_text(text):
    field = Field(xpath=f"//dt[. = {literal(text)}]/following-sibling::dd")
    wrapper = wrapsmith.Wrapper(Spec(format=1, fields={text: field}))
    assert exported(wrapper)["extract"](f"<dl><dt>{text}</dt><dd>found</dd></dl>") == [{text: "found"}]
