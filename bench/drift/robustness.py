"""The experiment of *Robust Web Content Extraction* (Kowalkiewicz et al., WWW 2006), on the corpus's `drift` sites.

A query is one field of one site, learned from the oldest page. Its robustness is the share of the later pages on which
it is right. A site's is the mean over its queries, and the overall figure weights each site by its later pages.

A site that a method cannot learn counts as wrong throughout. docs/figures.md compares the set-up with the paper's.

The paper names no test for the effect of a path's length. We use Spearman's rank correlation between the number of
steps and robustness, with an interval from resampling whole sites, because one site's queries fail together.
"""

import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import StatisticsError, correlation, mean, quantiles

import wrapsmith
from bench.corpus import attempt, load, name_of, on_all_cores, paths
from bench.corpus_answers import percent, right_fields
from bench.drift.robustness_plot import plot
from bench.report import print_table
from wrapsmith.xpath.syntax import split_steps

NEEDS_CORPUS = True
METHODS = ("absolute", "anchored", "robust")
PLOT = Path(__file__).parents[2] / "docs" / "robustness.svg"
RESAMPLES = 1000


@dataclass(frozen=True)
class Query:
    xpath: dict[str, str]
    """By each method that could learn it."""
    right: dict[str, dict[int, bool]]
    """By method, and by each later page that has an answer."""

    def robustness(self, method: str, pages: set[int] | None = None) -> float | None:
        marks = [right for page, right in self.right[method].items() if pages is None or page in pages]
        return mean(marks) if marks else None


@dataclass(frozen=True)
class Site:
    name: str
    same_layout: set[int]
    redesigned: set[int]
    queries: list[Query]


def run(corpus):
    sites = [site for site in on_all_cores(_site, paths(corpus / "drift")) if site.queries]
    if not sites:
        print(f"Skipped: {corpus} has no `drift` cases.\n")
        return
    groups = {
        "all": [(site, site.same_layout | site.redesigned) for site in sites],
        "same layout": [(site, site.same_layout) for site in sites],
        "redesign": [(site, site.redesigned) for site in sites],
        "one URL over time": [(s, s.same_layout | s.redesigned) for s in sites if s.name.startswith("series-")],
    }
    rows = [
        [name, sum(bool(p) for _, p in group), sum(len(p) for _, p in group), *(_overall(group, m) for m in METHODS)]
        for name, group in groups.items()
    ]
    print_table(["later pages", "sites", "pages", *METHODS], rows, title="Robustness, %")

    queries = [query for site in sites for query in site.queries]
    rows = [[method, *_against_absolute(queries, method)] for method in METHODS[1:]]
    header = ["method", "more robust", "as robust", "less robust", "the same XPath"]
    print_table(header, rows, title=f"The {len(queries)} queries, each against its absolute path")

    rows = [[method, *_effect_of_length(sites, method)] for method in METHODS[:2]]
    header = ["method", "queries", "rank correlation", "95% interval", "differs from 0"]
    print_table(header, rows, title="A path's number of steps against its robustness")

    ordered = sorted(tuple(query.robustness(method) for method in METHODS) for query in queries)
    caption = f"{len(queries)} queries on {len(sites)} sites, sorted by the robustness of the absolute path"
    PLOT.write_text(plot(dict(zip(METHODS, zip(*ordered, strict=True), strict=True)), caption), encoding="utf-8")
    print(f"The plot is in docs/{PLOT.name}.\n")


def _site(path: Path) -> Site:
    case = load(path)
    later = range(1, len(case.sources))
    queries = {name: Query({}, {method: {} for method in METHODS}) for name in case.answers[0][0]}
    for method in METHODS:
        try:
            wrapper = wrapsmith.learn(case.pages[0], case.examples(), method=method)
        except wrapsmith.WrapsmithError:
            wrapper = None
        for name, field in wrapper.spec.fields.items() if wrapper else ():
            queries[name].xpath[method] = field.xpath + (field.json or "")
        for number in later:
            page, answer = case.pages[number], case.answers[number][0]
            report = wrapper and attempt(f"{case.name}, {method}", wrapper.check, page)
            right = right_fields(report.records[0], answer, page) if report else []
            for name in answer.keys() & queries.keys():
                queries[name].right[method][number] = name in right
    redesigned = {number for number in later if case.redesigned[number]}
    judged = [query for query in queries.values() if query.right[METHODS[0]]]
    return Site(name_of(path), set(later) - redesigned, redesigned, judged)


def _overall(group: list[tuple[Site, set[int]]], method: str) -> str:
    weighted = []
    for site, pages in group:
        if shares := [share for query in site.queries if (share := query.robustness(method, pages)) is not None]:
            weighted += [mean(shares)] * len(pages)
    return percent(weighted)


def _against_absolute(queries: list[Query], method: str) -> list[int]:
    gains = [query.robustness(method) - query.robustness("absolute") for query in queries]
    same = sum(method in query.xpath and query.xpath[method] == query.xpath.get("absolute") for query in queries)
    return [sum(gain > 0 for gain in gains), gains.count(0), sum(gain < 0 for gain in gains), same]


def _effect_of_length(sites: list[Site], method: str) -> list[object]:
    points = [
        [
            (sum(map(bool, split_steps(q.xpath[method]))), q.robustness(method))
            for q in site.queries
            if method in q.xpath
        ]
        for site in sites
    ]
    count, chance = sum(map(len, points)), random.Random(0)
    try:
        estimate = _spearman(points)
        resampled = [_spearman(chance.choices(points, k=len(points))) for _ in range(RESAMPLES)]
    except StatisticsError:
        return [count, "–", "too few sites", "–"]
    low, *_, high = quantiles(resampled, n=40)
    return [count, f"{estimate:.2f}", f"{low:.2f} to {high:.2f}", "no" if low <= 0 <= high else "yes"]


def _spearman(sites: list[list[tuple[int, float]]]) -> float:
    points = [point for site in sites for point in site]
    return correlation(_ranks([steps for steps, _ in points]), _ranks([share for _, share in points]))


def _ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    rank, below = {}, 0
    for value, count in sorted(Counter(values).items()):
        rank[value] = below + (count + 1) / 2
        below += count
    return [rank[value] for value in values]
