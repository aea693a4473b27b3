import json
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith.cli.learn_more import with_load_more
from wrapsmith.sources import loading
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.views import added, button_on, has_grown

PLAIN = 'format = 1\nrecords.xpath = "//li"\nfields.title.xpath = "a"\n'
TITLES = [f"{word} {n}" for n, word in enumerate(["Dune", "Emma", "Ruth", "Kim"] * 3)]
SCRIPT = """<!doctype html><style>li {height: 300px}</style><main><ul></ul>%s</main><script>
const list = document.querySelector("ul"), item = (title) => `<li><a>${title}</a></li>`;
let page = 0, busy = false;
async function more(replace) {
  if (busy) return;
  busy = true;
  const titles = await (await fetch(`/part/${page++}`)).json().catch(() => []);
  if (titles.length) list.innerHTML = (replace ? "" : list.innerHTML) + titles.map(item).join("");
  busy = false;
}
more(); %s</script>"""
VIRTUAL = f"""<!doctype html>
<div style="height: 100px; overflow: auto"><ul style="height: 600px; position: relative; margin: 0">
</ul></div><script>
const box = document.querySelector("div"), titles = {json.dumps(TITLES)};
(box.onscroll = () => {{
  const first = Math.floor(box.scrollTop / 50);
  box.firstChild.innerHTML = titles.slice(first, first + 4).map((title, n) =>
    `<li style="position: absolute; height: 50px; top: ${{(first + n) * 50}}px"><a>${{title}}</a>`).join("");
}})()</script>"""


@pytest.fixture
def web(site, crawl_here, monkeypatch):
    def form(part):
        items = "".join(f"<li><a>{title}</a>" for title in TITLES[part * 4 : part * 4 + 4])
        return f"<ul>{items}</ul><form method=post><button name=part value={part + 1} {'disabled' * (part == 2)}>Next"

    monkeypatch.setattr(loading, "PATIENCE", 0.5)
    Path("plain.toml").write_text(PLAIN)
    parts = {f"/part/{n}": json.dumps(TITLES[n * 4 : n * 4 + 4]) for n in range(3)}
    return site(
        parts
        | {
            "/button": SCRIPT % ("<button onclick='more()'>Load 4 more</button>", ""),
            "/next": SCRIPT % ("<button onclick='more(true)'>Next</button>", ""),
            "/scroll": SCRIPT % ("", "onscroll = () => innerHeight + scrollY > document.body.offsetHeight && more()"),
            "/virtual": VIRTUAL,
            "/form": form(0),
            "/form part=1": form(1),
            "/form part=2": form(2),
        }
    )


def crawled(crawl_here, *arguments, wrapper="plain.toml"):
    result = crawl_here(*arguments, "--wait-for", "//li", wrapper=wrapper)
    result.titles = [row["title"] for row in result.rows]
    return result


def test_learn_finds_the_button(web, cli):
    examples = ["--list", "-f", f"title={TITLES[0]}", "-f", f"title={TITLES[1]}"]
    assert cli("learn", f"{web.url}/button", "--wait-for", "//li", "-o", "learned.toml", *examples).returncode == 0
    assert "'Load '" in wrapsmith.load("learned.toml").spec.load_more


def test_learn_finds_scrolling(web):
    options = FetchOptions(wait_for="//li")
    wrapper, page = options.saved_in(wrapsmith.load("plain.toml")), wrapsmith.Page("<li><a>Dune</a>")
    assert with_load_more(wrapper, [f"{web.url}/scroll"], [page], options, is_new=True).spec.load_more == "scroll"


def test_extracting_from_a_url_loads_it_all(web):
    Path("w.toml").write_text(f'load_more = "//button"\nwait_for = "//li"\n{PLAIN}')
    rows = wrapsmith.extract_many(wrapsmith.load("w.toml"), f"{web.url}/virtual")
    assert [row["title"] for row in rows] == TITLES


def test_records_that_the_page_drops_are_kept(web, crawl_here):
    urls = [web.url + path for path in ("/next", "/scroll", "/form")]
    result = crawled(crawl_here, *urls, "--load-more", "//button", "--warc", "pages.warc")
    assert (result.returncode, result.titles) == (0, TITLES * 3), result.stderr
    assert crawled(crawl_here, *urls, "--load-more", "//button", "--from-warc", "pages.warc").rows == result.rows


def test_a_page_that_has_more_says_so(web, crawl_here):
    result = crawled(crawl_here, f"{web.url}/scroll")
    assert (result.returncode, result.titles) == (1, TITLES[:4]) and "--load-more scroll" in result.stderr
    unrendered = crawl_here(f"{web.url}/form", wrapper="plain.toml")
    assert unrendered.returncode == 1 and "a button for more records" in unrendered.stderr
    assert crawl_here(f"{web.url}/form", "--load-more", "none", wrapper="plain.toml").returncode == 0


def test_loading_that_stops_early_says_why(web, site, crawl_here):
    strict = site(web.pages | {"/robots.txt": "User-agent: *\nDisallow: /part/2"})
    longer = site(web.pages | {"/part/3": '["Past the limit"]'})
    web.pages["/part/2"] = (500, {}, "")
    urls = [f"{each.url}/button" for each in (web, strict, longer)]
    result = crawled(crawl_here, *urls, "--load-more", "//button", "--max-pages", 3)
    assert (result.returncode, result.titles) == (1, TITLES[:8] * 2 + TITLES) and "/part/2" not in strict.paths()
    assert all(cause in result.stderr for cause in ("answered 500", "robots.txt forbids it", "--max-pages stopped"))


def test_the_browser_and_the_client_share_their_cookies_and_the_address(crawl_here, site, listing):
    def page(handler):
        if "consent=1" not in handler.headers["Cookie"]:
            return 200, {"Set-Cookie": "old=1"}, "<script>document.cookie = 'consent=1'; location.reload()</script>"
        return f"""<script>document.cookie = 'old=; max-age=0'; history.replaceState(0, '', '/app/1');
        fetch('/session').then(() => fetch('/echo')).then(() => document.body.innerHTML = `{listing("a", next="2")}`)
        </script><body>"""

    web = site({"/": page, "/session": (200, {"Set-Cookie": "id=2; HttpOnly"}, ""), "/app/2": listing("b")})
    result = crawled(crawl_here, web.url, "--cookie", "given=3", wrapper="list.toml")
    assert result.titles == ["a", "b"], result.stderr
    for path in ("/echo", "/app/2"):
        assert set(dict(web.log)[path]["Cookie"].split("; ")) == {"given=3", "consent=1", "id=2"}


@pytest.mark.parametrize(
    ("after", "is_found"),
    [
        ("<div><button>Show more results (20 of 60)</button></div>", True),
        ("<a href='#'>Weitere Artikel laden</a>", True),
        ("<input type=submit value='Next page' onclick='go()'>", True),
        ("<button disabled>Load more</button>", False),
        ("<a href='/all'>Show more</a>", False),
        ("<a href='#'>Next</a>", False),
        ("<div class=carousel><button>Next</button></div>", False),
        ("<aside><button>Show more</button></aside>", False),
    ],
)
def test_only_a_button_under_the_list_plainly_brings_more(tmp_path, after, is_found):
    (tmp_path / "w.toml").write_text(PLAIN)
    page = wrapsmith.Page(f"<button>Show more</button><main><ul>{'<li><button>Show more</button>' * 3}</ul>{after}")
    assert bool(button_on(page, wrapsmith.load(tmp_path / "w.toml").spec, plainly=True)) == is_found


def test_records_are_told_apart_from_one_view_to_the_next():
    def keys(*rows):
        return [tuple(row.encode().split()) for row in rows]

    assert has_grown(keys("Dune 1", "Emma 2", "Kim 3"), keys("Dune 9", "Emma 8", "Kim 7", "Ruth 6"))
    assert not has_grown(keys("Row1 a", "Row2 b", "Row3 c"), keys("Row1 d", "Row2 e", "Row3 f"))
    assert added(keys(*"abc"), keys(*"ccd"), "scroll") == [1, 2]
    assert added(keys(*"abc"), keys(*"dae"), "//button") == [0, 1, 2]
    assert added(keys(*"abc"), keys(*"bcd"), "//button") == [2]
