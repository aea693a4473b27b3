"""How a wrapper fares over many pages: each field's statuses and fill rate, and the worst pages."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from wrapsmith.run.results import PageResult
from wrapsmith.wrapper.fill_rates import is_low
from wrapsmith.wrapper.model import Spec, stats_of

WORST_PAGES = 10
SEVERITY = {"failed": 3, "suspect": 2, "recovered": 1}


@dataclass
class FieldHealth:
    learned_fill: float | None
    learned_from: int
    """How many records the learned fill rate rests on."""
    pages: Counter[str] = field(default_factory=Counter)
    records: int = 0
    filled: int = 0
    reasons: dict[str, str] = field(default_factory=dict)
    """For each status, the first reason given."""

    @property
    def fill(self) -> float | None:
        return self.filled / self.records if self.records else None

    @property
    def is_low(self) -> bool:
        return self.learned_fill is not None and is_low(self.filled, self.records, self.learned_fill, self.learned_from)

    @property
    def status(self) -> str:
        return next((status for status in ("suspect", "recovered", "ok") if self.pages[status]), "missing")

    @property
    def reason(self) -> str:
        if self.is_low and self.status in ("ok", "missing"):
            return f"It has a value in {self.fill:.0%} of the records, and had in {self.learned_fill:.0%} when learned."
        return self.reasons.get(self.status, "")


class Health:
    """Takes results one by one, and keeps none but the worst."""

    def __init__(self, *readings: tuple[Spec, Mapping[str, str]]) -> None:
        """Each wrapper comes with the column of each field that has another name in the row."""
        learned = {
            columns.get(name, name): stats_of(rule, spec.learned.fields.get(name) if spec.learned else None)
            for spec, columns in readings
            for name, rule in spec.fields.items()
        }
        self.fields = {
            name: FieldHealth(stats.fill, stats.seen) if stats else FieldHealth(None, 0)
            for name, stats in learned.items()
        }
        self.pages: Counter[str] = Counter()
        self.records = 0
        self.worst: list[PageResult] = []

    def add(self, result: PageResult) -> None:
        self.pages[result.status] += 1
        self.records += len(result.rows)
        if result.status in SEVERITY:
            self.worst.append(result)
            self.worst.sort(key=lambda page: (-SEVERITY[page.status], -len(page.flagged)))
            del self.worst[WORST_PAGES:]
        for name, health in self.fields.items() if result.status != "failed" else ():
            filled = sum(row[name] is not None for row in result.rows)
            health.records += len(result.rows)
            health.filled += filled
            flag = result.flagged.get(name)
            health.pages[flag.status if flag else "ok" if filled else "missing"] += 1
            if flag:
                health.reasons.setdefault(flag.status, flag.reason)

    @property
    def needs_a_look(self) -> bool:
        return bool(self.worst) or any(health.is_low for health in self.fields.values())
