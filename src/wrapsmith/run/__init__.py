"""Run a wrapper on many pages."""
