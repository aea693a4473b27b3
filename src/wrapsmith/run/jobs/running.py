"""Run a job's sites into their outputs."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.dataset import Collector, Dataset
from wrapsmith.run.delivery import cannot_write
from wrapsmith.run.history.history import read_metadata
from wrapsmith.run.history.metadata import columns_from
from wrapsmith.run.jobs.file import JobFile
from wrapsmith.run.jobs.sites import SiteRun, side_by_side
from wrapsmith.run.journal import CannotResume, Journal, journal_path
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Columns
from wrapsmith.sinks.format import format_for
from wrapsmith.sinks.schema import TypeConflict, union

FRESH_HOURS = 12
"""A run that stopped longer ago is begun again, so that a daily job does not report yesterday's pages as today's."""


def run_sites(
    job: JobFile,
    runs: Sequence[SiteRun],
    *,
    resume: bool | None,
    watch: Callable[[SiteRun, PageResult], None],
    on_saved: Callable[[], None],
) -> list[Dataset]:
    """It gives the outputs that were written. With `resume` of `None`, a site resumes if it stopped lately."""
    by_output: dict[Path, list[SiteRun]] = {}
    for run in runs:
        if not run.site.output.path:
            raise WrapsmithError(f'{job.path}: Site {run.site.name!r} has no output. Add one: output = "rows.sqlite"')
        by_output.setdefault(run.site.output.path.resolve(), []).append(run)
    with ExitStack() as stack:
        datasets = {path: dataset for path, own in by_output.items() if (dataset := _opened(own, stack))}
        collectors: dict[SiteRun, Collector] = {}

        def collect(run: SiteRun) -> None:
            collector = _collector(run, resume)
            run.summary = collector.summary

            def watch_site(result: PageResult) -> None:
                run.note(result)
                watch(run, result)

            try:
                collector.collect(watch_site)
            except Exception:
                if not collector.journal.pages:
                    collector.journal.remove()
                raise
            finally:
                collector.journal.close()  # a job may have more sites than a process may have open files
            collectors[run] = collector

        side_by_side(runs, collect)
        saved, spent = [], []
        for path, dataset in datasets.items():
            finished = [run for run in by_output[path] if run in collectors]
            everyone = {site.name for site in job.sites if site.output.path and site.output.path.resolve() == path}
            try:
                dataset.save([collectors[run] for run in finished], absent=everyone - {r.site.name for r in finished})
                saved.append(dataset)
                spent += [collectors[run] for run in finished]
            except (WrapsmithError, OSError) as error:
                for run in finished:
                    run.error = f"{cannot_write(run.site.output, error)} It is untouched, and the next run resumes."
        on_saved()
        for collector in spent:
            collector.remove_journal()
    return saved


def _opened(runs: Sequence[SiteRun], stack: ExitStack) -> Dataset | None:
    output = runs[0].site.output
    assert output.path
    try:
        _refuse_other_types([run for run in runs if not run.error])
        if parts := [run.part for run in runs if not run.error]:
            dataset = Dataset(parts)
            lock = stack.enter_context(closing(Journal(output.path, {}, {}, resume=False)))
            stack.callback(lock.remove)
            dataset.open(stack, may_adopt=len(runs) == 1)
            return dataset
    except (WrapsmithError, OSError) as error:
        for run in runs:
            run.error = run.error or cannot_write(output, error)
    return None


def _refuse_other_types(runs: Sequence[SiteRun]) -> None:
    """A column has one type. The site that disagrees with the history, or with the sites before it, is left out."""
    columns: Columns = {}
    if runs and (output := runs[0].part.output).path and output.is_history:
        with suppress(ValueError):  # it is reported when the history is opened
            columns = columns_from(read_metadata(format_for(output.path, {}, output.format)).columns)
    for run in runs:
        try:
            columns = union(columns, run.part.columns)
        except TypeConflict as conflict:
            run.error = (
                f"Its field {conflict.name!r} has another type than that column of {run.site.output.path}. "
                "Give the field that type or another name, or give the site an output of its own."
            )


def _collector(run: SiteRun, resume: bool | None) -> Collector:
    path = run.part.output.path
    assert path
    if resume is None:
        journal = journal_path(path, run.site.name)
        resume = run.part.output.resume or (
            journal.exists() and time.time() - journal.stat().st_mtime < FRESH_HOURS * 3600
        )
    try:
        return Collector(run.part, path, resume=resume)
    except CannotResume:  # a job runs unattended, so it starts over by itself
        collector = Collector(run.part, path, resume=False)
        collector.summary.notes.append("A run that had stopped could not be resumed, so the site was begun again.")
        return collector
