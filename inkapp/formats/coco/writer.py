"""Writes COCO: `images/<subset>/` and `annotations/instances_<subset>.json`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkapp.formats.annotations import figure_json, writing
from inkapp.formats.coco import rle
from inkapp.formats.coco.reader import CROWD, FIGURE
from inkapp.formats.exchange import Classes, Encoded, LabelledPicture, Place
from inkapp.formats.masks.folder import IMAGES
from inkapp.geometry import Bounds, Figure, Mask
from inkapp.project.objects import PictureObject


@dataclass(frozen=True)
class _Record:
    """The entries of one picture, which have no ids yet."""

    subset: str
    image: dict[str, Any]
    annotations: list[dict[str, Any]]


def encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels = item.labels
    height, width = labels.frame.shape
    image = {"file_name": f"{place.stem}{item.suffix}", "width": width, "height": height}
    tags = {"tags": labels.tags} if labels.tags else {}
    entries = [_annotation(*pair, labels.frame, classes) for pair in writing.covering(labels)]
    losses = writing.losses(
        (writing.has_void(labels), writing.VOID),
        (len(entries) < len(labels.objects), writing.EMPTY_OBJECTS),
    )
    files = {place.name(item.suffix, IMAGES): item.data}
    return Encoded(files, _Record(place.subset, image | tags, entries), losses)


def index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    """Ids count from 1: to pycocotools, a match with annotation 0 is no match."""
    categories = [
        {"id": number, "name": name, "supercategory": ""} for number, name in enumerate(classes, 1)
    ]
    images: dict[str, list[Any]] = {record.subset: [] for record in records} or {"": []}
    annotations: dict[str, list[Any]] = {subset: [] for subset in images}
    count = 0
    for image_id, record in enumerate(records, 1):
        images[record.subset].append({"id": image_id, **record.image})
        for entry in record.annotations:
            count += 1
            annotations[record.subset].append({"id": count, "image_id": image_id, **entry})
    files = {}
    for subset in images:
        document = {
            "info": {"description": "Exported by inkapp"},
            "licenses": [],
            "categories": categories,
            "images": images[subset],
            "annotations": annotations[subset],
        }
        # All ASCII, since pycocotools opens the file in the system's own encoding.
        text = json.dumps(document, separators=(",", ":"))
        files[f"annotations/instances{subset and '_'}{subset}.json"] = text.encode()
    return files


def _annotation(each: PictureObject, mask: Mask, frame: Bounds, classes: Classes) -> dict[str, Any]:
    """Even a polygon is written as runs: pycocotools would fill it to slightly other pixels."""
    low, high = writing.extent(each.shape, mask, frame)
    attributes = dict(each.traits.attributes)
    is_crowd = attributes.get(CROWD) == "true"
    if is_crowd:
        del attributes[CROWD]
    entry = {
        "category_id": writing.class_id(each, classes),
        "segmentation": {"size": frame.shape, "counts": rle.encode(mask, frame)},
        "area": int(np.count_nonzero(mask.pixels)),
        "bbox": [*low.tolist(), *(high - low).tolist()],
        CROWD: int(is_crowd),
    }
    if attributes:
        entry["attributes"] = attributes
    if isinstance(each.shape, Figure):
        entry[FIGURE] = figure_json.to_json(each.shape)
    return entry
