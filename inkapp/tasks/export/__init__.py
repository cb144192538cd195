"""Writing a dataset in a format, with its split and its card."""

INCLUDE_UNREVIEWED = "Include unreviewed suggestions"
"""The window's name for `--unreviewed`."""
