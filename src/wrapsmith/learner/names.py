"""What the names that a site gives its elements are worth."""

import re
from functools import lru_cache

_STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|alt|first|last|active|selected|current|open|opened|closed|hover|focus|visited|loaded"
    r"|loading|lazyloaded|visible|hidden|show|disabled|checked|expanded|collapsed|highlight(?:ed)?|stripe[d\d]?)"
    r"(?:[-_]?(?:row|child|item))?|(?:is|has|ng)-.*|(?:row|r|bg|tr|line)[-_]?(?:\d|a|b|odd|even|alt)|clear(?:fix)?|cf",
    re.IGNORECASE,
)
_LAYOUT = re.compile(
    r"-?(?:[mp][trblxyse]?|[wh]|(?:min|max)-[wh]|gap|space|z|d|fs|fw|bg|col|span|grid|flex|order|offset|font|text|border"
    r"|rounded|shadow|leading|tracking|items|justify|align|self|overflow|float|pull|opacity|top|left|right|bottom|u"
    r"|small|medium|large|xs|sm|md|lg|xl|a-(?:size|color|spacing|text))-(?:\d.*|[a-z]{1,2}(?:-.*)?|auto|full|none|start"
    r"|end|center|left|right|bold|semibold|normal|muted|white|black|gr[ae]y.*|base.*|small|medium|large|between|wrap|col|row)"
    r"|row|cols?\d*|span\d+|columns?|container(?:-fluid)?|wrap(?:per)?|inner|flex|grid|block|inline.*|relative|absolute"
    r"|left|right|center|bold|small|large|btn|uppercase|truncate|nowrap|a-row|a-section|.*[:\[/].*",
    re.IGNORECASE,
)
_STYLED = re.compile(
    r"[-_](?:bold|italic|normal|center(?:ed)?|uppercase|underline|dark|light|red|green|blue|gr[ae]y|black|white)$", re.I
)
_BUILT = re.compile(r"(?:css|sc|jsx|svelte|emotion|jss|makeStyles|ember|yui|ext-gen|ctl|elementor-element)[-_\d].*")
_HASH = re.compile(r"(?=.*\d)(?=.*[a-zA-Z].*\d.*[a-zA-Z]|.*\d.*[a-zA-Z].*\d|\d+[a-zA-Z])\w{5,}|\d{3,}|.*\d{4,}.*")
_JUMBLE = re.compile(r"(?=.*[A-Z].*[A-Z])(?!.*[a-z]{3})[a-zA-Z]{5,8}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_BADGE = frozenset({"badge", "pill", "ribbon", "flag", "sticker", "new", "sr", "visually", "screenreader", "tooltip"})
_ASIDE = frozenset(
    "related recommended recommendation similar sponsored sponsor promoted promo advert advertisement ad adv banner "  # noqa: SIM905
    "sidebar popular trending upsell crosssell recently".split()
)


@lru_cache(maxsize=16384)
def worth(name: str) -> float:
    """How far a class or an id can be relied on: 0 for a passing state, up to 1 for a name that a person chose."""
    if _STATE.fullmatch(name):
        return 0.0
    if is_generated(name):
        return 0.55
    if _LAYOUT.fullmatch(name) or _STYLED.search(name):
        return 0.5
    is_variant = re.search(r"--[a-z0-9]+$|(?:^|[-_])(?:sale|featured|special|discounted)$", name)
    return 0.7 if len(name) < 3 or name[-1].isdigit() or is_variant else 1.0


@lru_cache(maxsize=16384)
def is_generated(name: str) -> bool:
    parts = re.split(r"[-_:.]+", name)
    return bool(_BUILT.fullmatch(name)) or any(_HASH.fullmatch(part) or _JUMBLE.fullmatch(part) for part in parts)


def stem(name: str) -> str | None:
    """The start of a generated name that a person chose, as `post-` in `post-1047`."""
    match = re.match(r"[A-Za-z]{3,}(?:[-_]+[A-Za-z]{3,}(?=[-_]))*[-_]*", name)
    if not match or match[0] == name or _BUILT.fullmatch(name) or is_generated(match[0]):
        return None
    return match[0] if match[0][-1] in "-_" or name[match.end() :].isdigit() else None


@lru_cache(maxsize=16384)
def words(name: str) -> frozenset[str]:
    """The words of a name or a label, in the singular."""
    return frozenset(re.sub(r"ies$", "y", word.lower()).removesuffix("s") for word in _WORD.findall(name)) - {""}


def is_about(name: str, field: str) -> bool:
    return any(len(word) > 2 and word != "url" for word in words(name) & words(field))


def is_badge(name: str) -> bool:
    return not _BADGE.isdisjoint(words(name))


def is_aside(name: str) -> bool:
    """Whether a name or a heading marks adverts or suggestions."""
    return (
        not _ASIDE.isdisjoint(words(name)) or re.search(r"also (?:like|bought|viewed)|see also", name, re.I) is not None
    )
