"""What the studio writes: wrappers, examples, and the work in progress."""
