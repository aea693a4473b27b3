import shutil
from pathlib import Path

import pytest

from wrapsmith import Page, WrapsmithError
from wrapsmith.page.sanitize import sanitized
from wrapsmith.run.digest.config import read_config

BLOCK = 'format = 1\n[fields.story]\nxpath = "//article"\ntype = "html"\nrequired = true\n'


def source(title, wrapper, **place):
    keys = {"title": title, "wrapper": wrapper, **place}
    return "[[sources]]\n" + "".join(f"{key} = '{value}'\n" for key, value in keys.items())


def test_the_example_shows_its_images_and_fits_a_phone(run, examples, tmp_path, chromium):
    shutil.copytree(examples, tmp_path / "examples")
    (tmp_path / "out").mkdir()
    assert run("digest", "examples/digest/morning.toml", "-o", "out/morning.html").returncode == 0
    with chromium.new_page(viewport={"width": 320, "height": 600}) as page:
        page.goto((tmp_path / "out/morning.html").as_uri())
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.locator("th").all_inner_texts() == ["Harbour", "High water", "Height"]
        assert page.locator("section .origin time").count() == 4 and page.get_by_text("And 2 more.").is_visible()
        page.get_by_role("link", name="Dune").click()
        page.wait_for_url("**/examples/shop/books/dune.html")


def test_a_bad_source_is_marked_and_spoils_no_other(run, crawl, site, tmp_path):
    web = site(
        {
            "/news/": '<article onclick="go()"><h1>Rain</h1><script>go()</script><a href="more">More</a></article>',
            "/list": '<li><a href="javascript:go()">&lt;img src=x&gt;</a><li><a href="/b">b</a>',
            "/changed": "<p>New look",
        }
    )
    (tmp_path / "block.toml").write_text(BLOCK)
    (tmp_path / "digest.toml").write_text(
        source("<b>News</b>", "block.toml", url=web.url.replace("://", "://ann:secret@") + "/news/")
        + source("Gone", "block.toml", url=f"{web.url}/gone")
        + source("Changed", "block.toml", url=f"{web.url}/changed")
        + source("No wrapper", "absent.toml", url=web.url)
        + source("No file", "block.toml", file="absent.html")
        + source("No host", "block.toml", url="http://")
        + source("List", "list.toml", url=f"{web.url}/list")
    )
    result = run("digest", "digest.toml", "-o", "digest.html")
    assert result.returncode == 1 and "2 of 7 sources are fine" in result.stderr
    html = (tmp_path / "digest.html").read_text()
    sections = Page(html).document.select("section")
    assert [each.attr("class") for each in sections] == [None, "failed", "suspect", "failed", "failed", "failed", None]
    assert "404 Not Found" in sections[1].text and "<b>News</b>" in sections[0].text and "<img" in sections[6].text
    assert [link.attr("href") for link in sections[0].select(".block a")] == [f"{web.url}/news/more"]
    assert "go()" not in html and "secret" not in html and "<img" not in html


def test_a_bare_number_is_shown_with_its_name(run, tmp_path):
    (tmp_path / "a.html").write_text('<li><a href="dune">Dune</a> <i>Herbert</i> <b>412</b>')
    fields = "fields = {title.xpath = 'a', link.xpath = 'a/@href', author.xpath = 'i', pages.xpath = 'b'}"
    (tmp_path / "a.toml").write_text(f"format = 1\nrecords.xpath = '//li'\n{fields}")
    (tmp_path / "digest.toml").write_text(source("A", "a.toml", file="a.html"))
    run("digest", "digest.toml", "-o", "digest.html")
    assert Page((tmp_path / "digest.html").read_bytes()).document.select("small")[0].text == "Herbert · Pages 412"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<div id="x" style="position:fixed"><style>p{}</style><iframe src="f"></iframe>a</div>', "<div>a</div>"),
        ('<img src="data:," data-src="a.png" onerror="go()">', '<img src="/a.png">'),
        ("<tr><td>1</td></tr>", "<table><tbody><tr><td>1</td></tr></tbody></table>"),
        ('<form action="x">Name <input></form><meta http-equiv="refresh" content="0">', "Name "),
    ],
)
def test_foreign_markup_keeps_only_its_content(markup, expected):
    assert sanitized(markup, lambda link: f"/{link}") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `sources`"),
        ("title = ", "not valid TOML"),
        ("format = 2", "has format 2"),
        (source("A", "a.toml"), "needs a `url` or a `file`"),
        (source("A", "a.toml", url="shop.example"), "must start with http"),
        (source("A", "a.toml", link="a.html"), "unknown field `link`"),
    ],
)
def test_a_mistake_in_the_list_of_sources_is_named(tmp_path, text, message):
    (tmp_path / "digest.toml").write_text(text)
    with pytest.raises(WrapsmithError, match=rf"digest\.toml.*{message}"):
        read_config(tmp_path / "digest.toml")


def test_a_source_is_not_overwritten(run, tmp_path):
    (tmp_path / "digest.toml").write_text(source("A", "a.toml", file="a.html"))
    assert "is one of the sources" in run("digest", "digest.toml", "-o", "a.html").stderr


def test_a_list_of_sources_from_the_first_release_opens():
    config = read_config(Path(__file__).parents[1] / "formats/digest-1.toml")
    assert [(each.file, each.limit) for each in config.sources] == [(None, 5), ("saved.html", None)]


def test_a_jobs_digest_marks_the_changes_and_gives_a_wide_table_room(job, cli, site, tmp_path, chromium):
    def table(*rows):
        return "<table>" + "".join(f"<tr><td>{name}<td>{price}{'<td>In the warehouse' * 5}" for name, price in rows)

    def marks():
        assert cli("digest", "job.toml", "-o", "digest.html").returncode == 0
        page.goto((tmp_path / "digest.html").as_uri())
        return [" ".join(text.split()[:4]) for text in page.locator("tr:has(mark)").all_inner_texts()]

    fields = "".join(f"fields.{name}.xpath = 'td[{place}]'\n" for place, name in enumerate("abcdefg", 1))
    (tmp_path / "wide.toml").write_text(f"format = 1\nrecords.xpath = '//tr'\n{fields}")
    web = site({"/": table(("Lamp", 4), ("Pan", "&lt;i&gt;5"), ("Pot", 6))})
    job.write("output = 'out.csv'\nkey = 'a'\ndelay = 0\nwrapper = 'wide.toml'\nlimit = 1\n", **job.urls(web, one="/"))
    with chromium.new_page(viewport={"width": 1280, "height": 800}) as page:
        assert marks() == []
        job.run()
        assert marks() == []
        web.pages["/"] = table(("Lamp", 4), ("Pan", 7), ("Jug", 8))
        assert marks() == ["Changed Pan <i>5 7", "New Jug 8 In", "Removed Pot 6 In"]
        job.run()
        assert marks() == ["Changed Pan <i>5 7", "New Jug 8 In", "Removed Pot 6 In"]
        assert page.locator(".wide").evaluate("box => box.scrollWidth == box.clientWidth && box.clientWidth > 1000")
        job.run()
        assert marks() == []
