"""What is known of a page before any example: its text, and its elements' names, builds and labels."""
