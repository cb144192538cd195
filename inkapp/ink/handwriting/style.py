"""The ways to group handwriting. Importing this loads nothing slow."""

from enum import StrEnum
from typing import NamedTuple


class Unit(StrEnum):
    """What handwriting is grouped into."""

    WORDS = "words"
    LINES = "lines"


class NoteStyle(NamedTuple):
    """The way that a model labels notes.

    Attributes:
        everywhere: Whether a page with no paragraph is taken for handwriting too.
    """

    unit: Unit
    class_name: str
    everywhere: bool = False
