"""Find examples on their pages, propose locators, rank them, and repair."""
