"""Run the wrappers on the whole site."""
