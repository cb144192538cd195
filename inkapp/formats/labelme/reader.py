"""Reads the JSON of labelme and of X-AnyLabeling: one file a picture."""

import json
import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.tree import Tree, name_in_dataset
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.labelme.shapes import (
    CHECKED,
    ERASE,
    IGNORE,
    LABELME,
    SCORE,
    SKELETONS,
    Entry,
    is_x_anylabeling,
    label_of,
    labels_of,
    poses,
)
from inkapp.formats.masks.folder import one_line
from inkapp.formats.pictures import open_page
from inkapp.formats.review import UNREVIEWED, among_predictions
from inkapp.geometry import Skeleton
from inkapp.project.class_list import ClassList

CLASS_LIST = "labels.txt"
MEGABYTES = 128

_KEYS = re.compile(rb'"(imagePath|imageData)"\s*:|"shapes"\s*:\s*\[')
_OWN_WORDS = re.compile(rb'"(imagePath|imageData|shape_type)"')
_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg"}


def _detect(tree: Tree) -> Iterable[list[Path]]:
    """Group the files by set. Any other JSON beside them and a picture may be damaged labels."""
    files = tree.take(".json", lambda file: bool(_KEYS.search(reading.read_head(file))))
    folders = dict.fromkeys(file.parent for file in files)
    files += (
        file
        for file in tree.files(".json")
        if file.parent in folders and tree.picture(file.parent, file.stem)
    )
    homes = {folder: _home(tree, folder) for folder in folders}
    sets = defaultdict(list)
    for file in files:
        sets[homes[file.parent]].append(file)
    return sets.values()


def _open(tree: Tree, files: list[Path]) -> Iterator[AnnotationSet]:
    gathering = _Gathering(tree, _class_list(tree, files[0].parent))
    bases = cache(tree.picture_folders)
    for file in files:
        gathering.add(file, bases(file.parent))
    yield gathering.finish(_home(tree, files[0].parent))


def _home(tree: Tree, folder: Path) -> Path:
    return listed.parent if (listed := _class_list(tree, folder)) else folder


def _class_list(tree: Tree, folder: Path) -> Path | None:
    """Find the list of classes in or above a folder. The files below one list are one set."""
    above = (each for each in folder.parents if each.is_relative_to(tree.top))
    lists = (tree.entry(each, CLASS_LIST) for each in (folder, *above))
    return next(filter(None, lists), None)


class _Gathering:
    """The files of one set, as they are met."""

    def __init__(self, tree: Tree, listed: Path | None) -> None:
        self._pictures: dict[Path, reading.Reader] = {}
        self._strays: dict[Path, reading.Reader] = {}
        self._tree, self._listed = tree, listed
        self._names: dict[str, None] = {}
        self._embedded: dict[Path, partial[bytes]] = {}
        self._stated: dict[str, Skeleton] = {}
        self._poses: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        self._is_predicted = self._is_x_anylabeling = False

    def add(self, file: Path, bases: Sequence[Path]) -> None:
        try:
            with reading.naming(file):
                document = _load(file)
                if _is_labelme(document):
                    self._add(file, document, bases)
        except InkappError as error:
            picture = self._tree.pictured(file, "", bases)
            if picture or _OWN_WORDS.search(reading.read_head(file)):
                self._keep(picture, file, reading.failing(error))

    def finish(self, folder: Path) -> AnnotationSet:
        listed: tuple[str, ...] = ()
        if self._listed:
            try:
                listed = reading.read_names(self._listed)
            except InkappError as error:
                self._strays[self._listed] = reading.failing(error)
        spelled = {one_line(name): name for name in self._names}
        names = dict.fromkeys(spelled.get(name, name) for name in listed) | self._names
        points = {name for each in self._skeletons.values() for name in each.names}
        others = {IGNORE, ERASE, *points.difference(self._names)}
        classes = ClassList(
            (name for name in names if name not in others),
            skeletons=self._skeletons,
            unlisted=names.keys() - {spelled.get(name, name) for name in listed},
        )
        format_name = "x-anylabeling" if self._is_x_anylabeling else "labelme"
        found = reading.gathered(format_name, folder, classes, self._pictures, self._strays)
        return replace(found, embedded=self._embedded)

    @cached_property
    def _skeletons(self) -> dict[str, Skeleton]:
        """Unless a file states their order, a class's points are in that of its fullest pose."""
        skeletons = {}
        for name, orders in self._poses.items():
            stated = self._stated.get(name, Skeleton(()))
            fullest_first = sorted(orders, key=len, reverse=True)
            names = dict.fromkeys(chain(stated.names, *fullest_first))
            skeletons[name] = replace(stated, names=tuple(names))
        return skeletons

    def _classes_in(self, document: Entry) -> list[str]:
        """List the labels that name classes, and note those that name keypoints."""
        labels = dict(enumerate(map(label_of, document["shapes"])))
        for body, points in poses(document["shapes"]):
            self._poses[labels[body[0]]][tuple(map(labels.pop, points))] = None
        for name, fields in (document.get(SKELETONS) or {}).items():
            self._stated.setdefault(name, Skeleton.decode(fields))
        return list(labels.values())

    def _add(self, file: Path, document: Entry, bases: Sequence[Path]) -> None:
        names = self._classes_in(document)
        self._is_x_anylabeling |= is_x_anylabeling(document)
        name = document.get("imagePath") or ""
        if picture := self._tree.pictured(file, name, bases):
            self._keep(picture, file, partial(self._read, file, picture))
        elif document.get("imageData"):
            with open_page(file, data=b64decode(document["imageData"])) as image:
                kind = str(image.format)
            picture = file.with_suffix(_SUFFIXES.get(kind, f".{kind.lower()}"))
            self._embedded[picture] = partial(_embedded_picture, file)
            self._keep(picture, file, partial(self._read, file, None))
        else:
            self._keep(None, file, reading.missing(file, name))
        self._names |= dict.fromkeys(names)
        if UNREVIEWED not in document and document.get(CHECKED) is not True:
            self._is_predicted |= any(shape.get(SCORE) is not None for shape in document["shapes"])

    def _read(self, file: Path, picture: Path | None) -> PictureLabels:
        with reading.naming(file):
            document = _load(file)
            size = document.get("imageWidth"), document.get("imageHeight")
            data = None if picture else b64decode(document["imageData"])
            labels_in = partial(labels_of, file, document, self._skeletons)
            labels = upright_labels(labels_in, picture or file, size, data)
        name = name_in_dataset(picture or file, self._tree.top)
        labels = replace(labels, source={LABELME: {**labels.source[LABELME], "name": name}})
        in_doubt = self._is_predicted and document.get(CHECKED) is not True
        return among_predictions(labels) if in_doubt else labels

    def _keep(self, picture: Path | None, file: Path, reader: reading.Reader) -> None:
        if picture in self._pictures:
            error = InkappError(f"{file} is a second label file for {picture}. Remove one of them.")
            picture, reader = None, reading.failing(error)
        (self._pictures if picture else self._strays)[picture or file] = reader


def _load(file: Path) -> Any:
    return json.loads(reading.read_limited(file, MEGABYTES))


def _is_labelme(document: Any) -> bool:
    keys = document.keys() if isinstance(document, dict) else ()
    return "shapes" in keys and ("imagePath" in keys or "imageData" in keys)


def _embedded_picture(file: Path) -> bytes:
    with reading.naming(file):
        return b64decode(_load(file)["imageData"])


READER = reading.SetReader(_detect, _open)
