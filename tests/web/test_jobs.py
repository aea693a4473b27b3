import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

import wrapsmith
from wrapsmith.cli import main
from wrapsmith.run.jobs.file import read_job
from wrapsmith.run.journal import Journal

DEFAULTS = 'output = "out.sqlite"\nkey = "link"\ndelay = 0\nwrapper = "list.toml"\n'
MOVE = "move /y" if sys.platform == "win32" else "mv"
FORMATS = Path(__file__).parents[1] / "formats"
pytestmark = pytest.mark.usefixtures("quick_retries")


def stored(name="out.sqlite"):
    with closing(sqlite3.connect(name)) as database:
        return database.execute("SELECT _site, _change, title FROM records").fetchall()


def tally(result):
    return {site["name"]: (site["status"], site["added"], site["changed"], site["removed"]) for site in result.sites}


def test_sites_share_one_dataset_and_their_changes_are_counted(job, cli, shop, site, listing):
    other = site({"/": listing("a", "z")})
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"\nfollow.link = "detail.toml"', two=f'urls = ["{other.url}/"]')
    assert tally(job.run()) == {"one": ("ok", 5, 0, 0), "two": ("ok", 2, 0, 0)}
    shop.pages["/b"], other.pages["/"] = "<b>£9</b>", listing("a", "y")
    assert re.findall(r"^(?:one|two) .*", cli("run", "job.toml").stdout, re.MULTILINE) == [
        "one   5     0      1        0        ok",
        "two   2     1      0        1        ok",
    ]
    changes = [json.loads(line) for line in cli("changes", "out.sqlite").stdout.splitlines()]
    assert [(row["_site"], row["_change"], row["title"], row["price"], row["_old"]) for row in changes] == [
        ("one", "changed", "b", 9, {"price": 2.5}),
        ("two", "added", "y", None, None),
        ("two", "removed", "z", None, None),
    ]
    assert cli("changes", "out.sqlite", "--format", "table").stdout.count("_change") == 2
    assert tally(job.run("--site", "two")) == {"two": ("ok", 0, 0, 0)}
    assert len(cli("changes", "out.sqlite", "--current").stdout.splitlines()) == 7
    assert not list(Path().glob(".*"))


def test_a_failed_site_costs_no_other_and_loses_no_record(job, shop, site, listing):
    other = site({"/": listing("z")})
    sites = {"one": f'urls = "{shop.url}/1"', "two": f'urls = "{other.url}/"'}
    job.write(DEFAULTS, **sites)
    job.run()
    del shop.pages["/2"]
    other.pages["/"] = listing("y", "z")
    Path("numbers.toml").write_text('format = 1\n[fields.link]\nxpath = "//b"\ntype = "integer"')
    url = sites["two"]
    job.write(
        DEFAULTS,
        clash=f'{url}\nwrapper = "numbers.toml"',
        **sites,
        lost=f'{url}\nwrapper = "absent.toml"',
        secret=f'{url}\ncookie = "${{NO_SUCH_VARIABLE}}"',
    )
    result = job.run()
    assert (result.returncode, tally(result)["one"], tally(result)["two"]) == (1, ("failed", 0, 0, 0), ("ok", 1, 0, 0))
    causes = ["another type", "404", "", "absent.toml", "NO_SUCH_VARIABLE is not set"]
    assert all(cause in site["reason"] for cause, site in zip(causes, result.sites, strict=True))


def test_a_run_that_is_cut_short_on_purpose_removes_nothing(job, shop):
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"')
    job.run()
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"\nmax-pages = 1')
    assert tally(job.run()) == {"one": ("ok", 0, 0, 0)}


def test_hosts_are_fetched_side_by_side_and_one_hosts_sites_in_turn(job, site, listing):
    together = threading.Barrier(3)

    def page(handler):
        together.wait(60)
        return listing("a")

    hosts = [site({"/": page, "/other": listing("b")}) for _ in range(3)]
    sites = {f"s{number}": f'urls = "{host.url}/"' for number, host in enumerate(hosts)}
    job.write(DEFAULTS, **sites, same=f'urls = "{hosts[0].url}/other"')
    assert job.run().returncode == 0
    assert hosts[0].paths() == ["/robots.txt", "/", "/robots.txt", "/other"]


@pytest.mark.posix
@pytest.mark.parametrize(("stop", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_is_resumed(job, shop, environment, stop, code):
    reached, last = threading.Event(), shop.pages["/3"]
    shop.pages["/3"] = lambda handler: reached.set() or shop.hang(handler)
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"')
    with subprocess.Popen(["wrapsmith", "run", "job.toml"], env=environment) as process:
        assert reached.wait(120)
        while not any(path.read_bytes().count(b"\n") == 3 for path in Path().glob(".*.journal")):
            assert process.poll() is None
            time.sleep(0.01)
        assert "Another run is writing" in job.run().stderr
        process.send_signal(signal.Signals[stop])
    shop.pages["/3"] = last
    assert (process.returncode, tally(job.run())) == (code, {"one": ("ok", 5, 0, 0)})
    assert shop.paths().count("/1") == 1 and not list(Path().glob(".*"))


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_run_that_stopped_after_writing_adds_nothing_twice(job, cli, shop, monkeypatch, is_stale):
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"')
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "remove", lambda self: None)
        job.run()
    for path in Path().glob(".*.journal") if is_stale else ():
        os.utime(path, (0, 0))
    assert tally(job.run()) == {"one": ("ok", 0 if is_stale else 5, 0, 0)}
    assert (len(stored()), shop.paths().count("/1")) == (5, 1 + is_stale)


def test_without_a_key_each_site_replaces_only_its_own_rows(job, site, listing):
    web = site({"/1": listing("a"), "/2": listing("b")})
    job.write(DEFAULTS.replace('key = "link"\n', "").replace("sqlite", "jsonl"), **job.urls(web, one="/1", two="/2"))
    job.run()
    web.pages.update({"/1": listing("c"), "/2": (404, {}, "")})
    for arguments in ([], ["--site", "one"]):
        job.run(*arguments)
        rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
        assert [(row["_site"], row["title"]) for row in rows] == [("one", "c"), ("two", "b")]
    assert not list(Path().glob("*previous*"))


@pytest.mark.parametrize("name", ["out.sqlite", "out.csv"])
def test_a_site_takes_over_the_history_of_a_crawl(job, cli, shop, listing, name):
    cli("crawl", "list.toml", f"{shop.url}/1", "--delay", "0", "-o", name, "--key", "link")
    job.write(DEFAULTS.replace("out.sqlite", name), **job.urls(shop, one="/1", two="/3"))
    assert "do not name their site" in job.run().stderr
    shop.pages["/3"] = listing("f")
    assert tally(job.run("--site", "one")) == {"one": ("ok", 1, 0, 1)}
    assert tally(job.run()) == {"one": ("ok", 0, 0, 0), "two": ("ok", 1, 0, 0)}


def test_only_a_new_or_changed_records_page_is_fetched(job, cli, shop, listing):
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"\nfollow.link = "detail.toml"\nfollow_changed = true')
    page = shop.pages.pop("/a")
    assert job.run().returncode == 1
    shop.pages.update({"/a": page, "/3": '<li><a href="/e">E</a>' + listing("f"), "/f": "<b>£6</b>"})
    shop.log.clear()
    assert tally(job.run()) == {"one": ("ok", 1, 2, 0)}
    assert sorted(shop.paths()) == ["/1", "/2", "/3", "/a", "/e", "/f", "/robots.txt"]
    current = map(json.loads, cli("changes", "out.sqlite", "--current").stdout.splitlines())
    assert sorted(row["price"] for row in current) == [1.5, 2.5, 3.5, 4.5, 5.5, 6]
    assert (
        "needs a --key"
        in cli("crawl", "list.toml", shop.url, "--follow", "link=detail.toml", "--follow-changed").stderr
    )


def test_only_what_failed_is_fetched_again(job, shop):
    job.write(DEFAULTS, **job.urls(shop, one="/1"))
    page = shop.pages.pop("/3")
    assert tally(job.run()) == {"one": ("failed", 4, 0, 0)}
    shop.pages["/3"] = page
    assert tally(job.run("--retry-failed")) == {"one": ("ok", 1, 0, 0)}
    assert shop.paths().count("/1") == 1 and not list(Path().glob(".*"))


def test_a_file_of_urls_and_a_nested_list_work_from_another_folder(job, cli, site, listing, monkeypatch, tmp_path):
    web = site({"/": listing("tools"), "/tools": listing("saw", "axe")})
    Path("urls.txt").write_text(web.url)
    job.write(DEFAULTS, one='urls = "urls.txt"\nfollow.link = "list.toml"\nkey = "link_link"')
    monkeypatch.chdir(tmp_path.parent)
    assert "2 rows from 1 site" in cli("run", tmp_path / "job.toml").stderr
    assert "link_title" in cli("check", tmp_path / "job.toml").stdout
    assert cli("digest", tmp_path / "job.toml", "-o", tmp_path / "a.html").returncode == 0
    assert "axe" in (tmp_path / "a.html").read_text()


def test_a_linked_page_that_fails_is_no_change(job, shop):
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"\nfollow.link = "detail.toml"')
    job.run()
    page = shop.pages.pop("/a")
    assert tally(job.run()) == {"one": ("suspect", 0, 0, 0)}
    shop.pages["/a"] = page
    assert tally(job.run()) == {"one": ("ok", 0, 0, 0)}


def test_secrets_come_from_files_and_the_environment_and_go_nowhere_else(job, site, listing, monkeypatch):
    web = site({"/?key=open-sesame": listing("a")})
    monkeypatch.setenv("KEY", "open-sesame")
    Path("token.txt").write_text("swordfish\n")
    urls = f'urls = ["{web.url}/?key=${{KEY}}", "{web.url}/gone?key=${{KEY}}"]'
    job.write(DEFAULTS + 'header = "Authorization: Bearer ${file:token.txt}"\n', one=urls)
    result = job.run()
    assert web.log[-1][1]["Authorization"] == "Bearer swordfish" and stored() == [("one", "added", "a")]
    said = result.stdout + result.stderr + Path("out.sqlite").read_text("latin-1")
    assert "/gone?key=${KEY}" in said and not re.search("sesame|swordfish", said)


def test_a_repair_is_proposed_and_never_adopted(job, cli, serve, examples, tmp_path):
    shutil.copytree(examples / "shop", "site")
    url = f"{serve(tmp_path / 'site')}/page-1.html"
    cli("learn", url, "-o", "books.toml", "--examples", examples / "books.csv")
    job.write(DEFAULTS, one=f'urls = "{url}"\nwrapper = "books.toml"\nstrict = true')
    assert job.run().sites[0]["proposals"] == []
    shutil.copytree(examples / "shop-redesigned", "site", dirs_exist_ok=True)
    before, result = Path("books.toml").read_bytes(), job.run()
    assert f"{MOVE} books.proposed.toml books.toml" in result.stderr and Path("books.toml").read_bytes() == before
    Path(result.sites[0]["proposals"][0]).replace("books.toml")
    (site,) = job.run().sites
    assert (site["status"], site["rows"], site["added"], site["removed"]) == ("ok", 18, 0, 0)


def test_the_last_good_rows_mend_a_wrapper_that_has_no_backups(job, site):
    names = ["Amber lamp", "Brass kettle", "Copper pan", "Dutch oven"]
    old = '<li><a href="/{0}">{1}</a></li>'
    new = '<div class="card"><h3>Offer {0}</h3><p class="what">{1}</p><a href="/{0}">More</a></div>'
    web = site({"/": "".join(old.format(*each) for each in enumerate(names))})
    job.write(DEFAULTS, **job.urls(web, one="/"))
    job.run()
    web.pages["/"] = "".join(new.format(*each) for each in enumerate(names))
    assert "4 of them just as in the last good rows" in job.run().stderr
    assert [row["title"] for row in wrapsmith.load("list.proposed.toml").extract(web.pages["/"])] == names


def test_check_takes_a_job_and_writes_nothing(job, cli, shop):
    job.write(DEFAULTS, one=f'urls = "{shop.url}/1"\nfollow.link = "detail.toml"\nwarc = "a.warc"', two='urls = "x"')
    before = sorted(Path().iterdir())
    result = cli("check", "--json", "job.toml")
    one, two = json.loads(result.stdout)["sites"]
    assert (result.returncode, one["ok"], one["fields"]["price"]["fill"], two["ok"]) == (1, True, 1, False)
    assert "all is well" in cli("check", "job.toml", "--site", "one").stderr and sorted(Path().iterdir()) == before


def test_a_site_takes_every_flag_of_crawl(job):
    job.write(DEFAULTS, one="nonsense = 1")
    with pytest.raises(wrapsmith.WrapsmithError) as error:
        read_job(Path("job.toml"))
    keys = set(re.findall(r"\w+", str(error.value).partition("The keys are")[2]))
    flags = {max(each.opts, key=len).lstrip("-").replace("-", "_") for each in main.get_command(None, "crawl").params}
    assert flags - {"retry_failed"} <= keys  # it is about one run, and says nothing of a site


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "A job has a [[sites]] table"),
        ("version = 2", "has version 2"),
        ("outptu = 'a.csv'\n[[sites]]", "Unknown key `outptu`. Did you mean `output`?"),
        ("[[sites]]\nname = 'a'\nurl = 'b'", "Site 'a': Unknown key `url`. Did you mean `urls`?"),
        ("[[sites]]\nwrapper = 'a'", "Site 1: It needs a `name`."),
        ("[[sites]]\nname = 'a'\nwrapper = 'a'\ndelay = -1", "`delay`: Expected `float` >= 0"),
        ("[[sites]]\nname = 'a'\nwrapper = 'a'\nkey = 1", "`key`: Expected `array`"),
        ('[[sites]]\nname = "a"\nwrapper = "\\u0000"', "NUL"),
        ("[[sites]]\nname = 'a'\nwrapper = 'a'", "has no output"),
        ("[[sites]]\nname = 'a'\nwrapper = 'a'\n" * 2, "Two sites are named 'a'"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_any_work(job, cli, text, message):
    Path("job.toml").write_text(text)
    result = cli("run", "job.toml")
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_a_job_of_version_1_opens_with_paths_from_its_own_folder(monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    first, second = read_job(FORMATS / "job-1.toml").sites
    assert (first.output.path, first.options.follow) == (
        FORMATS / "prices.sqlite",
        {"link": str(FORMATS / "product.toml")},
    )
    assert (first.output.removals, first.options.delay, second.options.delay) == (True, 1, 2)
    assert (second.output.removals, second.options.header) == (False, ("Authorization: Bearer secret",))
