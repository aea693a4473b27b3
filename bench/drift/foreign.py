"""Run each list and detail wrapper on pages of ten other sites, where it should give no value that is not suspect.

The sites, of either suite, and one page of each are drawn with a fixed seed. Cases of one site under several names
(a shop's national domains) are not foreign to each other.
"""

import random
from pathlib import Path

import wrapsmith
from bench.corpus import attempt, load, name_of, on_all_cores, paths, wrappers
from bench.corpus_answers import percent
from bench.report import print_table

NEEDS_CORPUS = True
SUITES = ("list", "detail")
OTHER_SITES = 10
GOAL = 2


def run(corpus):
    trials = trials_of(corpus)
    rows = []
    for label, suites in (("list", ["list"]), ("detail", ["detail"]), ("both", SUITES)):
        own = [(taught, trusted) for taught, _, trusted in trials if taught.parent.name in suites]
        misled = [bool(trusted) for _, trusted in own]
        errors = sum(trusted is None for _, trusted in own)
        rows.append([label, len({taught for taught, _ in own}), len(own), sum(misled), percent(misled), errors])
    header = ["suite", "wrappers", "foreign pages", "with a value that is not suspect", "%", "errors"]
    print_table(header, rows, title=f"At most {GOAL}% of other sites' pages should give a value that is not suspect")


def trials_of(corpus: Path) -> list[tuple[Path, Path, dict | None]]:
    """The taught case, the foreign one, and by field a value that was not doubted; `None` after an error."""
    visitors: dict[Path, dict[Path, tuple]] = {path: {} for suite in SUITES for path in paths(corpus / suite)}
    for suite in SUITES:
        for taught, learned in wrappers(corpus / suite).items():
            others = [path for path in visitors if _site(path) != _site(taught)]
            for other in random.Random(taught.name).sample(others, min(OTHER_SITES, len(others))):
                visitors[other][taught] = learned
    return [trial for trials in on_all_cores(_visit, visitors, visitors.values()) for trial in trials]


def _site(path: Path) -> str:
    """The last word of a case's name that is too long to be a domain's ending."""
    return next((word for word in reversed(name_of(path).split("-")) if len(word) > 3), path.name)


def _visit(path: Path, visitors: dict[Path, tuple]) -> list[tuple[Path, Path, dict | None]]:
    case, trials = load(path), []
    for taught, learned in visitors.items():
        page = case.page(random.Random(taught.name + path.name).randrange(len(case.sources)))
        report = attempt(f"{name_of(taught)} on {case.name}", wrapsmith.Wrapper(*learned).check, page)
        trials.append((taught, path, report and _trusted(report)))
    return trials


def _trusted(report: wrapsmith.Report) -> dict:
    values = ((name, value) for record in report.records for name, value in record.items() if value)
    return {name: value for name, value in values if report.fields[name].status != "suspect"}
