"""Run the stages in order, for one field, for one rule of records, and for a whole list."""
