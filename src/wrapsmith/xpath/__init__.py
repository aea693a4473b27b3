"""XPaths as data: rendering, parsing, alignment and merging. It knows no page."""
