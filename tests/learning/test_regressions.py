"""Faults that users report against scrapers. To add one, add a folder of pages with a `case.json` to regressions/."""

import json
from pathlib import Path

import pytest
from bookshop import assert_gives, examples_of

import wrapsmith

FOLDERS = sorted(Path(__file__).with_name("regressions").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_first_page_teaches_every_page(folder):
    case = json.loads((folder / "case.json").read_bytes())
    pages = [wrapsmith.Page((folder / each["file"]).read_bytes(), each["url"]) for each in case["pages"]]
    wrapper = wrapsmith.learn(pages[0], examples_of(case))
    for page, each in zip(pages, case["pages"], strict=True):
        assert_gives(wrapper, page, each["records"])
