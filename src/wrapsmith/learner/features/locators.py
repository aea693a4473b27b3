"""Features of a locator: of its path, of its way of reading, and of what else it selects in the examples."""

import re
from collections.abc import Sequence
from math import log1p

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.index.labels import Label, Labels, is_emphasised
from wrapsmith.learner.index.names import is_about, is_aside, name_kind, names_of, relevance
from wrapsmith.learner.index.nodes import CELLS, HEADINGS, IndexedNode
from wrapsmith.learner.index.similarity import same_kind
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit
from wrapsmith.learner.propose.cuts import has_words
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.node_tests import By, NodeTest
from wrapsmith.learner.propose.proposed_path import ProposedPath
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.page.text import BLOCKS
from wrapsmith.xpath.steps import ANYWHERE

_TAG_KINDS = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(("b", "strong", "em", "i", "mark", "font", "u"), "emphasis"),
    **dict.fromkeys(("div", "span"), "generic"),
    **dict.fromkeys(CELLS, "cell"),
    **{tag: tag for tag in ("h1", "a", "img", "time", "title", "p", "li", "tr", "article", "main")},
}


def tag_kind(node: IndexedNode) -> str:
    return "key" if node.index.is_data else _TAG_KINDS.get(node.tag, "other")


def origin_features(path: ProposedPath) -> Features:
    """How the path was made."""
    return {
        f"evidence: {path.evidence}": 1,
        f"made by: {', '.join(path.generators)}": 1,
        "is loose": path.is_loose,
        "names": len(path.tests),
    }


def location_features(path: ProposedPath) -> Features:
    steps = path.location.steps
    positions = [each for step in steps if step.axis == "child" for each in step.predicates if isinstance(each, int)]
    counted = (each - 1 for step in steps if step.axis != "child" for each in step.predicates if isinstance(each, int))
    jumps = sum(step.test == ANYWHERE.test and step.axis == ANYWHERE.axis for step in steps)
    features: Features = {
        "steps": log1p(len(steps) - jumps),
        "jumps": jumps,
        "positions after the first": log1p(len(positions) - positions.count(1)),
        "first positions": log1p(positions.count(1)),
        "siblings counted": log1p(sum(counted)),
        "climbs": log1p(sum(step.axis in ("parent", "ancestor") for step in steps)),
        "looks back": any(step.axis.startswith("preceding") for step in steps),
        "reads a grid": bool(path.grid),
        "guards": len(path.guards),
        "united paths": len(path.union),
    }
    return features | {f"guard: {guard.kind}": 1 for guard in path.guards}


def name_features(test: NodeTest, target: IndexedNode, field: str, role: str) -> Features:
    node, kind, about = test.node, test.name_kind, relevance(test.name, field)
    features: Features = {
        f"{role} test: {test.by}": 1,
        f"{role} name: {kind.name.lower() if kind is not None else ''}": kind is not None,
        f"{role} name is about the field: {about.name.lower()}": bool(about),
        f"{role} tag: {tag_kind(node)}": test.by is By.TAG,
        f"{role} name marks an aside": is_aside(test.name),
        f"{role} element's other names": log1p(max(len(names_of(node)) - 1, 0)),
        f"{role} name is one of several": test.by is By.CLASS and _has_longer_name(node, test.name),
    }
    if node is not target and node.index is target.index:
        features[f"levels below the {role} test"] = log1p(max(target.depth - node.depth, 0))
        features[f"other text in the {role} element"] = log1p(max(node.size - target.size, 0) / 50)
    return features


def _has_longer_name(node: IndexedNode, name: str) -> bool:
    return any(other != name and name in other and name_kind(other) for other in names_of(node))


def label_features(label: Label, field: str, labels: Labels) -> Features:
    span, constancy, about = label.span, labels.constancy(label), label.relevance(field)
    holders = {each.tag for each in span.holders} if span else set()
    return {
        f"label: {label.side}": 1,
        f"label is about the field: {about.name.lower()}": bool(about),
        f"marked label: {label.side}": label.is_marked,
        "label ends in a colon": label.text.endswith((":", "：")),
        "label is emphasised": span is not None and is_emphasised(span),
        "label is a link": "a" in holders,
        "label is the page's heading": "h1" in holders,
        "label has a digit": any(map(str.isdigit, label.text)),
        "label's words": log1p(len(label.text.split()) - 1),
        "label's constancy": constancy or 0,
        "label is in no other record": constancy == 0,
    }


def reader_features(reader: ValueReader, match: Match, field: str) -> Features:
    node, options = reader.node, reader.options
    features: Features = {f"reads: {reader.kind}": 1}
    if reader.kind == "element" and not node.index.is_data:
        same = match.node.wrappers() if match.is_whole else [node]
        features |= {
            f"reads a whole: {tag_kind(node)}": 1,
            "reads the innermost of several": len(same) > 1 and node is same[0],
            "reads the outermost of several": len(same) > 1 and node is same[-1],
            "reads the block": node is next((each for each in same if each.tag in BLOCKS), None),
            "reads an unnamed element in a named one": not names_of(node) and any(map(names_of, same)),
        }
    if "split" in options:
        features["splits at: " + {"\n": "lines", " ": "spaces"}.get(options["split"], "a mark")] = 1
    return features | (_cut_features(reader, field) if options.keys() & {"after", "before", "shape"} else {})


def _cut_features(reader: ValueReader, field: str) -> Features:
    options, (before, after) = reader.options, reader.around
    shape, occurrence = options.get("shape", ""), options.get("occurrence", 1)
    keys = " and ".join(key for key in ("after", "before", "shape") if key in options)
    features: Features = {
        f"cuts by: {keys}": 1,
        "cut takes the last match": occurrence == -1,
        "cut counts matches": occurrence not in (1, -1),
        "shape has words and numbers": "a" in shape and "9" in shape,
        "shape is one word": shape == "a",
        "shape is one number": shape == "9",
        "shape's length": log1p(len(shape)),
        "shape alone, among other numbers": keys == "shape" and bool(re.search(r"\d", before + after)),
        "shape alone, among marks": keys == "shape" and not re.search(r"\w", before + after),
        "cut ignores a label": bool(re.search(r"[^\W\d_]:\s*$", before)) and not has_words(options.get("after")),
    }
    for key in options.keys() & {"after", "before"}:
        context: str = options[key]
        kind = "a label" if ":" in context and has_words(context) else "words" if has_words(context) else "a mark"
        features[
            f"cuts {key} {dict.fromkeys(' ', 'a space').get(context, 'a line' if context == chr(10) else kind)}"
        ] = 1
        features[f"further words {key} the cut"] = max(len(re.findall(r"[^\W\d_]+", context)) - 1, 0)
        features[f"cuts {key} the field's name"] = is_about(context, field)
        features[f"cuts {key} a capital"] = kind == "words" and context != context.lower()
    return dict(sorted(features.items()))


def fit_features(candidate: Candidate, shown: Sequence[IndexedRecord], field: FieldView) -> Features:
    """How the locator as a whole meets the examples."""
    features: Features = {f"variant: {variant}": 1 for variant in candidate.variants}
    features |= location_features(candidate.path)
    features["alternatives"] = len(candidate.alternatives)
    features["an alternative counts"] = any(each.evidence.is_positional for each in candidate.alternatives)
    node, text, attribute = next((hit for record in shown[:1] for hit in candidate.on(record).hits), Hit(None, ""))
    if node and not attribute and (label := field.label_of(node, node.start_of(text), shown[0])):
        uses_it = candidate.evidence is Evidence.LABEL or candidate.label is not None
        features[
            f"passes over its label, by {'position' if candidate.evidence.is_positional else 'name'}"
        ] = not uses_it
        features["uses its label"] = uses_it and label.is_marked
    for record in shown[:3]:
        if kind := second_match(candidate, record):
            features[f"second match: {kind}"] = 1
            features["second match, by a name"] = not candidate.evidence.is_positional and kind != "a copy"
    return features


def second_match(candidate: Candidate, record: IndexedRecord) -> str | None:
    """What the rule selects after the value that it takes."""
    result = candidate.on(record)
    if result.second is None:
        return None
    first, second = result.hits[0], result.second
    if second.text == first.text:
        return "a copy"
    if first.node is None or second.node is None or first.node.index is not second.node.index:
        return "far"
    if first.node.depth - first.node.common_ancestor(second.node).depth > 3:
        return "far"
    return "a peer" if same_kind(first.node, second.node) else "near"
