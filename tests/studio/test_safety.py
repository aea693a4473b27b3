"""Strangers' pages, strangers' requests, and the person's files."""

import signal
import socket
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from wrapsmith import WrapsmithError

MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = """<head><meta http-equiv=refresh content="0;url={site}/refresh"><base target=_top>
<link rel=prefetch href={site}/prefetch><link rel=stylesheet href={site}/style.css>
<script src={site}/script></script><script>top.hacked = 1</script>
<body onload="top.hacked = 1"><img name=querySelectorAll src={site}/image onerror="top.hacked = 1">
<iframe src={site}/frame></iframe><iframe srcdoc="<script>top.hacked = 1</script>"></iframe>
<object data={site}/object></object><embed src={site}/embed><video src={site}/video autoplay></video>
<svg onload="top.hacked = 1"><script>top.hacked = 1</script>
<style><a title="</style><script>top.hacked=1</script>"></style></svg>
<h1 data-ws=0 onclick="top.hacked = 1">&lt;img src=x onerror=alert(1)&gt;</h1>
<p><a id=away href={site}/link ping={site}/ping target=_top>Away</a>
<p><a id=script href="javascript:top.hacked = 1">Script</a>
<form action={site}/form><input name=closest><button formaction={site}/button>Send</button></form>"""


@pytest.fixture
def site(serve):
    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            Site.asked.add(self.path)
            Site.referrers.add(self.headers["Referer"])
            self.send_response(200)
            self.send_header("Content-Type", "image/png")
            self.end_headers()

        do_POST = do_GET

        def log_message(self, format, *arguments):
            pass

    Site.asked, Site.referrers, Site.url = set(), set(), serve(Site)
    return Site


@pytest.mark.parametrize(("plain", "loaded"), [(False, {"/style.css", "/image"}), (True, set())])
def test_a_hostile_page_does_nothing_and_its_text_stays_text(studio, site, plain, loaded):
    window = studio(HOSTILE.format(site=site.url), plain=plain)
    addresses = [frame.url for frame in window.page.frames]
    window.page.once("dialog", lambda dialog: window.errors.append(dialog.message))
    for selector in ("h1", "#away", "#script", "button"):
        window.click(selector)
    window.copy.locator("#away").click(button="middle")
    window.type_in("Name of title", MARKUP)
    assert window.table()[MARKUP] == [MARKUP]
    assert ["Send"] in window.table().values()
    assert window.page.evaluate("window.hacked") is None
    assert window.page.locator("img").count() == 1  # the logo
    assert [frame.url for frame in window.page.frames] == addresses
    assert len(window.page.context.pages) == 1
    assert site.asked == loaded
    assert site.referrers <= {None}
    token = urlsplit(window.page.url).path.strip("/")
    assert token not in window.page.frames[1].content() + window.page.frames[1].url


def test_styles_and_images_are_switched_on_in_the_window(studio, site):
    window = studio(f"<img src={site.url}/image><h1>Dune</h1>", plain=True)
    assert site.asked == set()
    with window.page.expect_response(f"{site.url}/image"):
        window.page.get_by_label("Styles and images").click()
    assert site.asked == {"/image"}


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, follow_redirects=True) as client:
        yield client


def test_a_request_needs_the_token_and_the_studios_own_host_and_origin(address, client):
    url = address("<h1>Dune</h1>")
    root, view = url.rsplit("/", 2)[0], f"{url}api/view"
    assert client.post(view, json={}, headers={"origin": root}).json()["sheets"][0]["name"] == "page-1.html"
    for other in (f"{root}/", f"{root}/api/view", f"{root}/{'0' * 32}/", f"{root}/é/"):
        assert client.get(other).status_code == 403
    for headers in ({"host": "shop.example"}, {"origin": "https://shop.example"}, {"origin": "null"}):
        assert client.post(view, json={}, headers=headers).status_code == 403
    pages = str(client.get(f"{url}pages/1").url).removesuffix("1")
    assert client.post(f"{pages}api/view", json={}).status_code == 404


def test_only_the_styles_and_images_that_a_saved_page_names_are_read(address, client, tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    for name in ("deep.png", "unnamed.png", "secret.txt", "../outside.png"):
        (folder / name).write_text("content")
    (folder / "style.css").write_text("p { background: url('deep.png?v=2') }")
    (folder / "linked.png").symlink_to(folder / "secret.txt")
    images = "".join(f"<img src={name}>" for name in ("secret.txt", "../outside.png", "linked.png", "a%00.png"))
    (folder / "page.html").write_text(f"<link rel=stylesheet href=style.css>{images}")
    url = address("page.html")
    copy = client.get(f"{url}pages/1").url
    names = ["style.css", "deep.png", "unnamed.png", "secret.txt", "..%2Foutside.png", "linked.png", "a%00.png"]
    assert [name for name in names if client.get(f"{copy}/{name}").is_success] == ["style.css", "deep.png"]
    assert client.get(f"{url}..%2Froutes.py").status_code == 404
    for location in ("secret.txt", (folder / "secret.txt").as_uri()):
        answer = client.post(f"{url}api/act", json={"version": 0, "action": {"do": "fetch", "url": location}})
        assert "starts with https://" in answer.json()["error"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("act", b"{", "truncated"),
        ("act", b'{"version": 0, "action": {"do": "fly"}}', "fly"),
        ("act", b'{"version": 7, "action": {"do": "undo"}}', "another window"),
        ("act", b'{"version": 0, "sheet": 1, "action": {"do": "show", "value": {"node": 99}}}', "no element 99"),
        ("view", b" " * (2 << 20), "limit"),
        ("save", b'{"path": "books.toml"}', "no fields yet"),
        ("upload?name=empty.html", b"", "it is empty"),
        ("upload?name=books.toml", b"format = ", "not valid TOML"),
    ],
    ids=range(8),
)
def test_bad_input_gets_a_message(address, client, name, content, message):
    answer = client.post(f"{address('<h1>Dune</h1>')}api/{name}", content=content)
    assert answer.status_code == 400
    assert message in answer.json()["error"]


def test_saving_never_replaces_a_file_unasked(driver):
    driver = driver("<h1>Dune</h1>")
    driver.click("h1")
    Path("old.toml").write_text("mine")
    refusals = {
        "page-1.html": "ends in .toml",
        "no/books.toml": "no folder",
        "old.toml": "already exists",
        "a\0.toml": "printable",
    }
    for name, message in refusals.items():
        with pytest.raises(WrapsmithError, match=message):
            driver.workspace.save(name, None, replace=False)
    assert Path("old.toml").read_text() == "mine"
    assert not driver.workspace.save("old.toml", None, replace=True)["isUnsaved"]
    driver.workspace.save("old.toml", None, replace=False)
    Path("old.toml").write_text("edited meanwhile")
    with pytest.raises(WrapsmithError, match="changed by something else"):
        driver.workspace.save("old.toml", None, replace=False)


def test_the_command_prints_its_address_opens_the_browser_and_stops_quietly(environment, examples, client):
    command = ["wrapsmith", "studio", examples / "shop/page-1.html"]
    env = environment | {"BROWSER": "echo opened %s"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert urlsplit(url).hostname == "127.0.0.1"
            assert process.stdout.readline() == f"opened {url}\n"
            assert "wrapsmith studio" in client.get(url).text
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0


def test_the_command_says_why_it_cannot_start(run, tmp_path):
    (tmp_path / "bad.toml").write_text("title = 1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "Cannot listen": ["--port", taken.getsockname()[1]],
            "Cannot read": ["none.html"],
            "format = 1": ["-o", "bad.toml"],
        }
        for message, arguments in cases.items():
            result = run("studio", "--no-browser", *arguments)
            assert (result.returncode, message in result.stderr) == (2, True), result.stderr
