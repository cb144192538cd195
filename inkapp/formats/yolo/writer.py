"""Writes YOLO: `images/<subset>/`, `labels/<subset>/` and `data.yaml`."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import yaml

from inkapp.arrays import Floats
from inkapp.formats.annotations import writing
from inkapp.formats.exchange import Classes, Encoded, LabelledPicture, Place
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.yolo.reader import LABELS, shape_of
from inkapp.geometry import Bounds, Box, Mask, Polygon, Shape
from inkapp.geometry.outlines import outline_of

_DECIMALS = 8


def encode_polygons(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    frame, rows, worst = item.labels.frame, [], 1.0
    for each, mask in writing.covering(item.labels):
        values = (_outline(each.shape, mask, frame) / frame[2:]).round(_DECIMALS)
        worst = min(worst, _iou(mask, shape_of(values.ravel(), frame).mask(frame)))
        rows.append(_row(writing.class_id(each, classes), values))
    losses = writing.losses(
        (worst < 1, f"exact outlines (round-trip IoU down to {math.floor(worst * 100) / 100:.2f})"),
        (_has_other(item, Polygon, Mask), "shapes other than as polygons"),
    )
    return _encoded(item, place, rows, losses)


def encode_boxes(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    frame, rows = item.labels.frame, []
    for each, mask in writing.covering(item.labels):
        low, high = writing.extent(each.shape, mask, frame) / frame[2:]
        rows.append(_row(writing.class_id(each, classes), np.array([(low + high) / 2, high - low])))
    losses = writing.losses((_has_other(item, Box), "shapes other than as their boxes"))
    return _encoded(item, place, rows, losses)


def index(subsets: Sequence[str], classes: Classes) -> dict[str, bytes]:
    """Trainers need `train` and `val`, so a subset stands in for one that is empty."""
    folders = {subset: str(PurePosixPath(IMAGES, subset)) for subset in sorted({*subsets})}
    train = folders.get("train") or next(iter(folders.values()), IMAGES)
    lines = [f"train: {train}\n", f"val: {folders.get('val', train)}\n"]
    if "test" in folders:
        lines.append(f"test: {folders['test']}\n")
    lines.append("names:\n" if classes else "names: {}\n")
    for number, name in enumerate(classes):
        quoted = yaml.safe_dump(name, default_style='"', allow_unicode=True, width=math.inf)
        lines.append(f"  {number}: {quoted}")
    return {"data.yaml": "".join(lines).encode()}


def _encoded(
    item: LabelledPicture, place: Place, rows: Sequence[str], losses: tuple[str, ...]
) -> Encoded:
    # ultralytics finds a label file by replacing the last folder named "images" in the path.
    folders = (re.sub(f"^{IMAGES}_*$", r"\g<0>_", part) for part in place.stem.parent.parts)
    place = replace(place, stem=PurePosixPath(*folders, place.stem.name))
    labels = item.labels
    losses += writing.losses(
        (writing.has_attributes(labels), writing.ATTRIBUTES),
        (labels.tags, writing.TAGS),
        (writing.has_void(labels), writing.VOID),
        (len(rows) < len(labels.objects), writing.EMPTY_OBJECTS),
    )
    files = {
        place.name(item.suffix, IMAGES): item.data,
        place.name(".txt", LABELS): "".join(rows).encode(),
    }
    return Encoded(files, place.subset, losses)


def _outline(shape: Shape, mask: Mask, frame: Bounds) -> Floats:
    """A polygon that leaves the picture is traced instead: trainers drop the picture for it."""
    if isinstance(shape, Box):
        return shape.vertices.clip(frame[:2], frame[2:])
    if isinstance(shape, Polygon) and ((shape.points >= 0) & (shape.points <= frame[2:])).all():
        return shape.points
    return outline_of(mask)


def _row(class_id: int, values: Floats) -> str:
    numbers = (
        f"{value:.{_DECIMALS}f}".rstrip("0").rstrip(".") for value in values.ravel().tolist()
    )
    return f"{class_id - 1} {' '.join(numbers)}\n"


def _has_other(item: LabelledPicture, *kinds: type) -> bool:
    return not all(isinstance(each.shape, kinds) for each in item.labels.objects)


def _iou(first: Mask, second: Mask) -> float:
    common = np.count_nonzero(first.pixels & second.over(first.bounds))
    return float(common / (np.count_nonzero(first.pixels) + second.pixels.sum() - common))
