"""Actions on one wrapper: each leads from a state to the next."""
