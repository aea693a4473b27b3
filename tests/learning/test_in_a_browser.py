"""Every XPath that is learned, backups and landmarks too, selects the same nodes in Chromium."""

import json
import tomllib
from pathlib import Path

import pytest
from bookshop import SEEN, examples_of, listing, values

import wrapsmith
from wrapsmith.page import Text
from wrapsmith.page.dom import compiled

EVALUATE = """queries => {
  const elements = [...document.querySelectorAll('*')];
  return queries.map(([xpath, context]) => {
    const found = document.evaluate(xpath, elements[context] ?? document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({length: found.snapshotLength}, (_, n) => found.snapshotItem(n))
      .map(node => node.nodeType === Node.ELEMENT_NODE ? elements.indexOf(node) : node.nodeValue);
  });
}"""
AWKWARD_MARKUP = {
    "no tbody": ("<tr><td>{title}<td>{price}", "<table><tr><th>Title<th>Price&nbsp;now@</table>"),
    "svg": ('<div><svg viewBox="0 0 9 9"><title>{title}</title><text class="p">{price}</text></svg></div>', "@"),
    "prefixed tags": (
        '<fb:item><fb:name>{title}</fb:name><o:p v-on:x="y" @click="z">{price}</o:p></fb:item>',
        "<p>@</p>",
    ),
    "upper case": ('<DIV CLASS="Book"><SPAN dataKey="T">{title}</SPAN><B>{price}</B></DIV>', "@"),
    "misnested": ("<li><b><p>{title}</b></p><a><i>{price}</a></i>", "<ul>@</ul>"),
    "template": (
        "<li><template><b>x</b></template><noscript><b>y</b></noscript><b>{title}</b><i>{price}</i>",
        "<ul>@</ul>",
    ),
    "siblings": ('<dt>{title}<dd><b>It\'s "only":</b> {price}', "<dl>@</dl>"),
}


def xpaths(table):
    """A rule's XPaths, with those of its alternatives and backups."""
    others = [*table.get("alternatives", []), *table.get("backups", [])]
    return [table["xpath"], *(other["xpath"] for other in others)]


def assert_same_nodes(tab, wrapper, page):
    file = tomllib.loads(wrapper.to_toml())
    tables, queries, contexts = [file, file["learned"]], [], [page.document]
    if "records" in file:
        queries += [(xpath, page.document) for table in tables for xpath in xpaths(table["records"])]
        contexts = compiled(file["records"]["xpath"])(page.document)
    queries += [(xpath, page.document) for key in ("frame", "content") for xpath in file["learned"].get(key, [])]
    rules = [rule for table in tables for rule in table["fields"].values()]
    queries += [(xpath, context) for rule in rules for xpath in xpaths(rule) for context in contexts]

    numbers = {element: number for number, element in enumerate(page.elements)}
    tab.set_content(page.html if isinstance(page.html, str) else page.html.decode(page.document.encoding))
    theirs = tab.evaluate(EVALUATE, [(xpath, numbers.get(context, -1)) for xpath, context in queries])
    assert any(theirs)
    for (xpath, context), nodes in zip(queries, theirs, strict=True):
        ours = [numbers.get(item, item.data if isinstance(item, Text) else item) for item in compiled(xpath)(context)]
        assert ours == nodes, xpath


@pytest.fixture(scope="module")
def tab(chromium):
    tab = chromium.new_page(offline=True)
    tab.route("**/*", lambda route: route.abort())
    yield tab
    tab.close()


@pytest.mark.parametrize("name", AWKWARD_MARKUP)
def test_awkward_markup(name, tab):
    row, frame = AWKWARD_MARKUP[name]
    seen = listing(row, SEEN, frame)
    assert_same_nodes(tab, wrapsmith.learn(seen, values("title price", SEEN[:2])), seen)


@pytest.mark.parametrize("folder", sorted(Path(__file__).with_name("regressions").iterdir()), ids=lambda f: f.name)
def test_the_sites_of_the_regressions(folder, tab):
    case = json.loads((folder / "case.json").read_bytes())
    pages = [wrapsmith.Page((folder / each["file"]).read_bytes(), each["url"]) for each in case["pages"][:2]]
    assert_same_nodes(tab, wrapsmith.learn(pages[0], examples_of(case)), pages[-1])
