"""Open pages, and what a wrapper gives on them."""
