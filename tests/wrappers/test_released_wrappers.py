"""Wrappers that the first release learned give the rows and statuses that they gave then, but for a few corrections.

A field that was empty in a whole list is now suspect, and a list that was lost may now be found by its fields.
Some right values are no longer doubted, and one column that was lost is found.

Each folder has the wrapper, some pages, and one line for each run: the page, the edits made to it, and the result.
"""

import json
import re
from pathlib import Path

import pytest
from bookshop import SEEN, listing
from changing_shop import CARD, CARDS, of_cards, of_facts

import wrapsmith
from wrapsmith.wrapper.model import Backup, Field, Learned, RuleStats, Spec

FOLDERS = sorted((Path(__file__).parent.parent / "formats" / "learned-1").iterdir())
RUNS = [
    pytest.param(folder, run, id=f"{folder.name}: {run['change']}")
    for folder in FOLDERS
    for run in map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines())
]
CORRECTED = {
    ("shop-list", "no prices"): ("price", "suspect", "suspect"),
    ("timetable", "a header reworded"): ("starts", "suspect", "suspect"),
    ("shop-list", "a class renamed"): ("author", "recovered", "recovered"),
    ("shop-list", "every class renamed"): ("author", "recovered", "recovered"),
    ("shop-detail", "a redesign"): ("author", "recovered", "suspect"),
}
"""The field, its status, and the page's."""


@pytest.mark.parametrize(("folder", "run"), RUNS)
def test_a_released_wrapper_gives_what_it_gave(folder, run):
    html = (folder / run["page"]).read_text(encoding="utf-8")
    for pattern, replacement in run["edits"]:
        html = re.sub(pattern, replacement, html)
    report = wrapsmith.load(folder / "wrapper.toml").check(wrapsmith.Page(html, "https://site.example/shelf/"))
    if run["status"] == "suspect" and not run["records"]:
        assert report.status == "suspect"
        return
    records = json.loads(json.dumps(report.records, default=str))
    statuses = {name: field.status for name, field in report.fields.items()}
    if correction := CORRECTED.get((folder.name, run["change"])):
        name, status, of_the_page = correction
        unchanged = wrapsmith.load(folder / "wrapper.toml").check(folder / run["page"]).records
        for record, then, right in zip(records, run["records"], unchanged, strict=True):
            assert record == then | {name: then[name] or record[name]}
            assert record[name] in (then[name], right[name])
        assert (statuses, report.status) == (run["fields"] | {name: status}, of_the_page)
    else:
        assert records == run["records"]
        assert (statuses, report.status, report.suspects) == (run["fields"], run["status"], run["suspects"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_released_wrapper_is_saved_again_as_it_was(folder):
    path = folder / "wrapper.toml"
    assert wrapsmith.load(path).to_toml() == path.read_text(encoding="utf-8")


def with_backups(xpath, weight, backups):
    rule = Field(xpath=xpath)
    voters = tuple(Backup(xpath=each, evidence=evidence, weight=0.7) for evidence, each in backups.items())
    known = RuleStats(
        xpath=xpath, checksum=rule.checksum, evidence="id", weight=weight, shapes=("word",), length=9, backups=voters
    )
    return wrapsmith.Wrapper(Spec(format=1, fields={"name": rule}, learned=Learned(fields={"name": known})))


COPIES = {"class 2": "//caption", "link 3": "//a[@rel='home']", "class 4": "//b[@class='short']"}
PLAYER = "<table><caption>Ada Moss</caption></table><a rel=home>Ada Moss</a><b class=short>Ada Moss</b>"


@pytest.mark.parametrize("heading", ["<h1 id=top>Ada Moss (rower)</h1>", ""])
def test_hand_set_weights_give_the_value_with_the_most_votes(heading):
    report = with_backups("//h1[@id='top']", 0.9, COPIES).check(heading + PLAYER)
    assert report.records == [{"name": "Ada Moss"}]
    assert report.status != "ok"


def test_hand_set_weights_let_the_rule_keep_a_value_against_one_backup():
    wrapper = with_backups("//h1[@id='top']", 0.9, {"label": "//caption"})
    assert wrapper.check("<h1 id=top>Ada</h1>" + PLAYER).records == [{"name": "Ada"}]


def test_learned_and_suggested_weights_are_told_from_hand_set_ones():
    page = listing(CARD, SEEN, CARDS)
    for wrapper in (of_cards(), of_facts(), wrapsmith.suggest(page)[0]):
        assert all(known.weight > 1 for known in wrapper.spec.learned.fields.values())
