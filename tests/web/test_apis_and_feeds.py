"""JSON and XML over HTTP, and what only a fetch or a browser knows of a page."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import httpx

import wrapsmith

API = """format = 2
document = "json"
next_page = "/json/next"
records.xpath = "/json/items"
fields.title.xpath = "name"
fields.day = { xpath = "added", type = "date", language = "en" }
"""
SITEMAP = 'format = 2\ndocument = "xml"\nrecords.xpath = "//url"\nfields.title.xpath = "loc"\n'


def answer(name, next=None, **headers):
    body = json.dumps({"items": [{"name": name, "added": "yesterday"}], "next": next})
    return 200, {"Content-Type": "application/json", **headers}, body


def test_an_api_is_crawled_and_its_archive_gives_the_same_rows(crawl, run, site, tmp_path):
    (tmp_path / "list.toml").write_text(API)
    web = site({"/api": answer("a", "/api?page=2"), "/api?page=2": answer("b")})
    before = datetime.now(UTC)
    result = crawl(f"{web.url}/api", "--warc", "api.warc")
    assert (result.returncode, result.titles) == (0, "ab"), result.stderr
    assert result.rows[0]["day"] in {str(each.date() - timedelta(1)) for each in (before, datetime.now(UTC))}
    archive = tmp_path / "api.warc"
    archive.write_bytes(archive.read_bytes().replace(b"WARC-Date: %d" % before.year, b"WARC-Date: 2004"))
    rows = list(wrapsmith.extract_many(wrapsmith.load(tmp_path / "list.toml"), archive))
    assert [(row["title"], row["day"].year in (2003, 2004)) for row in rows] == [("a", True), ("b", True)]


def test_a_response_brings_its_kind_and_its_time(site, tmp_path):
    (tmp_path / "api.toml").write_text(API)
    response = httpx.get(site({"/": answer("a")}).url)
    response.headers["Date"] = "Thu, 03 Apr 2025 12:00:00 GMT"
    assert str(wrapsmith.load(tmp_path / "api.toml").extract(response)[0]["day"]) == "2025-04-02"


def test_an_index_of_sitemaps_leads_to_every_page(crawl, site, tmp_path):
    (tmp_path / "list.toml").write_text(SITEMAP)
    web = site({"/a": "<b>£1</b>", "/b": "<b>£2</b>"})

    def sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc>{web.url}{path}</loc></{entry}>" for path in paths)
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'.encode()

    web.pages["/index.xml"] = 200, {"Content-Type": "text/xml"}, sitemap("sitemapindex", "sitemap", "/1", "/2.xml.gz")
    web.pages["/1"] = 200, {"Content-Type": "application/xml"}, sitemap("urlset", "url", "/a")
    web.pages["/2.xml.gz"] = 200, {"Content-Type": "application/gzip"}, gzip.compress(sitemap("urlset", "url", "/b"))
    result = crawl(f"{web.url}/index.xml", "--follow", "title=detail.toml")
    assert (result.returncode, [row["price"] for row in result.rows]) == (0, [1, 2]), result.stderr
    assert "next" not in result.stderr


def test_a_browser_shows_shadow_roots_and_what_a_script_chose(crawl, site, tmp_path):
    (tmp_path / "list.toml").write_text(
        """format = 2
        render = true
        fields.title = { xpath = "//x-card", inside = [{ kind = "shadow", xpath = "//h3" }] }
        fields.size.xpath = "//option[@selected]"
        """
    )
    page = """<x-card></x-card><select><option selected>S<option>M</select><script>
        document.querySelector("x-card").attachShadow({mode: "closed"}).innerHTML = "<h3>Lamp</h3>";
        document.querySelector("select").selectedIndex = 1</script>"""
    result = crawl(site({"/": page}).url)
    assert [(row["title"], row["size"]) for row in result.rows] == [("Lamp", "M")], result.stderr
