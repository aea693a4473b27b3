"""Make another site's markup safe to show in a page of ours."""

from collections.abc import Callable

import turbohtml
from turbohtml.clean import OnDisallowed, Policy, sanitize

from wrapsmith.page.links import LAZY_SOURCE
from wrapsmith.page.strings import in_context
from wrapsmith.page.text import NOT_TEXT

_POLICY = Policy(
    tags=frozenset(
        """a abbr b blockquote br caption cite code dd del details div dl dt em figcaption figure h3 h4 h5 h6 hr i img
        ins kbd li mark ol p pre q s small span strong sub summary sup table tbody td tfoot th thead time tr u
        ul""".split()  # noqa: SIM905
    ),
    attributes={
        "*": frozenset({"title", "lang", "dir"}),
        "a": frozenset({"href"}),
        "img": frozenset({"src", "alt"}),
        "ol": frozenset({"start"}),
        "td": frozenset({"colspan", "rowspan"}),
        "th": frozenset({"colspan", "rowspan"}),
    },
    # The block stands under our headings, and its landmarks are not ours.
    transform_tags={"h1": "h3", "h2": "h3"}
    | dict.fromkeys(("address", "article", "aside", "center", "footer", "header", "main", "nav", "section"), "div"),
    on_disallowed_tag=OnDisallowed.STRIP,
    remove_with_content=NOT_TEXT | {"button", "object", "select", "svg", "textarea", "title"},
    add_link_rel=frozenset({"noopener", "noreferrer"}),
)


def sanitized(markup: str, resolve: Callable[[str], str]) -> str:
    """`markup` without scripts, styles, forms or frames. `resolve` rewrites each link, before it is checked."""
    fragment = turbohtml.parse_fragment(in_context(markup))
    for image in fragment.select("img"):
        if lazy := next(filter(LAZY_SOURCE.fullmatch, image.attrs), None):
            image.attrs["src"] = image.attr(lazy) or ""
    for name in ("href", "src"):
        for element in fragment.select(f"[{name}]"):
            element.attrs[name] = resolve(element.attr(name) or "")
    return sanitize(fragment.inner_html, _POLICY)
