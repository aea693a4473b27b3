"""Learn web scrapers from examples."""
