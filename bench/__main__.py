"""Run the benchmarks: every module in the folders here that has `run(corpus)`, or those named."""

import argparse
import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

import bench


def benchmarks() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.walk_packages(bench.__path__, "bench.") if module.name.count(".") == 2]
    modules = {name.rpartition(".")[2]: importlib.import_module(name) for name in names}
    return {name: module for name, module in modules.items() if callable(getattr(module, "run", None))}


def main() -> None:
    available = benchmarks()
    parser = argparse.ArgumentParser(prog="python -m bench", description="Run wrapsmith's benchmarks.")
    parser.add_argument("--corpus", type=Path, metavar="PATH", help="the folder of real pages that some of them need")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(available)} (default: all)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in available]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(available)}")
    if arguments.corpus and not arguments.corpus.is_dir():
        parser.error(f"the corpus {arguments.corpus} is not a folder")
    for name in arguments.names or available:
        print(f"## {name}\n", flush=True)
        if arguments.corpus is None and getattr(available[name], "NEEDS_CORPUS", False):
            print("Skipped: it needs real pages. Give --corpus PATH, or `make bench CORPUS=PATH`.\n")
        else:
            available[name].run(arguments.corpus)


if __name__ == "__main__":
    main()
