"""The CPU time of `learn` on the median site, from the page's text and the first examples to a wrapper.

Only every nth site is taken if EVERY=n is set. With AGAINST set to another release's `wrapsmith` program, both are
given each site in turn.
"""

import os
import pickle
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench.corpus import load, paths
from bench.report import print_table

NEEDS_CORPUS = True

_WORKER = """
import pickle, sys, time, wrapsmith
while sys.stdin.buffer.peek():
    source, examples = pickle.load(sys.stdin.buffer)
    started = time.process_time()
    try:
        wrapsmith.learn(wrapsmith.Page(*source), examples)
    except wrapsmith.WrapsmithError:
        pass
    print(time.process_time() - started, flush=True)
"""


def run(corpus: Path) -> None:
    pythons = {"This release": sys.executable}
    if program := os.environ.get("AGAINST"):
        pythons["The other"] = str(Path(program).with_name("python"))
    rows = []
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        workers = [stack.enter_context(subprocess.Popen([p, "-I", "-c", _WORKER], **pipes)) for p in pythons.values()]
        for suite in ("list", "detail"):
            cases = map(load, paths(corpus / suite)[:: int(os.environ.get("EVERY", "1"))])
            times = [[_seconds(each, case.sources[0], case.examples()) for each in workers] for case in cases]
            rows.append([suite, len(times), *(f"{median(own):.3f}" for own in zip(*times, strict=True))])
    print_table(["pages", "sites", *(f"{name}, s" for name in pythons)], rows)


def _seconds(worker: subprocess.Popen, source: tuple, examples: object) -> float:
    pickle.dump((source, examples), worker.stdin)
    worker.stdin.flush()
    return float(worker.stdout.readline())
