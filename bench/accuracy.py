"""The corpus's own scorer, on the sites that the learner was tuned on, on those kept aside, and on all.

Every third case of a suite, in byte order of file names and starting with the third, is kept aside. The small sites of
`reports` are regression tests, so none of them is. Each case is scored once, and the scorer sums up each group.
"""

import importlib
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

from bench.corpus import on_all_cores
from bench.report import print_table

NEEDS_CORPUS = True
SECONDS_A_CASE = 60
COMPARISONS = {"wrapsmith-align": ("list", "detail-1"), "wrapsmith-repaired": ("drift",)}
# The scorer does not ask a repaired wrapper what it doubts.
NOT_MEASURED = {"wrapsmith-repaired": {"silently_wrong", "false_alarm"}}


def run(corpus):
    script = corpus.resolve().parent / "bench" / "score.py"
    if not script.is_file():
        print(f"Skipped: the corpus's scorer is not at {script}.\n")
        return
    scorer = _imported(script)
    for name, task in scorer.TASKS.items():
        tools = ["wrapsmith", *(tool for tool, tasks in COMPARISONS.items() if name in tasks)]
        rows = [row for tool in tools for row in _summaries(scorer, tool, task, corpus / task.suite)]
        header = list(dict.fromkeys(key for row in rows for key in row))
        if rows:
            print_table(header, ([row.get(key, "–") for key in header] for row in rows), title=f"`{name}`")


def kept_aside(suite: Path) -> list[Path]:
    return [] if suite.name == "reports" else sorted(suite.glob("*"), key=bytes)[2::3]


def _imported(script: Path) -> ModuleType:
    sys.dont_write_bytecode = True  # the corpus's folder is not ours to write in
    sys.path.append(str(script.parent))
    return importlib.import_module(script.stem)


def _summaries(scorer: ModuleType, tool: str, task: object, suite: Path) -> list[dict]:
    cases, aside = sorted(suite.glob("*")), kept_aside(suite)
    outcomes = dict(zip(cases, on_all_cores(partial(scorer.run, tool, task, SECONDS_A_CASE), cases), strict=True))
    groups = {"tuned on": [case for case in cases if case not in aside], "kept aside": aside} if aside else {}
    rows = []
    for group, members in (groups | {"all": cases}).items():
        if scored := [outcomes[case] for case in members if outcomes[case]]:
            figures = {k: v for k, v in scorer.summary(scored).items() if k not in NOT_MEASURED.get(tool, ())}
            rows.append({"tool": tool, "group": group, **figures})
    return rows
