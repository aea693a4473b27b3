"""Records spread over siblings, and headings above groups of records."""

from itertools import groupby

from bookshop import BOOKS, SEEN, assert_gives, assert_learns_list, fill, listing, values

import wrapsmith


def grouped(group):
    """A frame that writes `group` for each genre, with its rows at `@`."""

    def frame(rows, books):
        runs = [list(run) for _, run in groupby(zip(rows, books, strict=True), lambda pair: pair[1]["genre"])]
        return "".join(fill(group, run[0][1]).replace("@", "".join(row for row, _ in run)) for run in runs)

    return frame


def inside(outer, frame):
    return lambda rows, books: outer.replace("@", frame(rows, books))


def test_terms_and_definitions():
    assert_learns_list("<dt>{title}</dt><dd>{author}</dd>", "title author", "<dl>@</dl>")


def test_a_term_with_an_optional_last_definition():
    assert_learns_list("<dt>{title}</dt><dd>{author}</dd>[[<dd>{note}</dd>]]", "title author note", "<dl>@</dl>")


def test_a_term_with_no_definition():
    assert_learns_list("<dt>{title}</dt>[[<dd>{note}</dd>]]", "title note", "<dl>@</dl>")


def test_a_term_with_several_definitions():
    assert_learns_list("<dt>{title}</dt>{tags|<dd>%s</dd>}", "title tags", "<dl>@</dl>")


def test_paired_rows_with_a_spacer():
    row = '<tr class="thing"><td>{n}.</td><td><a href="{path}">{title}</a></td></tr>'
    row += (
        '<tr><td></td><td class="sub"><span>{price}</span> by <a href="/u/{id}">{author}</a></td></tr>'
        '<tr class="gap"></tr>'
    )
    assert_learns_list(row, "title link price author", "<table>@</table>")


def test_paired_rows_without_classes():
    row = "<tr><td><b>{title}</b></td><td>{price}</td></tr><tr><td colspan=2>{blurb}</td></tr>"
    assert_learns_list(row, "title price blurb", "<table><tr><th>Book</th><th>Price</th></tr>@</table>")


def test_an_optional_second_row():
    row = "<tr><td>{title}</td><td>{price}</td></tr>[[<tr><td colspan=2><i>{note}</i></td></tr>]]"
    assert_learns_list(row, "title price note", "<table>@</table>")


def test_flat_headings_and_paragraphs():
    row = '<h3>{title}</h3>[[<p class="note">{note}</p>]]<p>{blurb}</p><p><a href="{path}">Read more</a></p>'
    assert_learns_list(row, "title note blurb link", "<article><p>What we read this month.</p>@</article>")


def test_flat_headings_each_with_a_list():
    assert_learns_list("<h2>{title}</h2><ul>{tags|<li>%s</li>}</ul>", "title tags")


def test_paragraphs_between_rules():
    assert_learns_list(
        "<p><strong>{title}</strong></p><p>{author}</p>[[<p><em>{note}</em></p>]]<hr>", "title author note"
    )


def test_a_date_before_each_heading():
    assert_learns_list('<span class="date">{date}</span><h3>{title}</h3><p>{blurb}</p>', "title date blurb")


def test_an_optional_badge_before_each_heading():
    assert_learns_list('[[<div class="flag">{note}</div>]]<h3>{title}</h3><p>{author}</p><hr>', "title author")


def test_lines_parted_by_breaks():
    assert_learns_list('<a href="{path}">{title}</a> - {author}<br>', "title link author", "<p>@</p>")


def test_several_lines_for_each_record():
    assert_learns_list(
        "<b>{title}</b><br>Author: {author}<br>[[Condition: {note}<br>]]Price: {price}<br><br>",
        "title author note price",
    )


def test_text_before_each_link():
    assert_learns_list('{date} <a href="{path}">{title}</a><br>', "date title")


def test_a_directory_index():
    assert_learns_list(
        '<a href="{path}">{title}</a>     {date} 10:15    {pages}K', "title date", '<pre><a href="../">../</a>\n@</pre>'
    )


def test_cells_of_a_css_grid():
    frame = '<div class="grid">@</div>'
    assert_learns_list(
        '<div class="t">{title}</div><div class="a">{author}</div><div class="p">{price}</div>',
        "title author price",
        frame,
    )


def test_classless_cells_of_a_css_grid():
    assert_learns_list("<div><b>{title}</b></div><div>{author}</div><div>{price}</div>", "title author price")


def test_an_accordion():
    row = '<button class="toggle">{title}</button><div class="panel"><p>{blurb}</p>[[<small>{note}</small>]]</div>'
    assert_learns_list(row, "title blurb note")


def test_a_table_for_each_part_of_a_post():
    row = '<table class="head"><tr><td>{author}</td><td>{date}</td></tr></table><div class="text">{blurb}</div><br>'
    assert_learns_list(row, "author date blurb")


def test_a_heading_before_each_list():
    assert_learns_list(
        "<li><b>{title}</b> <i>{price}</i></li>", "genre title price", grouped("<h2>{genre}</h2><ul>@</ul>")
    )


def test_a_heading_inside_each_section():
    frame = grouped('<section><header><h2>{genre}</h2></header><div class="items">@</div></section>')
    assert_learns_list('<div class="item"><h3>{title}</h3><span>{price}</span></div>', "genre title price", frame)


def test_a_heading_among_the_records():
    assert_learns_list(
        '<div class="item"><a href="{path}">{title}</a><i>{price}</i></div>',
        "genre title price",
        grouped("<h2>{genre}</h2>@"),
    )


def test_a_heading_that_is_an_item_of_the_same_list():
    frame = inside("<ul>@</ul>", grouped('<li class="divider">{genre}</li>@'))
    assert_learns_list("<li><b>{title}</b> <i>{price}</i></li>", "genre title price", frame)


def test_heading_rows_that_were_not_asked_for():
    frame = inside("<table>@</table>", grouped("<tr><td colspan=2>{genre}</td></tr>@"))
    assert_learns_list("<tr><td>{title}</td><td>{price}</td></tr>", "title price", frame)


def test_a_caption_on_each_table():
    frame = grouped("<table><caption>{genre}</caption><tr><th>Title</th><th>Price</th></tr>@</table>")
    assert_learns_list("<tr><td>{title}</td><td>{price}</td></tr>", "genre title price", frame)


def test_a_heading_with_a_count():
    frame = grouped('<h2>{genre} <span class="count">({pages})</span></h2><div class="box"><ul>@</ul></div>')
    assert_learns_list("<li><b>{title}</b> <i>{price}</i></li>", "genre title", frame)


def test_a_heading_in_an_attribute_of_the_group():
    frame = inside("<select>@</select>", grouped('<optgroup label="{genre}">@</optgroup>'))
    assert_learns_list('<option value="{id}">{title}</option>', "genre title id", frame)


def test_headings_above_records_spread_over_siblings():
    assert_learns_list(
        "<h3>{title}</h3><p>{author}</p>[[<p><i>{note}</i></p>]]",
        "genre title author note",
        grouped("<h2>{genre}</h2>@"),
    )


def test_a_heading_above_each_definition_list():
    assert_learns_list("<dt>{title}</dt><dd>{author}</dd>", "genre title author", grouped("<h2>{genre}</h2><dl>@</dl>"))


def test_groups_whose_heading_was_not_asked_for():
    assert_learns_list(
        "<li><b>{title}</b> <i>{price}</i></li>",
        "title price",
        grouped("<details><summary>{genre}</summary><ul>@</ul></details>"),
    )


def test_one_heading_for_the_whole_page():
    def frame(rows, books):
        return f"<h2 class='shelf'>Shelf {len(books)}</h2><ul>{''.join(rows)}</ul>"

    assert_learns_list(
        "<li><b>{title}</b></li>",
        lambda book: {"shelf": f"Shelf {6 if book in SEEN else 7}", "title": book["title"]},
        frame,
    )


def test_a_heading_with_the_tag_of_the_records():
    row = '<p><a href="{path}">{title}</a> <i>{price}</i></p>'
    assert_learns_list(row, "genre title price", grouped("<p><b><u>{genre}</u></b></p>@"), examples=[(0, 1)])


def test_groups_of_which_the_first_has_one_record():
    row, books = '<li><a href="{path}">{title}</a> <i>{price}</i></li>', BOOKS[2:]
    seen = listing(row, books, grouped("<section><h2>{genre}</h2><ul>@</ul></section>"))
    expected = values("genre title price", books)
    assert_gives(wrapsmith.learn(seen, expected[:2]), seen, expected)
