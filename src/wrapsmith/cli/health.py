"""A wrapper's health, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wrapsmith.cli.table import table
from wrapsmith.run.health import WORST_PAGES, FieldHealth, Health

if TYPE_CHECKING:
    from wrapsmith.run.answers import KnownAnswers

_STATUSES = ("ok", "recovered", "suspect", "missing")
_MISSES_IN_JSON = 1000


def as_text(health: Health, answers: "KnownAnswers | None") -> Iterator[str]:
    right = answers.robustness.fields if answers else None
    rows = [
        {"field": name, "status": field.status, **{status: f"{field.pages[status]:,}" for status in _STATUSES}}
        | {"filled": _percent(field.fill) + (" (low)" if field.is_low else ""), "learned": _learned(field)}
        | ({} if right is None else {"robustness": _percent(right.get(name))})
        for name, field in health.fields.items()
    ]
    yield table(list(rows[0]), rows, width=200)
    names_by_reason: dict[str, list[str]] = {}
    for name, field in health.fields.items():
        names_by_reason.setdefault(field.reason, []).append(name)
    yield from _section("Fields", [f"{', '.join(names)}: {why}" for why, names in names_by_reason.items() if why])
    pages = [
        f"failed: {page.reason}" if page.status == "failed" else f"{page.status}: {page.source}: {page.reason}"
        for page in health.worst
    ]
    yield from _section("Worst pages", pages)
    if answers:
        misses = [f"{source}: {miss}" for source, miss in answers.misses[:WORST_PAGES]]
        yield from _section(f"Missed answers ({len(answers.misses):,})", misses)
        yield f"\nRobustness: {_percent(answers.robustness.overall)}"
    if any(field.pages["recovered"] for field in health.fields.values()):
        yield "\nThe site has changed. `wrapsmith repair` relearns the recovered fields from its new pages."
    elif health.pages["suspect"]:
        yield "\nIf the site has changed, `wrapsmith repair` relearns the wrapper from its new pages."


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return [f"\n{title}:", *(f"  {line}" for line in lines)] if lines else []


def _learned(field: FieldHealth) -> str:
    return "-" if field.learned_fill is None else f"{_percent(field.learned_fill)} of {field.learned_from:,}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def as_data(health: Health, answers: "KnownAnswers | None", is_well: bool) -> dict[str, Any]:
    data: dict[str, Any] = {
        "ok": is_well,
        "records": health.records,
        "pages": {status: health.pages[status] for status in (*_STATUSES, "failed")},
        "fields": {
            name: {
                "status": field.status,
                "reason": field.reason,
                "pages": {status: field.pages[status] for status in _STATUSES},
                "fill": field.fill,
                "learned_fill": field.learned_fill,
                "low_fill": field.is_low,
            }
            for name, field in health.fields.items()
        },
        "worst_pages": [{"source": page.source, "status": page.status, "reason": page.reason} for page in health.worst],
    }
    if answers:
        robustness = answers.robustness
        data["robustness"] = {"overall": robustness.overall, "fields": robustness.fields}
        data["misses"] = [
            {"source": source, "field": miss.field, "expected": miss.expected, "found": miss.found}
            for source, miss in answers.misses[:_MISSES_IN_JSON]
        ]
    return data
