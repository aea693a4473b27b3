"""Other tools on the sealed sites, by the corpus's own scorer, which holds the code that drives each.

They need old libraries, so they get a Python of their own: install the scorer's peers.txt and then wrapsmith in it, and
run `python -m bench.quality.peers CORPUS [TOOL...]`.
"""

import argparse
from pathlib import Path

from training.folds import summary
from training.scorer import scorer_module
from training.sites import is_sealed

TOOLS = ("scrapling", "autoscraper", "scrapely", "sluicer", "mlscraper")
TASKS = ("list", "detail-1", "drift")
SECONDS_A_CASE = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tools", nargs="*", default=TOOLS, metavar="TOOL")
    options = parser.parse_args()
    scorer = scorer_module(options.corpus, "score")
    for tool in options.tools:
        for name in TASKS:
            task = scorer.TASKS[name]
            cases = filter(is_sealed, sorted((options.corpus / task.suite).iterdir()))
            outcomes = [outcome for case in cases if (outcome := scorer.run(tool, task, SECONDS_A_CASE, case))]
            print(*summary(f"{tool}, {name}", outcomes), sep="\n", flush=True)


if __name__ == "__main__":
    main()
