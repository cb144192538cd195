"""Reads YOLO's boxes and polygons: a text file a picture, and a row an object."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.masks.folder import CLASSES, IMAGES
from inkapp.formats.names import fold, pair
from inkapp.geometry import Bounds, Box, Figure, Polygon
from inkapp.project.objects import PictureObject

LABELS, YAML_SUFFIXES = "labels", (".yaml", ".yml")
MEGABYTES = 64

_LISTS = (CLASSES, "obj.names", "classes.names", "_darknet.labels")
_ROW = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\d[\d.]*((?:[ \t]+-?[\d.][-+\d.eE]*){4,})", re.M)
_NAMES_KEY = re.compile(rb"^(?:\xef\xbb\xbf)?names\s*:|[\"']names[\"']\s*:", re.M)
_SAMPLED_FILES, _MAX_DEPTH = 200, 100
_MOST_OVERSHOOT = 1.0
"""Rows may reach this share of the picture beyond it. Any farther, and they are in pixels."""

Pairs = dict[Path, Path | None]


@dataclass(frozen=True)
class _Table:
    """The classes. In a set of poses, each box is followed by keypoints."""

    names: tuple[str, ...]
    has_keypoints: bool = False


def is_data_file(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES and bool(_NAMES_KEY.search(reading.read_head(path)))


def find(tree: Tree, texts: Sequence[Path], yamls: Sequence[Path]) -> Iterator[AnnotationSet]:
    """The label folders that share a list of classes, such as subsets, make one set."""
    data_files = {file.parent: file for file in reversed(yamls) if is_data_file(file)}
    sets: dict[Path, tuple[Path | None, Pairs, list[Path]]] = {}
    for images, labels in _folder_pairs(tree, texts):
        listed = _class_list(tree, images, labels, data_files)
        if images == labels and not listed:
            continue
        pairs, strays = pair(images, labels, ".txt")
        key = Path(*listed.parent.parts[: len(images.parts)]) if listed else images
        _, all_pairs, all_strays = sets.setdefault(key, (listed, {}, []))
        all_pairs |= pairs
        all_strays += (file for file in strays if _row_lengths(file))
    for folder, (listed, pairs, strays) in sets.items():
        files = [*filter(None, pairs.values()), *strays]
        lengths = [length for file in files[:_SAMPLED_FILES] for length in _row_lengths(file)]
        is_blank = not any(reading.read_head(file).strip() for file in files[:_SAMPLED_FILES])
        if lengths or (files and listed and (is_blank or _are_apart(pairs))):
            name = "yolo" if max(lengths, default=6) > 5 else "yolo-boxes"
            yield _set(name, folder, listed, pairs, strays)


def shape_of(values: Floats, frame: Bounds) -> Figure:
    """Read a centre and a size, or three or more vertices, all as shares of the frame."""
    points = reading.points_from(values.reshape(-1, 2) * frame[2:])
    if len(points) == 2:
        return Box.between(points[0] - points[1] / 2, points[0] + points[1] / 2)
    return Polygon(points)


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


def _set(
    name: str, folder: Path, listed: Path | None, pairs: Pairs, strays: Sequence[Path]
) -> AnnotationSet:
    try:
        table = _read_table(listed) if listed else _numbered(filter(None, pairs.values()))
    except InkappError as error:
        return reading.unreadable(name, listed or folder, error)
    readers: dict[Path, reading.Reader] = {
        picture: partial(_read, file, picture, table) if file else reading.no_labels
        for picture, file in pairs.items()
    }
    failures = {file: reading.missing(file) for file in strays}
    return reading.gathered(name, folder, table.names, readers, failures)


def _read_table(path: Path) -> _Table:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return _Table(reading.distinct(reading.read_names(path)))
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
        return _Table(reading.distinct(map(reading.class_name_of, names)), "kpt_shape" in document)


def _numbered(files: Iterable[Path]) -> _Table:
    """Without a list, classes are named by their ids. A bad file fails when it is read."""
    count = 0
    for file in files:
        with suppress(InkappError), reading.naming(file):
            ids = [int(float(row.split(maxsplit=1)[0])) for _, row in _rows(file)]
            count = max([count, *(each + 1 for each in ids if each < reading.MOST_CLASSES)])
    return _Table(tuple(map(str, range(count))))


def _rows(file: Path) -> Iterator[tuple[int, str]]:
    lines = reading.read_limited(file, MEGABYTES).decode("utf-8-sig").splitlines()
    rows = enumerate((line.partition("#")[0].strip() for line in lines), 1)
    return ((number, row) for number, row in rows if row)


def _read(file: Path, picture: Path, table: _Table) -> PictureLabels:
    def labels_in(frame: Bounds) -> PictureLabels:
        objects = reading.limited(_object(*row, frame, table) for row in _rows(file))
        return PictureLabels(frame, objects, losses=("keypoints",) * table.has_keypoints)

    with reading.naming(file):
        return upright_labels(labels_in, picture)


def _object(line: int, row: str, frame: Bounds, table: _Table) -> PictureObject:
    """A number that is left over after the pairs is a model's confidence."""
    words = row.split(maxsplit=2 * reading.MOST_VERTICES + 2)
    if len(words) > 2 * reading.MOST_VERTICES + 2:
        raise InkappError(f"line {line} has over {reading.MOST_VERTICES:,} vertices. Simplify it.")
    try:
        numbers = np.array(words[:5] if table.has_keypoints else words, float)
    except ValueError:
        numbers = np.zeros(0)
    if len(numbers) < 5:
        raise InkappError(
            f"line {line} is not a class id and four or more numbers. "
            "Correct it, with spaces between numbers and points in decimals."
        )
    if not (numbers[0].is_integer() and 0 <= numbers[0] < len(table.names)):
        raise InkappError(
            f"line {line} has the class {words[0]:.20}, but the classes end at "
            f"{len(table.names) - 1}. Correct it, or add to the list of classes."
        )
    stop = len(numbers) - 1 + len(numbers) % 2
    if not (np.abs(numbers[1:stop] - 0.5) <= 0.5 + _MOST_OVERSHOOT).all():
        raise InkappError(
            f"line {line} has coordinates far from 0 to 1. Divide them by the picture's size."
        )
    score = numbers[stop] if stop < len(numbers) else None
    name = table.names[int(numbers[0])]
    return reading.imported(name, shape_of(numbers[1:stop], frame), score=score)
