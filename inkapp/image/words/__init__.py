"""Reading words from pixels. Only `recogniser` needs the extra `words`, once it loads a model."""

SURE = 0.8
"""A word whose least likely letter reaches this is not doubted, and never replaced."""
