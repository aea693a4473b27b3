"""A small shop whose markup each test writes for itself.

A template is HTML with `{title}` and the other keys of a book. A part in `[[...]]` is there only if the book has every
value that the part names. `{tags|<li>%s</li>|, }` writes each of several values, and then what stands between them.
"""

import html
import re
from itertools import zip_longest

import wrapsmith

SITE = "https://shop.example"
_BOOKS = """
The Salt Road;Mara Quill;12.99;1998;Travel;4;Signed copy;;maps,deserts
Winter Orchard;Tom Ashby;8.50;2004;Travel;2;;6.25;trees,cold,memoir
A Field Guide to Moths;Ines Varga;24.00;1987;Travel;5;First edition;;insects
Harbour Lights;Olu Bankole;15.75;2015;Fiction;3;Ex library;11.40;boats,night
Nine Clocks;Petra Lindqvist;9.20;2021;Fiction;1;;7.10;time,crime,winter,puzzles
Bread and Ashes;Sam de Witt;31.45;1972;History;4;Slightly foxed;;food,war
Under the Ice;Yuki Mori;7.95;2010;Science;5;;5.55;poles,diving,seals
Paper Kingdoms;Jean-Luc Abara;112.00;1965;Science;3;Boxed set;;archives
Glass;Li Na;18.30;2019;Poetry;2;;;light,sand
The Last Ferry Home;Rosa O'Neill;5.60;1993;Drama;1;Large print;4.15;islands,family,storms,letters,loss
Copper & Tin;Dev Raman;42.10;2001;Drama;4;;;mines,trade
Seven Small Rivers;Anna Maria Kovacs;13.65;1979;Drama;5;New foreword;9.85;water,walking
Owls at Noon;Ben Okafor;21.80;2023;Nature;3;;;birds
"""


def _book(number, line):
    title, author, price, year, genre, stars, note, sale, tags = line.split(";")
    slug = re.sub(r"\W+", "-", title.lower())
    return {
        "n": str(number + 1),
        "parity": ("odd", "even")[number % 2],
        "id": str(4100 + number * 37),
        "title": title,
        "author": author,
        "amount": price,
        "price": f"£{price}",
        "sale": f"£{sale}" if sale else None,
        "full": None if sale else f"£{price}",
        "pay": f"£{sale or price}",
        "year": year,
        "date": f"{year}-{number % 12 + 1:02}-{number * 2 + 3:02}",
        "pages": str(96 + number * 53),
        "genre": genre,
        "stars": stars,
        "rating": ("One", "Two", "Three", "Four", "Five")[int(stars) - 1],
        "note": note or None,
        "plain": None if note else "",
        "tags": tags.split(","),
        "path": f"/books/{slug}",
        "link": f"{SITE}/books/{slug}",
        "cover": f"/covers/{slug}.jpg",
        "image": f"{SITE}/covers/{slug}.jpg",
        "blurb": f"{author.split()[0]} writes of {' and '.join(tags.split(','))} with a steady hand.",
    }


BOOKS = [_book(number, line) for number, line in enumerate(_BOOKS.strip().splitlines())]
SEEN, UNSEEN = BOOKS[:6], BOOKS[6:]
FIRST_MIDDLE_LAST = ((0, 1), (2, 3), (4, 5))


def fill(template, book):
    if callable(template):
        return template(book)

    def part(match):
        return "" if any(book[key] is None for key in re.findall(r"\{(\w+)[|}]", match[1])) else match[1]

    def value(match):
        if match[2]:
            return (match[3] or "").join(match[2].replace("%s", each) for each in book[match[1]])
        return html.escape(book[match[1]] or "")

    return re.sub(r"\{(\w+)(?:\|([^|}]+)(?:\|([^}]*))?)?\}", value, re.sub(r"\[\[(.*?)\]\]", part, template))


def document(body, head=""):
    return (
        f"<!doctype html><html><head><meta charset=utf-8><title>Corner Books</title>{head}</head><body>"
        '<header id="top"><a class="logo" href="/">Corner Books</a><nav><ul><li><a href="/new">New in</a></li>'
        '<li><a href="/offers">Offers</a></li><li><a href="/help">Help</a></li></ul></nav></header>'
        f"<main>{body}</main>"
        '<footer id="bottom"><p>Corner Books, 4 Mill Lane</p><a href="/terms">Terms of sale</a></footer></body></html>'
    )


def page(body, head=""):
    return wrapsmith.Page(document(body, head), url=f"{SITE}/shelf/")


def listing(row, books, frame="<div>@</div>"):
    """`frame` has `@` where the rows go, or is a function of the rows and their books."""
    rows = [fill(row, book) for book in books]
    return page(
        "<h1>Our shelves</h1>" + (frame(rows, books) if callable(frame) else frame.replace("@", "\n".join(rows)))
    )


def detail(template, book, head=""):
    return page(fill(template, book), fill(head, book))


def values(fields, books):
    """`fields` is like `title price=pay`, where the book's `pay` is the field `price`; or a function of a book."""
    if callable(fields):
        return [fields(book) for book in books]
    names = [name.partition("=") for name in fields.split()]
    return [{name: book[key or name] for name, _, key in names} for book in books]


def typed(record):
    """Nobody types more than three values of one field."""
    return {name: value[:3] if isinstance(value, list) else value for name, value in record.items()}


def examples_of(case):
    """From a regression's first page: two records, and the first to show each field that those lack."""
    records = case["pages"][0]["records"]
    firsts = {next(n for n, record in enumerate(records) if record[name]) for name in records[0]}
    examples = [typed(record) for n, record in enumerate(records) if n < 2 or n in firsts]
    return examples if case["kind"] == "list" else examples[0]


def assert_gives(wrapper, unseen, expected, taught=""):
    report = wrapper.check(unseen)

    def about():
        wrong = [(got, right) for got, right in zip_longest(report.records, expected) if got != right]
        rules = " ".join(wrapper.to_toml().partition("[learned")[0].split()[3:])
        return f"taught {taught}, {len(wrapper.questions)} questions, {report.status}; got, right: {wrong[:1]}; {rules}"

    assert report.records == expected, about()
    assert report.status in ("ok", "missing"), about()


def assert_learns_list(row, fields, frame="<div>@</div>", *, examples=FIRST_MIDDLE_LAST):
    """Whichever records are the examples, the wrapper gives every record of that page and of another."""
    seen, unseen = listing(row, SEEN, frame), listing(row, UNSEEN, frame)
    for numbers in examples:
        wrapper = wrapsmith.learn(seen, [typed(values(fields, SEEN)[number]) for number in numbers])
        assert_gives(wrapper, unseen, values(fields, UNSEEN), numbers)
        assert_gives(wrapper, seen, values(fields, SEEN), numbers)


def assert_learns_detail(template, fields, head="", *, taught=((0,), (3,)), samples=()):
    """Whichever pages are taught, the wrapper reads the pages of the other books."""
    for numbers in taught:
        first, *more = [(detail(template, BOOKS[n], head), typed(values(fields, BOOKS)[n])) for n in numbers]
        wrapper = wrapsmith.learn(*first, more=more, samples=[detail(template, BOOKS[n], head) for n in samples])
        for book in UNSEEN:
            assert_gives(wrapper, detail(template, book, head), values(fields, [book]), numbers)
