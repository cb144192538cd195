"""The COCO files of a dataset, each parsed once, and joined with its file of keypoints."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from inkapp.formats.annotations import reading
from inkapp.formats.coco import categories
from inkapp.formats.coco.document import (
    ANNOTATIONS,
    CATEGORIES,
    IMAGES,
    LISTS,
    SCORE,
    Entry,
    changes,
    id_key,
    last_id,
)
from inkapp.formats.coco.shapes import BBOX, KEYPOINTS
from inkapp.formats.review import UNREVIEWED
from inkapp.formats.subsets import subset_named

_KEY_DIGITS = 12
_LVIS_NAME = "coco_url"


@dataclass
class InstancesFile:
    """A file of instances, or of results, with its annotations sorted by picture.

    Attributes:
        listing: The file that names the pictures: this one, unless it holds results.
        images: By file name. A picture may be listed twice.
        records: By file name, the `source` of each object.
        used: The `categories.identity` of each category that an annotation has.
        keypoint_counts: By category id, the most keypoints that an annotation has.
        has_strays: Whether any annotation is of a picture that it does not list.
        apart: The document of the file of keypoints that was joined to it, if any.
    """

    path: Path
    listing: Path
    document: Entry
    images: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    records: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    used: set[tuple[str, str]] = field(default_factory=set)
    keypoint_counts: dict[str, int] = field(default_factory=dict)
    is_predicted: bool = False
    has_strays: bool = False
    apart: Entry = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, listing: Path, document: Entry) -> Self:
        made, used = cls(path, listing, document), set()
        entries, counts = defaultdict(list), made.keypoint_counts
        for entry in document[ANNOTATIONS]:
            entries[id_key(entry["image_id"])].append(entry)
            used.add(key := id_key(entry.get("category_id")))
            if isinstance(points := entry.get(KEYPOINTS), list) and len(points) >= 3:
                counts[key] = max(counts.get(key, 0), len(points) // 3)
        for image in document[IMAGES]:
            own = entries[id_key(image["id"])]
            name = image.get("file_name", image.get(_LVIS_NAME)) or image["file_name"]
            made.images[name].append(image)
            made.records[name] += [{"annotation": entry} for entry in own]
            if UNREVIEWED not in image and any(entry.get(SCORE) is not None for entry in own):
                made.is_predicted = True
        made.has_strays = bool(entries.keys() - {id_key(each["id"]) for each in document[IMAGES]})
        listed = map(categories.identity, document[CATEGORIES])
        made.used = {each for each in listed if each[0] in used}
        return made

    @property
    def subset(self) -> str:
        """The one that its name has, as in `instances_val2017` or `birds-train`."""
        stem = self.listing.stem
        named = {*map(subset_named, re.split(r"[\W_]+", stem))} - {""}
        return subset_named(stem) or (named.pop() if len(named) == 1 else "")

    def is_extended_by(self, other: "InstancesFile") -> bool:
        """Tell whether another file gives keypoints to this one's pictures and categories."""
        own = {*map(categories.identity, self.document[CATEGORIES])}
        return (
            not (self.apart or self.is_predicted or other.is_predicted)
            and any(each.get(KEYPOINTS) for each in other.document[CATEGORIES])
            and other.images.keys() <= self.images.keys()
            and other.listing.parent == self.listing.parent
            and other.subset == self.subset
            and other.used <= own
        )

    def join(self, other: "InstancesFile") -> None:
        """Give the objects their keypoints. What matches no object becomes one."""
        self.apart = other.document
        self.used |= other.used
        self.keypoint_counts |= other.keypoint_counts
        for name, records in other.records.items():
            free = {mark: each for each in self.records[name] for mark in _marks(each)}
            for record in records:
                twins = (free[mark] for mark in _marks(record) if mark in free)
                if twin := next((each for each in twins if "apart" not in each), None):
                    twin["apart"] = changes(twin["annotation"], record["annotation"])
                else:
                    self.records[name].append(record)

    def header(self, names: Mapping[str, str]) -> tuple[str, Entry]:
        """Return what it says beside its pictures, objects and classes, and a key for that."""
        document = self.document
        unnamed = (each for each in document[CATEGORIES] if id_key(each["id"]) not in names)
        header = {
            "fields": _other_fields(document),
            "apart": _other_fields(self.apart),
            "background": list(filter(categories.is_background, unnamed)),
            "last_ids": {key: last_id(each.get("id") for each in document[key]) for key in LISTS},
        }
        return sha256(json.dumps(header).encode()).hexdigest()[:_KEY_DIGITS], header


def has_instances(path: Path, document: Any) -> bool:
    """COCO's files of captions, panoptic segments and test pictures have none."""
    if not isinstance(document, dict) or not {*LISTS} <= document.keys():
        return False
    if not (entries := document[ANNOTATIONS]):
        return bool(document[CATEGORIES]) or "caption" not in path.name.lower()
    return "segments_info" not in entries[0] and not all(map(is_caption, entries))


def is_caption(entry: Entry) -> bool:
    return "caption" in entry and "category_id" not in entry


def joined(files: Sequence[InstancesFile]) -> list[InstancesFile]:
    """Join each file of keypoints to the file of instances that it extends, if there is one.

    Leave out a file such as `image_info_val.json`, which only lists what others label.
    """
    mains: list[InstancesFile] = []
    labelled = {
        (file.subset, name) for file in files if file.document[ANNOTATIONS] for name in file.images
    }
    for file in sorted(files, key=lambda file: "keypoint" in file.path.name.lower()):
        only_lists = not file.document[ANNOTATIONS] and "keypoint" not in file.path.name.lower()
        if (
            only_lists
            and file.images
            and all((file.subset, name) in labelled for name in file.images)
        ):
            continue
        with reading.naming(file.path):
            if main := next((each for each in mains if each.is_extended_by(file)), None):
                main.join(file)
            else:
                mains.append(file)
    return mains


def _marks(record: Entry) -> Iterator[tuple[str, ...]]:
    """Yield what tells an object in both files of a pair, the surest first."""
    entry = record["annotation"]
    category, key = id_key(entry.get("category_id")), id_key(entry.get("id"))
    box = str([*map(float, entry.get(BBOX) or ())])
    yield category, key, box
    if entry.get(BBOX):
        yield category, box
    if "id" in entry:
        yield category, key
    if "id" in entry and entry.get(BBOX):
        yield "any category", key, box  # It was given another class in only one of the files.


def _other_fields(document: Entry) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key not in LISTS}
