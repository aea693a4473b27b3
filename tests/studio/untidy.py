"""Two sites of our own that are as untidy as real ones: a board of flats to let, and a court's table of opinions."""

from pathlib import Path

DISTRICTS = ["Old Harbour", "Millbrook", "North Quay East", "Fenside", "St Anne", "Upper Weir"]
KINDS = ["Attic studio", "Garden flat", "Loft by the locks", "Two rooms with a view", "Boathouse", "Corner flat"]
FLATS = [
    {
        "title": f"{KINDS[n % 6]} no. {n + 11}",
        "postcode": str(40211 + 37 * n),
        "district": DISTRICTS[n * 5 % 6],
        "price": f"£{640 + 35 * n}",
        "floor": f"Floor {n % 5 + 1}, door {n + 2}",
    }
    for n in range(18)
]

_STYLE = """<style>
body { margin: 0; font: 15px/1.4 Georgia; overflow: hidden }
.top { position: sticky; top: 0; z-index: 5; height: 70px; background: #123; color: #fff }
.top a { color: #fff; text-transform: uppercase }
.consent { position: fixed; z-index: 9; inset: auto 0 0; padding: 12px; background: #ffd }
.shade { position: fixed; z-index: 8; inset: 0; background: #0002 }
.results { display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px; padding: 12px; list-style: none }
.results > li { position: relative; padding: 8px; border: 1px solid #999; user-select: none }
.results img { float: left; width: 48px; height: 36px }
.cover-link { position: absolute; inset: 0 }
h3 { margin: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
</style>"""
_FRAME = f"""<!DOCTYPE html><meta charset=utf-8><title>Quayside Lettings</title>
{_STYLE.replace("{", "{{").replace("}", "}}")}
<div class=top><ul><li><a href=/>Home</a><li><a href=/about>About us</a></ul></div><div class=shade></div>
<main>{{}}</main><div class=consent>We use cookies. <button>Fine</button></div></html>"""
_CARD = """<li class="item css-{n}x9q{extra}"><img src=/photos/{n}.png alt="Flat in {district}">
<h3><a href=/flat-{n}.html title="{title}, to let">{title}</a></h3><a class=cover-link href=/flat-{n}.html></a>
<p class=place>{postcode} {district} ({n} km)</p><p class=cost>{old}<b>{price}</b></p>
<div class=tags>{tags}</div></li>"""
_ADVERT = """<li class="item sponsored"><img src=/photos/ad.png alt=Advert>
<h3><a href=/ad>Insure your move today</a></h3>
<p class=place>Anywhere in the country</p><p class=cost><b>£9</b></p><div class=tags></div></li>"""


def _card(n):
    tags = "".join(
        f"<a class=tag href=/tag/{each}>{each}</a> " for each in ["bright", "quiet", "pets"][: n % 3 + 1][::-1]
    )
    old = f"<s>£{700 + 35 * n}</s> " if n % 4 == 2 else ""
    return _CARD.format(n=n, extra=" featured" * (n % 6 == 3), old=old, tags=tags, **FLATS[n])


def lettings(folder: Path) -> Path:
    """Three pages of six flats and an advert, a page for each flat, and a home page with none."""
    folder.mkdir()
    for number in (1, 2, 3):
        cards = [_card(n) for n in range(6 * number - 6, 6 * number)]
        cards.insert(4, _ADVERT)
        pager = f"<a href=list-{number - 1}.html>Previous</a> " * (number > 1)
        pager += f"<a href=list-{number + 1}.html>Next</a>" * (number < 3)
        body = f"<h1>Flats to let</h1><ul class=results>{''.join(cards)}</ul><nav class=pager>{pager}</nav>"
        (folder / f"list-{number}.html").write_text(_FRAME.format(body), encoding="utf-8")
    for n, flat in enumerate(FLATS):
        facts = "<dl><dt>Where<dd>{floor}<dt>Rent<dd>{price}</dl>".format(**flat)
        (folder / f"flat-{n}.html").write_text(_FRAME.format(f"<h1>{flat['title']}</h1>{facts}"), encoding="utf-8")
    (folder / "index.html").write_text(_FRAME.format("<h1>Welcome</h1><p>Find a home by the water."), encoding="utf-8")
    return folder


def opinions(count=8) -> str:
    """Tables in a table, with no classes, a heading in mid-list and an empty cell."""
    rows = [
        f"<tr bgcolor=#{'ef'[n % 2] * 3}><td><font size=2><a href=/{n}.pdf>24-{1001 + 7 * n}</a></font>"
        f"<td>{KINDS[n % 6].split()[0]} v. {DISTRICTS[n % 6]}<td>{'&nbsp;' if n == 5 else f'05/1{n}/2025'}"
        for n in range(count)
    ]
    rows.insert(3, "<tr><td colspan=3><b>Unpublished</b>")
    head = "<tr><td><b>Docket</b><td><b>Case</b><td><b>Filed</b>"
    menu = "<a href=/>Home</a><br><a href=/rules>Rules</a>"
    return f"<table><tr><td>{menu}<td><table>{head}{''.join(rows)}</table></table>"
