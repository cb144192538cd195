"""One label for all of a file's ink, as MathWriting has it."""

import re

from inkapp.formats.inkml.document import Document, annotation
from inkapp.formats.inkml.markup import Node
from inkapp.formats.subsets import subset_named
from inkapp.project.objects import InkObject

EXPRESSION = "expression"
"""The class of a whole formula. Its label is its transcription, as few formulas are alike."""

_LABEL, _NORMALISED, _SPLIT = "label", "normalizedLabel", "splitTagOriginal"
_ONE_SYMBOL = re.compile(r"\\[A-Za-z]+(\{\w\})?|\\?.")


def read_label(document: Document) -> tuple[str, str] | None:
    """Return the class and the transcription, if the file has a label."""
    if (label := annotation(document.root, _LABEL)) is None:
        return None
    is_class = annotation(document.root, _SPLIT) in (None, "symbols")
    return (label, "") if is_class or _ONE_SYMBOL.fullmatch(label) else (EXPRESSION, label)


def read_subset(document: Document) -> str:
    return subset_named(annotation(document.root, _SPLIT) or "")


def relabelled(notes: list[Node], symbol: InkObject | None) -> list[Node]:
    """Make the label that of the symbol which holds all the ink, or without one, remove it."""
    label = symbol.class_name if symbol else ""
    if symbol and label == EXPRESSION:
        label = symbol.traits.transcription or label
    if label in (each.text.strip() for each in notes if each.attributes.get("type") == _LABEL):
        return notes
    kept = [each for each in notes if each.attributes.get("type") not in (_LABEL, _NORMALISED)]
    return [Node("annotation", {"type": _LABEL}, label), *kept] if label else kept
