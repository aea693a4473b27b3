"""Running on the whole site, whichever of its pages are open."""

import csv
import io
import shlex
import threading
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from studio.untidy import FLATS, lettings

from wrapsmith import WrapsmithError, load
from wrapsmith.sinks.format import FORMATS
from wrapsmith.sources.chromium import installed_browser
from wrapsmith.studio.signing_in import SignIn
from wrapsmith.studio.site_runs import SiteRuns

TITLES = [flat["title"] for flat in FLATS]
WRAPPER = """format = 1
next_page = "//a[.='Next']/@href"
records.xpath = "//li[p and not(contains(@class, 'sponsored'))]"
fields.title.xpath = "h3"
fields.link.xpath = "h3/a/@href"
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "flats.toml").write_text(WRAPPER)
    return lettings(tmp_path / "site")


def finished(driver, urls=None):
    runs = SiteRuns(driver.workspace, delay=0)
    runs.start("flats.toml", urls or runs.plan()["starts"], replace=False)
    runs.run.thread.join()
    return runs.run


def titles(run):
    return [row["title"] for row in csv.DictReader(io.StringIO(run.export("csv")[0].decode("utf-8-sig")))]


@pytest.mark.parametrize("pages", [["list-2"], ["list-3"], ["index", "list-2", "list-1"], ["list-3", "list-1"]])
def test_a_run_starts_at_the_first_page_of_the_list(driver, folder, serve, pages):
    site = serve(folder)
    run = finished(driver(*(f"{site}/{page}.html" for page in pages), output=Path("flats.toml")))
    assert (titles(run), run.progress()["warnings"]) == (TITLES, [])


UNPAGED = WRAPPER.replace("next_page", "# next_page")
CURSORS = ["zebra", "yak", "gnu"]


class Cursors(BaseHTTPRequestHandler):
    """A list with no way back. Under /token it has no page without a cursor."""

    def do_GET(self):
        address = urlsplit(self.path)
        cursor = parse_qs(address.query).get("from", CURSORS[:1] * (address.path == "/list"))
        if not cursor:
            return self.send_error(404)
        number = CURSORS.index(cursor[0])
        items = "".join(f"<li><h3><a href=x>{title}</a></h3><p>To let" for title in TITLES[6 * number :][:6])
        onward = "".join(f"<a href='?from={each}&sort=name'>Next</a>" for each in CURSORS[number + 1 :][:1])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        return self.wfile.write(f"<ul>{items}</ul><nav>{onward}</nav></html>".encode())

    def log_message(self, format, *arguments):
        pass


@pytest.mark.parametrize("query", ["sort=name", *(f"sort=name&from={each}" for each in CURSORS)])
def test_a_list_that_is_paged_by_a_cursor_is_run_from_its_start(driver, folder, serve, query):
    run = finished(driver(f"{serve(Cursors)}/list?{query}", output=Path("flats.toml")))
    assert (titles(run), run.progress()["warnings"]) == (TITLES, [])


@pytest.mark.parametrize("is_numbered", [True, False])
def test_a_wrapper_from_the_last_page_gets_its_link_from_the_first(driver, folder, serve, is_numbered):
    Path("flats.toml").write_text(UNPAGED)
    last = f"{serve(folder)}/list-3.html" if is_numbered else f"{serve(Cursors)}/list?from=gnu&sort=name"
    driver = driver(last, output=Path("flats.toml"))
    run = finished(driver)
    assert (titles(run), run.progress()["warnings"], driver.workspace.is_unsaved) == (TITLES, [], False)
    assert load("flats.toml").spec.next_page


def test_a_run_that_may_lack_pages_says_so_at_its_end(driver, folder, serve):
    [warning] = finished(driver(f"{serve(Cursors)}/token?from=yak", output=Path("flats.toml"))).progress()["warnings"]
    assert "may begin before" in warning
    Path("flats-job.toml").unlink()
    Path("flats.toml").write_text(UNPAGED)
    [warning] = finished(driver(f"{serve(folder)}/list-1.html", output=Path("flats.toml"))).progress()["warnings"]
    assert "No link to a next page" in warning


def test_two_lists_are_both_run_and_one_that_is_missed_is_named(driver, folder, serve):
    (folder / "other.html").write_text("<ul><li><h3><a href=x>Barge</a></h3><p>Afloat</ul></html>")
    site = serve(folder)
    driver = driver(f"{site}/list-1.html", f"{site}/other.html", output=Path("flats.toml"))
    assert sorted(titles(finished(driver))) == sorted([*TITLES, "Barge"])
    [warning] = finished(driver, [f"{site}/list-1.html"]).progress()["warnings"]
    assert "other.html" in warning


def test_a_redirect_to_another_host_and_a_password_are_kept_up_but_the_job_holds_no_secret(driver, folder, serve):
    class Guarded(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/moved":
                self.send_response(302)
                self.send_header("Location", f"{elsewhere}/list-1.html")
                return self.end_headers()
            return super().do_GET() if self.headers["Authorization"] or "robots" in self.path else self.send_error(401)

        def log_message(self, format, *arguments):
            pass

    elsewhere, site = serve(folder), serve(type("Site", (Guarded,), {"__init__": _in(Guarded, folder)}))
    assert titles(finished(driver(f"{site}/moved", output=Path("flats.toml")))) == TITLES
    Path("flats-job.toml").unlink()
    guarded = driver(f"{site.replace('//', '//ann:hush@')}/list-1.html", output=Path("flats.toml"))
    guarded.do("fetch", url=guarded.view["nextPage"])
    assert titles(finished(guarded)) == TITLES
    assert not [file for file in Path().rglob("*") if file.is_file() and b"hush" in file.read_bytes()]


def _in(handler, folder):
    return lambda self, *arguments: handler.__init__(self, *arguments, directory=folder)


def test_robots_txt_is_told_of_while_teaching(driver, folder, serve):
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /list")
    assert "robots.txt forbids it" in driver(f"{serve(folder)}/list-1.html").view["sheets"][0]["warning"]


def test_a_stopped_run_keeps_its_rows_and_says_that_they_are_not_all(driver, folder, serve):
    reached, released = threading.Event(), threading.Event()

    class Slow(SimpleHTTPRequestHandler):
        def do_GET(self):
            if "list-3" in self.path:
                reached.set()
                released.wait(60)
            super().do_GET()

        def log_message(self, format, *arguments):
            pass

    site = serve(type("Site", (Slow,), {"__init__": _in(Slow, folder)}))
    runs = SiteRuns(driver(f"{site}/list-1.html", output=Path("flats.toml")).workspace, delay=0)
    runs.start("flats.toml", [f"{site}/list-1.html"], replace=False)
    assert reached.wait(60)
    with pytest.raises(WrapsmithError, match="under way"):
        runs.start("flats.toml", [site], replace=False)
    runs.run.stop()
    progress = runs.run.progress()
    released.set()
    runs.run.thread.join()
    assert (progress["isRunning"], "stopped" in progress["warnings"][0]) == (False, True)
    assert titles(runs.run) in (TITLES[:6], TITLES[:12])


def test_pages_that_were_added_in_the_window_get_a_command_that_works_and_any_format(driver, folder, run):
    driver = driver(output=Path("flats.toml"))
    for number in (1, 2):
        content = (folder / f"list-{number}.html").read_bytes()
        driver.workspace.add_page(driver.workspace.loader.uploaded("list.html", content, ""))
    done = finished(driver)
    assert run(*shlex.split(done.progress()["command"])[1:]).returncode == 0
    assert (Path("flats-rows.csv").read_bytes(), titles(done)) == (done.export("csv")[0], TITLES[:12])
    assert all(map(len, (done.export(name)[0] for name in FORMATS)))


def test_a_followed_link_survives_a_new_name_and_is_run_by_the_saved_job(driver, folder, serve, run):
    driver = driver(f"{serve(folder)}/list-1.html", output=Path("flats.toml"))
    driver.do("follow", field=["link"], row=1)
    driver.click("h1")
    assert list(driver.rows()[0]) != ["title"]
    with pytest.raises(WrapsmithError, match="has Title already"):
        driver.do("rename", field=list(driver.rows()[0]), name="Title")
    driver.turn_to(0)
    driver.do("rename", field=["link"], name="page")
    assert [(each["link"], list(each["rows"])) for each in driver.view["joined"]] == [("page", [1])]
    with pytest.raises(WrapsmithError, match="Close them first"):
        driver.do("delete", field=["page"])
    driver.do("fetch", url=driver.view["sheets"][0]["name"] + "#top")
    assert len(driver.view["sheets"]) == 2
    done = finished(driver)
    assert run(*shlex.split(done.progress()["command"])[1:]).returncode == 0
    again = csv.DictReader(Path("flats-rows.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [list(row.values())[:3:2] for row in again] == [[title, title] for title in TITLES]


def test_signing_in_keeps_the_cookies_privately_and_fetches_with_them(driver, serve, monkeypatch):
    class Members(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Set-Cookie", "member=yes")
            self.end_headers()
            self.wfile.write(b"<h1>Dune</h1>" if self.headers["Cookie"] else b"<h1>Sign in</h1>")
            if self.path == "/door":
                signing_in.done.set()

        def log_message(self, format, *arguments):
            pass

    monkeypatch.setenv("WRAPSMITH_BROWSER", installed_browser())
    driver = driver(site := serve(Members))
    assert driver.view["wall"]
    signing_in = SignIn(driver.workspace.loader)
    assert signing_in.wait(f"{site}/door").stat().st_mode & 0o077 == 0
    driver.view = driver.workspace.refetch(None, render=False)
    driver.click("h1")
    assert driver.rows() == [{"title": "Dune"}]
