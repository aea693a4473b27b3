"""Tables are read as grids."""

from itertools import groupby

from bookshop import SEEN, assert_learns_list, fill

ROW = "<tr><td>{title}</td><td>{author}</td><td>{note}</td><td>{price}</td></tr>"
HEAD = "<tr><th>Title</th><th>Author</th><th>Condition</th><th>Price</th></tr>"


def spanning(before, after, head):
    """A frame in which a genre's cell spans its rows, between the cells `before` and `after`."""

    def frame(rows, books):
        body = ""
        for genre, run in groupby(books, lambda book: book["genre"]):
            first, *rest = run
            body += f"<tr>{fill(before, first)}<td rowspan={len(rest) + 1}>{genre}</td>{fill(after, first)}</tr>"
            body += "".join(f"<tr>{fill(before + after, book)}</tr>" for book in rest)
        return f"<table>{head}{body}</table>"

    return frame


def in_columns(*lines):
    """A frame with a row for each `(first cell, template of the others)`."""
    return lambda rows, books: "<table>{}</table>".format(
        "".join(f"<tr>{first}{''.join(fill(cell, book) for book in books)}</tr>" for first, cell in lines)
    )


def test_empty_cells():
    assert_learns_list(ROW, "title author note price", f"<table><thead>{HEAD}</thead><tbody>@</tbody></table>")


def test_no_header():
    assert_learns_list(ROW, "title note price", "<table>@</table>")


def test_a_header_of_bold_cells():
    assert_learns_list(
        ROW,
        "title author price",
        "<table><tr><td><b>Title</b><td><b>Author</b><td><b>Condition</b><td><b>Price</b>@</table>",
    )


def test_a_header_of_plain_cells():
    assert_learns_list(ROW, "title author price", f"<table>{HEAD.replace('th>', 'td>')}@</table>")


def test_a_header_that_is_repeated():
    assert_learns_list(
        ROW, "title price", lambda rows, books: f"<table>{''.join([HEAD, *rows[:3], HEAD, *rows[3:], HEAD])}</table>"
    )


def test_a_total_in_the_footer():
    assert_learns_list(
        ROW,
        "title price",
        f"<table>{HEAD}@<tfoot><tr><td>Total</td><td></td><td></td><td>£400.00</td></tr></tfoot></table>",
    )


def test_a_total_that_spans_columns():
    assert_learns_list(ROW, "title price", f"<table>{HEAD}@<tr><td colspan=3>Total</td><td>£400.00</td></tr></table>")


def test_advert_and_pager_rows():
    advert = '<tr><td colspan=4><a href="/club">Join the book club</a></td></tr>'
    pager = '<tr><td colspan=4><table><tr><td>1</td><td><a href="?p=2">2</a></td></tr></table></td></tr>'
    assert_learns_list(
        ROW,
        "title author",
        lambda rows, books: f"<table>{''.join([HEAD, *rows[:3], advert, *rows[3:], pager])}</table>",
    )


def test_striped_rows():
    row = '<tr class="{parity}"><td class="{parity}">{title}</td><td class="{parity}">{price}</td></tr>'
    assert_learns_list(row, "title price", "<table>@</table>", examples=[(0, 1), (0, 2), (1, 3)])


def test_row_headers():
    frame = "<table><tr><th>Title</th><th>Year</th><th>Pages</th></tr>@</table>"
    assert_learns_list(
        '<tr><th scope="row">{title}</th><td>{year}</td><td>{pages}</td></tr>', "title year pages", frame
    )


def test_a_body_for_each_record():
    assert_learns_list(
        "<tbody><tr><td>{title}</td></tr><tr><td>{author}</td></tr></tbody>", "title author", "<table>@</table>"
    )


def test_a_table_inside_layout_tables():
    frame = (
        "<table><tr><td><table><tr><td>Menu</td></tr><tr><td>Basket</td></tr></table></td>"
        f"<td><table>{HEAD}@</table></td></tr></table>"
    )
    assert_learns_list(ROW, "title price", frame)


def test_a_small_table_for_each_record():
    row = (
        "<table><tr><th>Title</th><td>{title}</td></tr>"
        "[[<tr><th>Condition</th><td>{note}</td></tr>]]<tr><th>Year</th><td>{year}</td></tr></table>"
    )
    assert_learns_list(row, "title note year")


def test_two_header_rows():
    head = "<tr><th rowspan=2>Title</th><th colspan=2>Price</th></tr><tr><th>List</th><th>Offer</th></tr>"
    assert_learns_list(
        "<tr><td>{title}</td><td>{price}</td><td>{sale}</td></tr>", "title price sale", f"<table>{head}@</table>"
    )


def test_the_same_subheading_under_two_headings():
    head = "<tr><th rowspan=2>Title</th><th colspan=2>Hardback</th><th colspan=2>Paperback</th></tr>"
    head += "<tr><th>Year</th><th>Price</th><th>Year</th><th>Price</th></tr>"
    row = "<tr><td>{title}</td><td>{year}</td><td>£{pages}.00</td><td>2024</td><td>{price}</td></tr>"
    assert_learns_list(row, "title price", f"<table>{head}@</table>")


def test_a_first_column_that_spans_rows():
    head = "<tr><th>Genre</th><th>Title</th><th>Price</th></tr>"
    assert_learns_list("", "genre title price", spanning("", "<td>{title}</td><td>{price}</td>", head))


def test_a_middle_column_that_spans_rows_with_no_header():
    assert_learns_list("", "title genre price", spanning("<td>{title}</td>", "<td>{price}</td>", ""))


def test_a_spanning_column_that_was_not_asked_for():
    assert_learns_list("", "title author", spanning("", "<td>{title}</td><td>{author}</td><td>{year}</td>", ""))


def test_a_cell_that_spans_columns():
    row = (
        "<tr>[[<td>{title}</td><td>{note}</td>]]"
        "[[{plain}<td colspan=2>{title}</td>]]<td>{price}</td><td>{year}</td></tr>"
    )
    assert_learns_list(
        row, "title price year", "<table><tr><th>Title</th><th>Condition</th><th>Price</th><th>Year</th></tr>@</table>"
    )


def test_a_picture_that_spans_the_rows_of_its_record():
    row = '<tr><td rowspan=2><img src="{cover}"></td><td>{title}</td></tr><tr><td>{author}</td></tr>'
    assert_learns_list(row, "image title author", "<table>@</table>")


def test_records_in_columns():
    lines = (
        ("<th></th>", "<th>{title}</th>"),
        ("<th>Author</th>", "<td>{author}</td>"),
        ("<th>Offer</th>", "<td>{sale}</td>"),
    )
    assert_learns_list("", "title author sale", in_columns(*lines))


def test_records_in_columns_of_plain_cells():
    lines = (
        ("<td>Title</td>", "<td>{title}</td>"),
        ("<td>Year</td>", "<td>{year}</td>"),
        ("<td>Price</td>", "<td>{price}</td>"),
    )
    assert_learns_list("", "title year price", in_columns(*lines))


def test_records_in_columns_with_no_labels():
    lines = (
        ("", '<td><img src="{cover}"></td>'),
        ("", '<td><a href="{path}">{title}</a></td>'),
        ("", "<td>{price}</td>"),
    )
    assert_learns_list("", "image title link price", in_columns(*lines))


def test_two_values_in_one_cell():
    row = '<tr><td><a href="{path}">{title}</a><br>{author}</td><td>{year}<br>{price}</td></tr>'
    assert_learns_list(row, "title author year price", "<table><tr><th>Book</th><th>Details</th></tr>@</table>")


def test_a_column_that_only_another_page_has():
    def frame(rows, books):
        extra = ("", "") if books is SEEN else ("<th>Year</th>", "<td>{year}</td>")
        body = "".join(fill("<tr><td>{title}</td>" + extra[1] + "<td>{pages}</td></tr>", book) for book in books)
        return f"<table><tr><th>Title</th>{extra[0]}<th>Pages</th></tr>{body}</table>"

    assert_learns_list("", "title pages", frame)


def test_a_second_table_with_other_columns():
    hours = (
        "<table><tr><th>Day</th><th>Opens</th><th>Closes</th><th>Staff</th></tr>"
        "<tr><td>Monday<td>9<td>5<td>Jo<tr><td>Friday<td>9<td>8<td>Al</table>"
    )
    assert_learns_list(ROW, "title author", f"{hours}<table>{HEAD}@</table>")


def test_a_blank_cell_that_stands_for_the_one_above():
    def frame(rows, books):
        genres = [book["genre"] for book in books]
        cells = [genre if genre not in genres[:number] else "&nbsp;" for number, genre in enumerate(genres)]
        return f"<table>{''.join(row.replace('@', cell) for row, cell in zip(rows, cells, strict=True))}</table>"

    row = "<tr><td>@</td><td>{title}</td><td>{price}</td></tr>"
    assert_learns_list(row, "genre title price", frame, examples=[(0, 1)])
