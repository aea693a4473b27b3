"""Run the scorer's own tasks, each site with weights that were fitted without it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

from training.scorer import scorer_module
from training.sites import fold_of
from wrapsmith.learner.rank import model

TASKS = ("list", "list-any", "detail-1", "detail-1s", "list-corrected", "detail-corrected", "drift")

_DRAWS = 1000


def outcomes(
    pool: Executor, task: str, paths: Sequence[Path], by_fold: Mapping[int, model.Tables], tool: str = "wrapsmith"
) -> list[Any]:
    found = pool.map(partial(_run, tool, task), paths, [by_fold[fold_of(path)] for path in paths])
    return [outcome for outcome in found if outcome]


def _run(tool: str, task: str, path: Path, tables: model.Tables) -> Any:
    score = scorer_module(path.parents[1], "score")
    model.trained_models.cache_clear()
    with patch.object(model, "saved_tables", return_value=tables):
        return score.run(tool, score.TASKS[task], 60, path)


def summary(task: str, found: Sequence[Any]) -> Iterator[str]:
    """Each figure with its 95% interval, from drawing the sites again with replacement."""
    yield f"{task}: {len(found)} sites, learned in a median of {median(each.learn_s for each in found):.2f} s"
    for name in sorted({name for outcome in found for name in outcome.figures}):
        values, chance = [100 * each.figures[name] for each in found if name in each.figures], random.Random(0)
        means = sorted(fmean(chance.choices(values, k=len(values))) for _ in range(_DRAWS))
        yield f"  {name} {fmean(values):.1f} ({means[_DRAWS // 40]:.1f} to {means[-_DRAWS // 40]:.1f})"
