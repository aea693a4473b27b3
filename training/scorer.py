"""The corpus's own scorer, which stands beside it. It defines the cases, what a tool is shown, and the figures."""

import importlib
import sys
from pathlib import Path
from types import ModuleType


def scorer_module(corpus: Path, name: str) -> ModuleType:
    folder = str(corpus.resolve().parent / "bench")
    if folder not in sys.path:
        sys.path.append(folder)
        sys.dont_write_bytecode = True
    return importlib.import_module(name)
