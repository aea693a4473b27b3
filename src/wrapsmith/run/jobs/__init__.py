"""A job file: many sites, run side by side into one dataset."""
