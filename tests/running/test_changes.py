import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrapsmith.run.delivery import Output, to_file
from wrapsmith.run.history.changes import current_rows, latest_changes, open_history
from wrapsmith.run.output import Origin
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Column

SAVED = Path(__file__).parent.parent / "formats"
NAMES = [f"history.{each}" for each in ("jsonl", "json", "csv", "sqlite", "parquet")]
every_format = pytest.mark.parametrize("name", NAMES)
both_stores = pytest.mark.parametrize("name", ["history.csv", "history.sqlite"])


@pytest.fixture
def day(shop, extract):
    """`day(name, Dune=4)` runs on a page with these books and prices."""

    def day(name, *flags, **books):
        shop.write("a.html", b"".join(shop.page(title, price=price) for title, price in books.items()) or shop.page())
        return extract("a.html", "-o", name, "--key", "title", *flags)

    return day


@pytest.fixture
def changes(cli):
    def changes(*arguments):
        result = cli("changes", *arguments)
        assert result.returncode == 0, result.stderr
        rows = map(json.loads, result.stdout.splitlines())
        if "--current" in arguments:
            return {row["title"]: row["price"] for row in rows}
        return [(row["_change"], row["title"], row["_old"]) for row in rows]

    return changes


@every_format
def test_records_are_added_changed_removed_and_come_back(day, changes, name):
    day(name, "--removals", Dune=4, Emma=5)
    assert changes(name) == [("added", "Dune", None), ("added", "Emma", None)]
    assert "1 new, 1 changed, 0 unchanged, 1 removed" in day(name, "--removals", Dune=3, Ulysses=9).stderr
    assert changes(name) == [("changed", "Dune", {"price": 4}), ("added", "Ulysses", None), ("removed", "Emma", None)]
    day(name, "--removals", Dune=3, Ulysses=9)
    assert (changes(name), changes(name, "--current")) == ([], {"Dune": 3, "Ulysses": 9})
    day(name, "--removals", Dune=3, Emma=5, Ulysses=9)
    assert changes(name) == [("added", "Emma", None)]
    assert (len(changes(name, "--since", "2001-02-03")), changes(name, "--since", "2999-01-01T10:00+02:00")) == (6, [])


@both_stores
def test_without_the_flag_the_columns_are_as_ever_and_nothing_is_removed(shop, day, changes, name):
    day(name, Dune=4, Emma=5)
    day(name, Dune=3)
    assert changes(name) == [("changed", "Dune", {"price": 4})]
    assert list(shop.rows(name)[0])[-3:] == ["_source", "_suspect", "_fetched"]
    day(name, "--removals", Dune=3)
    assert changes(name) == [("removed", "Emma", None)]


@both_stores
def test_only_a_complete_run_removes(shop, day, changes, name):
    day(name, "--removals", Dune=4, Emma=5)
    shop.write("empty.html", b"")
    assert "1 record that it did not find" in day(name, "--removals", "empty.html", Dune=4).stderr
    assert day(name, "--removals", Dune="Sold out").returncode == 1
    assert "No record was found" in day(name, "--removals").stderr
    assert (changes(name), changes(name, "--current")) == ([], {"Dune": 4, "Emma": 5})


@both_stores
def test_an_ignored_field_is_no_change(shop, day, changes, name):
    day(name, "--ignore", "price", Dune=4)
    assert "0 changed, 1 unchanged" in day(name, "--ignore", "price", Dune=5).stderr
    shop.wrapper.write_text(shop.wrapper.read_text().replace("./u", "./s"))
    day(name, "--ignore", "price", Dune=6)
    assert changes(name) == [("changed", "Dune", {"stock": 3})]
    assert "'cost': it is not a field" in day(name, "--ignore", "cost", Dune=6).stderr


@pytest.mark.parametrize(("name", "flags"), [*((name, []) for name in NAMES), ("history.db", ["--removals"])])
def test_a_field_that_is_added_is_no_change_until_it_changes(shop, day, changes, name, flags):
    day(name, *flags, Dune=4, Emma=5)
    fields = '[fields.tag]\nxpath = "./i[1]"\n[fields.more]\nxpath = "./i"\nmany = true\n[fields.sale]\nxpath = "./s"\n'
    shop.wrapper.write_text(f'{shop.wrapper.read_text()}{fields}[fields.offers.fields.who]\nxpath = "./em"\n')
    assert "0 new, 1 changed, 1 unchanged" in day(name, *flags, Dune=4, Emma=6).stderr
    assert changes(name) == [("changed", "Emma", {"price": 5})]
    day(name, *flags, Dune=4, Emma=6)
    assert [row["tag"] or None for row in shop.rows(name)] == [None, None, "old", "old"]
    shop.wrapper.write_text(shop.wrapper.read_text().replace('"./s"', '"./u"'))
    day(name, *flags, Dune=4, Emma=6)
    assert changes(name) == [("changed", "Dune", {"sale": None}), ("changed", "Emma", {"sale": None})]


@every_format
def test_a_history_of_the_first_release_is_read_as_it_is(shop, cli, day, changes, name):
    shutil.copy(SAVED / name, name)
    assert "Give the --key" in cli("changes", name).stderr
    assert changes(name, "--key", "title") == [("added", "Dune", None)]
    assert Path(name).read_bytes() == (SAVED / name).read_bytes()
    day(name, "--removals", Emma=1)
    assert changes(name) == [("added", "Emma", None), ("removed", "Dune", None)]


@pytest.mark.parametrize("name", ["history-2.csv", "history-2.sqlite"])
def test_a_saved_history_that_records_its_runs_goes_on(day, changes, name):
    for path in SAVED.glob(f"*{name}*"):
        shutil.copy(path, path.name)
    assert changes(name) == [("changed", "Dune", {"price": 4.5}), ("added", "Ada", None), ("removed", "Emma", None)]
    assert "0 new, 0 changed, 3 unchanged" in day(name, "--removals", Dune=3, Kim=4.5, Ada=4.5).stderr


def test_runs_that_were_not_recorded_are_told_by_their_times(shop, changes):
    lines = [
        "a,1,p1,01T06:00:00",
        "b,1,p2,01T06:00:02",
        "b,2,p2,02T06:00:02",
        "a,2,p1,03T06:00:00",
        "c,1,p2,03T06:00:03",
    ]
    rows = [f"{line[:7]}[],2025-04-{line[7:]}Z" for line in lines]
    shop.write("h.csv", "\n".join(["title,price,_source,_suspect,_fetched", *rows]).encode())
    assert changes("h.csv", "--key", "title") == [("changed", "a", {"price": "1"}), ("added", "c", None)]
    assert len(changes("h.csv", "--key", "title", "--since", "2025-04-02")) == 3


def test_rows_that_someone_deletes_or_edits_in_a_database_count(shop, day):
    day("h.db", "--removals", Dune=4, Emma=5)
    day("h.db", "--removals", Dune=3, Emma=5)
    shop.query("h.db", "DELETE FROM records WHERE price = 3")
    shop.query("h.db", "UPDATE records SET title = 'Ada' WHERE title = 'Emma'")
    assert "0 new, 0 changed, 2 unchanged, 0 removed" in day("h.db", "--removals", Dune=4, Ada=5).stderr


def test_changes_go_to_a_table_or_any_format(shop, cli, day):
    day("h.db", Dune=4, Emma=1)
    day("h.db", Dune="3.50", Emma=1)
    assert cli("changes", "h.db", "--format", "table").stdout.splitlines()[2].split()[:5] == [
        *("changed", "Dune", "4.0", "→", "3.5")
    ]
    for name in 2 * ["out.csv", "out.xlsx", "out.sqlite", "out.parquet"]:
        assert cli("changes", "h.db", "-o", name).returncode == 0
        assert [(row["_change"], json.loads(row["_old"])) for row in shop.rows(name)] == [("changed", {"price": 4})]
    assert not list(shop.folder.glob("*previous*"))
    assert "the history itself" in cli("changes", "h.db", "-o", "h.db").stderr


@pytest.mark.parametrize("name", [*NAMES, "a.xlsx", "a.txt"])
@pytest.mark.parametrize("content", [None, b"\xff\x00 no history", b"a,b\n1,2\n", b"[1]"])
def test_what_is_no_history_is_refused(shop, cli, name, content):
    if content is not None:
        shop.write(name, content)
    result = cli("changes", name, "--key", "a")
    assert (result.returncode, result.stdout, name in result.stderr) == (2, "", True), result.stderr


COLUMNS = {"k": Column(), "v": Column(int), "_source": Column(), "_suspect": Column(many=True)}
runs = st.lists(st.lists(st.tuples(st.sampled_from([None, "a", "b"]), st.integers(0, 2)), max_size=5), max_size=4)


def add(path, pairs, **flags):
    def produce(earlier):
        yield PageResult("a", "ok", rows=[{"k": k, "v": v, "_source": "a", "_suspect": []} for k, v in pairs])

    output = Output(path, key=("k",), **flags)
    return to_file(produce, COLUMNS, output, {}, watch=lambda _: None, origin=Origin(can_tell_empty=True)).history


@both_stores
@settings(max_examples=15)
@given(runs=runs)
def test_the_changes_lead_from_one_run_to_the_next_whatever_the_keys(name, runs):
    with tempfile.TemporaryDirectory() as folder:
        path, state = Path(folder, name), set()
        for pairs in runs:
            add(path, pairs, removals=True)
            with closing(open_history(path)) as history:
                for row in latest_changes(history):
                    if row["_change"] != "added":
                        state.remove((row["k"], (row["_old"] or row)["v"]))
                    if row["_change"] != "removed":
                        state.add((row["k"], row["v"]))
                current = [(row["k"], row["v"]) for row in current_rows(history)]
            assert state == set(pairs) == set(current) and len(current) == len(state)


@settings(max_examples=15)
@given(runs=runs)
def test_no_row_is_lost_and_a_second_run_adds_nothing(runs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "history.jsonl")
        for pairs in filter(None, runs):
            add(path, pairs)
            assert set(pairs) <= {(row["k"], row["v"]) for row in map(json.loads, path.read_bytes().splitlines())}
            assert add(path, pairs)["unchanged"] == len(pairs)
