"""What a page shows so plainly that no score may overrule it. docs/learning.md states each law."""

from wrapsmith.learner.rank.laws.between_fields import in_their_own_places
from wrapsmith.learner.rank.laws.data import by_their_keys, finds_a_namesake, takes_every_item
from wrapsmith.learner.rank.laws.field import changing_least, lawful
from wrapsmith.learner.rank.laws.labels import counts
from wrapsmith.learner.rank.laws.records import (
    LikeSiblings,
    has_nested_runs,
    is_only_a_group,
    is_only_a_part,
    like_the_rejected,
    not_by_their_parts,
)

__all__ = [
    "LikeSiblings",
    "by_their_keys",
    "changing_least",
    "counts",
    "finds_a_namesake",
    "has_nested_runs",
    "in_their_own_places",
    "is_only_a_group",
    "is_only_a_part",
    "lawful",
    "like_the_rejected",
    "not_by_their_parts",
    "takes_every_item",
]
