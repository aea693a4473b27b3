"""Pages that must be told apart."""

import pytest
import tomlkit
from bookshop import UNSEEN, assert_gives, detail, listing, page, values
from changing_shop import CARD, CARD_FIELDS, CARDS, FACT_FIELDS, FACTS, WALLS, of_cards, of_facts

import wrapsmith


def test_a_page_as_learned_is_ok():
    report = of_facts().check(detail(FACTS, UNSEEN[1]))
    assert {report.status, *(field.status for field in report.fields.values())} == {"ok"}
    assert report.suspects == [[]]


def test_an_absent_optional_field_is_missing_and_never_its_neighbour():
    report = of_facts().check(detail(FACTS, UNSEEN[0]))
    assert report.records == values(FACT_FIELDS, UNSEEN[:1])
    assert (report.status, report.fields["note"].status) == ("ok", "missing")


def test_a_field_of_a_list_is_missing_only_if_no_record_has_it():
    plain = [book for book in UNSEEN if not book["note"]]
    assert of_cards().check(listing(CARD, UNSEEN, CARDS)).fields["note"].status == "ok"
    assert of_cards().check(listing(CARD, plain, CARDS)).fields["note"].status == "missing"


@pytest.mark.parametrize("frame", [CARDS, "<p>No results for “zzz”.</p>", CARDS + "<p>Nothing found.</p>"])
def test_a_search_with_no_results_is_an_empty_list(frame):
    empty = listing(CARD, [], frame)
    assert (of_cards().extract(empty), of_cards().check(empty).status) == ([], "missing")


@pytest.mark.parametrize(
    "xpath", ["//main//tbody/tr", "//tbody//tr", "/tr", "//tr | //ol//dd", "(//main//tr)[position() > 1]", "id('x')/tr"]
)
def test_an_empty_list_however_its_records_are_spelt(written, xpath):
    text = tomlkit.parse(of_cards().to_toml())
    text["records"]["xpath"] = xpath
    report = written(tomlkit.dumps(text)).check(listing(CARD, [], "<p>No results for “zzz”.</p>"))
    assert (report.records, report.status) == ([], "missing")


def test_a_notice_of_no_results_inside_the_list_is_no_record():
    report = of_cards().check(listing(CARD, [], '<ul id="results"><li class="empty">No books found.</li></ul>'))
    assert (report.records, report.status) == ([], "missing")


@pytest.mark.parametrize("wrapper", [of_cards, of_facts])
@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_is_suspect(wrapper, wall):
    with pytest.warns(wrapsmith.SuspectWarning):
        wrapper().extract(WALLS[wall])
    assert {field.status for field in wrapper().check(WALLS[wall]).fields.values()} == {"suspect"}


@pytest.mark.parametrize("wrapper", [of_cards, of_facts])
@pytest.mark.parametrize("heading", ["Sign in", "Page not found", "Bitte anmelden", "Members only"])
def test_a_wall_inside_the_frame_of_the_site_is_suspect(wrapper, heading):
    assert (
        wrapper().check(page(f'<h1 class="title">{heading}</h1><form><input type="password"></form>')).status
        == "suspect"
    )


@pytest.mark.parametrize("share", [0.55, 0.7, 0.8])
def test_a_page_that_is_cut_off_is_suspect(share):
    for wrapper, whole in ((of_cards(), listing(CARD, UNSEEN, CARDS)), (of_facts(), detail(FACTS, UNSEEN[1]))):
        assert wrapper.check(whole.html[: int(len(whole.html) * share)]).status == "suspect"


@pytest.mark.parametrize("wrapper", [of_cards, of_facts])
def test_every_value_from_another_site_is_suspect(wrapper):
    item = '<li><h3 class="title"><a href="/p">Kettle</a></h3><span class="price">£20.00</span></li>'
    html = f'<html><body><h1 class="title">Kitchen things</h1><ul>{item * 3}</ul></body></html>'
    report = wrapper().check(wrapsmith.Page(html, url="https://kitchen.example/"))
    assert report.status == "suspect"
    for record, doubted in zip(report.records, report.suspects, strict=True):
        assert {name for name, value in record.items() if value} <= set(doubted)


def test_a_value_of_an_odd_shape_is_given_and_flagged():
    books = [UNSEEN[0], UNSEEN[1] | {"price": "Add to basket"}, *UNSEEN[2:]]
    report = of_cards().check(listing(CARD, books, CARDS))
    assert report.records == values(CARD_FIELDS, books)
    assert report.suspects[:3] == [[], ["price"], []]
    assert "Add to basket" in report.fields["price"].reason


def test_a_longer_number_or_text_is_not_odd():
    book = UNSEEN[1] | {"price": "£12,345.00", "pages": "12000", "title": "A Very Long Title " * 5 + "Indeed"}
    assert_gives(of_facts(), detail(FACTS, book), values(FACT_FIELDS, [book]))


def test_a_reason_names_the_label_that_is_gone():
    report = of_facts().check(detail(FACTS.replace("<th>Year", "<th>Published"), UNSEEN[1]))
    assert report.fields["year"].status != "ok"
    assert "Year" in report.fields["year"].reason


@pytest.mark.parametrize(
    ("taught", "later"),
    [("Catch 22", "Emma"), ("Emma", "3%"), ("555 0100", "(555) 0100 ext. 12"), ("12 May 2020", "?")],
)
def test_a_value_in_its_own_place_may_vary_in_shape(taught, later):
    wrapper = wrapsmith.learn(detail(FACTS, UNSEEN[1] | {"author": taught}), {"author": taught})
    assert_gives(wrapper, detail(FACTS, UNSEEN[2] | {"author": later}), [{"author": later}])


def test_words_in_place_of_a_price_are_flagged_on_a_detail_page():
    assert of_facts().check(detail(FACTS, UNSEEN[1] | {"price": "Sold out"})).suspects == [["price"]]


def test_a_page_from_a_web_archive_is_of_the_site_that_it_shows():
    taught = detail(FACTS, UNSEEN[1])
    archived = wrapsmith.Page(taught.html, "https://archive.example/web/20200101000000/https://shop.example/a")
    assert wrapsmith.learn(archived, values("title", UNSEEN)[1]).spec.learned.site == ("shop.example",)
