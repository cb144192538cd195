"""What ultralytics notes in an export: the task, the classes, the size and the keypoints."""

import ast
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import prod
from typing import Any, Self, TypeVar

from inkapp.errors import InkappError
from inkapp.geometry import Skeleton
from inkapp.image.objects.onnx import EXPORT_AGAIN

MOST_INPUTS = 2**27
"""The most numbers in a batch, which is ten colour pictures of 2,048 pixels a side."""

_LONGEST_ENTRY = 10**6
_MOST_KEYPOINTS = 10_000
_DETR = re.compile(r"RTDETRDecoder|Ultralytics \S*rt-?detr", re.IGNORECASE)

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
PERSON = Skeleton(
    ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right"))),
    (
        *((15, 13), (13, 11), (16, 14), (14, 12), (11, 12), (5, 11), (6, 12), (5, 6), (5, 7)),
        *((6, 8), (7, 9), (8, 10), (1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6)),
    ),
)
"""COCO's skeleton. An export has no edges, so only those of this one are known."""

T = TypeVar("T")


class Task(StrEnum):
    """What a model gives for each object: a box, and a mask, an angle or keypoints with it."""

    DETECT = "detect"
    SEGMENT = "segment"
    OBB = "obb"
    POSE = "pose"


@dataclass(frozen=True)
class Metadata:
    """All that must be known of an export to prepare its input and to read its output.

    Attributes:
        size: The height and width that pictures are fitted into.
        stride: If the input's size is free, what its sides must be multiples of.
        is_detr: Whether it is an RT-DETR, which takes a stretched picture and answers in shares.
        is_end_to_end: Whether it says that it suppresses its own duplicates. Old ones do not say.
        keypoints: For poses, how many points there are, and whether each has 2 or 3 numbers.
        skeletons: For poses, one for each class.
    """

    task: Task
    names: tuple[str, ...]
    channels: int
    size: tuple[int, int]
    stride: int | None
    is_detr: bool
    is_end_to_end: bool
    keypoints: tuple[int, int] = (0, 0)
    skeletons: tuple[Skeleton, ...] = ()

    @classmethod
    def read(cls, entries: Mapping[str, str], shape: Sequence[int | None]) -> Self:
        """Read the entries of a graph whose input has this shape, which has the last word."""
        task, names = _task(entries), _entry(entries, "names", _names)
        batch, channels, height, width = shape
        channels, stride = channels or 3, None
        if not (height and width):
            height, width = _entry(entries, "imgsz", _pair)
            stride = _entry({"stride": "32", **entries}, "stride", _positive)
        if channels not in (1, 3):
            raise InkappError(
                f"The model takes pictures of {channels} channels. Give one that takes 1 or 3."
            )
        if prod((batch or 1, channels, height, width)) > MOST_INPUTS:
            raise InkappError(
                f"The model takes more than the limit of {MOST_INPUTS:,} numbers at once. "
                "Export it with a smaller imgsz or batch."
            )
        is_detr = bool(_DETR.match(entries.get("head") or entries.get("description", "")))
        is_end_to_end = entries.get("end2end") == "True" or "'nms': True" in entries.get("args", "")
        poses = _poses(entries, names) if task is Task.POSE else ()
        return cls(task, names, channels, (height, width), stride, is_detr, is_end_to_end, *poses)


def _task(entries: Mapping[str, str]) -> Task:
    if "task" not in entries:
        raise InkappError(
            "The model has no metadata that names its task and its classes. "
            "Give a detector as ultralytics exports it, with `yolo export format=onnx`."
        )
    if (task := entries["task"]) not in list(Task):
        what = "is a classifier" if task == "classify" else f"has the task {task!r:.40}"
        raise InkappError(
            f"The model {what}, which finds no objects. Give one for: {', '.join(Task)}."
        )
    return Task(task)


def _entry(entries: Mapping[str, str], key: str, convert: Callable[[Any], T]) -> T:
    """Read a value that is written as JSON or as a Python literal."""
    if key not in entries:
        raise InkappError(f"The model's metadata has no {key}. {EXPORT_AGAIN}")
    try:
        if len(text := entries[key]) > _LONGEST_ENTRY:
            raise ValueError("too long")
        try:
            value = json.loads(text)
        except ValueError:
            value = ast.literal_eval(text)
        return convert(value)
    except (ValueError, TypeError, LookupError, SyntaxError, RecursionError, MemoryError) as error:
        raise InkappError(f"The model's metadata has a bad {key}. {EXPORT_AGAIN}") from error


def _by_number(value: Any) -> dict[int, Any]:
    if not isinstance(value, dict | list | tuple):
        raise TypeError("neither a table nor a list")
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {int(str(number)): each for number, each in pairs}


def _names(value: Any) -> tuple[str, ...]:
    if not (names := _by_number(value)):
        raise ValueError("no names")
    return tuple(str(names[number]) for number in range(len(names)))


def _positive(value: Any) -> int:
    if not isinstance(value, int) or value < 1:
        raise ValueError("not a positive whole number")
    return value


def _pair(value: Any) -> tuple[int, int]:
    first, second = (value, value) if isinstance(value, int) else value
    return _positive(first), _positive(second)


def _keypoint_shape(value: Any) -> tuple[int, int]:
    count, numbers = _pair(value)
    if count > _MOST_KEYPOINTS or numbers not in (2, 3):
        raise ValueError("not points of 2 or 3 numbers")
    return count, numbers


def _poses(
    entries: Mapping[str, str], names: Sequence[str]
) -> tuple[tuple[int, int], tuple[Skeleton, ...]]:
    def point_names(value: Any) -> dict[int, tuple[str, ...]]:
        is_by_class = isinstance(value, dict)
        table = _by_number(value) if is_by_class else dict.fromkeys(range(len(names)), value)
        return {number: _names(own) for number, own in table.items() if own}

    shape = _entry(entries, "kpt_shape", _keypoint_shape)
    named = _entry(entries, "kpt_names", point_names) if "kpt_names" in entries else {}
    numbered = Skeleton.numbered(shape[0])
    skeletons = (_skeleton(name, named.get(at, ()), numbered) for at, name in enumerate(names))
    return shape, tuple(skeletons)


def _skeleton(class_name: str, points: tuple[str, ...], numbered: Skeleton) -> Skeleton:
    """Training gives points that have no names their numbers, which say nothing."""
    count = len(numbered.names)
    if len(points) == len({*points}) == count and not all(map(str.isdigit, points)):
        return PERSON if points == PERSON.names else Skeleton(points)
    return PERSON if (class_name, count) == ("person", len(PERSON.names)) else numbered
