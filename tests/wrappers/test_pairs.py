"""A table of facts whose labels vary from page to page."""

import pytest

RULE = "format = 2\nfields.facts = {xpath = '//section', type = 'pairs'}"


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th colspan=2>Facts<tr><th>Brand<td>Corvo<tr><th>Opens<td>10:30</table>",
        "<table><tr><td>Brand:<td>Corvo<td>Opens:<td>10:30</table>",
        "<table><tr><td>Brand<td>:<td>Corvo</table><h3>More</h3><table><tr><td>Opens<td>10:30</table>",
        "<dl><dt>Brand<dd>Corvo</dd><div><dt>Opens:<dd>10:30</div></dl>",
        "<h2>Facts</h2><ul><li>Brand: Corvo<li><b>Opens:</b> 10:30</ul>",
        "<p>Brand: <a>Corvo</a><br>Opens:<br>10:30</p>",
        "<div><span>Brand</span><span>Corvo</span></div><div><div>Opens</div><div>10:30</div></div>",
        "<pre>Brand: Corvo\nOpens: 10:30</pre>",
        "<dl><dt>Brand<dd>Corvo</dl></section><section><dl><dt>Opens<dd>10:30<dt>Brand<dd>Corvo</dl>",
    ],
)
def test_each_way_to_write_pairs(written, markup):
    assert written(RULE).extract(f"<section>{markup}</section>") == [{"facts": {"Brand": "Corvo", "Opens": "10:30"}}]


def test_no_value_is_lost_or_moved(written):
    page = "<section><dl><dt>Size<dd>S<dd>M<dt>Note<dt>Size<dd>2 m</dl></section>"
    assert written(RULE).extract(page) == [{"facts": {"Size": "S, M", "Note": None, "Size (2)": "2 m"}}]


@pytest.mark.parametrize("facts", ['{"Brand": "Corvo"}', '[{"name": "Brand", "value": "Corvo"}]'])
def test_pairs_in_json(written, facts):
    wrapper = written(f"document = 'json'\n{RULE}")
    assert wrapper.extract(f'{{"section": {facts}}}') == [{"facts": {"Brand": "Corvo"}}]


def test_a_block_without_pairs_is_suspect(written):
    report = written(RULE).check("<section>Sold out</section>")
    assert (report.records, report.status) == ([{"facts": None}], "suspect")
