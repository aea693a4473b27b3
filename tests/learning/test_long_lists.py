"""A very long list is learned from an excerpt of its page, with the same result as from the whole."""

import random

import pytest

import wrapsmith
from wrapsmith import Not
from wrapsmith.learner import excerpts

COUNT = 700


@pytest.fixture(autouse=True)
def shortened(monkeypatch):
    """The excerpts that were made. Pages count as large much sooner, to keep these tests quick."""
    made, make = [], excerpts.Excerpt
    monkeypatch.setattr(excerpts, "_LARGE", 1000)
    monkeypatch.setattr(excerpts, "Excerpt", lambda *given: made.append(make(*given)) or made[-1])
    return made


def cards(changes=()):
    rows = {n: f"<li><h2>Book {n:04}</h2><b>${n}.50</b></li>" for n in range(COUNT)} | dict(changes)
    return f"<h1>Books</h1><ul>{''.join(rows.values())}</ul>"


def record(number):
    return {"title": f"Book {number:04}", "price": f"${number}.50"}


@pytest.mark.parametrize(
    "shape",
    [
        "<dt>{title}</dt><dd>{price}</dd>",
        "<h3>{title}</h3>{notes}<p class='price'>{price}</p>",
        "<article><h3>{title}</h3>{notes}<span>{price}</span></article>",
    ],
)
def test_every_record_comes_back(shape, shortened):
    records = list(map(record, range(COUNT)))
    html = "".join(shape.format(**each, notes="<p>In stock</p>" * (n % 3)) for n, each in enumerate(records))
    assert wrapsmith.learn(html, records[:2]).extract(html) == records
    assert len(shortened[0].page.elements) < len(shortened[0].whole.elements)


@pytest.mark.parametrize("seed", range(3))
def test_the_examples_may_be_anywhere(seed):
    examples = map(record, sorted(random.Random(seed).sample(range(COUNT), 2)))
    assert wrapsmith.learn(cards(), list(examples)).extract(cards()) == list(map(record, range(COUNT)))


def test_a_rare_build_is_seen_and_a_question_names_its_element():
    page = wrapsmith.Page(cards({550: "<li><h2>Book 0550</h2><b>$550.50</b> <b>$3.00</b></li>"}))
    [question] = wrapsmith.learn(page, [record(0), record(1)]).questions
    assert "Book 0550" in page.elements[question.anchor].text
    assert question.answer("$3.00").extract(page)[549:552] == [
        record(549),
        record(550) | {"price": "$3.00"},
        record(551),
    ]


def test_a_record_far_down_can_be_rejected():
    found = wrapsmith.learn(cards(), [record(0), record(1), Not({"title": "Book 0550"})]).extract(cards())
    assert found == [record(number) for number in range(COUNT) if number != 550]


def test_a_total_is_still_known_by_its_sum():
    rows = [(f"Item {n:04}", str(n + 1)) for n in range(COUNT)]
    cells = "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in [*rows, ("Total", COUNT * (COUNT + 1) // 2)])
    records = [{"item": item, "count": count} for item, count in rows]
    assert wrapsmith.learn(f"<table>{cells}</table>", records[:2]).extract(f"<table>{cells}</table>") == records
