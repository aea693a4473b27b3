import json
import shlex
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

import wrapsmith
from wrapsmith.cli import main

pytestmark = pytest.mark.usefixtures("here")

BOOKS = "shop/page-1.html -o w.toml --list -f title=Dune -f price=£9.99 -f title=Frankenstein -f price=£5.25"
BY_HAND = """format = 1

# Checked in May.
[records]
xpath = "//ul[@id='books']/li"

[fields.title]
xpath = ".//h2"  # not the link

[fields.price]
xpath = ".//p[@class='offer']/*[1]"
"""


def learn(arguments):
    """In this process, which is quicker than `run`."""
    return CliRunner().invoke(main, ["learn", *shlex.split(arguments)], catch_exceptions=False)


def extracted(page, wrapper="w.toml"):
    return wrapsmith.load(wrapper).extract(Path(page))


def test_two_typed_rows_give_the_rows_of_another_page(run):
    result = run("learn", *shlex.split(BOOKS))
    assert result.returncode == 0
    spec = wrapsmith.load("w.toml").spec
    for shown in ("6 records", "6/6", spec.records.xpath, spec.fields["price"].xpath, "Kindred", "page-2.html"):
        assert shown in result.stdout
    assert "--type price=price" in result.stdout
    assert extracted("shop/page-2.html")[:2] == [
        {"title": "Dracula", "price": "£6.40"},
        {"title": "Jane Eyre", "price": "£3.99"},
    ]


def test_a_url_is_fetched(run, serve, here):
    site = serve(here / "shop")
    flags = ["-f", "link=books/dune.html", "-f", "link=books/emma.html"]
    assert f"{site}/books/kindred.html" in run("learn", f"{site}/page-1.html", "-o", "w.toml", "--list", *flags).stdout
    missing = run("learn", f"{site}/gone.html", "-o", "w.toml", "--list", *flags)
    assert missing.returncode == 2 and "404" in missing.stderr


@pytest.mark.posix
def test_a_page_built_by_a_script_is_rendered_and_the_wrapper_remembers(run, serve, here):
    script = "document.body.innerHTML = '<h1>Du' + 'ne</h1><i>Her' + 'bert</i>'"
    (here / "app.html").write_text(f"<body><script>setTimeout(() => {{ {script} }}, 50)</script></body>")
    url = f"{serve(here)}/app.html"
    assert run("learn", url, "-o", "w.toml", "-f", "title=Dune", "--wait-for", "//h1").returncode == 0
    assert run("learn", url, "--update", "w.toml", "-f", "author=Herbert").returncode == 0
    spec = wrapsmith.load("w.toml").spec
    assert (spec.render, spec.wait_for, list(spec.fields)) == (True, "//h1", ["title", "author"])


def test_a_detail_page_with_several_values_and_types():
    learn(
        "shop/books/dune.html shop/books/emma.html -o w.toml -f title=Dune -f pages=412 -f added=2025-01-14 "
        "-f 'genres=Science fiction' -f genres=Adventure --type pages=integer --type 'added=date:%d %B %Y'"
    )
    (book,) = extracted("shop/books/solaris.html")
    assert book | {"added": str(book["added"])} == {
        "title": "Solaris",
        "pages": 204,
        "added": "2025-05-12",
        "genres": ["Science fiction", "Philosophy"],
    }


def test_flags_and_a_spreadsheets_file_give_the_same_wrapper(here):
    learn(f"{BOOKS} -f 'note=Staff pick' -f note=")
    saved = "My books;;\r\n\r\ntitle;price;note\r\nDune;£9.99;Staff pick\r\nFrankenstein;£5.25;null\r\n"
    (here / "e.csv").write_bytes(saved.encode("cp1252"))
    assert "2/6" in learn("shop/page-1.html -o file.toml --examples e.csv").stdout
    assert (here / "file.toml").read_bytes() == (here / "w.toml").read_bytes()


def test_settings_are_recorded():
    learn(f"{BOOKS} --required price --min-records 5 --next-page \"//a[.='Next']\" --method absolute")
    wrapper = wrapsmith.load("w.toml")
    assert (wrapper.spec.fields["price"].required, wrapper.spec.records.min) == (True, 5)
    assert wrapper.spec.records.xpath.startswith("/html")
    assert wrapper.next_page(Path("shop/page-2.html")) == "page-3.html"
    learn("--update w.toml --no-next-page")
    learn("shop/page-1.html --update w.toml -f rating=4.6")
    assert wrapsmith.load("w.toml").spec.next_page is None


def test_an_update_adds_a_field_and_leaves_the_rest(here):
    (here / "w.toml").write_text(BY_HAND)
    assert "Added author." in learn("shop/page-1.html --update w.toml -f 'author=Jane Austen'").stdout
    assert BY_HAND.removeprefix("format = 1\n") in (here / "w.toml").read_text()
    assert extracted("shop/page-2.html")[0]["author"] == "Bram Stoker"


def test_an_update_says_how_to_give_one_record_several_values(here):
    item = "<li><h2>{}</h2><p><i>{}</i> <i>{}</i></p></li>".format
    (here / "p.html").write_text(f"<ul id=books>{item('Dune', 'Epic', 'Space')}{item('Emma', 'Wit', 'Love')}</ul>")
    (here / "w.toml").write_text(BY_HAND)
    assert "give one of its other fields too" in learn("p.html --update w.toml -f tags=Epic -f tags=Space").stderr
    (here / "w.toml").write_text(BY_HAND)
    result = learn("p.html --update w.toml -f title=Dune -f tags=Epic -f tags=Space")
    assert "no record here has price" in result.stderr
    assert extracted("p.html")[1]["tags"] == ["Wit", "Love"]


def test_an_update_needs_no_examples_to_change_a_type(here):
    (here / "w.toml").write_text(BY_HAND)
    learn("shop/page-1.html --update w.toml -o typed.toml --type price=price --required title")
    assert extracted("shop/page-2.html", "typed.toml")[0]["price"] == Decimal("6.40")
    assert (here / "w.toml").read_text() == BY_HAND


@pytest.mark.parametrize("output", ["out.csv", "out.json", "out.jsonl"])
def test_a_corrected_output_reteaches_only_what_was_corrected(run, here, output):
    (here / "w.toml").write_text(BY_HAND)
    run("extract", "w.toml", "shop/page-1.html", "shop/page-2.html", "-o", output)
    (here / output).write_bytes((here / output).read_bytes().replace(b"7.99", b"5.25"))
    result = learn(f"./shop/page-1.html --update w.toml --examples {output}")
    assert "Changed price." in result.stdout and "Rows not used for that reason: 6" in result.stderr
    assert 'xpath = ".//h2"  # not the link' in (here / "w.toml").read_text()
    assert extracted("shop/page-2.html")[1]["price"] == "£3.99"


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.jsonl"])
def test_an_output_that_is_right_changes_nothing(run, here, output):
    item = "<li><h2>{}</h2><b>{}</b><time>{}</time><i>{}</i><i>{}</i></li>".format
    items = item("=SUM(1)", "-4.50", "3 May 2025", "a", "b") + item("'@home'", "1,200.00", "14 May 2025", "c", "d")
    (here / "p.html").write_text(f"<ul>{items}</ul>")
    (here / "w.toml").write_text(
        'format = 1\nrecords.xpath = "//li"\n[fields]\nname.xpath = "h2"\ntags = {xpath = "i", many = true}\n'
        'sum = {xpath = "b", type = "number", decimal = "."}\n'
        'day = {xpath = "time", type = "date", date_format = "%d %B %Y"}\n'
    )
    run("extract", "w.toml", "p.html", "-o", output)
    assert "No field changed." in learn(f"p.html --update w.toml --examples {output}").output


def test_a_question_comes_with_an_example_that_answers_it(here):
    item = "<li><h2>{}</h2><p>{}</p></li>".format
    prices = {"Dune": "<b>£9</b>", "Emma": "<b>£4</b>", "Ulysses": "<b>£7</b> <b>£5</b>", "Kim": "<b>£3</b>"}
    (here / "p.html").write_text(f"<meta charset=utf-8><ul>{''.join(map(item, prices, prices.values()))}</ul>")
    (here / "p.html").write_text((here / "p.html").read_text().replace("Dune</h2>", "Dune</h2><i>New</i>"))
    command = "p.html -o w.toml --list -f title=Dune -f price=£9 -f note=New -f title=Emma -f price=£4 -f note="
    asked = learn(command)
    assert asked.exit_code == 0 and "Question: " in asked.stderr and "Ulysses" in asked.stderr
    guess, example = extracted("p.html")[2]["price"], asked.stderr.split("to add: ")[1].splitlines()[0]
    assert learn(f"{command} {example}").exit_code == 0
    assert extracted("p.html")[2]["price"] != guess


def test_a_question_about_a_sample_comes_with_a_file_that_answers_it(here):
    page = "<title>Shop</title><h1>{}</h1><p>{}</p>".format
    (here / "a.html").write_text(page("Dune", "<b>$9</b>"))
    (here / "b.html").write_text(page("Emma", "<b>$7</b> <b>$5</b>"))
    asked = learn("a.html b.html -o w.toml -f title=Dune -f price=$9").stderr
    (guess,) = extracted("b.html")
    (here / "e.csv").write_text(asked.split("in place of -f:\n")[1].split("\n\n")[0])
    assert learn("a.html b.html -o w.toml --examples e.csv").exit_code == 0
    assert extracted("a.html") == [{"title": "Dune", "price": "$9"}]
    assert extracted("b.html")[0]["price"] != guess["price"]


def test_a_long_list_is_shown_by_both_its_ends(here):
    (here / "p.html").write_text(f"<ul>{''.join(f'<li>Book {number}</li>' for number in range(1, 31))}</ul>")
    assert "Book 6\n(23 more)\nBook 30\n" in learn("p.html -o w.toml --list -f 't=Book 1' -f 't=Book 2'").stdout


@pytest.mark.parametrize(
    ("arguments", "cure", "advice"),
    [
        ("shop/page-1.html -f 'author=Frank Herbert'", "--list", "learn it with --list"),
        ("shop/page-1.html --list -f link=books/dune.html", "--base-url https://shop.example/", "add --base-url"),
        ("shop/books/dune.html -f title=Dune", "shop/books/emma.html", "name a few more pages"),
        (f"{BOOKS} --next-page a.next", "--next-page //a[@rel]", "selects nothing here"),
    ],
)
def test_advice_is_given_until_it_is_taken(arguments, cure, advice):
    before, after = learn(f"{arguments} -o w.toml"), learn(f"{arguments} {cure} -o w.toml")
    assert (before.exit_code, after.exit_code) == (0, 0)
    assert advice in before.output and advice not in after.output


def test_page_text_cannot_act_on_the_terminal(run, here):
    (here / "p.html").write_text("<ul><li>one</li><li>two</li><li>\x1b[2J[red]Łódź</li></ul>", encoding="utf-8")
    flags = ["--list", "-f", "n=one", "-f", "n=two"]
    result = run("learn", "p.html", "-o", "w.toml", *flags, env={"PYTHONIOENCODING": "ascii"})
    assert r"\x1b[2J[red]\u0141" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("shop/page-1.html -o w.toml -f title=Dunes", "'Dune'"),
        ("shop/page-1.html -f title=Dune", "-o books.toml"),
        ("shop/page-1.html -o w.toml", "-f NAME=VALUE"),
        ("shop/page-1.html -o w.toml -f Dune", "'Dune' is not of the form NAME=VALUE"),
        ("shop/page-1.html -o w.toml -f _id=Dune", "starts with '_'"),
        ("shop/page-1.html -o w.toml -f author=Frank Herbert,", "put quotes around it"),
        ("shop/page-9.html -o w.toml -f title=Dune", "shop/page-9.html"),
        ("--update w.toml --type day=date", "to learn the dates' format from"),
        ("-o w.toml -f title=Dune", "Name the PAGE"),
        ("shop/page-1.html -o w.toml --examples none.csv", "Cannot read none.csv"),
        ("shop/page-1.html shop/page-2.html -o w.toml --examples books.csv", "add --list"),
        (f"{BOOKS} --examples books.csv", "either with -f or with --examples"),
        (f"{BOOKS} -f title=Kindred", "title has 3 values and price has 2"),
        (f"{BOOKS} --type price=money", "no type 'money'"),
        (f"{BOOKS} --type cost=price", "cost"),
        (f"{BOOKS} --required cost", "no field 'cost'"),
        (f"{BOOKS} --next-page //a[", "--next-page"),
        (f"{BOOKS} --next-page //nav", "selects a <nav>, which is no link"),
        (f"{BOOKS} --next-page //a --no-next-page", "either --next-page or --no-next-page"),
        (f"{BOOKS} -o ./shop/page-1.html", "it is also an input"),
        (f"{BOOKS} -o shop/style.css", "something other than a wrapper"),
        (f"{BOOKS} -o rows.csv", "which `wrapsmith extract` writes"),
        (f"{BOOKS} --next-page //nav//a/text()", "which is no link"),
        ("shop/page-2.html -o w.toml --examples books.csv", "To leave a column out"),
        (f"{BOOKS} -o shop", "it is not a file"),
        (f"{BOOKS} -o nowhere/w.toml", "there is no folder nowhere"),
        ("shop/page-1.html --examples books.csv -o books.csv", "it is also an input"),
        ("shop/books/dune.html -o w.toml -f title=Dune --min-records 2", "is for a list"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(here, arguments, message):
    def files():
        return {path: path.read_bytes() for path in here.rglob("*") if path.is_file()}

    before = files()
    result = learn(arguments)
    assert (result.exit_code, files()) == (2, before)
    assert message in result.stderr


def test_a_row_about_a_page_that_was_not_given_is_refused(here):
    rows = [{"title": title, "_source": f"shop/books/{title.lower()}.html"} for title in ("Dune", "Emma")]
    (here / "e.json").write_text(json.dumps(rows))
    assert "record 2 is about shop/books/emma.html" in learn("shop/books/dune.html -o w.toml --examples e.json").stderr
    assert learn("shop/books/emma.html shop/books/dune.html -o w.toml --examples e.json").exit_code == 0
    assert extracted("shop/books/kindred.html") == [{"title": "Kindred"}]
