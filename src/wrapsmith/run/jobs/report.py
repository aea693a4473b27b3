"""What a job's run came to, site by site: for the table, for `--json` and for a notice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.dataset import Dataset
from wrapsmith.run.history.changes import latest_changes, open_history
from wrapsmith.run.history.history import reading
from wrapsmith.run.jobs.proposals import Proposal
from wrapsmith.run.jobs.sites import SiteRun
from wrapsmith.sinks.columns import Row

CHANGES = {"added": "new", "changed": "changed", "removed": "removed"}
"""Each `_change`, and its name in a `Summary`."""
_SAMPLE = 10


@dataclass
class SiteReport:
    run: SiteRun
    counts: Counter[str] | None
    """By `_change`. A site whose rows were not compared has none."""
    sample: list[Row] = field(default_factory=list)
    """The first changes, if a notice is to be sent."""
    proposals: list[Proposal] = field(default_factory=list)

    @property
    def is_news(self) -> bool:
        return self.run.status != "ok" or bool(self.counts and self.counts.total())


def reports_of(runs: Sequence[SiteRun], datasets: Sequence[Dataset]) -> list[SiteReport]:
    reports = {run.site.name: _report(run) for run in runs}
    for dataset in datasets:
        own = {
            name: report
            for name, report in reports.items()
            if report.counts is not None and Path(report.run.site.output.path or "").resolve() == dataset.path.resolve()
        }
        if dataset.was_saved_before or any(each.run.site.notify and each.is_news for each in own.values()):
            with suppress(WrapsmithError):  # the counts stand
                _read_changes(dataset, own)
    return list(reports.values())


def _report(run: SiteRun) -> SiteReport:
    counts = Counter({change: run.summary.history.get(name, 0) for change, name in CHANGES.items()})
    return SiteReport(run, counts if not run.error and run.part.output.is_compared else None)


def _read_changes(dataset: Dataset, reports: Mapping[str, SiteReport]) -> None:
    if not reports:
        return
    format = next(iter(reports.values())).run.site.output.format
    counts: dict[str, Counter[str]] = {name: Counter() for name in reports}
    with reading(dataset.path), closing(open_history(dataset.path, format)) as history:
        for row in latest_changes(history):
            if report := reports.get(row["_site"]):
                counts[row["_site"]][row["_change"]] += 1
                if len(report.sample) < _SAMPLE:
                    report.sample.append(row)
    for name, report in reports.items():
        report.counts = counts[name]
