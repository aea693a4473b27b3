"""Named features of what the learner decides among. `make train` gives each name its weight.

A feature's name must not hold anything that a page says, so every part of it comes from a list of our own.
"""

from wrapsmith.linear import Features

__all__ = ["BIAS", "Features"]

BIAS: Features = {"bias": 1}
