"""DOTA: `labelTxt` beside `images`. A row is four corners in pixels, a class and a difficulty."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading, writing
from inkapp.formats.annotations.quadrilaterals import enclosing_corners, own_corners, quadrilateral
from inkapp.formats.annotations.review_file import Entry, Review, Reviews, entry_for, review_files
from inkapp.formats.annotations.text_labels import folder_pairs, read_rows
from inkapp.formats.annotations.tree import Tree, name_in_dataset
from inkapp.formats.exchange import AnnotationSet, LabelledPicture, PictureLabels
from inkapp.formats.masks.folder import IMAGES, classes_file
from inkapp.formats.masks.legend import CLASSES
from inkapp.formats.names import add_pairs, fold, pair
from inkapp.formats.subsets import subset_named
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Bounds, Keypoints, Shape
from inkapp.project.attributes import as_text, from_text
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject

DOTA, LABELS = "dota", "labelTxt"

_DIFFICULT = "difficult"
_HEADER = re.compile(r"(imagesource|gsd|acquisition dates?)\s*:", re.IGNORECASE)
_ROW = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:-?\d[\d.e+-]*[ \t]+){8}[^-\d.\s]", re.MULTILINE)
_SAMPLED_FILES = 20


class _Found(NamedTuple):
    """A set's folder, and its folders of pictures, each with its folder of labels."""

    folder: Path
    pairs: list[tuple[Path, Path]]


def is_dota(labels: Path, files: Sequence[Path]) -> bool:
    """Tell whether the text files of a folder of labels are DOTA's."""
    heads = [reading.read_head(file, 1024) for file in files[:_SAMPLED_FILES]]
    return fold(labels.name).startswith(fold(LABELS)) or any(map(_ROW.search, heads))


def _detect(tree: Tree) -> Iterator[_Found]:
    sets: dict[Path, list[tuple[Path, Path]]] = {}
    for (pictures, labels), files in folder_pairs(tree).items():
        if is_dota(labels, files):
            folder = labels if pictures == labels else labels.parent
            is_subset = folder != tree.top and subset_named(folder.name)
            sets.setdefault(folder.parent if is_subset else folder, []).append((pictures, labels))
    return map(_Found._make, sets.items())


def _open(tree: Tree, found: _Found) -> Iterator[AnnotationSet]:
    listed = tree.entry(found.folder, CLASSES)
    try:
        classes = reading.distinct(reading.read_names(listed)) if listed else ()
    except InkappError as error:
        yield reading.unreadable(DOTA, listed or found.folder, error)
        return
    names = {word: name for name, word in _words(classes).items()}
    read, used = partial(_read, found.folder, names, Reviews()), set[str]()
    readers: dict[Path, reading.Reader] = {}
    strays: dict[Path, reading.Reader] = {}
    files: dict[Path, Path | None] = {}
    for pictures, labels in sorted(found.pairs, key=lambda each: len(each[1].name)):
        pairs, left = pair(pictures, labels, ".txt")
        strays |= {file: reading.missing(file) for file in left if file != listed}
        add_pairs(files, pairs)
    for picture, file in files.items():
        readers[picture] = partial(read, picture, file) if file else reading.no_labels
        with suppress(InkappError):  # It fails again when its picture is read.
            used.update(each.class_name for each in (_parse(file, names)[1] if file else ()))
    every = ClassList(dict.fromkeys([*classes, *sorted(used)]), unlisted=used - {*classes})
    yield reading.gathered(DOTA, found.folder, every, readers, strays)


def _read(
    dataset: Path, names: Mapping[str, str], reviews: Reviews, picture: Path, file: Path
) -> PictureLabels:
    (header, objects), review = _parse(file, names), reviews.of(file) or Review()
    source = {DOTA: {"name": name_in_dataset(picture, dataset), "header": header}}
    labels_in = partial(PictureLabels, objects=objects, source=source)
    with reading.naming(file):
        return review.applied(reading.upright_labels(labels_in, picture))


def _parse(file: Path, names: Mapping[str, str]) -> tuple[list[str], tuple[PictureObject, ...]]:
    """Return a file's header lines and its objects."""
    with reading.naming(file):
        rows = list(read_rows(file))
        objects = reading.limited(_object(*row, names) for row in rows if not _HEADER.match(row[1]))
    return [row for _, row in rows if _HEADER.match(row)], objects


def _object(line: int, row: str, names: Mapping[str, str]) -> PictureObject:
    words = row.split()
    numbers, rest = words[:8], words[8:]
    if not rest:
        raise InkappError(f"line {line} is not eight coordinates and a class. Correct it.")
    level = rest.pop() if len(rest) > 1 and rest[-1].isdecimal() else "0"
    attributes = {_DIFFICULT: {"0": None, "1": True}.get(level, from_text(level))}
    name, shape = reading.class_name_of(" ".join(rest)), quadrilateral(reading.points_from(numbers))
    return reading.imported(names.get(name, name), shape, attributes, source={DOTA: numbers})


@lru_cache(maxsize=1)
def _words(classes: tuple[str, ...]) -> dict[str, str]:
    """Spell each class as one word of its own, since rows are split at spaces."""
    words: dict[str, str] = {name: name for name in classes if name.split() == [name]}
    taken = set(words)
    for name in (each for each in classes if each not in words):
        word = "-".join(name.split())
        while word in taken:
            word += "-"
        words[name] = word
        taken.add(word)
    return words


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    labels, words, written, losses = item.labels, _words(classes), [], list[str]()
    rows = list(labels.source.get(DOTA, {}).get("header", ()))
    for each in writing.single_objects(labels, classes):
        if (corners := own_corners(each.shape)) is None:
            losses.append("shapes other than as rotated boxes")
            corners = enclosing_corners(each.shape, labels.frame)
        if corners is None or not _meets(quadrilateral(corners), labels.frame):
            losses.append(writing.EMPTY_OBJECTS)
            continue
        numbers = each.source.get(DOTA, ())
        if not np.array_equal(np.array(numbers, float), corners.ravel()):
            numbers = [writing.decimal(value, 3) for value in corners.ravel().tolist()]
        attributes = dict(each.traits.attributes)
        level = as_text(attributes.pop(_DIFFICULT, 0)).replace("true", "1")
        rows.append(
            " ".join([*numbers, words[each.class_name], level if level.isdecimal() else "0"])
        )
        written.append(each.but(shape=quadrilateral(np.array(numbers, float).reshape(4, 2))))
        losses += writing.losses(
            (isinstance(each.shape, Keypoints), writing.KEYPOINTS),
            (attributes, Feature.ATTRIBUTES.value),
            (words[each.class_name] != each.class_name, "spaces in class names"),
            writing.line_breaks(Classes([each.class_name])),
        )
    name, text = _name(place, LABELS, ".txt"), "".join(f"{row}\n" for row in rows).encode()
    review = writing.review_of(labels, written)
    files = {_name(place, IMAGES, item.suffix): item.data, name: text}
    return Encoded(files, entry_for(name, text, review), tuple(losses))


def _meets(shape: Shape, frame: Bounds) -> bool:
    return not (shape.bounds & frame).is_empty


def _name(place: Place, folder: str, suffix: str) -> str:
    return f"{PurePosixPath(place.subset, folder, place.stem)}{suffix}"


def _index(reviews: Sequence[Entry], classes: Classes) -> dict[str, bytes]:
    return ({CLASSES: classes_file(classes)} if classes else {}) | review_files(reviews)


READER = reading.SetReader(_detect, _open)
WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES,),
    geometries=(),
    drops_crowds=True,
    name_in=partial(writing.name_from, DOTA),
)
