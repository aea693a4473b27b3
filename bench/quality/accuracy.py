"""The corpus's own scorer on the sealed sites, which the weights were not fitted on. `make train` scores the others."""

from functools import partial
from pathlib import Path
from types import ModuleType

from bench.corpus import on_all_cores
from bench.report import print_table
from training.scorer import scorer_module
from training.sites import is_sealed

NEEDS_CORPUS = True
SECONDS_A_CASE = 60
COMPARISONS = {"wrapsmith-align": ("list", "detail-1"), "wrapsmith-repaired": ("drift", "list-drift")}
# The scorer does not ask a repaired wrapper what it doubts.
NOT_MEASURED = {"wrapsmith-repaired": {"silently_wrong", "false_alarm"}}


def run(corpus):
    script = corpus.resolve().parent / "bench" / "score.py"
    if not script.is_file():
        print(f"Skipped: the corpus's scorer is not at {script}.\n")
        return
    scorer = scorer_module(corpus, "score")
    for name, task in scorer.TASKS.items():
        tools = ["wrapsmith", *(tool for tool, tasks in COMPARISONS.items() if name in tasks)]
        rows = [row for tool in tools for row in _summaries(scorer, tool, task, corpus / task.suite)]
        header = list(dict.fromkeys(key for row in rows for key in row))
        if rows:
            print_table(header, ([row.get(key, "–") for key in header] for row in rows), title=f"`{name}`")


def _summaries(scorer: ModuleType, tool: str, task: object, suite: Path) -> list[dict]:
    cases = [case for case in sorted(suite.glob("*")) if is_sealed(case) or suite.name == "reports"]
    scored = list(filter(None, on_all_cores(partial(scorer.run, tool, task, SECONDS_A_CASE), cases)))
    figures = {k: v for k, v in scorer.summary(scored).items() if k not in NOT_MEASURED.get(tool, ())} if scored else {}
    return [{"tool": tool, **figures}] * bool(scored)
