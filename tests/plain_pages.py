"""Generated pages whose right answers are plain to see."""

from itertools import combinations

import wrapsmith

WORDS = "amber birch cedar delta ember fjord grove heron iris juniper kestrel larch moss nettle osprey pine".split()  # noqa: SIM905
ODD_NAMES = ["Total", "admin", "Name", "Sponsored", "Next", "0", "Advertisement", "See more"]
COLUMNS = ["Won", "Drawn", "Lost", "Goals", "Points", "Cards"]


def page(body):
    return wrapsmith.Page(f"<html><head><title>Site</title></head><body><h1>Things</h1>{body}</body></html>")


def names(chance, count):
    return [f"{one.title()} {other}" for one, other in chance.sample(list(combinations(WORDS, 2)), count)]


def table(headers, rows):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return page(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")


def plain_list(chance):
    """A list in one of several builds, with one record that has odd words and one that has an extra class."""
    records = [{"name": name, "price": f"£{chance.randint(100, 999) / 10:.2f}"} for name in names(chance, 8)]
    records[chance.choice([0, 0, 4, 7])]["name"] = chance.choice(ODD_NAMES)
    frame, row = chance.choice(
        [
            (
                "<table><tr><th>Name</th><th>Price</th></tr>@</table>",
                '<tr class="row-item{extra}"><td>{name}</td><td>{price}</td></tr>',
            ),
            ("<ul>@</ul>", '<li class="book{extra}"><a href="#">{name}</a> <span>{price}</span></li>'),
            ("<main>@</main>", '<div class="card{extra}"><h3>{name}</h3><p class="price">{price}</p></div>'),
        ]
    )
    marked, extra = chance.randrange(8), chance.choice([" popular", " sponsored", " total", " promo"])
    rows = (row.format(extra=extra * (number == marked), **record) for number, record in enumerate(records))
    return page(frame.replace("@", "".join(rows))), records
