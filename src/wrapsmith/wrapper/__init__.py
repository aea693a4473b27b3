"""A wrapper: its model and its file, and running it on a page."""
