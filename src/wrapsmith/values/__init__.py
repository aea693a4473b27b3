"""Types, patterns and shapes of values. It knows no page."""
