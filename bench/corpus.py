"""Read a corpus of real pages, and teach a site as a person would.

The corpus has a folder for each suite. A case in it is a .tar.xz of pages and a `case.json`, which gives the case's
`kind` (list or detail) and each page's `file`, `url` and `records`.
"""

import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import wrapsmith

TYPED_VALUES = 3  # nobody types a whole list


@dataclass
class Case:
    name: str
    is_list: bool
    pages: list[wrapsmith.Page]
    answers: list[list[dict]]

    def learn(self, samples: int = 0) -> wrapsmith.Wrapper:
        """From the first page: its first two records, and the first to show each field that they lack."""
        taught: list[dict] = []
        for record in self.answers[0]:
            shown = {name for each in taught for name, value in each.items() if value}
            if len(taught) < 2 or any(value and name not in shown for name, value in record.items()):
                taught.append(_typed(record))
        return wrapsmith.learn(
            self.pages[0], taught if self.is_list else taught[0], samples=self.pages[1 : samples + 1]
        )


def cases(suite: Path) -> Iterator[Case]:
    for path in sorted(suite.glob("*.tar.xz")):
        with tarfile.open(path) as archive:
            files = {member.name: archive.extractfile(member).read() for member in archive}
        case = json.loads(files["case.json"])
        yield Case(
            path.name.removesuffix(".tar.xz"),
            case["kind"] == "list",
            [wrapsmith.Page(_content(files[page["file"]]), page.get("url")) for page in case["pages"]],
            [page["records"] for page in case["pages"]],
        )


def _content(raw: bytes) -> str | bytes:
    """Many pages were saved as UTF-8 under their old <meta charset>."""
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw


def _typed(value):
    if isinstance(value, dict):
        return {name: _typed(each) for name, each in value.items()}
    return [_typed(each) for each in value[:TYPED_VALUES]] if isinstance(value, list) else value
