"""A worker process: it takes batches of documents on standard input, and answers on standard output."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from functools import lru_cache

from wrapsmith.run.task import PageTask

READY = b"R"


@lru_cache(maxsize=4)
def _unpacked(task: bytes) -> PageTask:
    unpacked: PageTask = pickle.loads(task)
    return unpacked


def serve() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    with open(os.devnull, "w") as nowhere, suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # noqa: PTH123
        answers.write(READY)
        while True:
            answers.flush()
            task, documents, timeout = pickle.load(requests)
            # The parent enforces the time limit. This ends a hung worker whose parent was killed.
            faulthandler.dump_traceback_later(2 * timeout + 5, exit=True, file=nowhere)
            results = [_unpacked(task).run(document) for document in documents]
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(results, answers, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # the parent has gone, so there is nothing to flush
