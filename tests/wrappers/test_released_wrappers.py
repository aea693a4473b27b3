"""Wrappers that the first release learned give the rows and statuses that they gave then.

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


@pytest.mark.parametrize(("folder", "run"), RUNS)
def test_a_released_wrapper_gives_what_it_gave(folder, run):
    html = (folder / run["page"]).read_text(encoding="utf-8")
    for pattern, replacement in run["edits"]:
        html = re.sub(pattern, replacement, html)
    report = wrapsmith.load(folder / "wrapper.toml").check(wrapsmith.Page(html, "https://site.example/shelf/"))
    assert json.loads(json.dumps(report.records, default=str)) == run["records"]
    assert {name: field.status for name, field in report.fields.items()} == run["fields"]
    assert (report.status, report.suspects) == (run["status"], run["suspects"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_released_wrapper_is_saved_again_as_it_was(folder):
    path = folder / "wrapper.toml"
    assert wrapsmith.load(path).to_toml() == path.read_text(encoding="utf-8")
