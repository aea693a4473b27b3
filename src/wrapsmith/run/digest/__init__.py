"""Gather parts of several sites into one page."""
