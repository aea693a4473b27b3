"""The work as data that never changes, and the actions that the window may ask for."""
