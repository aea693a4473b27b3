"""Each law of docs/learning.md, on generated pages."""

import random

import pytest
from plain_pages import COLUMNS, ODD_NAMES, WORDS, names, page, plain_list, table

import wrapsmith
from wrapsmith.learner import Learner, Lesson, Pick

SEEDS = range(8)


@pytest.mark.parametrize("seed", range(16))
def test_siblings_built_like_the_examples_are_records(seed):
    listing, records = plain_list(random.Random(seed))
    assert wrapsmith.learn(listing, records[1:3]).extract(listing) == records


@pytest.mark.parametrize("seed", SEEDS)
def test_the_choice_of_examples_does_not_change_the_result(seed):
    chance = random.Random(100 + seed)
    listing, records = plain_list(chance)
    for _ in range(3):
        assert wrapsmith.learn(listing, chance.sample(records, 2)).extract(listing) == records


@pytest.mark.parametrize("head", ["", "<tr><th>User</th><th>Mail</th></tr>"])
def test_one_column_of_a_table_is_not_a_grid_of_records(head):
    users = ["admin", *(f"user{number}" for number in range(1, 7))]
    listing = page(
        f"<table>{head}{''.join(f'<tr><td>{user}</td><td>{user}@example.org</td></tr>' for user in users)}</table>"
    )
    assert wrapsmith.learn(listing, [{"u": "user1"}, {"u": "user3"}]).extract(listing) == [
        {"u": user} for user in users
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_header_settles_which_of_equal_values_was_meant(seed):
    chance = random.Random(seed)
    headers = ["Team", *chance.sample(COLUMNS, chance.randint(3, 6))]
    rows = [[name, *(str(chance.randint(0, 2)) for _ in headers[1:])] for name in names(chance, 7)]
    rows[0][0] = chance.choice(ODD_NAMES[:5])
    wanted = ["Team", *chance.sample(headers[1:], chance.randint(1, 3))]
    records = [{header.lower(): row[headers.index(header)] for header in wanted} for row in rows]
    assert wrapsmith.learn(table(headers, rows), records[1:3]).extract(table(headers, rows)) == records


@pytest.mark.parametrize("seed", SEEDS)
def test_two_fields_share_a_cell_only_if_nothing_else_fits(seed):
    chance = random.Random(seed)
    rows = [
        [name, *(str(number and chance.randint(1, 9)) for _ in "ab")]
        for number, name in zip([0, 0, 1, 1, 1], names(chance, 5), strict=True)
    ]
    listing = table(["Team", "H", "A"], rows)
    found = (
        wrapsmith.learn(listing, [{"team": row[0], "first": "0", "second": "0"} for row in rows[:2]])
        .check(listing)
        .records
    )
    assert [[record["team"], record["first"], record["second"]] for record in found] == rows


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value_is_never_taken_from_under_another_label(seed):
    chance = random.Random(seed)
    labels = ["Power", "Socket", "0 to 100 km/h", "Weight", "Depth", "Warranty", "Height"]
    row = chance.choice(
        ["<tr><th>{}</th><td>{}</td></tr>", "<dt>{}</dt><dd>{}</dd>", "<li><b>{}:</b> <span>{}</span></li>"]
    )
    frame = {"<tr": "<table>{}</table>", "<dt": "<dl>{}</dl>", "<li": "<ul>{}</ul>"}[row[:3]]
    wanted = chance.choice(labels)

    def product(own):
        facts = {label: f"{chance.randint(100, 999)} units" for label in own}
        return page(frame.format("".join(row.format(*fact) for fact in facts.items()))), facts.get(wanted)

    taught, value = product(labels)
    others = [product([each for each in chance.sample(labels, 6) if n or each != wanted]) for n in range(4)]
    wrapper = wrapsmith.learn(taught, {"figure": value}, samples=[each for each, _ in others[: seed % 3]])
    assert [wrapper.check(each).records[0]["figure"] for each, _ in others] == [right for _, right in others]


@pytest.mark.parametrize("wanted", ["Depth", "Power", "Weight"])
def test_a_label_that_is_reworded_while_the_others_stay_gives_a_flagged_value(wanted):
    def product(labels, start):
        rows = (f"<tr><th>{label}</th><td>{start + n} units</td></tr>" for n, label in enumerate(labels))
        return page(f"<table>{''.join(rows)}</table>")

    labels = ["Depth", "Height", "Power", "Warranty", "Weight"]
    wrapper = wrapsmith.learn(product(labels, 100), {"figure": f"{100 + labels.index(wanted)} units"})
    report = wrapper.check(product(["Rating" if label == wanted else label for label in labels], 200))
    assert (report.records, report.status) == ([{"figure": f"{200 + labels.index(wanted)} units"}], "suspect")


@pytest.mark.parametrize("seed", SEEDS)
def test_text_is_left_out_only_if_it_is_struck_or_repeats_at_the_edge(seed):
    chance = random.Random(seed)
    titles, marked = (
        [f"Report {word}" for word in chance.sample(WORDS, 8)],
        chance.choice(["news-em", "label", "new", "highlight"]),
    )
    shown = [*titles[:2], *(title.replace(" ", f' <em class="{marked}">') + "</em>" for title in titles[2:4])]
    shown += [f"<s>Old name</s> {titles[4]}", *titles[5:]]
    listing = page(
        "".join(f'<article><h2 class="title">{title}</h2><p>Text {n}</p></article>' for n, title in enumerate(shown))
    )
    found = wrapsmith.learn(listing, [{"title": title} for title in titles[:2]]).extract(listing)
    assert [record["title"] for record in found] == titles


def test_a_repeated_edge_that_is_left_out_is_asked_about():
    titles = names(random.Random(0), 8)
    badge = ' <span class="badge">New</span>'
    listing = page(
        "".join(f"<article><h2>{title}{badge * (n in (3, 5))}</h2></article>" for n, title in enumerate(titles))
    )
    wrapper = wrapsmith.learn(listing, [{"title": title} for title in titles[:2]])
    assert [record["title"] for record in wrapper.extract(listing)] == titles
    assert [question.field for question in wrapper.questions] == ["title"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clicked_value_is_read_from_the_clicked_element(seed):
    chance = random.Random(seed)
    districts = names(chance, 6)
    copies = ['<img src="a.png" alt="{}">', '<b class="district">{}</b>', '<a href="#" title="{}">map</a>']
    rows = (
        f"<li>{chance.choice(copies) if seed % 2 else copies[0]}<i>{own}</i></li>".format(own if n < 2 else "Photo")
        for n, own in enumerate(districts)
    )
    listing = page(f"<ul>{''.join(rows)}</ul>")
    clicked = [number for number, element in enumerate(listing.elements) if element.tag == "i"][:2]
    wrapper = Learner().learn([Lesson(listing, [{"district": Pick(number)} for number in clicked])])
    assert [record["district"] for record in wrapper.extract(listing)] == districts


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cut_is_not_made_by_words_that_vary(seed):
    chance = random.Random(seed)
    places = [(str(chance.randint(10000, 99999)), word.title()) for word in chance.sample(WORDS, 5)]
    pages = [
        page(f'<p class="address">Mill Road {n + 1}, {code} {town} (North)</p>')
        for n, (code, town) in enumerate(places)
    ]
    wrapper = wrapsmith.learn(pages[0], {"postcode": places[0][0]}, samples=pages[1 : 1 + seed % 3])
    assert [wrapper.check(each).records[0]["postcode"] for each in pages] == [code for code, _ in places]


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_does_not_end_inside_a_code(seed):
    chance = random.Random(seed)
    suffixes = ("", "", *chance.sample(["-B", "/2", "", "-A7"], 4))
    rooms = [f"{number}{suffix}" for number, suffix in zip(chance.sample(range(10, 99), 6), suffixes, strict=True)]
    rows = (f"<li><b>{name}</b><p>Room {room}</p></li>" for name, room in zip(names(chance, 6), rooms, strict=True))
    listing = page(f"<ul>{''.join(rows)}</ul>")
    found = wrapsmith.learn(listing, [{"room": room} for room in rooms[:2]]).check(listing).records
    assert [record["room"] for record in found] == rooms


@pytest.mark.parametrize("seed", range(4))
def test_values_under_a_heading_that_names_the_field_end_at_the_next(seed):
    chance = random.Random(seed)

    def recipe():
        sections = {title: names(chance, chance.randint(3, 5)) for title in ("Ingredients", "Tools", "Notes")}
        parts = (f"<h2>{title}</h2>{''.join(f'<p>{each}</p>' for each in own)}" for title, own in sections.items())
        return page(f"<main>{''.join(parts)}</main>"), sections["Ingredients"]

    (taught, values), (other, wanted) = recipe(), recipe()
    assert wrapsmith.learn(taught, {"ingredients": values[:2]}).check(other).records == [{"ingredients": wanted}]


@pytest.mark.parametrize("seed", range(4))
def test_an_element_with_strange_parts_and_few_of_the_fields_is_no_record(seed):
    chance = random.Random(seed)
    records = [{"name": name, "price": f"£{10 + n}", "town": WORDS[n]} for n, name in enumerate(names(chance, 7))]
    rows = ['<div class="row"><h3>{name}</h3><b>{price}</b><i>{town}</i></div>'.format(**each) for each in records]
    rows.insert(
        chance.randint(0, 7), '<div class="row"><h3>Our letter</h3><form><input><button>Go</button></form></div>'
    )
    listing = page(f"<main>{''.join(rows)}</main>")
    assert wrapsmith.learn(listing, chance.sample(records, 2)).check(listing).records == records


@pytest.mark.parametrize("seed", range(4))
def test_a_value_that_is_shown_is_not_cut_out_of_an_attribute(seed):
    chance = random.Random(seed)
    counts = chance.sample(range(10, 99), 6)
    rows = (
        f'<li><a href="/count/{count if n < 2 else 7}/view">{name}</a> <span>{count}</span></li>'
        for n, (name, count) in enumerate(zip(names(chance, 6), counts, strict=True))
    )
    listing = page(f"<ul>{''.join(rows)}</ul>")
    found = wrapsmith.learn(listing, [{"count": str(count)} for count in counts[:2]]).check(listing).records
    assert [record["count"] for record in found] == list(map(str, counts))


def test_words_after_a_value_are_not_the_label_of_the_next():
    def flat(*counts):
        pairs = zip(("Beds", "Suites", "Baths"), counts, strict=True)
        return page("".join(f'<div id="{w.lower()}"><span>{n}</span><small>{w}</small></div>' for w, n in pairs))

    samples = [flat(4, 2, 3), flat(5, 4, 1), flat(2, 1, 2)]
    wrapper = wrapsmith.learn(flat(3, 1, 1), {"suites": "1"}, samples=samples)
    assert [wrapper.check(each).records[0]["suites"] for each in samples] == ["2", "4", "1"]


def test_equal_values_in_one_element_keep_to_their_own_labels():
    def case(closed, last):
        return page(f"<center><b>Date closed:</b> {closed}<br><b>Date of last filing:</b> {last}<br></center>")

    samples = [case("03/12/2019", "04/08/2019"), case("05/05/2020", "06/07/2021")]
    taught = {"closed": "01/12/2021", "last_filing": "01/12/2021"}
    wrapper = wrapsmith.learn(case(*taught.values()), taught, samples=samples)
    assert wrapper.check(samples[0]).records == [{"closed": "03/12/2019", "last_filing": "04/08/2019"}]


def test_a_class_that_numbers_the_rows_does_not_end_the_list():
    records = [{"name": name, "town": WORDS[n % 16]} for n, name in enumerate(names(random.Random(0), 75))]

    def year(number):
        own = enumerate(records[25 * number : 25 * number + 25], 2)
        rows = "".join(f'<tr class="row-{n}"><td>{each["name"]}</td><td>{each["town"]}</td></tr>' for n, each in own)
        return f'<div><table class="year"><thead><tr><th>Name</th><th>Town</th></tr></thead>{rows}</table></div>'

    listing = page("".join(map(year, range(3))))
    assert wrapsmith.learn(listing, records[:2]).check(listing).records == records


def test_records_that_share_a_class_with_their_parts_are_not_nested():
    records = [{"docket": f"19-P-{number}", "filed": f"1{number} May"} for number in range(6)]
    fact = '<div class="row"><div class="col">{}</div><div class="col bold">{}</div></div>'
    rows = ("".join(fact.format(name.title(), value) for name, value in record.items()) for record in records)
    listing = page("<main>" + "".join(f'<div class="row">{row}</div>' for row in rows))
    assert wrapsmith.learn(listing, records[:2]).check(listing).records == records


def test_every_row_as_an_example_is_given_back():
    chance = random.Random(0)
    rows = [[f"Item {number}", str(chance.randint(0, 9))] for number in range(400)]
    rows[333][1] = "<b>7</b> <small>est.</small>"
    records = [{"item": item, "count": count[:1] if len(count) == 1 else "7"} for item, count in rows]
    listing = table(["Item", "Count"], rows)
    assert wrapsmith.learn(listing, chance.sample(records, 400)).extract(listing) == records
