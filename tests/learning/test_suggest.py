"""Wrappers from a page alone."""

import json
import random

import pytest

import wrapsmith
from wrapsmith import Not, Page, WrapsmithError, suggest
from wrapsmith.learner import Pick, names_for

BOOKS = [
    ("Dune", "Frank Herbert", "£9.99"),
    ("Emma", "Jane Austen", "£4.50"),
    ("Kindred", "Octavia Butler", "£7.20"),
    ("Middlemarch", "George Eliot", "£8.75"),
    ("Dracula", "Bram Stoker", "£6.40"),
    ("Beloved", "Toni Morrison", "£5.10"),
]
ROWS = [{"title": title, "author": author, "price": price} for title, author, price in BOOKS]
LINKS = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in "Home New Offers Gifts Help Jobs Terms".split())  # noqa: SIM905


def site(main, head=""):
    return (
        f'<html><head>{head}</head><body><ul class="menu">{LINKS}</ul><main>{main}</main>'
        f"<footer><ul>{LINKS}</ul></footer></body></html>"
    )


def each(template, books=BOOKS):
    return "".join(template.format(*book) for book in books)


def first_table(page, **options):
    report = suggest(page, **options)[0].check(page)
    assert report.status == "ok"
    return report.records


def fact_page(title, author, pages, head=""):
    facts = f"<dl><dt>Author</dt><dd>{author}</dd><dt>Pages</dt><dd>{pages}</dd><dt>Shop</dt><dd>Leeds</dd></dl>"
    return site(f"<h1>{title}</h1>{facts}<p><b>ISBN:</b> 978-{pages}</p>", f"<title>{title}</title>{head}")


CARD = '<div class="card"><h2>{}</h2><span class="author">{}</span><span class="price">{}</span><a>Buy</a></div>'
HEADER = "<tr><th>Title</th><th>Author</th><th>Price</th></tr>"
LAYOUTS = {
    "cards": each(CARD),
    "a grid": "".join(f'<div class="row">{each(CARD, BOOKS[at : at + 2])}</div>' for at in (0, 2, 4)),
    "a table": f"<table>{HEADER}{each('<tr><td>{}</td><td>{}</td><td>{}</td></tr>')}</table>",
    "a table with a total": f"<table>{HEADER}{each('<tr><td>{}</td><td>{}</td><td>{}</td></tr>')}"
    "<tr><td>Total</td><td></td><td>£41.94</td></tr></table>",
    "labels": each("<article><h2>{}</h2><p>Author: {}</p><p><b>Price:</b> {}</p></article>"),
    "siblings": each('<h3>{}</h3><p class="author">{}</p><p class="price">{}</p>'),
    "microdata": each('<div><h2 itemprop="title">{}</h2><i itemprop="author">{}</i> <b>{}</b></div>'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_main_list_is_first_and_its_columns_are_named(layout):
    assert first_table(site(f"<h1>Books</h1><div>{LAYOUTS[layout]}</div>")) == ROWS


@pytest.mark.parametrize("seed", range(8))
def test_optional_values_stay_in_their_columns_and_no_record_is_lost(seed):
    chance, rows, cards = random.Random(seed), [], ""
    for number in range(12):
        row = {"title": f"Book {chance.randrange(10**6)}", "author": f"Writer {number}", "price": f"£{number}.50"}
        row |= {name: None for name in ("author", "price") if number > 1 and chance.random() < 0.25}
        spans = "".join(f'<span class="meta {name}">{row[name]}</span>' for name in ("author", "price") if row[name])
        cards += f'<li class="book {chance.choice(["", "", "popular"])}"><h2>{row["title"]}</h2>{spans}</li>'
        rows.append(row)
    assert first_table(site(f"<h1>Books</h1><ul>{cards}</ul>")) == rows


def test_a_cell_that_spans_rows_is_in_each_and_equal_columns_stay_apart():
    body = "".join(
        f'<tr><td rowspan="2">{group}</td><td>{group} United</td><td>0</td><td>0</td></tr>'
        f"<tr><td>{group} City</td><td>1</td><td>1</td></tr>"
        for group in ("Leeds", "Hull", "York")
    )
    rows = first_table(site(f"<table><tr><th>Town<th>Team<th>Drawn<th>Lost</tr>{body}</table>"))
    assert len(rows) == 6
    assert rows[3] == {"town": "Hull", "team": "Hull City", "drawn": "1", "lost": "1"}


def test_a_marked_search_term_does_not_cut_a_text_in_pieces():
    titles = ["Sand and stars", "The sand road", "Of sand, and more sand", "Red sand", "A sand atlas", "Dry sand rises"]
    marked = [title.replace("sand", '<span class="hit">sand</span>') for title in titles]
    results = "".join(f"<li><h3>{title}</h3><time>{1990 + n}-05-01</time></li>" for n, title in enumerate(marked))
    rows = first_table(site(f"<h1>Results</h1><ol>{results}</ol>"))
    assert rows == [{"title": title, "date": f"{1990 + n}-05-01"} for n, title in enumerate(titles)]


def test_tags_are_one_column():
    tags = [["epic", "space", "sand", "war"][: 1 + number % 4] for number in range(len(BOOKS))]
    links = ["".join(f'<a class="tag" href="/tag/{tag}">{tag}</a> ' for tag in own) for own in tags]
    cards = each("<li><h2>{0}</h2><b>{2}</b><p>{3}</p></li>", [(*b, own) for b, own in zip(BOOKS, links, strict=True)])
    wanted = [{"title": book[0], "price": book[2], "tags": own} for book, own in zip(BOOKS, tags, strict=True)]
    assert first_table(site(f"<ul>{cards}</ul>")) == wanted


def test_the_last_of_a_few_plain_tags_is_not_lost():
    tags = [[f"{word}-{number}" for word in ("epic", "space", "sand")[: 2 + (number % 6 == 1)]] for number in range(30)]
    rows = [(f"Book {n}", f"${n + 3}.50", "</em> <em>".join(own)) for n, own in enumerate(tags)]
    cards = each("<li><h2>{}</h2><span>{}</span><p><em>{}</em></p></li>", rows)
    assert [row["tags"] for row in first_table(site(f"<ul>{cards}</ul>"))] == tags


def test_a_title_that_is_cut_short_is_read_in_full():
    books = [(f"{title} by {author}", f"{title} by {author}"[:12] + "...", price) for title, author, price in BOOKS]
    rows = first_table(site(each('<article><h3><a title="{}">{}</a></h3><p class="price">{}</p></article>', books)))
    assert rows == [{"title": title, "price": price} for title, _, price in books]


def test_the_link_of_the_title_is_the_link():
    card = '<li><a href="/people/{1}">{1}</a><h2><a href="/books/{0}">{0}</a></h2><b>{2}</b></li>'
    assert first_table(site(f"<ul>{each(card)}</ul>"))[0].items() >= {"title": "Dune", "link": "/books/Dune"}.items()


def test_a_long_list_is_not_suspect_for_one_unusual_value():
    books = [(f"Book {'abcdefghij'[n % 10]}{'klmnopqrstu'[n % 11]}", "Anon", f"£{n}.50") for n in range(200)]
    books[101] = ("1984", *books[101][1:])
    assert first_table(site(each(CARD, books)))[101]["title"] == "1984"


def test_a_suggestion_is_an_ordinary_wrapper(examples, tmp_path):
    first, second = examples / "shop/page-1.html", examples / "shop/page-2.html"
    suggest(first)[0].save(tmp_path / "books.toml")
    wrapper = wrapsmith.load(tmp_path / "books.toml")
    assert wrapper.next_page(first) == "page-2.html"
    assert {field.type for field in wrapper.spec.fields.values()} == {"text"}
    assert wrapper.spec.learned.records.backups and wrapper.spec.learned.fields["price"].backups
    wanted = {"title": "Dracula", "price": "£6.40", "link": "books/dracula.html", "image": "covers/dracula.svg"}
    assert wrapper.extract(second)[0].items() >= wanted.items()
    assert wrapper.extract(first)[2].items() >= {"price": "£5.25", "old_price": "£7.99"}.items()

    corrected = wrapsmith.learn(first, [Not({"title": "Frankenstein"})], update=wrapper)
    assert "Frankenstein" not in [row["title"] for row in corrected.extract(first)]


def test_backups_outlive_a_renamed_class():
    page = site(each(CARD))
    report = suggest(page)[0].check(page.replace('"price"', '"cost"'))
    assert [row["price"] for row in report.records] == [row["price"] for row in ROWS]


def test_an_array_in_json():
    items = [{**row, "id": n, "stock": {"count": n}, "tags": ["a", "b"][: 1 + n % 2]} for n, row in enumerate(ROWS)]
    page = json.dumps({"filters": [{"name": "new"}, {"name": "used"}], "results": items})
    assert first_table(page)[1] == ROWS[1] | {"id": "1", "count": "1", "tags": ["a", "b"]}


def test_an_array_in_a_script():
    script = f'<script id="state" type="application/json">{json.dumps({"books": ROWS})}</script>'
    assert first_table(f'<html><body><div id="app"></div>{script}</body></html>') == ROWS


def test_a_heading_does_not_hide_the_array_in_a_script():
    books = [{"title": title, "offer": {"amount": price}} for title, _, price in BOOKS]
    script = f'<script id="state" type="application/json">{json.dumps({"books": books})}</script>'
    rows = first_table(f"<title>Shop</title><main><h1>Catalogue</h1>{script}</main>")
    assert rows[0] == {"title": "Dune", "amount": "£9.99"}


def test_a_feed():
    items = each("<item><title>{}</title><author>{}</author><price>{}</price></item>")
    assert first_table(f'<?xml version="1.0"?><rss><channel><title>New</title>{items}</channel></rss>') == ROWS


def test_json_that_is_one_record():
    assert first_table(json.dumps(ROWS[0] | {"tags": ["epic", "space"]})) == [ROWS[0] | {"tags": ["epic", "space"]}]


def test_a_page_that_is_one_record():
    data = {"@context": "https://schema.org", "@type": "Book", "name": "Dune", "offers": {"price": "9.99"}}
    page = fact_page("Dune", "Frank Herbert", 412, f'<script type="application/ld+json">{json.dumps(data)}</script>')
    facts = {"author": "Frank Herbert", "pages": "412", "shop": "Leeds", "isbn": "978-412"}
    assert first_table(page) == [{"title": "Dune", **facts, "price": "9.99"}]


def test_a_table_of_facts_is_one_record_and_no_list(examples):
    assert first_table(examples / "shop/books/dune.html")[0].items() >= {"title": "Dune", "pages": "412"}.items()


def test_a_fact_is_all_that_follows_its_label():
    facts = '<p><b>State</b><span>: New</span></p><p><b>Source:</b> Told to <a href="/i">Irulan</a> in 1965</p>'
    wanted = {"title": "Dune", "state": "New", "source": "Told to Irulan in 1965"}
    assert first_table(site(f"<h1>Dune</h1>{facts}")) == [wanted]


def test_with_samples_only_what_varies_is_suggested():
    books = (("Dune", "Frank Herbert", 412), ("Emma", "Jane Austen", 474))
    first, second = (fact_page(*book).replace("</h1>", f'</h1><p class="plot">Of {book[0]}</p>') for book in books)
    wanted = {"title": "Emma", "author": "Jane Austen", "pages": "474", "isbn": "978-474", "plot": "Of Emma"}
    assert suggest(first, samples=[second])[0].extract(second) == [wanted]


@pytest.mark.parametrize("page", [site("<h1>Not found</h1><p>There is no such page.</p>"), "<p>Hello</p>", "{}", "[]"])
def test_a_page_with_neither_gives_none(page):
    assert suggest(page) == []


def test_samples_are_a_list():
    with pytest.raises(WrapsmithError, match="list of pages"):
        suggest("<p>a</p>", samples="<p>b</p>")


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        (f'<span class="sc-16ede01-2 rimta" id="it">{"A long tale of sand and worms. " * 4}</span>', "description"),
        ('<span class="sc-16ede01-2 rimta" id="it">Sand</span>', "text"),
        ('<span class="country-capital" id="it">Oslo</span>', "country_capital"),
        ('<span class="card__date text-muted" id="it">Monday</span>', "date"),
        ('<h3 class="font-medium group-hover:text-brand-500" id="it">Sand</h3>', "title"),
        ('<span id="it">Yesterday</span>', "date"),
        ('<p>Genres: <a href="/e">Epic</a>, <a href="/s" id="it">Space</a></p>', "genres"),
    ],
)
def test_the_name_of_a_clicked_value(markup, name):
    page = Page(site(f"<p>Before</p><div>{markup}</div>"))
    number = next(number for number, element in enumerate(page.elements) if element.attr("id") == "it")
    assert names_for(page, Pick(number))[0] == name
