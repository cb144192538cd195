"""Grouping handwriting into lines and words, by its geometry and the order of its strokes."""
