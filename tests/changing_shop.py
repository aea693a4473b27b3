"""A list, a table and a detail page, and wrappers for them, for tests that then change the markup."""

import re
from functools import cache

from bookshop import BOOKS, SEEN, detail, listing, values

import wrapsmith

CARD = (
    '<li class="book"><h3 class="title"><a href="{path}">{title}</a></h3><p class="author">by <span>{author}</span></p>'
    '[[<p class="note">{note}</p>]]<p class="cost"><b>Price:</b> <span class="price">{price}</span></p></li>'
)
CARDS = '<ul id="results">@</ul>'
CARD_FIELDS = "title link author note price"

FACTS = (
    '<article class="product"><h1 class="title">{title}</h1><p class="blurb">{blurb}</p><table class="facts">'
    '<tr><th>Author</th><td class="author">{author}</td></tr>[[<tr><th>Condition</th><td>{note}</td></tr>]]'
    "<tr><th>Year</th><td>{year}</td></tr><tr><th>Pages</th><td>{pages}</td></tr></table>"
    '<div class="buy"><b>Price:</b> <span class="price">{price}</span></div></article>'
)
FACT_FIELDS = "title author note year pages price"

WALLS = {
    "login": "<html><title>Sign in</title><h1>Sign in</h1><form><input name=user><input type=password></form></html>",
    "bot check": "<html><title>Just a moment...</title><h1>shop.example</h1><p>Checking your browser.</p></html>",
    "error": "<html><title>502 Bad Gateway</title><center><h1>502 Bad Gateway</h1></center><hr>nginx</html>",
    "empty": "<html><body></body></html>",
}


@cache
def of_cards():
    return wrapsmith.learn(listing(CARD, SEEN, CARDS), values(CARD_FIELDS, SEEN[:2]))


@cache
def of_facts():
    return wrapsmith.learn(detail(FACTS, BOOKS[0]), values(FACT_FIELDS, BOOKS)[0])


def table(fields, books):
    head = "".join(f"<th>{name.title()}</th>" for name in fields.split())
    row = "".join(f"<td>{{{name}}}</td>" for name in fields.split())
    return listing(f"<tr>{row}</tr>", books, f"<table><tr>{head}</tr>@</table>")


def renamed(markup):
    """The markup with every class and id changed."""
    return re.sub(r'\b(class|id)="(\w+)"', lambda match: f'{match[1]}="x{match[2][::-1]}"', markup)
