"""Fit the weights that decide what happens when a site changes: vote strengths, the vote, and repair's matching."""
