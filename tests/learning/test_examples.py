"""How examples may be typed, and what is said of those that cannot be used."""

import html
import unicodedata

import pytest
from bookshop import BOOKS, SEEN, SITE, UNSEEN, assert_gives, detail, document, listing, page, values

import wrapsmith

ITEM = '<div class="item"><h3><a href="{path}">{title}</a></h3><i>{author}</i><b>{price}</b></div>'
SHELF = listing(ITEM, SEEN)


def facts(label, value, before=""):
    return page(f"<h1>Facts</h1><dl>{before}<dt>{label}</dt><dd>{value}</dd><dt>Shelf</dt><dd>Top</dd></dl>")


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("two\n\t  words", "two words"),
        ("two words", "  two   words\n"),
        ("12&nbsp;kg", "12 kg"),
        ("12 kg", "12\u00a0kg"),
        ("1&#8239;299", "1 299"),
        ("Tom &amp; Jerry", "Tom & Jerry"),
        ("a &lt;b&gt; tag", "a <b> tag"),
        ("It&rsquo;s &ldquo;new&rdquo;", 'It\'s "new"'),
        ('It\'s "new"', "It’s “new”"),
        ("Café", unicodedata.normalize("NFD", "Café")),
        (unicodedata.normalize("NFD", "Café"), "Café"),
        ("hy&shy;phen&#8203;ated&lrm;", "hyphenated"),
        ("one<br>two", "one two"),
        ("<b>un</b>broken", "unbroken"),
        ("shown<script>hidden()</script> text", "shown text"),
        ("$1 ${x} $heads", "$1 ${x} $heads"),
        (r"C:\new\1", r"C:\new\1"),
        ("[a-z]+ (.*)?", "[a-z]+ (.*)?"),
        ("שלום עולם", "שלום עולם"),
        ("0", 0),
        ("412", 412),
    ],
)
def test_a_typed_value_matches_however_the_page_spells_it(written, typed):
    wrapper = wrapsmith.learn(facts("Value", written), {"value": typed})
    assert wrapper.check(facts("Value", "77 others")).records == [{"value": "77 others"}]


@pytest.mark.parametrize("context", ["$", "\\d", "(*)", "[", "'\"", "^.+?"])
def test_the_text_around_a_value_is_only_text(context):
    mark = html.escape(context)
    wrapper = wrapsmith.learn(facts("Code", f"is {mark} red fox {mark} now"), {"code": "red fox"})
    assert_gives(wrapper, facts("Code", f"is {mark} old grey owl {mark} now"), [{"code": "old grey owl"}])


@pytest.mark.parametrize("name", ["sale price", "größe", "a.b", 'say "it"', "fields", "xpath"])
def test_a_field_may_have_any_printable_name(name, tmp_path):
    wrapsmith.learn(SHELF, [{name: book["title"]} for book in SEEN[:2]]).save(tmp_path / "w.toml")
    assert_gives(wrapsmith.load(tmp_path / "w.toml"), listing(ITEM, UNSEEN), [{name: b["title"]} for b in UNSEEN])


@pytest.mark.parametrize("form", ["path", "link"])
def test_a_link_may_be_typed_relative_or_absolute(form):
    wrapper = wrapsmith.learn(SHELF, values(f"link={form}", SEEN[:2]))
    assert_gives(wrapper, listing(ITEM, UNSEEN), values("link", UNSEEN))


def test_links_follow_the_base_and_stay_as_written_without_an_address(tmp_path):
    wrapper = wrapsmith.learn(page('<h1><a href="a.html">A</a></h1>'), {"link": f"{SITE}/shelf/a.html"})
    body = '<h1><a href="b.html">B</a></h1>'
    (tmp_path / "b.html").write_text(document(body))
    assert wrapper.extract(page(body, '<base href="/old/">')) == [{"link": f"{SITE}/old/b.html"}]
    assert wrapper.extract(tmp_path / "b.html") == [{"link": "b.html"}]


def test_a_key_left_out_says_nothing():
    examples = [*values("title price", SEEN[:1]), *values("title author", SEEN[1:2])]
    assert_gives(wrapsmith.learn(SHELF, examples), listing(ITEM, UNSEEN), values("title price author", UNSEEN))


def test_a_value_that_is_not_there_is_named_with_the_nearest_text():
    with pytest.raises(wrapsmith.WrapsmithError, match=r"title: 'The Salt Raod' .*shop.example.*'The Salt Road'"):
        wrapsmith.learn(SHELF, [{"title": "The Salt Raod"}])


@pytest.mark.parametrize(
    ("markup", "hint"),
    [
        ('<div id="root"></div><script src="/app.js"></script>', "script"),
        ("<title>Access denied</title><h1>Access denied</h1>", "Access denied"),
        ("<html></html>", "empty"),
    ],
)
def test_a_page_without_its_content_is_called_so(markup, hint):
    with pytest.raises(wrapsmith.WrapsmithError, match=hint):
        wrapsmith.learn(markup, {"title": "Dune"})


def test_examples_that_contradict_each_other_are_both_named():
    template = "<h1>{title}</h1><p>{author}</p>"
    seen = detail(template, BOOKS[0])
    with pytest.raises(wrapsmith.WrapsmithError, match="contradict") as error:
        wrapsmith.learn(seen, {"name": "The Salt Road"}, more=[(seen, {"name": "Mara Quill"})])
    assert "The Salt Road" in str(error.value) and "Mara Quill" in str(error.value)


def test_examples_with_their_columns_swapped_are_refused_or_asked_about():
    examples = [
        {"title": SEEN[0]["title"], "by": SEEN[0]["author"]},
        {"title": SEEN[1]["author"], "by": SEEN[1]["title"]},
    ]
    try:
        assert wrapsmith.learn(SHELF, examples).questions
    except wrapsmith.WrapsmithError as error:
        assert "Tom Ashby" in str(error) or "Winter Orchard" in str(error)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "value"),
        ([], "value"),
        ({"title": None}, "title"),
        ({"title": " "}, "title"),
        ({"title": []}, "title"),
        ({"_title": "The Salt Road"}, "_title"),
        ({3: "The Salt Road"}, "3"),
        ("The Salt Road", "dict"),
        (["The Salt Road"], "dict"),
        (None, "dict"),
        ({"title": object()}, "title"),
        ({"title": [["The Salt Road"]]}, "title"),
        ([{"title": "The Salt Road"}, {"title": [{"name": "Winter Orchard"}]}], "title"),
        ({f"f{number}": "The Salt Road" for number in range(201)}, "200"),
    ],
)
def test_data_of_the_wrong_form_is_refused(data, message):
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.learn(SHELF, data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "robust"),
        ({"samples": SHELF}, "list"),
        ({"samples": ["page-2.html"]}, "Path"),
        ({"more": [SHELF]}, "pairs"),
        ({"more": [(SHELF, [{"title": "Winter Orchard"}])]}, "contradict"),
        ({"update": "books.toml"}, "load"),
        ({"types": {"title": "colour"}}, "integer"),
        ({"types": {"titel": "text"}}, "titel"),
        ({"types": {"title": int}}, "type names"),
    ],
)
def test_options_of_the_wrong_form_are_refused(options, message):
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.learn(SHELF, {"title": "The Salt Road"}, **options)


def test_a_value_may_be_copied_from_the_source_with_its_entities():
    wrapper = wrapsmith.learn(facts("Value", "Tom &amp; Jerry"), {"value": "Tom &amp; Jerry"})
    assert_gives(wrapper, facts("Value", "Salt &amp; Pepper"), [{"value": "Salt & Pepper"}])


def test_more_that_is_not_a_list_is_refused():
    with pytest.raises(wrapsmith.WrapsmithError, match="pairs"):
        wrapsmith.learn(SHELF, {"title": "The Salt Road"}, more=None)
