"""YOLO's `data.yaml`: the classes, their keypoints, and where the subsets lie."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from inkapp.formats.annotations import reading
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.subsets import TEST, TRAIN, VAL, subset_named
from inkapp.formats.yolo.rows import YOLO, KeypointShape
from inkapp.geometry import Skeleton
from inkapp.project.class_list import ClassList

DATA_FILE, YAML_SUFFIXES = "data.yaml", (".yaml", ".yml")

_NAMES_KEY = re.compile(rb"^(?:\xef\xbb\xbf)?names\s*:|[\"']names[\"']\s*:", re.MULTILINE)
_MAX_DEPTH, _MOST_KEYPOINTS = 100, 10_000
_REWRITTEN = ("names", "nc", "path", "download", "task", "kpt_shape", "kpt_names", "flip_idx")
"""The keys, beside those of subsets, that would not hold for an export."""
_SIDE = re.compile(r"left|right|(?<![a-z])[lr](?![a-z])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


@dataclass(frozen=True)
class DataFile:
    """What a data file says, or the little that a plain list of classes does.

    Attributes:
        paths: Each subset with one of its folders or lists of pictures, as the file spells it.
    """

    classes: ClassList
    keypoints: KeypointShape | None = None
    task: str = ""
    paths: Sequence[tuple[str, str]] = field(default_factory=list)


def is_data_file(path: Path) -> bool:
    return bool(_NAMES_KEY.search(reading.read_head(path)))


def read_data_file(path: Path) -> DataFile:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return DataFile(ClassList(reading.distinct(reading.read_names(path))))
    with reading.naming(path):
        document, others = _parse(reading.read_limited(path, 1))
        names = _names(document["names"])
        shape = _keypoint_shape(document["kpt_shape"]) if document.get("kpt_shape") else None
        skeletons = _skeletons(names, shape, document.get("kpt_names")) if shape else {}
        kept = {"others": others, "nc": "nc" in document}
        if shape:
            kept["dimensions"] = shape.dimensions
            kept["flip_idx"] = [*map(int, document.get("flip_idx") or ())]
            kept["keypoints"] = _point_names(skeletons)
        classes = ClassList(names, skeletons=skeletons, dataset_source={YOLO: kept})
        return DataFile(classes, shape, str(document.get("task", "")), _paths(document))


def keypoint_shape(classes: ClassList) -> KeypointShape:
    """All rows of a pose set have room for the most keypoints that any class has."""
    count = max((len(each.names) for each in classes.skeletons.values()), default=1)
    return KeypointShape(count, classes.dataset_source.get(YOLO, {}).get("dimensions", 3))


def data_file(classes: ClassList, subsets: Collection[str], *lines: str) -> bytes:
    """Trainers need the keys `train` and `val`, so `test` or an empty list stands in for `val`."""
    folders = {each: f"{IMAGES}/{each}" for each in subsets if each} or {TRAIN: IMAGES}
    kept = classes.dataset_source.get(YOLO, {})
    val = folders.get(VAL) or folders.get(TEST, "[]")
    text = [f"{TRAIN}: {folders.get(TRAIN, '[]')}\n", f"{VAL}: {val}\n"]
    text += [f"{TEST}: {folders[TEST]}\n"] if TEST in folders else []
    text += [f"nc: {len(classes)}\n"] if kept.get("nc") else []
    text.append("names:\n" if classes else "names: {}\n")
    text += (f"  {number}: {_quoted(name)}\n" for number, name in enumerate(classes))
    return "".join([*text, *(f"{line}\n" for line in lines), kept.get("others", "")]).encode()


def pose_lines(classes: ClassList) -> list[str]:
    """Without `flip_idx` ultralytics mirrors no picture, which is right if sides are not known."""
    shape, kept = keypoint_shape(classes), classes.dataset_source.get(YOLO, {})
    named = _point_names(classes.skeletons)
    is_as_it_came = kept.get("keypoints") == named and kept["flip_idx"]
    flips = kept["flip_idx"] if is_as_it_came else _mirrored(named[0]) if len(named) == 1 else []
    lines = [f"kpt_shape: {list(shape)}", *([f"flip_idx: {flips}"] if flips else [])]
    if named and named != [list(Skeleton.numbered(shape.points).names)]:
        lines.append("kpt_names:")
        for number, name in enumerate(classes):
            if skeleton := classes.skeletons.get(name):
                lines.append(f"  {number}: [{', '.join(map(_quoted, skeleton.names))}]")
    return lines


def _parse(data: bytes) -> tuple[dict[str, Any], str]:
    """Return the document, all of whose values are text, and the entries that are not used."""
    codes = np.frombuffer(data, np.uint8)
    steps = np.isin(codes, list(b"[{")).astype(int) - np.isin(codes, list(b"]}"))
    if steps.cumsum().max(initial=0) > _MAX_DEPTH:  # PyYAML would take seconds to give up.
        raise RecursionError
    try:
        root = yaml.compose(data, yaml.SafeLoader)
        if not isinstance(root, yaml.MappingNode):
            raise KeyError("names")
        # This loader makes only text, so classes named "no" or "1.10" stay as they are.
        document = dict(yaml.BaseLoader("").construct_document(root))
        root.flow_style = False
        root.value = [
            (key, value)
            for key, value in root.value
            if key.value not in _REWRITTEN and not subset_named(key.value)
        ]
        return document, yaml.serialize(root, allow_unicode=True) if root.value else ""
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _names(names: Any) -> tuple[str, ...]:
    if isinstance(names, dict):
        by_id = {int(number): name for number, name in names.items()}
        count = min(max(by_id, default=-1) + 1, reading.MOST_CLASSES)
        names = [by_id.get(number, str(number)) for number in range(count)]
    return reading.distinct(map(reading.class_name_of, _texts(names, "names")))


def _texts(value: Any, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise ValueError(f"its {key} are not a list of texts")
    return value


def _keypoint_shape(value: Any) -> KeypointShape:
    points, dimensions = map(int, value)
    if not (0 < points <= _MOST_KEYPOINTS and dimensions in (2, 3)):
        raise ValueError(f"its kpt_shape is not up to {_MOST_KEYPOINTS:,} points of 2 or 3 numbers")
    return KeypointShape(points, dimensions)


def _skeletons(names: Sequence[str], shape: KeypointShape, listed: Any) -> dict[str, Skeleton]:
    """`kpt_names` gives names by class id, or one list for all. A class that it omits has none."""
    if not listed:
        return dict.fromkeys(names, Skeleton.numbered(shape.points))
    skeletons = {}
    for number, name in enumerate(names):
        if own := listed.get(str(number), listed.get(name)) if isinstance(listed, dict) else listed:
            skeletons[name] = Skeleton(tuple(_texts(own, "kpt_names")[: shape.points]))
    return skeletons


def _paths(document: Mapping[str, Any]) -> list[tuple[str, str]]:
    top = document.get("path")
    start = f"{top}/" if top and isinstance(top, str) else ""
    return [
        (subset, start + path)
        for key, value in document.items()
        if (subset := subset_named(key))
        for path in _texts(value if isinstance(value, list) else [value], f"paths for {key}")
        if path not in ("", "null", "~")
    ]


def _point_names(skeletons: Mapping[str, Skeleton]) -> list[list[str]]:
    return [list(names) for names in sorted({each.names for each in skeletons.values()})]


def _mirrored(names: Sequence[str]) -> list[int]:
    """Pair each point with that of the other side. Empty unless the names tell all the pairs."""
    own = [name.casefold() for name in names]
    others = [_SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name) for name in own]
    return list(map(own.index, others)) if others != own and {*others} == {*own} else []


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
