"""Try the fields' rules on an element that might be a record."""

from collections.abc import Mapping, Sequence

from wrapsmith.learner.belonging import Contents
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import all_values
from wrapsmith.learner.index import Spot
from wrapsmith.learner.taught import Taught
from wrapsmith.page import Node
from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value, read
from wrapsmith.wrapper.scope import Scope

_PROBES = 3  # of each field's best rules
_LONGEST_RUN = 30


class Completeness:
    def __init__(self, fields: Mapping[str, Taught], contexts: Sequence[Context]) -> None:
        self.fields, self.known = fields, {context.anchor: context.scope for context in contexts}
        examples = [context.example for context in contexts if context.example]
        self.always = [name for name in fields if all(example.get(name, True) for example in examples)] or list(fields)
        self.is_spread = any(context.scope.run is not None for context in contexts[:1])
        given = {name: [v for e in examples[:50] for v in all_values({name: e.get(name, [])})] for name in fields}
        self.shapes = {name: {shape_of(value.text) for value in values} for name, values in given.items()}
        self.are_distinct = len({given[name][0].form for name in self.always if given[name]}) == len(self.always)
        self.probes = {name: _probes(taught) for name, taught in fields.items()}

    def __call__(self, spot: Spot) -> Contents | None:
        scope = self.known.get(spot) or self._scope(spot)
        found = {name: value for name in self.always if (value := self._value(name, scope)) is not None}
        if not found and not any(self._value(name, scope) for name in self.fields):
            return None
        odd = sum(self._is_odd(name, value) for name, value in found.items())
        count = len(set(found.values())) if self.are_distinct else len(found)  # a spanning cell stands in every column
        return Contents(max(count - 0.6 * odd, 0) / len(self.always), odd > 0)

    def _scope(self, spot: Spot) -> Scope:
        run: list[Node] | None = None
        if self.is_spread:
            run = []
            for node in spot.node.next_siblings:
                if spot.index.spot_of.get(node) in self.known or len(run) > _LONGEST_RUN:
                    break
                run.append(node)
        return Scope(spot.index.scope.visit, spot.node, run, in_json=spot.index.source is not None)

    def _value(self, name: str, scope: Scope) -> Value:
        values = (read(locator, scope, self.fields[name].rule.many) for locator in self.probes[name])
        return next((value for value in values if value is not None), None)

    def _is_odd(self, name: str, value: Value) -> bool:
        taught = self.fields[name]
        is_text = not taught.rule.fields and "link" not in taught.knowledge.shapes
        return is_text and isinstance(value, str) and is_odd(value, self.shapes[name])


def _probes(taught: Taught) -> list[Locator]:
    others = [each.locator for each in taught.choice.ranked[1:_PROBES]] if taught.choice else []
    return [*taught.rule.locators, *others]
