"""Values are learned wherever a page keeps them. Each wrapper is judged on a page that it has not seen."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from html import escape

import pytest

import wrapsmith
from wrapsmith import Page
from wrapsmith.wrapper.export.code import export

SEEN = [("Quay & Mill", "18"), ("St Anne's", "24"), ("Foundry", "12"), ("Ropewalk", "30")]
UNSEEN = [("Ferry Steps", "16"), ("Café Nord", "7"), ("Pump House", "16")]
URL = "https://bikes.example/a/"


def site(body):
    return (
        f"<!doctype html><title>Bikes</title><nav><a href=/help>Help</a></nav><main>{body}</main><p>Since 18 May</html>"
    )


def each(template, docks):
    return "".join(template.format(name=escape(name), bikes=bikes) for name, bikes in docks)


def data(docks):
    return [{"name": name, "stock": {"bikes": int(bikes)}, "owner": {"name": "City"}} for name, bikes in docks]


def pushed(value):
    stream = f'1:I[7,[],""]\n2:["$","$L1",null,{json.dumps(value)}]\n'
    return "".join(
        f"<script>self.__next_f.push([1,{json.dumps(part)}])</script>" for part in (stream[:50], stream[50:])
    )


def shadow(tag, markup):
    return f"<{tag}><template shadowrootmode=open>{markup}</template></{tag}>"


CARD = "<article><h3>{name}</h3><span class=bikes>{bikes}</span></article>"
PLACES = {
    "a JSON page": lambda docks: json.dumps({"count": 9, "docks": data(docks)}),
    "a JSON array": lambda docks: json.dumps(data(docks)),
    "JSON by id": lambda docks: json.dumps({str(100 + n): dock for n, dock in enumerate(data(docks))}),
    "HTML in a JSON page": lambda docks: json.dumps({"ok": True, "html": f"<div>{each(CARD, docks)}</div>"}),
    "RSS": lambda docks: (
        '<rss xmlns:b="urn:b"><channel><title>Docks</title>'
        + each("<item><title>{name}</title><b:free><![CDATA[{bikes}]]></b:free></item>", docks)
        + "</channel></rss>"
    ),
    "XML attributes": lambda docks: (
        f"""<?xml version="1.0"?><all xmlns="urn:a">{each('<dock name="{name}" free="{bikes}"/>', docks)}</all>"""
    ),
    "a literal": lambda docks: site(
        "<script>var zoom = {level: 18}</script><script>var docks = ["
        + "".join(f"{{name: {name!r}, bikes: {bikes},}}," for name, bikes in docks)
        + "]; draw(docks)</script>"
    ),
    "JSON.parse": lambda docks: site(f"<script>state = JSON.parse({json.dumps(json.dumps(data(docks)))})</script>"),
    "JSON in JSON": lambda docks: site(
        f"<script id=state type=application/json>{json.dumps({'body': json.dumps({'docks': data(docks)})})}</script>"
    ),
    "a literal in each record": lambda docks: site(
        "".join(f'<div class=pin x-data="{escape(f"{{name: {n!r}, bikes: {b}}}")}"></div>' for n, b in docks)
    ),
    "Next.js": lambda docks: site(pushed({"docks": data(docks)})),
    "a comment": lambda docks: site(
        f"<!-- <p>Old</p> --><!-- <table id=docks>{each('<tr><th>{name}<td class=free>{bikes}', docks)}</table> -->"
    ),
    "a comment in each record": lambda docks: site(
        each("<li><b>{name}</b><!-- <span class=free>{bikes}</span> --></li>", docks)
    ),
    "noscript": lambda docks: site(f"<noscript>{each(CARD, docks)}</noscript>"),
    "a shadow root": lambda docks: site(shadow("x-menu", "<h3>Menu</h3>") + shadow("x-app", each(CARD, docks))),
    "a shadow root in each record": lambda docks: site(each(shadow("x-dock", CARD), docks)),
    "nested shadow roots": lambda docks: site(shadow("x-app", each(shadow("x-dock", CARD), docks))),
}


def rows(docks):
    return [{"name": name, "bikes": bikes} for name, bikes in docks]


def given(wrapper, page):
    report = wrapper.check(page)
    assert report.status in ("ok", "missing"), report.reason
    return report.records


@pytest.mark.parametrize("page", PLACES.values(), ids=PLACES)
def test_a_list(page):
    wrapper = wrapsmith.learn(page(SEEN), rows(SEEN[:2]))
    assert given(wrapper, page(UNSEEN)) == rows(UNSEEN)
    if "shadowroot" not in page(SEEN):
        exec(export(wrapper.spec), module := {})
        assert module["extract"](page(UNSEEN)) == rows(UNSEEN)


@pytest.mark.parametrize(
    "place", [place for place in PLACES if place not in ("JSON by id", "a comment in each record")]
)
def test_a_page_that_is_one_record(place):
    wrapper = wrapsmith.learn(PLACES[place](SEEN[:1]), rows(SEEN)[0])
    assert given(wrapper, PLACES[place](UNSEEN[:1])) == rows(UNSEEN[:1])


def test_an_absent_key_is_not_taken_from_deeper_down():
    wrapper = wrapsmith.learn(json.dumps(data(SEEN)), rows(SEEN[:2]))
    docks = data(UNSEEN)
    del docks[1]["name"]
    assert [row["name"] for row in wrapper.check(json.dumps(docks)).records] == ["Ferry Steps", None, "Pump House"]


def test_an_item_that_lacks_keys_is_still_a_record():
    docks = [*data(SEEN), {"name": "Shed"}, {"stock": {"bikes": 3}, "note": {"a": 1, "b": 2}}]
    records = wrapsmith.learn(json.dumps(docks), rows(SEEN[:2])).check(json.dumps(docks)).records
    assert records[4:] == [{"name": "Shed", "bikes": None}, {"name": None, "bikes": "3"}]


@pytest.mark.parametrize("value", [str, lambda rate: {"rate": rate, "day": 1}])
def test_records_that_are_keyed_by_a_value(value):
    def page(rates):
        return json.dumps({"base": "EUR", "rates": {code: value(rate) for code, rate in rates.items()}})

    taught = [{"code": "USD", "rate": "1.08"}, {"code": "GBP", "rate": "0.85"}]
    wrapper = wrapsmith.learn(page({"USD": "1.08", "GBP": "0.85", "JPY": "162"}), taught)
    expected = [{"code": "CHF", "rate": "0.9"}, {"code": "1INCH", "rate": "4"}]
    assert given(wrapper, page({"CHF": "0.9", "1INCH": "4"})) == expected


def test_a_relative_link_in_json_is_taught_whole():
    page = Page('[{"name": "Quay", "path": "/d/1"}, {"name": "Mill", "path": "/d/2"}]', URL)
    wrapper = wrapsmith.learn(page, [{"name": "Quay", "link": "https://bikes.example/d/1"}], types={"link": "url"})
    assert given(wrapper, page)[1] == {"name": "Mill", "link": "https://bikes.example/d/2"}


def test_a_table_in_a_comment_beside_one_with_the_same_names():
    shown = each("<tr><td>{name}<td>9{bikes}", SEEN)
    page = site(f"<table>{shown}</table><!-- <table id=all>{each('<tr><td>{name}<td>7{bikes}', SEEN)}</table> -->")
    expected = [{"name": name, "bikes": f"7{bikes}"} for name, bikes in SEEN]
    assert given(wrapsmith.learn(page, expected[:2]), page) == expected


def test_a_mistyped_value_is_compared_with_the_scripts_data():
    with pytest.raises(wrapsmith.WrapsmithError, match="nearest text there is 'Foundry'"):
        wrapsmith.learn(PLACES["a literal"](SEEN), {"name": "Foundery"})


@pytest.mark.parametrize("links", [{"next": "7", "next_url": "?p=2"}, {"_links": {"next": {"href": "/a/?p=2"}}}])
def test_the_next_page_of_an_api(links):
    page = Page(json.dumps({"docks": data(SEEN), **links}), URL)
    assert wrapsmith.learn(page, rows(SEEN[:2])).next_page(page) == f"{URL}?p=2"


def test_a_sitemap_may_gain_other_keys():
    def sitemap(names, more=""):
        return f"<urlset>{''.join(f'<url><loc>{URL}{name}</loc>{more}</url>' for name in names)}</urlset>"

    wrapper = wrapsmith.learn(sitemap("abc"), [{"link": f"{URL}a"}, {"link": f"{URL}b"}])
    assert given(wrapper, sitemap("d", "<lastmod>2025-01-01</lastmod>")) == [{"link": f"{URL}d"}]


@pytest.mark.parametrize("place", ["a JSON page", "a JSON array", "RSS", "a literal", "Next.js"])
def test_an_empty_list_is_not_suspect(place):
    assert given(wrapsmith.learn(PLACES[place](SEEN), rows(SEEN[:2])), PLACES[place]([])) == []


@pytest.mark.parametrize(
    ("place", "answer"),
    [
        ("a JSON page", '{"error": "Too many requests", "details": []}'),
        ("a JSON array", '{"error": "Too many requests"}'),
        ("RSS", '<?xml version="1.0"?><error>Too many requests</error>'),
        ("RSS", "<rss><channel><title>Docks</title><entry><name>A</name></entry></channel></rss>"),
    ],
)
def test_an_error_in_place_of_the_list_is_suspect(place, answer):
    assert wrapsmith.learn(PLACES[place](SEEN), rows(SEEN[:2])).check(answer).status == "suspect"


@pytest.mark.parametrize(
    ("place", "old", "new"),
    [
        ("a JSON page", '"stock"', '"supply"'),
        ("a JSON page", '"docks"', '"stations"'),
        ("a literal", "docks", "stations"),
        ("a comment", "class=free", "class=left"),
        ("a shadow root in each record", "class=bikes", "class=left"),
    ],
)
def test_repair(place, old, new):
    wrapper = wrapsmith.learn(PLACES[place](SEEN), rows(SEEN[:2]))
    mended = wrapsmith.repair(wrapper, [PLACES[place](SEEN).replace(old, new)])
    assert given(mended.wrapper, PLACES[place](UNSEEN).replace(old, new)) == rows(UNSEEN)


@pytest.mark.parametrize("place", ["a JSON page", "a literal", "a comment", "a shadow root in each record"])
def test_a_field_is_added_to_a_wrapper(place):
    wrapper = wrapsmith.learn(PLACES[place](SEEN), [{"name": name} for name, _ in SEEN[:2]])
    wrapper = wrapsmith.learn(PLACES[place](SEEN), rows(SEEN[:2]), update=wrapper)
    assert given(wrapper, PLACES[place](UNSEEN)) == rows(UNSEEN)


@pytest.mark.parametrize(
    ("image", "size"),
    [
        ("<img src=blank.gif srcset='w_9,h_9/{0}-s.jpg 320w, {0}-l.jpg {1}w,{0}-m.jpg 640w'>", "{0}-l.jpg"),
        ("<img srcset='w_9,h_9/{0}-s.jpg 320w, {0}-l.jpg {1}w,{0}-m.jpg 640w'>", "{0}-m.jpg"),
        ("<picture><source data-srcset='{0}-s.jpg, {0}-l.jpg 2x'><img></picture>", "{0}-s.jpg"),
        ("<div style='color: red; background-image: url(&quot;{0}({1}).jpg&quot;)'></div>", "{0}({1}).jpg"),
    ],
)
@pytest.mark.parametrize("start", ["", URL])
def test_images(image, size, start):
    def page(names):
        cards = (f"<figure>{image.format(name, 900 + n)}<b>No. {n}</b></figure>" for n, name in enumerate(names))
        return Page(site("".join(cards)), URL)

    def expected(names, start):
        return [{"name": f"No. {n}", "image": start + size.format(name, 900 + n)} for n, name in enumerate(names)]

    wrapper = wrapsmith.learn(page(["dune", "rope", "gate"]), expected(["dune", "rope"], start))
    assert given(wrapper, page(["net", "ebb", "loft"])) == expected(["net", "ebb", "loft"], URL)


TEAMS = ["Grounds", "Joinery", "Plumbing", "Roofs"]
OPTIONS = {
    "select": ("<select name=team>{}</select>", "<option value={n} {selected}>{team}</option>"),
    "groups": ("<select>{}</select>", "<optgroup label=G><option {selected}>{team}</option></optgroup>"),
    "in labels": ("<div>{}</div>", "<label><input type=radio name=t {checked}> <span>{team}</span></label>"),
    "beside labels": ("<div>{}</div>", "<input type=radio name=t id=t{n} {checked}><label for=t{n}>{team}</label>"),
    "loose text": ("<p>{}</p>", "<input type=radio name=t {checked}> {team}<br>"),
    "in cells": ("<table>{}</table>", "<tr><td><input type=radio name=t {checked}><td>{team}"),
}


def form(kind, *chosen):
    whole, option = OPTIONS[kind]
    states = [{key: key * (team in chosen) for key in ("selected", "checked")} for team in TEAMS]
    options = "".join(option.format(n=n, team=team, **states[n]) for n, team in enumerate(TEAMS))
    return site(f"<select name=lang><option selected>English</select><label>Team</label>{whole.format(options)}")


@pytest.mark.parametrize("kind", OPTIONS)
def test_the_chosen_option(kind):
    wrapper = wrapsmith.learn(form(kind, "Grounds"), {"team": "Grounds"})
    assert [given(wrapper, form(kind, team)) for team in TEAMS] == [[{"team": team}] for team in TEAMS]
    assert wrapper.check(form(kind)).records == [{"team": None}]


def test_a_list_that_marks_no_option_shows_its_first():
    wrapper = wrapsmith.learn(form("select"), {"team": "Grounds"})
    assert given(wrapper, form("select", "Roofs")) == [{"team": "Roofs"}]


def test_several_ticked_boxes():
    def boxes(*chosen):
        return form("in labels", *chosen).replace("radio", "checkbox")

    wrapper = wrapsmith.learn(boxes("Grounds", "Joinery"), {"teams": ["Grounds", "Joinery"]})
    assert given(wrapper, boxes("Roofs")) == [{"teams": ["Roofs"]}]


def test_all_the_options_can_still_be_learned():
    page = form("select", "Grounds").replace("<option selected>English", "")
    assert wrapsmith.learn(page, {"teams": TEAMS[:2]}).extract(page) == [{"teams": TEAMS}]
    assert wrapsmith.learn(page, [{"team": team} for team in TEAMS[:2]]).extract(page) == [{"team": t} for t in TEAMS]


KETTLE = {"Brand": "Corvo", "Capacity": "1.7 l", "Power": "2 kW", "Colour": "Red"}
DRILL = {"Torque": "40", "Weight": "1.2 kg", "Brand": "Borg", "Battery": "Not included, see the range", "Speeds": "2"}
TABLES = {
    "table": ("<table class=specs>{}</table>", "<tr><th>{}<td>{}"),
    "dl": ("<dl>{}</dl>", "<dt>{}<dd>{}"),
    "dl of divs": ("<dl>{}</dl>", "<div><dt>{}<dd>{}</div>"),
    "list": ("<ul class=facts>{}</ul>", "<li><b>{}:</b> {}"),
    "lines": ("<p class=facts>{}</p>", "{}: {}<br>"),
    "divs": ("<div id=facts>{}</div>", "<div class=row><div>{}</div><div>{}</div></div>"),
}


def product(kind, facts, size=9):
    whole, row = TABLES[kind]
    lines = [row.format(*pair) for pair in facts.items()]
    tables = (whole.format("".join(lines[start : start + size])) for start in range(0, len(lines), size))
    sections = "".join(f"<section><h2>Facts {n}</h2>{table}</section>" for n, table in enumerate(tables))
    return site(f"<h1>Thing</h1><table class=post><tr><th>Delivery<td>Free</table>{sections}")


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("size", [9, 2], ids=["one table", "several"])
def test_pairs(kind, size):
    wrapper = wrapsmith.learn(product(kind, KETTLE, size), {"facts": {"Brand": "Corvo"}}, types={"facts": "pairs"})
    assert given(wrapper, product(kind, DRILL, size)) == [{"facts": DRILL}]


def test_pairs_in_very_many_tables():
    facts = {f"Part {letter}{n}": f"{n} mm" for letter in "ABCDEFGHIJKL" for n in range(4)}
    page = product("table", facts, 2)
    wrapper = wrapsmith.learn(page, {"facts": {"Part A1": "1 mm"}}, types={"facts": "pairs"})
    assert given(wrapper, page) == [{"facts": facts}]


def test_pairs_keep_to_their_table():
    page = site("<table class=specs><tr><th>Brand<td>Corvo<tr><th>Power<td>2 kW</table>")
    wrapper = wrapsmith.learn(page, {"facts": {"Brand": "Corvo"}}, types={"facts": "pairs"})
    assert wrapper.check(product("table", DRILL)).records == [{"facts": DRILL}]


def test_pairs_in_two_unlike_tables():
    taught = {"facts": {"Brand": "Corvo", "Delivery": "Free"}}
    wrapper = wrapsmith.learn(product("dl", KETTLE), taught, types={"facts": "pairs"})
    assert given(wrapper, product("dl", DRILL)) == [{"facts": {"Delivery": "Free", **DRILL}}]


@pytest.mark.parametrize("as_json", [dict, lambda facts: [{"name": k, "value": v} for k, v in facts.items()]])
def test_pairs_in_json(as_json):
    def page(facts):
        return json.dumps({"title": "Thing", "id": 3, "specs": as_json(facts)})

    wrapper = wrapsmith.learn(page(KETTLE), {"facts": {"Brand": "Corvo"}}, types={"facts": "pairs"})
    assert given(wrapper, page(DRILL)) == [{"facts": DRILL}]


def test_pairs_in_each_record():
    things = {"Jug": KETTLE, "Kettle": KETTLE, "Drill": DRILL}
    cards = (f"<li><h3>{n}</h3><dl>{''.join(f'<dt>{k}<dd>{v}' for k, v in f.items())}</dl>" for n, f in things.items())
    page = site(f"<ul>{''.join(cards)}</ul>")
    taught = [{"name": "Kettle", "facts": {"Brand": "Corvo"}}, {"name": "Drill"}]
    assert given(wrapsmith.learn(page, taught, types={"facts": "pairs"}), page) == [
        {"name": name, "facts": facts} for name, facts in things.items()
    ]


def test_pairs_are_repaired():
    taught = {"name": "Thing", "facts": {"Brand": "Corvo"}}
    wrapper = wrapsmith.learn(product("table", KETTLE), taught, types={"facts": "pairs"})
    mended = wrapsmith.repair(wrapper, [product("table", KETTLE).replace("specs", "details")]).wrapper
    assert given(mended, product("table", DRILL).replace("specs", "details")) == [{"name": "Thing", "facts": DRILL}]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"Brand": "Acme"}, "'Acme' is not in"),
        ({"Brand": "Red"}, "not as the value of"),
        ("Corvo", "labels with their"),
    ],
)
def test_a_pair_that_the_page_lacks_is_explained(facts, message):
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.learn(product("table", KETTLE), {"facts": facts}, types={"facts": "pairs"})


def column(texts, **details):
    items = "".join(f"<li><b>Item {n}</b> <i>{text}</i>" for n, text in enumerate(texts))
    return Page(site(f"<html lang=id>{items}"), **details)


@pytest.mark.parametrize(
    ("type", "texts", "typed", "values"),
    [
        ("currency", ["£5.00", "£7.50", "6,00 €"], ["£", "£"], ["GBP", "GBP", "EUR"]),
        ("currency", ["$5.00", "£7.50", "$6.00"], ["CAD", "GBP"], ["CAD", "GBP", "CAD"]),
        ("price", ["12€99", "5€50", "7 €"], ["12.99", "5.5"], [Decimal("12.99"), Decimal("5.5"), 7]),
        ("price", ["50p", "75p", "£1.20"], ["0.5", "0.75"], [Decimal("0.5"), Decimal("0.75"), Decimal("1.2")]),
        ("date", ["3 Mei 2025", "4 Agustus 2025"], ["2025-05-03", "2025-08-04"], [date(2025, 5, 3), date(2025, 8, 4)]),
        (
            "date",
            ["2 days ago", "yesterday", "3 May"],
            ["2025-05-08", "yesterday"],
            [date(2025, 5, d) for d in (8, 9, 3)],
        ),
    ],
)
def test_types_are_taught_in_either_form(type, texts, typed, values):
    page = column(texts, fetched=datetime(2025, 5, 10, tzinfo=UTC))
    wrapper = wrapsmith.learn(page, [{"name": f"Item {n}", "x": x} for n, x in enumerate(typed)], types={"x": type})
    assert [row["x"] for row in given(wrapper, page)] == values
