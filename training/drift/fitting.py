"""Fit each stage on what the one before gives out of fold, write the weights, and score them."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

from training import folds
from training.drift import matches, strengths, trials, votes
from training.fit import Tables, as_toml, fit
from training.samples import Samples, Table
from training.scorer import scorer_module
from training.sites import FOLDS, fold_of
from wrapsmith.learner.rank import model
from wrapsmith.wrapper import weights

VOTE_WEIGHTS = Path(weights.__file__).with_name("vote_weights.toml")
DRIFT_WEIGHTS = Path(model.__file__).with_name("drift_weights.toml")

Fitted = dict[int | None, Tables]
"""By fold, the weights that were fitted without it. Those under `None` had every site."""

_FOR_EXTRACTION = ("records", "vote", "thresholds")
_EVERY_NTH = {"drift": 1, "list-drift": 1, "detail": 1, "list": 2}  # only the last two have absent values
_SCORED = (("drift", "wrapsmith"), ("list-drift", "wrapsmith"), ("list-drift", "wrapsmith-repaired"))


def train_drift(pool: Executor, paths: Sequence[Path]) -> Iterator[str]:
    """Write the weights, and give the scorer's figures out of fold."""
    fitted: Fitted = {fold: {} for fold in (None, *range(FOLDS))}
    used = chosen(paths)
    not_lists = [path for path in used if path.parent.name != "list"]
    add(fitted, not_lists, list(pool.map(strengths.collect, not_lists)))
    sites = list(pool.map(trials.learn, [fitted[fold_of(path)] for path in used], used))
    held = add_votes(fitted, used, _each(pool, votes.collect_records, fitted, sites))
    add_votes(fitted, used, _each(pool, votes.collect_values, fitted, sites), held)
    add_matches(fitted, used, _each(pool, matches.collect, fitted, sites))
    save(fitted[None])
    for task, tool in _SCORED:
        own = [path for path in paths if path.parent.name == task]
        found = pool.map(partial(_score, tool, task), own, [fitted[fold_of(path)] for path in own])
        yield from folds.summary(f"{task}, by {tool}", [each for each in found if each])


def chosen(paths: Sequence[Path]) -> list[Path]:
    return [p for suite, n in _EVERY_NTH.items() for p in [each for each in paths if each.parent.name == suite][::n]]


def _each(pool: Executor, collect: Any, fitted: Fitted, sites: Sequence[trials.Site]) -> list[Any]:
    return list(pool.map(collect, [fitted[site.fold] for site in sites], sites))


def add(fitted: Fitted, paths: Sequence[Path], samples: Sequence[Mapping[Table, Samples]]) -> None:
    for fold, tables in fitted.items():
        tables |= fit([own for path, own in zip(paths, samples, strict=True) if fold_of(path) != fold])


def add_votes(
    fitted: Fitted, paths: Sequence[Path], held: Sequence[list[votes.Vote]], earlier: Sequence[list[votes.Vote]] = ()
) -> list[list[votes.Vote]]:
    """Gives each site's votes, with the `earlier` ones."""
    add(fitted, paths, list(map(votes.samples_of, held)))
    held = [own + more for own, more in zip(held, earlier or [[]] * len(held), strict=True)]
    won = {path: list(votes.winners(own, fitted[fold_of(path)])) for path, own in zip(paths, held, strict=True)}
    for fold, tables in fitted.items():
        tables["thresholds"] = dict(votes.thresholds([w for p, own in won.items() if fold_of(p) != fold for w in own]))
    return held


def add_matches(fitted: Fitted, paths: Sequence[Path], choices: Sequence[list[matches.Choice]]) -> None:
    add(fitted, paths, list(map(matches.column_samples, choices)))
    add(fitted, paths, list(map(matches.list_samples, choices, [fitted[fold_of(path)] for path in paths])))


def save(tables: Tables) -> None:
    tables = {title: table for title, table in tables.items() if not title.endswith(matches.IMITATED)}
    own = {title: table for title, table in tables.items() if title.partition(":")[0] in _FOR_EXTRACTION}
    VOTE_WEIGHTS.write_text(as_toml(own), "utf-8", newline="\n")
    DRIFT_WEIGHTS.write_text(as_toml({t: each for t, each in tables.items() if t not in own}), "utf-8", newline="\n")


def _score(tool: str, task: str, path: Path, tables: Tables) -> Any:
    score = scorer_module(path.parents[1], "score")
    with trials.using(tables):
        return score.run(tool, score.TASKS[task], 60, path)
