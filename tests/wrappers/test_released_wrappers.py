"""Wrappers that the first release learned give the rows and statuses that they gave then, but for a few corrections.

A field that was empty in a whole list is now suspect, and a list that was lost may now be found by its fields.
Some right values are no longer doubted, and one column that was lost is found.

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
