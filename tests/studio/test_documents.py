"""The studio on JSON and XML, and on values that a page keeps out of its own elements."""

import json
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith.studio.pages.loader import PageLoader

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
def test_typed_values_make_a_list(driver, page, typed):
    driver = driver(page)
    for text in typed:
        driver.do("show", value=text)
    assert driver.rows() == ROWS


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_wrapper_is_opened_and_gains_a_field(driver, page):
    wrapsmith.learn(page, [{"name": "Quay"}, {"name": "Mill"}]).save("docks.toml")
    driver = driver(page, output=Path("docks.toml"))
    driver.do("show", value="24")
    assert driver.rows() == ROWS


@pytest.mark.parametrize("name", ["docks.json", "docks.xml"])
def test_clicks_on_json_and_xml(driver, name):
    items = "".join(f"<item><name>{name}</name><number>{bikes}</number></item>" for name, bikes in DOCKS)
    Path(name).write_text(json.dumps({"docks": ROWS}) if "json" in name else f"<rss><channel>{items}</channel></rss>")
    driver = driver(name)
    for selector, nth in (("name", 0), ("name", 1), ("number", 2)):
        driver.click(selector, nth)
    assert driver.rows() == ROWS


def test_a_file_that_is_no_page_is_refused():
    with pytest.raises(wrapsmith.WrapsmithError, match=r"Cannot read a\.pdf: it is not HTML, JSON or XML\."):
        PageLoader().uploaded("a.pdf", b"%PDF-1.7 <a>", "")


def test_a_shadow_root_is_shown_and_clicked(studio):
    window = studio(PAGES["shadow roots"])
    for selector, nth in (("h3", 0), ("h3", 1), ("p", 1)):
        window.click(selector, nth)
    assert window.table() == {"name": ["Quay", "Mill", "Foundry"], "number": ["18", "24", "12"]}


def test_a_click_on_a_drop_down_list_means_its_chosen_option(driver):
    driver = driver(
        *(
            f"<h1>Job</h1><select id=size><option {a}>S<option {b}>M</select>"
            for a, b in (("", "selected"), ("selected", ""))
        )
    )
    driver.click("select")
    assert list(driver.rows()[0].values()) == ["M"]
    driver.turn_to(1)
    assert list(driver.rows()[0].values()) == ["S"]


def test_one_value_of_a_table_becomes_all_its_pairs(driver):
    driver = driver("<h1>Lamp</h1><table><tr><th>Brand<td>Corvo<tr><th>Socket<td>E27</table>")
    driver.click("td")
    driver.do("convert", field=["brand"], type="pairs")
    driver.click("h1")
    assert driver.column("brand") == [{"Brand": "Corvo", "Socket": "E27"}]
