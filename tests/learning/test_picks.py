"""Teaching by exact places and by rejections, as the studio does."""

import pytest
from bookshop import SEEN, UNSEEN, assert_gives, listing, values

import wrapsmith
from wrapsmith.learner import Learner, Lesson, Pick


def numbers(page, selector):
    return [page.elements.index(element) for element in page.document.select(selector)]


def test_a_pick_tells_equal_texts_apart():
    row = '<li><b class="list">{price}</b><b class="pay">{pay}</b></li>'
    books = [book for book in SEEN if not book["sale"]]
    seen = listing(row, books)
    for name, key in (("list", "price"), ("pay", "pay")):
        wrapper = Learner().learn([Lesson(seen, [{"price": Pick(node)} for node in numbers(seen, f".{name}")[:2]])])
        assert_gives(wrapper, listing(row, UNSEEN), values(f"price={key}", UNSEEN))


def test_a_pick_may_name_an_attribute_or_part_of_a_text():
    row = '<li><a class="book" href="{path}">{title} ({year})</a></li>'
    seen = listing(row, SEEN)
    picks = [
        {"link": Pick(node, "href"), "year": Pick(node, text=book["year"])}
        for node, book in zip(numbers(seen, ".book"), SEEN[:2], strict=False)
    ]
    assert_gives(Learner().learn([Lesson(seen, picks)]), listing(row, UNSEEN), values("link year", UNSEEN))


def test_picks_and_typed_values_mix():
    row = "<li><h3>{title}</h3><b>{price}</b></li>"
    seen = listing(row, SEEN)
    examples = [{"title": Pick(numbers(seen, "h3")[0]), "price": SEEN[0]["price"]}, {"title": SEEN[1]["title"]}]
    assert_gives(Learner().learn([Lesson(seen, examples)]), listing(row, UNSEEN), values("title price", UNSEEN))


def test_a_rejected_record_takes_its_kind_with_it():
    row = '<div class="hit[[ promoted" data-offer="{sale}]]"><h3>{title}</h3></div>'
    seen = listing(row, SEEN)
    lesson = Lesson(seen, values("title", [SEEN[0], SEEN[2]]), not_records=numbers(seen, ".promoted")[:1])
    assert_gives(Learner().learn([lesson]), listing(row, UNSEEN), values("title", [b for b in UNSEEN if not b["sale"]]))


def test_a_rejected_value_takes_its_kind_with_it():
    row = '<li><h3>{title}</h3><p>{tags|<a class="tag">%s</a>}[[<a class="tag offer">{sale}</a>]]</p></li>'
    seen = listing(row, SEEN)
    lesson = Lesson(seen, values("title tags", [SEEN[0], SEEN[2]]), not_values={"tags": numbers(seen, ".offer")[:1]})
    assert_gives(Learner().learn([lesson]), listing(row, UNSEEN), values("title tags", UNSEEN))


@pytest.mark.parametrize("pick", [Pick(10**6), Pick(-1), Pick(0, "href"), Pick(0, text="not there")])
def test_a_pick_of_nothing_is_refused(pick):
    with pytest.raises(wrapsmith.WrapsmithError):
        Learner().learn([Lesson(listing("<p>{title}</p>", SEEN), {"title": pick})])
