"""The studio as a person meets it, in a browser, and as its window does, through actions."""

from contextlib import ExitStack

import msgspec
import pytest

from wrapsmith.sources.options import FetchOptions
from wrapsmith.studio.model.actions import Action
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.web.server import Server
from wrapsmith.studio.workspace import Workspace

# Playwright's own waiting polls, and so loses up to half a second each time.
SETTLED = """new Promise((resolve, reject) => {
    const check = () => document.querySelector("body[aria-busy=false]:not(:has([aria-busy=true]))") && resolve();
    new MutationObserver(check).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
    setTimeout(() => reject(new Error("The studio stayed busy.")), 60000);
    check();
})"""


class Window:
    """A browser window on the studio. Each gesture waits for the studio's answer."""

    def __init__(self, page, address):
        self.errors, self.page = [], page
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(address)
        self.copy = self.page.frame_locator("#frame")
        self.settle()

    def settle(self):
        self.page.evaluate(SETTLED)

    def click(self, selector, nth=0):
        """Click something on the page that is being taught."""
        self.copy.locator(selector).nth(nth).click()
        self.settle()

    def click_at(self, selector, nth=0):
        """Click where it shows, whatever the page has laid over it."""
        box = self.copy.locator(selector).nth(nth).bounding_box()
        self.page.mouse.click(box["x"] + 8, box["y"] + box["height"] / 2)
        self.settle()

    def drag_over(self, selector, text, nth=0):
        element = self.copy.locator(selector).nth(nth)
        element.scroll_into_view_if_needed()
        left, right, y = element.evaluate(
            """(element, text) => {
                const [range, start] = [new Range(), element.firstChild.data.indexOf(text)];
                range.setStart(element.firstChild, start);
                range.setEnd(element.firstChild, start + text.length);
                const [part, whole] = [range, element].map((each) => each.getBoundingClientRect());
                return [part.left - whole.left, part.right - whole.left, part.top - whole.top + part.height / 2];
            }""",
            text,
        )
        # Playwright's own drag waits for a timer in each frame, and none runs where scripts are off.
        box, devtools = element.bounding_box(), self.page.context.new_cdp_session(self.page)
        for type, x in (("mousePressed", left + 1), ("mouseMoved", right - 1), ("mouseReleased", right - 1)):
            event = {"type": type, "x": box["x"] + x, "y": box["y"] + y, "button": "left", "clickCount": 1}
            devtools.send("Input.dispatchMouseEvent", event)
        self.settle()

    def press(self, name, within=None):
        area = self.page.get_by_role("region", name=within, exact=True) if within else self.page
        area.get_by_role("button", name=name).first.click()
        self.settle()

    def key(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type_in(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.key("Enter")

    def choose(self, label, value):
        self.page.get_by_role("combobox", name=label).locator(f"option[value='{value}']").wait_for(state="attached")
        self.page.get_by_role("combobox", name=label).select_option(value)
        self.settle()

    def cell(self, row, name):
        column = list(self.table()).index(name)
        return self.page.locator(f"[role=row][aria-rowindex='{row + 2}'] [role=gridcell]").nth(column)

    def table(self):
        """By field, the texts of the cells on screen."""
        rows = self.page.locator("[role=row]").evaluate_all(
            "rows => rows.map(row => [...row.querySelectorAll('.clipped')].map(cell => "
            "[...cell.childNodes].map(node => node.textContent).join('|')))"
        )
        return {name: list(values) for name, *values in zip(*rows, strict=True)}


class Driver:
    """Sends a workspace the actions that its window would."""

    def __init__(self, workspace):
        self.workspace, self.view = workspace, workspace.view(None)

    def do(self, do, **details):
        """It agrees to any change of other rows."""
        self.ask(do, **details)
        if self.view["proposal"]:
            self.ask("confirm", take="all")

    def ask(self, do, **details):
        self.view = self.workspace.act(self.view["sheet"], msgspec.convert({"do": do, **details}, Action))

    def node(self, selector, nth=0):
        sheet = self.workspace.project.tab(self.view["sheet"])
        return sheet.numbers[sheet.page.document.select(selector)[nth]]

    def click(self, selector, nth=0, text=None, **details):
        self.do("show", value={"node": self.node(selector, nth), "text": text}, **details)

    def turn_to(self, number):
        self.view = self.workspace.view(self.view["sheets"][number]["id"])

    def rows(self):
        state = self.workspace.project.state_of(self.view["sheet"])
        return state.wrapper.check(state.tab(self.view["sheet"]).page).records

    def column(self, name):
        return [row[name] for row in self.rows()]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """`start(page, ...)` makes a workspace in a scratch folder. A page is a path, a URL or HTML."""
    monkeypatch.chdir(tmp_path)

    def located(page, number):
        if "<" not in str(page):
            return str(page)
        (tmp_path / f"page-{number}.html").write_text(f"<!DOCTYPE html><meta charset=utf-8>{page}", encoding="utf-8")
        return f"page-{number}.html"

    def start(*pages, output=None, plain=False, suggests=False, render=False):
        return Workspace.start(
            [located(page, n) for n, page in enumerate(pages, 1)],
            output,
            PageLoader(options=FetchOptions(render=render)),
            plain=plain,
            suggests=suggests,
        )

    return start


@pytest.fixture
def driver(start):
    return lambda *pages, **options: Driver(start(*pages, **options))


@pytest.fixture
def address(start):
    """`address(page, ...)` serves a studio."""
    with ExitStack() as servers:
        yield (
            lambda *pages, **options: (
                servers.enter_context(Server(start(*pages, **options), delay=0).in_background()).address
            )
        )


@pytest.fixture(scope="session")
def tab(chromium):
    """One for all tests, since a new one takes a second. Each studio has its own port, and so its own storage."""
    return chromium.new_context(viewport={"width": 1360, "height": 860}).new_page()  # it closes with the browser


@pytest.fixture
def studio(tab, address):
    """`studio(page, ...)` serves a studio and opens a `Window` on it. An error in its scripts fails the test."""
    windows = []

    def studio(*pages, **options):
        windows.append(Window(tab, address(*pages, **options)))
        return windows[-1]

    yield studio
    assert [error for window in windows for error in window.errors] == []
