"""Finding items and objects across the whole dataset, and editing many at once."""
