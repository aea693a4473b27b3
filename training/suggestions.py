"""Fit the weights that rank suggestions and choose their columns. They depend on no other weights."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import wrapsmith
from training import folds
from training.fit import Tables, as_toml, fit
from training.samples import Samples, Table
from training.scorer import scorer_module
from training.sites import FOLDS, fold_of
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import sample_of
from wrapsmith.learner.rank import model
from wrapsmith.learner.suggesting import tables
from wrapsmith.learner.suggesting.columns import Column, columns_of
from wrapsmith.learner.suggesting.features import column_features
from wrapsmith.learner.suggesting.lists import RepeatedSet
from wrapsmith.wrapper.scope import Scope

WEIGHTS = Path(model.__file__).with_name(tables.WEIGHTS)

_EVERY_NTH_DETAIL = 2  # they only show what a page that is one record looks like
_NEARLY = 0.05  # of a list's length, as the scorer has it


def train_suggestions(pool: Executor, paths: Sequence[Path]) -> Iterator[str]:
    """Write the weights, and give the scorer's figures out of fold."""
    lists, details = ([path for path in paths if path.parent.name == suite] for suite in ("list", "detail"))
    used = [*lists, *details[::_EVERY_NTH_DETAIL]]
    sites = dict(zip(used, pool.map(_collect, used), strict=True))
    WEIGHTS.write_text(as_toml(fit(list(sites.values()))), "utf-8", newline="\n")
    by_fold = [fit([own for path, own in sites.items() if fold_of(path) != fold]) for fold in range(FOLDS)]
    yield from folds.summary("suggest", list(pool.map(_score, lists, [by_fold[fold_of(path)] for path in lists])))


def _score(path: Path, weights: Tables) -> Any:
    score = scorer_module(path.parents[1], "score")
    with patch.object(tables, "saved_tables", return_value=weights):
        return score.run("wrapsmith", score.TASKS["suggest"], 60, path)


def _collect(path: Path) -> dict[Table, Samples]:
    return samples_of(scorer_module(path.parents[1], "cases").load(path).pages[0], path.parent.name == "list")


def samples_of(page: Any, is_list: bool) -> dict[Table, Samples]:
    """`page` is the scorer's, with its records."""
    options, features = tables.options_of(PageIndex(Scope.of(wrapsmith.Page(page.content, url=page.url))))
    choices, answers = Samples(), Samples()
    worths = [float(each is None) if not is_list else _worth(page, each) for each in options]
    choices.add_choice(features, [(worth / max(*worths, 1e-9)) ** 2 for worth in worths], 2)
    if is_list and max(worths) and (best := options[worths.index(max(worths))]):
        records = sample_of(best.records)
        columns = columns_of(records)
        for own, is_wanted in zip(
            column_features(columns, records), _are_wanted(page, columns, len(records)), strict=True
        ):
            answers.add_answer(own, is_wanted, 0.5)
    choices.pack()
    answers.pack()
    return {("suggestion", None): choices, ("column", None): answers}


def _are_wanted(page: Any, columns: Sequence[Column], count: int) -> list[bool]:
    """An attribute that only repeats what the page shows, as a tooltip may, is not."""
    fields = {column: set(_fields_in(page, column, count)) for column in columns}
    shown = {name for column in columns if _is_shown(column) for name in fields[column]}
    return [bool(fields[column] if _is_shown(column) else fields[column] - shown) for column in columns]


def _is_shown(column: Column) -> bool:
    return column.first.attribute in (None, "href")


def _worth(page: Any, found: RepeatedSet | None) -> float:
    """Nothing unless it is as long as the list. Then it is the more, the more of the fields it holds."""
    count = len(page.records)
    if found is None or abs(len(found.nodes) - count) > _NEARLY * count:
        return 0
    records = sample_of(found.records)
    fields = {name for column in columns_of(records) for name in _fields_in(page, column, len(records))}
    return len(fields) * (1 if len(found.nodes) == count else 0.6)


def _fields_in(page: Any, column: Column, count: int) -> Iterator[str]:
    """The fields whose values the column has, in as large a share of the records."""
    texts = [[place.text for place in own] if column.many else own[0].text for own in column.cells.values()]
    for name in dict.fromkeys(name for record in page.records for name in record):
        canonical, wanted = partial(page.canonical, name), _wanted(page, name)
        if (wanted and canonical(texts[0]) in wanted) or canonical(texts[-1]) in wanted:
            right = (Counter(map(canonical, texts)) & wanted).total()
            if right >= 0.9 * len(texts) and right / count >= 0.8 * wanted.total() / len(page.records):
                yield name


def _wanted(page: Any, name: str) -> Counter[Any]:
    known: dict[str, Counter[Any]] = vars(page).setdefault("wanted", {})
    if name not in known:
        known[name] = Counter(filter(None, (page.canonical(name, record.get(name)) for record in page.records)))
    return known[name]
