import re
from pathlib import Path

import pytest

import wrapsmith


@pytest.fixture
def taught(here):
    books = [{"title": "Dune", "price": "£9.99"}, {"title": "Emma", "price": "£4.50"}]
    path = here / "w.toml"
    path.write_text("# The weekly job.\n" + wrapsmith.learn(Path("shop/page-1.html"), books).to_toml(), "utf-8")
    return path


def test_every_change_is_shown_and_the_new_wrapper_works(run, taught):
    old = wrapsmith.load(taught).spec
    result = run("repair", "w.toml", "shop-redesigned/page-1.html", "-o", "w.toml")
    assert result.returncode == 0
    new = wrapsmith.load(taught)
    for before, after in ((old.records, new.spec.records), (old.fields["price"], new.spec.fields["price"])):
        assert f"old       {before.xpath}\n  new       {after.xpath}" in result.stdout
    assert "evidence" in result.stdout and "£8.49" in result.stdout
    assert taught.read_text("utf-8").startswith("# The weekly job.\n")
    assert new.extract(Path("shop-redesigned/page-2.html"))[1] == {"title": "Jane Eyre", "price": "£3.99"}


def test_a_healthy_wrapper_comes_back_unchanged(run, taught, here):
    result = run("repair", "w.toml", "shop/page-2.html", "-o", "new.toml")
    assert (result.returncode, result.stdout) == (0, "Wrote new.toml. Nothing was changed.\n")
    assert (here / "new.toml").read_bytes() == taught.read_bytes()


def test_nothing_is_learned_from_a_wall(run, taught, here):
    (here / "wall.html").write_text("<title>Sign in</title><h1>Sign in</h1><form><input type=password></form>")
    result = run("repair", "w.toml", "wall.html", "-o", "new.toml")
    assert result.returncode == 1 and "title, price" in result.stderr
    assert (here / "new.toml").read_bytes() == taught.read_bytes()


def test_a_guess_from_a_fields_name_is_marked(run, here):
    """Nothing but the field's name links the old element with the new, and the person is another."""
    dune = Path("shop/books/dune.html").read_text("utf-8").replace('class="author"', 'class="by"')
    wrapsmith.learn(dune, {"title": "Dune", "author": "Frank Herbert"}).save("w.toml")
    result = run("repair", "w.toml", "shop-redesigned/books/emma.html", "-o", "w.toml")
    assert "author  (a guess)" in result.stdout and "Jane Austen" in result.stdout
    assert "check the samples of what was guessed" in result.stderr


def test_a_page_is_never_overwritten(run, taught):
    result = run("repair", "w.toml", "shop/page-2.html", "-o", "shop/page-2.html")
    assert result.returncode == 2 and "it is also an input" in result.stderr


def test_an_optional_field_is_never_lost_in_silence(run, here):
    run("learn", "shop/page-1.html", "-o", "w.toml", "--examples", "books.csv")
    page = here / "shop-redesigned/page-1.html"
    page.write_text(re.sub(r'<span class="flag">.*?</span>', "", page.read_text("utf-8")), "utf-8")
    result = run("repair", "w.toml", page, "-o", "w.toml")
    assert "note" in result.stderr and "teach it" in result.stderr


@pytest.mark.parametrize("output", ["rows.csv", "rows.sqlite --key title"])
def test_an_earlier_output_guides_the_repair(run, taught, output):
    run("extract", "w.toml", "shop/page-1.html", "-o", *output.split())
    result = run("repair", "w.toml", "shop-redesigned/page-1.html", "-o", "w.toml", "--previous", output.split()[0])
    assert result.returncode == 0 and "the earlier rows" in result.stdout
    assert wrapsmith.load(taught).extract(Path("shop-redesigned/page-2.html"))[1]["price"] == "£3.99"


def test_an_output_of_another_wrapper_is_refused(run, taught, here):
    (here / "other.csv").write_text("team,points\nRovers,3\n")
    result = run("repair", "w.toml", "shop/page-1.html", "-o", "w.toml", "--previous", "other.csv")
    assert result.returncode == 2 and "has no value of title, price" in result.stderr
