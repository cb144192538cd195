"""The objects that a mask is read as, and the note by which it says that they are unreviewed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import scipy  # Loads its submodules on first use.

from inkapp.arrays import Ints
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.review_file import Review
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.formats.masks.png import UNLABELLED, mask_file, read_note
from inkapp.formats.review import scored
from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.project.objects import PictureObject

MOST_PARTS = 20
"""A class that is in more parts than this, such as the ink of a scan, stays one object."""


def regions(ids: Ints) -> Iterator[tuple[int, Mask]]:
    """Yield the pixels of each id above 0."""
    for number, area in enumerate(scipy.ndimage.find_objects(ids, max(int(ids.max()), 1)), 1):
        if area:
            yield number, Mask.of(ids[area] == number, area[1].start, area[0].start)


def objects_of(ids: Ints, classes: Sequence[str]) -> Iterator[PictureObject]:
    """Make an object of each connected part of each class. Id 1 is the first of the classes."""
    for number, mask in regions(ids):
        parts = list(islice(mask.parts(), MOST_PARTS + 1))
        for part in parts if len(parts) <= MOST_PARTS else [mask]:
            yield reading.imported(classes[number - 1], part)


def object_classes(table: Sequence[str]) -> tuple[str, ...]:
    """Name the classes of objects in a table of ids. Id 0 is one, unless it is the background."""
    return reading.distinct(map(reading.class_name_of, table[reading.is_background(table[0]) :]))


def mask_labels(ids: Ints, table: Sequence[str], *, partial: bool = False) -> PictureLabels:
    """Read (h, w) positions in a table of classes."""
    classes = object_classes(table)
    if len(classes) == len(table):
        ids = ids + (ids != UNLABELLED)
    return with_unmarked(ids, reading.limited(objects_of(ids, classes)), partial=partial)


def with_unmarked(ids: Ints, objects: tuple[PictureObject, ...], *, partial: bool) -> PictureLabels:
    """Add what a mask's other pixels are. In a partial one, it is the background that is marked."""
    frame = Bounds(0, 0, ids.shape[1], ids.shape[0])
    if not partial:
        return PictureLabels(frame, objects, Mask.of(ids == UNLABELLED))
    marked = [reading.imported(BACKGROUND, mask)] if (mask := Mask.of(ids == 0)) else []
    return PictureLabels(frame, (*marked, *objects), NO_PIXELS, partial=True)


def with_scores(labels: PictureLabels, score: Callable[[str, Mask], float | None]) -> PictureLabels:
    """Make the labels of a mask unreviewed. `score` is given each object's class and pixels."""
    objects = (
        scored(each, score(each.class_name, each.shape.mask(labels.frame)))
        for each in labels.objects
    )
    return replace(labels, objects=tuple(objects), accepted=False)


def noted_mask(ids: Ints, review: Review | None) -> bytes:
    """Encode a mask that says what a review file does, so that it can be copied by itself."""
    return mask_file(ids, note=msgspec.json.encode(review).decode() if review else "")


def noted_review(mask: Path) -> Review | None:
    with reading.naming(mask):
        note = read_note(mask)
        return msgspec.json.decode(note, type=Review) if note else None


def suggested_mask(suggested: PictureLabels, table: Sequence[str]) -> bytes:
    """Encode a model's objects. Each that the mask is read as is as sure as its pixels were."""
    frame, objects = suggested.frame, suggested.objects
    owners = suggested.label_image((each.shape.mask(frame), n) for n, each in enumerate(objects, 1))
    confidences = np.array([1, *(each.confidence for each in objects)])

    def score(_: str, mask: Mask) -> float:
        return float(confidences[owners[mask.bounds.within(frame)][mask.pixels]].mean())

    ids = suggested.class_ids(table)
    return noted_mask(ids, Review.of(with_scores(mask_labels(ids, table), score)))
