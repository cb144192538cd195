"""Writes YOLO: `images/<subset>/`, `labels/<subset>/` and `data.yaml`."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import truediv
from pathlib import PurePosixPath
from typing import NamedTuple

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.annotations import writing
from inkapp.formats.annotations.quadrilaterals import enclosing_corners, own_corners
from inkapp.formats.annotations.review_file import Entry, entry_for, review_files
from inkapp.formats.exchange import LabelledPicture
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import awaits_review
from inkapp.formats.writer import Classes, Encoded, Place, Writer
from inkapp.formats.yolo.data_file import DATA_FILE, data_file, keypoint_shape, pose_lines
from inkapp.formats.yolo.kinds import ROTATED_TASK
from inkapp.formats.yolo.rows import YOLO, box_of, in_pixels, keypoints_of, numbers_in, shape_of
from inkapp.geometry import (
    Bounds,
    Box,
    Figure,
    Keypoints,
    Mask,
    OutlinedKeypoints,
    Polygon,
    Shape,
    iou,
)
from inkapp.geometry.outlines import inner_outline_of
from inkapp.project.objects import PictureObject

LABELS = "labels"

_DECIMALS = 8
_TOLERANCE = 0.01
"""ultralytics drops a whole picture for a number that is farther than this outside 0 to 1."""


class _Record(NamedTuple):
    """A picture's subset, and its entry in the review file if it needs one."""

    subset: str
    review: Entry


class _Row(NamedTuple):
    """The numbers that stand for an object, and what they cannot hold. None stand for nothing."""

    words: Sequence[str] = ()
    losses: Sequence[str] = ()


_RowMaker = Callable[[PictureObject, Bounds, Classes], _Row]


def _box_row(each: PictureObject, frame: Bounds, _: Classes) -> _Row:
    kept = _kept(each, 4)
    if (
        kept
        and _is_box(numbers_in(kept))
        and _are_alike(box_of(numbers_in(kept), frame), each.shape)
    ):
        return _Row(kept)
    if (box := writing.box_in(each.shape, frame)) is None:
        return _Row()
    left, top, right, bottom = map(truediv, box, frame[2:] * 2)
    return _Row(_words([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]))


def _polygon_row(each: PictureObject, frame: Bounds, _: Classes) -> _Row:
    if kept := _kept_vertices(each, frame):
        return _Row(kept)
    if writing.box_in(each.shape, frame) is None:
        return _Row()
    # A polygon that leaves the picture is traced instead: trainers may drop the picture for it.
    if (vertices := each.shape.exact_polygon(frame)) is not None:
        return _Row(_vertex_words(vertices, frame))
    mask = each.shape.mask(frame)
    words = _vertex_words(inner_outline_of(mask), frame)
    overlap = iou(mask, _as_trainers_fill(numbers_in(words), frame))
    tenths = math.floor(overlap * 10)
    loss = f"exact masks, at IoU {tenths / 10:g} to {(tenths + 1) / 10:g} as ultralytics fills them"
    return _Row(words, [loss] * (overlap < 1))


def _rotated_row(each: PictureObject, frame: Bounds, _: Classes) -> _Row:
    """A corner may lie outside the picture, as long as trainers take the box around all four."""
    if len(kept := _kept_vertices(each, frame)) == 8:
        return _Row(kept)
    if writing.box_in(each.shape, frame) is None:
        return _Row()
    own = own_corners(each.shape)
    corners = enclosing_corners(each.shape, frame) if own is None else own
    assert corners is not None
    losses = ["shapes other than as rotated boxes"] * (own is None)
    if not _is_polygon(corners / frame[2:]):
        corners = corners.clip(frame[:2], frame[2:])
        losses.append("corners far outside the picture")
    return _Row(_vertex_words(corners, frame), losses)


def _pose_row(each: PictureObject, frame: Bounds, classes: Classes) -> _Row:
    layout, shape = keypoint_shape(classes), each.shape
    own = shape.rows if isinstance(shape, Keypoints) else np.zeros((0, 3))
    if kept := _kept(each, 4 + math.prod(layout)):
        came = keypoints_of(numbers_in(kept), layout, frame, len(own))
        is_boxed_alike = _are_alike(came.box, writing.without_keypoints(shape))
        if is_boxed_alike and np.array_equal(came.rows, own):
            return _Row(kept)
    if not (box := _box_row(each, frame, classes).words):
        return _Row()
    rows = np.zeros((layout.points, 3))
    rows[: len(own)] = own[: layout.points] / (*frame[2:], 1)
    outside = (np.abs(rows[:, :2] - 0.5) > 0.5).any(axis=1) & (rows[:, 2] > 0)
    rows[outside | (rows[:, 2] == 0)] = 0
    skeleton = classes.skeletons.get(each.class_name)
    losses = writing.losses(
        (outside.any(), "keypoints outside the picture"),
        (own[layout.points :, 2].any(), "keypoints that their class's skeleton lacks"),
        (layout.dimensions == 2 and (rows[:, 2] < 2).any(), "the visibility of keypoints"),
        (skeleton and skeleton.edges, "the edges of skeletons"),
    )
    return _Row([*box, *_words(rows[:, : layout.dimensions].ravel().tolist())], losses)


def _encode(row_of: _RowMaker, item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    """Trainers refuse a row with a confidence, so suggestions are told in the review file."""
    labels, lines, written, losses = item.labels, [], [], list[str]()
    is_unreviewed = awaits_review(labels)
    for each in writing.single_objects(labels, classes):
        row = row_of(each, labels.frame, classes)
        losses += row.losses if row.words else [writing.EMPTY_OBJECTS]
        if isinstance(each.shape, Keypoints) and row_of is not _pose_row:
            losses.append(writing.KEYPOINTS)
        if row.words:
            lines.append(f"{classes.index(each.class_name)} {' '.join(row.words)}\n")
        if row.words and is_unreviewed:
            outline = row.words[:4] if row_of is _pose_row else row.words
            written.append(each.but(shape=shape_of(numbers_in(outline), labels.frame)))
    # ultralytics finds a label file by replacing the last folder named "images" in the path.
    if len(parts := place.stem.parts) > 1:
        folders = (re.sub(f"^{IMAGES}_*$", r"\g<0>_", part) for part in parts[:-1])
        place = replace(place, stem=PurePosixPath(*folders, parts[-1]))
    name, text = place.name(".txt", LABELS), "".join(lines).encode()
    record = _Record(place.subset, entry_for(name, text, writing.review_of(labels, written)))
    files = {place.name(item.suffix, IMAGES): item.data, name: text}
    return Encoded(files, record, tuple(losses))


def _index(
    more: Callable[[Classes], Sequence[str]], records: Sequence[_Record], classes: Classes
) -> dict[str, bytes]:
    data = data_file(classes, {each.subset for each in records}, *more(classes))
    return {DATA_FILE: data} | review_files(each.review for each in records)


def _no_lines(_: Classes) -> list[str]:
    return []


def _rotated_lines(_: Classes) -> list[str]:
    return [f"task: {ROTATED_TASK}"]


def _kept(each: PictureObject, count: int) -> Sequence[str]:
    """Return the numbers of the row that an object came from, if there are so many."""
    words: list[str] = each.source.get(YOLO, "").split()
    return words if len(words) == count else ()


def _kept_vertices(each: PictureObject, frame: Bounds) -> Sequence[str]:
    shape = each.shape
    if not isinstance(shape, Figure) or len(shape.points) < 3:
        return ()
    shares = numbers_in(kept := _kept(each, shape.points.size)).reshape(-1, 2)
    is_same = kept and np.array_equal(in_pixels(shares, frame), shape.points)
    return kept if is_same and _is_polygon(shares) else ()


def _are_alike(box: Box, shape: Shape) -> bool:
    return isinstance(shape, Box) and np.array_equal(box.points, shape.points)


def _is_box(values: Floats) -> bool:
    """Tell whether trainers take a centre and a size."""
    return bool(values.min() >= 0 and values.max() <= 1 + _TOLERANCE)


def _is_polygon(shares: Floats) -> bool:
    low, high = shares.min(axis=0), shares.max(axis=0)
    return _is_box(np.array([(low + high) / 2, high - low]))


def _as_trainers_fill(values: Floats, frame: Bounds) -> Mask:
    """ultralytics drops the fractions of vertices, and OpenCV paints the outline itself too."""
    vertices = (values.reshape(-1, 2) * frame[2:]).astype(np.int32)
    area = Bounds.around(vertices.astype(float))
    pixels = np.zeros(area.shape, np.uint8)
    cv2.fillPoly(pixels, [vertices], (1,), offset=(-area.left, -area.top))
    return Mask.of(pixels.view(bool), *area[:2])


def _vertex_words(vertices: Floats, frame: Bounds) -> list[str]:
    """The last number always has a point, so that it cannot be taken for a track id."""
    *words, last = _words((vertices / frame[2:]).ravel().tolist())
    return [*words, last if "." in last else f"{last}.0"]


def _words(values: Sequence[float]) -> list[str]:
    return [writing.decimal(value, _DECIMALS) for value in values]


def _writer(
    row_of: _RowMaker,
    geometries: tuple[type[Shape], ...],
    other_shapes: str = "their boxes",
    lines_for: Callable[[Classes], Sequence[str]] = _no_lines,
) -> Writer[LabelledPicture]:
    encode, index = partial(_encode, row_of), partial(_index, lines_for)
    return Writer(
        encode,
        index,
        geometries=geometries,
        other_shapes=other_shapes,
        needs_val=True,
        drops_crowds=True,
        name_in=partial(writing.name_from, YOLO),
    )


POLYGONS = _writer(_polygon_row, (Polygon, Mask, OutlinedKeypoints), "polygons")
BOXES = _writer(_box_row, (Box, Keypoints))
ROTATED = _writer(_rotated_row, (), lines_for=_rotated_lines)
POSE = _writer(_pose_row, (Keypoints, Box), lines_for=pose_lines)
