"""Paths to whichever option is chosen."""

from collections.abc import Iterator

from wrapsmith.learner.index.choices import Choice, buttons_in, choice_at, rivals_in
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.holders import holder_location
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.proposed_path import ProposedPath, along
from wrapsmith.learner.propose.readers import ValueReader, readers
from wrapsmith.learner.propose.steps import NOT_BLANK, bare, counted
from wrapsmith.xpath.steps import ANYWHERE, PARENT, LocationPath, Step, literal

CHOSEN = "chosen option"

_READERS = 3


def chosen_at(match: Match, record: IndexedRecord, *, many: bool = False) -> Choice | None:
    """The chosen option that `match` is, if it is one. Several values cannot be a `select`'s default."""
    node = match.node
    choice = choice_at(node, match.start, record.anchor if node.index is record.index else node.index.root)
    return choice if choice and (choice.is_marked or (not many and choice.is_default)) else None


def for_the_chosen(
    generator: PathGenerator, choice: Choice, match: Match, record: IndexedRecord, *, many: bool = False
) -> Iterator[Candidate]:
    control, node = choice.control, match.node
    holder = holder_location(node, record, generator.tests)
    if node.contains(control) and len(buttons_in(node)) > 1:  # loose text, as in `<input checked> High <input> Low`
        onward: tuple[Step, ...] = ()
        own = [ValueReader(control, "text after", (Step("text()", (NOT_BLANK, 1), "following-sibling"),))]
    else:
        onward = _between(control, node)
        own = [reader for reader in readers(match, generator.tests) if reader.node is node][:_READERS]
    for path in _to_the_control(generator, choice, record):
        whole = path.then(along(onward, None, CHOSEN))
        yield from (Candidate(whole, reader, match, holder, many) for reader in own)


def _to_the_control(generator: PathGenerator, choice: Choice, record: IndexedRecord) -> Iterator[ProposedPath]:
    control, group = choice
    default = " or not(ancestor::select//@selected)" * (not choice.is_marked)
    state = f"@selected{default}" if control.tag == "option" else "@checked"
    if control.tag == "option" or rivals_in(group, control) == buttons_in(group):
        down = along((ANYWHERE, bare(control).where(state)), None, "tag")
        yield from (path.then(down) for path in generator.paths(group, record))
    if control.tag == "input" and (name := control.attributes.get("name")):
        is_absolute = record.anchor.parent is None or control.index is not record.index
        location = LocationPath((ANYWHERE, bare(control).where(f"@name={literal(name)}", state)), is_absolute)
        if all(each.attributes.get("name") == name for each in rivals_in(group, control)):
            yield ProposedPath(location, Evidence.ATTRIBUTE, ("own name",))


def _between(control: IndexedNode, node: IndexedNode) -> tuple[Step, ...]:
    common = control.common_ancestor(node)
    up, down = control.path_from(common), node.path_from(common)
    if not up or not down:
        return (*[PARENT] * len(up), *map(counted, down))
    axis = "following-sibling" if node.order > control.order else "preceding-sibling"
    return (*[PARENT] * (len(up) - 1), bare(down[0]).where(1).along(axis), *map(counted, down[1:]))
