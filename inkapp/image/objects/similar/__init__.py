"""Finding the other objects of a picture from a few examples in it."""

THRESHOLD = 0.3
"""The least chance that is suggested at first. F1 peaks at half of its own best value."""
