"""`suggest` on a long list against one a tenth as long, and its tables' size on the sealed sites of a corpus."""

import time
from functools import partial
from statistics import median

import wrapsmith
from bench.corpus import load, paths
from bench.performance.scaling import compared, page_of
from bench.report import print_table
from training.sites import is_sealed

NEEDS_CORPUS = False
COUNT = 10_000
SHAPES = (
    "one element a record",
    "siblings: dt and dd",
    "siblings: paired rows",
    "siblings: flat headings",
    "grid with spans",
    "several values",
    "embedded JSON",
)


def run(corpus):
    header = ["shape", f"{COUNT // 10:,} records, s", f"{COUNT:,} records, s", "× a tenth", "every value found"]
    print_table(header, list(map(_row, SHAPES)), title="CPU time, with parsing")
    if corpus:
        sites = [_of_page(*load(path).sources[0]) for path in paths(corpus / "list") if is_sealed(path)]
        seconds, columns, suspects = zip(*sites, strict=True)
        row = [len(sites), f"{median(seconds):.2f}", f"{max(seconds):.1f}", median(columns), sum(suspects)]
        print_table(["sites", "median, s", "slowest, s", "median columns", "suspect on their own page"], [row])


def _row(shape):
    lists = [page_of(shape, COUNT // 10), page_of(shape, COUNT)]
    (few, many), found = compared([partial(wrapsmith.suggest, html) for html, _ in lists], 1)
    is_right = all(each and _has_all(each[0], *listing) for each, listing in zip(found, lists, strict=True))
    return [shape, f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}", "yes" if is_right else "no"]


def _has_all(wrapper, html, records):
    rows = wrapper.check(html).records
    columns = [[row[name] for row in rows] for name in wrapper.spec.fields]
    return all([record[name] for record in records] in columns for name in records[0])


def _of_page(html, url):
    started = time.process_time()
    wrappers = wrapsmith.suggest(page := wrapsmith.Page(html, url))
    seconds = time.process_time() - started
    is_suspect = any(wrapper.check(page).status == "suspect" for wrapper in wrappers)
    return seconds, len(wrappers[0].spec.fields) if wrappers else 0, is_suspect
