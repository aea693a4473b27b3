"""The alignment paper's Examples 1 to 4, and the law that a merge selects its examples."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from wrapsmith.errors import WrapsmithError
from wrapsmith.xpath.align import Costs, align, distance
from wrapsmith.xpath.merge import CannotMerge, merge, merge_paths
from wrapsmith.xpath.steps import SELF, LocationPath, Step
from wrapsmith.xpath.subset import UnsupportedStep
from wrapsmith.xpath.syntax import parse_path

EXAMPLE_3 = [
    "//body/div[1]/table[1]/td[1]",
    "//body/table[2]/tr[2]/td[1]/a",
    "//body/div[1]/table[1]/tr[2]/t[1]/a",
]
PEOPLE = etree.XML(
    "<div>"
    "<div><div>John</div><div>0657</div><div><div>Running</div><div>Walking</div></div></div>"
    "<div><div>Frank</div><div>3278</div><div><div>Snooker</div><div>Climbing</div></div></div>"
    "</div>"
)


def test_example_1_aligns_two_words():
    words = [LocationPath(tuple(map(Step, word))) for word in ("wrapor", "raptor")]
    unit = Costs(0, 1, 1, 1)
    assert distance(*words, unit) == 2
    assert ["".join(map(str, row)) for row in align(words, unit)] == ["wrap.or", ".raptor"]


def test_example_2_reaches_one_persons_hobbies_from_anothers():
    names = merge(["/div[1]/div[1]/div[1]", "/div[1]/div[2]/div[1]"])
    hobbies = merge(["/div[1]/div[1]/div[3]/div[1]", "/div[1]/div[1]/div[3]/div[2]"])
    assert (names, hobbies) == ("/div[1]/div/div[1]", "/div[1]/div[1]/div[3]/div")
    from_name = str(merge_paths([parse_path("../div[3]/div[1]"), parse_path("../div[3]/div[2]")]))
    assert from_name == "../div[3]/div"
    assert {name.text: [hobby.text for hobby in name.xpath(from_name)] for name in PEOPLE.xpath(names)} == {
        "John": ["Running", "Walking"],
        "Frank": ["Snooker", "Climbing"],
    }


@pytest.mark.parametrize("costs", [Costs(), Costs(position=0.5)])
def test_example_3_aligns_as_printed(costs):
    rows = align([parse_path(xpath) for xpath in EXAMPLE_3], costs)
    assert [" ".join(map(str, row[1:])) for row in rows] == [
        "body div[1] table[1] . td[1] .",
        "body . table[2] tr[2] td[1] a",
        "body div[1] table[1] tr[2] t[1] a",
    ]


def test_example_3_distances():
    a, b, c = map(parse_path, EXAMPLE_3)
    assert (distance(a, b), distance(a, c), distance(b, c)) == (6, 5, 4)


def test_example_4_merges_example_3():
    assert merge(EXAMPLE_3) == "//body//table//*/descendant-or-self::*"


@pytest.mark.parametrize(
    ("xpaths", "merged"),
    [
        (["/a/b[2]"], "/a/b[2]"),
        (["/p/b[1]", "/p/i[1]"], "/p/*"),
        (["/a/b/c/d/e", "/a/e"], "/a//e"),
        (["a[1]", "b/a[1]"], ".//a[1]"),
        (["./td[1]/a", "td[2]/a"], "td/a"),
        ([".", "b"], "descendant-or-self::*"),
        (["/ul//a[1]", "/ul/li/a[1]"], "/ul//a[1]"),
        (["/child::ul/descendant-or-self::node()/child::a", "/ul//a"], "/ul//a"),
        (["/p/descendant-or-self::*", "/p/b"], "/p/descendant-or-self::*"),
    ],
)
def test_merges(xpaths, merged):
    assert merge(xpaths) == merged


def test_costs_change_the_merge():
    xpaths = ["/r/a[1]/b[2]", "/r/a[2]"]
    assert merge(xpaths, costs=(0, 1, 0.5, 2)) == "/r/a/descendant-or-self::*"
    assert merge(xpaths, costs=(0, 0.5, 1, 2)) == "/r//*"


@pytest.mark.parametrize(
    ("xpaths", "merged"),
    [
        (["*[local-name()='svg'][2]", "*[local-name()='svg'][2]"], "*[local-name()='svg'][2]"),
        (["*[local-name()='svg'][1]", "*[local-name()='svg'][2]"], "*[local-name()='svg']"),
        (["*[local-name()='svg'][2]", "*[local-name()='g'][2]"], "*"),
        (["*[local-name()='svg'][2]", "*[2]"], "*"),
        (["b[@class='x'][1]", "i[@class='x'][1]"], "*[@class='x']"),
        (["b[1][@id]", "b[2][@id]"], "b[@id]"),
        (["b[last()]", "i[last()]"], "*"),
        (["b[not(position()=1)]", "i[not(position()=1)]"], "*"),
        (["b[count(../i)]", "i[count(../i)]"], "*"),
        (["../p[1]/a", "../p[2]/b/a"], "../p//a"),
        (["following-sibling::dd[1]/a", "following-sibling::dd[2]/a"], "following-sibling::dd/a"),
        (["a/@href", "b/a/@href"], ".//a/@href"),
        (["img/@src", "img/@data-src"], "img/@*"),
        (["p/text()[1]", "p/b/text()[1]"], "p//text()[1]"),
    ],
)
def test_paths_beyond_the_subset_keep_only_what_is_safe(xpaths, merged):
    assert str(merge_paths([parse_path(xpath) for xpath in xpaths])) == merged


@pytest.mark.parametrize("xpaths", [["../a", "a"], ["a/@href", "a"], ["a/text()", "a"], ["/a", "a"], []])
def test_paths_that_no_one_path_covers_are_refused(xpaths):
    with pytest.raises(CannotMerge):
        merge_paths([parse_path(xpath) for xpath in xpaths])


def test_an_error_points_at_the_step():
    with pytest.raises(UnsupportedStep) as caught:
        merge(["/div/p", "/div/div[@id='div']/p"])
    assert str(pickle.loads(pickle.dumps(caught.value))).splitlines()[:3] == [
        "Cannot merge the step \"div[@id='div']\": its predicate is not a position.",
        "  /div/div[@id='div']/p",
        "       ^^^^^^^^^^^^^^",
    ]


@pytest.mark.parametrize(
    ("xpath", "step", "offset", "reason"),
    [
        ("//a/@href", "@href", 4, "it is on the attribute axis"),
        ("/a/../b", "..", 3, "it is on the parent axis"),
        ("/a/text()", "text()", 3, "it selects no element"),
        ("/a[1][2]", "a[1][2]", 1, "it has more than one predicate"),
        ("/a[1/b", "a[1/b", 1, "it is not a location step"),
        ("/a | /b", "a |", 1, "it is not a location step"),
        ("/a/", "", 3, "it is empty"),
        ("/a///b", "", 4, "it is empty"),
        ("", "", 0, "it is empty"),
    ],
)
def test_steps_outside_the_subset(xpath, step, offset, reason):
    with pytest.raises(UnsupportedStep) as caught:
        merge([xpath])
    assert (caught.value.step, caught.value.offset, caught.value.reason) == (step, offset, reason)


@pytest.mark.parametrize("costs", [(1, 2, 3), (0, 1, -1, 2), (0, 1, 1, float("nan")), "0112"])
def test_bad_costs_are_refused(costs):
    with pytest.raises(WrapsmithError, match="four numbers"):
        merge(["/a"], costs=costs)


def test_one_string_is_not_taken_for_a_list():
    with pytest.raises(WrapsmithError, match="Give a list"):
        merge("/a/b")


@st.composite
def nodes_of_a_tree(draw):
    """The root, and some of the elements, of a random tree with few names, so that steps often coincide."""
    nodes = [etree.Element("r")]
    for back, name in draw(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abs")), min_size=2, max_size=25)):
        nodes.append(etree.SubElement(nodes[max(len(nodes) - 1 - back, 0)], name))
    return nodes[0], draw(st.lists(st.sampled_from(nodes), min_size=2, max_size=6))


def path_to(node):
    steps = []
    for element in [node, *node.iterancestors()]:
        position = len(list(element.itersiblings(element.tag, preceding=True))) + 1
        named = Step("*", (f"local-name()='{element.tag}'",)) if element.tag == "s" else Step(element.tag)
        steps.append(named.where(position))
    return LocationPath(tuple(reversed(steps)), absolute=True)


any_costs = st.builds(Costs, *[st.sampled_from([0, 0.1, 0.5, 1, 2, 3])] * 4)
quickly = settings(max_examples=150)


@quickly
@given(nodes_of_a_tree(), any_costs, st.booleans())
def test_a_merge_selects_every_one_of_its_examples(tree, costs, absolute):
    root, examples = tree
    locations = [path_to(node) if absolute else LocationPath(path_to(node).steps[1:]) for node in examples]
    assert set(examples) <= set(root.xpath(str(merge_paths(locations, costs))))


@quickly
@given(nodes_of_a_tree(), any_costs)
def test_an_alignment_only_adds_gaps(tree, costs):
    locations = [path_to(node) for node in tree[1]]
    rows = align(locations, costs)
    assert [tuple(step for step in row if step != SELF) for row in rows] == [location.steps for location in locations]
    assert all(set(column) != {SELF} for column in zip(*rows, strict=True))
