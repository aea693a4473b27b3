"""Values that are part of a text, lie in an attribute, or are written in more than one way."""

import html

import pytest
from bookshop import SEEN, SITE, UNSEEN, assert_learns_detail, assert_learns_list, fill, listing

import wrapsmith


def test_a_sale_price_in_another_element():
    row = '<li><h3>{title}</h3>[[<span class="price">{full}</span>]][[<del>{price}</del><ins>{sale}</ins>]]</li>'
    assert_learns_list(row, "title price=pay", "<ul>@</ul>")


def test_a_sale_price_inside_the_same_element():
    row = (
        '<li><h3>{title}</h3><span class="price">[[<bdi>{full}</bdi>]]'
        "[[<del><bdi>{price}</bdi></del> <ins><bdi>{sale}</bdi></ins>]]</span></li>"
    )
    assert_learns_list(row, "title price=pay", "<ul>@</ul>")


def test_a_sale_price_before_the_old_one():
    row = '<li><h3>{title}</h3><p>[[{full}]][[<b class="now">{sale}</b> <s>{price}</s>]]</p></li>'
    assert_learns_list(row, "title price=pay", "<ul>@</ul>")


def test_a_sale_price_as_bare_text_after_the_old_one():
    assert_learns_list(
        "<li><h3>{title}</h3><p>[[{full}]][[<s>{price}</s> {sale}]]</p></li>", "title price=pay", "<ul>@</ul>"
    )


def test_a_sale_price_when_neither_example_is_on_sale():
    row = (
        "<li><h3>{title}</h3>"
        '<p class="price">[[<span>{full}</span>]][[<del>{price}</del> <span>{sale}</span>]]</p></li>'
    )
    assert_learns_list(row, "title price=pay", "<ul>@</ul>", examples=[(0, 2)])


def test_the_old_and_the_new_price_as_two_fields():
    row = (
        '<li><h3>{title}</h3>[[<span class="price">{full}</span>]]'
        '[[<span class="price old">{price}</span><span class="price new">{sale}</span>]]</li>'
    )
    assert_learns_list(row, lambda book: {"price": book["pay"], "was": book["sale"] and book["price"]}, "<ul>@</ul>")


def test_a_sale_price_on_detail_pages():
    template = (
        '<h1>{title}</h1><div class="buy">[[<span class="regular">{full}</span>]]'
        '[[<s>{price}</s><span class="special">{sale}</span>]]</div>'
    )
    assert_learns_detail(template, "title price=pay", taught=[(0, 1), (3, 2)])


def test_lazy_images_with_a_placeholder_file():
    row = (
        '<li>[[<img src="{cover}" alt="{note}">]]'
        '[[{plain}<img src="/blank.gif" data-src="{cover}">]]<b>{title}</b></li>'
    )
    assert_learns_list(row, "title image", "<ul>@</ul>")


def test_lazy_images_after_the_first_few():
    def row(book):
        eager = book["n"] in ("1", "2", "3", "7", "8")
        source = 'src="{cover}"' if eager else 'src="data:image/gif;base64,R0lGOD" data-lazy-src="{cover}"'
        return fill("<li><img " + source + "><b>{title}</b></li>", book)

    assert_learns_list(row, "title image", "<ul>@</ul>")


def test_an_image_in_a_style():
    assert_learns_list(
        """<li><div style="background-image: url('{cover}')"></div><b>{title}</b></li>""",
        "title image",
        "<ul>@</ul>",
    )


def test_an_image_in_a_srcset():
    row = '<li><picture><source srcset="{image} 1x, {image}?w=2 2x"><img alt=""></picture><b>{title}</b></li>'
    assert_learns_list(row, "title image", "<ul>@</ul>")


def test_a_link_in_a_handler():
    assert_learns_list(
        """<tr onclick="location.href='{path}'"><td>{title}</td></tr>""", "title path", "<table>@</table>"
    )


def test_an_id_inside_a_link():
    assert_learns_list('<li><a href="/view.php?id={id}&amp;from=list">{title}</a></li>', "title id", "<ul>@</ul>")


def test_an_id_inside_an_id():
    assert_learns_list('<li id="book_{id}"><b>{title}</b></li>', "title id", "<ul>@</ul>")


def test_a_rating_as_a_class():
    assert_learns_list('<li><p class="star-rating {rating}"></p><b>{title}</b></li>', "title rating", "<ul>@</ul>")


def test_a_rating_inside_a_class():
    assert_learns_list('<li><i class="icon stars-{stars} small"></i><b>{title}</b></li>', "title stars", "<ul>@</ul>")


def test_a_rating_in_a_label_for_screen_readers():
    assert_learns_list(
        '<li><span aria-label="Rated {stars} out of 5"></span><b>{title}</b></li>', "title stars", "<ul>@</ul>"
    )


def test_a_whole_title_in_an_attribute_when_the_text_is_cut_short():
    def row(book):
        short = book["title"] if len(book["title"]) < 15 else book["title"][:12] + "..."
        return fill('<li><a href="{path}" title="{title}">' + short + "</a><i>{price}</i></li>", book)

    assert_learns_list(row, "title price", "<ul>@</ul>")


def test_a_date_in_an_attribute():
    assert_learns_list(
        '<li><b>{title}</b><time datetime="{date}T09:00:00Z">in {year}</time></li>', "title date", "<ul>@</ul>"
    )


def test_three_values_in_one_sentence():
    assert_learns_list("<li>{title} by {author} ({year})</li>", "title author year", "<ul>@</ul>")


def test_values_between_dots():
    assert_learns_list(
        "<div><h3>{title}</h3><p>{author} · {year} · {pages} pages · {genre}</p></div>", "author year pages genre"
    )


def test_values_between_bars_with_one_optional():
    assert_learns_list("<div><h3>{title}</h3><p>{author} | [[{note} | ]]{pages} pages</p></div>", "title author pages")


def test_labelled_values_in_one_text():
    assert_learns_list(
        "<div><h3>{title}</h3><p>[[Condition: {note}, ]]Year: {year}, Pages: {pages}</p></div>", "title note year pages"
    )


def test_a_number_without_its_currency():
    assert_learns_list("<div><h3>{title}</h3><p>From {price} incl. VAT</p></div>", "title amount")


def test_a_price_in_three_elements():
    def row(book):
        pounds, pence = book["amount"].split(".")
        return fill("<div><h3>{title}</h3>", book) + f"<p><small>£</small><b>{pounds}</b><sup>.{pence}</sup></p></div>"

    assert_learns_list(row, "title price")


def test_a_title_after_its_rank():
    assert_learns_list("<div><h3>{n}. {title}</h3><p>{author}</p></div>", "title author")


def test_a_title_without_its_badge():
    assert_learns_list('<div><h3>{title}[[ <span class="badge">{note}</span>]]</h3><p>{price}</p></div>', "title price")


def test_a_title_without_a_badge_before_it():
    assert_learns_list('<div><h3>[[<span class="badge">{note}</span> ]]{title}</h3><p>{price}</p></div>', "title note")


def test_a_title_without_a_badge_that_neither_example_has():
    row = '<div><h3>{title}[[ <span class="badge" title="{note}">Rare</span>]]</h3><p>{price}</p></div>'
    assert_learns_list(row, "title price", examples=[(1, 4)])


def test_a_value_without_its_hidden_label():
    assert_learns_list('<div><h3>{title}</h3><p><span class="sr-only">Price</span>{price}</p></div>', "title price")


def test_a_text_with_markup_and_without_its_link():
    def row(book):
        text = html.escape(book["blurb"]).replace("steady", "<em>steady</em>")
        return fill("<div><h3>{title}</h3><p>" + text + ' <a class="more" href="{path}">More</a></p></div>', book)

    assert_learns_list(row, "title blurb")


def test_a_post_without_the_post_that_it_quotes():
    row = (
        '<div class="post"><b>{author}</b>'
        '<div class="text">[[<blockquote>{note}</blockquote>]]{blurb}<br>Thanks, {title}</div></div>'
    )
    assert_learns_list(row, lambda book: {"author": book["author"], "text": f"{book['blurb']} Thanks, {book['title']}"})


def test_a_text_of_several_paragraphs():
    row = '<div><h3>{title}</h3><div class="text">{tags|<p>It has much on %s.</p>}</div></div>'
    assert_learns_list(
        row, lambda book: {"title": book["title"], "text": " ".join(f"It has much on {tag}." for tag in book["tags"])}
    )


@pytest.mark.parametrize(
    "gap",
    [
        '<span class="badge">Verified</span>',
        '<span class="sr-only">(opens in a new tab)</span>',
        "<blockquote>Has anyone read {title}?</blockquote>",
    ],
)
def test_a_text_with_something_left_out_of_its_middle(gap):
    row = '<div class="post"><h4>{title}</h4><div class="text">Written by {author} ' + gap + " in {year}</div></div>"
    assert_learns_list(row, lambda b: {"title": b["title"], "text": f"Written by {b['author']} in {b['year']}"})


def test_a_code_whose_shape_varies():
    def code(book):
        return f"{book['year']}-{book['id']}" + {"1": "-B", "3": "/A7"}.get(book["stars"], "")

    def row(book):
        return fill("<li><b>{title}</b><p>No. @ {author}</p></li>", book).replace("@", code(book))

    assert_learns_list(row, lambda book: {"title": book["title"], "code": code(book)}, "<ul>@</ul>", examples=[(0, 1)])


def test_links_that_are_bare_file_names_some_with_spaces():
    def name(book):
        return f"{book['title'] if book['stars'] in '13' else book['id']}.pdf"

    def row(book):
        return f'<li><a href="{name(book)}">{html.escape(book["title"])}</a></li>'

    examples = [{"title": book["title"], "file": name(book)} for book in SEEN[:2]]
    report = wrapsmith.learn(listing(row, SEEN[:3], "<ul>@</ul>"), examples).check(listing(row, UNSEEN, "<ul>@</ul>"))
    assert [record["file"] for record in report.records] == [f"{SITE}/shelf/{name(book)}" for book in UNSEEN]
    assert report.status == "ok"
