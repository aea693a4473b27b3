"""What a newcomer types by mistake is answered with what to type."""

import shlex

import pytest

import wrapsmith

pytestmark = pytest.mark.usefixtures("here")

LEARN = "learn shop/page-1.html -o w.toml --list -f title=Dune -f title=Emma"


@pytest.fixture
def command(run):
    return lambda line: run(*shlex.split(line))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("lern shop/page-1.html", "The commands are suggest, learn, extract"),
        ("extract shop/page-1.html w.toml", "Name the WRAPPER first"),
        ("check shop w.toml", "Name the WRAPPER first"),
        ("crawl http://127.0.0.1/ w.toml", "Name the WRAPPER first"),
        ("repair shop/page-1.html w.toml -o x.toml", "Name the WRAPPER first"),
        ("learn shop/page-1.html -o w.toml -f title=//h2/a", "not a selector"),
        ("learn shop/page-1.html -o w.toml -f title=h2.heading", "not a selector"),
        ("learn shop/page-1.html shop/page-2.html -o w.toml -f title=Dracula", "-f describes the first page"),
        ("learn 'shop/*.htm' -o w.toml -f title=Dune", "No file matches"),
        ("learn 'shop/*.css' -o w.toml -f title=Dune", "No page matches"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(command, here, line, advice):
    result = command(line)
    assert result.returncode == 2
    assert advice in result.stderr
    assert [path.name for path in here.glob("*.toml")] == ["job.toml"]  # one of the examples


def test_a_glob_in_quotes_names_pages_to_learn_and_to_repair_from(command):
    assert "18 records on 3 pages" in command(f"{LEARN} 'shop/page-*.html'").stdout
    assert "Repaired" in command("repair w.toml 'shop-redesigned/page-*.html' -o w.toml").stdout


def test_replacing_a_wrapper_says_which_fields_it_had(command):
    assert command(LEARN).stderr == command(LEARN).stderr == ""
    result = command("learn shop/page-1.html -o w.toml --list -f 'author=Frank Herbert' -f 'author=Jane Austen'")
    assert "replaced a wrapper that had title" in result.stderr
    assert list(wrapsmith.load("w.toml").spec.fields) == ["author"]


def test_a_crawl_that_can_go_nowhere_says_so(command, here, serve):
    command(f"{LEARN} --no-next-page")
    result = command(f"crawl w.toml {serve(here / 'shop')}/page-1.html --delay 0")
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 6)
    assert "no next-page link" in result.stderr


def test_check_names_the_way_out_of_a_suspect_page(command):
    command(LEARN)
    assert "wrapsmith repair" in command("check w.toml shop/books/dune.html").stdout


def test_check_says_that_a_wrapper_written_by_hand_cannot_notice_a_change(command, here):
    (here / "w.toml").write_text('format = 1\nfields.title.xpath = "//h9"\n')
    assert "cannot tell a changed site" in command("check w.toml shop/page-1.html").stderr
