from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from wrapsmith.cli.table import table


def test_only_the_widest_columns_are_cut():
    rows = [{"n": 1, "text": "A rather long piece of text"}, {"n": 22, "text": "日本語のとても長い文章です"}]
    assert table(["n", "text"], rows, width=19).splitlines() == [
        "n   text",
        "--  ---------------",
        "1   A rather long …",
        "22  日本語のとても…",
    ]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.fixed_dictionaries({"a": st.text(), "b": st.lists(st.text())})))
def test_any_row_is_one_line_that_fits_and_has_no_escape(rows):
    lines = table(["a", "b"], rows, width=40).split("\n")
    assert len(lines) == len(rows) + 2
    assert all(cell_len(line) <= 40 and "\x1b" not in line for line in lines)
