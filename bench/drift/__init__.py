"""Whether wrappers survive changed pages, and warn when they do not."""
