"""Spread documents over workers, here or on a Dask cluster, and give their results back in order."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.results import PageResult, Stopped
from wrapsmith.run.task import PageTask
from wrapsmith.run.worker_pool import WorkerPool
from wrapsmith.sources.document import Document, loaded

# A batch is about a tenth of a second's work, since handing over a task costs up to 10 ms on a cluster.
_BATCH_PAGES, _BATCH_BYTES = 100, 4 << 20
_BATCHES_A_WORKER = 3
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
_WAIT_SECONDS = 0.5

_shared_pool = WorkerPool()  # in a Dask worker, shared by its tasks


def in_processes(
    task: PageTask, documents: Iterable[Document], *, jobs: int, timeout: float
) -> Generator[PageResult, None, None]:
    pool, threads = WorkerPool(), ThreadPoolExecutor(jobs)
    try:
        run_batch = partial(pool.run, pickle.dumps(task), timeout=timeout)
        yield from _in_order(lambda batch: threads.submit(run_batch, batch), _batches(documents), lambda: jobs)
    finally:
        pool.abort()
        threads.shutdown(cancel_futures=True)
        pool.stop_idle()


def on_cluster(
    task: PageTask, documents: Iterable[Document], *, scheduler: str, timeout: float
) -> Generator[PageResult, None, None]:
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise WrapsmithError(f"Cannot reach the Dask scheduler at {scheduler}: {error}. Is it running?") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise WrapsmithError(f"The scheduler has no workers. Start one: dask worker {scheduler}") from error
        run_batch = partial(_on_worker, pickle.dumps(task), timeout)
        # As bytes, so that Dask does not search through a batch for tasks of its own.
        batches = map(pickle.dumps, _batches(loaded(document, task.max_bytes) for document in documents))
        try:
            yield from _in_order(
                lambda batch: client.submit(run_batch, batch, pure=False),
                batches,
                lambda: sum(client.nthreads().values()),
            )
        except WrapsmithError:
            raise
        except CancelledError as error:
            raise Stopped(f"The Dask scheduler at {scheduler} has gone, or has cancelled the work.") from error
        except Exception as error:  # Dask passes on whatever was raised, anywhere
            raise Stopped(
                f"The cluster at {scheduler} failed: {error!r}. Its workers need this version of wrapsmith."
            ) from error
        finally:
            with suppress(Exception):
                if client.status == "running":
                    client.run(_stop_idle, on_error="ignore")


def _on_worker(task: bytes, timeout: float, batch: bytes) -> list[PageResult]:
    return _shared_pool.run(task, pickle.loads(batch), timeout)


def _stop_idle() -> None:
    _shared_pool.stop_idle()


def _in_order(submit: Callable[[Any], Any], batches: Iterable[Any], workers: Callable[[], int]) -> Iterator[PageResult]:
    """Keeps only a few batches for each worker under way, so memory does not grow with the job."""
    pending: deque[Any] = deque()
    for number, batch in enumerate(batches):
        if number % 100 == 0:  # a cluster grows and shrinks
            room = _BATCHES_A_WORKER * max(1, workers())
        pending.append(submit(batch))
        while pending and (len(pending) >= room or pending[0].done()):
            yield from _result(pending.popleft())
    while pending:
        yield from _result(pending.popleft())


def _result(future: Any) -> Any:
    """Waits a little at a time. An endless wait misses a Ctrl-C that reaches another thread, and any on Windows."""
    while not future.done():
        with suppress(TimeoutError):
            return future.result(_WAIT_SECONDS)
    return future.result()


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The first are small, so that a short job is shared too, and a slow source shows its first rows soon."""
    batch: list[Document] = []
    size, most = 0, 1
    for document in documents:
        batch.append(document)
        size += document.size
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size, most = [], 0, min(most + 1, _BATCH_PAGES)
    if batch:
        yield batch
