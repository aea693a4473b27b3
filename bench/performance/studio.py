"""The studio in Chromium: the time from a click on the page to the painted table.

Each list is taught as a person would: a value in two records, then the first record's other values. The pages' own
styles and images are off, and the browser may reach nothing but the studio.
"""

import re
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench.corpus import Case, cases
from bench.report import print_table
from wrapsmith import Page, WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.sources.chromium import installed_browser
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import Table
from wrapsmith.studio.web.server import Server
from wrapsmith.studio.workspace import Workspace

NEEDS_CORPUS = True
LONG_LIST = 5000

IS_IDLE = "body[aria-busy=false]:not(:has([aria-busy=true]))"
POINT_AT = """(number) => {
    const frame = document.getElementById("frame");
    const element = frame.contentDocument.querySelector(`[data-ws="${number}"]`);
    if (!element) return null;
    element.scrollIntoView({ block: "center", inline: "center" });
    const range = frame.contentDocument.createRange();
    range.selectNodeContents([...element.childNodes].find((node) => node.data?.trim()) ?? element);
    const [rect, origin] = [[...range.getClientRects()].find((each) => each.width), frame.getBoundingClientRect()];
    const [x, y] = rect ? [rect.left + Math.min(rect.width / 2, 20), rect.top + rect.height / 2] : [-1, -1];
    if (!element.contains(frame.contentDocument.elementFromPoint(x, y))) return null;
    window.timing = new Promise((resolve) => frame.contentWindow.addEventListener("click", () => {
        const start = performance.now();
        const afterPaint = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        const watcher = new MutationObserver(() => {
            if (document.body.ariaBusy === "false") afterPaint(watcher.disconnect());
        });
        watcher.observe(document.body, { attributeFilter: ["aria-busy"] });
    }, { capture: true, once: true }));
    return [origin.left + x, origin.top + y];
}"""


def places(case: Case) -> list[int]:
    """The elements to click: those that hold the first page's answers as their whole text."""
    try:
        lines = Table(case.learn(), OpenPage(1, case.pages[0])).lines[:2]
    except WrapsmithError:
        return []
    rows = [
        {path: c.picks[0].node for path, c in line.cells.items() if c.picks and is_text(c.picks[0])} for line in lines
    ]
    lead = next((path for path in rows[0] if rows[-1].get(path, rows[0][path]) != rows[0][path]), None)
    return list(dict.fromkeys([rows[0][lead], rows[1][lead], *rows[0].values()])) if lead else []


def is_text(pick: Pick) -> bool:
    return pick.attribute is None and pick.text is None


def timed_clicks(browser: Browser, page: Page, nodes: list[int]) -> Iterator[float]:
    """Milliseconds for each click that taught something."""
    workspace = Workspace(State((OpenPage(1, page),)), None, PageLoader(), plain=True)
    with Server(workspace).in_background() as server, closing(browser.new_context()) as context:
        context.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
        window = context.new_page()
        window.goto(server.address)
        window.wait_for_selector(IS_IDLE)
        for node in nodes:
            if point := window.evaluate(POINT_AT, node):
                version = workspace.version
                window.mouse.click(*point)
                milliseconds = window.evaluate("timing")
                if workspace.version > version:
                    yield milliseconds


def long_list() -> tuple[Page, list[int]]:
    row = "<tr><td class=name>Part {0}<td class=sku>K-{1}<td class=price>£{2}.50<td class=stock>{3} left"
    page = Page(f"<table>{''.join(row.format(n, n * 7, n % 90, n % 13) for n in range(LONG_LIST))}</table>")
    cells = [number for number, element in enumerate(page.elements) if element.tag == "td"]
    return page, [cells[0], cells[4], *cells[1:4]]


def summary(name: str, lists: list[list[float]]) -> list[object]:
    times = sorted(time for each in lists for time in each)
    figures = statistics.median(times), times[int(0.9 * len(times))], times[-1]
    return [name, sum(map(bool, lists)), len(times), *(f"{figure:,.0f} ms" for figure in figures)]


def run(corpus: Path) -> None:
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=installed_browser())) as browser,
    ):
        real = [list(timed_clicks(browser, case.pages[0], places(case))) for case in cases(corpus / "list")]
        long = list(timed_clicks(browser, *long_list()))
    rows = [summary(f"The corpus's {len(real)} lists", real), summary(f"A table of {LONG_LIST:,} rows", [long])]
    print_table(["Pages", "Taught", "Clicks", "Median", "90th percentile", "Slowest"], rows)
