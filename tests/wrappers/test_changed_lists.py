"""A list after its site has changed: what is still found, and that no loss goes unsaid."""

import re

import pytest
from bookshop import BOOKS, SEEN, UNSEEN, detail, document, fill, listing, page, values
from changing_shop import CARD, CARD_FIELDS, CARDS, of_cards, table

import wrapsmith

COLUMNS = "title author year price"


@pytest.fixture(scope="module")
def of_table():
    return wrapsmith.learn(table(COLUMNS, SEEN), values(COLUMNS, SEEN[:2]))


def edited(original, *edits):
    html = original.html
    for old, new in edits:
        assert re.search(old, html)
        html = re.sub(old, new, html)
    return wrapsmith.Page(html, original.url)


@pytest.mark.parametrize("books", [UNSEEN, UNSEEN[:1]])
@pytest.mark.parametrize("gone", ["{price}", '<span class="price">{price}</span>'])
def test_a_field_that_every_record_had_is_suspect_when_none_has_it(gone, books):
    report = of_cards().check(listing(CARD.replace(gone, ""), books, CARDS))
    assert report.records == [record | {"price": None} for record in values(CARD_FIELDS, books)]
    assert (report.status, report.suspects) == ("suspect", [["price"]] * len(books))


def test_one_record_without_a_value_is_no_alarm():
    assert of_cards().check(listing(CARD, [UNSEEN[0] | {"price": ""}, *UNSEEN[1:]], CARDS)).status == "ok"


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Welcome</h1><p>We sell books.</p>",
        '<h1>Welcome</h1><div class="hero"><img src="/shop.jpg"></div>',
        "<h1>Welcome</h1><p>Your basket is empty.</p>",
        "<h1>Welcome</h1><p hidden>No results.</p><nav>0 items</nav>",
    ],
)
def test_a_home_page_is_not_an_empty_list(body):
    report = of_cards().check(page(body))
    assert (report.records, report.status) == ([], "suspect")


def test_the_fields_show_where_the_records_are():
    row = CARD.replace('<li class="book">', "<section>").replace("</li>", "</section>")
    report = of_cards().check(listing(row, UNSEEN, "<div><div>@</div><div><p>More soon</p></div></div>"))
    assert report.records == values(CARD_FIELDS, UNSEEN)
    assert report.status in ("recovered", "suspect")


def test_a_list_that_only_has_the_same_tags_is_not_taken():
    row = '<section><h3><a href="/genres/{id}">{genre}</a></h3><p><span>{blurb}</span></p></section>'
    report = of_cards().check(listing(row, UNSEEN))
    assert (report.records, report.status) == ([], "suspect")


@pytest.mark.parametrize("header", ["Year published", "Years", "YEAR*"])
def test_a_column_is_known_by_its_reworded_header_wherever_it_is(of_table, header):
    report = of_table.check(edited(table("title pages author price year", UNSEEN), (">Year<", f">{header}<")))
    assert report.records == values(COLUMNS, UNSEEN)
    assert report.fields["year"].status == "suspect" and header in report.fields["year"].reason


def test_a_column_under_a_wholly_new_header_is_given_and_flagged(of_table):
    report = of_table.check(edited(table(COLUMNS, UNSEEN), (">Year<", ">Published<")))
    assert (report.records, report.fields["year"].status) == (values(COLUMNS, UNSEEN), "suspect")


def test_a_column_that_is_gone_is_not_read_from_one_with_a_like_header_in_silence(of_table):
    report = of_table.check(
        edited(table("title author year id price", UNSEEN), (">Year<", ">Id<"), (">Price<", ">Old price<"))
    )
    assert (report.fields["year"].status, report.fields["price"].status) == ("suspect", "suspect")


def test_a_number_with_a_suffix_is_no_alarm(of_table):
    books = [UNSEEN[0] | {"year": "1999 (first printed in 1956)"}, *UNSEEN[1:]]
    report = of_table.check(table(COLUMNS, books))
    assert (report.records, report.status) == (values(COLUMNS, books), "ok")


def test_a_saved_page_that_cites_another_host_is_the_same_site():
    def citing(host, books):
        rows = listing(CARD, books * 2, CARDS).html.replace('href="/books', f'href="https://{host}/books')
        return wrapsmith.Page(rows)

    wrapper = wrapsmith.learn(citing("one.example", SEEN), values("title price", SEEN[:2]))
    assert wrapper.check(citing("other.example", UNSEEN)).status == "ok"


def test_links_that_became_absolute_are_no_alarm():
    def saved(start, books):
        return wrapsmith.Page(
            document("".join(f'<p class="b"><a href="{start}{b["id"]}.html">{b["title"]}</a></p>' for b in books))
        )

    wrapper = wrapsmith.learn(saved("", SEEN), [{"link": f"{book['id']}.html"} for book in SEEN[:2]])
    assert wrapper.check(saved("https://shop.example/", UNSEEN)).status == "ok"


def test_a_product_with_other_rows_of_facts_is_not_a_changed_page():
    def product(facts):
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
        return detail(f'<h1>{{title}}</h1><table class="specs">{rows}</table>', BOOKS[0])

    kettle = {"Brand": "Corvo", "Capacity": "2 l", "Power": "900 W", "Colour": "Red", "Weight": "1 kg"}
    wrapper = wrapsmith.learn(product(kettle), {"power": "900 W"})
    report = wrapper.check(product({"Brand": "Lynx", "Ports": "4 LAN", "Standard": "WiFi 6", "Weight": "2 kg"}))
    assert (report.records, report.status) == ([{"power": None}], "missing")


def test_no_row_is_lost_to_a_header_that_has_moved_out_of_the_rows():
    row = "<tr><td>{title}</td><td>{year}</td></tr>"
    head = "<tr><td>Title</td><td>Year</td></tr>"
    wrapper = wrapsmith.learn(listing(row, SEEN, f'<table id="a">{head}@</table>'), values("title year", SEEN[:2]))
    report = wrapper.check(listing(row, UNSEEN, f'<div><table id="b"><thead>{head}</thead>@</table></div>'))
    assert report.records == values("title year", UNSEEN) or report.status == "suspect"


def test_a_column_of_numbers_that_gains_a_label_is_flagged(of_table):
    report = of_table.check(table(COLUMNS, [book | {"year": f"Printed {book['year']}"} for book in UNSEEN]))
    assert report.suspects == [["year"]] * len(UNSEEN)


def test_a_record_that_lacks_most_of_its_fields_is_flagged(of_table):
    report = of_table.check(table(COLUMNS, [*UNSEEN, BOOKS[0] | {"author": "", "year": "", "price": ""}]))
    assert report.suspects == [[]] * len(UNSEEN) + [["author", "year", "price"]]


def test_a_profile_holds_no_value():
    learned = of_cards().to_toml().partition("[learned]")[2].lower()
    assert "profile" in learned
    assert [
        value for record in values(CARD_FIELDS, SEEN) for value in record.values() if value and value.lower() in learned
    ] == []


def with_some(change, numbers, books=BOOKS[3:]):
    """The shop's list, with `change` made to the markup of some records."""
    return listing(lambda book: fill(change(CARD) if books.index(book) in numbers else CARD, book), books, CARDS)


def doubted(report, name):
    return [number for number, names in enumerate(report.suspects) if name in names]


def test_a_field_that_leaves_most_records_is_suspect():
    report = of_cards().check(with_some(lambda card: card.replace("<span>{author}</span>", ""), range(1, 10)))
    assert doubted(report, "author") == list(range(1, 10))


@pytest.mark.parametrize(
    ("markup", "flagged"),
    [
        ('<div class="sale"><i>{price}</i></div>', [2, 5]),
        ('<del><span class="price">£99.00</span></del><ins><span class="price">{price}</span></ins>', [2, 5]),
        ('<span class="price"><s>£99.00</s></span><span class="price">{price}</span>', [2, 5]),
        ('<del>£99.00</del><span class="price">{price}</span>', []),
        ("", []),
    ],
)
def test_a_price_on_sale_is_right_or_suspect(markup, flagged):
    card = '<li class="book"><h3>{title}</h3><span class="price">{price}</span><p class="by">{author}</p></li>'
    sale = card.replace('<span class="price">{price}</span>', markup)
    wrapper = wrapsmith.learn(listing(card, SEEN, CARDS), values("title price", SEEN[:2]))
    report = wrapper.check(
        listing(lambda book: fill(sale if UNSEEN.index(book) in (2, 5) else card, book), UNSEEN, CARDS)
    )
    right = [book["price"] if markup or number not in (2, 5) else None for number, book in enumerate(UNSEEN)]
    wrong = [number for number, record in enumerate(report.records) if record["price"] != right[number]]
    assert set(wrong) <= set(doubted(report, "price")) <= set(flagged)


def test_a_field_for_the_price_that_is_struck_out_is_not_doubted():
    card = '<li class="book"><h3>{title}</h3>[[<del><b>{price}</b></del><b>{sale}</b>]][[<b>{full}</b>]]</li>'
    examples = [{"title": book["title"], "was": book["price"] if book["sale"] else None} for book in BOOKS]
    report = wrapsmith.learn(listing(card, SEEN, CARDS), examples[:4]).check(listing(card, UNSEEN, CARDS))
    assert (report.records, report.status) == (examples[6:], "ok")


def test_records_of_another_tag_are_returned_and_flagged():
    card = '<article class="card"><h3>{title}</h3><span class="price">{price}</span></article>'
    tile = card.replace("article", "div").replace("card", "tile")
    wrapper = wrapsmith.learn(listing(card, SEEN), values("title price", SEEN[:2]))
    report = wrapper.check(listing(lambda book: fill(card if book in UNSEEN[:2] else tile, book), UNSEEN))
    assert (report.records, doubted(report, "title")) == (values("title price", UNSEEN), [2, 3, 4, 5, 6])


def test_a_placeholder_in_every_record_is_suspect_and_is_repaired():
    card = '<li class="book"><img src="{cover}"><h3>{title}</h3></li>'
    lazy = listing(card.replace("src=", 'src="/blank.png" data-src='), UNSEEN, CARDS)
    wrapper = wrapsmith.learn(listing(card, SEEN, CARDS), values("title image", SEEN[:2]))
    assert wrapper.check(lazy).fields["image"].status == "suspect"
    assert wrapsmith.repair(wrapper, [lazy]).wrapper.extract(lazy) == values("title image", UNSEEN)


@pytest.mark.parametrize(
    "body",
    [
        '<h1>Glass</h1><div class="gallery"><img src="/covers/glass.jpg"></div><p>£18.30</p>',
        '<h1>Our shelves</h1><div id="grid">Loading…</div>',
        '<h1>Our shelves</h1><div id="grid"><div class="Grid-Spinner"></div></div>',
        '<h1>Our shelves</h1><div id="grid" aria-busy="true"></div>',
        '<h1>Our shelves</h1><div id="grid"><noscript>Turn on JavaScript.</noscript></div>',
        "<h1>Page not found</h1><p>Sorry, nothing here.</p>",
    ],
)
def test_these_are_not_the_empty_list(body):
    card = '<article class="card"><h3>{title}</h3><span class="price">{price}</span></article>'
    wrapper = wrapsmith.learn(listing(card, SEEN, '<div id="grid">@</div>'), values("title price", SEEN[:2]))
    assert wrapper.check(page(body)).status == "suspect"


def test_headers_are_followed_through_a_new_ending():
    def quotes(*headers):
        cells = {"Open": "{year}", "Close": "{pages}", "Opening": "{year}", "Closing": "{pages}"}
        row = "<tr><td>{title}</td>" + "".join(f"<td>{cells[each]}</td>" for each in headers) + "</tr>"
        return listing(row, BOOKS, f"<table><tr><th>Name<th>{'<th>'.join(headers)}</tr>@</table>")

    right = values("title open=year close=pages", BOOKS)
    assert wrapsmith.learn(quotes("Open", "Close"), right[:2]).check(quotes("Closing", "Opening")).records == right


def test_records_that_all_lack_their_values_are_not_dropped_in_silence(written):
    wrapper = written('format = 1\nrecords.xpath = "//main//li"\nfields.title.xpath = ".//h2"')
    assert "no field has a value in any" in wrapper.check(listing(CARD, SEEN, CARDS)).reason
    assert wrapper.check(page("<ul><li>No results</li></ul>")).status == "missing"
