"""Grouping fragments into symbols and classifying them, under the user's corrections."""
