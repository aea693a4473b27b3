"""The quick ways to run an XPath give what the XPath itself gives, on seeded random pages and paths."""

import random
from urllib.parse import urljoin

import pytest

from wrapsmith import Page
from wrapsmith.page.dom import compiled
from wrapsmith.page.links import absolute
from wrapsmith.wrapper.columns import Column
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import exists, select

TAGS = ["div", "section", "span", "b"]
ATTRIBUTES = [
    "",
    "",
    ' class="a"',
    ' class="a b"',
    ' class="ab"',
    ' class="A"',
    ' class=" b\ta"',
    ' type="A"',
    ' href="/x"',
]
TEXTS = [
    "",
    " ",
    "x",
    "y z",
    "&nbsp;",
    "<br>",
    "<!-- c -->",
    "<script>s</script>",
    "&#8203;w",
    "<svg><a class='a'>v</a></svg>",
]
TESTS = [
    *("[@class='a']", "[@type='a']", "[contains(@class, 'a')]", "[b]", "[not(@class)]", "[normalize-space()='x']"),
    *("[contains(concat(' ', normalize-space(@class), ' '), ' a ')]", "[1]", "[1]", "[2]", "[last()]"),
    *("[position() > 1]", "[last() - 1]", "[count(b)]", "[descendant::b]", "[b or descendant-or-self::span[1]]"),
]
AXES = ["", "descendant::", "parent::", "ancestor::", "ancestor-or-self::", "self::"]
AXES += ["preceding-sibling::", "following-sibling::", "preceding::", "following::"]


def markup(chance, depth=3):
    parts = [chance.choice(TEXTS)]
    for tag in chance.choices(TAGS, k=chance.randint(1, 3) if depth else 0):
        parts += [f"<{tag}{chance.choice(ATTRIBUTES)}>{markup(chance, depth - 1)}</{tag}>", chance.choice(TEXTS)]
    return "".join(parts)


def step(chance, axes=AXES):
    return (
        chance.choice(axes)
        + chance.choice([*TAGS, "*", "*", "a"])
        + "".join(chance.choices(TESTS, k=chance.randint(0, 2)))
    )


def path(chance, first):
    rest = [chance.choice(["/", "/", "//"]) + step(chance) for _ in range(chance.randint(0, 1))]
    return first + "".join(rest) + chance.choice(["", "", "", "/@class", "/@href", "/text()", "/.."])


@pytest.mark.parametrize("seed", range(10))
def test_paths_from_the_page(seed):
    chance = random.Random(seed)
    scope = Scope.of(Page(markup(chance)))
    for xpath in (path(chance, "//" + step(chance, [""])) for _ in range(200)):
        plain = compiled(xpath)(scope.node)
        assert (select(xpath, scope), exists(xpath, scope)) == (plain, bool(plain)), xpath


@pytest.mark.parametrize("seed", range(10))
def test_paths_from_a_record(seed):
    chance = random.Random(seed)
    page = Page(markup(chance))
    records = Scope.of(page).records(page.elements, spread=False)
    for xpath in (path(chance, chance.choice(["", "", "../", "//"]) + step(chance)) for _ in range(100)):
        assert [select(xpath, record) for record in records] == [compiled(xpath)(record.node) for record in records], (
            xpath
        )


def assert_runs_read_as_boxes(seed, first_step):
    chance = random.Random(seed)
    runs = [f"<h2>head</h2>{markup(chance, 2)}" for _ in range(4)]
    flat, boxed = Page("".join(runs)), Page("".join(f"<article>{run}</article>" for run in runs))
    records = Scope.of(flat).records(flat.document.select("h2"), spread=True)
    boxes = Scope.of(boxed).records(boxed.document.select("h2"), spread=False)
    for _ in range(100):
        first = first_step(chance)
        locator = Locator(xpath=first + chance.choice(["", "", "/b", "//span", "/@class"]))
        assert [read(locator, each, True) for each in records] == [read(locator, each, True) for each in boxes], locator


@pytest.mark.parametrize("seed", range(10))
def test_elements_in_a_run_of_siblings(seed):
    assert_runs_read_as_boxes(seed, lambda chance: step(chance, ["following-sibling::"]))


@pytest.mark.parametrize("seed", range(10))
def test_a_column_that_is_found_by_tags_and_classes(seed):
    chance = random.Random(seed)
    page = Page(markup(chance) + "<p><svg><clipPath>c</clipPath></svg><b href>d</b></p>", "https://shop.example/a/b")
    records = Scope.of(page).records(page.elements, spread=False)
    tags, tests = [*TAGS, "*", "a", "clippath"], ["", "", "[@class='a']", "[@class='a b']", "[contains(@class, 'a')]"]
    for _ in range(60):
        steps = ["//" + chance.choice(tags) + chance.choice(tests) for _ in range(chance.choice([1, 1, 2]))]
        locator = Locator(xpath="." + "".join(steps) + chance.choice(["", "", "/@href", "/@class", "/@type[2]"]))
        assert Column(locator, records, False).values() == [read(locator, record) for record in records], locator


@pytest.mark.parametrize("seed", range(3))
def test_a_plain_link_is_resolved_as_any_other(seed):
    chance, parts = random.Random(seed), ["a", "b.c", "é", "%20", "/", "/", "?", "#", ".", "..", "=", ":", ";", "-"]
    for base in ("https://shop.example", "https://shop.example/a/b?c=d/e#f", "http://shop.example/a/../b;c/"):
        for link in ("x" + "".join(chance.choices(parts, k=chance.randint(0, 5))) for _ in range(300)):
            assert "//" in link or absolute(link, base) == urljoin(base, link), link


@pytest.mark.parametrize("seed", range(10))
def test_a_column_is_what_each_record_gives(seed):
    chance = random.Random(seed)

    def row():
        spans = chance.choices(["", "", " rowspan=2", " colspan=2"], k=chance.randint(1, 3))
        return "<tr>" + "".join(f"<td{span}>{markup(chance, 1)}</td>" for span in spans)

    page = Page(
        "".join(f"<table><tr>{head}{row()}{row()}{row()}</table>" for head in ("<th>A<th>B", "<th>B<th>C<th>A"))
    )
    for selector in ("tr", "td", "tr, div"):
        records = Scope.of(page).records(page.document.select(selector), spread=False)
        for _ in range(50):
            first = chance.choice([".", step(chance), ".//" + step(chance, [""])])
            locator = Locator(xpath=path(chance, first), column=chance.choice([None, None, 1, 3, "A", "C"]))
            assert Column(locator, records, False).values() == [read(locator, record) for record in records], locator
