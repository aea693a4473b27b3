"""The alignment paper's experiments on merging XPaths."""
