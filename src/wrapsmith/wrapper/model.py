"""What a wrapper file holds. docs/wrapper-file.md describes each key."""

import zlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

FORMAT = 1

Text = Annotated[str, Meta(min_length=1)]
Place = Annotated[int, Meta(ge=1)] | Text


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Locator(Entry, frozen=True, kw_only=True):
    """One XPath, and how to read a value from what it selects."""

    xpath: Text
    column: Place | None = None
    row: Place | None = None
    json: Text | None = None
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
    type: Literal["text", "integer", "number", "price", "date", "datetime", "url", "html", "lines"] = "text"
    decimal: Literal[".", ","] | None = None
    date_format: Text | None = None
    required: bool = False
    fields: dict[str, "Field"] = {}
    """With these, the field is a list of sub-records."""


class Backup(Locator, frozen=True, kw_only=True):
    evidence: str
    """What the locator rests on. Those with the same evidence share one vote."""
    weight: float


class Knowledge(Entry, frozen=True, kw_only=True):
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
    backups: tuple[Backup, ...] = ()
    fields: dict[str, "Knowledge"] = {}


class Learned(Entry, frozen=True, kw_only=True):
    site: tuple[str, ...] = ()
    closed: bool = False
    frame: tuple[str, ...] = ()
    content: tuple[str, ...] = ()
    records: Knowledge | None = None
    fields: dict[str, Knowledge] = {}
    templates: tuple["Learned", ...] = ()


class Template(Entry, frozen=True, kw_only=True):
    """The rules for the pages on which `when` selects something."""

    when: Text
    records: Records | None = None
    fields: dict[str, Field]


class Spec(Entry, frozen=True, kw_only=True):
    """A whole wrapper."""

    format: int
    render: bool = False
    wait_for: Text | None = None
    next_page: Text | None = None
    records: Records | None = None
    fields: dict[str, Field]
    templates: tuple[Template, ...] = ()
    learned: Learned | None = None


def knowledge_of(rule: Rule, knowledge: Knowledge | None) -> Knowledge | None:
    """`knowledge`, unless `rule` has been edited since."""
    return knowledge if knowledge and (knowledge.xpath, knowledge.checksum) == (rule.xpath, rule.checksum) else None
