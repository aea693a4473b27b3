"""Features of an element that might be one of the list's records, against the examples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from math import log, log1p
from typing import NamedTuple

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.extent import Extent
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import is_aside, is_hidden, names_of
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.index.rows import may_be_header, opens_with_total
from wrapsmith.learner.index.similarity import build_of, jaccard, same_kind, similarity, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis

_SHORT = 6  # records


class Contents(NamedTuple):
    """What the fields' rules find in an element. The shares are of the fields that all the examples have."""

    values: tuple[object, ...]
    found: float
    found_by_rivals: float
    odd: float
    lacks_first: bool
    repeats_a_value: bool
    optional: bool
    """It has a field that some example lacks."""
    names: int
    """How many of its values are their fields' own names, as a header's are."""


class MembershipFeatures:
    def __init__(
        self, hypothesis: RecordHypothesis, contents: Mapping[IndexedNode, Contents], fields: Sequence[str]
    ) -> None:
        """`contents` has every element that is in question and holds a value, in page order."""
        self._hypothesis, self._contents, self._fields = hypothesis, contents, fields
        self._models = models = hypothesis.nodes[:6]
        self._extent = Extent(hypothesis.nodes)
        self._core = frozenset.intersection(*map(build_of, models))
        self._seen = frozenset.union(*map(build_of, models))
        self._names = frozenset.intersection(*map(names_of, models))
        self._all_names = frozenset.union(*map(names_of, models))
        self._first = min(models, key=lambda model: (model.index is not models[0].index, model.order))
        self._are_neighbours = len(models) > 1 and models[1] in models[0].same_tag[models[0].position :][:2]
        self._part_builds = {(part.tag, build_of(part)) for part in hypothesis.parts}
        self._builds = Counter((node.parent, node.tag, build_of(node)) for node in contents)
        self._texts = Counter(node.text for node in contents if node.size < 200)
        self._siblings = Counter(node.parent for node in contents if contents[node].found == 1)
        self._originals: dict[tuple[object, ...], IndexedNode] = {}
        parents = {model.parent for model in models}
        for node in sorted(contents, key=lambda node: node.parent not in parents):
            self._originals.setdefault((node.index, *contents[node].values), node)
        self._by_build: dict[object, Features] = {}

    def __call__(self, node: IndexedNode) -> Features:
        contents, first, models = self._contents[node], self._first, self._models
        original = self._originals[(node.index, *contents.values)]
        is_early = node.index is first.index and node.order < first.order
        is_sibling = any(node.parent is model.parent for model in models)
        sizes, period = [model.size for model in models], self._hypothesis.period
        holder = next((above for above in islice(node.ancestors_or_self(), 1, 12) if above in self._contents), None)
        alike = self._builds[node.parent, node.tag, build_of(node)]
        is_part = bool(node.children) and names_of(node) == self._names and build_of(node) < self._core
        features: Features = {
            "bias": 1,
            "fields found": contents.found,
            "fields found by rivals": contents.found_by_rivals,
            "has every field": contents.found == 1,
            "has every field, by any rule": contents.found + contents.found_by_rivals > 0.99,
            "has one field of several": len(self._fields) > 1 and sum(v is not None for v in contents.values) <= 1,
            "values of an odd shape": contents.odd,
            "lacks the first field": contents.lacks_first,
            "has one value in two fields": contents.repeats_a_value,
            "has an optional field": contents.optional,
            "is a copy from another container": original.parent is not node.parent and not original.contains(node),
            "its text repeats": self._texts[node.text] > 1 and node.size > 0,
            "is shorter": max(log((min(sizes) + 10) / (node.size + 10)), 0),
            "is longer": max(log((node.size + 10) / (max(sizes) + 10)), 0),
            "is before the examples": is_early,
            "is before examples that are neighbours": is_early and self._are_neighbours,
            "is before the examples, elsewhere": is_early and not is_sibling,
            "is the first sibling": is_sibling and node.position == 1,
            "is the first sibling, and lacks a field": is_sibling and node.position == 1 and contents.found < 1,
            "only lacks parts, as others do": is_sibling and is_part and alike > 1 and not contents.lacks_first,
            "only lacks parts, alone": is_sibling and is_part and alike == 1,
            "is in a shorter list with its own heading": not is_sibling and self._is_an_excerpt(node),
            "is the last sibling": is_sibling and node.position == len(node.same_tag),
            "siblings of its build": log1p(alike - 1),
            "whole records in its container": log1p(self._siblings[node.parent]) * (not is_sibling),
            "is hidden": is_hidden(node) and not any(map(is_hidden, models)),
            "opens with the word for a total": opens_with_total(node),
            "may be a header": may_be_header(node, self._fields),
            "is out of step": bool(period) and node.position % (period or 1) != first.position % (period or 1),
            "is inside a record of its kind": holder is not None and same_kind(holder, node),
            "is inside something like an example": holder is not None and same_kind(holder, first),
            "holds something like an example": any(map(self._is_like_an_example, node.descendants(60))),
            "has the examples' path": any(tag_path(node) == tag_path(model) for model in models),
        }
        features |= self._of_build(node) | self._extent(node)
        is_whole = contents.found == 1 and not features["is a copy from another container"] and not is_sibling
        is_alike = is_whole and features["is of an example's kind"] and not features["has a name that no example has"]
        is_in_the_like = features.get("is in a container with the same names", 0)
        return features | {
            "is a whole record, elsewhere": is_alike,
            "is a whole record, in a like container": is_whole and is_in_the_like,
            "is a whole record, in a later container": is_alike and not is_early,
            "is a whole record, and the examples' list is short": is_alike and self._siblings[first.parent] < _SHORT,
        }

    def _is_an_excerpt(self, node: IndexedNode) -> bool:
        """Whether it is in a shorter list than the examples, which has a heading of its own."""
        is_shorter = self._siblings[node.parent] < self._siblings[self._first.parent]
        return is_shorter and any(each.tag in HEADINGS for each in (node.parent.children[:1] if node.parent else ()))

    def _is_like_an_example(self, node: IndexedNode) -> bool:
        return node in self._contents and same_kind(node, self._first)

    def _of_build(self, node: IndexedNode) -> Features:
        build, names = build_of(node), names_of(node)
        if (key := (node.tag, names, build)) not in self._by_build:
            strange = " ".join(sorted(names - self._all_names))
            best = max(jaccard(build, build_of(model)) for model in self._models)
            self._by_build[key] = {
                "differs in tag": all(node.tag != model.tag for model in self._models),
                "is of an example's kind": any(same_kind(node, model) for model in self._models),
                "similarity": max(similarity(node, model).score for model in self._models),
                "share of the examples' common parts": len(build & self._core) / len(self._core) if self._core else 1,
                "share of new parts": len(build - self._seen) / len(build) if build else 0,
                "share of the examples' common names": len(names & self._names) / len(self._names)
                if self._names
                else 0,
                "has none of the examples' names": bool(self._names) and names.isdisjoint(self._names),
                "has a name that no example has": bool(strange),
                "is named as an aside": is_aside(strange),
                "is named as no record": not lexicon.NO_RECORD.isdisjoint(words(strange)),
                "has a spanning cell": "colspan" in build - self._seen,
                "has header cells": ("", "th") in build - self._seen,
                "is liker a part of an example": any(
                    tag == node.tag and jaccard(build, part) > best for tag, part in self._part_builds
                ),
            }
        return self._by_build[key]
