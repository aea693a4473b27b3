"""The options of a form: those of a `select`, and radio buttons and check boxes with their labels."""

from itertools import islice
from typing import NamedTuple

from wrapsmith.learner.index.nodes import IndexedNode, per_node

_NEAR = 4  # levels between a button and its label's text
_LARGEST_GROUP = 2000  # elements


class Choice(NamedTuple):
    control: IndexedNode
    """The `option` or the `input`."""
    group: IndexedNode
    """The element that holds it and its rivals."""

    @property
    def is_marked(self) -> bool:
        return ("selected" if self.control.tag == "option" else "checked") in self.control.attributes

    @property
    def is_default(self) -> bool:
        """A drop-down list in which no option is marked shows its first."""
        options = [each for each in self.group.descendants(_LARGEST_GROUP) if each.tag == "option"]
        is_unmarked = not any("selected" in each.attributes for each in options)
        return options[:1] == [self.control] and is_unmarked and "multiple" not in self.group.attributes


def choice_at(node: IndexedNode, start: int, top: IndexedNode) -> Choice | None:
    """The option that the text at `start` stands for, if it and its rivals are all in `top`."""
    control = node if node.tag == "option" or _is_button(node) else _button_for(node, start)
    for above in islice(control.ancestors_or_self(), 1, 2 * _NEAR) if control else ():
        if control is None or not top.contains(above):
            break
        if above.tag == "select" if control.tag == "option" else len(rivals_in(above, control)) > 1:
            return Choice(control, above)
    return None


def rivals_in(group: IndexedNode, button: IndexedNode) -> list[IndexedNode]:
    """Check boxes may each have a name of their own."""
    keys = ("type", "name") if button.attributes["type"].lower() == "radio" else ("type",)
    return [each for each in buttons_in(group) if all(each.attributes.get(k) == button.attributes.get(k) for k in keys)]


@per_node
def buttons_in(node: IndexedNode) -> list[IndexedNode]:
    return list(filter(_is_button, node.descendants(_LARGEST_GROUP)))


def _is_button(node: IndexedNode) -> bool:
    return node.tag == "input" and node.attributes.get("type", "").lower() in ("radio", "checkbox")


def _button_for(node: IndexedNode, start: int) -> IndexedNode | None:
    if not node.index.has_buttons:
        return None
    line = list(islice(node.ancestors_or_self(), _NEAR))
    holder = next((above for above in line if buttons_in(above)), None)
    if holder is None:
        return None
    if target := next((above.attributes.get("for") for above in line if above.tag == "label"), None):
        return next((each for each in buttons_in(holder) if each.attributes.get("id") == target), None)
    is_a_label = holder.tag == "label" and len(buttons_in(holder)) == 1
    # Otherwise the words come straight after their button.
    return next((each for each in reversed(buttons_in(holder)) if is_a_label or each.end == start), None)
