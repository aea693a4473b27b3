"""What a broken field's values are on a changed page: by its locators' vote, or failing that by a guess."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wrapsmith.learner.examples import as_example
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.repairing.guessing import Guess, Guesser
from wrapsmith.learner.repairing.matching import ListMatch
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import is_for_machines
from wrapsmith.wrapper.model import Field, RuleStats
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.verdict import Row, Verdict

_GUESSED_ON = 3  # records


@dataclass(frozen=True)
class Finding:
    values: dict[IndexedRecord, Any]
    """For some records, the value as it would be typed in an example."""
    evidence: str
    is_guess: bool = False
    are_converted: bool = False
    """The values are as an output has them, in the field's type."""
    probability: float | None = None


def find(
    name: str,
    rule: Field,
    stats: RuleStats | None,
    rows: Mapping[IndexedRecord, Row],
    mended: Sequence[Field],
    *,
    may_guess: bool,
) -> Finding | None:
    """`rows` are the records of the pages on which the field is broken, and `mended` the other fields' new rules."""
    cells = {record: row.cells[name] for record, row in rows.items()}
    agreed = {record: as_typed(cell) for record, cell in cells.items() if cell.status == "recovered"}
    first = next(iter(agreed), None)
    kinds = _voters(cells[first], rule, stats, first) if first else []
    if first and (rule.fields or len(kinds) > 1 or not first.is_page):
        settled = {record: as_typed(cell) for record, cell in cells.items() if cell.status in ("ok", "missing")}
        return Finding(
            agreed | settled, f"its backups agree{', by ' if kinds else ''}{', '.join(dict.fromkeys(kinds))}"
        )
    if rule.fields or not may_guess:
        return None
    tried = list(rows)[: 4 * _GUESSED_ON]
    guesser = Guesser(name, rule, stats, tried)
    guesses: dict[IndexedRecord, Guess] = {}
    for record in tried:
        others = [cell.value for key, cell in rows[record].cells.items() if key != name and cell.status != "suspect"]
        others += [read(other, record.scope, other.many) for other in mended if not other.fields]
        claimed = {fold("".join(value)) for value in others if isinstance(value, str | tuple)}
        if guess := guesser.best(record, _doubted(cells[record]), claimed):
            guesses[record] = guess
        if len(guesses) == _GUESSED_ON:
            break
    if not guesses:
        return None
    values = {record: as_example(guess.value) for record, guess in guesses.items()}
    if all(agreed.get(record) == value for record, value in values.items()):
        return Finding(values, "a backup finds it, and the rest of the page bears that out")
    return Finding(values, f"guessed from {next(iter(guesses.values())).why}", is_guess=True)


def from_column(
    name: str, match: ListMatch, probability: float, rows: Mapping[IndexedRecord, Row], voted: Finding | None
) -> Iterator[Finding]:
    """The column that matches a field, unless the backups have `voted` for just that. `probability` is its list's."""
    values = column_values(name, match, rows)
    if any(values.values()) and not (voted and all(voted.values.get(r) == value for r, value in values.items())):
        chance = round(match.assignment[name].probability * probability, 2)
        yield Finding(values, "guessed from the column that is most like it", is_guess=True, probability=chance)


def column_values(name: str, match: ListMatch, records: Container[IndexedRecord]) -> dict[IndexedRecord, Any]:
    """A gap in a column that had none is likelier to be a record of another build than an absent value."""
    offer, learned = match.assignment[name].offer, match.layout.learned
    is_optional = learned is not None and learned.fields[name].fill < 1
    values = {r: as_example(offer.values.get(r)) for r in match.sample if r in records} if offer else {}
    return {record: value for record, value in values.items() if value or is_optional}


def as_typed(cell: Verdict) -> Any:
    if isinstance(cell.value, list):
        return [{name: as_typed(inner) for name, inner in row.cells.items()} for row in cell.value]
    return as_example(cell.value)


def _doubted(cell: Verdict) -> Sequence[Guess]:
    score = 0.9 if cell.status == "recovered" else 0.6
    if cell.locator is None or cell.value is None:
        return []
    source = "json" if is_for_machines(cell.locator) else "locator"
    return [Guess(cell.value, source, score, "the one backup that still finds a value")]


def _voters(cell: Verdict, rule: Field, stats: RuleStats | None, record: IndexedRecord) -> list[str]:
    """The kinds of evidence on which the backups that give the cell's value rest."""
    backups = stats.backups if stats and not rule.fields else ()
    agreeing = {backup.evidence for backup in backups if read(backup, record.scope, rule.many) == cell.value}
    return sorted(evidence.split()[0] for evidence in agreeing)
