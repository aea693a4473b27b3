"""Documents inside nodes, and JSON and XML pages, read by rules that were written by hand, and by exported code."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wrapsmith
from wrapsmith import Page
from wrapsmith.page import inner
from wrapsmith.wrapper import file
from wrapsmith.wrapper.export.code import export

URL = "https://shop.example/a/"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a '\"\\/é😀{}[]$`,:", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b_c", "d e"]), inner),
    max_leaves=8,
)


def wrapper_of(text):
    return wrapsmith.Wrapper(file.parse(f"format = 2\n{text}", "test"))


def found(page, xpath, *steps, document="html"):
    """All that one rule finds. Exported code must find the same."""
    inside = ", ".join(f"{{kind = '{kind}', xpath = {json.dumps(path)}}}" for kind, path in steps)
    wrapper = wrapper_of(
        f"document = '{document}'\nfields.x = {{xpath = \"{xpath}\", inside = [{inside}], many = true}}"
    )
    (record,) = wrapper.check(Page(page, URL)).records or [{"x": None}]
    if "shadow" not in inside:
        module = {}
        exec(export(wrapper.spec), module)
        assert (module["extract"](page, URL) or [{"x": None}]) == [record]
    return record["x"]


def pushed(stream, *cuts):
    pieces = [stream[start:end] for start, end in zip((0, *cuts), (*cuts, None), strict=True)]
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(piece)}])</script>" for piece in pieces)


@pytest.mark.parametrize(
    ("script", "xpath", "values"),
    [
        (r"var d = [{n: 'St Anne\'s', at: 53.4230,}, {'n': `Mill`},];", "/json/d/*", ["St Anne's", "53.4230", "Mill"]),
        (
            "show({a: !0, b: 0x10, /* c: 1, */ c: 'x' + 'y', d: '\\x41\\u{1F600}'})",
            "//show/*",
            ["true", "16", "xy", "A😀"],
        ),
        ("d = {a: 2 * price, b: name, c: f(1, 2), d: `${x}`, e: function () { return 1 }, f: 5}", "//d/*", ["5"]),
        ("""s = JSON.parse('{"a": "caf\\\\u00e9"}')""", "/json/s/a", ["café"]),
        ("s = JSON.parse(decodeURIComponent('%7B%22a%22%3A1%7D'))", "/json/s/a", ["1"]),
        ('q.push([0, {"children": "{\\"name\\": \\"Soup\\"}"}])', "//children/name", ["Soup"]),
        ("var price = 9.50, other = 2 * price; // var price = 1", "//price | //other", ["9.50"]),
        ("s.replace(/['{]/g, ''); $(function () { init({id: 7}) })", "//init/id", ["7"]),
    ],
)
def test_javascript_literals(script, xpath, values):
    assert found(f"<script>{script}</script>", "//script", ("js", xpath)) == values


@settings(max_examples=40)
@given(JSON)
def test_json_reads_the_same_as_a_literal_and_as_a_page(value):
    text = json.dumps({"top": value, "end": 1})
    script = "go(); var json = " + text.replace('"top"', "top").replace('"end": 1', "'end': 1,")
    as_literal = inner.OPENERS["js"].parse(script).select("json > json")[0]
    assert as_literal.inner_html == Page(text).document.root.inner_html


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"{}[]()'\"`\\/,:=;!$\n a1", "JSON.parse(", "/*", "//", "=>"]), max_size=25))
def test_no_script_is_an_error(pieces):
    tree = inner.OPENERS["js"].parse("".join(pieces))
    assert tree is None or tree.root.tag == "json"


@settings(max_examples=12)
@given(st.lists(st.integers(1, 130), max_size=4, unique=True).map(sorted))
def test_the_stream_of_next_js_may_be_cut_anywhere(cuts):
    stream = (
        '1:I[5,[],""]\n2:T6,café\n3:{"name":"Lamp","price":"$$9","note":"$2","none":"$undefined"}\n'
        '4:["$","$L1",null,{"product":"$3"}]\n'
    )
    assert found(pushed(stream, *cuts), "//script", ("next", "//product/*")) == ["Lamp", "$9", "café"]


def test_rows_of_next_js_that_repeat_one_another_do_not_grow_without_bound():
    stream = "".join(f'{n:x}:["${n + 1:x}","${n + 1:x}"]\n' for n in range(60)) + '3c:"$0"\n'
    assert len(inner.OPENERS["next"].parse(Page(pushed(stream)).document).html) < 100 * len(stream)


@pytest.mark.parametrize(
    ("page", "holder"),
    [
        ("<div><!-- <table><tr><td>A<td>B</table> --></div>", "//div/comment()"),
        ("<div><!-- <tr><td>A<td>B --></div>", "//comment()"),
        ("<script type='text/template'><table><tr><td>A<td>B</table></script>", "//script"),
        ("<p data-tip='&lt;td&gt;A&lt;td&gt;B'>", "//p/@data-tip"),
    ],
)
def test_markup_in_a_node(page, holder):
    assert found(page, holder, ("html", "//td")) == ["A", "B"]


def test_shadow_roots_are_read_as_a_browser_shows_them():
    inside = "<x-b><template shadowrootmode=closed><i>deep</i></template></x-b>"
    page = (
        f"<x-a><template shadowrootmode=open><p><slot name=n></slot> {inside}</p></template><b slot=n>Ann</b>no</x-a>"
    )
    assert found(page, "//x-a", ("shadow", "//p")) == ["Ann deep"]
    with pytest.raises(wrapsmith.WrapsmithError, match="cannot express a shadow root"):
        export(wrapper_of("fields.x = {xpath = '//x-a', inside = [{kind = 'shadow', xpath = '//p'}]}").spec)


@pytest.mark.parametrize(
    ("kind", "attribute", "names"),
    [
        ("srcset", "srcset='w_1,h_1/s.png 320w,l.png 1280w,\n m.png 640w'", ["l.png", "m.png", "w_1,h_1/s.png"]),
        ("srcset", "srcset='a.png, b.png 1.5x, data:image/gif;base64,R0 3x'", ["b.png", "a.png"]),
        ("background", "style='cursor: url(c.cur); background-image: URL( \"a;b.png\" )'", ["a;b.png"]),
    ],
)
def test_images(kind, attribute, names):
    assert found(f"<img {attribute}>", "//img", (kind, "//img/@src")) == [URL + name for name in names]


def test_documents_nest():
    page = """<script>var s = {card: '<p><img srcset="a.png 1x, b.png 2x"></p>'}</script>"""
    steps = ("js", "//card"), ("html", "//img"), ("srcset", "/images/img[1]/@src")
    assert found(page, "//script", *steps) == [f"{URL}b.png"]


def test_a_rule_that_opens_nothing_parses_nothing(monkeypatch):
    for kind in inner.OPENERS:
        monkeypatch.setitem(inner.OPENERS, kind, None)
    assert found("<h1>A</h1><script>a = {b: 1}</script><!-- <p> -->", "//h1") == ["A"]


def test_a_json_page():
    page = '\ufeff{"items": [{"n": "caf\\u00e9", "b": "<b>Tea</b> for <5 &amp; up"}, {"n": "List<int>", "b": 1.50}]}'
    assert found(page, "/json/items/*", document="json") == ["café", "Tea for <5 & up", "List<int>", "1.50"]
    assert found('{"a": 1}\n{"a": 2}\n', "/json/item/a", document="json") == ["1", "2"]


def test_an_xml_page():
    page = """<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="urn:dc"><entry>
        <title><![CDATA[a < b]]></title><dc:creator>R&D&nbsp;Ltd</dc:creator><link href="one"/>
        <pubDate>May</pubDate><summary>&lt;p&gt;Hello &lt;b&gt;all&lt;/b&gt;</summary></entry></feed>"""
    xpath = "//entry/title | //*[name()='dc:creator'] | //pubDate | //summary"
    assert found(page, xpath, document="xml") == ["a < b", "R&D Ltd", "May", "Hello all"]
    assert found(page, "//link/@href", document="xml") == [f"{URL}one"]


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "utf-16", "utf-8"])
def test_xml_is_decoded_as_it_declares(encoding):
    page = f'<?xml version="1.0" encoding="{encoding}"?><a>café</a>'.encode(encoding)
    assert wrapper_of("document = 'xml'\nfields.a.xpath = '/a'").extract(page) == [{"a": "café"}]


def test_a_wrapper_that_states_no_kind_reads_a_feed_as_html():
    wrapper = wrapper_of("fields.day.xpath = '//pubdate'")
    assert wrapper.extract('<?xml version="1.0"?><rss><pubDate>May</pubDate></rss>') == [{"day": "May"}]


def test_a_page_of_another_kind_is_suspect():
    report = wrapper_of("document = 'json'\nfields.a.xpath = '//a'").check("<title>Sign in</title><a>x</a>")
    assert (report.records, report.status) == ([], "suspect")
    assert "it is HTML, and the wrapper reads JSON" in report.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": [1, ', "cut off, or is not valid JSON"),
        ("[" * 200 + "1" + "]" * 200, "more than 100 deep"),
        (b"%PDF-1.7 <</Type /Page>> <a>", "not HTML, JSON or XML"),
        (b"a,b\n1,2\n", "not HTML, JSON or XML"),
        ("page.html", "not HTML, JSON or XML"),
    ],
)
def test_what_is_no_page_is_refused(content, cause):
    with pytest.raises(wrapsmith.WrapsmithError, match=cause):
        Page(content)


def test_entities_that_a_feed_declares_are_not_expanded():
    page = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>'
    with pytest.raises(wrapsmith.WrapsmithError, match="not well-formed XML"):
        Page(page, kind="xml")


def test_a_wrapper_is_saved_in_the_lowest_format():
    assert wrapper_of("fields.a = {xpath = '//script', json = '//a'}").to_toml().startswith("format = 1")
    assert wrapper_of("document = 'xml'\nfields.a.xpath = '//a'").to_toml().startswith("format = 2")
