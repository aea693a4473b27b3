"""What `learn` takes beside examples: more pages, methods, types and a wrapper to update. And what it asks."""

import datetime
import gc
from decimal import Decimal

import pytest
from bookshop import BOOKS, SEEN, SITE, UNSEEN, assert_gives, detail, fill, listing, page, values

import wrapsmith

ENTRY = '<div class="entry"><h3><a href="{path}">{title}</a></h3><i>{author}</i><b class="price">{price}</b></div>'
OLD = '<div class="old"><h1>{title}</h1><table><tr><th>Price</th><td>{price}</td></tr></table></div>'
NEW = (
    '<section id="new"><p class="name">{title}</p>'
    '<footer><em>{author}</em><span class="cost">{price}</span></footer></section>'
)


def taught(template, fields, number):
    return detail(template, BOOKS[number]), values(fields, BOOKS)[number]


def test_each_of_two_templates_gets_its_own_rules(tmp_path):
    wrapsmith.learn(*taught(OLD, "title price", 0), more=[taught(NEW, "title price", 1)]).save(tmp_path / "w.toml")
    for template in (OLD, NEW):
        assert_gives(
            wrapsmith.load(tmp_path / "w.toml"), detail(template, UNSEEN[0]), values("title price", UNSEEN[:1])
        )


def test_a_field_that_one_template_lacks_is_none_there():
    wrapper = wrapsmith.learn(*taught(OLD, "title price", 0), more=[taught(NEW, "title price author", 1)])
    [record] = values("title price author", UNSEEN[:1])
    assert_gives(wrapper, detail(NEW, UNSEEN[0]), [record])
    assert_gives(wrapper, detail(OLD, UNSEEN[0]), [record | {"author": None}])


def test_a_list_that_is_shown_as_cards_or_as_a_table():
    row, table = "<tr><td>{price}</td><td>{title}</td></tr>", "<table><tr><th>Price</th><th>Title</th></tr>@</table>"
    examples = values("title price", SEEN[:2])
    wrapper = wrapsmith.learn(listing(ENTRY, SEEN), examples, more=[(listing(row, SEEN, table), examples)])
    assert_gives(wrapper, listing(ENTRY, UNSEEN), values("title price", UNSEEN))
    assert_gives(wrapper, listing(row, UNSEEN, table), values("title price", UNSEEN))


def test_a_field_may_be_taught_on_another_page_of_the_list():
    row = "<li><b>{title}</b>[[<em>{note}</em>]]</li>"
    plain = [book for book in SEEN if not book["note"]]
    more = [(listing(row, SEEN[2:]), values("title note", SEEN[2:3]))]
    wrapper = wrapsmith.learn(listing(row, plain), values("title", plain), more=more)
    assert_gives(wrapper, listing(row, UNSEEN), values("title note", UNSEEN))


def test_a_sample_that_is_an_error_page_does_no_harm():
    wrapper = wrapsmith.learn(*taught(OLD, "title price", 0), samples=["<h1>404 Not Found</h1>", detail(OLD, BOOKS[1])])
    assert_gives(wrapper, detail(OLD, UNSEEN[0]), values("title price", UNSEEN[:1]))


@pytest.mark.parametrize("method", ["align", "absolute", "anchored"])
def test_each_method_of_the_papers_learns_one_locator_for_each_field(method):
    of_list = wrapsmith.learn(listing(ENTRY, SEEN), values("title link price", SEEN[:2]), method=method)
    of_page = wrapsmith.learn(*taught(OLD, "title price", 0), method=method)
    assert_gives(of_list, listing(ENTRY, UNSEEN), values("title link price", UNSEEN))
    assert_gives(of_page, detail(OLD, UNSEEN[0]), values("title price", UNSEEN[:1]))
    assert "backups" not in of_list.to_toml() + of_page.to_toml()


@pytest.mark.parametrize("method", ["align", "absolute", "anchored"])
def test_a_papers_method_reads_json_only_for_what_the_markup_lacks(method):
    def book(stated, shown, code):
        data = f'<script type="application/ld+json">{{"@type": "Book", "name": "{stated}", "sku": "{code}"}}</script>'
        return page(f"{data}<div><div>{shown}</div><div>In stock</div></div>")

    wrapper = wrapsmith.learn(book("Dune", "Dune", "A-77"), {"name": "Dune", "sku": "A-77"}, method=method)
    assert wrapper.check(book("Emma (1815)", "Emma", "B-12")).records == [{"name": "Emma", "sku": "B-12"}]


@pytest.mark.parametrize(("method", "price"), [("absolute", None), ("anchored", "£7.95"), ("robust", "£7.95")])
def test_an_anchor_survives_a_move_that_breaks_an_absolute_path(method, price):
    wrapper = wrapsmith.learn(*taught(OLD, "price", 0), method=method)
    assert wrapper.check(detail(f"<section>{OLD}</section>", UNSEEN[0])).records == [{"price": price}]


def column(*texts):
    return page(
        "<ul>" + "".join(f"<li><b>Row {'abcdef'[n]}</b><i>{text}</i></li>" for n, text in enumerate(texts)) + "</ul>"
    )


@pytest.mark.parametrize(
    ("type", "seen", "example", "unseen", "value"),
    [
        ("integer", ["1,145 points", "12 points"], "1,145 points", "2,300 points", 2300),
        ("integer", ["1,145 points", "12 points"], 1145, "2,300 points", 2300),
        ("price", ["1.299 €", "9,99 €"], "1.299 €", "2.450 €", Decimal(2450)),
        ("price", ["1.299 €", "2.100 €"], "1299", "2.450 €", Decimal(2450)),
        ("price", ["$1,299.00", "$5.00"], Decimal("1299.00"), "-$4.50", Decimal("-4.50")),
        ("price:,", ["1.299 €", "2.100 €"], "1.299 €", "2.450 €", Decimal(2450)),
        ("number", ["−3.5 °C", "4.25 °C"], -3.5, "−0.75 °C", Decimal("-0.75")),
        ("date", ["03/04/2025", "25/04/2025"], "03/04/2025", "01/02/2026", datetime.date(2026, 2, 1)),
        ("date", ["03/04/2025", "05/04/2025"], "2025-03-04", "01/02/2026", datetime.date(2026, 1, 2)),
        ("date", ["3 April 2025", "9 May 2025"], datetime.date(2025, 4, 3), "1 June 2026", datetime.date(2026, 6, 1)),
        (
            "datetime",
            ["2025-04-03 09:30"] * 2,
            "2025-04-03 09:30",
            "2026-01-02 17:05",
            datetime.datetime(2026, 1, 2, 17, 5),
        ),
        ("url", ["/a.pdf", "/b.pdf"], "/a.pdf", "/c.pdf", f"{SITE}/c.pdf"),
        ("lines", ["1 Mill Lane<br>York", "2 Quay<br>Hull"], "1 Mill Lane York", "3 Row<br>Ely", "3 Row\nEly"),
    ],
)
def test_a_type_and_its_format_are_learned_and_saved(type, seen, example, unseen, value, tmp_path):
    examples = [{"name": "Row a", "value": example}, {"name": "Row b"}]
    wrapsmith.learn(column(*seen), examples, types={"value": type}).save(tmp_path / "w.toml")
    assert_gives(wrapsmith.load(tmp_path / "w.toml"), column(unseen), [{"name": "Row a", "value": value}])


def test_a_format_that_the_page_cannot_settle_is_settled_by_a_sample():
    lesson = column("03/04/2025", "05/04/2025"), [{"day": "03/04/2025"}, {"day": "05/04/2025"}]
    with pytest.raises(wrapsmith.WrapsmithError, match="%d/%m/%Y"):
        wrapsmith.learn(*lesson, types={"day": "date"})
    wrapper = wrapsmith.learn(*lesson, types={"day": "date"}, samples=[column("04/28/2025")])
    assert wrapper.extract(column("01/02/2026")) == [{"day": datetime.date(2026, 1, 2)}]


def test_a_value_that_will_not_convert_is_none_and_suspect():
    wrapper = wrapsmith.learn(column("$5.00", "$6.50"), [{"cost": "$5.00"}, {"cost": "$6.50"}], types={"cost": "price"})
    report = wrapper.check(column("$7.25", "2 for $10"))
    assert (report.records, report.suspects) == ([{"cost": Decimal("7.25")}, {"cost": None}], [[], ["cost"]])
    assert "2 for $10" in report.fields["cost"].reason


def test_a_block_is_taught_by_its_first_and_last_words():
    block = '<div class="review"><h2>On {title}</h2><p>{blurb}</p><p>Reviewed in {year}</p></div>'
    template = f"<h1>Reviews</h1>{block}<p>Comments are closed.</p>"
    example = {"review": "On The Salt Road ... Reviewed in 1998"}
    wrapper = wrapsmith.learn(detail(template, BOOKS[0]), example, types={"review": "html"})
    assert_gives(wrapper, detail(template, UNSEEN[0]), [{"review": fill(block, UNSEEN[0])}])


def test_a_plain_list_raises_no_question():
    assert wrapsmith.learn(listing(ENTRY, SEEN), values("title link author price", SEEN[:2])).questions == []


@pytest.fixture
def edited(tmp_path):
    path = tmp_path / "w.toml"
    path.write_text(
        "# Weekly prices\nformat = 1\n\n[records]\nxpath = '//div[h3]'\n\n"
        "[fields.title]  # by hand\nxpath = 'h3/a'\n\n[fields.price]\nxpath = 'i'\n"
    )
    return wrapsmith.load(path)


def test_one_value_adds_a_field_to_a_list(edited):
    before = edited.to_toml()
    wrapper = wrapsmith.learn(listing(ENTRY, SEEN), {"link": SEEN[3]["link"]}, update=edited)
    assert_gives(wrapper, listing(ENTRY, UNSEEN), values("title price=author link", UNSEEN))
    assert wrapper.to_toml().startswith(before)
    assert edited.to_toml() == before


def test_corrected_rows_reteach_only_the_field_that_differs(edited):
    wrapper = wrapsmith.learn(listing(ENTRY, SEEN), values("title price", SEEN), update=edited)
    assert_gives(wrapper, listing(ENTRY, UNSEEN), values("title price", UNSEEN))
    assert wrapper.to_toml().startswith(edited.to_toml().partition("[fields.price]")[0])


def test_rows_that_the_wrapper_gives_already_change_nothing(edited):
    seen = listing(ENTRY, SEEN)
    assert wrapsmith.learn(seen, edited.extract(seen), update=edited).to_toml() == edited.to_toml()


def test_a_retaught_field_keeps_its_type():
    row = "<li><h3>{title}</h3><b>{pages}</b><i>{year}</i></li>"
    wrapper = wrapsmith.learn(listing(row, SEEN), values("title year=pages", SEEN[:2]), types={"year": "integer"})
    wrapper = wrapsmith.learn(listing(row, SEEN), {"year": "1998"}, update=wrapper)
    assert wrapper.extract(listing(row, UNSEEN))[0] == {"title": "Under the Ice", "year": 2010}


def test_a_second_price_beside_the_first_raises_a_question():
    row = "<li><h3>{title}</h3><p><b>{price}</b>[[ <b>{sale}</b>]]</p></li>"
    books = [BOOKS[number] for number in (0, 2, 3, 5)]
    (question,) = wrapsmith.learn(listing(row, books, "<ul>@</ul>"), values("title price", books[:2])).questions
    assert (question.field, question.record) == ("price", {"title": "Harbour Lights"})
    assert {question.chosen, question.rival} == {"£15.75", "£11.40"}


def test_a_field_that_few_records_have_but_the_examples_raises_a_question():
    def row(book):
        return fill("<li><h3>{title}</h3>" + ("<i>{author}</i>" if book in SEEN[:2] else "") + "</li>", book)

    wrapper = wrapsmith.learn(listing(row, BOOKS, "<ul>@</ul>"), values("title author", SEEN[:2]))
    assert len(wrapper.extract(listing(row, BOOKS, "<ul>@</ul>"))) == len(BOOKS)
    (question,) = (each for each in wrapper.questions if each.field)
    assert (question.field, question.chosen, question.rival) == ("author", None, None)


def test_a_first_example_that_leaves_a_field_out_does_not_reorder_the_columns():
    first, second = values("title author price", SEEN[:2])
    del first["author"]
    shelf = listing(ENTRY, SEEN)
    assert list(wrapsmith.learn(shelf, [first, second]).extract(shelf)[0]) == ["title", "author", "price"]


def test_learning_leaves_the_garbage_collector_as_it_was():
    before = gc.get_threshold()
    with pytest.raises(wrapsmith.WrapsmithError):
        wrapsmith.learn(listing(ENTRY, SEEN), {"title": "Not on the page"})
    assert gc.get_threshold() == before
