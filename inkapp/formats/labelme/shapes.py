"""Turns the shapes of one labelme file into objects."""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inkapp.formats.annotations import figure_json, reading
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.formats.pictures import open_page
from inkapp.formats.review import UNREVIEWED, score_of
from inkapp.geometry import (
    NO_PIXELS,
    Bounds,
    Box,
    Keypoints,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
    Point,
    Polygon,
    Shape,
    Skeleton,
    Visibility,
    union,
)
from inkapp.project.objects import PictureObject

LABELME = "labelme"
"""The key of this format in a `source`.

An object has its shapes there, each as its place in the file and its entry. A picture has the
file's other `fields`, and as `others` the shapes that are part of no object.
"""
IGNORE, ERASE = "__ignore__", "_background_"
DESCRIPTION, GROUP, SCORE, KIND = "description", "group_id", "score", "shape_type"
FLAGS, ATTRIBUTES, TAGS = "flags", "attributes", "tags"
DIFFICULT = "difficult"
"""Of a keypoint, X-AnyLabeling takes this to mean that it is occluded."""
CHECKED = "checked"
"""X-AnyLabeling sets this once a person has reviewed a file. Its shapes keep their scores."""
SKELETONS = "skeletons"
"""A key of our own, for the order and the edges of each class's keypoints."""

Entry = Mapping[str, Any]
Placed = tuple[int, Entry]
"""A shape's entry, after its place in its file."""


class Pose(NamedTuple):
    """The places of the shapes of one group: those that show the object, and its keypoints."""

    body: list[int]
    points: list[int]


def label_of(entry: Entry) -> str:
    return reading.class_name_of(entry["label"])


def is_x_anylabeling(document: Entry) -> bool:
    """Tell its files by the keys that it always writes, and labelme never does."""
    return CHECKED in document or any("kie_linking" in entry for entry in document["shapes"][:1])


def poses(entries: Sequence[Entry]) -> list[Pose]:
    """Find the groups that hold one object and points of other labels, each label once."""
    groups = defaultdict[str, Pose](lambda: Pose([], []))
    for place, entry in enumerate(entries):
        if entry.get(GROUP) is not None:
            groups[str(entry[GROUP])][entry.get(KIND) == "point"].append(place)

    def is_pose(group: Pose) -> bool:
        labels = {label_of(entries[place]) for place in (*group.body, *group.points)}
        boxes = sum(entries[place].get(KIND) == "rectangle" for place in group.body)
        return bool(group.body) and len(labels) == len(group.points) + 1 > 1 and boxes <= 1

    return list(filter(is_pose, groups.values()))


def attributes_of(entry: Entry) -> dict[str, Any]:
    return {
        **(entry.get(FLAGS) or {}),
        **(entry.get(ATTRIBUTES) or {}),
        **{key: entry[key] for key in (DESCRIPTION, DIFFICULT) if entry.get(key)},
        **({} if entry.get(GROUP) is None else {GROUP: entry[GROUP]}),
    }


def tags_of(document: Entry) -> tuple[str, ...]:
    flags = [tag for tag, is_set in (document.get(FLAGS) or {}).items() if is_set]
    return tuple(dict.fromkeys(reading.tags_of(flags) + reading.tags_of(document.get(TAGS))))


def labels_of(
    file: Path, document: Entry, skeletons: Mapping[str, Skeleton], frame: Bounds
) -> PictureLabels:
    """Later shapes paint over earlier ones. A picture that starts out all ignored is partial."""
    entries, is_checked = list(_singly(document["shapes"])), document.get(CHECKED) is True
    parts = reading.limited(_parts(file, entries, frame, is_checked=is_checked))
    is_partial = bool(parts) and _ignores_all(parts[0], frame)
    posed = _posed(parts[is_partial:], skeletons, frame)
    objects, void = _painted(reading.limited(_grouped(posed, frame)), frame, is_partial=is_partial)
    taken = {place for each in objects for place, _ in each.source[LABELME]}
    source = {
        "fields": {**document, "shapes": [], "imageData": None},
        "others": [pair for pair in enumerate(entries) if pair[0] not in taken],
        "is_x_anylabeling": is_x_anylabeling(document),
    }
    return PictureLabels(
        frame,
        tuple(objects),
        void,
        tags_of(document),
        ("shapes that are empty, or of an unknown kind",) * (len(parts) < len(entries)),
        accepted=is_checked or not document.get(UNREVIEWED),
        partial=is_partial,
        source={LABELME: source},
        note=reading.text_of(document.get(DESCRIPTION) or ""),
    )


def _singly(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Make a shape of each point of a `points`."""
    for entry in entries:
        if entry.get(KIND) == "points" and entry["points"]:
            yield from ({**entry, KIND: "point", "points": [point]} for point in entry["points"])
        else:
            yield entry


def _parts(
    file: Path, entries: Sequence[Entry], frame: Bounds, *, is_checked: bool
) -> Iterator[PictureObject]:
    """Make an object of each shape by itself."""
    for place, entry in enumerate(entries):
        name, score = label_of(entry), None if is_checked else entry.get(SCORE)
        if shape := _shape(file, entry, frame):
            source = {LABELME: [[place, entry]]}
            yield reading.imported(name, shape, attributes_of(entry), score, source)


def _shape(file: Path, entry: Entry, frame: Bounds) -> Shape | None:
    if entry.get(KIND) != "mask":
        return figure_json.from_json(entry)
    left, top = reading.points_from(entry["points"]).min(axis=0)
    with open_page(file, data=b64decode(entry["mask"])) as image:
        pixels = np.asarray(image if image.mode == "P" else image.convert("L")) > 0
    return Mask.of(pixels, int(left), int(top)).mask(frame)


def _ignores_all(each: PictureObject, frame: Bounds) -> bool:
    box = each.shape if each.class_name == IGNORE else None
    return isinstance(box, Box) and np.array_equal(box.exact_box(frame), frame.corners)


def _posed(
    parts: Sequence[PictureObject], skeletons: Mapping[str, Skeleton], frame: Bounds
) -> list[PictureObject]:
    """Make one object of each pose, in the place of its first shape."""
    objects = dict(enumerate(parts))
    for pose in poses([each.source[LABELME][0][1] for each in parts]):
        body, points = ([objects.pop(place) for place in places] for places in pose)
        keypoints = _keypoints(points, skeletons.get(body[0].class_name))
        box = next((each.shape for each in body if isinstance(each.shape, Box)), None)
        outline = _united([each.shape for each in body if each.shape is not box], frame)
        keypoints = replace(keypoints, box=box) if box else keypoints
        shape = OutlinedKeypoints.joining(keypoints, outline) if outline else keypoints
        objects[pose.body[0]] = _of_parts(shape, body, points)
    return [objects[place] for place in sorted(objects)]


def _keypoints(points: Sequence[PictureObject], skeleton: Skeleton | None) -> Keypoints:
    rows = dict.fromkeys(skeleton.names if skeleton else (), (0.0, 0.0, Visibility.ABSENT))
    for each in points:
        assert isinstance(each.shape, Point)
        is_occluded = dict(each.traits.attributes).get(DIFFICULT) is True
        x, y = each.shape.points[0]
        rows[each.class_name] = x, y, Visibility.OCCLUDED if is_occluded else Visibility.VISIBLE
    return Keypoints.of(np.array(list(rows.values()), float))


def _grouped(objects: Sequence[PictureObject], frame: Bounds) -> Iterator[PictureObject]:
    """Unite the shapes of one label and group in the place of the last, as if painted in turn."""
    keys = [(each.class_name, dict(each.traits.attributes).get(GROUP)) for each in objects]
    groups = defaultdict(list)
    for place, key in enumerate(keys):
        groups[key].append(place)
    for place, (each, key) in enumerate(zip(objects, keys, strict=True)):
        members = groups[key]
        if key[1] is None or len(members) == 1:
            yield each
        elif place == members[-1]:
            shapes: list[Shape] = []
            for other in range(members[0], place + 1):
                if keys[other] == key:
                    shapes.append(objects[other].shape)
                else:
                    shapes = [_under(shape, objects[other].shape, frame) for shape in shapes]
            if shape := _united(shapes, frame):
                yield _of_parts(shape, [objects[member] for member in members])


def _united(shapes: Sequence[Shape], frame: Bounds) -> Polygon | MultiPolygon | Mask:
    polygons = tuple(each for each in shapes if isinstance(each, Polygon))
    if polygons and len(polygons) == len(shapes):
        return MultiPolygon(polygons) if len(polygons) > 1 else polygons[0]
    masks = [mask for each in shapes if (mask := each.mask(frame))]
    return union(*masks) if masks else NO_PIXELS


def _of_parts(
    shape: Shape, body: Sequence[PictureObject], points: Sequence[PictureObject] = ()
) -> PictureObject:
    attributes = dict(pair for each in body for pair in each.traits.attributes)
    scores = [score for score in map(score_of, body) if score is not None]
    scores = scores or [score for score in map(score_of, points) if score is not None]
    source = {LABELME: [pair for each in (*body, *points) for pair in each.source[LABELME]]}
    return reading.imported(
        body[0].class_name, shape, attributes, min(scores, default=None), source
    )


def _painted(
    shapes: Iterable[PictureObject], frame: Bounds, *, is_partial: bool
) -> tuple[list[PictureObject], Mask]:
    """Apply the shapes that ignore and erase. Return the objects, and the ignored pixels."""
    objects: list[PictureObject] = []
    void = NO_PIXELS
    for each in shapes:
        if each.class_name == IGNORE:
            mask = each.shape.mask(frame)
            void = union(void, mask) if void else mask
            continue
        if void:
            void = void.without([each.shape.mask(void.bounds)])
        if each.class_name == ERASE:
            eraser = each.shape.mask(frame)
            erased = (below.but(shape=_under(below.shape, eraser, frame)) for below in objects)
            objects = list(reading.limited(below for below in erased if below.shape))
            objects += [replace(each, class_name=BACKGROUND)] * is_partial
        else:
            objects.append(each)
    return objects, void


def _under(shape: Shape, cover: Shape, frame: Bounds) -> Shape:
    """Return what shows of a shape, which is that very shape if none of it is covered."""
    if (area := shape.bounds & cover.bounds).is_empty:
        return shape
    mask = shape.mask(frame)
    rest = mask.without([cover.mask(area)])
    return shape if rest is mask else rest
