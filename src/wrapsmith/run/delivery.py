"""Take a stream of page results to an output. `extract` and `crawl` share all of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.output import Origin, Output, Part, Producer, Watcher
from wrapsmith.run.results import PageResult, Stopped, Summary
from wrapsmith.sinks.columns import Columns, Row

__all__ = ["Output", "Producer", "cannot_write", "to_file", "to_stream"]


def to_stream(produce: Producer, write: Callable[[Iterator[Row]], None], *, strict: bool, watch: Watcher) -> Summary:
    """Hand the rows to `write` as they come."""
    summary = Summary()

    def rows(results: Iterable[PageResult]) -> Iterator[Row]:
        for result in results:
            watch(result)
            summary.add(result, strict=strict)
            yield from result.kept(strict=strict)

    with closing(produce(iter(()))) as results:
        write(rows(results))
    return summary


def to_file(
    produce: Producer,
    columns: Columns,
    output: Output,
    identity: Mapping[str, str],
    *,
    watch: Watcher,
    origin: Origin | None = None,
    on_saved: Callable[[], None] = lambda: None,
) -> Summary:
    """`on_saved` is called at the last moment from which the run could be resumed. The rest is as in a `Part`."""
    from wrapsmith.run.dataset import Collector, Dataset

    output.check_fields(columns)
    part = Part(produce, columns, output, identity, origin or Origin())
    dataset = Dataset([part])
    try:
        collector = Collector(part, dataset.path, resume=output.resume)
    except OSError as error:
        raise WrapsmithError(cannot_write(output, error)) from error
    with closing(collector.journal), ExitStack() as stack:
        try:
            dataset.open(stack)
            collector.collect(watch)
            dataset.save([collector])
        except (WrapsmithError, OSError) as error:
            if not collector.journal.pages:
                collector.journal.remove()
                if isinstance(error, WrapsmithError):
                    raise
            cause = cannot_write(output, error)
            raise Stopped(f"{cause} {output.path} is untouched. To go on, add --resume.") from error
        on_saved()
        collector.remove_journal()
    collector.summary.notes += dataset.notes
    collector.summary.needs_a_look |= dataset.has_losses
    return collector.summary


def cannot_write(output: Output, error: Exception) -> str:
    if isinstance(error, WrapsmithError):
        return str(error)
    return f"Cannot write {output.path}: {str(getattr(error, 'strerror', None) or error).rstrip('.')}."
