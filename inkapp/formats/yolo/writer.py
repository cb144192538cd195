"""Writes YOLO: `images/<subset>/`, `labels/<subset>/` and `data.yaml`."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import yaml

from inkapp.arrays import Floats
from inkapp.formats.annotations import writing
from inkapp.formats.annotations.review_file import Entry, Review, entry_for, review_files
from inkapp.formats.exchange import Covering, LabelledPicture
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.writer import Classes, Encoded, Place, Writer
from inkapp.formats.yolo.reader import LABELS
from inkapp.formats.yolo.rows import shape_of
from inkapp.geometry import Box, Mask, Polygon, iou
from inkapp.geometry.outlines import outline_of

_DECIMALS = 8


class _Record(NamedTuple):
    """A picture's subset, and its entry in the review file if it needs one."""

    subset: str
    review: Entry


def _encode_polygons(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    frame, rows, worst = item.labels.frame, [], 1.0
    covering = item.labels.covering()
    for each, mask in writing.instances(covering, classes):
        # A polygon that leaves the picture is traced instead: trainers drop the picture for it.
        outline = outline_of(mask) if (exact := each.shape.exact_polygon(frame)) is None else exact
        values = (outline / frame[2:]).round(_DECIMALS)
        worst = min(worst, iou(mask, shape_of(values.ravel(), frame).mask(frame)))
        rows.append(_row(classes.index(each.class_name), values))
    inexact = f"exact outlines (round-trip IoU down to {math.floor(worst * 100) / 100:.2f})"
    return _encoded(item, place, covering, rows, writing.losses((worst < 1, inexact)))


def _encode_boxes(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    frame, rows = item.labels.frame, []
    covering = item.labels.covering()
    for each, mask in writing.instances(covering, classes):
        low, high = writing.extent(each.shape, mask, frame) / frame[2:]
        rows.append(_row(classes.index(each.class_name), np.array([(low + high) / 2, high - low])))
    return _encoded(item, place, covering, rows)


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    """Trainers need `train` and `val`. Only `test` may stand in for an empty `val`."""
    subsets = sorted({record.subset for record in records})
    folders = {subset: str(PurePosixPath(IMAGES, subset)) for subset in subsets}
    val = folders.get("val") or folders.get("test") or f"{IMAGES}/val"
    lines = [f"train: {folders.get('') or f'{IMAGES}/train'}\n", f"val: {val}\n"]
    if "test" in folders:
        lines.append(f"test: {folders['test']}\n")
    lines.append("names:\n" if classes else "names: {}\n")
    for number, name in enumerate(classes):
        quoted = yaml.safe_dump(name, default_style='"', allow_unicode=True, width=math.inf)
        lines.append(f"  {number}: {quoted}")
    return {"data.yaml": "".join(lines).encode()} | review_files(each.review for each in records)


def _encoded(
    item: LabelledPicture,
    place: Place,
    covering: Covering,
    rows: Sequence[str],
    losses: tuple[str, ...] = (),
) -> Encoded:
    """Trainers refuse a row with a confidence, so suggestions are told in the review file."""
    # ultralytics finds a label file by replacing the last folder named "images" in the path.
    folders = (re.sub(f"^{IMAGES}_*$", r"\g<0>_", part) for part in place.stem.parent.parts)
    place = replace(place, stem=PurePosixPath(*folders, place.stem.name))
    name, text = place.name(".txt", LABELS), "".join(rows).encode()
    review = Review.of(item.labels)
    return Encoded(
        {place.name(item.suffix, IMAGES): item.data, name: text},
        _Record(place.subset, entry_for(name, text, review)),
        losses + writing.losses((len(covering) < len(item.labels.objects), writing.EMPTY_OBJECTS)),
    )


def _row(class_id: int, values: Floats) -> str:
    """A polygon's last number always has a point, so that it cannot be taken for a track id."""
    *numbers, last = (
        f"{value:.{_DECIMALS}f}".rstrip("0").rstrip(".") for value in values.ravel().tolist()
    )
    is_doubtful = len(numbers) > 3 and "." not in last
    return f"{class_id} {' '.join(numbers)} {last}{'.0' * is_doubtful}\n"


POLYGONS = Writer(
    _encode_polygons, _index, geometries=(Polygon, Mask), other_shapes="polygons", needs_val=True
)
BOXES = Writer(_encode_boxes, _index, geometries=(Box,), other_shapes="their boxes", needs_val=True)
