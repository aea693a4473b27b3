"""Page numbers, cursors, inputs, nested lists, files, and going on after a failure."""

import csv
import gzip
import json
import random
from itertools import islice
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wrapsmith
from wrapsmith.run.crawl.api import prepare
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.journal import result_decoder
from wrapsmith.sources.downloads import safe_name

NESTED = ("--follow", "link=list.toml", "--follow", "link_link=detail.toml")
DOWN = (503, {}, "")


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def titles_in(path):
    return "".join(row["title"] for row in read_csv(path))


@pytest.fixture
def departments(shop, listing):
    """Three books' lists, one of them empty, and a department with no link."""
    home = listing("1", "none", next="/home2").replace("</ul>", "<li><a>bare</a></ul>")
    shop.pages |= {"/": home, "/home2": listing("3"), "/none": "<p>Nothing here"}
    return shop


@pytest.mark.parametrize("last", [(404, {}, ""), "<p>No more", "", "repeat", (302, {"Location": "/?error=1"}, "")])
def test_a_page_number_is_counted_up_to_the_end(crawl_here, site, listing, last):
    web = site({"/?q=x&p=1": listing("a"), "/?q=x&p=2": listing("b"), "/?error=1": listing("a?from=error")})
    web.pages["/?q=x&p=3"] = listing("b") if last == "repeat" else last
    result = crawl_here(f"{web.url}/?q=x", "--page-param", "p")
    assert (result.returncode, result.titles) == (0, "ab") and "p=4" not in str(web.paths())
    assert crawl_here(f"{web.url}/?q=x&p=2", "--page-param", "p").titles.startswith("b")


def test_a_missing_first_page_or_a_failing_later_one_is_a_fault(crawl_here, site, listing):
    web = site({"/?p=1": listing("a"), "/?p=2": DOWN})
    assert [crawl_here(web.url + path, "--page-param", "p").returncode for path in ("/", "/?p=7", "/?p=x")] == [1, 1, 2]


@pytest.mark.parametrize(
    ("more", "query"),
    [
        ({"next_cursor": "/a+b="}, "cursor=%2Fa%2Bb%3D"),
        ({"nextPageToken": "k"}, "pageToken=k"),
        ({"pageInfo": {"endCursor": "k"}}, "after=k"),
        ({"cursor": "own", "next_page": 2}, "page=2"),
    ],
)
def test_a_cursor_is_learned_and_sent_back(crawl_here, cli, site, more, query):
    def answer(titles, more):
        return 200, {"Content-Type": "application/json"}, json.dumps({"items": [{"name": t} for t in titles]} | more)

    web = site({"/?n=3": answer(["Dune", "Emma", "Ruth"], more), f"/?n=3&{query}": answer(["Kim"], {})})
    cli("learn", f"{web.url}/?n=3", "-o", "api.toml", "--list", "-f", "title=Dune", "-f", "title=Emma")
    result = crawl_here(f"{web.url}/?n=3", wrapper="api.toml")
    assert (result.returncode, result.titles) == (0, "DuneEmmaRuthKim")
    exported = {}
    exec(cli("export", "api.toml").stdout, exported)
    assert exported["next_page"](web.pages["/?n=3"][2], f"{web.url}/?n=3") == f"{web.url}/?n=3&{query}"

    cli("learn", "--update", "api.toml", "--cursor-param", "wrong")
    web.pages[f"/?n=3&wrong={query.partition('=')[2]}"] = web.pages["/?n=3"]
    ignored = crawl_here(f"{web.url}/?n=3", wrapper="api.toml")
    assert ignored.returncode == 1 and "The site ignores wrong" in ignored.stderr


def test_repeated_rows_are_named_and_end_a_list(crawl_here, site, listing):
    pages = ["abc", "cde", "ab", "fg", "ea", "gd", "xy"]
    web = site({f"/{n}": listing(*titles, next=f"/{n + 1}") for n, titles in enumerate(pages)})
    result = crawl_here(f"{web.url}/0")
    assert result.titles == "".join(pages[:-1]) and "brought nothing new" in result.stderr
    assert f"7 rows repeated from an earlier page, first at {web.url}/1" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", "Word,title\né & b,one\nnull,two\né & b,three\n"),
        ("in.txt", "Searches for May\r\n\r\nWord;title\r\né & b;one\r\n;\r\nnull;two\r\né & b;three"),
        (
            "in.json",
            json.dumps([{"Word": w, "title": t} for w, t in [("é & b", "one"), ("null", "two"), ("é & b", "three")]]),
        ),
    ],
)
@pytest.mark.parametrize("is_posted", [False, True])
def test_each_row_of_inputs_is_crawled_to_its_end(crawl_here, site, listing, name, content, is_posted):
    mark = " " if is_posted else "?"
    web = site(
        {f"/{mark}q=%C3%A9%20%26%20b": listing("a", next="/2"), "/2": listing("b"), f"/{mark}q=null": listing("c")}
    )
    Path(name).write_text(content, "utf-8")
    start = [web.url, "--data", "q={word}"] if is_posted else [f"{web.url}/?q={{word}}"]
    result = crawl_here(*start, "--inputs", name, "--warc", "pages.warc")
    assert [row["input_title"] + row["title"] for row in result.rows] == ["onea", "oneb", "twoc", "threea", "threeb"]
    assert list(result.rows[2].items())[:2] == [("Word", "null"), ("input_title", "two")]
    assert crawl_here(*start, "--inputs", name, "--from-warc", "pages.warc").rows == result.rows


@pytest.mark.parametrize("text", ["{0}/3\n\n# and\n {0}/2 \n", "name,address\nx,{0}/3\ny,{0}/2"])
def test_urls_come_from_a_file_or_a_pipe(crawl_here, shop, text, monkeypatch):
    Path("urls.txt").write_text(text.format(shop.url))
    with Path("urls.txt").open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert crawl_here("urls.txt").titles == crawl_here("-").titles == "ecd"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["/?q={term}", "--inputs", "in.csv"], "no column 'term'. Its header names word"),
        (["/", "--inputs", "in.csv"], "no place for the inputs"),
        (["/", "--data", "q={word}"], "Add --inputs"),
        (["/", "--data", "lamp"], "NAME=VALUE"),
        (["/", "in.csv"], "no columns of URLs"),
        (["/", "--download", "link=in.csv"], "a folder is needed"),
        (["/", "--retry-failed"], "Give it with -o"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_fetched(crawl_here, shop, arguments, message):
    Path("in.csv").write_text("word\nlamp")
    result = crawl_here(shop.url + arguments[0], *arguments[1:])
    assert (result.returncode, shop.log) == (2, []) and message in result.stderr


def test_a_list_inside_a_list_gives_a_row_for_each_record(crawl_here, departments):
    result = crawl_here(departments.url, *NESTED)
    rows = [(row["title"], row["link_title"], row["price"]) for row in result.rows]
    books = [("1", title, number + 0.5) for number, title in enumerate("abcde", 1)]
    assert rows == [*books, ("none", None, None), ("bare", None, None), ("3", "e", 5.5)]
    assert result.returncode == 0 and not any(row["_suspect"] for row in result.rows)
    assert list(result.rows[0]) == ["title", "link", "link_title", "link_link", "price", "_source", "_suspect"]


def test_a_crawl_resumed_after_any_page_gives_the_same_rows(crawl_here, departments):
    Path("in.csv").write_text("n\n1\n2")
    departments.pages |= {"/?1": departments.pages["/"], "/?2": departments.pages["/home2"], "/c": (404, {}, "")}
    follow = {"link": "list.toml", "link_link": "detail.toml"}
    options = CrawlOptions(follow=follow, inputs="in.csv", delay=0, ignore_robots=True, connections=1)

    def journal(earlier):
        crawler = prepare(wrapsmith.load("list.toml"), [f"{departments.url}/?{{n}}"], options, resumable=True)
        results = crawler.results(map(result_decoder(crawler.columns), earlier))
        return earlier + [msgspec.json.encode(result) for result in results]

    whole = journal([])
    assert len(whole) == 10
    for stop in range(1, len(whole)):
        assert list(map(json.loads, journal(whole[:stop]))) == list(map(json.loads, whole))


@pytest.mark.parametrize("seed", range(3))
def test_retrying_gives_what_a_crawl_without_failures_does(crawl_here, departments, seed):
    arguments = (departments.url, *NESTED, "--ignore-robots", "--connections", 1, "-o")
    crawl_here(*arguments, "whole.csv")
    sound, paths = dict(departments.pages), set(departments.paths())
    broken = random.Random(seed).sample(sorted(paths - {"/"}), 3)
    departments.pages |= dict.fromkeys(broken, (403, {}, ""))
    assert "--retry-failed" in crawl_here(*arguments, "rows.csv").stderr
    while broken:
        mended = broken.pop()
        departments.pages[mended] = sound[mended]
        departments.log.clear()
        result = crawl_here(*arguments, "rows.csv", "--retry-failed")
        assert "/" not in departments.paths() or not broken
        if not result.returncode:
            break
    assert result.returncode == 0 and read_csv("rows.csv") == read_csv("whole.csv")
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("options", [[], ["--append"], ["--key", "link"]])
def test_retrying_fetches_and_adds_only_what_is_missing(crawl_here, shop, options):
    arguments = (f"{shop.url}/1", "-o", "rows.csv", "--warc", "pages.warc", "--ignore-robots", *options)
    shop.pages["/2"] = [*[DOWN] * 4, shop.pages["/2"]]
    assert "The rest of the list is missing" in crawl_here(*arguments).stderr and titles_in("rows.csv") == "ab"
    assert "wrapper changed" in crawl_here(*arguments, "--retry-failed", "--page-param", "p").stderr
    shop.log.clear()
    assert crawl_here(*arguments, "--retry-failed").returncode == 0
    assert (titles_in("rows.csv"), shop.paths()) == ("abcde", ["/2", "/3"])
    assert crawl_here(f"{shop.url}/1", "--from-warc", "pages.warc").titles == "abcde"


def test_files_are_saved_once_whole_and_inside_the_folder(crawl_here, site, listing):
    def cut(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    def file(body, **headers):
        return 200, {"Content-Type": "application/pdf"} | headers, body

    files = {
        "a/Menu%20é.pdf": file("one"),
        "b/Menu%20é.pdf": file("two"),
        "get.php?id=1": file("three", **{"Content-Disposition": 'attachment; filename="../../up.tar.gz"'}),
        "..%2F..%2Fplain": file("four"),
        "cut.pdf": cut,
        "large.pdf": file(gzip.compress(b" " * (2 << 20)), **{"Content-Encoding": "gzip"}),
        "login.pdf": "<h1>Sign in</h1>",
        "secret.pdf": file("five"),
    }
    web = site({f"/{name}".replace("é", "%C3%A9"): page for name, page in files.items()})
    web.pages |= {"/": listing(*files, "a/Menu%20é.pdf"), "/robots.txt": "User-agent: *\nDisallow: /secret"}
    result = crawl_here(web.url, "--download", "link=files", "--max-file-size", 1)
    paths = [row["link_file"] and Path(row["link_file"]) for row in result.rows]
    assert [path and path.read_text() for path in paths] == ["one", "two", "three", "four", *[None] * 4, "one"]
    assert [path.name[:2] + "".join(path.suffixes) for path in paths[:4]] == ["Me.pdf", "Me.pdf", "up.tar.gz", "pl.pdf"]
    assert set(Path("files").iterdir()) == set(paths[:4]) and web.paths().count("/a/Menu%20%C3%A9.pdf") == 1
    assert result.returncode == 1 and [row["_suspect"] for row in result.rows[4:8]] == [["link_file"]] * 4


def test_retrying_fetches_only_the_files_that_failed(crawl_here, shop):
    Path("many.toml").write_text('format = 1\nfields.links = {xpath = "//li/a/@href", many = true}')
    arguments = (f"{shop.url}/1", "--download", "links=files", "-o", "rows.jsonl", "--ignore-robots")
    shop.pages["/b"] = [(403, {}, ""), shop.pages["/b"]]
    assert crawl_here(*arguments, wrapper="many.toml").returncode == 1
    shop.log.clear()
    assert crawl_here(*arguments, "--retry-failed", wrapper="many.toml").returncode == 0 and shop.paths() == ["/b"]
    row = json.loads(Path("rows.jsonl").read_text())
    assert [Path(path).read_text("utf-8") for path in row["links_file"]] == ["<b>£1.50</b>", "<b>£2.50</b>"]


def test_a_stopped_crawl_s_files_are_kept_and_a_finished_one_s_are_fetched_anew(crawl_here, shop):
    def crawl():
        return wrapsmith.crawl(wrapsmith.load("list.toml"), f"{shop.url}/1", download={"link": Path("files")}, delay=0)

    stopped = crawl()
    assert len(list(islice(stopped, 2))) == 2
    stopped.close()
    for fetched in (1, 2):
        assert all(Path(row["link_file"]).exists() for row in crawl()) and shop.paths().count("/a") == fetched


@given(st.text('./\\:*?"<>| \0\n-_aé本', max_size=300))
def test_any_name_is_made_safe(stem):
    name = safe_name(stem, "0" * 12, ".pdf")
    assert name[0] not in ".-" and name.count(".") == 1 and len(name.encode()) < 200
    assert not set(name) & set('/\\:*?"<>| \0\n')


def test_a_crawl_in_python_is_one_call(crawl_here, shop):
    books, detail = wrapsmith.load("list.toml"), wrapsmith.load("detail.toml")
    shop.pages |= {"/find q=a%26b": shop.pages["/2"], "/e": (404, {}, "")}
    rows = wrapsmith.crawl(
        books, f"{shop.url}/find", follow={"link": detail}, data={"q": "a&b"}, header={"A": "1"}, delay=0
    )
    with pytest.warns(wrapsmith.SuspectWarning, match="404"):
        assert [row["price"] for row in rows] == [3.5, 4.5, None]
    for wrong in ({"dealy": 1}, {"delay": -1}, {"follow": "link"}, {"cookies": {"a": "1"}}):
        with pytest.raises(wrapsmith.WrapsmithError):
            wrapsmith.crawl(books, shop.url, **wrong)
