"""Real clicks in Chromium, against the real server."""

import csv
import json
import shlex
import shutil

import pytest

import wrapsmith

TITLES = ["Dune", "Emma", "Frankenstein", "Moby-Dick", "Middlemarch", "Kindred"]


@pytest.fixture
def shop(examples, tmp_path):
    return shutil.copytree(examples / "shop", tmp_path / "shop")


def books(window):
    window.click("h2 a", 0)
    window.click("h2 a", 1)
    return window


def test_a_list_takes_one_click_a_field_and_one_more_and_runs_the_same_on_the_command_line(studio, shop, cli):
    window = books(studio("shop/page-1.html"))
    for selector in (".author", ".score", ".cover"):
        window.click(selector)
    table = window.table()
    assert list(table) == ["title", "author", "score", "image"]
    assert table["title"] == TITLES
    assert table["image"][1] == "covers/emma.svg"
    assert window.copy.locator("wrapsmith-marks .record").count() == 6
    assert window.copy.locator("wrapsmith-marks .value").count() == 24

    window.press("Save wrapper")
    window.type_in("File name", "my books.toml")
    rows = [json.loads(line) for line in cli("extract", "my books.toml", "shop/page-1.html").stdout.splitlines()]
    assert {name: [row[name] for row in rows] for name in table} == table

    with window.page.expect_download() as download:
        window.page.get_by_role("button", name="as CSV").click()
    window.press("Run on the whole site")
    window.press("Save and start")
    assert cli(*shlex.split(window.page.locator("dialog pre").inner_text())[1:]).returncode == 0
    whole_site = (shop.parent / "my books-rows.csv").read_bytes()
    assert whole_site.startswith(download.value.path().read_bytes())
    assert len(list(csv.DictReader(whole_site.decode().splitlines()))) == 18


def test_a_detail_page_is_taught_by_clicks_and_typing_and_checked_on_another(studio, shop):
    window = studio(shop / "books/dune.html", shop / "books/emma.html")
    assert window.copy.locator(".masthead").evaluate("e => getComputedStyle(e).display") == "flex"
    window.click("h1")
    window.click(".facts td", 2)
    window.click(".genres li", 0)
    window.click(".genres li", 1)
    window.type_in("A value on the page", "Frank Herbert")
    assert list(window.table().values()) == [["Dune"], ["412"], ["Science fiction|Adventure"], ["Frank Herbert"]]
    window.press("emma.html")
    table = window.table()
    assert (table["title"], table["author"]) == (["Emma"], ["Jane Austen"])
    assert table["pages"] == [window.copy.locator(".facts td").nth(2).inner_text()]


def test_part_of_a_text_a_link_and_a_whole_block(studio):
    items = "".join(
        f"<li><h2><a href='/{n}'>{title}</a></h2><p class=stock>Only {n}7 left</p>"
        f"<div><b>About {title}.</b> <i>More {n}.</i></div></li>"
        for n, title in enumerate(TITLES[:3], 1)
    )
    window = books(studio(f"<ul>{items}</ul>"))
    window.press("Add its link")
    window.drag_over(".stock", "17")
    window.click("b")
    window.press("Widen")
    link, stock, block = list(window.table().values())[1:]
    assert (link, stock, block[2]) == (["/1", "/2", "/3"], ["17", "27", "37"], "About Frankenstein. More 3.")
    window.cell(0, "stock").click()
    window.choose("Take", "text")
    assert window.table()["stock"][1] == "Only 27 left"


def test_a_correction_in_the_table_becomes_an_example_and_can_be_undone(studio, shop):
    window = books(studio(shop / "page-1.html"))
    window.click(".price")
    before = window.table()["price"]
    window.cell(2, "price").click()
    window.press("Correct")
    window.click(".was")
    after = window.table()["price"]
    assert after[:3] == ["£9.99", "£4.50", "£7.99"]
    window.key("Control+z")
    assert window.table()["price"] == before
    window.press("Redo")
    assert window.table()["price"] == after


def test_each_repair_is_accepted_or_refused(studio, shop, examples, tmp_path):
    data = [{"title": "Dune", "author": "Frank Herbert"}, {"title": "Emma", "author": "Jane Austen"}]
    old = wrapsmith.learn(shop / "page-1.html", data)
    old.save(path := tmp_path / "books.toml")
    path.write_text(f"# Mine\n{path.read_text()}")
    redesigned = examples / "shop-redesigned/page-1.html"
    window = studio(redesigned, output=path)
    assert window.page.locator("#summary .pill").inner_text() != "OK"

    window.press("Refuse", within="Repair author")
    while window.page.get_by_role("button", name="Accept", exact=True).count():
        window.press("Accept")
    window.press("Save wrapper")
    assert wrapsmith.load(path).spec.fields["author"] == old.spec.fields["author"]
    assert wrapsmith.load(path).spec.records != old.spec.records

    window.press("Look for repairs")
    window.press("Accept", within="Repair author")
    window.key("Control+s")
    assert window.table()["title"] == TITLES
    assert wrapsmith.load(path).check(redesigned).status == "ok"
    assert path.read_text().startswith("# Mine\n")


def test_fields_are_renamed_moved_typed_rewritten_and_deleted(studio, shop):
    window = books(studio(shop / "page-1.html"))
    window.click(".score")
    window.type_in("Name of score", "title")
    assert "already a field called title" in window.page.get_by_role("alert").inner_text()
    window.type_in("Name of score", "stars")
    window.press("Settings of stars")
    window.press("Move up")
    window.choose("Type", "number")
    assert list(window.table()) == ["stars", "title"]
    window.press("Delete")

    window.press("Settings of title")
    window.page.get_by_label("XPath").fill(".//p[")
    window.page.get_by_text("is not valid").wait_for()
    window.page.get_by_label("XPath").fill(".//p[@class='note']")
    window.page.get_by_text("2 values").wait_for()
    assert window.copy.locator("wrapsmith-marks .value").count() == 2
    window.key("Enter")
    assert window.table() == {"title": ["Staff pick", "Last copy"]}


def test_an_ambiguous_date_is_asked_about(studio):
    window = studio("<p class=date>03/04/2025</p>")
    window.click(".date")
    window.press("Settings of date")
    window.choose("Type", "date")
    window.press("2025-03-04")
    assert window.table() == {"date": ["2025-03-04"]}


def test_pages_and_wrappers_are_added_from_the_first_screen(studio, shop, serve, tmp_path):
    wrapsmith.learn(shop / "page-1.html", [{"title": "Dune"}, {"title": "Emma"}]).save(tmp_path / "books.toml")
    window, site = studio(), serve(shop)
    window.type_in("The page's address", f"{site}/nothing.html")
    assert "404" in window.page.get_by_role("alert").inner_text()
    window.type_in("The page's address", f"{site}/page-1.html")
    for button, file in (("Open a wrapper", tmp_path / "books.toml"), ("Choose saved pages", shop / "page-2.html")):
        window.press("Add page")
        with window.page.expect_file_chooser() as chooser:
            window.press(button)
        chooser.value.set_files(file)
        window.page.locator("dialog").wait_for(state="hidden")
    window.press("page-1.html: ok, 6 records")
    assert window.table() == {"title": TITLES}
    window.press("Add the next page")
    assert window.table()["title"][0] == "Dracula"


def test_a_list_is_taught_from_the_keyboard_and_every_control_has_a_name(studio):
    window = studio("<ul>" + "".join(f"<li><h2>{title}</h2><p>by {title[::-1]}</p></li>" for title in TITLES) + "</ul>")
    while window.page.evaluate("document.activeElement.id") != "viewport":
        window.key("Tab")
    window.key("ArrowDown", "Enter", "ArrowDown", "ArrowDown", "Enter")
    assert window.table() == {"title": TITLES}
    window.page.get_by_role("grid").focus()
    window.key("End")
    assert window.page.locator("[aria-selected=true]").inner_text() == "Kindred"

    window.press("Settings of title")
    roles = tuple(f"- {role}" for role in ("button", "textbox", "combobox", "checkbox", "link", "grid", "separator"))
    controls = [line.strip() for line in window.page.locator("body").aria_snapshot().splitlines()]
    controls = [line for line in controls if line.startswith(roles)]
    assert len(controls) > 20
    assert [line for line in controls if not line.split(" ", 2)[-1].startswith('"')] == []


def test_a_list_of_5000_rows_is_drawn_only_where_it_is_seen(studio):
    rows = "".join(f"<tr><td class=name>Part {n}<td class=sku>K-{n * 7}" for n in range(5000))
    window = studio(f"<table>{rows}</table>")
    window.click(".name", 0)
    window.click(".name", 1)
    assert window.page.locator("#summary h2").inner_text() == "5,000 records"
    window.page.get_by_role("grid").press("End")
    assert window.table()["name"][-1] == "Part 4999"
    assert len(window.table()["name"]) < 50
    window.copy.locator("wrapsmith-marks .value.selected").wait_for()
    assert window.copy.locator("wrapsmith-marks .value").count() < 200


def test_a_plain_page_opens_below_its_menus(studio):
    window = studio("<p>A menu</p>" * 200 + "<main><h1>Dune</h1></main>" + "<p>More</p>" * 100, plain=True)
    assert 0 < window.copy.locator("h1").evaluate("heading => heading.getBoundingClientRect().top") < 200
