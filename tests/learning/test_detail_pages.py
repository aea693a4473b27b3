"""A page that is one record, whose parts come and go."""

from bookshop import BOOKS, assert_learns_detail, fill


def test_a_table_of_facts():
    template = (
        "<h1>{title}</h1>"
        "<table>[[<tr><th>Condition</th><td>{note}</td></tr>]][[<tr><th>Offer</th><td>{sale}</td></tr>]]"
    )
    assert_learns_detail(
        template + "<tr><th>Year</th><td>{year}</td></tr><tr><th>Pages</th><td>{pages}</td></tr></table>",
        "title note year pages",
    )


def test_two_facts_in_each_row():
    template = (
        "<table><tr><td>Author</td><td>{author}</td><td>Year</td><td>{year}</td></tr>"
        "[[<tr><td>Offer</td><td>{sale}</td></tr>]]"
    )
    assert_learns_detail(
        template + "<tr><td>Pages</td><td>{pages}</td><td>Genre</td><td>{genre}</td></tr></table>",
        "author year pages genre",
    )


def test_labels_above_their_values():
    template = "<h1>{title}</h1><table><tr>[[<th>Offer</th><!--{sale}-->]]<th>Year</th><th>Pages</th></tr>"
    assert_learns_detail(template + "<tr>[[<td>{sale}</td>]]<td>{year}</td><td>{pages}</td></tr></table>", "year pages")


def test_labels_after_their_values():
    template = (
        "<h1>{title}</h1>[[<div><b>{sale}</b><span>Offer</span></div>]]<div><b>{pages}</b><span>Pages</span></div>"
    )
    assert_learns_detail(template + "<div><b>{year}</b><span>Published</span></div>", "pages year")


def test_bold_labels_and_bare_text():
    assert_learns_detail(
        "<h1>{title}</h1><p>[[<b>Condition:</b> {note}<br>]]<b>Author:</b> {author}<br><b>Year:</b> {year}</p>",
        "note author year",
    )


def test_labels_inside_the_text():
    assert_learns_detail(
        "<h1>{title}</h1><ul>[[<li>Condition: {note}</li>]][[<li>Offer: {sale}</li>]]<li>Pages: {pages}</li></ul>",
        "note pages",
    )


def test_labels_deep_in_the_neighbouring_box():
    fact = '<div class="row"><div class="col"><span><b>%s</b></span></div><div class="col"><span>%s</span></div></div>'
    assert_learns_detail(
        "<h1>{title}</h1>[[" + fact % ("Condition", "{note}") + "]]" + fact % ("Author", "{author}"), "note author"
    )


def test_labels_in_another_script():
    assert_learns_detail(
        "<h1>{title}</h1><p>[[<span>状态:{note}</span>]]<span>作者:{author}</span><span>页数:{pages}</span></p>",
        "note author pages",
    )


def test_a_label_in_the_plural():
    def template(book):
        label = "Topics" if len(book["tags"]) > 1 else "Topic"
        return fill(
            "<dl>[[<dt>Offer</dt><dd>{sale}</dd>]]<dt>"
            + label
            + "</dt><dd>{tags|<a>%s</a>| }</dd><dt>Year</dt><dd><a>{year}</a></dd></dl>",
            book,
        )

    assert_learns_detail(template, "tags year")


def test_fields_of_a_form():
    template = (
        '<form>[[<input name="offer" value="{sale}">]]'
        '<input name="title" value="{title}"><textarea>{blurb}</textarea></form>'
    )
    assert_learns_detail(template, "title blurb")


def test_the_chosen_option():
    def template(book):
        genres = sorted({each["genre"] for each in BOOKS})
        options = "".join(f"<option{' selected' * (genre == book['genre'])}>{genre}</option>" for genre in genres)
        return fill("<h1>{title}</h1>", book) + f"<select>{options}</select>"

    assert_learns_detail(template, "title genre")


def test_the_last_but_one_of_the_breadcrumbs():
    template = (
        '<ol class="crumbs"><li><a>Home</a></li>[[<li><a href="#{sale}">Reduced</a></li>]]'
        "<li><a>{genre}</a></li><li>{title}</li></ol><h1>{title}</h1>"
    )
    assert_learns_detail(template, "title genre", taught=[(0, 1)])


def test_related_books_with_the_same_markup():
    other = '<div class="related"><h2>You may like</h2><div><h3>Atlas</h3><span class="price">£3.00</span></div></div>'
    assert_learns_detail(
        "[[<!--{sale}-->"
        + other
        + ']]<div class="product"><h1>{title}</h1><span class="price">{price}</span></div>'
        + other,
        "title price",
    )


def test_an_absent_value_that_related_books_have():
    other = '<aside><div><h3>Atlas</h3><span class="offer">£3.00</span></div></aside>'
    assert_learns_detail(
        '<div class="product"><h1>{title}</h1>[[<span class="offer">{sale}</span>]]</div>' + other,
        "title sale",
        taught=[(1,)],
    )


def test_microdata():
    assert_learns_detail(
        '<div itemscope><h1 itemprop="name">{title}</h1>'
        '[[<span>{note}</span>]]<span itemprop="author">{author}</span></div>',
        "title author",
    )


def test_meta_elements():
    head = (
        '[[<meta name="note" content="{note}">]]'
        '<meta property="og:image" content="{image}"><meta name="date" content="{date}">'
    )
    assert_learns_detail("<h1>{title}</h1>", "title image date", head)


def test_ids_that_differ_on_each_page():
    assert_learns_detail(
        '<div id="product-{id}"><h1 id="t{id}">{title}</h1>'
        '<span id="price-{id}" class="css-{id}x">{price}</span></div>',
        "title price",
    )


def test_samples_show_that_a_field_is_optional():
    assert_learns_detail("<h1>{title}</h1><div>[[<p>{note}</p>]]<p>{price}</p></div>", "note price", samples=(1, 2, 4))


def test_samples_show_which_class_is_a_state():
    assert_learns_detail(
        '<h1>{title}</h1><p class="{genre}">{author}</p><p class="{rating}">{blurb}</p>', "author blurb", samples=(1, 5)
    )


def test_a_second_page_shows_that_a_field_is_optional():
    assert_learns_detail(
        "<h1>{title}</h1><div>[[<span>{note}</span>]]<span>{author}</span></div>",
        "note author",
        taught=[(0, 1), (1, 0)],
    )


def test_samples_do_not_make_a_row_with_another_label_the_value():
    template = (
        "<h1>{title}</h1><table><tr><th>Author</th><td>{author}</td></tr>"
        "[[<tr><th>Condition</th><td>{note}</td></tr>]]<tr><th>Shelf</th><td>{genre} corner</td></tr></table>"
    )
    assert_learns_detail(template, "title note", taught=[(0,)], samples=(1, 4))


def test_samples_do_not_make_a_longer_list_the_one_that_was_meant():
    template = (
        '<h1>{title}</h1><p class="cloud"><a>new</a> {tags|<a>%s</a>| } <a>books</a> <a>gifts</a> <a>used</a></p>'
        "<p><b>Subjects:</b> <span>{tags|<i>%s</i>|, }</span></p>"
    )
    assert_learns_detail(template, "title tags", taught=[(0,)], samples=(1, 2, 3, 4))
