"""`make train`: fit the learner's weights on a corpus, say where errors arise, and score the result out of fold."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

from training import folds
from training.collect import RIGHT, Site, collect, collect_own
from training.drift.fitting import train_drift
from training.fit import Tables, as_toml, fit
from training.lessons import SUITES
from training.own_sites import own_sites
from training.scorer import scorer_module
from training.sites import FOLDS, is_sealed
from training.suggestions import train_suggestions
from wrapsmith.learner.rank import model

WEIGHTS = Path(model.__file__).with_name("weights.toml")

# What is proposed depends on the weights, so they are fitted in passes: on every nth site, and on so many lessons.
PASSES = ((9, 1), (5, 1), (2, 1), (1, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--errors", action="store_true", help="only list the faults that the saved weights make")
    parser.add_argument("tasks", nargs="*", default=folds.TASKS, metavar="TASK")
    options = parser.parse_args()
    if options.corpus is None or not (options.corpus / "list").is_dir():
        parser.exit(2, "Training needs a corpus: make train CORPUS=path\n")
    paths = [path for suite in SUITES for path in sorted((options.corpus / suite).iterdir()) if not is_sealed(path)]
    score = scorer_module(options.corpus, "score")
    with ProcessPoolExecutor() as pool:
        if options.errors:
            print(
                *error_report(list(pool.map(partial(collect, model.saved_tables(), 2), paths)), in_full=True), sep="\n"
            )
            return
        if options.tasks == ["changes"]:
            print(*train_drift(pool, paths), sep="\n")
            return
        print(*train_suggestions(pool, paths), sep="\n", flush=True)
        if options.tasks == ["suggest"]:
            return
        sites = train(pool, options.corpus, paths)
        print(*error_report(sites), sep="\n", flush=True)
        others = [[site.samples for site in sites if site.fold != fold] for fold in range(FOLDS)]
        by_fold = dict(enumerate(map(fit, others)))
        for task in (each for each in options.tasks if each != "suggest"):
            own = [path for path in paths if path.parent.name == score.TASKS[task].suite]
            found = folds.outcomes(pool, task, own, by_fold)
            print(*folds.summary(task, found), sep="\n", flush=True)
            if task == "list":
                print(*folds.summary("list without n2-", [each for each in found if "n2-" not in each.name]), sep="\n")


def train(pool: Executor, corpus: Path, paths: Sequence[Path]) -> list[Site]:
    tables: Tables = {}
    for number, (step, lessons) in enumerate(PASSES, 1):
        print(f"Pass {number} of {len(PASSES)}", flush=True)
        sites = list(pool.map(partial(collect, tables, lessons), paths[::step]))
        sites += pool.map(partial(collect_own, tables, corpus), own_sites())
        tables = fit([site.samples for site in sites])
    WEIGHTS.write_text(as_toml(tables), "utf-8", newline="\n")
    return sites


def error_report(sites: Sequence[Site], *, in_full: bool = False) -> Iterator[str]:
    for site in sites if in_full else ():
        yield from (f"{site.name}: {outcome}: {detail}" for _, outcome, detail in site.outcomes if outcome != RIGHT)
    counts = Counter((kind, outcome) for site in sites for kind, outcome, _ in site.outcomes)
    yield from (f"{kind}: {outcome}: {count}" for (kind, outcome), count in sorted(counts.items()))


if __name__ == "__main__":
    main()
