"""Where pages and examples come from: files, archives and the web."""
