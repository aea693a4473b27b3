"""Whole jobs in Chromium, on sites with their own styles, sticky headers and overlays."""

import csv
import json
import random
from pathlib import Path

import pytest
from studio.untidy import FLATS, lettings, opinions

import wrapsmith


@pytest.fixture
def site(tmp_path):
    return lettings(tmp_path / "site")


def test_from_an_address_to_a_spreadsheet_of_the_whole_site_with_each_record_s_own_page(studio, site, serve):
    window = studio(f"{serve(site)}/list-2.html", suggests=True)
    assert FLATS[6]["title"] in [column[0] for column in window.table().values()]
    window.press("Start clean")
    window.click_at("h3 a", 0)
    window.click_at("h3 a", 1)
    window.press("Add its link")
    if len(window.table()["title"]) == 7:
        window.cell(4, "link").click()
        window.press("Not a record")
    window.cell(0, "link").click()
    window.press("Open its page")
    if window.page.get_by_role("button", name="Start clean").count():
        window.press("Start clean")
    window.click_at("dd")
    window.press("list-2.html")
    assert window.table()["where"][:2] == [FLATS[6]["floor"], "Open its page"]

    window.press("Run on the whole site")
    window.page.get_by_text("is a later page of its list").wait_for()
    window.press("Save and start")
    window.page.get_by_text("18 rows from 21 pages").wait_for()
    with window.page.expect_download() as download:
        window.page.locator("dialog").get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["title"], row["where"]) for row in rows] == [(flat["title"], flat["floor"]) for flat in FLATS]
    assert window.page.locator("dialog pre").inner_text() == "wrapsmith run wrapper-job.toml"

    window.page.reload()
    window.settle()
    window.type_in("Name of title", "flat")
    window.press("Run on the whole site")
    window.press("Show the last run (18 rows)")
    assert "before your latest changes" in window.page.locator("dialog").inner_text()


def test_what_is_typed_is_saved_and_a_double_click_is_one_action(studio, site):
    Path("w.toml").write_text("format = 1\nrecords.xpath = '//li[h3]'\nfields.title.xpath = 'h3'")
    window = studio(site / "list-1.html", output=Path("w.toml"), plain=True)
    window.click("img")
    window.copy.locator("h3 a").first.dblclick()
    window.settle()
    assert [column[0] for column in window.table().values()] == [FLATS[0]["title"], "/photos/0.png"]
    window.cell(4, "title").click()
    window.page.get_by_role("button", name="Not a record").dblclick(delay=20)
    window.settle()
    assert window.table()["title"] == [flat["title"] for flat in FLATS[:6]]

    window.press("Settings of title")
    window.page.get_by_label("Name of title").fill("gone")
    window.key("Escape", "Tab")
    window.page.get_by_label("Name of title").fill("name")
    window.press("Move down")
    window.page.get_by_label("XPath").fill("p[1]")
    window.page.reload()
    window.settle()
    window.press("Settings of image")
    window.page.get_by_label("XPath").fill("img/@alt")
    window.page.get_by_label("Name of image").fill("photo")
    window.key("Control+s")
    window.page.get_by_role("button", name="Saved").wait_for()
    fields = wrapsmith.load("w.toml").spec.fields
    assert (list(fields), fields["name"].xpath, fields["photo"].xpath) == (["photo", "name"], "p[1]", "img/@alt")


def test_a_page_that_scripts_build_is_rendered_on_request_and_saved_so(studio, site, serve):
    items = "".join(f"<li><h3>{flat['title']}</h3><p class=price>{flat['price']}</p>" for flat in FLATS[:5])
    (site / "app.html").write_text(
        f"<meta charset=utf-8><ul></ul><script>document.querySelector('ul').innerHTML = {json.dumps(items)}</script>",
        encoding="utf-8",
    )
    window = studio(f"{serve(site)}/app.html", output=Path("app.toml"), suggests=True)
    window.press("Load it in a browser")
    window.press("Save wrapper")
    assert (window.table()["price"][4], wrapsmith.load("app.toml").spec.render) == (FLATS[4]["price"], True)


def shown(value):
    return "|".join(map(str, value)) if isinstance(value, list) else "no value" if value is None else str(value)


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_actions_the_screen_the_file_and_extract_agree(studio, site, cli, seed):
    chance, output = random.Random(seed), Path("any.toml")
    page = site / "list-1.html"
    if seed % 2 == 0:
        page.write_text(opinions(5), encoding="utf-8")
    window = studio(page, output=output, suggests=True, plain=True)
    first = window.table()

    def click():
        window.click(
            selector := "h3 a, .place, b, img" if seed % 2 else "td td",
            chance.randrange(window.copy.locator(selector).count()),
        )

    def correct():
        cells = window.page.get_by_role("gridcell")
        if cells.count():
            cells.nth(chance.randrange(cells.count())).click()
            press(chance.choice(["Not this", "Not a record"]))

    def press(name):
        if window.page.get_by_role("button", name=name, disabled=False).count():
            window.press(name)

    def reload():
        before = window.table()
        window.page.reload()
        window.settle()
        assert window.table() == before

    gestures = [click, click, correct, correct, reload, lambda: press("Drop"), lambda: window.key("Control+z")]
    chance.shuffle(gestures)
    for gesture in gestures:
        gesture()
        if window.page.locator("#proposal").count():
            press(chance.choice(["Change them too", "Only this one", "Cancel"]))
        if table := window.table():
            window.key("Control+s")
            window.page.get_by_role("button", name="Saved").wait_for()
            rows = list(map(json.loads, cli("extract", output, page).stdout.splitlines()))
            assert table == {name: [shown(row[name]) for row in rows] for name in wrapsmith.load(output).spec.fields}
    while window.page.get_by_role("button", name="Undo", disabled=False).count():
        window.key("Control+z")
    assert window.table() == first
