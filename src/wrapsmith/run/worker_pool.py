"""Worker processes, which are replaced when they die or hang.

The parser cannot be interrupted, so only killing its process enforces a time limit. A thread that calls `run`
takes one process and waits for it, which works alike in a local pool of threads and inside a Dask task.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from wrapsmith.run.results import PageResult, Stopped, failure
from wrapsmith.run.worker import READY
from wrapsmith.sources.document import Document

# Not `multiprocessing`: it would import the user's script again, and a Dask worker may not have children through it.
_COMMAND = ("-P", "-c", "from wrapsmith.run.worker import serve; serve()")


class _WorkerLost(Exception):
    """A worker gave no answer."""


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, *_COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._timed_out = False

    def started(self) -> bool:
        return self._answers.read(1) == READY

    def run(self, task: bytes, documents: list[Document], timeout: float) -> list[PageResult]:
        timer = threading.Timer(timeout, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump((task, documents, timeout), self._requests, pickle.HIGHEST_PROTOCOL)
            self._requests.flush()
            results: list[PageResult] = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            code = self.close()
            late = f"it took longer than the limit for a page, {timeout:g} s"
            how = f"signal {-code}" if code < 0 else f"exit code {code}"
            raise _WorkerLost(
                late if self._timed_out else f"its worker died ({how}), perhaps for lack of memory"
            ) from error
        finally:
            timer.cancel()
        return results

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> int:
        self.kill()
        for pipe in (self._requests, self._answers):
            with suppress(OSError):
                pipe.close()
        return self._process.wait()


class WorkerPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_aborted = False

    def run(self, task: bytes, documents: list[Document], timeout: float) -> list[PageResult]:
        """A result for each document. If the batch is lost, each is tried alone, to find the one at fault."""
        try:
            return self._attempt(task, documents, timeout)
        except _WorkerLost:
            self.stop_idle()  # the idle workers may have been killed too, which must not count against a page
            return [self._run_alone(task, document, timeout) for document in documents]

    def _run_alone(self, task: bytes, document: Document, timeout: float) -> PageResult:
        try:
            return self._attempt(task, [document], timeout)[0]
        except _WorkerLost as lost:
            return failure(document.name, f"{document.name}: {lost}.")

    def _attempt(self, task: bytes, documents: list[Document], timeout: float) -> list[PageResult]:
        worker = self._acquire()
        try:
            results = worker.run(task, documents, timeout)
        finally:
            with self._lock:
                self._busy.remove(worker)
        with self._lock:
            self._idle.append(worker)
        return results

    def _acquire(self) -> _Worker:
        for _ in range(3):
            with self._lock:
                if self._is_aborted:
                    break
                is_new = not self._idle
                try:
                    worker = _Worker() if is_new else self._idle.pop()
                except OSError as error:
                    raise Stopped(f"Cannot start a worker process: {error.strerror}. Try fewer --jobs.") from error
                self._busy.add(worker)
            if not is_new or worker.started():
                return worker
            with self._lock:
                self._busy.remove(worker)
            worker.close()
        raise Stopped("Worker processes end as soon as they start. Try fewer --jobs.")

    def abort(self) -> None:
        """Make every call of `run` end at once."""
        with self._lock:
            self._is_aborted = True
            for worker in self._busy:
                worker.kill()

    def stop_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()
