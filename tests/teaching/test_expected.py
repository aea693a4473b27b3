from datetime import date
from decimal import Decimal

import pytest

from wrapsmith import WrapsmithError
from wrapsmith.wrapper.expected import _Judge, compare, robustness
from wrapsmith.wrapper.model import Field


def field(**keys):
    return Field(xpath=".", **keys)


BOX = "<div><h2>Top stories</h2><ol><li>Ferry adds a crossing</li><li>Bakery wins</li></ol></div>"
SIZES = field(fields={"size": field(), "stock": field(type="integer")})
TWO_SIZES = [{"size": "S", "stock": 1}, {"size": "M", "stock": 2}]
FIELDS = {"title": field(), "price": field()}
BOOKS = [{"title": "Dune", "price": "£9.99"}, {"title": "Emma", "price": "£4.50"}]


@pytest.mark.parametrize(
    ("rule", "found", "right", "wrong"),
    [
        (field(), "L’Été  indien", "l'été indien", "L’Été"),
        (field(), None, None, "Dune"),
        (field(), "Dune", "Dune", None),
        (field(), "https://a.example/shop/b%201.html", "/shop/b 1.html", "/b 1.html"),
        (field(), "https://a.example/shop/b.html", "../shop/b.html", "op/b.html"),
        (field(type="url"), "books/b.html", "https://a.example/books/b.html", "https://a.example/books/c.html"),
        (field(type="price", decimal=","), Decimal("1299.00"), "1.299,00 €", "12,99"),
        (field(type="price", decimal=","), Decimal("9.90"), "9.9", "99"),
        (field(type="date", date_format="%d/%m/%Y"), date(2025, 4, 3), "03/04/2025", "04/03/2025"),
        (field(type="date", date_format="%d/%m/%Y"), date(2025, 4, 3), "2025-04-03", "soon"),
        (field(many=True), ["a", "b", "c"], ["c", "a"], ["a", "d"]),
        (field(many=True), ["a", "b"], "b", "ab"),
        (field(type="html"), BOX, "Top stories ... Bakery wins", "Top stories ... a crossing"),
        (field(type="html"), BOX, BOX.replace("ol>", "ul>"), "Ferry … wins"),
        (SIZES, TWO_SIZES, [{"size": "M", "stock": "2"}], [{"size": "M", "stock": "1"}]),
    ],
)
def test_an_answer_may_be_spelt_as_an_example_may(rule, found, right, wrong):
    assert compare({"x": rule}, [{"x": found}], [{"x": right}]).right == {"x": True}
    assert compare({"x": rule}, [{"x": found}], [{"x": wrong}]).right == {"x": False}


def test_a_relative_link_is_read_against_the_pages_address():
    records, answers = [{"x": "https://a.example/new/b.html"}], [{"x": "b.html"}]
    assert not compare({"x": field()}, records, answers, "https://a.example/new/").misses
    assert compare({"x": field()}, records, answers, "https://a.example/old/").misses


def test_answers_are_some_of_the_records_in_any_order():
    assert compare(FIELDS, BOOKS, [{"title": "Emma"}, {"title": "Dune"}]).right == {"title": True}
    assert compare(FIELDS, BOOKS, [{"title": "Emma"}, {"title": "Emma"}]).right == {"title": False}


@pytest.mark.parametrize("padding", [0, 1000])
def test_a_wrong_value_counts_against_its_field_alone(padding):
    others = [{"title": f"Book {number}", "price": f"£{number}"} for number in range(padding)]
    comparison = compare(FIELDS, others + BOOKS, [*others, {"title": "Emma", "price": "£5"}])
    assert comparison.right == {"title": True, "price": False}
    assert list(map(str, comparison.misses)) == ["price: expected '£5', found '£4.50'."]


@pytest.mark.parametrize(
    ("rule", "found", "answer", "is_right"),
    [
        (field(type="price", decimal="."), lambda n: Decimal(f"{n}.5"), "${}.50", True),
        (field(), "https://a.example/b/{}.html".format, "b/{}.html", True),
        (field(many=True), lambda n: ["a", f"b{n}"], "B{}", True),
        (field(), "Book {}".format, "Film {}", False),
    ],
)
def test_long_lists_are_not_compared_pair_by_pair(monkeypatch, rule, found, answer, is_right):
    comparisons, agrees = [], _Judge.agrees
    monkeypatch.setattr(_Judge, "agrees", lambda *arguments: comparisons.append(1) or agrees(*arguments))
    records, answers = [{"x": found(n)} for n in range(500)], [{"x": answer.format(n)} for n in reversed(range(500))]
    assert compare({"x": rule}, records, answers).right == {"x": is_right}
    assert len(comparisons) <= 3 * len(records)


def test_robustness_is_the_share_of_pages_on_which_a_field_is_right():
    pages = [BOOKS, [{"title": "Dune", "price": None}], [], BOOKS]
    measure = robustness(compare(FIELDS, records, BOOKS[:1]) for records in pages)
    assert (measure.fields, measure.overall) == ({"title": 0.75, "price": 0.5}, 0.625)
    assert robustness([]).overall is None


def test_an_answer_for_an_unknown_field_is_refused():
    with pytest.raises(WrapsmithError, match=r"'cost', and the wrapper does not\. It has title, price"):
        compare(FIELDS, BOOKS, [{"cost": "1"}])
