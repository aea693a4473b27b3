import asyncio
import gzip
import socket
import threading
import time
from email.utils import formatdate

import pytest

from wrapsmith import WrapsmithError
from wrapsmith.sources import pacing
from wrapsmith.sources.client import Client
from wrapsmith.sources.hosts import Hosts, parse_headers
from wrapsmith.sources.http import Request
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.session import session_of
from wrapsmith.sources.urls import parse_url

pytestmark = pytest.mark.usefixtures("quick_retries")


def get(*urls, hosts=None, **policy):
    with session_of(Client(hosts or Hosts(urls), FetchPolicy(**policy))) as session:
        return [future.result() for future in [session.fetch(Request(url)) for url in urls]]


def fetch(url, **policy):
    return get(url, **policy)[0]


def to(location):
    return 302, {"Location": location}, ""


@pytest.fixture
def sleeps(monkeypatch):
    """The pauses that pacing takes, on a clock that moves only when it sleeps."""
    taken, sleep = [], asyncio.sleep

    class Clock:
        time = staticmethod(time.time)
        monotonic = staticmethod(lambda: sum(taken))

    class Asyncio:
        Lock, Semaphore = asyncio.Lock, asyncio.Semaphore
        sleep = staticmethod(lambda seconds: taken.append(seconds) or sleep(0))

    monkeypatch.setattr(pacing, "time", Clock)
    monkeypatch.setattr(pacing, "asyncio", Asyncio)
    return taken


@pytest.mark.parametrize(
    ("charset", "body"),
    [
        ("; charset=koi8-r", "<p>Дюна"),
        ("", "<meta charset=koi8-r><p>Дюна"),
        ("; charset=x", "<meta charset=koi8-r>Дюна"),
    ],
)
def test_a_page_comes_with_its_final_address_and_charset(site, charset, body):
    web = site({"/old": to("new"), "/new": (200, {"Content-Type": f"text/html{charset}"}, body.encode("koi8-r"))})
    page = fetch(f"{web.url}/old").page("old")
    assert (page.url, page.document.text) == (f"{web.url}/new", "Дюна")
    assert web.log[0][1]["User-Agent"].startswith("wrapsmith/")


def test_fetching_works_inside_a_running_event_loop(shop):
    async def main():
        return fetch(f"{shop.url}/a")

    assert asyncio.run(main()).content == "<b>£1.50</b>".encode()


def test_ctrl_c_while_connecting_leaves_no_thread(monkeypatch):
    start, started = threading.Thread.start, []

    def interrupted(thread):
        start(thread)
        started.append(thread)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", interrupted)
    with pytest.raises(KeyboardInterrupt), session_of(Client(Hosts([]), FetchPolicy())):
        pass
    assert [thread.is_alive() for thread in started] == [False]


@pytest.mark.parametrize(
    ("page", "cause", "requests"),
    [
        ((404, {}, ""), "the server answered 404 Not Found", 1),
        ((403, {}, ""), "may want a login", 1),
        ((503, {}, ""), "503 Service Unavailable", 4),
        ((429, {"Retry-After": "86400"}, ""), "asks for a pause of 86400 seconds", 1),
        (lambda handler: None, "broke off", 4),
        ((200, {"Content-Type": "application/pdf"}, "%PDF"), "not HTML, JSON or XML, but application/pdf", 1),
        ((200, {"Content-Encoding": "gzip"}, "<p>"), "cannot be read", 1),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 3_000_000)), "larger than the limit.* 1 MB", 1),
        (to("/"), "redirects more than 10 times", 11),
        (to("file:///no-such-page.html"), "only links that start with http", 1),
    ],
    ids=range(10),
)
def test_a_failure_names_the_url_and_the_cause(site, page, cause, requests):
    web = site({"/": page})
    with pytest.raises(WrapsmithError, match=f"Cannot fetch {web.url}/: .*{cause}"):
        fetch(f"{web.url}/", max_bytes=1 << 20)
    assert len(web.log) == requests


@pytest.mark.parametrize("url", ["http://", "http://[bad", "http://a..b/", "http://127.0.0.1:99999/", "https://a b/"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(WrapsmithError, match="not a valid URL"):
        parse_url(url)


def test_a_refused_connection_and_a_server_without_tls_are_told_apart(shop):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(WrapsmithError, match="Connection refused"):
            fetch(f"http://127.0.0.1:{unused.getsockname()[1]}/")
    with pytest.raises(WrapsmithError, match="no secure connection"):
        fetch(shop.url.replace("http:", "https:"))


@pytest.mark.parametrize(
    ("name", "value"), [("NO_PROXY", "127.0.0.1,fe80::/10"), ("HTTPS_PROXY", "nonsense://127.0.0.1")]
)
def test_a_proxy_variable_that_cannot_be_used_is_named(shop, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.setenv(name.lower(), value)
    with pytest.raises(WrapsmithError, match=name):
        fetch(f"{shop.url}/1")


def test_the_time_limit_is_for_the_whole_answer(site):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not web.release.wait(0.01):
            handler.wfile.write(b" ")

    web = site({"/": drip})
    with pytest.raises(WrapsmithError, match=r"no complete answer came within 0\.1 seconds"):
        get(web.url, timeout=0.1)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(site, sleeps, as_date):
    pause = formatdate(time.time() + 200, usegmt=True) if as_date else "200"
    web = site({"/": [(429, {"Retry-After": pause}, ""), (500, {}, ""), "<p>"]})
    assert get(web.url)[0].content == b"<p>"
    assert len(sleeps) == 1 and 100 < sleeps[0] <= 200


@pytest.mark.parametrize(("robots", "delay"), [("", 2), ("User-agent: *\nCrawl-delay: 7", 7)])
def test_requests_to_a_host_are_spaced_out(shop, sleeps, robots, delay):
    shop.pages["/robots.txt"] = robots
    get(f"{shop.url}/a", f"{shop.url}/b", delay=2, robots=True)
    assert sleeps == [delay, delay]


def test_connections_to_a_host_are_used_and_capped(site):
    together, active, peaks = threading.Barrier(3), [], []

    def page(handler):
        active.append(handler)
        together.wait(60)
        peaks.append(len(active))
        together.wait(60)
        active.remove(handler)
        return "<p>"

    web = site({"/": page})
    get(*[web.url] * 9, connections=3)
    assert peaks == [3] * 9


def test_every_connection_sends_the_cookies_that_one_received(site):
    together = threading.Barrier(3)
    web = site({"/robots.txt": (200, {"Set-Cookie": "visit=1"}, ""), "/": lambda handler: f"<p>{together.wait(60)}"})
    get(*[web.url] * 3, connections=3, robots=True)
    assert [headers["Cookie"] for _, headers in web.log] == [None, *["visit=1"] * 3]


@pytest.mark.parametrize(
    ("robots", "refusal"),
    [
        ((404, {}, ""), None),
        ((403, {}, ""), None),
        ((503, {}, ""), "robots.txt.*503"),
        ("\ufeffUser-agent: *\r\nDisallow: /", "forbids"),
        ("User-agent: *\nDisallow: /\nAllow: /a$", None),
        ("User-agent: *\nDisallow: /\n\nUser-agent: WrapSmith\nAllow: /", None),
        ("User-agent: wrapsmith\nDisallow: /x\n\nUser-agent: wrapsmith\nDisallow: /*a", "forbids"),
        ("User-agent: smith\nAllow: /\n\nUser-agent: *\nDisallow: /", "forbids"),
        (to("/rules.txt"), "forbids"),
    ],
)
def test_robots_txt_is_read_as_rfc_9309_has_it(shop, robots, refusal):
    shop.pages |= {"/robots.txt": robots, "/rules.txt": "User-agent: *\nDisallow: /a"}
    if refusal:
        with pytest.raises(WrapsmithError, match=refusal):
            get(f"{shop.url}/a", robots=True)
    else:
        get(f"{shop.url}/a", robots=True)
    assert ("/a" in shop.paths()) == (refusal is None)


def test_a_redirect_is_held_to_robots_txt(shop):
    shop.pages |= {"/robots.txt": "User-agent: *\nDisallow: /a", "/go": to("/a")}
    with pytest.raises(WrapsmithError, match=r"redirects to .*/a, and the site's robots\.txt forbids"):
        get(f"{shop.url}/go", robots=True)


def test_headers_go_to_the_start_hosts_alone(site):
    other = site({"/": "<p>"})
    web = site({"/": (302, {"Location": "/on", "Set-Cookie": "b=new"}, ""), "/on": to(other.url)})
    start, headers = web.url.replace("://", "://ann:pw@"), parse_headers(["X-Key: k", "Cookie: a=1", "cookie: b=old"])
    with pytest.raises(WrapsmithError, match=f"Cannot fetch {web.url}: .*--allow-host {other.url[7:]}"):
        get(start, hosts=Hosts([start], headers=headers))
    assert other.log == []
    sent = web.log[1][1]
    assert (sent["X-Key"], sent["Cookie"], sent["Authorization"]) == ("k", "a=1; b=new", "Basic YW5uOnB3")
    get(start, hosts=Hosts([start], allowed=[other.url], headers=headers))
    sent = other.log[0][1]
    assert (sent["X-Key"], sent["Authorization"]) == (None, None) and "a=1" not in str(sent)


def test_headers_for_https_are_not_sent_in_the_clear():
    hosts = Hosts(["https://shop.example/"], allowed=["*.shop.example"], headers={"x": "1"})
    urls = [parse_url(each) for each in ("https://SHOP.example:443", "http://shop.example", "https://a.shop.example")]
    assert [(hosts.allows(url), hosts.headers_for(url)) for url in urls] == [(True, {"x": "1"}), (True, {}), (True, {})]
    assert not hosts.allows(parse_url("https://myshop.example"))


@pytest.mark.parametrize("line", ["secret", "A: secret\r\nB: 1", "A b: secret", "A: secreté"])
def test_a_bad_header_is_refused_without_repeating_it(line):
    with pytest.raises(WrapsmithError, match="Header 1") as error:
        parse_headers([line])
    assert "secret" not in str(error.value)
