"""What later releases must keep: the names in Python, the flags, and the files of each format."""

import datetime
import pickle
import subprocess
import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
from bookshop import page

import wrapsmith
from wrapsmith.cli import COMMANDS, main
from wrapsmith.wrapper import model

FORMATS = Path(__file__).parent.parent / "formats"
FLAGS = {
    "learn": "--ask --base-url --cookie --cookies --cursor-param --data --examples --field --header --json --list "
    "--load-more --max-page-size --method --min-records --next-page --no-next-page --output --page-param --render "
    "--required --skip-slip --timeout --type --update --wait-for -H -f -o",
    "suggest": "--base-url --columns --cookie --cookies --data --header --json --load-more --max-page-size --output "
    "--pick --rename --render --timeout --wait-for -H -c -o",
    "extract": "--append --base-url --cookie --cookies --data --format --header --ignore --jobs --key --load-more "
    "--max-page-size --output --page-timeout --removals --render --resume --scheduler --strict --timeout "
    "--wait-for -H -o",
    "check": "--base-url --cookie --cookies --data --expected --header --jobs --json --load-more --max-page-size "
    "--page-timeout --render --scheduler --timeout --wait-for -H",
    "repair": "--base-url --cookie --cookies --data --header --max-page-size --output --previous --render --timeout "
    "--wait-for -H -o",
    "studio": "--base-url --cookie --cookies --data --delay --header --load-more --max-page-size --no-browser "
    "--no-suggestion --output --plain --port --render --timeout --wait-for -H -o",
    "login": "--output -o",
    "crawl": "--allow-host --append --connections --cookie --cookies --data --delay --download --follow "
    "--follow-changed --format --from-warc --header --ignore --ignore-robots --inputs --key --load-more "
    "--max-file-size --max-page-size --max-pages --output --page-param --removals --render --resume "
    "--retry-failed --strict --timeout --wait-for --warc -H -o",
    "run": "--json --no-resume --resume --retry-failed --site",
    "changes": "--current --format --ignore --key --output --since --site -o",
    "digest": "--cookie --cookies --header --max-page-size --output --render --timeout --wait-for -H -o",
    "export": "",
    "merge": "--costs --show-alignment",
}
LOCATOR = "xpath column row json inside without after before shape occurrence split join span"
KEYS = {
    model.Spec: "format document render wait_for load_more next_page cursor_param page_param "
    "records fields templates learned",
    model.Template: "when records fields",
    model.Locator: LOCATOR,
    model.Inside: "kind xpath",
    model.Records: f"{LOCATOR} alternatives min",
    model.Field: f"{LOCATOR} alternatives many type decimal units currency date_format language required fields",
    model.Learned: "site closed frame content records fields templates",
    model.RuleStats: "xpath checksum evidence weight label fill seen shapes length count profile backups rivals fields",
    model.Profile: "patterns words variety place",
    model.Backup: f"{LOCATOR} evidence weight",
}


def keys_in(value):
    if isinstance(value, dict):
        inner = [list(each.values()) if key == "fields" else each for key, each in value.items()]
        return set(value) | keys_in(inner)
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_the_names_in_python():
    names = "Not Page Question Report SuspectWarning Wrapper WrapsmithError crawl extract_frame extract_many learn load"
    names += " merge repair suggest Change FieldReport Repair"
    names += " BadWrapper ExampleError FormatError NotAPage Notice Slip Stopped ValueNotFound"
    assert {getattr(wrapsmith, name).__name__ for name in wrapsmith.__all__} == set(names.split())
    project = tomllib.loads((FORMATS.parents[1] / "pyproject.toml").read_text())["project"]
    assert wrapsmith.__version__ == project["version"]


@pytest.mark.parametrize(
    ("call", "kind", "facts"),
    [
        (lambda: wrapsmith.load("no.toml"), "BadWrapper", {"path": "no.toml"}),
        (lambda: wrapsmith.load(FORMATS / "job-1.toml"), "BadWrapper", {"path": str(FORMATS / "job-1.toml")}),
        (lambda: wrapsmith.Page(b"%PDF-1.4", "https://a.example/"), "NotAPage", {"name": "https://a.example/"}),
        (
            lambda: wrapsmith.learn("<b>Dune</b>", {"title": "Emma"}),
            "ValueNotFound",
            {"field": "title", "value": "Emma"},
        ),
        (
            lambda: wrapsmith.learn("<b>03/04/2025</b>", {"day": "03/04/2025"}, types={"day": "date"}),
            "FormatError",
            {"field": "day", "choices": {"date:%d/%m/%Y": "2025-04-03", "date:%m/%d/%Y": "2025-03-04"}},
        ),
    ],
)
def test_an_error_has_its_facts_also_in_another_process(call, kind, facts):
    with pytest.raises(getattr(wrapsmith, kind)) as caught:
        call()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert ({name: getattr(copy, name) for name in facts}, str(copy)) == (facts, str(caught.value))


def test_the_flags_of_every_command():
    options = {name: main.get_command(None, name).params for name in COMMANDS}
    flags = {name: [flag for each in own for flag in each.opts + each.secondary_opts] for name, own in options.items()}
    assert {name: " ".join(sorted(flag for flag in own if flag[0] == "-")) for name, own in flags.items()} == FLAGS


def test_the_keys_of_a_wrapper():
    assert {table: " ".join(table.__struct_fields__) for table in KEYS} == KEYS


def test_the_saved_wrappers_use_every_key():
    files = [tomllib.loads(path.read_text(encoding="utf-8")) for path in FORMATS.glob("wrapper-*.toml")]
    assert keys_in(files) - {"css", "p"} == {key for keys in KEYS.values() for key in keys.split()}  # p is a unit


def test_the_manual_names_every_key():
    manual = (Path(__file__).parents[2] / "docs/wrapper-file.md").read_text(encoding="utf-8")
    assert [key for keys in KEYS.values() for key in keys.split() if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("path", sorted(FORMATS.glob("wrapper-*.toml")), ids=lambda path: path.name)
def test_a_saved_wrapper_is_saved_again_as_it_was(path):
    assert wrapsmith.load(path).to_toml() == path.read_text(encoding="utf-8")


def test_the_saved_list_wrapper_gives_its_rows():
    wrapper = wrapsmith.load(FORMATS / "wrapper-1-list.toml")
    terms = page(
        """<dl><dt data-tags="sand, worms" data-book='{"id": 7}'>Dune <small>new</small>
        <dd><b>1.299 €</b><p>Added 03/04/2025 by Jo, 412 pages</p><q>Long.</q><q>Dry.</q>
        <table><tr><th>Count<th>Shop<tr><td>2<td>York</table><dt>Emma<dd><b>9 €</b><ins>4,50 €</ins></dl>
        <a rel="next" href="2">More</a>"""
    )
    columns = page('<table id="compare"><tr><td><th>Emma<tr><td>Price<td>$4.50</table>')
    dune = {"title": "Dune", "price": 1299, "added": datetime.date(2025, 4, 3), "pages": 412, "tags": ["sand", "worms"]}
    dune |= {"summary": "Long. Dry.", "id": "7", "copies": [{"shop": "York"}]}
    emma = dict.fromkeys(dune) | {"title": "Emma", "price": Decimal("4.50")}
    assert wrapper.extract(terms) == [dune, emma]
    assert wrapper.extract(columns) == [emma]
    assert (wrapper.next_page(terms), wrapper.next_page(columns)) == ("https://shop.example/shelf/2", None)


def test_the_saved_feed_wrapper_gives_its_rows():
    item = """<title>Lamp</title><price>50p</price><fee>$4</fee><day>3 Agustus 2025</day>
        <description><![CDATA[<img srcset="a.png 1x, b.png 2x"><dl><dt>Brand<dd>Corvo</dl>]]></description>"""
    lamp = {"title": "Lamp", "price": Decimal("0.50"), "fee": "CAD", "day": datetime.date(2025, 8, 3)}
    lamp |= {"image": "b.png", "facts": {"Brand": "Corvo"}}
    assert wrapsmith.load(FORMATS / "wrapper-2-feed.toml").extract(f"<rss><item>{item}</item></rss>") == [lamp]


@pytest.mark.parametrize(("name", "status"), [("price", "ok"), ("cost", "recovered")])
def test_the_saved_backups_still_vote(name, status):
    book = f'<li class="book"><b>Price:</b><span class="{name}" itemprop="price">£4.50</span><p><i>York</i></p></li>'
    report = wrapsmith.load(FORMATS / "wrapper-1-learned.toml").check(page(f'<ul id="results">{book * 2}</ul>'))
    assert (report.records, report.status) == ([{"price": "£4.50", "copies": [{"shop": "York"}]}] * 2, status)


def test_extracting_imports_neither_the_learner_nor_what_it_does_not_use():
    script = "import sys, wrapsmith; wrapsmith.load(sys.argv[1]).check('<dt>Dune'); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", script, FORMATS / "wrapper-1-list.toml"], text=True
    ).split()
    assert "wrapsmith.wrapper.wrapper" in modules
    assert {"wrapsmith.learner", "tomlkit", "httpx", "rich", "babel", "pandas"}.isdisjoint(modules)
