"""What a wrapper file holds. docs/wrapper-file.md describes each key."""

import zlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from wrapsmith.page.inner import OPENERS, InnerKind
from wrapsmith.page.kinds import PageKind
from wrapsmith.values.types import Format

FORMAT = 2
"""The latest. A `Wrapper` lowers its own to the first that expresses it."""

SCROLL, NO_MORE = "scroll", "none"
"""What `load_more` may be in place of a button's XPath."""

Text = Annotated[str, Meta(min_length=1)]
Place = Annotated[int, Meta(ge=1)] | Text


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Inside(Entry, frozen=True, kw_only=True):
    """Open what has been selected as a document of this kind, and select in that."""

    kind: InnerKind
    xpath: Text


class Locator(Entry, frozen=True, kw_only=True):
    """One XPath, and how to read a value from what it selects."""

    xpath: Text
    column: Place | None = None
    row: Place | None = None
    json: Text | None = None
    inside: tuple[Inside, ...] = ()
    without: Text | None = None
    after: Text | None = None
    before: Text | None = None
    shape: Text | None = None
    occurrence: int = 1
    split: Text | None = None
    join: bool = False
    span: Literal["siblings"] | None = None

    @property
    def locator(self) -> "Locator":
        """The locator alone, without what a subclass adds."""
        return Locator(**self.keys())

    def keys(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Locator.__struct_fields__}

    @property
    def inner(self) -> tuple[Inside, ...]:
        """Every document that it opens, the outermost first. `json` is short for the first."""
        return self.inside if self.json is None else (Inside(kind="json", xpath=self.json), *self.inside)

    @property
    def last_xpath(self) -> str:
        """The one that selects the value itself."""
        return self.inside[-1].xpath if self.inside else self.json or self.xpath

    @property
    def reads_data(self) -> bool:
        """Whether its value lies in JSON or a script, which the page holds for machines."""
        return OPENERS[self.inside[-1].kind].is_data if self.inside else self.json is not None

    @property
    def cuts(self) -> bool:
        return self.after is not None or self.before is not None or self.shape is not None


class Rule(Locator, frozen=True, kw_only=True):
    """A locator, and those to try on a record where it gives nothing."""

    alternatives: tuple[Locator, ...] = ()

    @property
    def locators(self) -> tuple[Locator, ...]:
        return (self, *self.alternatives)

    @property
    def checksum(self) -> str:
        """Changes with any edit to where the value is found."""
        encoded = msgspec.json.encode([each.locator for each in self.locators], order="sorted")
        return f"{zlib.crc32(encoded):08x}"


class Records(Rule, frozen=True, kw_only=True):
    min: Annotated[int, Meta(ge=0)] = 0


class Field(Rule, frozen=True, kw_only=True):
    many: bool = False
    type: Literal[
        "text", "integer", "number", "price", "currency", "date", "datetime", "url", "html", "lines", "pairs"
    ] = "text"
    decimal: Text | None = None
    units: dict[Text, int | float] = {}
    currency: Text | None = None
    date_format: Text | None = None
    language: Text | None = None
    required: bool = False
    fields: dict[str, "Field"] = {}
    """With these, the field is a list of sub-records."""

    @property
    def format(self) -> Format:
        return Format(self.decimal, self.date_format, self.language, self.currency, tuple(self.units.items()))


class Backup(Locator, frozen=True, kw_only=True):
    evidence: str
    """What the locator rests on. Those with the same evidence share one vote."""
    weight: float


class Profile(Entry, frozen=True, kw_only=True):
    """What a list's column is like, by which to know it after a redesign."""

    patterns: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    variety: float = 1.0
    place: float = 0.0


class RuleStats(Entry, frozen=True, kw_only=True):
    """What was learned about one rule. It applies only while the rule is as it was learned."""

    xpath: str
    checksum: str
    evidence: str
    weight: float
    label: str | None = None
    fill: float = 1.0
    seen: int = 1
    shapes: tuple[str, ...] = ()
    length: int = 0
    count: int = 0
    profile: Profile | None = None
    backups: tuple[Backup, ...] = ()
    rivals: tuple[Locator, ...] = ()
    fields: dict[str, "RuleStats"] = {}


class Learned(Entry, frozen=True, kw_only=True):
    site: tuple[str, ...] = ()
    closed: bool = False
    frame: tuple[str, ...] = ()
    content: tuple[str, ...] = ()
    records: RuleStats | None = None
    fields: dict[str, RuleStats] = {}
    templates: tuple["Learned", ...] = ()


class Template(Entry, frozen=True, kw_only=True):
    """The rules for the pages on which `when` selects something."""

    when: Text
    records: Records | None = None
    fields: dict[str, Field]


class Spec(Entry, frozen=True, kw_only=True):
    """A whole wrapper."""

    format: int
    document: PageKind | None = None
    render: bool = False
    wait_for: Text | None = None
    load_more: Text | None = None
    next_page: Text | None = None
    cursor_param: Text | None = None
    page_param: Text | None = None
    records: Records | None = None
    fields: dict[str, Field]
    templates: tuple[Template, ...] = ()
    learned: Learned | None = None

    @property
    def kind(self) -> PageKind:
        """How its pages are parsed."""
        return self.document or "html"

    @property
    def needs_browser(self) -> bool:
        return self.kind == "html" and (
            self.render or self.wait_for is not None or self.load_more not in (None, NO_MORE)
        )


def stats_of(rule: Rule, stats: RuleStats | None) -> RuleStats | None:
    """`stats`, unless `rule` has been edited since."""
    return stats if stats and (stats.xpath, stats.checksum) == (rule.xpath, rule.checksum) else None


def saved_weight(rule: Rule, fitted: float) -> float:
    """A field's own rule is saved with 1 added, which tells it from the first release's: those were at most 1."""
    return round(1 + max(fitted, 0.01), 2) if isinstance(rule, Field) else fitted


def document_key(kind: PageKind) -> PageKind | None:
    """The `document` of a wrapper for such pages. HTML goes unsaid, which keeps the file in format 1."""
    return None if kind == "html" else kind
