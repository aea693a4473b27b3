import pytest

from wrapsmith import Page, Wrapper
from wrapsmith.paging import next_page_xpath
from wrapsmith.wrapper.model import Field, Spec

LAST = 4
BOOKS = '<ul class="books">{}</ul>'.format(
    "".join(f'<li><a href="/book/{title}">{title}</a> £5</li>' for title in ("Dune", "Next", "Emma"))
)
CAROUSEL = '<div class="carousel"><img src="a.png"><a rel="next" class="next" href="/offers/b">Next</a></div>'


def link(number, text, attributes=""):
    return f'<a href="?page={number}" {attributes}>{text}</a>' if 1 <= number <= LAST else ""


def numbers(page, current, other="{}", between=" "):
    return between.join(current.format(n) if n == page else other.format(link(n, n)) for n in range(1, LAST + 1))


def bootstrap(number, text):
    state = "" if 1 <= number <= LAST else " disabled"
    return f'<li class="page-item{state}"><a href="?page={number}">{text}</a></li>'


PAGERS = {
    "rel": lambda n: link(n - 1, "Back", "rel=prev") + link(n + 1, "On", "rel='nofollow next'"),
    "head": lambda n: f'<link rel="next" href="?page={n + 1}">' * (n < LAST),
    "next": lambda n: f"<p>{link(n - 1, 'Previous')} {link(n + 1, 'Next')}</p>",
    "older": lambda n: f"<nav>{link(n + 1, '←&nbsp;Older posts')} {link(n - 1, 'Newer posts →')}</nav>",
    "count": lambda n: link(n + 1, f"next {20 - n}"),
    "german": lambda n: link(n + 1, "Nächste Seite »"),
    "label": lambda n: link(n - 1, "<i></i>", "aria-label=Previous") + link(n + 1, "<i></i>", "aria-label=Next"),
    "image": lambda n: link(n + 1, "<img alt='Next page'>"),
    "class": lambda n: f"<ul><li class='prev'>{link(n - 1, '')}<li class='next'>{link(n + 1, '')}</ul>",
    "arrow": lambda n: f"<div>{link(n - 1, '‹')}{link(n + 1, '›')}{link(LAST, '»')}</div>",
    "double arrow": lambda n: f"<div>{link(n - 1, '«')}{link(n + 1, '»')}</div>",
    "arrow to the last": lambda n: f"<div>{numbers(n, '<b>{}</b>')}{link(LAST, '»')}</div>",
    "bare number": lambda n: f"<p>{numbers(n, '[{}]', between=' | ')}</p>",
    "active item": lambda n: "<ul>" + numbers(n, "<li class=active><a href=#>{}</a></li>", "<li>{}</li>") + "</ul>",
    "aria": lambda n: "<nav>" + numbers(n, "<a href='' aria-current=page>{}</a>") + "</nav>",
    "disabled": lambda n: f"<ul class='pagination'>{bootstrap(n - 1, 'Previous')}{bootstrap(n + 1, 'Next')}</ul>",
    "aria-disabled": lambda n: f"<p><a href='?page={n + 1}' aria-disabled='{str(n == LAST).lower()}'>Next</a></p>",
    "utility classes": lambda n: "<p>" + link(n + 1, "Next", "class='p-2 disabled:opacity-50'"),
    "load more": lambda n: link(n + 1, "Load more"),
    "to itself": lambda n: f"<p>{link(min(n + 1, LAST), 'Next')}</p>",
    "twice": lambda n: f"<div class='pager'>{link(n + 1, 'Next')}</div>" * 2,
    "plain files": lambda n: f"<p>{link(n + 1, 'Next')}</p>".replace("?page=", "more-"),
}


def page(number, body):
    return Page(f"<!doctype html>{CAROUSEL}{BOOKS}{body}", f"https://shop.example/?page={number}")


@pytest.mark.parametrize("taught", [1, 2])
@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_the_link_holds_on_every_page_and_ends_on_the_last(pager, taught):
    xpath = next_page_xpath(page(taught, pager(taught)))
    wrapper = Wrapper(Spec(format=1, next_page=xpath, fields={"title": Field(xpath="//a")}))
    found = [wrapper.next_page(page(number, pager(number))) for number in range(1, LAST + 1)]
    assert [each and each[-1] for each in found] == ["2", "3", "4", None], xpath


@pytest.mark.parametrize(
    "body",
    [
        "",
        "".join(f'<article><h2>Talk {n}</h2><a href="/talk?page={n}">Next</a></article>' for n in range(3)),
        '<div class="hero-slider"><a href="?page=2">›</a></div>',
        '<a href="#">Next</a><a href="javascript:more()">Next page</a>',
        '<a href="/next-gen">Next generation consoles</a><a href="/tools/nextjs">Next.js</a>',
        '<a href="/about">Show more</a>',
        f'<ul class="pagination">{bootstrap(LAST + 1, "Next")}</ul>',
        '<p class="crumbs"><a href="/fiction">»</a></p>',
        '<table><tr><td>1</td><td><a href="/day/2">2</a></td></tr></table>',
    ],
)
def test_records_carousels_and_scripts_are_not_paging(body):
    assert next_page_xpath(page(1, body)) is None


def test_a_pager_is_found_past_a_next_in_each_of_many_records():
    records = "".join(f'<div class="talk"><a href="/talk/{n}">Next</a></div>' for n in range(2000))
    xpath = next_page_xpath(page(1, f"{records}<nav>{link(2, 'Next')}</nav>"))
    assert xpath == "//nav/a[normalize-space()='Next']/@href"
