"""Fit the learner's weights on a corpus of real pages, and measure them on sites that they were not fitted on."""
