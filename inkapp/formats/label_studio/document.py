"""The tasks of a file, whether of JSON or JSON-MIN, and the keys that both sides use."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from inkapp.formats.annotations import reading
from inkapp.formats.label_studio import shapes

NAME = "label-studio"
ANNOTATIONS, PREDICTIONS, RESULT = "annotations", "predictions", "result"
CONTROL, TARGET, PARENT = "from_name", "to_name", "parentID"
WIDTH, HEIGHT = "original_width", "original_height"
CHOICES, SCORE = "choices", "score"
ATTRIBUTE, CONFIRMED, PARTIAL, SUBSET = "attribute", "confirmed", "partial", "subset"
"""Keys of our own, which Label Studio passes over."""
IMAGE = "image"

MEGABYTES = 512

Entry = Mapping[str, Any]

_MIN_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_UNDATED = "~"
"""Sorts after every date: Label Studio dates all that it holds, so such an entry is newer."""


class Work(NamedTuple):
    """The annotation or prediction of a task that is read. Of two, the greater is preferred."""

    is_annotation: bool
    is_ground_truth: bool
    date: str
    position: int

    @property
    def key(self) -> str:
        return ANNOTATIONS if self.is_annotation else PREDICTIONS


def load_tasks(file: Path) -> list[Entry]:
    document = json.loads(reading.read_limited(file, MEGABYTES))
    return [*map(_task, document if isinstance(document, list) else [document])]


def works(task: Entry) -> Iterator[Work]:
    """An export may give only the ids of predictions. Those are passed over."""
    for key in ANNOTATIONS, PREDICTIONS:
        for position, each in enumerate(task.get(key) or ()):
            if isinstance(each, dict) and not is_cancelled(each):
                date = str(each.get("updated_at") or each.get("created_at") or _UNDATED)
                yield Work(key == ANNOTATIONS, bool(each.get("ground_truth")), date, position)


def is_cancelled(annotation: Entry) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def labels_key(value: Entry) -> str:
    """Return the key under which a value has its labels, such as `polygonlabels`, if any."""
    return next((key for key in value if key.endswith("labels")), "")


def _task(record: Entry) -> Entry:
    if not isinstance(record.get("data"), dict):
        return _expanded(record)
    return {ANNOTATIONS if key == "completions" else key: each for key, each in record.items()}


def _expanded(record: Entry) -> Entry:
    """Make a task of a JSON-MIN record: its data, its id, then what each control was given."""
    keys = [key for key in record if key not in _MIN_FIELDS]
    first = keys.index("id") + 1 if "id" in keys and "annotator" in record else len(keys)
    regions = {key: record[key] for key in keys if _are_regions(record[key])}
    answers = {key: record[key] for key in keys[first:] if key not in regions}
    data = {key: record[key] for key in keys if key not in (*regions, *answers, "id")}
    ids: dict[str, str] = {}
    results = [_result(key, value, ids) for key, values in regions.items() for value in values]
    results += [_answer(key, value, bool(regions)) for key, value in answers.items()]
    annotation = {
        "id": record.get("annotation_id"),
        "completed_by": record.get("annotator"),
        **{key: record.get(key) for key in _MIN_FIELDS[2:]},
    }
    annotation = {key: each for key, each in annotation.items() if each not in (None, "")}
    is_annotated = bool(results) or "id" in annotation
    annotations = [annotation | {RESULT: results}] * is_annotated
    return {"id": record.get("id"), "data": data, ANNOTATIONS: annotations}


def _are_regions(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(v, dict) and WIDTH in v for v in value[:1])


def _result(control: str, given: Entry, ids: dict[str, str]) -> Entry:
    """The results of one region have no id here, but each repeats its geometry."""
    value = {key: each for key, each in given.items() if key not in (WIDTH, HEIGHT)}
    kind = shapes.kind_of(value)
    geometry = json.dumps([value.get(key) for key in shapes.GEOMETRY])
    region = ids.setdefault(geometry, f"region{len(ids) + 1}")
    result = {"id": region, CONTROL: control, "type": labels_key(value) or kind, "value": value}
    return result | {key: given[key] for key in (WIDTH, HEIGHT)}


def _answer(control: str, value: Any, has_regions: bool) -> Entry:
    """Where there are regions, nothing tells which one a choice or a text is about."""
    choices = value.get(CHOICES) if isinstance(value, dict) else [value]
    if isinstance(value, str | dict) and choices and not has_regions:
        return {CONTROL: control, "type": CHOICES, "value": {CHOICES: choices}}
    texts = map(reading.text_of, value if isinstance(value, list) else [value])
    return {CONTROL: control, "type": "textarea", "value": {"text": [*texts]}}
