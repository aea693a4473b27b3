"""Say why learning failed, in words that a person can act on."""

import re
from difflib import SequenceMatcher, get_close_matches

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Form, Wanted, describe, values_of
from wrapsmith.learner.index import Index
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.spellings import spellings
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.recognition import wall_sign

_LITTLE_TEXT = 200
_SEARCHED = 20_000  # texts, for the nearest one


class ValueNotFound(WrapsmithError):
    """An example gives a value that its page does not contain."""

    def __init__(self, wanted: Wanted | str) -> None:
        super().__init__(wanted if isinstance(wanted, str) else _not_found(wanted))


def _not_found(wanted: Wanted) -> str:
    index = wanted.index
    texts = [collapse(segment.raw) for segment in index.segments[:_SEARCHED]]
    hints = [_respelt(wanted, texts) or _nearest(wanted, texts), _misused(wanted), _state(index)]
    return " ".join([f"{wanted.name}: {quoted(wanted.text, 80)} is not in {index.page.name}.", *filter(None, hints)])


def _respelt(wanted: Wanted, texts: list[str]) -> str | None:
    words = re.findall(r"[^\W\d]+", wanted.text)
    if not re.search(r"(?<![^\W\d])\d", wanted.text) or len(wanted.text) > 40 or len(words) > 2:
        return None
    for kind in ("date", "number"):
        for text in texts:
            if len(text) < 300 and (spans := spellings(kind, wanted.text, text)):
                spelling = text if len(text) < 30 else text[slice(*spans[0])]
                advice = "price" if "money" in shape_of(spelling) else kind
                return (
                    f"The page spells it {quoted(spelling)} (spreadsheets often respell these). "
                    f"Use the page's spelling, or give the field the type {advice}."
                )
    return None


def _nearest(wanted: Wanted, texts: list[str]) -> str | None:
    index, form = wanted.index, wanted.form[:200]
    options = list(texts)
    if wanted.may_be_link:
        options += [spot.attributes[name] for places in index.links.values() for spot, name in places[:1]]
    by_form = {fold(text)[:200]: text for text in options}
    close = get_close_matches(form, by_form, 1, 0.5)
    if close:
        return f"The nearest text there is {quoted(by_form[close[0]], 100)}."
    # It may be a few words out of a long text.
    keys = [word.casefold() for word in re.findall(r"\w{3,}", wanted.text)[:20]]
    best = max(texts, key=lambda text: sum(len(key) for key in keys if key in text.casefold()), default="")
    match = SequenceMatcher(None, wanted.text[:200].casefold(), best[:3000].casefold(), False).find_longest_match()
    start = max(match.b - match.a, 0)
    if match.size >= 3:
        return f"The nearest text there is {quoted(best[start : start + len(wanted.text) + 10], 100)}."
    close = get_close_matches(form, by_form, 1, 0.01)
    return f"The nearest text there is {quoted(by_form[close[0]])}, which is not close." if close else None


def _misused(wanted: Wanted) -> str | None:
    if wanted.text.startswith(("http://", "https://")) and wanted.index.page.base is None:
        return "The page's own address is not known, so give it (--base-url), or type the link as the page writes it."
    if re.match(r"[.,]\d", wanted.text):
        return "If it starts with $, put it in single quotes: a shell takes $9 for a variable."
    if re.search(r"\w\s*(?:\.{3}|…)\s*\w", wanted.text) and wanted.type == "text":
        return "To teach a whole block by its first and last words, give the field the type html or lines."
    return None


def _state(index: Index) -> str | None:
    if sign := wall_sign(index.page):
        return f"The page looks blocked, or like a login or an error: {sign}."
    scripts = sum(spot.tag == "script" for spot in index.spots)
    shown = sum(spot.size for spot in index.spots if spot.tag == "body")
    if scripts and (shown < _LITTLE_TEXT or "enablejavascript" in index.text):
        return "The page has little text and looks built by a script: use --render, or save it from a browser."
    return None if shown else "The page looks empty."


def contradiction(form: Form, one: Context, other: Context | None) -> str:
    if other is None:
        return (
            f"{form.path}: no rule gives back {_example(form, one)}. It is on the page, but too far from the "
            "record's other values or mixed with other text. Check that it belongs to this record."
        )
    return (
        f"{form.path}: these examples contradict each other, since no rule gives both: {_example(form, one)}, "
        f"and {_example(form, other)}. Correct or remove one of them."
    )


def _example(form: Form, context: Context) -> str:
    values = [value.text for value in values_of(context.example, form.name)]
    record = "" if context.is_page or not context.example else f" for {describe(context.example)}"
    return f"{quoted(values) if values else 'no value'}{record} in {context.index.page.name}"
