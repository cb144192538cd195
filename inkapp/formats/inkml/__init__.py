"""InkML, as the W3C defines it and as Office and research data sets write it."""

from inkapp.formats.inkml.document import is_inkml
from inkapp.formats.inkml.reader import parse
from inkapp.formats.inkml.writer import serialise

__all__ = ["is_inkml", "parse", "serialise"]
