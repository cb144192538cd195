"""InkML, as the W3C defines it and as Office and research data sets write it."""

from inkapp.formats.inkml.document import generator_of, is_inkml
from inkapp.formats.inkml.reader import parse
from inkapp.formats.inkml.writer import serialise

__all__ = ["generator_of", "is_inkml", "parse", "serialise"]
