"""Writes COCO: `images/<subset>/` and `annotations/instances_<subset>.json`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkapp.formats.annotations import figure_json, writing
from inkapp.formats.coco import rle
from inkapp.formats.coco.document import CROWD, FIGURE, PARTIAL, SCORE
from inkapp.formats.exchange import LabelledPicture
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import UNREVIEWED, awaits_review, score_of
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Bounds, Mask
from inkapp.project.objects import PictureObject


@dataclass(frozen=True)
class _Record:
    """The entries of one picture, which have no ids yet."""

    subset: str
    image: dict[str, Any]
    annotations: list[dict[str, Any]]


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels = item.labels
    height, width = labels.frame.shape
    image = {"file_name": f"{place.stem}{item.suffix}", "width": width, "height": height}
    notes = {"tags": labels.tags, UNREVIEWED: awaits_review(labels), PARTIAL: labels.partial}
    image |= {key: value for key, value in notes.items() if value}
    covering = labels.covering()
    entries = [
        _annotation(each, mask, labels.frame, classes)
        for each, mask in writing.instances(covering, classes)
    ]
    losses = writing.losses((len(covering) < len(labels.objects), writing.EMPTY_OBJECTS))
    files = {place.name(item.suffix, IMAGES): item.data}
    return Encoded(files, _Record(place.subset, image, entries), losses)


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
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
    is_crowd = each.traits.is_crowd
    if is_crowd:
        del attributes[CROWD]
    entry = {
        "category_id": classes.index(each.class_name) + 1,
        "segmentation": {"size": frame.shape, "counts": rle.encode(mask, frame)},
        "area": int(np.count_nonzero(mask.pixels)),
        "bbox": [*low.tolist(), *(high - low).tolist()],
        CROWD: int(is_crowd),
    }
    if attributes:
        entry["attributes"] = attributes
    if figure := figure_json.to_json(each.shape):
        entry[FIGURE] = figure
    if (score := score_of(each)) is not None:
        entry[SCORE] = score
    return entry


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS),
    geometries=(Mask, *figure_json.FIGURES),
)
