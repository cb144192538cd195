"""Writes each subset's `instances_<subset>.json` and `person_keypoints_<subset>.json`.

An entry keeps the id that it came with, unless an earlier one of its file has that. New ids are
above all that any imported file had, so none takes the place of something that was deleted.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple

from inkapp.formats.coco import categories, label_studio
from inkapp.formats.coco.document import (
    ANNOTATIONS,
    CATEGORIES,
    COCO,
    IMAGES,
    Entry,
    id_key,
    last_id,
)
from inkapp.formats.review import UNREVIEWED
from inkapp.formats.writer import Classes

_NO_SUBSET = "default"
"""CVAT's word. Datumaro finds only files that name a subset."""
_LICENCES, _LICENCE = "licenses", "license"
_INFO = {"info": {"description": "Exported by inkapp"}}


class Annotation(NamedTuple):
    """An object's entry for the file of instances, and any for that of keypoints."""

    class_name: str
    entry: Entry
    posed: Entry | None


class Record(NamedTuple):
    """The entries of one picture, with the ids that they came with. `file` is where from."""

    subset: str
    file: str | None
    image: Entry
    annotations: Sequence[Annotation]


def index(records: Sequence[Record], classes: Classes) -> dict[str, bytes]:
    subsets = defaultdict(list)
    for record in records:
        subsets[record.subset or _NO_SUBSET].append(record)
    dataset = _Dataset(records, classes)
    return {
        f"annotations/{kind}_{subset}.json": _serialise(document)
        for subset, own in (subsets or {_NO_SUBSET: []}).items()
        for kind, document in dataset.documents(own)
    }


def _serialise(document: Entry) -> bytes:
    """Write ASCII, since pycocotools opens the file in the system's own encoding.

    The annotations come last and singly, so that their text is in memory only once.
    """
    encode = json.JSONEncoder(separators=(",", ":"), default=array.tolist).encode
    others = {key: value for key, value in document.items() if key != ANNOTATIONS}
    file = BytesIO()
    file.write(encode(others | {ANNOTATIONS: []}).removesuffix("]}").encode())
    for index, annotation in enumerate(document[ANNOTATIONS]):
        file.write(b"," * bool(index) + encode(annotation).encode())
    file.write(b"]}")
    return file.getvalue()


class _Dataset:
    """What the files of an export share: the categories, and the ids that are still free."""

    def __init__(self, records: Sequence[Record], classes: Classes) -> None:
        self._headers: Mapping[str, Entry] = classes.dataset_source.get(COCO, {})
        entries = (each.entry for record in records for each in record.annotations)
        self._new_images = self._free(IMAGES, (record.image["id"] for record in records))
        self._new_annotations = self._free(ANNOTATIONS, (entry["id"] for entry in entries))
        given = [categories.source_of(classes, n).get("category", {}).get("id") for n in classes]
        if any(each is not None for each in given):  # Or else every id is the class's place.
            fixed = {name: n for n, name in enumerate(classes, 1) if name in classes.fixed}
            spared = (None if each in fixed.values() else each for each in given)
            given = [*map(fixed.get, classes, spared)]
        numbers = _distinct(given, self._free(CATEGORIES, given))
        pairs = zip(classes, numbers, strict=True)
        self._numbers = {name: number for name, number in pairs if name not in classes.vacant}
        self._categories = [categories.category(classes, *pair) for pair in self._numbers.items()]

    def documents(self, records: Sequence[Record]) -> Iterator[tuple[str, Entry]]:
        """Yield the document of a subset's instances, and that of any keypoints."""
        keys = dict.fromkeys(record.file or "" for record in records)
        headers = {key: self._headers[key] for key in keys if key in self._headers}
        licences = _Licences(headers)
        ids = _distinct([record.image["id"] for record in records], self._new_images)
        pairs = list(zip(records, ids, strict=True))
        images = [{**each.image, "id": key, **licences.field(each)} for each, key in pairs]
        instances, posed = self._annotations(pairs)
        backgrounds = [each for header in headers.values() for each in header["background"]]
        is_free = "0" not in map(id_key, self._numbers.values())
        listed = [*backgrounds[:is_free], *(entry for entry, _ in self._categories)]
        fields = _fields(header["fields"] for header in headers.values()) | licences.added
        if label_studio.is_its_file(fields):  # There, an empty picture would read as not labelled.
            for record, image in zip(records, images, strict=True):
                if not record.annotations:
                    image.setdefault(UNREVIEWED, False)
        yield "instances", fields | {CATEGORIES: listed, IMAGES: images, ANNOTATIONS: instances}
        if listed := [entry for _, entry in self._categories if entry]:
            fields = _fields(h["apart"] or h["fields"] for h in headers.values()) | licences.added
            lists = {CATEGORIES: listed, IMAGES: images, ANNOTATIONS: posed}
            yield "person_keypoints", fields | lists

    def _annotations(
        self, pictures: Iterable[tuple[Record, Any]]
    ) -> tuple[list[Entry], list[Entry]]:
        objects = [(each, image) for record, image in pictures for each in record.annotations]
        ids = _distinct([each.entry["id"] for each, _ in objects], self._new_annotations)
        instances: list[Entry] = []
        posed: list[Entry] = []
        for (each, image), key in zip(objects, ids, strict=True):
            own = {"id": key, "image_id": image, "category_id": self._numbers[each.class_name]}
            instances.append({**each.entry, **own})
            if each.posed:
                posed.append({**each.posed, **own})
        return instances, posed

    def _free(self, kind: str, given: Iterable[Any]) -> Iterator[int]:
        """Count from 1 at least: to pycocotools, a match with annotation 0 is no match."""
        earlier = (header["last_ids"][kind] for header in self._headers.values())
        return count(max([last_id(given), *earlier]) + 1)


class _Licences:
    """The licences of the files that a subset's pictures came from, as one list."""

    def __init__(self, headers: Mapping[str, Entry]) -> None:
        lists = {key: _licences_in(header["fields"]) for key, header in headers.items()}
        distinct = {
            json.dumps(each, sort_keys=True): each for own in lists.values() for each in own
        }
        given = [each.get("id") for each in distinct.values()]
        ids = dict(zip(distinct, _distinct(given, count(last_id(given) + 1)), strict=True))
        self._ids = {
            (key, id_key(each.get("id"))): ids[json.dumps(each, sort_keys=True)]
            for key, own in lists.items()
            for each in own
        }
        united = [{**each, "id": ids[text]} for text, each in distinct.items()]
        self.added = {_LICENCES: united} if united and len(lists) > 1 else {}

    def field(self, record: Record) -> Entry:
        """Return the picture's licence under its id in the list, if that is a new list."""
        key = record.file or "", id_key(record.image.get(_LICENCE))
        return {_LICENCE: self._ids[key]} if self.added and key in self._ids else {}


def _licences_in(fields: Entry) -> list[Entry]:
    listed = fields.get(_LICENCES)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _fields(given: Iterable[Entry]) -> dict[str, Any]:
    """Where files disagree, the first wins. pycocotools needs `info` to score results."""
    files = [*given] or [{_LICENCES: []}]
    return _INFO | {key: value for fields in reversed(files) for key, value in fields.items()}


def _distinct(given: Iterable[Any], free: Iterator[int]) -> list[Any]:
    """Replace the ids that are missing or repeated."""
    ids: dict[str, Any] = {}
    for each in given:
        number = next(free) if each is None or id_key(each) in ids else each
        ids[id_key(number)] = number
    return list(ids.values())
