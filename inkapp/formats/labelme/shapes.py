"""Turns the shapes of one labelme file into objects."""

from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from inkapp.formats.annotations import figure_json, reading
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.formats.pictures import open_page
from inkapp.formats.review import UNREVIEWED, score_of
from inkapp.geometry import NO_PIXELS, Bounds, Mask, Point, Shape, union
from inkapp.project.objects import PictureObject

IGNORE, ERASE = "__ignore__", "_background_"
DESCRIPTION, GROUP, SCORE = "description", "group_id", "score"
CHECKED = "checked"
"""X-AnyLabeling sets this once a person has reviewed a file. Its shapes keep their scores."""

Entry = Mapping[str, Any]


def labels_of(file: Path, document: Entry, frame: Bounds) -> PictureLabels:
    """Later shapes paint over earlier ones. A picture that starts out all ignored is partial."""
    losses: list[str] = []
    entries, is_checked = document["shapes"], document.get(CHECKED) is True
    if is_checked:
        entries = [{**entry, SCORE: None} for entry in entries]
    shapes = reading.limited(_objects(file, entries, frame, losses))
    is_partial = bool(shapes) and _ignores_all(shapes[0], frame)
    objects: list[PictureObject] = []
    void = NO_PIXELS
    for each in reading.limited(_grouped(shapes[is_partial:], frame)):
        if each.class_name == IGNORE:
            mask = each.shape.mask(frame)
            void = union(void, mask) if void else mask
            continue
        if void:
            void = void.without([each.shape.mask(void.bounds)])
        if each.class_name == ERASE:
            eraser = each.shape.mask(frame)
            erased = (_erased(below, eraser, frame) for below in objects)
            objects = list(reading.limited(below for below in erased if below.shape))
            objects += [replace(each, class_name=BACKGROUND)] * is_partial
        else:
            objects.append(each)
    tags = (reading.text_of(tag) for tag, is_set in (document.get("flags") or {}).items() if is_set)
    return PictureLabels(
        frame,
        tuple(objects),
        void,
        tuple(tags),
        tuple(dict.fromkeys(losses)),
        accepted=is_checked or not document.get(UNREVIEWED),
        partial=is_partial,
    )


def _ignores_all(each: PictureObject, frame: Bounds) -> bool:
    box = each.shape.exact_box(frame) if each.class_name == IGNORE else None
    return box is not None and np.array_equal(box, frame.corners)


def _objects(
    file: Path, entries: Sequence[Entry], frame: Bounds, losses: list[str]
) -> Iterator[PictureObject]:
    for entry in entries:
        attributes = {
            **(entry.get("flags") or {}),
            **(entry.get("attributes") or {}),
            **{key: entry[key] for key in (DESCRIPTION, "difficult") if entry.get(key)},
        }
        if entry.get(GROUP) is not None:
            attributes[GROUP] = entry[GROUP]
        name, shapes = reading.class_name_of(entry["label"]), _shapes(file, entry, frame)
        if not shapes:
            losses.append("shapes that are empty, or of an unknown kind")
        for shape in shapes:
            yield reading.imported(name, shape, attributes, entry.get(SCORE))


def _shapes(file: Path, entry: Entry, frame: Bounds) -> list[Shape]:
    if entry.get("shape_type") == "points":
        return [Point(point[None]) for point in reading.points_from(entry["points"])]
    if entry.get("shape_type") == "mask":
        left, top = reading.points_from(entry["points"]).min(axis=0)
        with open_page(file, data=b64decode(entry["mask"])) as image:
            pixels = np.asarray(image if image.mode == "P" else image.convert("L")) > 0
        mask = Mask.of(pixels, int(left), int(top)).mask(frame)
        return [mask] if mask else []
    figure = figure_json.from_json(entry)
    return [figure] if figure else []


def _grouped(objects: Sequence[PictureObject], frame: Bounds) -> Iterator[PictureObject]:
    """Unite the shapes of one label and group in the place of the last, as if painted in turn."""
    keys = [(each.class_name, dict(each.traits.attributes).get(GROUP)) for each in objects]
    groups: dict[tuple[str, object], list[int]] = {}
    for place, key in enumerate(keys):
        groups.setdefault(key, []).append(place)
    for place, (each, key) in enumerate(zip(objects, keys, strict=True)):
        members = groups[key]
        if key[1] is None or len(members) == 1:
            yield each
        elif place == members[-1]:
            mask, attributes = NO_PIXELS, dict[str, Any]()
            for other in range(members[0], place + 1):
                shape = objects[other].shape
                if keys[other] == key:
                    parts = [part for part in (mask, shape.mask(frame)) if part]
                    mask = reduce(union, parts) if parts else NO_PIXELS
                    attributes |= dict(objects[other].traits.attributes)
                elif not (area := mask.bounds & shape.bounds).is_empty:
                    mask = mask.without([shape.mask(area)])
            if mask:
                scores = (score_of(objects[member]) for member in members)
                score = min((its for its in scores if its is not None), default=None)
                yield reading.imported(each.class_name, mask, attributes, score)


def _erased(each: PictureObject, eraser: Mask, frame: Bounds) -> PictureObject:
    if (each.shape.bounds & eraser.bounds).is_empty:
        return each
    mask = each.shape.mask(frame)
    rest = mask.without([eraser])
    return each if rest is mask else replace(each, shape=rest)
