"""Writes `tasks.json`, its labelling config, and `images/<subset>/`."""

import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from inkapp.formats.annotations import reading, writing
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.label_studio import config, shapes, urls
from inkapp.formats.label_studio.document import (
    ANNOTATIONS,
    CHOICES,
    IMAGE,
    NAME,
    PARENT,
    PARTIAL,
    PREDICTIONS,
    RESULT,
    SUBSET,
    works,
)
from inkapp.formats.label_studio.results import Result, ResultWriter
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import awaits_review
from inkapp.formats.subsets import subset_named
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import (
    Box,
    Circle,
    Keypoints,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
    Point,
    Polygon,
    RotatedBox,
)
from inkapp.project.objects import PictureObject

TASKS = "tasks.json"

Task = dict[str, Any]


class _Record(NamedTuple):
    """A task, the key and the file of its picture, and the results that were written anew."""

    task: Task
    data_key: str
    picture: PurePosixPath
    results: list[Result]


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    """A picture that awaits review is one prediction, so that Label Studio holds it as not done."""
    labels, source = item.labels, item.labels.source.get(NAME, {})
    task = {"id": None, "data": {}, ANNOTATIONS: []} | deepcopy(source.get("task", {}))
    key, data_key = PREDICTIONS if awaits_review(labels) else ANNOTATIONS, source.get("key", IMAGE)
    _describe(task, place.subset, labels)
    work, old = _take_work(task, source.get("read"), key)
    dropped = key == PREDICTIONS and any(each.is_annotation for each in works(task))
    if dropped:
        task[ANNOTATIONS] = []
    regions = [*_regions(labels, classes, is_prediction=key == PREDICTIONS)]
    results = _merged(old, [result for each in regions for result in each], labels.tags)
    if work is not None:
        work[RESULT] = results
    elif results or key == ANNOTATIONS:
        own = {"model_version": "inkapp"} if key == PREDICTIONS else {}
        task[key] = [*(task.get(key) or ()), own | {RESULT: results}]
    losses = writing.losses(
        (not all(regions), writing.EMPTY_OBJECTS),
        (any(map(_has_painted_outline, labels.objects)), "shapes other than as pixels"),
        (dropped, "other annotations of pictures that await review"),
    )
    name = place.name(item.suffix, IMAGES)
    return Encoded({name: item.data}, _Record(task, data_key, PurePosixPath(name), results), losses)


def _has_painted_outline(each: PictureObject) -> bool:
    shape = each.shape
    return isinstance(shape, Keypoints) and isinstance(shapes.region_of(shape), MultiPolygon)


def _describe(task: Task, subset: str, labels: PictureLabels) -> None:
    data = task["data"]
    field = "split" if "split" in data and SUBSET not in data else SUBSET
    if subset_named(str(data.get(field, ""))) != subset:
        data[field] = subset
    if isinstance(task.get("meta"), dict):
        task["meta"].pop(PARTIAL, None)
    if labels.partial:
        task["meta"] = {**(task.get("meta") or {}), PARTIAL: True}


def _take_work(task: Task, read: Any, key: str) -> tuple[Task | None, list[Result | None]]:
    """Return the entry that was read and its results. If it is of the other kind now, it goes."""
    if not read:
        return None, []
    was, position = read
    work = task[was][position] if was == key else task[was].pop(position)
    return work if was == key else None, work[RESULT]


def _regions(
    labels: PictureLabels, classes: Classes, is_prediction: bool
) -> Iterator[list[Result]]:
    taken = {result.get("id") for each in labels.objects for result in each.source.get(NAME, ())}
    ids = (name for number in count(1) if (name := f"inkapp{number}") not in taken)
    writer = ResultWriter(labels.frame, ids, is_prediction=is_prediction)
    for each in labels.objects:
        if writing.is_instance(each, classes):
            yield writer.results(each, classes.skeletons.get(each.class_name))


def _merged(old: Sequence[Result | None], new: list[Result], tags: Sequence[str]) -> list[Result]:
    """Put the regions' results in the gaps of the others. Links to what is gone go too."""
    fresh, untold = iter(new), dict.fromkeys(tags)
    results = [*filter(None, (each or next(fresh, None) for each in old)), *fresh]
    ids, kept = {None, *(each.get("id") for each in results)}, []
    choices = {id(each) for each in old if each and each.get("type") == CHOICES}
    for each in results:
        if each.get(PARENT) not in ids:
            del each[PARENT]
        if id(each) in choices and (given := each["value"].get(CHOICES)):
            each["value"][CHOICES] = own = [tag for tag in given if reading.text_of(tag) in tags]
            untold = {tag: None for tag in untold if tag not in map(reading.text_of, own)}
            if not own:
                continue
        if {each.get("from_id"), each.get("to_id")} <= ids:
            kept.append(each)
    return kept + [{"type": CHOICES, "value": {CHOICES: [*untold]}}] * bool(untold)


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    """A task keeps its id unless an earlier one has that. Label Studio's converter needs one."""
    records = deepcopy(records)
    data_key = records[0].data_key if records else IMAGE
    declared = config.Config(classes, data_key, [r for each in records for r in each.results])
    given = [each.task["id"] for each in records]
    free = count(max((each for each in given if isinstance(each, int)), default=0) + 1)
    taken = {"None"}
    named = urls.by_name(each.picture for each in records)
    for task, key, picture, _ in records:
        task["id"] = next(free) if str(task["id"]) in taken else task["id"]
        taken.add(str(task["id"]))
        url = task["data"].pop(key, "")  # Its own server can show that, so it stays if it can.
        is_clear = urls.best_fits(url, named) == [picture]
        task["data"][declared.data_key] = url if is_clear else urls.local_url(str(picture))
    lines = ",\n".join(json.dumps(each.task, separators=(",", ":")) for each in records)
    return {TASKS: f"[\n{lines}\n]\n".encode(), config.FILE: declared.encode()}


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS),
    geometries=(Mask, Polygon, Box, RotatedBox, Point, Keypoints, OutlinedKeypoints, Circle),
)
