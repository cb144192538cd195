"""Reads the JSON of labelme and of X-AnyLabeling: one file a picture."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.labelme.shapes import ERASE, IGNORE, Entry, labels_of
from inkapp.formats.masks.folder import one_line
from inkapp.formats.pictures import open_page

CLASS_LIST = "labels.txt"
MEGABYTES = 128

_KEYS = re.compile(rb'"(imagePath|imageData)"\s*:|"shapes"\s*:\s*\[')
_OWN_WORDS = re.compile(rb'"(imagePath|imageData|shape_type)"')
_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg"}


def may_be_labelme(head: bytes) -> bool:
    return bool(_KEYS.search(head))


def _class_list(tree: Tree, folder: Path) -> Path | None:
    """Find the list of classes in or above a folder. The files below one list are one set."""
    above = (each for each in folder.parents if each.is_relative_to(tree.top))
    lists = (tree.entry(each, CLASS_LIST) for each in (folder, *above))
    return next(filter(None, lists), None)


def find(tree: Tree, files: Sequence[Path], others: Sequence[Path]) -> Iterator[AnnotationSet]:
    """`others` are JSON files of no known kind. One beside a picture may be damaged labels."""
    folders: dict[Path, list[Path]] = {}
    for file in files:
        folders.setdefault(file.parent, []).append(file)
    for file in others:
        if file.parent in folders and tree.picture(file.parent, file.stem):
            folders[file.parent].append(file)
    sets: dict[Path, _Gathering] = {}
    for folder, held in folders.items():
        listed = _class_list(tree, folder)
        gathering = sets.setdefault(listed.parent if listed else folder, _Gathering(tree, listed))
        bases = tree.picture_folders(folder)
        for file in held:
            gathering.add(file, bases)
    return (each.finish(folder) for folder, each in sets.items() if each.pictures or each.strays)


class _Gathering:
    """The files of one set, as they are met."""

    def __init__(self, tree: Tree, listed: Path | None) -> None:
        self.pictures: dict[Path, reading.Reader] = {}
        self.strays: dict[Path, reading.Reader] = {}
        self._tree, self._listed = tree, listed
        self._names: dict[str, None] = {}
        self._embedded: dict[Path, partial[bytes]] = {}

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
                self.strays[self._listed] = reading.failing(error)
        spelled = {one_line(name): name for name in self._names}
        names = dict.fromkeys(spelled.get(name, name) for name in listed) | self._names
        classes = tuple(name for name in names if name not in (IGNORE, ERASE))
        found = reading.gathered("labelme", folder, classes, self.pictures, self.strays)
        return replace(found, embedded=self._embedded)

    def _add(self, file: Path, document: Entry, bases: Sequence[Path]) -> None:
        names = [reading.class_name_of(shape["label"]) for shape in document["shapes"]]
        name = document.get("imagePath") or ""
        if picture := self._tree.pictured(file, name, bases):
            self._keep(picture, file, partial(_read, file, picture))
        elif document.get("imageData"):
            with open_page(file, data=b64decode(document["imageData"])) as image:
                kind = str(image.format)
            picture = file.with_suffix(_SUFFIXES.get(kind, f".{kind.lower()}"))
            self._embedded[picture] = partial(_embedded_picture, file)
            self._keep(picture, file, partial(_read, file, None))
        else:
            self._keep(None, file, reading.missing(file, name))
        self._names |= dict.fromkeys(names)

    def _keep(self, picture: Path | None, file: Path, reader: reading.Reader) -> None:
        if picture in self.pictures:
            error = InkappError(f"{file} is a second label file for {picture}. Remove one of them.")
            picture, reader = None, reading.failing(error)
        (self.pictures if picture else self.strays)[picture or file] = reader


def _load(file: Path) -> Any:
    return json.loads(reading.read_limited(file, MEGABYTES))


def _is_labelme(document: Any) -> bool:
    keys = document.keys() if isinstance(document, dict) else ()
    return "shapes" in keys and ("imagePath" in keys or "imageData" in keys)


def _embedded_picture(file: Path) -> bytes:
    with reading.naming(file):
        return b64decode(_load(file)["imageData"])


def _read(file: Path, picture: Path | None) -> PictureLabels:
    with reading.naming(file):
        document = _load(file)
        size = document.get("imageWidth"), document.get("imageHeight")
        data = None if picture else b64decode(document["imageData"])
        return upright_labels(partial(labels_of, file, document), picture or file, size, data)
