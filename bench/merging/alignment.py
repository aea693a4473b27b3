"""The alignment paper's experiments: its Table 1, its sweep over the costs, and its timing."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean, median
from timeit import timeit

from bench.merging.random_documents import Document, path_to, random_document
from bench.report import print_table
from wrapsmith.xpath.align import PAPER_COSTS, Costs
from wrapsmith.xpath.merge import merge_paths
from wrapsmith.xpath.steps import LocationPath, Step

PAPER_RECALL = {2: 37, 3: 61, 4: 73, 5: 80, 6: 85, 7: 88, 8: 91, 9: 93, 10: 94}
DOCUMENTS = 250
DRAWS = 4  # sets of examples from each document, for Table 1


@dataclass(frozen=True)
class Trial:
    document: Document
    examples: list[LocationPath]


@dataclass(frozen=True)
class Score:
    """Means over the trials, as percentages. `lost` counts the trials whose merge missed one of its own examples."""

    recall: float
    leaf_precision: float
    precision: float
    lost: int


def run(corpus: Path | None) -> None:
    random = Random(0)
    documents = [random_document(random) for _ in range(DOCUMENTS)]
    _table_1(documents, random)
    _cost_sweep(_trials(documents, 3, random))
    _timing(documents, random)


def _table_1(documents: list[Document], random: Random) -> None:
    scores = [_score(_trials(documents * DRAWS, count, random), PAPER_COSTS) for count in PAPER_RECALL]
    print_table(
        ["Examples", *PAPER_RECALL],
        [
            ["Recall in the paper", *PAPER_RECALL.values()],
            ["Recall", *(round(score.recall) for score in scores)],
            ["Precision over leaves", *(round(score.leaf_precision) for score in scores)],
            ["Precision over all elements", *(round(score.precision) for score in scores)],
            ["Merges that lost an example", *(score.lost for score in scores)],
        ],
        title=f"Table 1: {DOCUMENTS * DRAWS} merges a column. Document sizes are fitted to the paper's recall.",
    )


def _cost_sweep(trials: list[Trial]) -> None:
    scores = {costs: _score(trials, Costs(0, *costs)) for costs in product(range(5), repeat=3)}
    ranked = sorted(scores, key=lambda costs: -scores[costs].recall)
    groups: dict[str, list[tuple[int, ...]]] = {
        "Best recall": ranked[:1],
        "Default": [(1, 1, 2)],
        "Worst recall": ranked[-1:],
        "position > unequal > name": [(n, p, u) for n, p, u in scores if p > u > n],
        "All": ranked,
    }
    print_table(
        ["Costs", "name, position, unequal", "Recall", "Precision over all elements"],
        [
            [
                label,
                ", ".join(map(str, group[0])) if len(group) == 1 else f"mean of {len(group)}",
                f"{mean(scores[costs].recall for costs in group):.1f}",
                f"{mean(scores[costs].precision for costs in group):.1f}",
            ]
            for label, group in groups.items()
        ],
        title=f"Each cost from 0 to 4, on {len(trials)} merges of 3 examples.",
    )


def _timing(documents: list[Document], random: Random) -> None:
    cases = {
        "8 paths from a random document": [trial.examples for trial in _trials(documents, 8, random)],
        "2 paths of 30 steps": [_deep_paths(2, random) for _ in range(50)],
        "8 paths of 30 steps": [_deep_paths(8, random) for _ in range(50)],
    }
    print_table(
        ["Align and merge", "Median ms"],
        [[label, f"{median(map(_milliseconds, sets)):.2f}"] for label, sets in cases.items()],
        title="The paper reports under 3 ms for 8 paths, in Java.",
    )


def _milliseconds(locations: list[LocationPath]) -> float:
    return 1000 * timeit(partial(merge_paths, locations), number=1)


def _deep_paths(count: int, random: Random) -> list[LocationPath]:
    """Paths as on a deep page: 20 steps in common, and 10 that may differ in name or position."""
    shared = tuple(Step("div", (random.randint(1, 3),)) for _ in range(20))
    own = ([Step(random.choice(("div", "span")), (random.randint(1, 3),)) for _ in range(10)] for _ in range(count))
    return [LocationPath(shared, absolute=True).then(*steps) for steps in own]


def _trials(documents: list[Document], count: int, random: Random) -> list[Trial]:
    return [Trial(one, [path_to(node) for node in random.sample(one.targets, count)]) for one in documents]


def _score(trials: list[Trial], costs: Costs) -> Score:
    rows = []
    for trial in trials:
        select = trial.document.root.xpath
        selected = set(select(str(merge_paths(trial.examples, costs))))
        right = len(selected.intersection(trial.document.targets))
        leaves = sum(len(node) == 0 for node in selected)
        lost = any(select(str(example))[0] not in selected for example in trial.examples)
        rows.append((right / len(trial.document.targets), right / leaves, right / len(selected), lost))
    recall, leaf_precision, precision, losses = zip(*rows, strict=True)
    return Score(100 * mean(recall), 100 * mean(leaf_precision), 100 * mean(precision), sum(losses))
