"""What every part of one learning run shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import Hooks
from wrapsmith.learner.index import Spot
from wrapsmith.xpath.align import Costs

METHODS = ("robust", "align", "absolute", "anchored")
COSTS = Costs(position=0.5)  # a cheaper change of position breaks ties between alignments best

_RANKED_ON = 40  # records without examples


@dataclass(frozen=True)
class Kit:
    hooks: Hooks
    taught: Sequence[str]
    """The folded values of all the examples."""
    method: str = "robust"
    not_values: Mapping[str, Sequence[Spot]] = field(default_factory=dict)
    not_records: Sequence[Spot] = ()


def varied(contexts: Sequence[Context], kept: Sequence[Spot] = ()) -> list[Context]:
    """Those with an example or one of `kept`, and a bounded number of the rest, of every build that there is."""
    chosen = {c for c in contexts if c.example or any(c.holds(spot) for spot in kept)}
    rest = [context for context in contexts if context not in chosen]
    if len(rest) > _RANKED_ON:
        by_build: dict[object, list[Context]] = {}
        for context in rest:
            spots = context.index.spots[context.anchor.order : min(context.last, context.anchor.order + 150) + 1]
            build = frozenset((s.tag, s.depth, s.attributes.get("class"), s.size > 0) for s in spots)
            by_build.setdefault((build, len(spots)), []).append(context)
        rest = spread([group[0] for group in by_build.values()], _RANKED_ON) + spread(rest, _RANKED_ON // 2)
    chosen.update(rest)
    return [context for context in contexts if context in chosen]


def spread(contexts: Sequence[Context], most: int) -> list[Context]:
    return list(contexts[:: -(-len(contexts) // most) or 1])
