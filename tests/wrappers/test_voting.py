"""A changed site still gives the right values, and an edited rule is obeyed."""

import re
from functools import reduce
from operator import getitem

import pytest
import tomlkit
from bookshop import SEEN, UNSEEN, assert_gives, detail, fill, listing, values
from changing_shop import CARD, CARD_FIELDS, CARDS, FACT_FIELDS, FACTS, of_cards, of_facts, renamed, table
from msgspec.structs import replace

import wrapsmith
from wrapsmith.wrapper.model import Backup, Field, Learned, RuleStats, Spec


def assert_survives(wrapper, changed, expected):
    report = wrapper.check(changed)
    assert report.records == expected, report.reason
    assert report.status in ("ok", "recovered"), report.reason


def assert_both_survive(change):
    assert_survives(of_cards(), listing(change(CARD), UNSEEN, change(CARDS)), values(CARD_FIELDS, UNSEEN))
    assert_survives(of_facts(), detail(change(FACTS), UNSEEN[1]), values(FACT_FIELDS, UNSEEN[1:2]))


def test_added_classes():
    assert_both_survive(lambda markup: markup.replace('class="', 'class="mt-2 '))


def test_wrappers_added_around_blocks():
    assert_both_survive(lambda markup: re.sub(r"<(ul|h1|h3|table)\b.*?</\1>", r"<div>\g<0></div>", markup))


def test_wrappers_added_around_values():
    assert_both_survive(lambda markup: re.sub(r">(\{\w+\})<", r"><span>\1</span><", markup))


def test_inserted_banners():
    assert_both_survive(lambda markup: re.sub(r"<(?:ul|h3|table)\b", r"<p>Free delivery</p>\g<0>", markup))


def test_a_renamed_class_does_not_fill_an_absent_field():
    assert of_facts().check(detail(renamed(FACTS), UNSEEN[0])).records == values(FACT_FIELDS, UNSEEN[:1])


def test_reordered_rows():
    year, pages = "<tr><th>Year</th><td>{year}</td></tr>", "<tr><th>Pages</th><td>{pages}</td></tr>"
    assert_survives(
        of_facts(), detail(FACTS.replace(year + pages, pages + year), UNSEEN[1]), values(FACT_FIELDS, UNSEEN[1:2])
    )


def test_a_table_that_became_a_definition_list():
    markup = (
        re.sub(r"</?tr>", "", FACTS)
        .replace("table", "dl")
        .replace("th>", "dt>")
        .replace("<td", "<dd")
        .replace("td>", "dd>")
    )
    assert_survives(of_facts(), detail(markup, UNSEEN[1]), values(FACT_FIELDS, UNSEEN[1:2]))


@pytest.mark.parametrize("columns", ["title pages year", "year title pages", "id title stars year pages"])
def test_swapped_and_added_columns(columns):
    wrapper = wrapsmith.learn(table("title year pages", SEEN), values("title year pages", SEEN[:2]))
    assert_survives(wrapper, table(columns, UNSEEN), values("title year pages", UNSEEN))


def test_a_removed_column_is_not_filled_from_the_next():
    wrapper = wrapsmith.learn(table("title year pages", SEEN), values("title year", SEEN[:2]))
    report = wrapper.check(table("title pages", UNSEEN))
    assert [record["year"] for record in report.records] == [None] * len(UNSEEN)


def with_xpath(wrapper, keys, xpath):
    document = tomlkit.parse(wrapper.to_toml())
    reduce(getitem, keys, document)["xpath"] = xpath
    return tomlkit.dumps(document)


@pytest.mark.parametrize(("xpath", "value", "status"), [("//h1", "Paper Kingdoms", "ok"), ("//h6", None, "missing")])
def test_an_edited_field_is_never_outvoted(written, xpath, value, status):
    report = written(with_xpath(of_facts(), ["fields", "price"], xpath)).check(detail(FACTS, UNSEEN[1]))
    assert (report.records[0]["price"], report.fields["price"].status) == (value, status)


def test_edited_records_are_never_outvoted(written):
    wrapper = written(with_xpath(of_cards(), ["records"], "//main//li[position() < 3]"))
    assert_gives(wrapper, listing(CARD, UNSEEN, CARDS), values(CARD_FIELDS, UNSEEN[:2]))


def test_a_key_added_by_hand_is_obeyed(written):
    wrapper = written(of_facts().to_toml().replace("[fields.price]\n", "[fields.price]\nshape = '9'\n"))
    assert_gives(wrapper, detail(FACTS, UNSEEN[1]), values(FACT_FIELDS + "=amount", UNSEEN[1:2]))


def test_weak_backups_find_a_value_that_every_taught_record_had(written):
    row = '<li><h3>{title}</h3><i class="by">{author}</i></li>'
    text = tomlkit.parse(wrapsmith.learn(listing(row, SEEN, "<ul>@</ul>"), values("title author", SEEN[:2])).to_toml())
    text["learned"]["fields"]["author"]["backups"] = [
        {"xpath": "i", "evidence": "tag", "weight": 0.3},
        {"xpath": "*[2]", "evidence": "position", "weight": 0.3},
    ]
    mixed = listing(lambda book: fill(row.replace("by", "") if book is UNSEEN[2] else row, book), UNSEEN, "<ul>@</ul>")
    assert_survives(written(tomlkit.dumps(text)), mixed, values("title author", UNSEEN))


@pytest.mark.parametrize(("chosen", "team"), [("Joinery", "Joinery"), (None, None)])
def test_no_backup_overrules_the_chosen_option(chosen, team):
    def form(chosen):
        options = "".join(f"<option value={n}{' selected' * (t == chosen)}>{t}" for n, t in enumerate(teams))
        return f"<h1>Job</h1><label>Team</label><select id=team>{options}</select>"

    teams, rule = ["Grounds", "Joinery", "Plumbing"], Field(xpath="//option[@selected]")
    taught = {"id": "//select[@id='team']/option[3]", "attribute": "//option[@value=2]", "tag": "//option[last()]"}
    backups = tuple(Backup(xpath=xpath, evidence=evidence, weight=0.9) for evidence, xpath in taught.items())
    stats = RuleStats(xpath=rule.xpath, checksum=rule.checksum, evidence="class", weight=1.7, backups=backups)
    spec = Spec(format=1, fields={"team": rule}, learned=Learned(fields={"team": stats}))
    assert wrapsmith.Wrapper(spec).check(form(chosen)).records == [{"team": team}]


def test_a_logo_does_not_stand_in_for_an_absent_picture():
    rule = Field(xpath="//img[@class='cover']/@src")
    preview = Backup(xpath="//meta[@property='og:image']/@content", evidence="meta", weight=0.9)
    stats = RuleStats(xpath=rule.xpath, checksum=rule.checksum, evidence="class", weight=1.7, backups=(preview,))
    wrapper = wrapsmith.Wrapper(
        Spec(
            format=1,
            fields={"image": rule, **of_facts().spec.fields},
            learned=replace(of_facts().spec.learned, fields={"image": stats, **of_facts().spec.learned.fields}),
        )
    )
    page = detail(FACTS, UNSEEN[1], '<meta property="og:image" content="/logo.jpg">')
    assert_gives(wrapper, page, [{"image": None, **values(FACT_FIELDS, UNSEEN)[1]}])
