"""The studio in Chromium: the time from a click on the page to the painted table.

Each list is taught as a person would: a value in two records, then the first record's other values. The pages' own
styles and images are off, so the browser loads nothing but the studio. Only every nth list is taken if EVERY=n is
set. With AGAINST set to another release's `wrapsmith` program, both are given each list in turn.
"""

import os
import statistics
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Browser, sync_playwright

from bench.corpus import Case, load, paths
from bench.report import print_table
from wrapsmith import Page, WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.sources.chromium import installed_browser
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import Table
from wrapsmith.studio.storage.files import portable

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


@contextmanager
def serving(program: str) -> Iterator[httpx.Client]:
    command = [program, "studio", "--plain", "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process,
    ):
        try:
            with httpx.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=None) as client:
                yield client
        finally:
            process.terminate()


def timed_clicks(browser: Browser, studio: httpx.Client, page: Page, nodes: list[int]) -> dict[int, float]:
    """By element, the milliseconds of each click that taught something."""

    def view() -> dict:
        return studio.post("api/view", json={}).json()

    def act(**action: object) -> None:
        now = view()
        studio.post("api/act", json={"sheet": now["sheet"], "version": now["version"], "action": action})

    times = {}
    studio.post("api/upload", params={"name": "list.html", "url": page.url or ""}, content=portable(page))
    if view()["fields"]:
        act(do="suggest", number=None)
    with closing(browser.new_context()) as context:
        window = context.new_page()
        window.goto(str(studio.base_url))
        window.wait_for_selector(IS_IDLE, timeout=0)
        for node in nodes:
            if point := window.evaluate(POINT_AT, node):
                version = view()["version"]
                window.mouse.click(*point)
                milliseconds = window.evaluate("timing")
                if (now := view())["version"] > version:
                    times[node] = milliseconds
                if now.get("proposal"):
                    window.get_by_role("button", name="Change them too").click()
                    window.wait_for_selector(IS_IDLE)
    while view()["canUndo"]:
        act(do="undo")
    return times


def long_list() -> tuple[Page, list[int]]:
    row = "<tr><td class=name>Part {0}<td class=sku>K-{1}<td class=price>£{2}.50<td class=stock>{3} left"
    page = Page(f"<table>{''.join(row.format(n, n * 7, n % 90, n % 13) for n in range(LONG_LIST))}</table>")
    cells = [number for number, element in enumerate(page.elements) if element.tag == "td"]
    return page, [cells[0], cells[4], *cells[1:4]]


def summary(name: str, program: str, lists: list[list[float]]) -> list[object]:
    times = sorted(time for each in lists for time in each)
    figures = statistics.median(times), times[int(0.9 * len(times))], times[-1]
    return [name, program, sum(map(bool, lists)), len(times), *(f"{figure:,.0f} ms" for figure in figures)]


def run(corpus: Path) -> None:
    programs = {"This release": str(Path(sysconfig.get_path("scripts"), "wrapsmith"))}
    programs |= {"The other": os.environ["AGAINST"]} if os.environ.get("AGAINST") else {}
    sites = paths(corpus / "list")[:: int(os.environ.get("EVERY", "1"))]
    rows = []
    with sync_playwright() as playwright, ExitStack() as stack:
        browser = stack.enter_context(closing(playwright.chromium.launch(executable_path=installed_browser())))
        studios = {name: stack.enter_context(serving(program)) for name, program in programs.items()}
        real = ((case.pages[0], places(case)) for case in map(load, sites))
        for title, lists in ((f"{len(sites)} lists", real), (f"A table of {LONG_LIST:,} rows", [long_list()])):
            timed = [{name: timed_clicks(browser, each, *one) for name, each in studios.items()} for one in lists]
            for name in studios:
                shared = [[own[name][n] for n in own[name] if all(n in each for each in own.values())] for own in timed]
                rows.append(summary(title, name, shared))
    print_table(["Pages", "Studio", "Taught", "Clicks", "Median", "90th percentile", "Slowest"], rows)
