"""Mask folders as objects, in and out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading, writing
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.exchange import (
    BACKGROUND,
    AnnotationSet,
    Classes,
    Encoded,
    LabelledPicture,
    PictureLabels,
    Place,
)
from inkapp.formats.masks.folder import CLASSES, IMAGES, MASKS, MaskFolder, classes_file
from inkapp.formats.masks.objects import objects_of
from inkapp.formats.masks.png import UNLABELLED, mask_file
from inkapp.geometry import Bounds, Figure, Mask


def open_set(path: Path) -> AnnotationSet:
    try:
        folder = MaskFolder.at(path)
    except InkappError as error:
        return reading.unreadable("masks", path / CLASSES, error)
    has_background = reading.is_background(folder.classes[0])
    classes = reading.distinct(map(reading.class_name_of, folder.classes[has_background:]))
    readers: dict[Path, reading.Reader] = {
        picture: partial(_read, folder, classes, picture, mask) if mask else reading.no_labels
        for picture, mask in folder.masks.items()
    }
    strays = {mask: reading.missing(mask) for mask in folder.strays}
    return reading.gathered("masks", path, classes, readers, strays)


def encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    writing.check_mask_classes(classes)
    labels = item.labels
    covering = list(writing.covering(labels))
    masks = [mask for _, mask in covering]
    numbers = [writing.class_id(each, classes) for each, _ in covering]
    ids = writing.label_image(labels, masks, numbers)
    losses = writing.losses(
        (len({*numbers}) < len(numbers), "separate objects of one class"),
        (writing.overlap(masks, ids), writing.OVERLAPS),
        (any(isinstance(each.shape, Figure) for each in labels.objects), writing.FIGURES),
        (writing.has_attributes(labels), writing.ATTRIBUTES),
        (labels.tags, writing.TAGS),
        (len(masks) < len(labels.objects), writing.EMPTY_OBJECTS),
        writing.line_breaks(classes),
    )
    files = {place.name(item.suffix, IMAGES): item.data, place.name(".png", MASKS): mask_file(ids)}
    return Encoded(files, losses=losses)


def index(records: Sequence[None], classes: Classes) -> dict[str, bytes]:
    return {CLASSES: classes_file([BACKGROUND, *classes])}


def _read(folder: MaskFolder, classes: Classes, picture: Path, mask: Path) -> PictureLabels:
    ids = folder.ids(mask)

    def labels_in(frame: Bounds) -> PictureLabels:
        void = ids == UNLABELLED
        numbers = np.where(void, 0, ids + (len(classes) == len(folder.classes)))
        return PictureLabels(frame, reading.limited(objects_of(numbers, classes)), Mask.of(void))

    with reading.naming(mask):
        return upright_labels(labels_in, picture, (ids.shape[1], ids.shape[0]))
