import gzip
import tracemalloc
import zlib

import pytest

from wrapsmith.page.links import absolute

LINKS = [
    ("utf-8", "/a/b", "c\\d.html?e\\f"),
    ("utf-8", "/web/2020/http://shop.example/list/1", "2"),
    ("utf-8", "/x//y/z", "..//w/./v"),
    ("utf-8", "/marks", "/a|b[1]^ é'`{}?x[]=1|2&y=100%&z={a}'é \"#top"),
    ("utf-8", "/dots", "/a/%2e%2e/b/../c%2Fd"),
    ("windows-1252", "/latin", "/café?q=café&#26412;"),
    ("shift_jis", "/japanese", "?q=本ソ①"),
    ("euc-kr", "/korean", "?q=똠"),
]


def test_a_link_is_requested_as_chromium_requests_it(site, listing, chromium, crawl_here):
    pages = {"/redirect": (302, {"Location": "/to/\xe9 ?q=\xc3\xa9"}, "")}
    for encoding, path, link in LINKS:
        html = f"<meta charset={encoding}>" + listing(path, next=link.replace('"', "&quot;"))
        pages[path] = (
            200,
            {"Content-Type": "text/html"},
            html.encode(encoding.replace("shift_jis", "cp932").replace("euc-kr", "cp949")),
        )
    web = site(pages)
    with chromium.new_page() as page:
        page.goto(f"{web.url}/redirect")
        for _, path, _ in LINKS:
            page.goto(web.url + path)
            with page.expect_navigation(wait_until="commit"):
                page.evaluate("document.querySelector('[rel=next]').click()")
    expected = set(web.paths()) - {"/favicon.ico"}
    web.log.clear()
    crawl_here("--ignore-robots", *(web.url + path for path in pages))
    assert set(web.paths()) == expected and len(expected) == 2 * len(pages)


@pytest.mark.parametrize("link", ["mailto:a//b\\c", "data:image/png;base64,a//b", "https://shop.example//a"])
def test_a_link_that_is_whole_stays_as_it_is(link):
    assert absolute(link, "https://shop.example/a//b") == link


@pytest.mark.parametrize(("content", "titles"), [("0; URL='/3'", "e"), ("900; url=/3", "x"), ("1", "x")])
def test_only_a_prompt_refresh_to_another_page_is_a_redirect(crawl_here, shop, listing, content, titles):
    shop.pages["/"] = f'<meta http-equiv="Refresh" content="{content}">' + listing("x")
    assert crawl_here(shop.url).titles == titles


def test_packed_answers_are_read_whole_or_not_at_all(crawl_here, site, listing):
    html = listing("a", "b").encode()
    whole = gzip.compress(html)
    bodies = {
        "/members": ("gzip", gzip.compress(html[:9]) + gzip.compress(html[9:])),
        "/padded": ("x-gzip", whole + b"\n"),
        "/raw": ("deflate", zlib.compress(html)[2:-4]),
        "/zlib": ("deflate", zlib.compress(html)),
        "/cut": ("gzip", whole[:-12]),
    }
    web = site({path: (200, {"Content-Encoding": packing}, body) for path, (packing, body) in bodies.items()})
    result = crawl_here(*(web.url + path for path in bodies))
    assert (result.returncode, result.titles, web.paths().count("/cut")) == (1, "ab" * 4, 4)
    assert "cut off" in result.stderr


def test_pages_do_not_pile_up_in_memory(crawl_here, site, listing):
    def slow(handler):
        while len(web.log) < len(web.pages):
            web.release.wait(0.01)
        return "<b>1</b>"

    bomb = (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * (2 << 20)))
    large = b"<meta charset=utf-8><b>1</b><!--" + b"x" * (7 << 17) + b"-->"
    web = site({f"/{n}": bomb if n % 2 else (200, {}, large) for n in range(1, 40)})
    web.pages |= {"/": listing(*map(str, range(40))), "/0": slow}
    options = ["--follow", "link=detail.toml", "--max-page-size", 1, "--connections", 2, "--ignore-robots"]
    crawl_here(f"{web.url}/2")  # so that what is imported does not count
    web.log.clear()
    tracemalloc.start()
    try:
        result = crawl_here(web.url, *options, "--warc", "pages.warc")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(result.rows) == 40 and peak < 13 << 20  # reading a wrapper sets 10 MB aside
