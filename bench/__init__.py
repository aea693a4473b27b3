"""The papers' experiments and the speed benchmarks. Run them with `python -m bench`."""
