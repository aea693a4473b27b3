"""What a changed list offers a field: each column that might be it, and named features for the table `match`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from statistics import fmean, median

from wrapsmith.learner.choose.statistics import place_in
from wrapsmith.learner.features import Features
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import is_hidden, is_struck, names_of
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.repairing.guessing import is_rare
from wrapsmith.learner.repairing.meanings import affinity, concepts
from wrapsmith.learner.suggesting.columns import Column, Reading
from wrapsmith.page.links import holds_link
from wrapsmith.values.patterns import cut
from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.model import Field, Locator, RuleStats
from wrapsmith.wrapper.profiles import pattern_of, variety_of, words_of
from wrapsmith.wrapper.reading import Value
from wrapsmith.wrapper.verdict import Verdict

_HEADING = re.compile(r"(?<![\w'-])h[1-6](?![\w'-])")
_LINK = re.compile(r"(?:^|/)a(?:\[|/|$)")


@dataclass(eq=False)
class Offer:
    values: dict[IndexedRecord, str | tuple[str, ...]]
    """The records that have no value are not in it."""
    column: Column | None
    """`None` for what the field's locators give, if no column has that."""
    cut: str = ""
    """How the values were cut from the column's."""
    wanted: float = 0
    """The probability that `suggest` gives the column."""

    @cached_property
    def folded(self) -> dict[IndexedRecord, str]:
        return {record: fold("".join(value)) for record, value in self.values.items()}

    @cached_property
    def texts(self) -> list[str]:
        return [several(value)[0] for value in self.values.values()]

    @cached_property
    def shapes(self) -> list[str]:
        return list(map(shape_of, self.texts))

    @cached_property
    def patterns(self) -> list[str]:
        return list(map(pattern_of, self.texts))

    def overlaps(self, other: "Offer") -> bool:
        """Whether two fields would read the same text."""
        shared = [record for record in self.values if record in other.values]
        if 2 * sum(self.folded[record] == other.folded[record] for record in shared) > len(shared):
            return len(set(self.texts)) > 1 or self.column is other.column
        if not (self.column and other.column and shared) or (self.cut and other.cut):
            return False
        one, another = (each.cells[shared[0]][0] for each in (self.column, other.column))
        return not (one.attribute or another.attribute) and one.start < another.end and another.start < one.end


def offer_of(column: Column, wanted: float) -> Offer:
    texts = {record: tuple(place.text for place in places) for record, places in column.cells.items()}
    return Offer({record: own if column.many else own[0] for record, own in texts.items()}, column, "", wanted)


class WantedField:
    """`cells` are what the field's locators give in each of the records that are compared."""

    def __init__(self, name: str, rule: Field, stats: RuleStats, cells: Mapping[IndexedRecord, Verdict]) -> None:
        self._rule, self._rule_stats, self._cells = rule, stats, cells
        self._meanings = concepts(name, stats.label, rule.xpath)
        self._voted = {record: fold("".join(cell.value)) for record, cell in cells.items() if cell.value}
        locators: list[Locator] = [rule, *stats.backups]
        self._in_a_heading = any(_HEADING.search(each.xpath) for each in locators)
        self._in_a_link = any(_LINK.search(each.xpath) for each in locators)
        self._labels = {each.column for each in locators if isinstance(each.column, str)} | {stats.label or ""}
        self._names = words(" ".join(name for each in locators for name in re.findall(r"'([^']*)'", each.xpath)[-1:]))
        attribute = rule.last_xpath.rpartition("/")[2]
        self._attribute = attribute[1:] if re.fullmatch(r"@[\w:-]+", attribute) else ""
        self._is_link = not rule.cuts and (holds_link(self._attribute) or stats.shapes == ("link",))

    def offers(self, columns: Sequence[Offer]) -> list[Offer]:
        """The columns of its kind, the parts of them that are cut as its values were, and what its locators give."""
        whole = [each for each in columns if each.column and each.column.many == self._rule.many]
        own = [each for each in whole if self._is_of_its_kind(each)]
        voted = {record: cell.value for record, cell in self._cells.items() if cell.value}
        parts = [] if self._rule.many or self._is_link else [part for each in whole for part in self._parts(each)]
        seen = {tuple(each.folded.items()) for each in own} | {()}
        for offer in (*sorted(parts, key=lambda each: each.column.length if each.column else 0), Offer(voted, None)):
            if (key := tuple(offer.folded.items())) not in seen:
                seen.add(key)
                own.append(offer)
        # What every record has is not the field that few had.
        is_rare_here = is_rare(self._rule_stats) and len(self._cells) > 3
        return [each for each in own if not (is_rare_here and len(each.values) == len(self._cells))]

    def _is_of_its_kind(self, offer: Offer) -> bool:
        assert offer.column
        place = offer.column.first
        if place.node.index.is_data:
            return True
        if self._is_link:
            is_image = self._attribute not in ("href", "content", "")
            return holds_link(place.attribute or "") and (
                not self._attribute or is_image == (place.attribute != "href")
            )
        return not holds_link(place.attribute or "") and not any(map(is_struck, place.node.wrappers()))

    def _parts(self, offer: Offer) -> Iterator[Offer]:
        rule, profile = self._rule, self._rule_stats.profile
        texts = {record: value for record, value in offer.values.items() if isinstance(value, str)}
        ways: dict[str, dict[IndexedRecord, Value]] = {}
        if rule.cuts:
            ways["as the rule cuts"] = {
                record: cut(text, rule.after, rule.before, rule.shape, rule.occurrence)
                for record, text in texts.items()
            }
        patterns = [each for each in profile.patterns if "a a" not in each] if profile else []
        if profile and patterns and all("9" in each for each in profile.patterns) and self._is_of_its_kind(offer):
            sought = _as_regex(patterns)
            ways["by its pattern"] = {record: self._likeliest(sought, text) for record, text in texts.items()}
        for way, parts in ways.items():
            values = {record: part for record, text in parts.items() if (part := collapse(str(text or "")))}
            if 2 * len(values) > len(texts):
                yield Offer({**values}, offer.column, way, offer.wanted)

    def _likeliest(self, sought: re.Pattern[str], text: str) -> str | None:
        found: list[str] = sought.findall(text)
        return min(found, key=lambda each: abs(len(each) - self._rule_stats.length), default=None)

    def features(self, offer: Offer) -> Features:
        features = self._of_values(offer) | self._of_votes(offer) | self._of_profile(offer)
        if offer.column is None:
            return features | {"is no column": 1}
        return (
            features
            | self._of_column(offer.column)
            | {f"is cut {offer.cut}": bool(offer.cut), "is wanted": offer.wanted}
        )

    def of_none(self) -> Features:
        """For the answer that the list does not have the field."""
        fill = self._rule_stats.fill
        return {"none: bias": 1, "none: was often absent": 1 - fill, "none: is a link": self._is_link}

    def _of_values(self, offer: Offer) -> Features:
        stats, texts = self._rule_stats, offer.texts
        fill = len(texts) / len(self._cells) - stats.fill
        ratio = log((median(map(len, texts)) + 2) / (stats.length + 2))
        kind = "a link" if self._is_link else "a number" if all("number" in s for s in stats.shapes) else "a text"
        return {
            "fills more records": max(fill, 0),
            "fills fewer records": max(-fill, 0),
            "fills every record, as it did": fill == 0 and stats.fill == 1,
            "is constant": len(texts) > 2 and len(set(texts)) == 1,
            f"{kind} is longer": min(max(ratio, 0), 2),
            f"{kind} is shorter": min(max(-ratio, 0), 2),
            f"{kind} has the shape": fmean(shape in stats.shapes for shape in offer.shapes),
            "is odd": 0 if self._is_link else fmean(is_odd(text, stats.shapes) for text in texts),
        }

    def _of_votes(self, offer: Offer) -> Features:
        features: Features = {}
        for record, voted in self._voted.items():
            own, status = offer.folded.get(record, ""), self._cells[record].status
            relation = "is" if own == voted else "overlaps" if own and (own in voted or voted in own) else None
            if relation:
                name = f"{relation} the vote's, which is {'suspect' if status == 'suspect' else 'not suspect'}"
                features[name] = features.get(name, 0) + 1 / max(len(self._voted), len(offer.values))
        return features

    def _of_profile(self, offer: Offer) -> Features:
        if (profile := self._rule_stats.profile) is None:
            return {"varies, with no profile": variety_of(offer.texts)}
        features: Features = {"is unlike in variety": abs(variety_of(offer.texts) - profile.variety)}
        if profile.patterns:
            name = "a link" if self._is_link else "a number" if "9" in profile.patterns[0] else "a text"
            features[f"{name} has the pattern"] = fmean(each in profile.patterns for each in offer.patterns)
            features["has the commonest pattern"] = fmean(each == profile.patterns[0] for each in offer.patterns)
        if profile.words:
            shares = [len(words_of(text).intersection(profile.words)) / len(profile.words) for text in offer.texts[:5]]
            features["has the common words"] = fmean(shares)
        if offer.column:
            record, (place, *_) = next(iter(offer.column.cells.items()))
            own = place_in(record, place.node)
            features |= {"has moved": abs(own - profile.place), "is first, as it was": own == profile.place == 0}
        return features

    def _of_column(self, column: Column) -> Features:
        record, (place, *_) = next(iter(column.cells.items()))
        node = place.node
        around = [each for each in node.path_from(record.anchor) if record.contains(each)]
        same = [*node.wrappers()[:3], *(each for each in node.descendants(3) if each.size == node.size)]
        names, outer = _names(same), _names(around[-3:])
        in_a_heading, label = any(each.tag in HEADINGS for each in (*around, *same)), column.label
        features: Features = {
            "is named for the field": max((affinity(each, self._meanings) for each in names), default=0),
            "is in one named for the field": max((affinity(each, self._meanings) for each in outer), default=0),
            "shares a word with its old names": not self._names.isdisjoint(words(" ".join(names))),
            "is in a heading, as it was": in_a_heading and self._in_a_heading,
            "is in a heading, as it was not": in_a_heading and not self._in_a_heading,
            "is hidden": any(map(is_hidden, around)),
            "is a whole cell": column.is_whole_cell,
            "is a part of a text": column.reading in (Reading.TEXT_NODE, Reading.PIECE),
        }
        if label:
            features["has a label for the field"] = affinity(label.text, self._meanings)
            features["has a word of its old label"] = any(words(label.text) & words(each) for each in self._labels)
        if self._is_link:
            return features | {"is a link with text": node.size > 0}
        is_a_link = any(each.tag == "a" for each in same)
        is_whole = not place.attribute and column.reading is Reading.ELEMENT
        return features | {
            "is an attribute, as it was not": bool(place.attribute) and not self._attribute,
            "is the attribute that it was": place.attribute == self._attribute,
            "is a link's text, as it was": is_a_link and self._in_a_link,
            "is a link's text, as it was not": is_a_link and not self._in_a_link,
            "joins several texts": min(log(max(len(node.spans), 1)), 2) * is_whole,
        }


def _names(nodes: Sequence[IndexedNode]) -> list[str]:
    return [name.rpartition("=")[2] for node in nodes for name in names_of(node)] + [
        node.tag for node in nodes if node.index.is_data or node.tag == "time"
    ]


def _as_regex(patterns: Sequence[str]) -> re.Pattern[str]:
    tokens = {"9": r"\d+", "a": r"[^\W\d_]+"}
    longest_first = sorted(patterns, key=len, reverse=True)
    either = "|".join("".join(tokens.get(each) or re.escape(each) for each in pattern) for pattern in longest_first)
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)")
