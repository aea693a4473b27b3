"""Where the examples' values and records are."""
