"""What each action means, without a browser."""

import random
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith import WrapsmithError

BOOKS = [
    ("Dune", "Herbert", "£9.99"),
    ("Emma", "Austen", "£4.50"),
    ("Ulysses", "Joyce", "£7.00"),
    ("It", "King", "£3.10"),
]
TITLES, AUTHORS, PRICES = map(list, zip(*BOOKS, strict=True))
CARD = "<li class='{3}'><h2>{0}</h2><p class=author>{1}</p><p class=price>{2}</p>{4}</li>"
NEED = "<li><b class=amount>{} cups</b> <span class=name>{}</span></li>"
RECIPE = f"<h1>Soup</h1><p>Warm and quick.</p><ul>{''.join(map(NEED.format, '123', ['peas', 'stock', 'cream']))}</ul>"


def shelf(kinds=("book",) * 4, extras=("",) * 4):
    return f"<h1>Fiction</h1><ul>{''.join(map(CARD.format, TITLES, AUTHORS, PRICES, kinds, extras))}</ul>"


def listed(driver):
    driver.click("h2", 0)
    driver.click("h2", 1)
    return driver


LAYOUTS = {
    "cards": (shelf(), "h2", ".author"),
    "a bare table": (
        "<table>" + "".join(f"<tr><td>{t}<td>{a}" for t, a, _ in BOOKS) + "</table>",
        "td:first-child",
        "td:last-child",
    ),
    "nested": (
        "".join(f"<div class=hit><h3><a href=/{t}>{t}</a></h3><p><i>{a}</i></div>" for t, a, _ in BOOKS),
        "h3",
        "i",
    ),
    "terms": ("<dl>" + "".join(f"<dt>{t}<dd>{a}" for t, a, _ in BOOKS) + "</dl>", "dt", "dd"),
    "flat headings": ("<div>" + "".join(f"<h3>{t}</h3><p>{a}</p>" for t, a, _ in BOOKS) + "</div>", "h3", "p"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("clicks", ["t0 t1 a0", "t0 a0 t1", "t0 a0 a1", "t3 t1 a2", "t0 a1 t1", "t1 a3 t0"])
def test_a_list_is_found_whatever_the_order_of_the_clicks(driver, layout, clicks):
    html, titles, authors = LAYOUTS[layout]
    driver = driver(html)
    for kind, nth in clicks.split():
        driver.click(titles if kind == "t" else authors, int(nth))
    assert [list(row.values()) for row in driver.rows()] == [[title, author] for title, author, _ in BOOKS]


def test_a_list_is_found_from_typed_values(driver):
    driver = driver(shelf())
    driver.do("show", value="Dune", field=["name"])
    driver.do("show", value="Emma", field=["name"])
    driver.click(".price", 2)
    driver.do("show", value="Joyce")
    assert driver.rows()[3] == {"name": "It", "price": "£3.10", "author": "King"}


def test_a_value_that_is_not_there_changes_nothing(driver):
    driver = listed(driver(shelf()))
    before = driver.workspace.history
    with pytest.raises(WrapsmithError, match="nearest text there is 'Austen'"):
        driver.do("show", value="Austin", field=["author"])
    assert driver.workspace.history is before


def test_a_click_on_a_known_value_only_selects_it(driver):
    driver = listed(driver(shelf()))
    before = driver.workspace.history
    driver.click("h2", 3)
    assert (driver.workspace.history, driver.view["selected"]["row"]) == (before, 3)


def test_a_click_means_its_own_node_and_not_another_with_the_same_text(driver):
    page = "<p class=was>{}</p><p class=now>{}</p>"
    driver = driver(page.format("£5", "£5"), page.format("£9", "£7"))
    driver.click(".now")
    driver.turn_to(1)
    assert list(driver.rows()[0].values()) == ["£7"]


def test_a_label_names_the_field_and_is_no_part_of_its_value(driver):
    page = "<ul><li><b>Publisher:</b> {}<li><b>Stock code:</b> {}</ul>"
    driver = driver(page.format("Ace Books", "FB-1"), page.format("Penguin", "FB-2"))
    driver.click("li", 0)
    driver.click("li", 1)
    driver.turn_to(1)
    assert driver.rows() == [{"publisher": "Penguin", "stock_code": "FB-2"}]


def test_a_heading_above_the_list_joins_every_record(driver):
    driver = listed(driver(shelf()))
    driver.click("h1")
    assert [list(row.values()) for row in driver.rows()] == [[title, "Fiction"] for title in TITLES]


def test_a_repeat_inside_a_record_gives_several_values_and_can_be_switched_off(driver):
    driver = listed(driver(shelf(extras=[f"<p><a class=tag>a{n}</a> <a class=tag>b{n}</a></p>" for n in range(4)])))
    driver.click(".tag", 0)
    driver.click(".tag", 1)
    assert driver.column("tag")[3] == ["a3", "b3"]
    driver.do("several", field=["tag"], many=False)
    assert driver.column("tag")[3] == "a3"


def test_values_that_repeat_together_become_sub_records(driver):
    driver = driver(RECIPE)
    for selector, nth in (("h1", 0), (".amount", 0), (".name", 0), (".name", 1)):
        driver.click(selector, nth)
    [record] = driver.rows()
    assert record["title"] == "Soup"
    assert [list(item.values()) for item in record["items"]] == [
        ["1 cups", "peas"],
        ["2 cups", "stock"],
        ["3 cups", "cream"],
    ]


def test_a_field_is_moved_into_sub_records_and_out_again(driver):
    driver = driver(RECIPE)
    for selector, nth in (("h1", 0), (".name", 0), (".name", 1)):
        driver.click(selector, nth)
    driver.do("group", field=["name"], parent=["needs"])
    driver.click(".amount", 2)
    assert driver.rows()[0]["needs"][0] == {"name": "peas", "amount": "1 cups"}
    driver.do("group", field=["needs", "name"], parent=[])
    assert driver.rows()[0]["name"] == ["peas", "stock", "cream"]


def test_the_shape_can_be_switched_either_way(driver):
    driver = listed(driver(shelf()))
    driver.do("shape", is_list=False)
    assert driver.rows() == [{"title": TITLES}]
    driver.do("shape", is_list=True)
    assert driver.column("title") == TITLES


def opened(driver, html, text):
    Path("books.toml").write_text(f"format = 1\n[records]\nxpath = '//li'\n{text}")
    return driver(html, output=Path("books.toml"))


@pytest.fixture(params=["taught", "opened"])
def with_titles(request, driver):
    return lambda html: (
        listed(driver(html)) if request.param == "taught" else opened(driver, html, "[fields.title]\nxpath = 'h2'")
    )


def test_a_wrong_record_is_left_out_and_a_click_brings_it_back(with_titles):
    driver = with_titles(shelf(["book", "book", "book old", "book"]))
    driver.do("refuse", field=[], row=2)
    assert driver.column("title") == ["Dune", "Emma", "It"]
    driver.click("h2", 2)
    assert driver.column("title") == TITLES


def test_a_wrong_value_is_left_out(with_titles):
    notes = ["<p class=note>New</p>", "<p class=note>Signed</p>", "<p class='note ad'>Subscribe</p>", ""]
    driver = with_titles(shelf(extras=notes))
    driver.click(".note", 0)
    driver.click(".note", 1, field=["note"], row=1)
    driver.do("refuse", field=["note"], row=2, node=driver.node(".ad"))
    assert driver.column("note") == ["New", "Signed", None, None]


def test_a_type_a_name_and_an_order_outlive_relearning(with_titles):
    driver = with_titles(shelf())
    driver.click(".price")
    driver.do("convert", field=["price"], type="price")
    driver.do("rename", field=["price"], name=" cost ")
    driver.do("move", field=["cost"], by=-1)
    driver.click(".author")
    assert list(driver.rows()[1].items()) == [("cost", Decimal("4.50")), ("title", "Emma"), ("author", "Austen")]


def test_an_opened_field_can_take_several_values(driver):
    driver = opened(
        driver,
        shelf(extras=["<i>a</i><i>b</i>", "<i>c</i><i>d</i>", "<i>e</i><i>f</i>", ""]),
        "[fields.title]\nxpath = 'h2'\n[fields.tag]\nxpath = 'i'",
    )
    driver.do("several", field=["tag"], many=True)
    driver.click("i", 1)
    assert driver.column("tag")[2] == ["e", "f"]


def test_an_edited_xpath_outlives_more_teaching(driver):
    driver = listed(driver(shelf()))
    driver.do("rewrite", field=["title"], xpath="p[1]")
    driver.click(".price")
    assert driver.rows()[3] == {"title": "King", "price": "£3.10"}


def test_a_click_that_was_misunderstood_is_given_to_another_field(driver):
    driver = listed(driver(shelf(extras=["", "", "<b class=sale>£1.00</b>", ""])))
    driver.click(".price")
    driver.click(".sale")
    driver.do("reassign", field=driver.view["selected"]["field"], pick={"node": driver.node(".sale")}, to=["price"])
    assert [row["price"] for row in driver.rows()] == ["£9.99", "£4.50", "£1.00", "£3.10"]
    assert list(driver.rows()[0]) == ["title", "price"]


def test_an_unlike_second_value_starts_a_list_once_it_is_given_to_the_field(driver):
    driver = driver(shelf().replace("<h2>Dune</h2>", "<h1>Dune</h1>"))
    driver.click("li h1")
    driver.click("h2")
    driver.do("reassign", field=driver.view["selected"]["field"], pick={"node": driver.node("h2")}, to=["title"])
    assert driver.rows() == [{"title": title} for title in TITLES]


@pytest.mark.parametrize("answer", ["chosen", "rival"])
def test_an_answer_is_obeyed_and_not_asked_for_again(driver, answer):
    cells = ["<p><i>red</i></p>", "<p><i>green</i></p>", "<p><i>blue</i> <i>pink</i></p>", "<p><i>grey</i></p>"]
    driver = listed(driver(shelf(extras=cells)))
    driver.click("i")
    question = next(each for each in driver.view["questions"] if each["field"])
    driver.do("answer", question=driver.view["questions"].index(question), rival=answer == "rival")
    row = TITLES.index(question["about"])
    assert driver.rows()[row][question["field"][0]] == question[answer]
    assert question not in driver.view["questions"]


def test_a_wrapper_that_finds_no_record_is_retaught_by_clicks(driver):
    driver = opened(driver, shelf().replace("li", "div"), "[fields.name]\nxpath = 'h9'\n[fields.by]\nxpath = 'q'")
    assert driver.rows() == []
    driver.click("h2", 0, field=["name"])
    driver.click("h2", 1, field=["name"])
    driver.click(".author", 0, field=["by"])
    assert driver.rows()[3] == {"name": "It", "by": "King"}


def test_a_change_to_one_template_leaves_the_other_working(driver):
    other = "[[templates]]\nwhen = '//b'\n[templates.records]\nxpath = '//li'\n[templates.fields.title]\nxpath = 'b'"
    driver = opened(driver, shelf(), f"[fields.title]\nxpath = 'h2'\n[fields.by]\nxpath = 'p'\n{other}")
    driver.do("several", field=["title"], many=True)
    assert driver.workspace.state.wrapper.extract("<li><b>Beloved</b>") == [{"title": ["Beloved"], "by": None}]
    driver.do("delete", field=["title"])
    driver.workspace.save("books.toml", None, replace=False)
    assert wrapsmith.load("books.toml").extract(shelf())[0] == {"by": "Herbert"}


def test_closing_the_taught_page_keeps_the_wrapper(driver):
    driver = listed(driver(shelf(), shelf()))
    driver.do("close", sheet=driver.view["sheet"])
    driver.click(".author")
    assert driver.rows()[2] == {"title": "Ulysses", "author": "Joyce"}


@pytest.mark.parametrize("seed", range(12))
def test_any_actions_give_a_wrapper_that_loads_or_a_message_and_undo_goes_all_the_way_back(driver, seed):
    chance = random.Random(seed)
    driver = driver(shelf(extras=["<a href=/a><i>x</i></a><i>y 1</i>"] * 4), RECIPE if seed % 3 == 0 else shelf())
    start = driver.workspace.state
    for _ in range(25):
        field = list(chance.choice(driver.view["fields"])["path"]) if driver.view["fields"] else ["none"]
        node, row, flag = chance.randrange(4, 30), chance.randrange(4), chance.random() < 0.5
        action = chance.choice(
            [
                *[{"do": "show", "value": {"node": node}}] * 6,
                {"do": "show", "value": {"node": node}, "field": field, "row": row},
                {"do": "show", "value": chance.choice([*AUTHORS, "/a"]), "field": field, "row": row if flag else None},
                {"do": "reassign", "field": field, "pick": {"node": node}, "to": None},
                {"do": "reread", "field": field, "node": node, "reading": chance.choice(["wider", "link", "@class"])},
                {"do": "refuse", "field": field if flag else [], "row": row, "node": node},
                {"do": "answer", "question": 0, "rival": flag},
                {"do": "shape", "is_list": flag},
                {"do": "rename", "field": field, "name": chance.choice(["a.b", "title", "é"])},
                {"do": "delete", "field": field},
                {"do": "convert", "field": field, "type": chance.choice(["price", "html", "text"])},
                {"do": "several", "field": field, "many": flag},
                {"do": "group", "field": field, "parent": ["parts"] if flag else []},
                {"do": "rewrite", "field": field if flag else [], "xpath": chance.choice([".//p", "//li", "1"])},
                {"do": "examine"},
                {"do": "suggest", "number": 0 if flag else None},
                {"do": "trust", "field": field},
            ]
        )
        with suppress(WrapsmithError):
            driver.ask(**action)
            if driver.view["proposal"]:
                driver.ask("confirm", take=chance.choice(["all", "this", "none"]))
        if chance.random() < 0.1:
            driver.turn_to(int(flag))
        if wrapper := driver.workspace.state.wrapper:
            wrapper.save("any.toml")
            assert wrapsmith.load("any.toml") == wrapper
    while driver.view["canUndo"]:
        driver.do("undo")
    assert driver.workspace.state is start


@pytest.mark.parametrize("between", [" ", ", "])
def test_a_second_link_after_one_label_is_another_value(driver, between):
    tags = [["epic", "space", "war"], ["comedy"], ["modern", "long"], ["horror", "long"]]
    links = [between.join(f"<a href=/{tag}>{tag}</a>" for tag in own) for own in tags]
    driver = listed(driver(shelf(extras=[f"<div>Tags: {each}</div>" for each in links])))
    driver.click("div a", 0)
    driver.click("div a", 1)
    assert driver.column("tags") == tags


@pytest.mark.parametrize("label", ["<b>{}:</b>", "<b>{}</b>:", "<b>{}</b> :"])
def test_a_click_leaves_out_the_label_wherever_its_colon_is(driver, label):
    driver = driver(f"<ul><li>{label.format('Publisher')} Ace<li>{label.format('Format')} Paperback</ul>")
    driver.click("li", 0)
    driver.click("li", 1)
    assert driver.rows() == [{"publisher": "Ace", "format": "Paperback"}]


def test_a_click_on_a_price_leaves_out_the_one_that_is_struck_out(driver):
    driver = driver("<h1>Dune</h1><p class=cost><span><s>£9.99</s></span><br>£5.25</p>")
    driver.click("p")
    driver.click("s")
    assert driver.rows() == [{"price": "£5.25", "old_price": "£9.99"}]


def test_a_click_inside_a_value_that_is_too_wide_corrects_it(driver, tmp_path):
    offers = ["<b>£1</b>", "<b>£2</b>", "<i>Special price</i> <b>£3</b>", "<b>£4</b>"]
    driver = listed(driver(shelf(extras=[f"<div>{offer}</div>" for offer in offers])))
    driver.click("div b", 0)
    name = driver.view["fields"][-1]["path"][0]
    driver.do("rewrite", field=[name], xpath=".//div")
    driver.click("div b", 2)
    assert [list(row.values())[1:] for row in driver.rows()] == [["£1"], ["£2"], ["£3"], ["£4"]]


@pytest.mark.parametrize(("text", "name"), [("-20%", "discount"), ("11:43pm", "time"), ("412 pages, used", "pages")])
def test_a_value_s_wording_suggests_its_name(driver, text, name):
    driver = driver(f"<h1>Dune</h1><p class=secondrow>{text}</p>")
    driver.click("p")
    assert driver.rows() == [{name: text}]


def test_a_record_s_own_page_is_not_taught_into_its_list(driver, examples):
    driver = listed(driver(examples / "shop/page-1.html", examples / "shop/books/dune.html"))
    driver.turn_to(1)
    with pytest.raises(WrapsmithError, match="a wrapper of its own"):
        driver.click("td", 2)


def test_a_click_mends_a_field_of_that_name_that_finds_nothing(driver, tmp_path):
    (tmp_path / "w.toml").write_text(
        'format = 1\nrecords.xpath = "//li"\nfields.title.xpath = "h2"\nfields.price.xpath = "em"\n'
    )
    driver = driver(shelf(), output=tmp_path / "w.toml")
    driver.click(".price")
    assert driver.rows() == [{"title": title, "price": price} for title, _, price in BOOKS]
