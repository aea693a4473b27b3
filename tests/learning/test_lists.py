"""Where a list starts and stops, and which value belongs to which record."""

import html

from bookshop import BOOKS, SEEN, UNSEEN, assert_gives, assert_learns_list, fill, listing, values
from msgspec.structs import replace

import wrapsmith
from wrapsmith.wrapper.model import Backup, Records

CARD = '<div class="card"><h3><a href="{path}">{title}</a></h3><p class="by">{author}</p><b>{price}</b></div>'


def test_cards_with_classes():
    assert_learns_list(CARD, "title link author price")


def test_bare_divs():
    assert_learns_list("<div><div>{title}</div><div>{author}</div><div>{price}</div></div>", "title author price")


def test_one_field():
    assert_learns_list('<li><a href="{path}">{title}</a></li>', "title", "<ul>@</ul>")


def test_the_record_is_itself_the_link():
    assert_learns_list('<a class="tile" href="{path}"><span>{title}</span><span>{price}</span></a>', "title link price")


def test_utility_classes():
    row = '<div class="flex p-4"><div class="flex-1"><p class="text-lg font-bold">{title}</p>'
    row += '[[<p class="text-sm text-red-500">{note}</p>]]<p class="text-sm text-gray-500">{author}</p></div></div>'
    assert_learns_list(row, "title note author")


def test_classes_that_differ_for_each_record():
    row = (
        '<article id="post-{id}" class="post post-{id} {parity} category-{genre}">'
        "<h2>{title}</h2><i>{author}</i></article>"
    )
    assert_learns_list(row, "title author")


def test_custom_elements():
    row = '<book-card book-id="{id}"><x-title slot="a">{title}</x-title><x-price>{price}</x-price></book-card>'
    assert_learns_list(row, "id title price", "<book-list>@</book-list>")


def test_a_grid_of_rows_of_three():
    def frame(rows, books):
        return "".join(f'<div class="row">{"".join(rows[n : n + 3])}</div>' for n in range(0, len(rows), 3))

    assert_learns_list('<div class="col">' + CARD + "</div>", "title price", frame)


def test_a_grid_made_of_table_cells():
    def frame(rows, books):
        return f"<table>{''.join('<tr>' + ''.join(rows[n : n + 2]) for n in range(0, len(rows), 2))}</table>"

    assert_learns_list('<td><a href="{path}">{title}</a><br><font>{price}</font></td>', "title price", frame)


def test_adverts_between_cards():
    advert = '<div class="card ad"><span>Advertisement</span><a href="https://ads.example/">Cheap flights</a></div>'
    assert_learns_list(CARD, "title author price", lambda rows, books: "".join([advert, *rows[:3], advert, *rows[3:]]))


def test_an_advert_with_a_heading_and_the_same_class():
    advert = (
        '<div class="card"><h3>Join our newsletter</h3><form><input name="email"><button>Join</button></form></div>'
    )
    assert_learns_list(CARD, "title author price", lambda rows, books: "".join([*rows[:2], advert, *rows[2:]]))


def test_a_pager_as_the_last_item():
    frame = '<ul>@<li class="more"><a href="?page=2">Show more</a></li></ul>'
    assert_learns_list('<li><a href="{path}">{title}</a> <em>{author}</em></li>', "title author", frame)


def test_a_second_list_of_the_same_cards_in_a_sidebar():
    def frame(rows, books):
        others = "".join(fill(CARD, book) for book in BOOKS if book not in books and book["stars"] in "45")
        return f'<aside><h2>Best sellers</h2>{others}</aside><section id="results">{"".join(rows)}</section>'

    assert_learns_list(CARD, "title price", frame)


def test_a_second_list_told_apart_by_its_heading_alone():
    def frame(rows, books):
        others = "".join(fill(CARD, book) for book in BOOKS if book not in books and book["stars"] in "45")
        return f"<div><h2>Results</h2>{''.join(rows)}</div><div><h2>Recently viewed</h2>{others}</div>"

    assert_learns_list(CARD, "title price", frame)


def test_a_carousel_that_repeats_the_first_records():
    def frame(rows, books):
        slides = "".join(fill('<li><a href="{path}">{title}</a></li>', book) for book in books[:3])
        return f'<ul class="carousel">{slides}</ul><div class="all">{"".join(rows)}</div>'

    assert_learns_list(CARD, "title link price", frame)


def test_a_header_row_made_of_divs():
    frame = '<div class="table"><div class="tr head"><div>Title</div><div>Year</div><div>Price</div></div>@</div>'
    assert_learns_list(
        '<div class="tr"><div>{title}</div><div>{year}</div><div>{price}</div></div>', "title year price", frame
    )


def test_a_highlighted_record_with_another_class():
    row = '<li class="[[featured{sale}]][[normal{full}]]"><h4>{title}</h4><span>{author}</span></li>'
    assert_learns_list(lambda book: fill(row, book).replace(f"{book['pay']}", ""), "title author", "<ol>@</ol>")


def test_a_featured_record_inside_an_extra_box():
    def row(book):
        return f'<div class="spotlight">{fill(CARD, book)}</div>' if book["n"] in ("3", "9") else fill(CARD, book)

    assert_learns_list(row, "title price")


def test_an_optional_field_before_a_classless_neighbour():
    assert_learns_list("<li><h3>{title}</h3>[[<p>{note}</p>]]<p>{price}</p></li>", "title note price", "<ul>@</ul>")


def test_an_optional_field_after_a_classless_neighbour():
    assert_learns_list("<li><h3>{title}</h3><p>{author}</p>[[<p>{note}</p>]]</li>", "title author note", "<ul>@</ul>")


def test_optional_fields_known_by_their_labels():
    row = (
        "<div><h3>{title}</h3>[[<p><b>Condition:</b> {note}</p>]]"
        "[[<p><b>Offer:</b> {sale}</p>]]<p><b>Year:</b> {year}</p></div>"
    )
    assert_learns_list(row, "title note sale year")


def test_optional_fields_known_by_their_icons():
    row = (
        "<div><h3>{title}</h3>"
        '<ul>[[<li><i class="fa fa-info"></i> {note}</li>]]<li><i class="fa fa-user"></i> {author}</li>'
    )
    row += '[[<li><i class="fa fa-tag"></i> {sale}</li>]]</ul></div>'
    assert_learns_list(row, "title note author sale")


def test_optional_fields_known_by_svg_icons():
    row = '<div><h3>{title}</h3>[[<div><svg><use href="#info"/></svg><span>{note}</span></div>]]'
    row += (
        '<div><svg><use href="#user"/></svg><span>{author}</span></div>'
        '[[<div><svg><use href="#tag"/></svg><span>{sale}</span></div>]]</div>'
    )
    assert_learns_list(row, "title note author sale")


def test_optional_fields_known_by_where_they_link():
    row = (
        "<div>"
        '<a href="{path}">{title}</a> [[<a href="/conditions/{id}">{note}</a>]] <a href="/authors/{id}">{author}</a> '
    )
    row += '[[<a href="/offers/{id}">{sale}</a>]]</div>'
    assert_learns_list(row, "title note author sale")


def test_a_title_that_is_not_always_a_link():
    row = '<li><h3>[[<a href="{path}" title="{note}">{title}</a>]][[{plain}{title}]]</h3><span>{price}</span></li>'
    assert_learns_list(row, "title price", "<ul>@</ul>")


def test_a_title_that_is_a_link_in_both_examples_only():
    row = '<li><h3>[[<a href="{path}" title="{note}">{title}</a>]][[{plain}{title}]]</h3><span>{price}</span></li>'
    assert_learns_list(row, lambda book: {"title": book["title"], "link": book["note"] and book["link"]}, "<ul>@</ul>")


def test_search_words_marked_inside_titles():
    def row(book):
        title = html.escape(book["title"]).replace("r", "<mark>r</mark>", 1)
        return f'<div class="hit"><a href="{book["path"]}">{title}</a><cite>{book["author"]}</cite></div>'

    assert_learns_list(row, "title author")


def test_a_copy_of_each_value_for_phones():
    row = (
        '<div class="item"><div class="d-md-none"><b>{title}</b> {price}</div>'
        '<div class="d-none d-md-flex"><h3>{title}</h3>'
    )
    row += "<span>{author}</span><span>{price}</span></div></div>"
    assert_learns_list(row, "title author price")


def test_a_single_example_record():
    assert_learns_list(CARD, "title author price", examples=[(0,), (3,)])


def test_examples_far_apart_or_out_of_order():
    assert_learns_list(CARD, "title author price", examples=[(0, 5), (4, 1), (0, 1, 2, 3, 4, 5)])


def test_a_value_that_both_examples_share():
    assert_learns_list(
        "<li><b>{title}</b><span>{genre}</span><span>{year}</span></li>", "title genre", "<ul>@</ul>", examples=[(0, 1)]
    )


def test_a_small_number_that_is_also_the_rank():
    row = '<li><span class="rank">{n}</span><b>{title}</b><span class="stars">{stars}</span></li>'
    assert_learns_list(row, "title stars", "<ul>@</ul>", examples=[(0, 1), (1, 2)])


def test_a_page_with_one_record():
    wrapper = wrapsmith.learn(listing(CARD, SEEN), values("title price", SEEN[:2]))
    assert_gives(wrapper, listing(CARD, UNSEEN[:1]), values("title price", UNSEEN[:1]))


def test_a_taught_page_with_one_record():
    wrapper = wrapsmith.learn(listing(CARD, SEEN[:1]), values("title price", SEEN[:1]))
    assert_gives(wrapper, listing(CARD, UNSEEN), values("title price", UNSEEN))


def test_options_of_a_menu():
    assert_learns_list(
        '<option value="{id}">{title}</option>',
        "id title",
        '<select name="book"><option value="">Choose one</option>@</select>',
    )


def test_a_notice_that_pushes_the_list_down():
    def frame(rows, books):
        return ("" if books is SEEN else "<div><p>Closed on Monday</p></div>") + f"<div>{''.join(rows)}</div>"

    assert_learns_list("<div><p>{title}</p><p>{price}</p></div>", "title price", frame)


def test_a_featured_first_record_that_is_built_unlike_the_rest():
    def frame(rows, books):
        featured = fill('<article class="lead"><h2>{title}</h2><p class="by">{author}</p></article>', books[0])
        return f"{featured}<ul>{''.join(rows[1:])}</ul>"

    row = '<li><a href="{path}">{title}</a><p class="by">{author}</p></li>'
    assert_learns_list(row, "title author", frame, examples=[(0, 1)])


def test_a_kicker_before_the_title_that_neither_example_has():
    def row(book):
        kicker = '<a href="/topics/reviews">Reviewed</a>' if book["stars"] == "3" else ""
        return fill('<li>@<a href="{path}">{title}</a><b>{price}</b></li>', book).replace("@", kicker)

    wrapper = wrapsmith.learn(listing(row, SEEN, "<ul>@</ul>"), values("title price", SEEN[:2]))
    for question in wrapper.questions:  # the examples do not say which link is meant
        assert "Harbour Lights" in question.answers
        wrapper = question.answer("Harbour Lights")
    assert_gives(wrapper, listing(row, UNSEEN, "<ul>@</ul>"), values("title price", UNSEEN))


def test_a_kicker_that_is_built_just_like_the_title_raises_a_question():
    def row(book):
        return fill("<li>" + "<p>Reviewed</p>" * (book["stars"] == "3") + "<p>{title}</p><b>{price}</b></li>", book)

    (question,) = wrapsmith.learn(listing(row, SEEN, "<ul>@</ul>"), values("title price", SEEN[:2])).questions
    assert {question.chosen, question.rival} == {"Reviewed", "Harbour Lights"}


def test_a_record_of_a_new_kind_is_returned_and_flagged():
    spec = wrapsmith.learn(listing(CARD, SEEN, '<div id="hits">@</div>'), values("title author price", SEEN[:2])).spec
    rule, witness = (
        Records(xpath="//div[@class='card']"),
        Backup(xpath="//div[@id='hits']/div", evidence="id", weight=0.5),
    )
    known = replace(
        spec.learned.records, xpath=rule.xpath, checksum=rule.checksum, evidence="class", backups=(witness,)
    )
    wrapper = wrapsmith.Wrapper(replace(spec, records=rule, learned=replace(spec.learned, records=known)))

    def row(book):
        return fill(CARD.replace("card", "tile") if book is UNSEEN[2] else CARD, book)

    report = wrapper.check(listing(row, UNSEEN, '<div id="hits">@</div>'))
    assert report.records == values("title author price", UNSEEN)
    assert [number for number, doubted in enumerate(report.suspects) if doubted] == [2]
