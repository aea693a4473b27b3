"""Each shape, written by hand."""

import pytest

import wrapsmith


def rows(written, html, records, **fields):
    """The values that the rules give. Each rule is the inside of an inline table."""
    lines = ["format = 1", f"records = {{{records}}}" if records else "", "[fields]"]
    wrapper = written("\n".join(lines + [f"{name} = {{{rule}}}" for name, rule in fields.items()]))
    return [tuple(record.values()) for record in wrapper.extract(wrapsmith.Page(html, url="https://a.example/x/"))]


def test_one_value_is_the_first_match_and_an_absent_one_is_none(written):
    html = "<ul><li><a href=1>A</a><a href=2>B</a><li><a href=/3> </a></ul>"
    found = rows(written, html, "xpath='//li'", text="xpath='a'", link="xpath='a/@href'")
    assert found == [("A", "https://a.example/x/1"), (None, "https://a.example/3")]


def test_a_run_of_siblings_ends_at_the_next_record(written):
    html = "<dl><dt>A<dd>1<dd>2<dt>B<dt>C<dd>3</dl>"
    first, every = "xpath='following-sibling::dd[1]'", "xpath='following-sibling::dd', many=true"
    found = rows(written, html, "xpath='//dt', span='siblings'", term="xpath='.'", first=first, every=every)
    assert found == [("A", "1", ["1", "2"]), ("B", None, None), ("C", "3", ["3"])]


@pytest.mark.parametrize(("day", "time"), [("'Day'", "'time'"), (1, 3)])
def test_a_spanning_cell_repeats(written, day, time):
    html = (
        "<table><tr><th>Day<th>Room<th>Time ▲<tr><td rowspan=2>Mon<td>A<td>9<tr><td>B<td>10<tr><td colspan=2>Tue<td>11"
    )
    found = rows(written, html, "xpath='//tr[td]'", day=f"xpath='.', column={day}", time=f"xpath='.', column={time}")
    assert found == [("Mon", "9"), ("Mon", "10"), ("Tue", "11")]


def test_records_may_be_columns(written):
    html = "<table><tr><td><th>Basic<th>Pro<tr><th>Price<td>5<td>9<tr><th>Help<td colspan=2><b>Mail</b> only"
    found = rows(written, html, "xpath='//tr[1]/th'", price="xpath='.', row='Price'", help="xpath='b', row=3")
    assert found == [("5", "Mail"), ("9", "Mail")]


def test_a_heading_is_inherited(written):
    html = "<ul><li>0</ul><h2>A</h2><ul><li>1<li>2</ul><h2>B</h2><ul><li>3</ul>"
    found = rows(written, html, "xpath='//li'", group="xpath='preceding::h2[1]'", item="xpath='.'")
    assert found == [(None, "0"), ("A", "1"), ("A", "2"), ("B", "3")]


def test_alternatives_are_tried_for_each_record(written):
    html = '<p><del>9</del><ins>7</ins><img src="a.png"><p><b>5</b><img src="data:," data-src="b.png">'
    price, image = "xpath='ins', alternatives=[{xpath='b'}]", "xpath='img/@src', alternatives=[{xpath='img/@data-src'}]"
    found = rows(written, html, "xpath='//p'", price=price, image=image)
    assert found == [("7", "https://a.example/x/a.png"), ("5", "https://a.example/x/b.png")]


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("after='by ', before=' ('", "Ann Lee"),
        ("before=' by '", "No. 7"),
        ("after='Price:'", "£1,299.50"),
        ("shape='9'", "7"),
        ("shape='9', occurrence=2", "1998"),
        ("shape='£9'", "£1,299.50"),
        ("shape='9', occurrence=-1", "1,299.50"),
        ("shape='9', before=')'", "1998"),
        ("after='(', before=\"\\n\"", "1998)"),
        ("after='Weight:'", None),
    ],
)
def test_part_of_a_text(written, keys, value):
    assert rows(written, "<p>No. 7 by Ann Lee (1998)<br>Price: £1,299.50", "", part=f"xpath='//p', {keys}") == [
        (value,)
    ]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("xpath='//h1', without='small'", "A b"),
        ("xpath='//h1/@class', after='stars-', shape='9'", "4"),
        ("xpath='//li', many=true", ["x, y", "z"]),
        ("xpath='//li', many=true, split=','", ["x", "y", "z"]),
        ("xpath='//li', join=true", "x, y z"),
        ("xpath='//ul', type='lines'", "x, y\nz"),
        ("xpath='//h1/i', type='html'", "<i>b</i>"),
        ("xpath='count(//li)', type='integer'", 2),
    ],
)
def test_ways_to_read_what_is_selected(written, rule, value):
    html = '<h1 class="big stars-4">A <small>new</small> <i>b</i></h1><ul><li>x, y<li>z</ul>'
    assert rows(written, html, "", value=rule) == [(value,)]


def test_sub_records_are_relative_to_their_record(written):
    html = "<div id=a><p><b>1</b><p><b>2</b></div><div id=b></div>"
    found = rows(
        written, html, "xpath='//div'", id="xpath='@id'", parts="xpath='p', fields={n={xpath='b', type='integer'}}"
    )
    assert found == [("a", [{"n": 1}, {"n": 2}]), ("b", None)]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("/json/offers/price", "48.90"),
        ("/json/tags[2]", "b"),
        ('//*[@type="Offer"]/sold', "true"),
        ('/json/item[@key="a b"]', "c"),
        ("/json/nothing", None),
        ("//h1", None),
    ],
)
def test_embedded_json_is_a_tree_of_its_own(written, path, value):
    data = (
        '{"offers": {"@type": "Offer", "price": 48.90, "sold": true}, "tags": ["a", "b"], "a b": "c", "nothing": null}'
    )
    html = f"<h1>Page</h1><script>window.data = {data};</script>"
    assert rows(written, html, "", value=f"xpath='//script', json='{path}'") == [(value,)]


def test_records_may_lie_in_json(written):
    html = '<script>[{"name": "A"}, {"name": "B"}]</script>'
    assert rows(written, html, "xpath='//script', json='/json/item'", name="xpath='name'") == [("A",), ("B",)]


def test_a_field_with_nothing_learned_is_ok_or_missing(written):
    report = written("format = 1\nfields = {a = {xpath = '//h1'}, b = {xpath = '//h2'}}").check("<h1>Anything</h1>")
    assert [field.status for field in report.fields.values()] == ["ok", "missing"]


def test_a_record_without_a_required_value_is_suspect(written):
    wrapper = written(
        "format = 1\nrecords.xpath = '//p'\nfields.a = {xpath = 'b', required = true}\nfields.all.xpath = '.'"
    )
    report = wrapper.check("<p><b>1</b><p>2")
    assert (report.status, report.suspects) == ("suspect", [[], ["a"]])
    assert "required" in report.reason


@pytest.mark.parametrize(("count", "status"), [(0, "suspect"), (1, "suspect"), (2, "ok")])
def test_a_page_with_too_few_records_is_suspect(written, count, status):
    report = written("format = 1\nrecords = {xpath = '//p', min = 2}\nfields.a.xpath = '.'").check(
        "<hr>" + "<p>x" * count
    )
    assert (report.status, len(report.records)) == (status, count)


def test_a_record_with_no_value_at_all_is_left_out(written):
    assert rows(written, "<p><b>1</b><p>Advert<p><b>2</b>", "xpath='//p'", n="xpath='b'") == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("start", "length", "value"),
    [("1", "number(@n)", "12"), ("1", "@absent", None), ("1.5", "@n + 0.6", "234"), ("-42", "1 div 0", "12345")],
)
def test_a_substring_takes_a_length_that_may_be_no_number(written, start, length, value):
    wrapper = written(
        f'format = 1\nrecords.xpath = "//li"\nfields.id.xpath = "@n"\n'
        f"fields.part.xpath = \"substring(concat(., ''), {start}, {length})\""
    )
    assert wrapper.extract("<li n=2>12345</li>") == [{"id": "2", "part": value}]
