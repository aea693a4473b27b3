import csv
import gzip
import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

FOLLOW = ("--follow", "link=detail.toml")
FORMATS = Path(__file__).parents[1] / "formats"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_it_follows_the_next_link_and_each_record(crawl, shop):
    result = crawl(f"{shop.url}/1", *FOLLOW)
    assert (result.returncode, result.titles) == (0, "abcde")
    last = {"title": "e", "link": f"{shop.url}/e", "price": 5.5, "_source": f"{shop.url}/3", "_suspect": []}
    assert list(result.rows[-1].items()) == list(last.items())
    assert shop.paths()[0] == "/robots.txt" and len(shop.log) == 9


def test_max_pages_fetches_no_more(crawl, shop):
    result = crawl(f"{shop.url}/1", "--max-pages", 2)
    assert result.titles == "abcd" and "/3" not in shop.paths()
    assert f"stopped by --max-pages before {shop.url}/3" in result.stderr


def test_loops_and_repeated_pages_end_each_list(crawl, site, listing):
    web = site(
        {
            "/loop": listing("a", next="/loop2"),
            "/loop2": listing("b", next="/loop"),
            "/same": listing("a", next="/same2"),
            "/same2": listing("a", next="/never"),
            "/back": listing("c", next="/back2"),
            "/back2": (302, {"Location": "/back"}, ""),
        }
    )
    result = crawl(*(web.url + path for path in ("/loop", "/same", "/back", "/loop")))
    assert (result.returncode, result.titles) == (0, "aacb")
    assert "/never" not in web.paths() and "stopped at 2 repeated pages" in result.stderr


def test_a_changed_pager_is_not_taken_for_the_end_of_the_list(crawl, shop):
    shop.pages["/2"] = shop.pages["/2"].replace('rel="next"', "")
    result = crawl(f"{shop.url}/1", "--strict")
    assert (result.returncode, result.titles) == (1, "abcd")
    assert f"the list seems to go on at {shop.url}/3" in result.stderr and "/3" not in shop.paths()


def test_a_row_whose_page_fails_is_kept_and_flagged(crawl, shop, site):
    other = site({})
    shop.pages["/1"] = shop.pages["/1"].replace('"/a"', f'"{other.url}/a"').replace('"/b"', '"mailto:b@shop.example"')
    shop.pages |= {"/c": (404, {}, ""), "/d": "<p>Sold"}
    result = crawl(f"{shop.url}/1", *FOLLOW)
    assert result.returncode == 1 and other.log == []
    assert [(row["price"], row["_suspect"]) for row in result.rows] == [(None, ["price"])] * 4 + [(5.5, [])]
    assert f"Cannot fetch {shop.url}/c: the server answered 404" in result.stderr
    strict = crawl(f"{shop.url}/1", *FOLLOW, "--strict")
    assert strict.titles == "e" and "kept out 4 rows" in strict.stderr


def test_a_page_that_records_share_is_fetched_once(crawl, shop, listing):
    shop.pages["/3"] = listing("a", "a") + "<li><a>none</a>"
    rows = crawl(f"{shop.url}/1", *FOLLOW).rows
    assert [(row["price"], row["_suspect"]) for row in rows[-3:]] == [(1.5, []), (1.5, []), (None, [])]
    assert shop.paths().count("/a") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--follow", "url=detail.toml"], "no field 'url'. It has title, link"),
        (["--follow", "link=list.toml", "--follow", "title=list.toml"], "cannot be paired"),
        (["--follow", "detail.toml"], "FIELD=WRAPPER"),
        (["shop.example"], "does not start with https://"),
        (["--delay", "nan"], "not a number of seconds"),
        (["--warc", "pages.zip"], "ends in .warc.gz"),
        (["--from-warc", "list.toml"], "list.toml"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_fetched(crawl, shop, tmp_path, arguments, message):
    result = crawl(f"{shop.url}/1", "-o", "rows.csv", *arguments)
    assert (result.returncode, shop.log) == (2, []) and message in result.stderr
    assert not list(tmp_path.glob("*rows.csv*"))


def test_robots_txt_is_obeyed_unless_told_otherwise(crawl, shop):
    shop.pages["/robots.txt"] = "User-agent: *\nDisallow: /2"
    result = crawl(f"{shop.url}/1")
    assert (result.returncode, result.titles) == (1, "ab") and "robots.txt forbids it" in result.stderr
    assert crawl(f"{shop.url}/1", "--ignore-robots").titles == "abcde"


def test_a_history_gains_only_what_changed(crawl, shop, tmp_path):
    arguments = (f"{shop.url}/1", *FOLLOW, "-o", "prices.csv", "--append", "--key", "link")
    assert "5 new" in crawl(*arguments).stderr
    shop.pages["/c"] = "<b>£2.99</b>"
    assert "0 new, 1 changed, 4 unchanged" in crawl(*arguments).stderr
    rows = read_csv(tmp_path / "prices.csv")
    assert [row["price"] for row in rows[-2:]] == ["5.50", "2.99"] and rows[-1]["_fetched"]


def test_a_site_that_is_gone_replaces_nothing(crawl, site, tmp_path):
    for name in ("rows.csv", "pages.warc"):
        (tmp_path / name).write_text("title\nearlier\n")
    assert crawl(site({}).url, "-o", "rows.csv", "--warc", "pages.warc").returncode == 1
    assert {(tmp_path / name).read_text() for name in ("rows.csv", "pages.warc")} == {"title\nearlier\n"}


@pytest.mark.posix
@pytest.mark.parametrize(("kill", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_resume_loses_and_repeats_no_row_and_stores_no_secret(crawl, run, shop, tmp_path, environment, kill, code):
    start = shop.url.replace("://", "://ann:secret@") + "/1"
    arguments = [
        start,
        *FOLLOW,
        "-o",
        "rows.csv",
        "--warc",
        "pages.warc",
        "-H",
        "X-Key: secret",
        "--cookie",
        "a=secret",
    ]
    shop.pages["/d"] = [shop.hang, shop.pages["/d"]]
    command = ["wrapsmith", "crawl", "list.toml", "--delay", "0", *arguments]
    journal = tmp_path / ".rows.csv.journal"
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not ("/d" in shop.paths() and journal.read_text().count("\n") == 2):
            time.sleep(0.01)
        process.send_signal(signal.Signals[kill])
        assert "Traceback" not in process.communicate()[1] and process.returncode == code
    assert not (tmp_path / "rows.csv").exists() and "secret" not in journal.read_text()

    result = crawl(*arguments, "--resume")
    assert result.returncode == 0 and shop.paths().count("/1") == shop.paths().count("/a") == 1
    assert [row["title"] + row["price"][0] for row in read_csv(tmp_path / "rows.csv")] == ["a1", "b2", "c3", "d4", "e5"]
    assert (tmp_path / "pages.warc").read_text().count("WARC-Type: response") == 8
    assert all((headers["X-Key"], headers["Cookie"]) == ("secret", "a=secret") for _, headers in shop.log)
    assert "secret" not in result.stderr + "".join(path.read_text() for path in tmp_path.iterdir())
    assert not list(tmp_path.glob(".*"))


def test_a_warc_file_stands_in_for_the_site(crawl, run, shop, tmp_path, listing):
    shop.pages |= {"/0": (301, {"Location": "/1"}, ""), "/3": listing("e", next="/4"), "/4": listing("e", next="/5")}
    live = crawl(f"{shop.url}/0", *FOLLOW, "--warc", "pages.warc.gz")
    shop.log.clear()
    again = crawl(f"{shop.url}/0", *FOLLOW, "--from-warc", "pages.warc.gz")
    assert (again.returncode, again.rows, shop.log) == (0, live.rows, [])
    extracted = run("extract", "list.toml", "pages.warc.gz").stdout.splitlines()
    assert [json.loads(line)["title"] for line in extracted] == list("abcde")

    (tmp_path / "cut.warc").write_bytes(gzip.decompress((tmp_path / "pages.warc.gz").read_bytes())[:-20])
    assert "cut off" in crawl(f"{shop.url}/0", "--from-warc", "cut.warc").stderr


def test_the_files_of_the_first_release_still_resume_and_replay(crawl, tmp_path):
    shutil.copy(FORMATS / "crawl-1.journal", tmp_path / ".rows.csv.journal")
    result = crawl("https://shop.example/1", "--from-warc", FORMATS / "crawl-1.warc", "-o", "rows.csv", "--resume")
    assert "resumed after 1 page" in result.stderr
    assert [row["title"] for row in read_csv(tmp_path / "rows.csv")] == list("abc")


@pytest.mark.posix
def test_the_commands_in_the_docs_run(serve, examples, forking, tmp_path):
    page = (examples.parent / "docs/crawling.md").read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    (tmp_path / "examples").symlink_to(examples)
    command = ["bash", "-ec", script.replace("http://127.0.0.1:8000", serve(examples / "shop"))]
    subprocess.run(command, cwd=tmp_path, env=forking, check=True)
    rows = read_csv(tmp_path / "books.csv")
    assert len(rows) == 18 and all(row["pages"] and row["format"] and row["year"] for row in rows)
    assert [rows[1][name] for name in ("title", "pages", "year")] == ["Emma", "474", "1815"]
