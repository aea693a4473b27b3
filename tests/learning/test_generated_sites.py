"""Laws that hold on any site, tried on seeded random ones."""

import os
import random
import subprocess
import sys
from functools import cache

import pytest
from bookshop import SEEN, UNSEEN, assert_gives, listing, values

import wrapsmith

CLASSES = ["name", "meta", "info", "lead", "small", "main", "extra", "text", "value", "line"]
FRAMES = [
    ("<ul>@</ul>", "<li>@</li>"),
    ("<div>@</div>", '<div class="row">@</div>'),
    ("<section>@</section>", "<article>@</article>"),
]


def site(seed):
    """A record's template, the list's frame and the fields. An optional field has a class or a label of its own."""
    chance = random.Random(seed)
    fields = ["title", *chance.sample(["author", "price", "year", "date", "note", "sale", "blurb"], 3)]
    chance.shuffle(fields)
    parts = []
    for field, name in zip(fields, chance.sample(CLASSES, 4), strict=True):
        tag, value = chance.choice(["div", "span", "p", "h4", "em"]), f"{{{field}}}"
        spellings = [
            f'<{tag} class="{name}">{value}</{tag}>',
            f"<div><b>{field.title()}:</b> <{tag}>{value}</{tag}></div>",
        ]
        part = chance.choice(spellings if field in ("note", "sale") else [*spellings, f"<h5>{value}</h5>"])
        parts.append(
            "[[" + chance.choice(["@", "@", "<div>@</div>", "@<button>Save</button>"]).replace("@", part) + "]]"
        )
    frame, record = chance.choice(FRAMES)
    return record.replace("@", chance.choice(["", " ", "\n  "]).join(parts)), frame, " ".join(fields)


@cache
def learned(seed):
    row, frame, fields = site(seed)
    return wrapsmith.learn(listing(row, SEEN, frame), values(fields, SEEN[:2]))


@pytest.mark.parametrize("seed", range(40))
def test_two_records_teach_a_list(seed):
    row, frame, fields = site(seed)
    for books in (UNSEEN, SEEN):
        assert_gives(learned(seed), listing(row, books, frame), values(fields, books), row)


@pytest.mark.parametrize("seed", range(10))
def test_a_wrapper_holds_none_of_the_values_that_taught_it(seed):
    text = learned(seed).to_toml()
    assert [
        value for record in values(site(seed)[2], SEEN) for value in record.values() if value and value in text
    ] == []


@pytest.mark.parametrize("seed", range(10))
def test_a_wrapper_is_the_same_after_saving_and_works_without_its_learned_table(seed, tmp_path):
    (row, frame, _), wrapper, path = site(seed), learned(seed), tmp_path / "w.toml"
    wrapper.save(path)
    assert wrapsmith.load(path) == wrapper
    path.write_text(wrapper.to_toml().partition("[learned")[0], encoding="utf-8")
    unseen = listing(row, UNSEEN, frame)
    assert wrapsmith.load(path).extract(unseen) == wrapper.extract(unseen)


def test_the_same_examples_give_the_same_bytes_in_any_process(environment):
    script = (
        "import runpy, sys; learned = runpy.run_path(sys.argv[1])['learned']; "
        "print([learned(n).to_toml() for n in range(4)])"
    )
    for seed in "12":
        variables = environment | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        printed = subprocess.check_output([sys.executable, "-c", script, __file__], env=variables, encoding="utf-8")
        assert printed.strip() == str([learned(number).to_toml() for number in range(4)])
