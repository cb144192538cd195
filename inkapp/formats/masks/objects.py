"""The objects that a mask is read as, and the note by which it says that they are unreviewed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from inkapp.arrays import Ints
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.review_file import Review, Reviews
from inkapp.formats.exchange import BACKGROUND, Covering, PictureLabels
from inkapp.formats.masks.legend import is_background
from inkapp.formats.masks.png import UNLABELLED, mask_file, read_note
from inkapp.formats.review import awaits_review, scored
from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.project.objects import PictureObject

MOST_PARTS = 20
"""A class that is in more parts than this, such as the ink of a scan, stays one object."""


def regions(ids: Ints) -> Iterator[tuple[int, Mask]]:
    """Yield the pixels of each id above 0. Runs along the rows tell which rows to look in."""
    is_start = np.ones(ids.shape, bool)
    np.not_equal(ids[:, 1:], ids[:, :-1], out=is_start[:, 1:])
    starts = np.flatnonzero(is_start)
    numbers, rows = ids.ravel()[starts], starts // ids.shape[1]
    present, firsts = np.unique(numbers, return_index=True)
    lasts = np.unique(numbers[::-1], return_index=True)[1]
    for number, top, last in zip(present.tolist(), rows[firsts], rows[::-1][lasts], strict=True):
        if number > 0:
            yield number, Mask.of(ids[top : last + 1] == number, 0, int(top))


def objects_of(ids: Ints, classes: Sequence[str]) -> Iterator[PictureObject]:
    """Make an object of each connected part of each class. Id 1 is the first of the classes."""
    for number, mask in regions(ids):
        parts = [mask] if mask.is_connected() else list(islice(mask.parts(), MOST_PARTS + 1))
        for part in parts if len(parts) <= MOST_PARTS else [mask]:
            yield reading.imported(classes[number - 1], part)


def object_classes(table: Sequence[str]) -> tuple[str, ...]:
    """Name the classes of objects in a table of ids. Id 0 is one, unless it is the background."""
    return reading.distinct(map(reading.class_name_of, table[is_background(table[0]) :]))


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


def mask_review(
    labels: PictureLabels, covering: Covering, ids: Ints, table: Sequence[str]
) -> Review | None:
    """Describe a mask as it will be read: a part is a suggestion if any of its pixels is."""
    if not awaits_review(labels):
        return Review.of(labels)
    confidences = np.full(ids.shape, np.nan, np.float32)
    for each, mask in covering:
        area = confidences[mask.bounds.within(labels.frame)]
        area[mask.pixels] = np.nan if each.is_confirmed else each.confidence

    def marked(each: PictureObject) -> PictureObject:
        mask = each.shape.mask(labels.frame)
        own = confidences[mask.bounds.within(labels.frame)][mask.pixels]
        return each if np.isnan(own).all() else scored(each, float(np.nanmean(own, dtype=float)))

    read = mask_labels(ids, table, partial=not labels.is_complete)
    return Review.of(replace(read, objects=tuple(map(marked, read.objects)), accepted=False))


def noted_mask(ids: Ints, review: Review | None) -> bytes:
    """Encode a mask that says what a review file does, so that it can be copied by itself."""
    return mask_file(ids, note=msgspec.json.encode(review).decode() if review else "")


def noted_review(mask: Path) -> Review | None:
    with reading.naming(mask):
        note = read_note(mask)
        return msgspec.json.decode(note, type=Review) if note else None


def review_of_mask(mask: Path, reviews: Reviews) -> Review | None:
    """The review file overrules the note: it is the one that a person can edit."""
    return reviews.of(mask) or noted_review(mask)


def suggested_mask(suggested: PictureLabels, table: Sequence[str]) -> bytes:
    """Encode a model's objects as suggestions, with ids that index the model's classes."""
    objects = tuple(scored(each, each.confidence) for each in suggested.objects)
    labels = replace(suggested, objects=objects, accepted=False)
    covering = labels.covering()
    ids = labels.class_ids(table, covering)
    return noted_mask(ids, mask_review(labels, covering, ids, table))
