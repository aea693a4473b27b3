"""Is this the site's kind of page, and how much of its template is still there?"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import urlsplit

from wrapsmith.page import Page
from wrapsmith.page.text import unspaced_text
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.emptiness import says_no_results
from wrapsmith.wrapper.model import Learned
from wrapsmith.wrapper.reading import tree_in
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import exists

_GLANCE = 3  # if this many landmarks of a kind are there, the rest are not looked for
_MOST = 0.6
_FEW = 2  # values, which a wall may give by chance
_LONG = 4000  # characters
_WALL = re.compile(
    r"\b(?:(?:sign|log)[ -]?(?:in|on)|access denied|forbidden|unauthori[sz]ed|captcha|robot|are you (?:a )?human"
    r"|just a moment|attention required|checking your browser|verify(?:ing)? you|unusual traffic|security check"
    r"|too many requests|rate limit|(?:page|file) not found|^not found|error|bad gateway|unavailable|maintenance"
    r"|went wrong|time[d -]*out|blocked|enable javascript|session (?:has )?expired|^(?:40[134]|429|50[0234])"
    r"|anmelden|seite nicht gefunden|fehler|connexion|page introuvable|erreur|iniciar sesión|no encontrada)\b",
    re.IGNORECASE,
)
_PLAIN_WALL = re.compile(
    r"^(?:oops\W*|sorry\W*|error\W*|please )?(?:(?:40[134]|429|50[0234])\W*)?"
    r"(?:(?:sign|log) ?in(?: required| to .*)?|access denied|forbidden|(?:page )?not found|just a moment"
    r"|too many requests|(?:internal )?server error|service (?:temporarily )?unavailable|bad gateway"
    r"|something went wrong|are you (?:a )?(?:robot|human)|verify you are (?:a )?human|error(?: [45]\d\d)?)"
    r"\W*(?:$|\s[-|–·]\s)",
    re.IGNORECASE,
)
_ARCHIVED = re.compile(r"^https?://[^?#]*/\d{8,14}(?:[a-z]{2}_)?/(?=https?://)")  # as web archives prefix an address
_BY_TEXT = re.compile(r"normalize-space\((?:\.|text\(\))?\)")


def site_names(page: Page) -> set[str]:
    """The hosts and the name by which a page says whose it is."""
    names = _stated_hosts(page)
    if not names:  # a saved page still links mostly to its own site
        names = {host for host, count in _linked_hosts(page).most_common(1) if count >= 8}
    metas = page.document.select('meta[property="og:site_name"]')
    return (names | {collapse(meta.attr("content") or "") for meta in metas}) - {""}


def _linked_only(page: Page, names: set[str]) -> set[str]:
    """A saved page that states no host may link most to a site that it merely cites."""
    return set() if _stated_hosts(page) else names & _linked_hosts(page).keys()


def _stated_hosts(page: Page) -> set[str]:
    links = [page.url, *(link.attr("href") for link in page.document.select("link[rel=canonical]"))]
    links += [meta.attr("content") for meta in page.document.select('meta[property="og:url"]')]
    return {_host(link) for link in links if link} - {""}


def _linked_hosts(page: Page) -> Counter[str]:
    return Counter(_host(link.attr("href") or "") for link in page.document.select('a[href^="http"]')[:300])


def _host(link: str) -> str:
    try:
        return re.sub(r"^(?:www\d?|m)\.", "", urlsplit(_ARCHIVED.sub("", link.strip())).hostname or "")
    except ValueError:
        return ""


def _brand(name: str) -> str:
    """The same for `alltommat.se` and `Allt om Mat`."""
    return re.sub(r"\W", "", fold(re.sub(r"(?:\.(?:co|com|org|gov|ac))?\.[a-z]+$", "", name)))


def wall_sign(page: Page, *, plain: bool = False) -> str | None:
    """Why the page looks like a login, a bot check or an error, if it does. `plain` asks that it say nothing else."""
    for heading in page.document.select("title, h1")[:3]:
        text = collapse(heading.text)
        if len(text) < 100 and (_PLAIN_WALL if plain else _WALL).search(text):
            return f"it is headed {quoted(text)}"
    return None


class Coverage(NamedTuple):
    """How much of what a page should give it does give."""

    found: float = 0.0
    """The share of the expected cells that have a value."""
    confirmed: float = 0.0
    """The share that have one which is not suspect."""
    cells: int = 0
    """How many those are."""
    is_named: Callable[[], bool] = bool
    """Whether nearly all are confirmed, and several fields are found by the site's own word, such as a header."""


class PageSimilarity:
    """How a page compares with those that a wrapper was learned on. Nothing is worked out until it is asked for."""

    def __init__(self, learned: Learned | None, scope: Scope) -> None:
        self.learned = learned or Learned()
        self.knows_the_site = learned is not None
        self.scope, self.page = scope, scope.cache.page

    @cached_property
    def frame(self) -> float:
        """The share that is left of the landmarks away from the data, such as menus."""
        return self._share(self.learned.frame)

    @cached_property
    def content(self) -> float:
        """The same for the landmarks around the data."""
        return self._share(self.learned.content)

    @cached_property
    def is_as_learned(self) -> bool:
        return self.frame >= 0.5 and self.content >= (0.45 if self.frame == 1 else _MOST)

    @property
    def is_redesigned(self) -> bool:
        return self.frame < 0.5

    @cached_property
    def is_same_site(self) -> bool | None:
        """`None` if this page, or those that were taught, do not say whose they are."""
        ours, theirs = set(self.learned.site), site_names(self.page)
        if any(a.endswith(f".{b}") or b.endswith(f".{a}") or _brand(a) == _brand(b) for a in ours for b in theirs):
            return True
        titles = [re.sub(r"\W", "", fold(title.text)) for title in self.page.document.select("title")[:1]]
        if not theirs and any(len(brand) > 4 and brand in title for brand in map(_brand, ours) for title in titles):
            return True
        if self.is_as_learned and self.content == 1 and self._may_be_misnamed():
            return None
        return False if ours and theirs - _linked_only(self.page, theirs) else None

    def _may_be_misnamed(self) -> bool:
        """A name that was taken from a page's links, then or now, may be that of a site which it merely cites."""
        return not _stated_hosts(self.page) or not _linked_hosts(self.page).keys().isdisjoint(self.learned.site)

    @cached_property
    def lacks_only_labels(self) -> bool:
        """The elements around the data are all there. Which labels they hold differs from one record to the next."""
        elements = [landmark for landmark in self.learned.content if not _BY_TEXT.search(landmark)]
        has_labels = 1 < len(elements) < len(self.learned.content)
        return has_labels and self.frame > 0.8 and all(exists(landmark, self.scope) for landmark in elements)

    @cached_property
    def text(self) -> str:
        return fold(unspaced_text(self.page.document))

    @cached_property
    def declared(self) -> str:
        """What the page says of itself to machines: its title, its meta tags and its JSON-LD, folded."""
        document, cache = self.page.document, self.scope.cache
        trees = (tree_in(script, cache) for script in document.select('script[type="application/ld+json"]'))
        texts = [node.text for node in (*document.select("title"), *trees) if node is not None]
        return fold(" ".join([*texts, *(meta.attr("content") or "" for meta in document.select("meta[content]"))]))

    def doubt(self, coverage: Coverage) -> str | None:
        """Why this is not the site's kind of page, if it is not."""
        if not self.knows_the_site:
            return None
        found, confirmed, count, is_named = coverage
        if count <= _FEW and (sign := wall_sign(self.page, plain=True)):
            return _walled(sign)
        if not self._is_cut_off() and self.frame > 0.8 and self.content > 0.8 and confirmed > 0.5:
            return None
        if bar := self.bar(coverage):
            return bar
        if self.is_as_learned and (found > 0 or self.lacks_only_labels):
            return None
        if self.frame >= 0.5 and self.learned.frame:
            enough = confirmed > 1 / 3  # the same menus around other content are more often another kind of page
        elif self.is_same_site:
            enough = confirmed >= 0.2
        else:
            enough = confirmed > 0.5 and self.frame + self.content >= 0.4
        return (
            None
            if enough or is_named()
            else "This is not the kind of page that was taught: little of its template is there."
        )

    def bar(self, coverage: Coverage) -> str | None:
        """Why the page cannot be a redesign either."""
        is_weak = coverage.confirmed <= 0.5 or (coverage.cells <= _FEW and not self.is_as_learned)
        if is_weak and (sign := self._wall_sign()):
            return _walled(sign)
        if self._is_cut_off():
            return "The page is cut off: it ends before its closing tags. Fetch it again."
        # A site that has moved, or one more shop on its platform, has another name and the same template.
        if self.is_same_site is False and self.frame <= 0.8 and (self.is_redesigned or self.content <= 0.8):
            return f"This page is from another site: it is {min(site_names(self.page))}, not {self.learned.site[0]}."
        return None

    def doubt_emptiness(self, container_is_empty: bool) -> str | None:
        """Why a list page with no records is not simply a search with no results, if it is not."""
        if not self.knows_the_site:
            return None
        if self._is_cut_off():
            return self.bar(Coverage())
        says_so = says_no_results(self.page)
        if sign := wall_sign(self.page, plain=True) if says_so else self._wall_sign():
            return _walled(sign)
        ours = self.is_same_site or (self.frame >= 0.5 and (self.is_same_site is None or self.frame > 0.8))
        if ours and (says_so or (container_is_empty and self.frame >= 0.5)):
            return None
        if ours:
            return "No record was found, and the page does not say that there are none. The list may have changed."
        return "No record was found, and this is not the kind of page that was taught."

    def _wall_sign(self) -> str | None:
        """A long page may have a login box or the word "error" in it, and be no wall."""
        asks = not self.is_as_learned and self.page.document.select_one("input[type=password]") is not None
        sign = wall_sign(self.page) or ("it asks for a password" if asks else None)
        return wall_sign(self.page, plain=True) if sign and self._is_long() else sign

    def _is_long(self) -> bool:
        texts = (
            element.text for element in self.page.document.select("p, li, td, dd") if not element.select_one("script")
        )
        return any(total > _LONG for total in accumulate(len(" ".join(text.split())) for text in texts))

    def _is_cut_off(self) -> bool:
        """What is left of a page still has the first of its menus. A new template need not close its tags."""
        if self.page.is_closed:
            return False
        return self.page.ends_inside_a_tag or (self.learned.closed and (self.frame > 0 or self.content > 0.5))

    def _share(self, landmarks: Sequence[str]) -> float:
        present = sum(exists(landmark, self.scope) for landmark in landmarks[:_GLANCE])
        if present == min(_GLANCE, len(landmarks)):
            return 1.0
        return (present + sum(exists(landmark, self.scope) for landmark in landmarks[_GLANCE:])) / len(landmarks)


def _walled(sign: str) -> str:
    return f"This looks like a login, a bot check or an error page: {sign}."
