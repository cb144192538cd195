"""Writes the JSON of labelme or X-AnyLabeling beside each picture, and the list of classes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from inkapp.formats.annotations import figure_json, reading, writing
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.labelme.entries import Dialect, Groups
from inkapp.formats.labelme.reader import CLASS_LIST
from inkapp.formats.labelme.shapes import (
    CHECKED,
    ERASE,
    FLAGS,
    IGNORE,
    LABELME,
    SKELETONS,
    TAGS,
    Entry,
    Placed,
    labels_of,
    tags_of,
)
from inkapp.formats.masks.folder import classes_file
from inkapp.formats.review import UNREVIEWED, awaits_review
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Box, Keypoints, Mask, MultiPolygon, OutlinedKeypoints
from inkapp.project.objects import PictureObject

_LABELME_FIELDS, _X_FIELDS = {"version": "5.7.0"}, {"version": "3.0.0", CHECKED: False}


def _encode(
    item: LabelledPicture, place: Place, classes: Classes, *, for_x_anylabeling: bool = False
) -> Encoded:
    """A file that came from X-AnyLabeling goes back in its spelling either way."""
    labels, source = item.labels, item.labels.source.get(LABELME, {})
    height, width = labels.frame.shape
    objects = tuple(
        replace(each, shape=shape, class_name=_label(each, classes))
        for each in labels.objects
        if (shape := each.shape.clipped(labels.frame))
    )
    was_x = source.get("is_x_anylabeling", False)
    dialect = Dialect(for_x_anylabeling or was_x, classes.skeletons)
    given = source.get("fields", _X_FIELDS if for_x_anylabeling else _LABELME_FIELDS)
    is_upright = given.get("imageWidth") in (None, width)
    is_own = dialect.is_x_anylabeling == was_x
    others = source.get("others", []) if is_upright and is_own else []
    shapes = _Shapes(replace(labels, objects=objects), dialect, others, is_own)
    document = _fields(labels, given, classes) | {
        "shapes": shapes.in_place() or shapes.anew(),
        "imagePath": f"{place.stem.name}{item.suffix}",
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    if not is_own:
        document.setdefault(CHECKED, False)
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    files = {place.name(item.suffix): item.data, place.name(".json"): text.encode(errors="replace")}
    losses = writing.losses(
        (len(objects) < len(labels.objects), writing.EMPTY_OBJECTS),
        ({IGNORE, ERASE} & {*classes}, f"classes named {IGNORE} or {ERASE}"),
    )
    return Encoded(files, losses=losses)


def _index(records: Sequence[None], classes: Classes) -> dict[str, bytes]:
    """labelme's converters count this list from -1, which gives the classes their usual ids."""
    return {CLASS_LIST: classes_file([IGNORE, ERASE, *classes])}


def _label(each: PictureObject, classes: Classes) -> str:
    return each.class_name if writing.is_instance(each, classes) else ERASE


def _fields(labels: PictureLabels, given: Entry, classes: Classes) -> dict[str, Any]:
    """Return what the file says of the picture as a whole."""
    fields = {key: value for key, value in given.items() if key not in (UNREVIEWED, SKELETONS)}
    if awaits_review(labels):
        fields |= {UNREVIEWED: True} | ({CHECKED: False} if CHECKED in given else {})
    if FLAGS not in given or {*labels.tags} != {*tags_of(given)}:
        listed = [tag for tag in reading.tags_of(given.get(TAGS)) if tag in labels.tags]
        flags = (*(given.get(FLAGS) or ()), *(tag for tag in labels.tags if tag not in listed))
        fields[FLAGS] = {tag: tag in labels.tags for tag in flags}
        fields |= {TAGS: listed} if isinstance(given.get(TAGS), list) else {}
    posed = (each for each in labels.objects if isinstance(each.shape, Keypoints))
    names = [o.class_name for o in posed if SKELETONS in given or LABELME not in o.source]
    if known := {name: classes.skeletons[name] for name in names if name in classes.skeletons}:
        fields[SKELETONS] = {name: skeleton.encode() for name, skeleton in known.items()}
    return fields


@dataclass(frozen=True)
class _Shapes:
    """The shapes of one picture.

    Attributes:
        others: Those of its file that were part of no object, such as what it ignored.
        is_own: Whether that file was in this dialect, so that its shapes can go back as they were.
    """

    labels: PictureLabels
    dialect: Dialect
    others: Sequence[Placed]
    is_own: bool

    def in_place(self) -> list[Entry] | None:
        """Put each back where it was in its file, if the file then reads as today's labels."""
        objects = self.labels.objects
        given = [*self.others, *(pair for each in objects for pair in each.source.get(LABELME, ()))]
        if not (given and self.is_own):
            return None
        given.sort(key=itemgetter(0))
        read = self._read([entry for _, entry in given]).objects
        by_place = {given[each.source[LABELME][0][0]][0]: each for each in read}
        firsts = (each.source[LABELME][0][0] if LABELME in each.source else -1 for each in objects)
        placed = [*self.others, *self._entries(objects, [*map(by_place.get, firsts)])]
        entries = [entry for _, entry in sorted(placed, key=lambda pair: (pair[0] < 0, pair[0]))]
        return entries if self._are_todays(self._read(entries)) else None

    def anew(self) -> list[Entry]:
        """List the objects from the bottom up, between what is ignored below and above them."""
        labels = self.labels
        below = [PictureObject(IGNORE, Box(labels.frame.corners))] * labels.partial
        above = [PictureObject(IGNORE, void)] if (void := labels.void.mask(labels.frame)) else []
        objects = (*below, *labels.objects, *above)
        placed = self._entries(objects, [*map(self._read_alone, objects)])
        unread = (entry for _, entry in self.others if self._read([entry]).losses)
        return [*(entry for _, entry in placed), *unread]

    def _entries(
        self, objects: Sequence[PictureObject], as_read: Sequence[PictureObject | None]
    ) -> Iterator[Placed]:
        groups = Groups(objects)
        for each, read in zip(objects, as_read, strict=True):
            yield from self.dialect.entries(each, read, groups.number(each))

    def _read(self, entries: Sequence[Entry]) -> PictureLabels:
        document, skeletons = {"shapes": entries}, self.dialect.skeletons
        return labels_of(Path(), document, skeletons, self.labels.frame)

    def _read_alone(self, each: PictureObject) -> PictureObject | None:
        entries = [entry for _, entry in each.source.get(LABELME, ())] * self.is_own
        return next(iter(self._read(entries).objects), None) if entries else None

    def _are_todays(self, read: PictureLabels) -> bool:
        labels, frame = self.labels, self.labels.frame
        return (
            (read.partial, len(read.objects)) == (labels.partial, len(labels.objects))
            and read.void.mask(frame).equals(labels.void.mask(frame))
            and all(
                a.shape.equals(b.shape) or a.shape.mask(frame).equals(b.shape.mask(frame))
                for a, b in zip(read.objects, labels.objects, strict=True)
            )
        )


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS, Feature.UNLABELLED),
    geometries=(Mask, MultiPolygon, Keypoints, OutlinedKeypoints, *figure_json.FIGURES),
    name_in=partial(writing.name_from, LABELME),
)
X_ANYLABELING = replace(WRITER, encode=partial(_encode, for_x_anylabeling=True))
