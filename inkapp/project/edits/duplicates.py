"""When an object stands for the same thing as one that a detector suggests."""

from collections.abc import Iterable

from inkapp.geometry import Bounds, iou
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import DETECT

SAME_CLASS = 1 / 3
"""The IoU from which an object is a better fit of a suggestion. Neighbours seldom share so much."""

OTHER_CLASS = 0.7
"""Likewise, from which it corrects the suggestion's class."""


def is_detected(each: PictureObject) -> bool:
    """Tell whether it is a detector's suggestion."""
    return each.proposer == DETECT and not each.is_confirmed


def is_duplicate(suggestion: PictureObject, others: Iterable[PictureObject], frame: Bounds) -> bool:
    bounds = suggestion.shape.bounds
    return any(
        iou(suggestion.shape.mask(frame), each.shape.mask(frame))
        >= (SAME_CLASS if each.class_name == suggestion.class_name else OTHER_CLASS)
        for each in others
        if each.id != suggestion.id and not (each.shape.bounds & bounds).is_empty
    )
