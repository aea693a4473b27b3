"""Repair with the rows that the wrapper gave before the site changed."""

from functools import cache

import pytest
from bookshop import BOOKS, SEEN, UNSEEN, assert_gives, detail, listing, values
from changing_shop import CARD, CARDS, of_cards

import wrapsmith

FIELDS = "title author genre price"
BEFORE = '<li><h3>{title}</h3><p class="author">{author}</p><i>{genre}</i><p class="price">{price}</p></li>'
# No name is left, and the texts have changed places.
AFTER = "<div><u>{genre}</u><div><i>{author}</i><b>{title}</b></div><q>[[<s>{was}</s>]]<em>{price}</em></q></div>"


@cache
def typed_wrapper():
    return wrapsmith.learn(listing(BEFORE, SEEN, "<ul>@</ul>"), values(FIELDS, SEEN[:2]), types={"price": "price"})


def redesigned(books):
    return listing(AFTER, [{"was": None} | book for book in books])


def test_rows_that_changed_or_left_are_passed_over():
    previous = typed_wrapper().extract(listing(BEFORE, SEEN, "<ul>@</ul>"))
    reduced = SEEN[1] | {"was": SEEN[1]["price"], "price": "£1.00"}
    today = redesigned([UNSEEN[0], reduced, SEEN[2] | {"price": "£2.00"}, *SEEN[3:]])
    fixed = wrapsmith.repair(typed_wrapper(), [today], previous=previous)
    assert fixed.unrecovered == [] and not any(change.guess for change in fixed.changes)
    later = [*UNSEEN[:-1], UNSEEN[-1] | {"was": "£99.00"}]
    assert_gives(fixed.wrapper, redesigned(later), typed_wrapper().extract(listing(BEFORE, UNSEEN, "<ul>@</ul>")))


def test_a_detail_page_is_taught_from_its_own_row():
    wrapper = wrapsmith.learn(
        detail('<h1>{title}</h1><p class="by">{author}</p>', BOOKS[0]), values("title author", BOOKS)[0]
    )
    after = "<h1>{title}</h1><div><p>{genre}</p><span>{author}</span></div>"
    fixed = wrapsmith.repair(
        wrapper, [detail(after, book) for book in BOOKS[2:4]], previous=values("title author", SEEN)
    )
    assert_gives(fixed.wrapper, detail(after, UNSEEN[0]), values("title author", UNSEEN[:1]))


def test_earlier_rows_leave_a_healthy_wrapper_alone():
    swapped = [{"title": book["author"], "author": book["title"]} for book in SEEN]
    assert wrapsmith.repair(of_cards(), [listing(CARD, SEEN, CARDS)], previous=swapped).changes == []


@pytest.mark.parametrize("previous", ["rows.csv", {"title": "Dune"}, [["Dune"]], 3])
def test_previous_is_a_list_of_rows(previous):
    with pytest.raises(wrapsmith.WrapsmithError, match="list of rows"):
        wrapsmith.repair(of_cards(), [listing(CARD, SEEN, CARDS)], previous=previous)


def test_values_that_stayed_in_two_columns_make_a_guess():
    previous = typed_wrapper().extract(listing(BEFORE, SEEN, "<ul>@</ul>"))
    books = [book | {"was": None, "price": "£2.00" if book in SEEN[:2] else book["price"]} for book in SEEN]
    today = listing(AFTER.replace("</q>", "</q><p>{price}</p>"), books)
    changes = wrapsmith.repair(typed_wrapper(), [today], previous=previous).changes
    assert [change.field for change in changes if change.guess] == ["price"]
