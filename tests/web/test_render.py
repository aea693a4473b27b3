import pytest

from wrapsmith import WrapsmithError
from wrapsmith.sources import tab
from wrapsmith.sources.client import Client
from wrapsmith.sources.hosts import Hosts
from wrapsmith.sources.http import Request
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.session import session_of

BUILT = """<ul></ul><img src="/cover.png"><script src="{other}/library.js"></script><script>
fetch("/away", {{mode: "no-cors"}}).finally(() => fetch("/titles").then(answer => answer.text()).then(title =>
    setTimeout(() => document.querySelector("ul").innerHTML = `<li><a href="/${{title}}">${{title}}</a>`, 100)))
</script>"""


def test_a_wrapper_that_needs_a_browser_gets_one(crawl, site, tmp_path):
    other = site({"/library.js": "", "/landing": ""})
    web = site(
        {
            "/": "<script>location = '/list'</script>",
            "/list": (200, {"Set-Cookie": "visit=1"}, BUILT.format(other=other.url)),
            "/away": (302, {"Location": f"{other.url}/landing"}, ""),
            "/titles": "é",
        }
    )
    wrapper = tmp_path / "list.toml"
    wrapper.write_text('render = true\nwait_for = "//li"\n' + wrapper.read_text())
    result = crawl(web.url, "-H", "X-Key: secret")
    assert (result.returncode, result.titles) == (0, "é"), result.stderr
    sent = dict(web.log)["/titles"]
    assert (sent["X-Key"], sent["Cookie"]) == ("secret", "visit=1") and "wrapsmith/" in sent["User-Agent"]
    assert other.paths() == ["/library.js", "/landing"] and "secret" not in "".join(str(h) for _, h in other.log)
    assert "/cover.png" not in web.paths()


def test_rendering_waits_for_quiet_and_keeps_to_the_hosts(site, monkeypatch):
    monkeypatch.setattr(tab, "_QUIET_WITHIN", 60)
    other = site({})
    web = site(
        {
            "/": "<script>fetch('/data').then(() => document.title = 'Built ' + location.hash)</script>",
            "/leaves": f"<script>location = '{other.url}/'</script>",
        }
    )
    with session_of(Client(Hosts([web.url]), FetchPolicy(timeout=120))) as session:
        assert (
            b"<title>Built #books</title>" in session.fetch(Request(f"{web.url}/#books", render=True)).result().content
        )
        with pytest.raises(WrapsmithError, match="on another host"):
            session.fetch(Request(f"{web.url}/leaves", render=True)).result()
    assert other.log == []


def test_what_never_appears_is_named(shop):
    for timeout in (1, 4, 16, 64):  # on a busy machine, the time may be up before the page has even loaded
        with (
            session_of(Client(Hosts([shop.url]), FetchPolicy(timeout=timeout))) as session,
            pytest.raises(WrapsmithError) as error,
        ):
            session.fetch(Request(f"{shop.url}/1", render=True, wait_for="//table")).result()
        if "did not finish loading" not in str(error.value) and "no complete answer" not in str(error.value):
            break
    assert f"nothing appeared at //table within {timeout} seconds" in str(error.value)


def test_a_missing_browser_stops_the_crawl(crawl, shop):
    result = crawl(f"{shop.url}/1", "--render", env={"WRAPSMITH_BROWSER": "no-such-browser"})
    assert result.returncode == 2 and "WRAPSMITH_BROWSER names no-such-browser" in result.stderr
