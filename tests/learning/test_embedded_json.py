"""Values that are only in JSON inside the page."""

import html
import json

from bookshop import (
    assert_learns_detail,
    assert_learns_list,
    fill,
)


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def product(book):
    offer = {"@type": "Offer", "price": book["amount"], "priceCurrency": "GBP"}
    author = {"@type": "Person", "name": book["author"]}
    return {"@type": "Book", "name": book["title"], "author": author, "offers": offer, "keywords": book["tags"]}


def flat(book):
    return {key: book[key] for key in ("id", "title", "note", "author", "tags") if book[key]}


def test_linked_data():
    assert_learns_detail("<div id=app></div>", "title author amount tags", lambda book: linked(product(book)))


def test_linked_data_among_other_scripts_that_come_and_go():
    def head(book):
        shop = linked({"@type": "Organization", "name": "Corner Books Ltd"})
        return shop + linked(product(book)) if book["note"] else linked(product(book)) + shop

    assert_learns_detail("<div id=app></div>", "title author amount", head)


def test_a_graph_whose_order_changes():
    def head(book):
        others = [{"@type": "WebSite", "name": "The shop"}, {"@type": "Review", "name": "A fine read"}]
        return linked({"@graph": [*others[: 1 if book["note"] else 2], product(book)]})

    assert_learns_detail("<div id=app></div>", "title author", head)


def test_an_author_that_is_sometimes_a_list():
    def head(book):
        data = product(book)
        return linked(data if book["note"] else data | {"author": [data["author"]]})

    assert_learns_detail("<h1>{title}</h1>", "title author", head)


def test_state_assigned_in_a_script():
    def body(book):
        state = json.dumps({"book": flat(book)})
        return f"<script>var a = 1;</script><script>window.__STATE__ = {state}; start();</script>"

    assert_learns_detail(body, "title author note")


def test_state_keyed_by_the_id_of_the_record():
    def body(book):
        state = {"cache": {f"Book:{book['id']}": flat(book), "Shop:1": {"name": "Mill Lane"}}}
        return f'<script id="state" type="application/json">{json.dumps(state)}</script>'

    assert_learns_detail(body, "title author")


def test_a_list_in_the_data_of_a_framework():
    def frame(rows, books):
        data = {"props": {"menu": [{"title": "Home"}, {"title": "Help"}], "results": [flat(book) for book in books]}}
        return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(data)}</script>'

    assert_learns_list("", "title author note tags", frame)


def test_an_item_list():
    def frame(rows, books):
        return linked(
            {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": product(b)} for b in books]}
        )

    assert_learns_list("", "title author amount", frame)


def test_rows_that_are_arrays():
    def frame(rows, books):
        cells = [[book["title"], book["author"], book["year"]] for book in books]
        return f"<script>var rows = {json.dumps(cells)};</script>"

    assert_learns_list("", "title year", frame)


def test_json_in_an_attribute_of_each_record():
    def row(book):
        return f'<li data-book="{html.escape(json.dumps(flat(book)))}"><b>{html.escape(book["title"])}</b></li>'

    assert_learns_list(row, "title id note", "<ul>@</ul>")


def test_a_script_in_each_record():
    assert_learns_list(
        lambda book: fill("<div><h3>{title}</h3>", book) + linked(product(book)) + "</div>", "title author amount"
    )


def test_a_list_in_one_attribute():
    assert_learns_list(
        "",
        "title author",
        lambda rows, books: f'<div data-props="{html.escape(json.dumps([flat(b) for b in books]))}"></div>',
    )
