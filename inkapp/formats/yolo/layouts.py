"""Finds YOLO's sets: their pictures, label files and lists of classes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.text_labels import folder_pairs
from inkapp.formats.annotations.tree import VOC_BOXES, Tree
from inkapp.formats.dota import is_dota
from inkapp.formats.masks.legend import CLASS_NAMES, CLASSES
from inkapp.formats.names import add_pairs, pair
from inkapp.formats.subsets import subset_named
from inkapp.formats.yolo.data_file import DATA_FILE, YAML_SUFFIXES, is_data_file, read_data_file
from inkapp.formats.yolo.subsets import locate

_LISTS = (
    *(DATA_FILE, CLASSES, "obj.names", "classes.names", "_darknet.labels"),
    *("labels.txt", "label_list.txt", "predefined_classes.txt", "names.txt", CLASS_NAMES),
    *("class.txt", "class_list.txt", "classnames.txt"),
)
_ROW = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\d[\d.]*((?:[ \t]+-?[\d.][-+\d.eE]*){4,})", re.M)
_PLAIN_ROW = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+(?=.*\.)(?:[ \t]+(?:[01]?\.\d+|[01]\b)){4}")
_SAMPLED_FILES = 200


@dataclass
class Layout:
    """The files of one set: its list of classes, each picture's labels, and those left over."""

    folder: Path
    listed: Path | None
    pairs: dict[Path, Path | None] = field(default_factory=dict)
    strays: list[Path] = field(default_factory=list)

    @cached_property
    def sample(self) -> list[Path]:
        return [*filter(None, self.pairs.values()), *self.strays][:_SAMPLED_FILES]

    @property
    def is_yolo(self) -> bool:
        """Text files among pictures may be captions. Those in `labels` are labels even if bad."""
        are_apart = any(f and f.parent != picture.parent for picture, f in self.pairs.items())
        if not (self.listed or are_apart or self.strays):
            return any(_PLAIN_ROW.match(reading.read_head(file, 1024)) for file in self.sample)
        if any(map(_has_rows, self.sample)):
            return True
        is_blank = not any(reading.read_head(file).strip() for file in self.sample)
        return bool(self.sample and self.listed and (is_blank or are_apart))


def find_layouts(tree: Tree) -> list[Layout]:
    if not tree.file:
        return _layouts(tree, list(filter(is_data_file, tree.files(*YAML_SUFFIXES))))
    if not any(map(is_data_file, tree.files(*YAML_SUFFIXES))):
        return []
    return _layouts(Tree(tree.top), [tree.file]) or [Layout(tree.top, tree.file)]


def _layouts(tree: Tree, data_files: Sequence[Path]) -> list[Layout]:
    """The label folders that share a list of classes, such as subsets, make one set."""
    found = {key: files for key, files in folder_pairs(tree).items() if not is_dota(key[1], files)}
    lists = _Lists(tree, data_files)
    layouts: dict[Path, Layout] = {}
    # Of `labels` and `labels_old`, the plainer name counts.
    for (images, labels), files in sorted(found.items(), key=lambda each: len(each[0][1].name)):
        shared = lists.shared(images, labels)
        inner = {
            each: lists.within(each, images / each.relative_to(labels)) for each in _parents(files)
        }
        usual = shared or next(filter(None, inner.values()), None) or lists.borrowed(labels, found)
        if not usual and _is_made_from_voc(tree, labels):
            continue
        pairs, strays = pair(images, labels, ".txt")
        if not usual and images == labels:  # Nothing ties subfolders or lone files to these labels.
            pairs, strays = {key: each for key, each in pairs.items() if key.parent == images}, []
        _layout(layouts, usual, images).strays += filter(_has_rows, strays)
        for picture, file in pairs.items():
            own = inner.get(file.parent) if file and not shared else None
            add_pairs(_layout(layouts, own or usual, images).pairs, {picture: file})
    return [each for each in layouts.values() if each.is_yolo]


def _layout(layouts: dict[Path, Layout], listed: Path | None, images: Path) -> Layout:
    """Return the layout of a list of classes, or of pictures without one. Add it if it is new."""
    if (key := listed or images) not in layouts:
        folder = Path(os.path.commonpath([listed.parent, images])) if listed else images
        layouts[key] = Layout(folder, listed)
    return layouts[key]


class _Lists:
    """The lists of classes in a tree, and which labels each is for."""

    def __init__(self, tree: Tree, data_files: Sequence[Path]) -> None:
        self._tree, self._data_files = tree, data_files
        self._by_folder = {file.parent: file for file in reversed(data_files)}

    def shared(self, images: Path, labels: Path) -> Path | None:
        """Find the list for a whole folder of labels: near it, or a data file that points to it."""
        dataset = labels if images == labels else labels.parent
        near = (
            self.within(each, images) if each in (labels, images) else self._list_in(each)
            for each in (dataset, labels, images, dataset.parent)
        )
        darknets = (
            self._list_in(each / "cfg")
            for each in (dataset, *dataset.parents[:2])
            if each.is_relative_to(self._tree.top)
        )
        return next(filter(None, chain(near, self._pointing_to(images), darknets)), None)

    def within(self, folder: Path, pictures: Path) -> Path | None:
        """Among label files, `classes.txt` may be the labels of a picture of that name."""
        listed = self._list_in(folder)
        return None if listed and self._tree.picture(pictures, listed.stem) else listed

    def borrowed(self, labels: Path, pairs: Iterable[tuple[Path, Path]]) -> Path | None:
        """labelImg leaves its list in only the subset that it was run on."""
        place = _apart_from_subset(labels)
        others = (self.shared(*each) for each in pairs if _apart_from_subset(each[1]) == place)
        return next(filter(None, others), None)

    def _list_in(self, folder: Path) -> Path | None:
        named = self._by_folder.get(folder) or self._tree.entry(folder, *_LISTS)
        return named or self._sole_names_files.get(folder)

    @cached_property
    def _sole_names_files(self) -> dict[Path, Path]:
        files = self._tree.files(".names", ".labels")
        counts = Counter(file.parent for file in files)
        return {file.parent: file for file in files if counts[file.parent] == 1}

    def _pointing_to(self, images: Path) -> Iterator[Path]:
        for file in self._data_files:
            with suppress(InkappError):
                paths = locate(self._tree, file.parent, read_data_file(file).paths)
                if any(path.is_relative_to(images) for _, path in paths):
                    yield file


def _parents(files: Sequence[Path]) -> Iterable[Path]:
    return dict.fromkeys(file.parent for file in files)


def _apart_from_subset(folder: Path) -> list[str]:
    return [part for part in folder.parts if not subset_named(part)]


def _is_made_from_voc(tree: Tree, labels: Path) -> bool:
    """Darknet's script adds `labels` to a VOC set, whose XML alone has the classes' names."""
    boxes = tree.entry(labels.parent, VOC_BOXES)
    return bool(boxes) and any(file.parent == boxes for file in tree.files(".xml"))


def _has_rows(file: Path) -> bool:
    return bool(_ROW.search(reading.read_head(file, 1024)))
