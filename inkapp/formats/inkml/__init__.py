"""InkML, as the W3C defines it and as Office and research data sets write it."""

from inkapp.formats.inkml.writer import serialise, serialise_labels

__all__ = ["serialise", "serialise_labels"]
