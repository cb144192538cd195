"""How files tell a model's suggestions from labels: a score on objects, and a mark on items."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from inkapp.formats.exchange import InkLabels, Labels, PictureLabels
from inkapp.project.objects import InkObject, Origin, PictureObject, State
from inkapp.project.pieces import is_fully_labelled

UNREVIEWED = "unreviewed"
"""The word that marks an item or an object, in every format."""

UNKNOWN_CONFIDENCE = 0.5
"""That of a suggestion whose file does not tell."""

_DECIMALS = 6

Object = TypeVar("Object", InkObject, PictureObject)


def awaits_review(labels: InkLabels | PictureLabels) -> bool:
    """Tell whether an item's files must be marked. With no objects, nothing else would tell."""
    return not (labels.accepted and all(each.is_confirmed for each in labels.objects))


def as_read(labels: Labels) -> Labels:
    """Take a file that holds a suggestion as not accepted, whether or not it is marked.

    Any other file with symbols is truth. If some of its ink is in none, it is so as partial.
    """
    if awaits_review(labels):
        return replace(labels, accepted=False) if labels.accepted else labels
    if isinstance(labels, InkLabels) and labels.objects and not is_fully_labelled(labels.drawing):
        return replace(labels, partial=True)
    return labels


def among_predictions(labels: PictureLabels) -> PictureLabels:
    """Among a model's scored output, a picture with no objects is just one where it found none."""
    return labels if labels.objects else replace(labels, accepted=False)


def score_of(each: InkObject | PictureObject) -> float | None:
    """Return the confidence to write. A confirmed object has none."""
    return None if each.is_confirmed else round(float(each.confidence), _DECIMALS)


def scored(each: Object, score: object) -> Object:
    """Make a suggestion of an object that its file gives a score, however high or garbled."""
    if score is None or score == "":
        return each
    number = math.nan
    if isinstance(score, int | float | str):
        with suppress(ValueError, OverflowError):
            number = float(score)
    confidence = UNKNOWN_CONFIDENCE if math.isnan(number) else min(max(number, 0.0), 1.0)
    origin = Origin.MODEL if each.origin is Origin.IMPORT else each.origin
    return replace(each, state=State.SUGGESTED, confidence=confidence, origin=origin)
