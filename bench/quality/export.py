"""On how many real sites the code from `wrapsmith export` gives the wrapper's rows, on every page."""

from collections import Counter
from itertools import compress
from pathlib import Path

from msgspec.structs import replace

import wrapsmith
from bench.corpus import Case, cases
from bench.report import print_table
from wrapsmith.wrapper.export.code import NotExportable, export

NEEDS_CORPUS = True
STAGES = ("Sites", "Learned", "Accepted", "Same as without backups", "Same as with backups")


def stages_passed(case: Case, samples: int) -> list[bool]:
    try:
        wrapper = case.learn(samples)
    except wrapsmith.WrapsmithError:
        return [True]
    module: dict = {}
    try:
        exec(export(wrapper.spec), module)
    except NotExportable:
        return [True, True]
    try:
        rows = [module["extract"](text_of(page), page.url) for page in case.pages]
    except ValueError:
        return [True, True, True]
    bare = wrapper.revised(replace(wrapper.spec, learned=None))
    return [True, True, True, *(rows == [each.check(page).records for page in case.pages] for each in (bare, wrapper))]


def text_of(page: wrapsmith.Page) -> str:
    return page.html if isinstance(page.html, str) else page.html.decode(page.document.encoding, errors="replace")


def tally(suite: Path, samples: int = 0) -> Counter[str]:
    return Counter(stage for case in cases(suite) for stage in compress(STAGES, stages_passed(case, samples)))


def run(corpus: Path) -> None:
    counts = {suite: tally(corpus / suite) for suite in ("list", "detail")}
    counts["both"] = counts["list"] + counts["detail"]
    counts["detail, 5 samples"] = tally(corpus / "detail", samples=5)
    print_table(
        ["Suite", *STAGES],
        (
            [
                suite,
                *(count[stage] for stage in STAGES[:3]),
                *(f"{count[stage]} ({count[stage] / (count['Accepted'] or 1):.1%})" for stage in STAGES[3:]),
            ]
            for suite, count in counts.items()
        ),
    )
