"""Fields with several values, and sub-records."""

from bookshop import assert_learns_detail, assert_learns_list, fill


def with_copies(book):
    copies = [{"shop": tag.title(), "cost": f"£{len(tag)}.{book['id'][2:]}"} for tag in book["tags"]]
    return {"title": book["title"], "copies": copies}


def copies_in(outer, inner):
    return lambda book: fill(outer, book).replace(
        "@", "".join(fill(inner, copy) for copy in with_copies(book)["copies"])
    )


def test_links_in_a_box():
    assert_learns_list(
        '<div><h3>{title}</h3><div class="tags">Tags: {tags|<a href="/t/%s">%s</a>| }</div></div>', "title tags"
    )


def test_links_beside_other_links():
    row = (
        "<div>"
        '<a href="{path}">{title}</a> {tags|<a href="/tag/%s">%s</a>|, } <a href="{path}#reviews">Reviews</a></div>'
    )
    assert_learns_list(row, "title tags")


def test_items_after_a_label_item():
    assert_learns_list("<div><h3>{title}</h3><ul><li><b>Topics</b></li>{tags|<li>%s</li>}</ul></div>", "title tags")


def test_one_text_with_commas():
    assert_learns_list("<div><h3>{title}</h3><p>{tags|%s|, }</p></div>", "title tags")


def test_one_labelled_text_with_slashes():
    assert_learns_list("<div><h3>{title}</h3><p>Topics: {tags|%s| / }</p></div>", "title tags")


def test_words_in_an_attribute():
    assert_learns_list('<div data-tags="{tags|%s|,}"><h3>{title}</h3></div>', "title tags")


def test_the_titles_of_several_icons():
    assert_learns_list('<div><h3>{title}</h3>{tags|<img src="/i.png" alt="%s">}</div>', "title tags")


def test_records_with_none_of_the_values():
    row = '<div><h3>{title}</h3>[[<ul title="{note}">{tags|<li>%s</li>}</ul>]]</div>'
    assert_learns_list(row, lambda book: {"title": book["title"], "tags": book["note"] and book["tags"]})


def test_one_of_two_lists_on_a_detail_page():
    template = (
        "<h1>{title}</h1><h2>Formats</h2><ul><li>Paper</li><li>Audio</li></ul>"
        "<h2>Topics</h2><ul>{tags|<li>%s</li>}</ul>"
    )
    assert_learns_detail(template, "title tags", taught=[(0,), (2,), (4,)])


def test_definitions_up_to_the_next_term():
    template = (
        "<h1>{title}</h1>"
        "<dl><dt>Author</dt><dd>{author}</dd><dt>Topics</dt>{tags|<dd>%s</dd>}<dt>Year</dt><dd>{year}</dd></dl>"
    )
    assert_learns_detail(template, "tags year", taught=[(0,), (4,)])


def test_paragraphs_up_to_the_next_heading():
    template = "<h1>{title}</h1><h2>Topics</h2>{tags|<p>%s</p>}<h2>Delivery</h2><p>Two days.</p><p>Free over £20.</p>"
    assert_learns_detail(template, "title tags", taught=[(0,), (4,)])


def test_values_over_several_groups():
    template = (
        '<h1>{title}</h1><div class="topics"><h4>Main</h4><ul>{tags|<li>%s</li>}</ul>'
        "<h4>Also</h4><ul><li>{genre}</li><li>{author}</li></ul></div>"
    )
    assert_learns_detail(
        template, lambda book: {"topics": [*book["tags"], book["genre"], book["author"]]}, taught=[(0,), (2,)]
    )


def test_several_meta_elements():
    assert_learns_detail("<h1>{title}</h1>", "title tags", '{tags|<meta property="article:tag" content="%s">}')


def test_sub_records_in_a_list():
    assert_learns_list(
        copies_in("<div><h3>{title}</h3><ul>@</ul></div>", "<li><b>{shop}</b> <i>{cost}</i></li>"), with_copies
    )


def test_sub_records_in_a_table_with_a_header():
    outer = "<div><h3>{title}</h3><table><tr><th>Shop</th><th>Cost</th></tr>@</table></div>"
    assert_learns_list(copies_in(outer, "<tr><td>{shop}</td><td>{cost}</td></tr>"), with_copies)


def test_sub_records_spread_over_siblings():
    assert_learns_list(
        copies_in("<div><h3>{title}</h3><dl>@</dl></div>", "<dt>{shop}</dt><dd>{cost}</dd>"), with_copies
    )


def test_sub_records_in_the_rows_below_their_record():
    row = copies_in('<tr class="book"><th colspan=2>{title}</th></tr>@', "<tr><td>{shop}</td><td>{cost}</td></tr>")
    assert_learns_list(row, with_copies, "<table>@</table>")


def test_sub_records_that_are_parts_of_one_text():
    assert_learns_list(copies_in("<h3>{title}</h3><ul>@</ul>", "<li>{shop}: {cost}</li>"), with_copies)


def test_sub_records_on_a_detail_page():
    template = copies_in(
        '<h1>{title}</h1><div id="offers">@</div>', "<div><span>{shop}</span><span>{cost}</span></div>"
    )
    assert_learns_detail(template, with_copies, taught=[(0,), (2,), (4,)])
