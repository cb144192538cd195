"""InkML, as the W3C defines it and as Office and research data sets write it."""

from inkapp.formats.inkml.reader import parse, read
from inkapp.formats.inkml.writer import serialise, serialise_labels

__all__ = ["parse", "read", "serialise", "serialise_labels"]
