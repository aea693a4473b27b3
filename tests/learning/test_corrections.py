"""Marks on what is wrong, answers to questions, slips, and the laws of corrections."""

import pickle
import random
import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace
from plain_pages import names, page, plain_list, table

import wrapsmith
from wrapsmith import Not

SEEDS = range(6)


def cards(records, row='<li class="item{extra}"><h2>{name}</h2><b>{price}</b></li>'):
    return page("<ul>" + "".join(row.format(**{"extra": ""} | record) for record in records) + "</ul>")


def priced(chance, count=8):
    return [{"name": name, "price": f"£{chance.randint(10, 99)}"} for name in names(chance, count)]


def plain(records):
    return [{"name": record["name"], "price": record["price"]} for record in records]


@pytest.mark.parametrize("seed", SEEDS)
def test_rejecting_a_record_that_only_its_text_tells_removes_it_alone(seed):
    chance = random.Random(seed)
    records = priced(chance)
    wrong = records[chance.randrange(2, 8)]
    wrapper = wrapsmith.learn(cards(records), [*records[:2], Not({"name": wrong["name"]})])
    assert wrapper.extract(cards(records)) == [record for record in records if record is not wrong]
    others = priced(random.Random(50 + seed))
    assert wrapper.extract(cards(others)) == [each for each in others if each["name"] != wrong["name"]]
    assert wrong["name"] in wrapper.notes[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_rejecting_a_record_removes_those_that_differ_in_the_same_way(seed):
    chance = random.Random(seed)
    seen, unseen = priced(chance), priced(chance)
    for record in (*chance.sample(seen[2:], 2), *chance.sample(unseen, 2)):
        record["extra"] = " paid"
    wrong = next(record for record in seen if "extra" in record)
    wrapper = wrapsmith.learn(cards(seen), [*seen[:2], Not(plain([wrong])[0])])
    for records in (seen, unseen):
        assert wrapper.extract(cards(records)) == [record for record in records if "extra" not in record]
    assert ["1 more, such as" in note for note in wrapper.notes] == [True]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("is_update", [False, True])
def test_rejecting_a_row_of_one_section_keeps_the_other_sections(seed, is_update):
    rng = random.Random(seed)
    years = {year: [each | {"name": f"{each['name']} {year}"} for each in priced(rng)] for year in range(2020, 2025)}
    row = "<tr><td>{name}</td><td>{price}</td></tr>"
    tables = (
        f"<dt>{y}</dt><dd><table>{''.join(row.format(**r) for r in own)}</table></dd>" for y, own in years.items()
    )
    archive, records = page(f"<dl>{''.join(tables)}</dl>"), [each for own in years.values() for each in own]
    wrapper = wrapsmith.learn(archive, records[:2])
    assert wrapper.extract(archive) == records
    marked = rng.choice(years[2022])
    wrapper = wrapsmith.learn(archive, [*records[:2], Not(marked)], update=wrapper if is_update else None)
    rows = wrapper.extract(archive)
    assert marked not in rows and all(each in rows for each in records if each not in years[2022])
    others = len(records) - 1 - len(rows)
    assert [f": {others} more" in note for note in wrapper.notes if "left out too" in note] == [True] * bool(others)


@pytest.mark.parametrize("marks", [[], [Not({"time": "Time"})]])
def test_a_row_with_other_markup_in_its_cells_stays(marks):
    rows = [
        "<td><strong>Time</strong><td><strong>Talk and abstract</strong>",
        "<td>09:15 hrs.<td><strong>Doors open; Welcome</strong>",
        "<td>10:00 hrs.<td><strong><span>Bees in the City</span></strong>",
        "<td>12:00 hrs.<td><span><b>Lunch</b></span>",
        "<td><img>14:00 hrs.<td><strong><span>Mosses</span></strong><br><strong><span>A walk.</span></strong>",
    ]
    talks = page(f"<table><tr>{'<tr>'.join(rows)}</table>")
    examples = [
        {"time": "09:15 hrs.", "title": "Doors open; Welcome"},
        {"time": "10:00 hrs.", "title": "Bees in the City"},
        *marks,
    ]
    times = [record["time"] for record in wrapsmith.learn(talks, examples).check(talks).records]
    assert times[0 if marks else -4 :] == ["09:15 hrs.", "10:00 hrs.", "12:00 hrs.", "14:00 hrs."]


@pytest.mark.parametrize("seed", SEEDS)
def test_rejecting_the_copy_of_an_example_removes_the_copies(seed, tmp_path):
    records = [each | {"price": "£5"} for each in priced(random.Random(seed))]
    card = '<div class="card {kind}"><h2>{{name}}</h2><b>{{price}}</b></div>'
    twice = cards(records, f"<li>{card.format(kind='wide')}{card.format(kind='narrow')}</li>")
    (tmp_path / "cards.toml").write_text(
        'format = 1\n[records]\nxpath = "//li/div"\n[fields.name]\nxpath = "h2"\n[fields.price]\nxpath = "b"\n'
    )
    wrapper = wrapsmith.learn(twice, [records[0], Not(records[0])], update=wrapsmith.load(tmp_path / "cards.toml"))
    assert wrapper.extract(twice) == records
    assert [field.xpath for field in wrapper.spec.fields.values()] == ["h2", "b"]
    assert records[0]["name"] not in wrapper.spec.records.xpath


def test_an_update_that_gives_and_rejects_one_record_is_contradictory():
    records = priced(random.Random(1))
    wrapper = wrapsmith.learn(cards(records), records[:2])
    with pytest.raises(wrapsmith.WrapsmithError, match="contradict"):
        wrapsmith.learn(cards(records), [records[3], Not(records[3])], update=wrapper)


def test_an_update_says_which_other_values_it_changes():
    records = priced(random.Random(1))
    sale = cards(records, "<li><h2>{name}</h2><b>{price}</b><i>{price}.50</i></li>")
    wrapper = wrapsmith.learn(sale, records[:2])
    corrected = wrapsmith.learn(sale, [records[0] | {"price": f"{records[0]['price']}.50"}], update=wrapper)
    (note,) = corrected.notes
    assert "7 other values of price" in note and f"'{records[1]['price']}.50'" in note
    assert wrapsmith.learn(sale, [records[0] | {"sale": f"{records[0]['price']}.50"}], update=wrapper).notes == []


@pytest.mark.parametrize(
    "other", ['<i class="sold">Sold out</i>', "<em>Sold out</em>", '<p><a href="/n">Notify me</a></p>']
)
def test_a_row_with_something_else_for_its_price_stays(other):
    records = priced(random.Random(1))
    shown = [each | {"price": f'<i class="price">{each["price"]}</i>'} for each in records]
    shown[4]["price"] = other
    shop = cards(shown, "<li><h2>{name}</h2>{price}</li>")
    rows = wrapsmith.learn(shop, records[:2]).check(shop).records
    assert [row["name"] for row in rows] == [each["name"] for each in records]


def test_an_absent_value_alone_updates_a_wrapper():
    records = priced(random.Random(1))
    records[4]["price"] = "Sold out"
    wrapper = wrapsmith.learn(cards(records), records[:2])
    assert wrapper.check(cards(records)).records == records
    corrected = records[4] | {"price": None}
    wrapper = wrapsmith.learn(cards(records), [corrected], update=wrapper)
    assert wrapper.check(cards(records)).records == [*records[:4], corrected, *records[5:]]


def test_an_update_rejects_a_row_that_only_a_late_text_tells():
    records = priced(random.Random(1))
    forum = cards(
        records, f"<li><i>Ann</i><i>Member</i><i>Today</i><p>{'Hello again. ' * 12}</p><h2>{{name}}</h2></li>"
    )
    titles = [{"name": each["name"]} for each in records]
    wrapper = wrapsmith.learn(forum, [Not(titles[4])], update=wrapsmith.learn(forum, titles[:2]))
    assert wrapper.extract(forum) == [*titles[:4], *titles[5:]]


def test_a_mark_alone_updates_a_wrapper():
    records = priced(random.Random(1))
    wrapper = wrapsmith.learn(cards(records), records[:2])
    wrapper = wrapsmith.learn(cards(records), [Not({"name": records[4]["name"]})], update=wrapper)
    assert wrapper.extract(cards(records)) == records[:4] + records[5:]


def test_a_mark_on_another_page():
    seen, other = priced(random.Random(1)), priced(random.Random(2))
    other[3]["extra"] = " paid"
    wrapper = wrapsmith.learn(cards(seen), seen[:2], more=[(cards(other), [Not({"name": other[3]["name"]})])])
    assert wrapper.extract(cards(other)) == other[:3] + other[4:]


def book(*authors):
    links = "".join(f'<a href="/x/{number}">{text}</a>' for number, text in enumerate([*authors, "Write a review"]))
    return page(f'<p class="by">{links}</p>')


@pytest.mark.parametrize("updating", [False, True])
def test_a_rejected_value_is_left_out_on_every_page(updating):
    taught, data = book("Ann Leckie", "Bo Lund"), {"authors": ["Ann Leckie", Not("Write a review")]}
    earlier = wrapsmith.learn(taught, {"authors": ["Ann Leckie", "Write a review"]}) if updating else None
    wrapper = wrapsmith.learn(taught, {"authors": Not("Write a review")} if updating else data, update=earlier)
    assert wrapper.extract(taught) == [{"authors": ["Ann Leckie", "Bo Lund"]}]
    assert wrapper.extract(book("Cy Young")) == [{"authors": ["Cy Young"]}]


def test_rejecting_one_price_leaves_the_others():
    records = priced(random.Random(3), 6)
    records[4]["price"] = "Ask us"
    wrapper = wrapsmith.learn(cards(records), [*records[:2], {"name": records[4]["name"], "price": Not("Ask us")}])
    assert wrapper.extract(cards(records)) == [*records[:4], records[4] | {"price": None}, records[5]]


@pytest.mark.parametrize(
    ("mark", "message"),
    [({"name": "Nowhere to be seen"}, "is not in"), ("Dune", "An example is a dict"), (None, "contradict each other")],
)
def test_a_mark_that_cannot_be_obeyed_is_refused(mark, message):
    records = priced(random.Random(1))
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.learn(cards(records), [*records[:2], Not(mark or records[0])])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_further_right_example_leaves_every_cell_right(seed):
    chance = random.Random(seed)
    listing, records = plain_list(chance)
    wrapper = wrapsmith.learn(listing, [*records[1:3], chance.choice([records[0], *records[3:]])])
    assert wrapper.extract(listing) == records
    assert not any(record["name"] in wrapper.to_toml() for record in records[1:3] if " " in record["name"])


@pytest.mark.parametrize("seed", SEEDS)
def test_adding_a_field_does_not_change_the_records(seed):
    listing, records = plain_list(random.Random(seed))
    wrapper = wrapsmith.learn(listing, [{"name": record["name"]} for record in records[1:3]])
    more = wrapsmith.learn(listing, [records[3]], update=wrapper)
    assert (more.spec.records, more.extract(listing)) == (wrapper.spec.records, records)


def two_prices():
    records = priced(random.Random(4), 6)
    shown = [
        record | {"price": f"{record['price']}</b> <b>£{n}"} if n in (3, 5) else record
        for n, record in enumerate(records)
    ]
    return cards(shown, "<li><h2>{name}</h2><p><b>{price}</b></p></li>"), records


def test_an_answer_gives_a_new_wrapper():
    listing, records = two_prices()
    (question,) = wrapsmith.learn(listing, records[:2]).questions
    assert (question.field, next(iter(question.record))) == ("price", "name")
    assert question.answers[0] == question.chosen
    assert len(set(question.answers)) == len(question.answers) > 1
    wrapper = question.answer(f"£{[r['name'] for r in records].index(question.record['name'])}")
    assert [record["price"] for record in wrapper.extract(listing)][3:] == ["£3", records[4]["price"], "£5"]
    assert wrapper.questions == []


def test_a_pickled_question_says_why_it_cannot_be_answered():
    listing, records = two_prices()
    (question,) = wrapsmith.learn(listing, records[:2]).questions
    copy = pickle.loads(pickle.dumps(question))
    assert copy == question
    with pytest.raises(wrapsmith.WrapsmithError, match="without its pages"):
        copy.answer(None)


def test_a_plain_table_is_sure_and_asks_nothing():
    rows = [[name, str(100 + number)] for number, name in enumerate(names(random.Random(0), 12))]
    wrapper = wrapsmith.learn(table(["Team", "Points"], rows), [{"team": team, "points": n} for team, n in rows[:2]])
    assert list(wrapper.confidence) == ["_records", "team", "points"]
    assert min(wrapper.confidence.values()) > 0.85
    assert wrapper.questions == []


def test_a_value_on_which_a_saved_rival_differs_is_suspect():
    saved = wrapsmith.load(Path(__file__).parents[1] / "formats" / "wrapper-2-rivals.toml")
    assert saved.check("<b>£8</b><i>£8</i>").status == "ok"
    assert saved.check("<b>£7</b><i>£9</i>").suspects == [["price"]]


def test_two_places_that_fit_alike_raise_a_flag_where_they_differ():
    def product(one, other):
        return page(f'<p><span class="one">{one}</span></p><p><span class="other">{other}</span></p>')

    wrapper = wrapsmith.learn(product("£10", "£10"), {"figure": "£10"})
    assert wrapper.check(product("£8", "£8")).status == "ok"
    assert wrapper.check(product("£7", "£9")).status == "suspect"


@pytest.mark.parametrize("slip", ["£1234", "next"])
def test_a_slip_is_named_and_may_be_skipped(slip):
    records = [{"name": name, "price": f"£{10 + n}"} for n, name in enumerate(names(random.Random(5), 6))]
    examples = [*records[:2], records[2] | {"price": records[3]["price"] if slip == "next" else slip}, records[4]]
    with pytest.raises(wrapsmith.WrapsmithError, match=f"{records[2]['name']}.*gives price as '£12', not.*skip_slip"):
        wrapsmith.learn(cards(records), examples)
    wrapper = wrapsmith.learn(cards(records), examples, skip_slip=True)
    assert wrapper.extract(cards(records)) == records
    assert "It was skipped" in wrapper.notes[0]


@pytest.mark.parametrize("wrong", [0, 3, 7])
def test_a_mark_on_a_page_without_examples_spares_its_neighbours_and_its_place(wrong):
    seen, other, third = (priced(random.Random(seed)) for seed in (1, 2, 7))
    wrapper = wrapsmith.learn(cards(seen), seen[1:3], more=[(cards(other), [Not({"name": other[wrong]["name"]})])])
    for records in (other, third):
        assert wrapper.extract(cards(records)) == [each for each in records if each["name"] != other[wrong]["name"]]


def test_corrections_add_up_and_one_can_be_taken_back():
    records = priced(random.Random(1))
    records[6]["name"] = f"{records[3]['name']} tricks"
    wrapper = wrapsmith.learn(cards(records), records[:2])
    for number in (3, 5):
        wrapper = wrapsmith.learn(cards(records), [Not({"name": records[number]["name"]})], update=wrapper)
    assert wrapper.extract(cards(records)) == [*records[:3], records[4], *records[6:]]
    wrapper = wrapsmith.learn(cards(records), [{"name": records[3]["name"]}], update=wrapper)
    assert wrapper.extract(cards(records)) == [*records[:5], *records[6:]]


@pytest.mark.parametrize(
    ("mark", "message"), [({"name": "Vouchr"}, "is not in"), ({"nam": "x"}, "no field 'nam'"), ({}, "needs a value")]
)
def test_a_mistyped_mark_is_refused_in_an_update(mark, message):
    records = priced(random.Random(1))
    with pytest.raises(wrapsmith.WrapsmithError, match=message):
        wrapsmith.learn(cards(records), [Not(mark)], update=wrapsmith.learn(cards(records), records[:2]))


@pytest.mark.parametrize("taught", [(0, 2), (1, 5), (0, 1)])
def test_records_side_by_side_are_found_from_either_half(taught):
    records = priced(random.Random(2))
    rows = [[*one.values(), *other.values()] for one, other in zip(records[::2], records[1::2], strict=True)]
    listing = table(["Name", "Price"] * 2, rows)
    assert wrapsmith.learn(listing, [records[number] for number in taught]).check(listing).records == records


@pytest.mark.parametrize("skip_slip", [False, True])
def test_a_slip_in_the_only_example_of_a_field_is_an_ordinary_error(skip_slip):
    records = priced(random.Random(5), 6)
    examples = [{"name": records[0]["name"]}, {"name": records[1]["name"]}, records[2] | {"price": "£1234"}]
    with pytest.raises(wrapsmith.WrapsmithError, match="'£1234' is not in"):
        wrapsmith.learn(cards(records), examples, skip_slip=skip_slip)


@pytest.mark.parametrize("updating", [False, True])
@pytest.mark.parametrize("wrong", [(4,), (3, 6)])
def test_rejected_sub_records_are_left_out(wrong, updating):
    offers = priced(random.Random(1))
    taught, marks = {"title": "Things", "offers": offers[:2]}, [Not({"name": offers[n]["name"]}) for n in wrong]
    if updating:
        wrapper = wrapsmith.learn(cards(offers), {"offers": marks}, update=wrapsmith.learn(cards(offers), taught))
    else:
        wrapper = wrapsmith.learn(cards(offers), taught | {"offers": offers[:2] + marks})
    right = [offer for number, offer in enumerate(offers) if number not in wrong]
    assert wrapper.extract(cards(offers)) == [{"title": "Things", "offers": right}]


def test_rejecting_a_sub_record_leaves_what_was_learned_about_its_fields():
    offers = priced(random.Random(1))
    before = wrapsmith.learn(cards(offers), {"title": "Things", "offers": offers[:2]})
    after = wrapsmith.learn(cards(offers), {"offers": [Not({"name": offers[4]["name"]})]}, update=before)
    old, new = (tomllib.loads(each.to_toml())["learned"]["fields"]["offers"] for each in (before, after))
    assert (new["weight"], new["fields"]) == (old["weight"], old["fields"])


def test_words_that_another_page_adds_to_a_date_are_flagged():
    def article(date):
        return page(f'<p class="date">{date}</p>')

    wrapper = wrapsmith.learn(article("May 3, 2024"), {"date": "May 3, 2024"})
    assert wrapper.check(article("June 12, 2023")).status == "ok"
    assert wrapper.check(article("June 12, 2023 report")).suspects == [["date"]]


def test_values_that_are_given_as_absent_are_left_out_by_a_word_that_they_share():
    dates = ["3 Feb 2017", "14 hours ago", "2 days ago", "5 minutes ago", "9 Mar 2016"]
    listing = cards([{"name": n, "price": date} for n, date in zip(names(random.Random(0), 5), dates, strict=True)])
    wanted = [None if "ago" in date else date for date in dates]
    records = [{"name": name, "date": date} for name, date in zip(names(random.Random(0), 5), wanted, strict=True)]
    assert wrapsmith.learn(listing, records[:3]).check(listing).records == records


def test_a_long_paragraph_can_be_rejected():
    steps, aside = [f"Add the {name} and stir." for name in names(random.Random(0), 4)], "A word from the cook. " * 20
    recipe = page(f"<main>{''.join(f'<p>{each}</p>' for each in (*steps[:2], aside, *steps[2:]))}</main>")
    assert wrapsmith.learn(recipe, {"steps": [*steps, Not(aside)]}).extract(recipe) == [{"steps": steps}]


def test_a_value_that_only_a_saved_rival_finds_is_not_lost_in_silence():
    saved = wrapsmith.load(Path(__file__).parents[1] / "formats" / "wrapper-2-rivals.toml")
    assert saved.check("<i>£9</i>").suspects == [["price"]]


def test_rejecting_the_second_copy_of_an_example_keeps_the_example():
    records = priced(random.Random(3))
    listing = cards(records, '<div class="box tile"><div class="box"><h2>{name}</h2><b>{price}</b></div></div>')
    assert wrapsmith.learn(listing, [*records[:2], Not(records[0])]).extract(listing) == records


def test_pages_of_two_templates_that_show_other_fields_of_their_sub_records():
    offers = priced(random.Random(1), 4)
    other = table(["Name", "Town"], [[each["name"], town] for each, town in zip(offers, "ABCD", strict=True)])
    more = [(other, {"offers": [{"name": offers[0]["name"], "town": "A"}, {"name": offers[1]["name"], "town": "B"}]})]
    wrapper = wrapsmith.learn(cards(offers), {"offers": offers[:2]}, more=more)
    assert [each["town"] for each in wrapper.check(other).records[0]["offers"]] == list("ABCD")
    assert [each["price"] for each in wrapper.check(cards(offers)).records[0]["offers"]] == [o["price"] for o in offers]


def test_a_mark_that_lacks_a_value_spares_a_namesake_that_has_it():
    records = priced(random.Random(3))
    rows = [f"<li><h2>{each['name']}</h2><b>{each['price']}</b></li>" for each in records]
    listing = page(f"<ul>{''.join(rows)}<li><h2>{records[5]['name']}</h2></li></ul>")
    assert wrapsmith.learn(listing, [*records[:2], Not(records[5] | {"price": None})]).extract(listing) == records


@pytest.mark.parametrize("count", [8, 9])
def test_rejecting_a_row_of_a_striped_table_spares_its_stripe(count):
    records = priced(random.Random(4), count)
    listing = cards([record | {"extra": " shaded" * (number % 2)} for number, record in enumerate(records)])
    wrapper = wrapsmith.learn(listing, [records[2], records[6], Not(records[7])])
    assert wrapper.extract(listing) == records[:7] + records[8:]


def test_a_rejected_value_is_not_left_out_by_its_place():
    def book(*links):
        return page(f'<div class="by">{"".join(f"<a>{each}</a>" for each in links)}</div>')

    taught, other = book("Ann", "Bob", "Write a review", "Share"), book("Cy", "Write a review", "Share")
    wrapper = wrapsmith.learn(taught, {"by": ["Ann", "Bob"]}, samples=[other])
    wrapper = wrapsmith.learn(taught, {"by": [Not("Share")]}, update=wrapper)
    assert wrapper.extract(book("Di", "Ed")) == [{"by": ["Di", "Ed"]}]
    wrapper = wrapsmith.learn(other, {"by": [Not("Write a review")]}, update=wrapper)
    assert wrapper.extract(taught) == [{"by": ["Ann", "Bob"]}]


def test_taking_back_one_mark_keeps_those_of_other_pages():
    one, other = (priced(random.Random(seed)) for seed in (1, 2))
    wrapper = wrapsmith.learn(cards(one), [*one[:2], Not(one[4])])
    wrapper = wrapsmith.learn(cards(other), [Not(other[3])], update=wrapper)
    wrapper = wrapsmith.learn(cards(one), [one[4]], update=wrapper)
    assert wrapper.extract(cards(one)) == [each for each in one if each["name"] != other[3]["name"]]
    assert wrapper.extract(cards(other)) == other[:3] + other[4:]


@pytest.mark.parametrize("mark", [{"name": "Gift"}, {"price": "Gift card"}])
def test_a_mark_that_no_record_gives_is_refused_in_an_update(mark):
    records = [*priced(random.Random(1)), {"name": "Gift card", "price": "£5"}]
    with pytest.raises(wrapsmith.WrapsmithError, match=r"No record is .* nearest is 'Gift card"):
        wrapsmith.learn(cards(records), [Not(mark)], update=wrapsmith.learn(cards(records), records[:2]))


@pytest.mark.parametrize("kinds", [("Agenda", "Minutes"), ("Paper", "Paper")])
def test_a_row_whose_texts_all_recur_is_rejected_by_its_link_and_taken_back(kinds):
    rows = [(month, kind, f"/{month}-{n}.pdf") for month in ("Jan", "Feb", "Mar") for n, kind in enumerate(kinds)]
    listing = table(["Month", "Kind", "File"], [[*texts, f'<a href="{link}">PDF</a>'] for *texts, link in rows])
    records = [dict(zip(("month", "kind", "url"), row, strict=True)) for row in rows]
    wrapper = wrapsmith.learn(listing, [Not({"url": "/Feb-1.pdf"})], update=wrapsmith.learn(listing, records[:2]))
    assert wrapper.extract(listing) == records[:3] + records[4:]
    assert wrapsmith.learn(listing, [records[3], records[0]], update=wrapper).extract(listing) == records


@pytest.mark.parametrize("updating", [False, True])
def test_a_rejected_row_that_another_page_has_too(updating):
    total = {"name": "Voucher", "price": "£5"}
    one, other = ([*priced(random.Random(seed)), total] for seed in (1, 2))
    earlier = wrapsmith.learn(cards(one), one[:2]) if updating else None
    wrapper = wrapsmith.learn(cards(one), [*one[:2], Not(total)], samples=[cards(other)], update=earlier)
    assert wrapper.extract(cards(other)) == other[:-1]


def test_a_missed_record_is_not_taken_for_the_end_of_the_run_before_it():
    records = priced(random.Random(1))

    def listing(plain):
        heads = (f'<h3 class="{"guest" if n == plain else "member"}">{r["name"]}</h3>' for n, r in enumerate(records))
        return page("".join(f"{head}<p>{each['price']}</p>" for head, each in zip(heads, records, strict=True)))

    wrapper = wrapsmith.learn(listing(None), records[:2])
    narrow = replace(wrapper.spec, records=replace(wrapper.spec.records, xpath="//h3[@class='member']"))
    wrapper = wrapsmith.learn(listing(4), [records[0], records[4]], update=wrapper.revised(narrow))
    assert wrapper.check(listing(4)).records == records
