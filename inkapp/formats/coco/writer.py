"""Writes COCO's pictures and entries. Whatever was read from COCO and is still true goes back."""

from typing import Any

from inkapp.formats.annotations import figure_json, reading, writing
from inkapp.formats.coco import shapes
from inkapp.formats.coco.categories import has_keypoints_apart
from inkapp.formats.coco.document import ATTRIBUTES, COCO, FIGURE, PARTIAL, SCORE, TAGS, Entry
from inkapp.formats.coco.index import Annotation, Record, index
from inkapp.formats.coco.shapes import AREA, BBOX, COUNT, KEYPOINTS, SEGMENTATION
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import UNREVIEWED, awaits_review
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import (
    Bounds,
    Keypoints,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
)
from inkapp.project.objects import CROWD, PictureObject, SourceFields

_IDS = ("id", "image_id", "category_id")
_REGION = (SEGMENTATION, AREA, BBOX, FIGURE)


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels, source = item.labels, item.labels.source.get(COCO, {})
    objects = [each for each in labels.objects if writing.is_instance(each, classes)]
    annotations = list(filter(None, (_annotation(each, labels.frame, classes) for each in objects)))
    image = _image(labels, f"{place.stem}{item.suffix}", source.get("image", {}))
    losses = writing.losses((len(annotations) < len(objects), writing.EMPTY_OBJECTS))
    files = {place.name(item.suffix, IMAGES): item.data}
    return Encoded(files, Record(place.subset, source.get("file"), image, annotations), losses)


def _image(labels: PictureLabels, name: str, given: Entry) -> Entry:
    height, width = labels.frame.shape
    image = {"id": None, **given, "file_name": name, "width": width, "height": height}
    marks = {UNREVIEWED: awaits_review(labels), PARTIAL: labels.partial}
    image = {key: value for key, value in image.items() if key not in marks}
    if {*labels.tags} != {*reading.tags_of(given.get(TAGS))}:
        image[TAGS] = labels.tags
    return image | {key: True for key, is_set in marks.items() if is_set}


def _annotation(each: PictureObject, frame: Bounds, classes: Classes) -> Annotation | None:
    source, is_crowd = each.source.get(COCO, {}), each.traits.is_crowd
    given, apart = source.get("annotation", {}), source.get("apart", {})
    region = shapes.region_fields(each.shape, frame, given, is_crowd=is_crowd)
    if region is None:
        return None
    entry: dict[str, Any] = dict.fromkeys(_IDS)
    entry |= _without(given, *_REGION, KEYPOINTS, COUNT, SCORE) | region
    entry |= {CROWD: int(is_crowd)} | _attributes(each, given) | writing.score_field(each, given)
    skeleton = classes.skeletons.get(each.class_name)
    points = shapes.keypoint_fields(each.shape, skeleton, {**given, **apart})
    is_unchanged = all(given.get(key) == region.get(key) for key in (SEGMENTATION, BBOX))
    stale = (*_IDS, ATTRIBUTES, CROWD, *(() if is_unchanged else _REGION))
    posed = entry | _without(apart, *stale) | points if skeleton else None
    if KEYPOINTS in given and points.get(KEYPOINTS, []) == given[KEYPOINTS]:
        entry |= {key: given[key] for key in (KEYPOINTS, COUNT) if key in given}
    elif KEYPOINTS in given or not has_keypoints_apart(classes, each.class_name):
        entry |= points
    return Annotation(each.class_name, entry, posed)


def _attributes(each: PictureObject, given: Entry) -> dict[str, Any]:
    old = given[ATTRIBUTES] if isinstance(given.get(ATTRIBUTES), dict) else None
    today = {
        key: value for key, value in each.traits.attributes if key != CROWD or key in (old or ())
    }
    fields = shapes.with_rotation(each.shape, writing.as_given(today, old or {}))
    return fields if fields[ATTRIBUTES] or old is not None else {}


def _name_in(source: SourceFields) -> str:
    return str(source[COCO]["image"].get("file_name", "")) if COCO in source else ""


def _without(entry: Entry, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


WRITER = Writer(
    _encode,
    index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS),
    geometries=(Mask, MultiPolygon, Keypoints, OutlinedKeypoints, *figure_json.FIGURES),
    needs_outlines=True,
    name_in=_name_in,
)
