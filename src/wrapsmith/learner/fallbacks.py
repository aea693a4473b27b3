"""Locators too loose to be a field's rule, which may yet outlive a redesign. They only ever serve as backups."""

import re
from collections.abc import Iterator
from itertools import islice

from wrapsmith.learner.candidate import Candidate, Hit
from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import HEADINGS, bare, class_names
from wrapsmith.learner.index import Segment, Spot
from wrapsmith.learner.labels import Labels, contains_words, glimpse, is_heading
from wrapsmith.learner.names import words, worth
from wrapsmith.wrapper.ballots import LOOSE_LABEL
from wrapsmith.wrapper.model import Locator
from wrapsmith.xpath.steps import is_plain_name, literal

_LINKED_DATA = "//script[@type='application/ld+json']"
_SUPERSEDED = {"ingredients": "recipeIngredient", "actors": "actor", "awards": "award", "reviews": "review"}
"""By schema.org, whose terms are the same in microdata and in JSON-LD."""
_PAGE_PARTS = ("WebSite", "BreadcrumbList", "Organization", "Person", "ImageObject", "WebPage")
_ANY_HEADING = "*[self::h2 or self::h3 or self::h4 or self::h5]"
_PADDED = "concat(' ', normalize-space())"
_VAGUE = words("content, wrapper, container, inner, item, list, main, block, section, group, text, page, component")


def fallbacks(
    best: Candidate, hit: Hit, context: Context, labels: Labels, field: str, many: bool
) -> Iterator[Candidate]:
    """`hit` is the first that `best` finds in `context`."""
    spot = hit.spot
    if spot is None or spot.index is not context.index or (hit.attribute and hit.attribute != "content"):
        return
    start = "//" if context.is_page else ".//"
    reading = {key: value for key, value in best.locator.keys().items() if key in ("after", "before", "shape", "split")}
    routes = (
        []
        if hit.attribute
        else [*_by_word(spot, field, start, many), *_by_label(hit, context, labels, field, start, many)]
    )
    for xpath, evidence, weight in routes:
        yield Candidate((Locator(xpath=xpath, **reading),), evidence, weight, is_loose=True)
    if context.is_page and not best.locator.cuts:
        yield from _in_linked_data(spot, many)


def _by_word(spot: Spot, field: str, start: str, many: bool) -> Iterator[tuple[str, str, float]]:
    """A redesign renames `recipe-ingredients`, but the new name often keeps the word that matters."""
    entry = next((above for above in spot.lineage() if above.tag in ("li", "p") and above.size == spot.size), spot)
    for above in islice(spot.lineage(), 4):
        names = " ".join(name for name in (*class_names(above), above.attributes.get("id", "")) if worth(name) > 0.6)
        used = sorted(
            words(names) - _VAGUE, key=lambda word: (word not in words(field), -names.lower().rfind(word), word)
        )
        for word in [word for word in used if len(word) > 3 and word in names.lower()][:2]:
            weight = 0.62 if word in words(field) else 0.35
            named = f"*[{contains_words(word, 'concat(@class, @id)')}]"
            if many and above is not spot:
                yield f"{start}{named}//{bare(entry)}", "class", weight
            elif above.size == spot.size:
                yield f"{start}{named}[not(.//{named})]", "class", weight - 0.03


def _by_label(
    hit: Hit, context: Context, labels: Labels, field: str, start: str, many: bool
) -> Iterator[tuple[str, str, float]]:
    spot = hit.spot
    assert spot is not None
    at = spot.start_of(hit.text)
    for label in labels.near(spot, at, spot.end, context, field):
        segment, phrase = label.segment, _phrase(label.segment, field)
        if label.follows or not label.is_own or label.weight < 0.55 or not phrase:
            continue
        test = f"[string-length(normalize-space()) < {len(label.text) + 16}][{contains_words(f' {phrase}', _PADDED)}]"
        if many and context.is_page and is_heading(segment):
            heading = f"(//{_ANY_HEADING}{test})[last()]"
            for tag in ("li", "p"):
                yield f"{heading}/following::{tag}[1]/../{tag}", LOOSE_LABEL, 0.55
        elif not many and segment.end == spot.start and context.is_page:
            after = "following::text()[normalize-space()][1]" + "/.." * (1 + _first_text_depth(spot))
            yield f"//body//text()[not(parent::script)][{glimpse(phrase)}]{test}/{after}", LOOSE_LABEL, 0.5
        elif not many and segment.end == at and segment.spot.parent:
            step = "*" if segment.spot.parent is spot.parent else "text()[normalize-space()]"
            yield f"{start}{bare(segment.spot)}{test}/following-sibling::{step}[1]", LOOSE_LABEL, 0.5


def _first_text_depth(spot: Spot) -> int:
    segments = spot.index.segments_in(spot.start, spot.end)
    return segments[0].spot.depth - spot.depth if len(segments) > 1 else 0


def _phrase(label: Segment, field: str) -> str | None:
    """The word of a label that the field is named after, or else all of its words."""
    used = re.findall(r"[^\W\d_]+", label.raw.lower())
    named = [word for word in used if len(word) > 3 and words(word) <= words(field)]
    return " ".join(named[:1] or used).removesuffix("s") or None


def _in_linked_data(spot: Spot, many: bool) -> Iterator[Candidate]:
    """Sites move their schema.org markup from attributes into JSON-LD. The term that they used stays the same."""
    marked = (above for above in islice(spot.lineage(), 4) if many or above.size == spot.size)
    terms = [term for above in marked for term in above.attributes.get("itemprop", "").split()]
    term = next((term for term in reversed(terms) if is_plain_name(term)), None)
    if term is None or (term == "name" and not any(above.tag in HEADINGS for above in islice(spot.lineage(), 2))):
        return
    others = " or ".join(f"@type={literal(kind)}" for kind in _PAGE_PARTS)
    thing = f"//*[@type][not({others})][not(ancestor::*[@type])]"
    key = _SUPERSEDED.get(term, term)
    leaves = f"{thing}/{key}[not(*)] | {thing}/{key}//text | {thing}/{key}[not(.//text)]/name"
    yield Candidate((Locator(xpath=_LINKED_DATA, json=leaves),), "json", 0.65, is_loose=True)
