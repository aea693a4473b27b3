"""Follow a list from page to page, and its records to their own pages."""
