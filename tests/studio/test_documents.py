"""The studio on JSON and XML, and on values that a page keeps out of its own elements."""

import json
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith.studio.opening import Opener

DOCKS = [("Quay", "18"), ("Mill", "24"), ("Foundry", "12")]
ROWS = [{"name": name, "number": bikes} for name, bikes in DOCKS]
CARDS = [f"<h3 class=name>{name}</h3><p class=number>{bikes}</p>" for name, bikes in DOCKS]
PAGES = {
    "a literal": f"<h1>Docks</h1><script>var docks = {json.dumps(ROWS).replace(chr(34), chr(39))}</script>",
    "a comment": f"<h1>Docks</h1><!-- {''.join(f'<div>{card}</div>' for card in CARDS)} -->",
    "shadow roots": "".join(f"<x-dock><template shadowrootmode=open>{card}</template></x-dock>" for card in CARDS),
}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
@pytest.mark.parametrize("typed", [("Quay", "Mill", "12"), ("Mill", "24", "Foundry")])
def test_typed_values_make_a_list(desk, page, typed):
    desk = desk(page)
    for text in typed:
        desk.do("show", value=text)
    assert desk.rows() == ROWS


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_wrapper_is_opened_and_gains_a_field(desk, page):
    wrapsmith.learn(page, [{"name": "Quay"}, {"name": "Mill"}]).save("docks.toml")
    desk = desk(page, output=Path("docks.toml"))
    desk.do("show", value="24")
    assert desk.rows() == ROWS


@pytest.mark.parametrize("name", ["docks.json", "docks.xml"])
def test_clicks_on_json_and_xml(desk, name):
    items = "".join(f"<item><name>{name}</name><number>{bikes}</number></item>" for name, bikes in DOCKS)
    Path(name).write_text(json.dumps({"docks": ROWS}) if "json" in name else f"<rss><channel>{items}</channel></rss>")
    desk = desk(name)
    for selector, nth in (("name", 0), ("name", 1), ("number", 2)):
        desk.click(selector, nth)
    assert desk.rows() == ROWS


def test_a_file_that_is_no_page_is_refused():
    with pytest.raises(wrapsmith.WrapsmithError, match=r"Cannot read a\.pdf: it is not HTML, JSON or XML\."):
        Opener().uploaded("a.pdf", b"%PDF-1.7 <a>", "")


def test_a_shadow_root_is_shown_and_clicked(studio):
    window = studio(PAGES["shadow roots"])
    for selector, nth in (("h3", 0), ("h3", 1), ("p", 1)):
        window.click(selector, nth)
    assert window.table() == {"name": ["Quay", "Mill", "Foundry"], "number": ["18", "24", "12"]}


def test_a_click_on_a_drop_down_list_means_its_chosen_option(desk):
    desk = desk(
        *(
            f"<h1>Job</h1><select id=size><option {a}>S<option {b}>M</select>"
            for a, b in (("", "selected"), ("selected", ""))
        )
    )
    desk.click("select")
    assert list(desk.rows()[0].values()) == ["M"]
    desk.turn_to(1)
    assert list(desk.rows()[0].values()) == ["S"]


def test_one_value_of_a_table_becomes_all_its_pairs(desk):
    desk = desk("<h1>Lamp</h1><table><tr><th>Brand<td>Corvo<tr><th>Socket<td>E27</table>")
    desk.click("td")
    desk.do("convert", field=["brand"], type="pairs")
    desk.click("h1")
    assert desk.column("brand") == [{"Brand": "Corvo", "Socket": "E27"}]
