"""An output that is added to run after run: what it holds, what a run adds to it, and what changed."""
