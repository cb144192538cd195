"""Writes labelme's JSON beside each picture, and its list of classes."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from inkapp.formats.annotations import figure_json, writing
from inkapp.formats.exchange import Classes, Encoded, LabelledPicture, PictureLabels, Place
from inkapp.formats.labelme.reader import CLASS_LIST
from inkapp.formats.labelme.shapes import DESCRIPTION, ERASE, GROUP, IGNORE
from inkapp.formats.masks.folder import classes_file
from inkapp.formats.pictures import picture_file
from inkapp.geometry import Figure, Mask, Shape
from inkapp.project.objects import PictureObject

_VERSION = "5.7.0"
_FLAGS = {"true": True, "false": False}


def encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels = item.labels
    height, width = labels.frame.shape
    void = labels.void.mask(labels.frame)
    shapes = list(_shapes(labels))
    document = {
        "version": _VERSION,
        "flags": dict.fromkeys(labels.tags, True),
        "shapes": [_shape(PictureObject(IGNORE, void), void, set()), *shapes] if void else shapes,
        "imagePath": f"{place.stem.name}{item.suffix}",
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    files = {place.name(item.suffix): item.data, place.name(".json"): text.encode(errors="replace")}
    losses = writing.losses(
        (len(shapes) < len(labels.objects), writing.EMPTY_OBJECTS),
        ({IGNORE, ERASE} & {*classes}, f"classes named {IGNORE} or {ERASE}"),
    )
    return Encoded(files, losses=losses)


def index(records: Sequence[None], classes: Classes) -> dict[str, bytes]:
    """labelme's converters count this list from -1, which gives the classes their usual ids."""
    return {CLASS_LIST: classes_file([IGNORE, ERASE, *classes])}


def _shapes(labels: PictureLabels) -> Iterator[dict[str, Any]]:
    groups: set[tuple[str, str]] = set()
    for each in labels.objects:
        shape = each.shape.mask(labels.frame) if isinstance(each.shape, Mask) else each.shape
        if shape:
            yield _shape(each, shape, groups)


def _shape(each: PictureObject, shape: Shape, groups: set[tuple[str, str]]) -> dict[str, Any]:
    """`groups` are those in use. A second object in one would be read as part of the first."""
    attributes = dict(each.traits.attributes)
    group = attributes.pop(GROUP, "")
    has_group = group.isdecimal() and len(group) < 10 and (each.class_name, group) not in groups
    groups.add((each.class_name, group))
    entry = {
        "label": each.class_name,
        **(figure_json.to_json(shape) if isinstance(shape, Figure) else _mask_json(shape)),
        GROUP: int(group) if has_group else None,
        DESCRIPTION: attributes.pop(DESCRIPTION, ""),
        "flags": {key: _FLAGS[value] for key, value in attributes.items() if value in _FLAGS},
    }
    others = {key: value for key, value in attributes.items() if value not in _FLAGS}
    return entry | {"attributes": others} if others else entry


def _mask_json(shape: Shape) -> dict[str, Any]:
    mask = shape.mask(shape.bounds)
    left, top, right, bottom = mask.bounds
    png = picture_file(Image.fromarray(mask.pixels * np.uint8(255)), ".png")
    points = [[left, top], [right - 1, bottom - 1]]
    return {"shape_type": "mask", "points": points, "mask": b64encode(png).decode()}
