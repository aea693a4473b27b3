"""A correction changes what was touched, asks about the rest, and leaves no doubt unshown."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from studio.untidy import FLATS, lettings, opinions

import wrapsmith
from wrapsmith import WrapsmithError

SIX = {"title": "h2 a", "author": ".author", "price": ".price", "score": ".score", "note": ".note"}


@pytest.fixture
def flats(driver, tmp_path):
    driver = driver(lettings(tmp_path / "site") / "list-1.html")
    driver.click("h3 a", 0)
    driver.click("h3 a", 1)
    if len(driver.rows()) == 7:
        driver.do("refuse", field=[], row=4)
    return driver


def status(driver):
    return next(each["status"] for each in driver.view["sheets"] if each["id"] == driver.view["sheet"])


def cards(kinds):
    return "<ul>" + "".join(
        f"<li class='b {k}'><h2>Book {n}</h2><p class='{k}'>£{n}.50</p>" for n, k in enumerate(kinds)
    )


def test_a_change_to_other_rows_waits_and_can_be_refused_confined_or_taken(driver):
    driver = driver(cards(["", "", "old", "", "old", "", "old"]))
    driver.click("h2", 0)
    driver.click("h2", 1)
    everything = driver.column("title")
    for take, gone in (("none", []), ("this", [2]), ("all", [2, 4, 6])):
        driver.ask("refuse", field=[], row=2)
        assert (driver.view["proposal"]["counts"], driver.column("title")) == ({"removed": 2}, everything)
        driver.ask("confirm", take=take)
        assert driver.column("title") == [title for n, title in enumerate(everything) if n not in gone]
        if gone:
            driver.do("undo")


def test_not_this_empties_one_cell_or_asks(driver, examples):
    driver = driver(examples / "shop/page-1.html")
    for selector, nth in (("h2 a", 0), ("h2 a", 1), (".price", 0)):
        driver.click(selector, nth)
    prices = driver.column("price")
    driver.ask("refuse", field=["price"], row=3, node=driver.view["rows"][3]["cells"][1].picks[0].node)
    if driver.view["proposal"]:
        driver.ask("confirm", take="this")
    assert driver.column("price") == [*prices[:3], None, *prices[4:]]


def test_a_reopened_list_loses_only_the_row_that_is_no_record(driver):
    first = driver(opinions())
    first.click("font a", 0)
    first.click("font a", 1)
    first.workspace.save("court.toml", None, replace=False)
    again = driver(opinions(), output=Path("court.toml"))
    again.click("td:has(font) + td", 0)
    rows = again.rows()
    again.ask("refuse", field=[], row=4)
    assert (len(rows), again.rows()) == (8, rows[:4] + rows[5:])


def test_a_new_field_leaves_the_other_rules_as_they_were(flats):
    before = flats.workspace.state.spec
    flats.ask("show", value={"node": flats.node(".cost b")})
    after = flats.workspace.state.spec
    assert (after.records, after.fields["title"]) == (before.records, before.fields["title"])
    assert list(flats.rows()[2].values()) == [FLATS[2]["title"], FLATS[2]["price"]]


@pytest.mark.parametrize("name", ["postcode", "district"])
def test_a_drag_is_read_from_that_line_in_every_record(flats, name):
    flats.click(".place", 0, text=FLATS[0][name], field=[name])
    assert flats.column(name) == [flat[name] for flat in FLATS[:6]]


def test_a_link_beside_several_values_has_one_for_each_and_a_regrouped_field_keeps_them(flats):
    flats.click(".tag", 1)
    flats.click(".tag", 2)
    name, tags = flats.view["fields"][-1]["path"][0], [list(row.values())[-1] for row in flats.rows()]
    flats.do("reread", field=[name], node=flats.node(".tag", 2), reading="link", as_new=True)
    assert [list(row.values())[-1] for row in flats.rows()] == [[f"/tag/{each}" for each in own] for own in tags]
    flats.ask("group", field=[name], parent=["labels"])
    assert [[each[name] for each in own] for own in flats.column("labels")] == tags


def days():
    show = "<li><time>{}:30</time> <b class=name>Show {}</b></li>"
    day = "<section><h2>Day {}</h2><ul>{}</ul></section>"
    return "".join(day.format(d, "".join(show.format(n + 6, f"{d}{n}") for n in range(3))) for d in range(4))


@pytest.mark.parametrize("is_flat", [False, True])
def test_sub_records_are_found_from_the_top_down(driver, is_flat):
    flat = re.sub(r"<b .*?</b>", r"<h3>\g<0></h3>", re.sub("</?section>", "", days()))
    driver = driver(flat if is_flat else days())
    for selector, nth in (("h2", 0), ("time", 0), ("b", 0), ("time", 1), ("h2", 1)):
        driver.click(selector, nth)
    assert [[each["name"] for each in day] for day in driver.column("items")][3] == ["Show 30", "Show 31", "Show 32"]


def test_one_value_that_is_put_into_sub_records_finds_those_like_it_and_keeps_its_type(driver):
    driver = driver(days())
    for selector, nth in (("h2", 0), ("h2", 1), ("b", 0), ("time", 0)):
        driver.click(selector, nth)
    driver.do("convert", field=["name"], type="integer")
    driver.do("group", field=["name"], parent=["shows"])
    driver.do("group", field=["time"], parent=["shows"])
    assert driver.column("shows")[2] == [{"name": 20 + n, "time": f"{6 + n}:30"} for n in range(3)]


def test_a_value_from_outside_the_list_is_in_doubt_if_the_records_have_their_own(driver):
    items = "".join(f"<li><a href=/{n}>Story {n}</a><p class=source>Paper {n}</p>" for n in range(5))
    driver = driver(
        f"<p id=name>News</p><div><div class=top><b>Our pick</b><p class=source>Gazette</p></div><ul>{items}</ul></div>"
    )
    for selector, nth in (("a", 0), ("a", 1), ("#name", 0), (".source", 0)):
        driver.click(selector, nth)
    assert ["share" in (each["doubt"] or "") for each in driver.view["fields"]] == [False, False, True]
    driver.do("undo")
    driver.click(".source", 1)
    assert (driver.column("source"), status(driver)) == ([f"Paper {n}" for n in range(5)], "ok")


def test_a_field_that_fills_few_rows_is_in_doubt_until_it_is_trusted(flats):
    flats.click("s")
    field = flats.view["fields"][-1]
    while flats.view["questions"]:
        flats.do("answer", question=0, rival=False)
    if flats.view["fields"][-1]["doubt"]:
        assert status(flats) == "doubted"
        flats.do("trust", field=field["path"])
    assert (bool(field["doubt"]), flats.view["fields"][-1]["doubt"]) == (True, None)


def test_every_key_of_a_rule_is_edited_and_an_old_cut_does_not_spoil_a_new_xpath(flats):
    flats.click(".cost b", field=["x"])
    flats.do("rewrite", field=["x"], xpath="p[1]", keys='after = "("\nbefore = " km"\ntype = "integer"')
    assert (flats.column("x"), flats.view["fields"][1]["keys"].count("\n")) == (list(range(6)), 2)
    flats.do("rewrite", field=["x"], xpath="p.cost > b")
    assert flats.column("x")[:2] == [640, 675]
    flats.do("rewrite", field=["x"], xpath="//b", keys="")
    assert "Start it with a dot" in flats.view["fields"][1]["doubt"]
    for keys, message in (("befor = 1", "unknown key"), ("=", "one key to a line"), ("shape = 5", "shape")):
        with pytest.raises(WrapsmithError, match=message):
            flats.do("rewrite", field=["x"], xpath=".", keys=keys)


@pytest.fixture
def redesigned(driver, examples):
    first = driver(examples / "shop/page-1.html")
    first.click("h2 a", 0, field=["title"])
    first.click("h2 a", 1)
    for name, selector in list(SIX.items())[1:]:
        first.click(selector, field=[name])
    first.workspace.save("books.toml", None, replace=False)
    return driver(examples / "shop-redesigned/page-1.html", output=Path("books.toml"))


def offers(driver):
    return [each["field"] for each in driver.view["repairs"]]


def test_a_correction_or_a_new_name_during_a_repair_leaves_the_other_repairs_on_offer(redesigned, examples):
    driver, page = redesigned, examples / "shop-redesigned/page-1.html"
    with pytest.raises(WrapsmithError, match="their repair"):
        driver.do("show", value="Dune")
    driver.do("decide", repairs=["_records"], accept=True)
    waiting = [name for name in offers(driver) if name != "price"]
    driver.do("show", value="£8.49", field=["price"], row=0)
    driver.do("rename", field=["score"], name="stars")
    assert "score" in waiting
    assert offers(driver) == ["stars" if name == "score" else name for name in waiting]
    assert "Still not repaired" in driver.workspace.save("books.toml", None, replace=False)["message"]
    assert wrapsmith.load("books.toml").check(page).status != "ok"
    driver.do("decide", repairs=offers(driver), accept=True)
    report = driver.workspace.state.wrapper.check(page)
    assert (report.status, report.records[0]["price"], all(driver.column("stars"))) == ("ok", "£8.49", True)


def test_a_refused_repair_leaves_only_its_own_field_in_doubt(redesigned):
    redesigned.do("decide", repairs=[name for name in offers(redesigned) if name != "score"], accept=True)
    redesigned.do("decide", repairs=["score"], accept=False)
    doubted = [each["path"] for each in redesigned.view["fields"] if each["doubt"] or each["suspect"]]
    assert (doubted, status(redesigned) != "ok") == ([("score",)], True)
    redesigned.do("examine")
    assert offers(redesigned) == ["score"]


def test_a_rare_field_that_a_redesign_emptied_is_in_doubt_after_the_repairs(driver, examples):
    driver(examples / "shop/page-1.html", suggests=True).workspace.save("books.toml", None, replace=False)
    driver = driver(examples / "shop-redesigned/page-1.html", output=Path("books.toml"))
    driver.do("decide", repairs=offers(driver), accept=True)
    assert ([each["path"] for each in driver.view["fields"] if each["doubt"]], status(driver)) == (
        [("old_price",)],
        "doubted",
    )
    driver.click("del", field=["old_price"], row=0)
    assert driver.column("old_price") == ["£9.99", *[None] * 5]


def test_another_wrapper_is_not_saved_over_the_first(flats):
    workspace = flats.workspace
    workspace.save("first.toml", None, replace=False)
    assert workspace.open_wrapper("b.toml", b"format = 1\nfields.a.xpath = '//h1'", None)["output"] is None
    with pytest.raises(WrapsmithError, match="already exists"):
        workspace.save("first.toml", None, replace=False)
    flats.do("undo")
    assert (flats.view["output"], flats.view["isUnsaved"]) == ("first.toml", False)


def test_saved_examples_teach_the_same_rows_on_the_command_line(flats, run, tmp_path):
    flats.click(".place", 0, text=FLATS[0]["postcode"], field=["postcode"])
    flats.do("convert", field=["postcode"], type="integer")
    flats.workspace.add_page(
        flats.workspace.loader.uploaded("é 2.html", (tmp_path / "site/list-2.html").read_bytes(), "")
    )
    command = flats.workspace.save("flats.toml", None, replace=False, examples=True)["learnCommand"]
    assert run(*shlex.split(command)[1:]).returncode == 0
    assert wrapsmith.load("flats-relearned.toml").extract(tmp_path / "site/list-1.html") == flats.rows()
    assert json.loads(Path("flats-examples.json").read_text())[0]["postcode"] == FLATS[0]["postcode"]


def test_work_is_offered_again_unless_its_studio_is_open_and_can_be_taught_further(flats, driver, tmp_path):
    rows = flats.rows()
    assert driver().view["drafts"] == []
    flats.workspace.drafts.close()
    (tmp_path / "site/list-1.html").unlink()
    again = driver()
    [draft] = again.view["drafts"]
    again.view = again.workspace.resume(draft["name"])
    assert (draft["isUnsaved"], again.rows(), again.view["fields"]) == (True, rows, flats.view["fields"])
    again.click(".cost b")
    assert list(again.rows()[5].values()) == [FLATS[5]["title"], FLATS[5]["price"]]


def test_work_that_cannot_be_kept_goes_on_with_a_warning(driver):
    Path(".wrapsmith-studio").write_text("in the way")
    driver = driver("<h1>Dune</h1>")
    driver.click("h1")
    assert (driver.rows(), "cannot be kept" in driver.view["draftProblem"]) == ([{"title": "Dune"}], True)


def test_a_saved_wrapper_that_is_opened_with_a_browser_is_marked_as_changed(driver):
    Path("w.toml").write_text("format = 1\nfields.a.xpath = '//h1'")
    assert not driver("<h1>Dune</h1>", output=Path("w.toml")).view["isUnsaved"]
    assert driver("<h1>Dune</h1>", output=Path("w.toml"), render=True).view["isUnsaved"]


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", b"a,b\n1,2\n"), ("a.txt", b"Dear sir"), ("a.html", b"%PDF-1.4 <<>>")]
)
def test_a_file_of_another_kind_is_no_page(driver, name, content):
    with pytest.raises(WrapsmithError, match="not HTML"):
        driver().workspace.loader.uploaded(name, content, "")


def test_a_correction_goes_to_the_row_that_was_clicked_though_another_has_that_text(driver):
    names = ["Ajax", "Roma", "Lyon", "Ajax<i> live</i>", "Porto"]
    driver = driver("".join(f"<div class=game><h4>{n}:00</h4><h5>{name}</h5></div>" for n, name in enumerate(names)))
    for selector, nth in (("h4", 0), ("h4", 1), ("h5", 1)):
        driver.click(selector, nth)
    name = driver.view["fields"][1]["path"][0]
    driver.click("h5", 3, text="Ajax", field=[name], row=3)
    assert driver.column(name) == ["Ajax", "Roma", "Lyon", "Ajax", "Porto"]


FACT = "<div class=row><div class=col>{}</div><div class='col bold'>{}</div></div>"
ALIKE = {
    "labels": lambda n: f"<div class=box>{FACT.format('Docket', f'19-P-{n}')}{FACT.format('Filed', f'1{n} May')}</div>",
    "columns": lambda n: f"<tr><td><b class=bold>19-P-{n}</b><td><b class=bold>1{n} May</b>",
}


@pytest.mark.parametrize("told_by", ALIKE)
def test_values_of_one_record_that_look_alike_are_two_fields(driver, told_by):
    records = "".join(map(ALIKE[told_by], range(6)))
    driver = driver(f"<table>{records}</table>" if told_by == "columns" else f"<main>{records}</main>")
    for nth in (0, 2, 1):
        driver.click(".bold", nth)
    assert [list(row.values()) for row in driver.rows()] == [[f"19-P-{n}", f"1{n} May"] for n in range(6)]


def test_the_words_after_a_number_are_read_from_their_line_and_not_from_an_image(driver):
    card = "<li><h3>{title}</h3><img alt='Flat - {district} view'><p>{postcode} {district}\n  (3 km)</p>"
    driver = driver("<ul>" + "".join(card.format(**flat) for flat in FLATS[:6]))
    for selector, nth, text in (("h3", 0, None), ("h3", 1, None), ("p", 0, FLATS[0]["district"])):
        driver.click(selector, nth, text)
    assert [list(row.values())[1] for row in driver.rows()] == [flat["district"] for flat in FLATS[:6]]
    assert "alt" not in driver.view["fields"][1]["xpath"]


def test_work_that_the_first_release_of_its_format_kept_is_opened(driver):
    shutil.copytree(Path(__file__).with_name("kept-1"), ".wrapsmith-studio/earlier")
    driver = driver()
    driver.view = driver.workspace.resume("earlier")
    driver.click("p")
    assert [list(row.values()) for row in driver.rows()] == [[f"Book {n}", f"£{n}.50"] for n in (0, 1, 3)]
