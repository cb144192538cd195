"""Reads YOLO's boxes and polygons: a text file a picture, and a row an object."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import yaml

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.review_file import Reviews
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.masks.folder import CLASSES, IMAGES
from inkapp.formats.names import fold, pair
from inkapp.formats.yolo.rows import Rows, read_rows

LABELS, YAML_SUFFIXES = "labels", (".yaml", ".yml")

_LISTS = (CLASSES, "obj.names", "classes.names", "_darknet.labels")
_ROW = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\d[\d.]*((?:[ \t]+-?[\d.][-+\d.eE]*){4,})", re.M)
_NAMES_KEY = re.compile(rb"^(?:\xef\xbb\xbf)?names\s*:|[\"']names[\"']\s*:", re.M)
_SAMPLED_FILES, _MAX_DEPTH = 200, 100

Pairs = dict[Path, Path | None]


@dataclass
class _Layout:
    """The files of one set: its list of classes, each picture's labels, and those left over."""

    folder: Path
    listed: Path | None
    pairs: Pairs = field(default_factory=dict)
    strays: list[Path] = field(default_factory=list)

    @cached_property
    def sample(self) -> list[Path]:
        return [*filter(None, self.pairs.values()), *self.strays][:_SAMPLED_FILES]

    @cached_property
    def row_lengths(self) -> list[int]:
        return [length for file in self.sample for length in _row_lengths(file)]

    @property
    def is_yolo(self) -> bool:
        if self.row_lengths or not (self.sample and self.listed):
            return bool(self.row_lengths)
        is_blank = not any(reading.read_head(file).strip() for file in self.sample)
        return is_blank or _are_apart(self.pairs)


def _detect(tree: Tree) -> list[_Layout]:
    """The paths in a data file are not followed, as they are mostly those of another machine."""
    data_files = list(filter(_is_data_file, tree.files(*YAML_SUFFIXES)))
    if not tree.file:
        return _layouts(tree, data_files)
    if not data_files:
        return []
    return _layouts(Tree(tree.top), data_files) or [_Layout(tree.top, tree.file)]


def _layouts(tree: Tree, data_files: Sequence[Path]) -> list[_Layout]:
    """The label folders that share a list of classes, such as subsets, make one set."""
    by_folder = {file.parent: file for file in reversed(data_files)}
    layouts: dict[Path, _Layout] = {}
    for images, labels in _folder_pairs(tree, tree.files(".txt")):
        listed = _class_list(tree, images, labels, by_folder)
        if images == labels and not listed:
            continue
        pairs, strays = pair(images, labels, ".txt")
        folder = Path(*listed.parent.parts[: len(images.parts)]) if listed else images
        layout = layouts.setdefault(folder, _Layout(folder, listed))
        layout.pairs |= pairs
        layout.strays += (file for file in strays if _row_lengths(file))
    return [each for each in layouts.values() if each.is_yolo]


def _is_data_file(path: Path) -> bool:
    return bool(_NAMES_KEY.search(reading.read_head(path)))


def _folder_pairs(tree: Tree, texts: Sequence[Path]) -> Iterable[tuple[Path, Path]]:
    """Find `labels` beside `images`, or else text files among the pictures themselves."""
    found: dict[tuple[Path, Path], None] = {}
    for file in {file.parent: file for file in reversed(texts)}.values():
        inside = (each for each in file.parents if each.is_relative_to(tree.top))
        named = [each for each in inside if fold(each.name) == LABELS]
        beside = [(tree.entry(each.parent, IMAGES), each) for each in reversed(named)]
        both = ((images, labels) for images, labels in beside if images)
        found[next(both, (file.parent, file.parent))] = None
    together = {labels for images, labels in found if images == labels}
    pictured = {f.parent for f in texts if f.parent in together and tree.picture(f.parent, f.stem)}
    return [each for each in reversed(found) if each[0] != each[1] or each[0] in pictured]


def _class_list(
    tree: Tree, images: Path, labels: Path, data_files: dict[Path, Path]
) -> Path | None:
    dataset = labels if images == labels else labels.parent
    for folder in (dataset, labels, dataset.parent):
        listed = data_files.get(folder) or tree.entry(folder, "data.yaml", *_LISTS)
        if listed and not tree.picture(images, listed.stem if folder == labels else ""):
            return listed
    return None


def _are_apart(pairs: Pairs) -> bool:
    """Text files among pictures may be captions, but those in `labels` are labels even if bad."""
    return any(file and file.parent != picture.parent for picture, file in pairs.items())


def _row_lengths(file: Path) -> list[int]:
    return [len(numbers.split()) for numbers in _ROW.findall(reading.read_head(file, 1024))]


def _open(_: Tree, layout: _Layout) -> Iterator[AnnotationSet]:
    name = "yolo" if max(layout.row_lengths, default=6) > 5 else "yolo-boxes"
    files, listed = list(filter(None, layout.pairs.values())), layout.listed
    try:
        if not layout.sample:
            raise InkappError(
                f"{listed} has no folders of images and labels beside it. Move it to them."
            )
        names, keypoint_values = _read_table(listed) if listed else (_numbered(files), 0)
    except InkappError as error:
        yield reading.unreadable(name, listed or layout.folder, error)
        return
    read = partial(_read, Rows(files, names, keypoint_values), Reviews())
    readers: dict[Path, reading.Reader] = {
        picture: partial(read, file, picture) if file else reading.no_labels
        for picture, file in layout.pairs.items()
    }
    failures = {file: reading.missing(file) for file in layout.strays}
    yield reading.gathered(name, layout.folder, names, readers, failures)


def _read_table(path: Path) -> tuple[tuple[str, ...], int]:
    """Return the classes, and how many numbers of a row are keypoints."""
    if path.suffix.lower() not in YAML_SUFFIXES:
        return reading.distinct(reading.read_names(path)), 0
    with reading.naming(path):
        data = reading.read_limited(path, 1)
        codes = np.frombuffer(data, np.uint8)
        steps = np.isin(codes, list(b"[{")).astype(int) - np.isin(codes, list(b"]}"))
        if steps.cumsum().max(initial=0) > _MAX_DEPTH:  # PyYAML would take seconds to give up.
            raise RecursionError
        try:
            # This loader makes only text, so classes named "no" or "1.10" stay as they are.
            document = yaml.load(data, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise ValueError(error) from error
        names = dict(document or {})["names"]
        if isinstance(names, dict):
            by_id = {int(number): name for number, name in names.items()}
            count = min(max(by_id, default=-1) + 1, reading.MOST_CLASSES)
            names = [by_id.get(number, str(number)) for number in range(count)]
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValueError("its names are not a list of texts")
        keypoint_values = math.prod(map(int, document.get("kpt_shape") or [0]))
        return reading.distinct(map(reading.class_name_of, names)), keypoint_values


def _numbered(files: Iterable[Path]) -> tuple[str, ...]:
    """Without a list, classes are named by their ids. A bad file fails when it is read."""
    count = 0
    for file in files:
        with suppress(InkappError), reading.naming(file):
            ids = [int(float(row.split(maxsplit=1)[0])) for _, row in read_rows(file)]
            count = max([count, *(each + 1 for each in ids if each < reading.MOST_CLASSES)])
    return tuple(map(str, range(count)))


def _read(rows: Rows, reviews: Reviews, file: Path, picture: Path) -> PictureLabels:
    review = reviews.of(file)
    with reading.naming(file):
        labels = upright_labels(partial(rows.labels, file), picture)
    return review.applied(labels) if review else labels


READER = reading.SetReader(_detect, _open)
