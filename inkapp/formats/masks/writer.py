"""Writes a mask folder: `images/<subset>/`, `masks/<subset>/` and `classes.txt`."""

from collections.abc import Sequence
from functools import partial

from inkapp.formats.annotations import writing
from inkapp.formats.annotations.review_file import Entry, entry_for, review_files
from inkapp.formats.exchange import BACKGROUND, LabelledPicture, mask_table
from inkapp.formats.masks.folder import IMAGES, MASKS, classes_file
from inkapp.formats.masks.legend import CLASSES
from inkapp.formats.masks.objects import mask_review, noted_mask
from inkapp.formats.masks.png import MOST_CLASSES
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    if len(mask_table(classes)) > MOST_CLASSES:
        writing.refuse_for_masks(classes)
    labels = item.labels
    covering = labels.covering()
    ids = writing.class_image(labels, covering, classes)
    review = mask_review(labels, covering, ids, mask_table(classes))
    name, mask = place.name(".png", MASKS), noted_mask(ids, review)
    names = [each.class_name for each, _ in covering if each.class_name != BACKGROUND]
    losses = writing.losses(
        (len({*names}) < len(names), "separate objects of one class"),
        (writing.overlap(covering, ids), writing.OVERLAPS),
        (len(covering) < len(labels.objects), writing.EMPTY_OBJECTS),
        writing.line_breaks(classes),
    )
    files = {place.name(item.suffix, IMAGES): item.data, name: mask}
    return Encoded(files, entry_for(name, mask, review), losses)


def _index(reviews: Sequence[Entry], classes: Classes) -> dict[str, bytes]:
    return {CLASSES: classes_file(mask_table(classes))} | review_files(reviews)


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.UNLABELLED,),
    most_classes=MOST_CLASSES - 1,
    name_in=partial(writing.name_from, MASKS),
)
