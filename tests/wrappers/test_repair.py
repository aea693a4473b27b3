"""Repair from new pages alone."""

import tomllib

import pytest
from bookshop import BOOKS, SEEN, UNSEEN, assert_gives, detail, fill, listing, page, values
from changing_shop import CARD, CARD_FIELDS, CARDS, FACT_FIELDS, FACTS, WALLS, of_cards, of_facts, renamed

import wrapsmith

REDESIGNED_FACTS = (
    '<div class="pdp"><h1>{title}</h1><div class="pdp-price">{price}</div>'
    "<ul><li><span>Author</span><span>{author}</span></li>"
    "[[<li><span>Condition</span><span>{note}</span></li>]]<li><span>Pages</span><span>{pages}</span></li>"
    "<li><span>Year</span><span>{year}</span></li></ul></div>"
)
REDESIGNED_CARD = (
    '<article class="tile"><a class="tile-title" href="{path}">{title}</a><div class="tile-price">{price}</div>'
    '<div class="tile-author">{author}</div>[[<div class="tile-note">{note}</div>]]</article>'
)
RELABELLED = FACTS.replace("<th>Year", "<th>Published")


def pages_of(template):
    return [detail(template, book) for book in SEEN[1:4]]


def assert_mends_facts(template):
    fixed = wrapsmith.repair(of_facts(), pages_of(template))
    assert fixed.changes and fixed.unrecovered == []
    for book in UNSEEN:
        assert_gives(fixed.wrapper, detail(template, book), values(FACT_FIELDS, [book]))
    assert wrapsmith.repair(fixed.wrapper, pages_of(template)).changes == []


def assert_mends_cards(row, frame):
    fixed = wrapsmith.repair(of_cards(), [listing(row, BOOKS[3:9], frame)])
    assert fixed.changes and fixed.unrecovered == []
    assert_gives(fixed.wrapper, listing(row, UNSEEN, frame), values(CARD_FIELDS, UNSEEN))


def test_a_healthy_wrapper_comes_back_unchanged():
    for wrapper, pages in ((of_facts(), pages_of(FACTS)), (of_cards(), [listing(CARD, UNSEEN, CARDS)])):
        fixed = wrapsmith.repair(wrapper, pages)
        assert (fixed.wrapper.to_toml(), fixed.changes, fixed.unrecovered) == (wrapper.to_toml(), [], [])


def test_a_page_without_an_optional_field_needs_no_repair():
    fixed = wrapsmith.repair(of_facts(), [detail(FACTS, UNSEEN[0])])
    assert (fixed.changes, fixed.unrecovered) == ([], [])


def test_a_redesigned_detail_page():
    assert_mends_facts(REDESIGNED_FACTS)


def test_a_redesigned_list():
    assert_mends_cards(REDESIGNED_CARD, '<section class="tiles">@</section>')


def test_a_repaired_wrapper_still_reads_the_old_site():
    fixed = wrapsmith.repair(of_facts(), pages_of(renamed(FACTS)))
    assert fixed.wrapper.check(detail(FACTS, UNSEEN[1])).records == values(FACT_FIELDS, UNSEEN[1:2])


def assert_guesses(before, after):
    wrapper = wrapsmith.learn(detail(before, BOOKS[0]), values("title price", BOOKS)[0])
    assert wrapper.check(detail(after, UNSEEN[0])).records[0]["price"] is None
    fixed = wrapsmith.repair(wrapper, pages_of(after))
    assert [(change.field, change.guess) for change in fixed.changes] == [("price", True)]
    assert_gives(fixed.wrapper, detail(after, UNSEEN[0]), values("title price", UNSEEN[:1]))


def test_a_guess_from_the_name_is_marked_and_is_never_made_by_extract():
    before = '<div class="book"><h1>{title}</h1><p class="buy"><i class="tag">{price}</i></p></div>'
    assert_guesses(before, '<h1>{title}</h1><section><div class="price">{price}</div></section>')


def test_a_field_that_is_gone_keeps_its_locators():
    fixed = wrapsmith.repair(
        of_facts(), [detail(REDESIGNED_FACTS.replace('<div class="pdp-price">{price}</div>', ""), SEEN[3])]
    )
    assert fixed.unrecovered == ["price"]
    assert (
        tomllib.loads(fixed.wrapper.to_toml())["fields"]["price"]
        == tomllib.loads(of_facts().to_toml())["fields"]["price"]
    )


@pytest.mark.parametrize(("wrapper", "fields"), [(of_cards, CARD_FIELDS), (of_facts, FACT_FIELDS)])
@pytest.mark.parametrize("wall", WALLS)
def test_nothing_is_learned_from_a_wall(wrapper, fields, wall):
    fixed = wrapsmith.repair(wrapper(), [WALLS[wall]])
    assert (fixed.wrapper, fixed.changes, fixed.unrecovered) == (wrapper(), [], fields.split())


def test_a_wall_among_good_pages_is_passed_over():
    pages = pages_of(renamed(FACTS))
    assert wrapsmith.repair(of_facts(), [WALLS["login"], *pages]) == wrapsmith.repair(of_facts(), pages)


@pytest.mark.parametrize("pages", [[], WALLS["login"], wrapsmith.Page("<p>"), None])
def test_repair_needs_a_list_of_pages(pages):
    with pytest.raises(wrapsmith.WrapsmithError, match="page"):
        wrapsmith.repair(of_facts(), pages)


@pytest.mark.parametrize("fields", [("title", "note"), ("title", "note", "author")])
def test_an_optional_field_is_not_guessed_from_what_every_record_has(examples, fields):
    dune = {"title": "Dune", "note": "Staff pick", "author": "Frank Herbert"}
    emma = {"title": "Emma", "note": None, "author": "Jane Austen"}
    wrapper = wrapsmith.learn(examples / "shop/page-1.html", [{n: each[n] for n in fields} for each in (dune, emma)])
    before, after = examples / "shop/page-1.html", examples / "shop-redesigned/page-1.html"
    assert wrapsmith.repair(wrapper, [after]).wrapper.extract(after) == wrapper.extract(before)


def test_a_field_that_was_always_filled_and_is_empty_is_not_recovered():
    assert wrapsmith.repair(of_cards(), [listing(CARD.replace("{price}", ""), UNSEEN, CARDS)]).unrecovered == ["price"]


def test_a_price_that_is_struck_out_is_not_guessed():
    wrapper = wrapsmith.learn(listing(CARD, SEEN, CARDS), values("title price", SEEN[:2]))
    row = '<div class="tile"><a href="{path}"><b>{title}</b></a><div><s>£1{amount}</s> <em>{price}</em></div></div>'
    fixed = wrapsmith.repair(wrapper, [listing(row, SEEN)])
    assert_gives(fixed.wrapper, listing(row, UNSEEN), values("title price", UNSEEN))


def test_columns_with_no_name_left_are_matched_by_their_values():
    before = '<li><b class="t">{title}</b><p class="s">{blurb}</p><i class="d">{date}</i><u class="n">{pages}</u></li>'
    after = "<div><span>{pages}</span><span>{blurb}</span><span>{date}</span><span>{title}</span></div>"
    fields = "a=title b=blurb c=date d=pages"
    wrapper = wrapsmith.learn(listing(before, SEEN, "<ul>@</ul>"), values(fields, SEEN[:2]))
    fixed = wrapsmith.repair(wrapper, [listing(after, SEEN)])
    assert fixed.wrapper.check(listing(after, UNSEEN)).records == values(fields, UNSEEN)


def test_records_that_span_siblings_are_not_doubled_in_a_long_list():
    shows = [{"time": f"{n // 4:02}:{n % 4 * 15:02}", "title": BOOKS[n % 13]["title"]} for n in range(60)]
    hours = "".join("<h5><span>{time}</span><span>{title}</span></h5>".format(**show) for show in shows)
    pairs = hours.replace("</h5><h5>", "")
    before = page(f'<div class="day"><div class="hours">{pairs}</div></div>')
    after = wrapsmith.Page(renamed(before.html), before.url)
    wrapper = wrapsmith.learn(before, shows[:2])
    assert wrapsmith.repair(wrapper, [after]).wrapper.check(after).records == shows


def test_a_whole_record_of_another_build_is_not_dropped():
    def row(book):
        link = '<a class="name" href="{path}">{title}</a>'
        link = f"<strong>{link}</strong>" if book["stars"] == "5" else link
        return fill(f'<tr class="team"><th>{link}</th><td class="won">{{pages}}</td><td>{{year}}</td></tr>', book)

    before = listing(row, BOOKS, '<table class="league"><tbody>@</tbody></table>')
    after = wrapsmith.Page(renamed(before.html).replace("<table", "<div><table"), before.url)
    wrapper = wrapsmith.learn(before, values("title link", BOOKS[:2]))
    assert wrapsmith.repair(wrapper, [after]).wrapper.check(after).records == values("title link", BOOKS)
