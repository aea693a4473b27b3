"""Wrappers that the first release learned give the rows and statuses that they gave then, but for two corrections.

A field that was empty in a whole list is now suspect, and a list that was lost may now be found by its fields.

Each folder has the wrapper, some pages, and one line for each run: the page, the edits made to it, and the result.
"""

import json
import re
from pathlib import Path

import pytest

import wrapsmith

FOLDERS = sorted((Path(__file__).parent.parent / "formats" / "learned-1").iterdir())
RUNS = [
    pytest.param(folder, run, id=f"{folder.name}: {run['change']}")
    for folder in FOLDERS
    for run in map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines())
]
VANISHED = {
    ("shop-list", "a class renamed"): "author",
    ("shop-list", "no prices"): "price",
    ("timetable", "a header reworded"): "starts",
}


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
    vanished = VANISHED.get((folder.name, run["change"]))
    if vanished:
        assert [record | {vanished: None} for record in records] == run["records"]
        assert (statuses, report.status) == (run["fields"] | {vanished: "suspect"}, "suspect")
    else:
        assert records == run["records"]
        assert (statuses, report.status, report.suspects) == (run["fields"], run["status"], run["suspects"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_released_wrapper_is_saved_again_as_it_was(folder):
    path = folder / "wrapper.toml"
    assert wrapsmith.load(path).to_toml() == path.read_text(encoding="utf-8")
