"""Every list of words that the learner knows. They only feed features, and order what is proposed."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")


@lru_cache(maxsize=16384)
def words(name: str) -> frozenset[str]:
    """The words of a name or a label, in the singular.

    >>> sorted(words("relatedStories-list"))
    ['list', 'related', 'story']
    """
    return frozenset(re.sub(r"ies$", "y", word.lower()).removesuffix("s") for word in _WORD.findall(name)) - {""}


# Classes and ids
STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|alt|first|last|active|selected|current|open|opened|closed|hover|focus|visited|loaded"
    r"|loading|lazyloaded|visible|hidden|show|disabled|checked|expanded|collapsed|highlight(?:ed)?|stripe[d\d]?)"
    r"(?:[-_]?(?:row|child|item))?|(?:is|has|ng)-.*|(?:row|r|bg|tr|line)[-_]?(?:\d+|a|b|odd|even|alt)|clear(?:fix)?|cf",
    re.IGNORECASE,
)
LAYOUT = re.compile(
    r"-?(?:[mp][trblxyse]?|[wh]|(?:min|max)-[wh]|gap|space|z|d|fs|fw|bg|col|span|grid|flex|order|offset|font|text|border"
    r"|rounded|shadow|leading|tracking|items|justify|align|self|overflow|float|pull|opacity|top|left|right|bottom|u"
    r"|small|medium|large|xs|sm|md|lg|xl|a-(?:size|color|spacing|text))-(?:\d.*|[a-z]{1,2}(?:-.*)?|auto|full|none|start"
    r"|end|center|left|right|bold|semibold|normal|muted|white|black|gr[ae]y.*|base.*|small|medium|large|between|wrap|col|row)"
    r"|row|cols?\d*|span\d+|columns?|container(?:-fluid)?|wrap(?:per)?|inner|flex|grid|block|inline.*|relative|absolute"
    r"|left|right|center|bold|small|large|btn|uppercase|truncate|nowrap|a-row|a-section|.*[:\[/].*"
    r"|.*[-_](?:bold|italic|normal|center(?:ed)?|uppercase|underline|dark|light|red|green|blue|gr[ae]y|black|white)",
    re.IGNORECASE,
)
VARIANT = re.compile(r"--[a-z0-9]+$|(?:^|[-_])(?:sale|featured|special|discounted)$|^(?:category|tag|\w+_cat)-")
FRAMEWORK = re.compile(r"(?:css|sc|jsx|svelte|emotion|jss|makeStyles|ember|yui|ext-gen|ctl|elementor-element)[-_\d].*")
STRUCK = re.compile(
    r"strike|line-through|crossed|(?:old|was|former|previous|original)[-_]*price|price[-_]*(?:old|was)|\b(?:was|old)\b",
    re.IGNORECASE,
)
ICON = re.compile(r"(?:icon|fa|bi|mdi)[-_]+(?!solid|regular|light|small|large|fixed)[a-z]{3}(?!.*outline$)")
FOR_SCREEN_READERS = re.compile(r"\b(?:sr-only|visually-?hidden|screen-?reader|offscreen)", re.IGNORECASE)
CHOSEN = ("selected", "active", "current", "is-active", "is-selected")
BADGE = words("badge, pill, ribbon, flag, sticker, new, tooltip, label, highlight")
ASIDE = words(
    "related, recommended, recommendation, similar, sponsored, sponsor, promoted, promo, advert, advertisement, ad, "
    "adv, banner, sidebar, popular, trending, upsell, crosssell, recently"
)
ASIDE_HEADING = re.compile(r"also (?:like|bought|viewed)|see also", re.IGNORECASE)
BOILERPLATE = words("menu, nav, navigation, navbar, dropdown, share, modal, popup, tooltip, sticky, footer")
BREADCRUMB = words("breadcrumb, crumb, path")
CAROUSEL = words("carousel, slider, swiper, slick, slide")
NO_RECORD = words("header, head, heading, footer, total, pager, pagination, template, divider, separator, placeholder")
LABEL = words("label, key, term, lbl, caption, heading, header")
VAGUE = words("content, wrapper, container, inner, item, list, main, block, section, group, text, page, component")
FILLER = words("url, link, item, list, main, class, container, wrapper, application, ld, json, og, entry, the, of")

# For suggested lists, columns and names
LISTS = words(
    "item, result, product, post, card, row, list, listing, entry, article, comment, message, search, tile, grid, "
    "table, thread, job, review, filter, facet, tab, link, section, category, widget, col, content, option"
)
CONTROLS = words("button, btn, action, share, icon, avatar, cart, compare, wishlist, more, tooltip, reply, menu")
LINK_FOLDERS = words("author, brand, category, company, genre, location, member, profile, subject, tag, topic, user")
# Most class names are about looks. These words are about content.
TELLING = words(
    "address, amount, author, availability, blurb, brand, byline, caption, category, citation, city, comment, "
    "company, contributor, country, date, description, discount, duration, email, excerpt, genre, headline, "
    "ingredient, instruction, location, message, name, note, phone, plot, price, publisher, quote, rank, rating, "
    "review, salary, score, seller, series, sku, snippet, status, step, stock, subject, subtitle, summary, synopsis, "
    "tag, time, title, user, username, version, vote, year"
)
ABOUT_LOOKS = words(
    "block, body, bold, bottom, box, button, card, cell, col, column, container, content, dark, data, default, detail, "
    "field, font, footer, group, header, heading, hidden, holder, icon, info, inline, inner, item, label, large, left, "
    "light, line, link, list, main, medium, meta, middle, muted, normal, outer, primary, right, row, secondary, "
    "section, small, span, style, text, top, value, wrap, wrapper, first, last, long, short, mini, more, "
    "only, result, search, white, grey, gray, "
    "active, anchor, between, blend, btn, clamp, color, component, desktop, display, element, end, entry, flex, full, "
    "grid, layout, minor, mobile, module, opposite, regular, relative, rich, root, show, single, size, slide, slider, "
    "tooltipped, trigger, truncate, typography, visible, widget"
)
STYLING = re.compile(r"(?:[a-z]{1,2}|text|font|align|justify|leading|tracking|color|line|hide|show|btn|border|col)-")
ACTION_LINK = re.compile(
    r"(?<![a-z])(?:action|add|cart|compare|edit|like|log_?in|quote|reactions?|(?:new)?reply(?:to)?|report|sharer?|vote"
    r"|wishlist)(?![a-z])"
)
PREPOSITIONS = words("at, in, on, of, to, for, from, the, and, with, via")
NAMES_BY_WORDING = {
    "discount": re.compile(r"[-−]\d+ ?%|\d+ ?% off", re.IGNORECASE),
    "time": re.compile(r"(?:\d\d?:\d\d(?: ?[ap]m| Uhr)?(?: ?[-–] ?)?){1,2}", re.IGNORECASE),
    "email": re.compile(r"[\w.+-]+@[\w.-]+"),
    "phone": re.compile(r"\(\d{3}\) ?\d{3}-\d{4}|\+\d[\d ().-]{7,}|\d{3}[-.]\d{3}[-.]\d{4}"),
    "year": re.compile(r"\(?(?:19|20)\d\d\)?"),
    "rating": re.compile(r"\d(?:[.,]\d+)? ?(?:/|out of) ?(?:5|10)\b.*"),
    "date": re.compile(r"(?:\w+ ){1,4}ago|today|yesterday|just now", re.IGNORECASE),
    "address": re.compile(r"\d{5} [A-ZÄÖÜ].{2,40}|.{3,80} [A-Z]{2} \d{5}(?:-\d{4})?"),
    "author": re.compile(r"[Bb]y [A-Z].{2,40}"),
}

# Attributes and keys
SEMANTIC_ATTRIBUTES = ("itemprop", "property", "headers", "name", "rel", "itemtype")
ROLE_ATTRIBUTES = ("slot", "aria-label", "role", "type", "title")
STYLE_ATTRIBUTES = ("align", "valign", "width", "colspan", "size", "color", "bgcolor", "face", "style")
TEXT_ATTRIBUTES = frozenset({"content", "datetime", "value"})
TEST_ATTRIBUTE = re.compile(
    r"data-(?:.*[-_])?(?:test\w*|qa|cy|e2e|automation\w*|label|field|role|component|hook|name|th|title|col\w*|stat|key)(?:[-_].*)?"
)
CONTENT_ATTRIBUTE = re.compile(r"data-.*(?:name|title|key)")  # a column's name in a cell, and elsewhere a record's own
JSON_LABELS = ("name", "label", "key", "propertyID")
JSON_TEXTS = ("text", "name", "url", "value")

# By schema.org, whose terms are the same in microdata and in JSON-LD
SUPERSEDED_TERMS = {"ingredients": "recipeIngredient", "actors": "actor", "awards": "award", "reviews": "review"}
PAGE_PART_TYPES = ("WebSite", "BreadcrumbList", "Organization", "Person", "ImageObject", "WebPage")
ABOUT_THE_PAGE = ("context", "type", "id", "mainEntityOfPage", "publisher", "isPartOf", "potentialAction")
KINDS_OF_PAGE = ("article", "product", "website", "video", "book", "recipe", "posting", "list", "collection", "search")

# Folded text
BYLINES = ("by", "von", "par", "door", "por")
TOTAL = re.compile(r"(?:(?:grand|sub-?)?totals?|sum|summe|gesamt|totale|totaal|average):?")

# The words by which sites name one thing. The first stands for its group.
SYNONYMS = {
    group.partition(",")[0]: [words(name) for name in group.split(", ")]
    for group in (
        "title, name, headline",
        "author, byline, creator, writer",
        "published, date published, publish date, date, time, posted",
        "updated, modified, revised, effective, version",
        "summary, description, lead, standfirst, subtitle, excerpt, intro, abstract, subheadline, snippet",
        "paragraph, body, article body, content, text, story",
        "price, cost, amount",
        "image, photo, picture, thumbnail, cover",
        "instruction, direction, step, method, preparation",
        "yield, serving, serve, portion, make",
        "topic, tag, keyword",
        "category, genre, section, course",
        "rating, score, star",
        "brand, manufacturer, vendor, maker",
        "company, employer, organization",
        "phone, telephone, tel",
        "address, location, place",
        "sku, product id, article number, item number",
        "availability, stock",
    )
}
