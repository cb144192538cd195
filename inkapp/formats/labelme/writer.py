"""Writes labelme's JSON beside each picture, and its list of classes."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from inkapp.formats.annotations import figure_json, writing
from inkapp.formats.exchange import LabelledPicture
from inkapp.formats.labelme.reader import CLASS_LIST
from inkapp.formats.labelme.shapes import DESCRIPTION, ERASE, GROUP, IGNORE, SCORE
from inkapp.formats.masks.folder import classes_file
from inkapp.formats.picture_copies import picture_file
from inkapp.formats.review import UNREVIEWED, awaits_review, score_of
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Box, Mask, Shape
from inkapp.project.objects import PictureObject

_VERSION = "5.7.0"


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels = item.labels
    height, width = labels.frame.shape
    objects = [
        replace(each, shape=shape, class_name=_label(each, classes))
        for each in labels.objects
        if (shape := each.shape.clipped(labels.frame))
    ]
    below = [PictureObject(IGNORE, Box(labels.frame.corners))] * labels.partial
    above = [PictureObject(IGNORE, void)] if (void := labels.void.mask(labels.frame)) else []
    groups: set[tuple[str, str]] = set()
    document = {
        "version": _VERSION,
        **({UNREVIEWED: True} if awaits_review(labels) else {}),
        "flags": dict.fromkeys(labels.tags, True),
        "shapes": [_shape(each, groups) for each in (*below, *objects, *above)],
        "imagePath": f"{place.stem.name}{item.suffix}",
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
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


def _shape(each: PictureObject, groups: set[tuple[str, str]]) -> dict[str, Any]:
    """`groups` are those in use. A second object in one would be read as part of the first."""
    attributes = dict(each.traits.attributes)
    group = str(attributes.pop(GROUP, ""))
    has_group = group.isdecimal() and len(group) < 10 and (each.class_name, group) not in groups
    groups.add((each.class_name, group))
    entry = {
        "label": each.class_name,
        **(figure_json.to_json(each.shape) or _mask_json(each.shape)),
        GROUP: int(group) if has_group else None,
        DESCRIPTION: attributes.pop(DESCRIPTION, ""),
        "flags": {key: value for key, value in attributes.items() if isinstance(value, bool)},
    }
    if (score := score_of(each)) is not None:
        entry[SCORE] = score
    others = {key: value for key, value in attributes.items() if not isinstance(value, bool)}
    return entry | {"attributes": others} if others else entry


def _mask_json(shape: Shape) -> dict[str, Any]:
    mask = shape.mask(shape.bounds)
    left, top, right, bottom = mask.bounds
    png = picture_file(Image.fromarray(mask.pixels * np.uint8(255)), ".png")
    points = [[left, top], [right - 1, bottom - 1]]
    return {"shape_type": "mask", "points": points, "mask": b64encode(png).decode()}


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS, Feature.UNLABELLED),
    geometries=(Mask, *figure_json.FIGURES),
)
