"""What holds however a list's markup changes. Each seed draws a few changes."""

import random
import re

import pytest
from bookshop import UNSEEN, listing, values
from changing_shop import CARD, CARD_FIELDS, CARDS, of_cards, renamed

import wrapsmith

PARTS = re.compile(r"\[\[.*?\]\]|<(h3|p)\b.*?</\1>")


def reordered(markup, chance):
    parts = [part[0] for part in PARTS.finditer(markup)]
    chance.shuffle(parts)
    return PARTS.sub(lambda _: parts.pop(), markup)


def with_a_new_part(markup, chance):
    part = chance.choice(["<p>{genre}</p>", '<p class="was"><s>£1{amount}</s></p>', '<a href="/basket">Buy</a>'])
    return re.sub(chance.choice(["(?=<h3)", "(?<=</h3>)"]), part, markup)


CHANGES = [
    reordered,
    with_a_new_part,
    lambda markup, _: renamed(markup),
    lambda markup, _: markup.replace("Price:", "Now"),
    lambda markup, _: re.sub(r"<h3\b.*?</h3>", r"<div>\g<0></div>", markup),
    lambda markup, _: re.sub(r"(</?)(?:ul|li)\b", r"\1section", markup),
    lambda markup, _: re.sub(r"(</?)p\b", r"\1div", markup),
    lambda markup, _: re.sub(r"(</?)span\b", r"\1em", markup),
]


def changed(seed):
    chance, markup = random.Random(seed), CARDS.replace("@", f"@{CARD}@")
    for change in sorted(chance.sample(CHANGES, chance.randint(1, 5)), key=CHANGES.index):
        markup = change(markup, chance)
    before, row, after = markup.split("@")
    return listing(row, UNSEEN, f"{before}@{after}")


def right_cells(records):
    pairs = enumerate(zip(records, values(CARD_FIELDS, UNSEEN), strict=False))
    return {(number, name) for number, (ours, theirs) in pairs for name in theirs if ours[name] == theirs[name]}


@pytest.mark.parametrize("seed", range(40))
def test_a_wrong_or_lost_value_is_flagged(seed):
    report = of_cards().check(changed(seed))
    right = right_cells(report.records)
    assert len(right) == len(UNSEEN) * len(report.fields) or report.status == "suspect"
    for number, (record, doubted) in enumerate(zip(report.records, report.suspects, strict=True)):
        assert {name for name, value in record.items() if value and (number, name) not in right} <= set(doubted)


@pytest.mark.parametrize("seed", range(20))
def test_repair_never_makes_a_right_value_wrong(seed):
    page = changed(seed)
    fixed = wrapsmith.repair(of_cards(), [page])
    assert right_cells(of_cards().check(page).records) <= right_cells(fixed.wrapper.check(page).records)
    assert all(0 < change.probability <= 1 for change in fixed.changes if change.guess)
