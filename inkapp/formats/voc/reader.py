"""Reads Pascal VOC: boxes, class masks and instance masks, in any combination."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.review_file import Review, Reviews
from inkapp.formats.annotations.tree import (
    VOC_CLASSES,
    VOC_INSTANCES,
    VOC_PICTURES,
    Tree,
)
from inkapp.formats.exchange import BACKGROUND, AnnotationSet, PictureLabels
from inkapp.formats.masks.folder import CLASSES
from inkapp.formats.masks.objects import objects_of, regions, review_of_mask, with_unmarked
from inkapp.formats.masks.png import VOC_COLOURS, read_colour_ids, read_ids
from inkapp.formats.names import fold, pair
from inkapp.formats.review import UNKNOWN_CONFIDENCE, among_predictions, scored
from inkapp.formats.voc.boxes import Boxes, is_voc, read_boxes
from inkapp.geometry import Bounds
from inkapp.project.objects import PictureObject

CLASS_LIST, _COLOUR_LIST = "class_names.txt", "labelmap.txt"
_CHALLENGE_CLASSES = (
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa"),
    *("train", "tvmonitor"),
)
_SAME_OBJECT_IOU = 0.5


@dataclass(frozen=True)
class _Table:
    """A set's classes. `colours` start with the background's, and are empty unless listed."""

    background: str
    classes: tuple[str, ...]
    colours: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True)
class _Files:
    """The label files of one picture."""

    boxes: Path | None
    classes: Path | None
    instances: Path | None


def _detect(tree: Tree) -> Iterable[tuple[Path, list[Path]]]:
    """Group the XML by dataset. Files far from any picture, as those of ink are, stay shut."""
    folders, datasets = defaultdict(list), defaultdict[Path, list[Path]](list)
    for file in tree.files(".xml"):
        folders[file.parent].append(file)
    for folder, held in folders.items():
        dataset, bases = _dataset_of(tree, folder), tree.picture_folders(folder)
        if dataset == folder and not (tree.file or any(map(tree.has_pictures, bases))):
            continue
        heads = {file: reading.read_head(file, 1024) for file in held}
        if any(map(is_voc, heads.values())):
            own = (file for file, head in heads.items() if is_voc(head) or b"<" not in head)
            datasets[dataset] += own
    for dataset in tree.mask_datasets():
        if tree.entry(dataset, VOC_PICTURES):
            datasets.setdefault(dataset, [])
    return datasets.items()


def _dataset_of(tree: Tree, folder: Path) -> Path:
    """Return the folder of the set that a folder of XML files belongs to."""
    inside = [each for each in (folder, *folder.parents) if each.is_relative_to(tree.top)]
    named = (each.parent for each in reversed(inside) if fold(each.name) == "annotations")
    return next((each for each in named if tree.entry(each, VOC_PICTURES)), tree.dataset_of(folder))


def _open(tree: Tree, found: tuple[Path, list[Path]]) -> Iterator[AnnotationSet]:
    """If one XML file is asked about, the set has only its picture."""
    (dataset, xml_files), whole = found, not tree.file
    boxes, names, strays, is_predicted = _survey(tree, dataset, xml_files)
    class_masks, instance_masks = (
        _masks(tree, dataset, kind, strays if whole else {})
        for kind in (VOC_CLASSES, VOC_INSTANCES)
    )
    listed = tree.entry(dataset, CLASS_LIST, _COLOUR_LIST, CLASSES)
    try:
        table = _read_table(listed, bool(class_masks)) if listed else _guess(names, class_masks)
    except InkappError as error:
        yield reading.unreadable("voc", listed or dataset, error)
        return
    read = partial(_read, table, Reviews(), is_predicted)
    readers: dict[Path, reading.Reader] = {}
    for picture in boxes | class_masks | instance_masks if whole else boxes:
        files = _Files(boxes.get(picture), class_masks.get(picture), instance_masks.get(picture))
        readers[picture] = partial(read, picture, files)
    classes = dict.fromkeys([*table.classes, *names])
    yield reading.gathered("voc", dataset, classes, readers, strays)


def _survey(
    tree: Tree, dataset: Path, xml_files: Sequence[Path]
) -> tuple[dict[Path, Path], list[str], dict[Path, reading.Reader], bool]:
    """Return each picture's XML, the classes, readers for strays, and if it is predicted."""
    boxes, names, strays, is_predicted = {}, set[str](), {}, False
    bases = {each: _picture_folders(tree, dataset, each) for each in {f.parent for f in xml_files}}
    for file in xml_files:
        name = ""
        try:
            found = read_boxes(file)
            name, failure = found.picture_name, reading.missing(file, found.picture_name)
            names.update(each.class_name for each in found.objects)
            is_predicted |= found.awaits_review and not found.unreviewed
        except InkappError as error:
            failure = reading.failing(error)
        picture = tree.pictured(file, name, bases[file.parent])
        if picture and picture not in boxes:
            boxes[picture] = file
        else:
            strays[file] = failure
    return boxes, sorted(names), strays, is_predicted


def _picture_folders(tree: Tree, dataset: Path, folder: Path) -> list[Path]:
    own = tree.entry(dataset, VOC_PICTURES)
    mirrored = [own.joinpath(*folder.relative_to(dataset).parts[1:])] if own else []
    return [*mirrored, *tree.picture_folders(folder)]


def _masks(
    tree: Tree, dataset: Path, kind: str, readers: dict[Path, reading.Reader]
) -> dict[Path, Path]:
    """Pair one kind of mask with the pictures, and add a reader for each that has none."""
    pictures, masks = tree.entry(dataset, VOC_PICTURES), tree.entry(dataset, f"{kind}PNG", kind)
    if not (pictures and masks):
        return {}
    pairs, strays = pair(pictures, masks, ".png")
    readers |= {file: reading.missing(file) for file in strays}
    return {picture: file for picture, file in pairs.items() if file}


def _read_table(path: Path, has_masks: bool) -> _Table:
    """CVAT's list has lines of `name:r,g,b::`. A list for boxes alone may lack the background."""
    names, colours = list(reading.read_names(path)), []
    if fold(path.name) == _COLOUR_LIST:
        rows = [line.rsplit(":", 3) for line in names if line[0] != "#" and ":" in line]
        rows.sort(key=lambda row: not reading.is_background(row[0]))
        with reading.naming(path):
            levels = (map(int, row[1].split(",")) for row in rows) if has_masks else ()
            colours = [(red, green, blue) for red, green, blue in levels]
        names = [row[0] for row in rows] or names
    if not (has_masks or reading.is_background(names[0])):
        names.insert(0, BACKGROUND)
    return _Table(names[0], reading.distinct(names[1:]), tuple(colours))


def _guess(box_classes: Sequence[str], masks: dict[Path, Path]) -> _Table:
    """The challenge's own sets list no classes. Those of any other masks are numbered."""
    if masks and box_classes and {*box_classes} <= {*_CHALLENGE_CLASSES}:
        return _Table(BACKGROUND, _CHALLENGE_CLASSES)
    highest = 0
    for mask in masks.values():
        with suppress(InkappError):
            highest = max(highest, int(read_ids(mask).max()))
    return _Table(BACKGROUND, tuple(map(str, range(1, min(highest, 254) + 1))))


def _read(
    table: _Table, reviews: Reviews, is_predicted: bool, picture: Path, files: _Files
) -> PictureLabels:
    boxes = read_boxes(files.boxes) if files.boxes else Boxes()
    review = _review(files, boxes, reviews)

    def marked(labels: PictureLabels) -> PictureLabels:
        labels = review.applied(labels) if review else labels
        labels = replace(labels, accepted=labels.accepted and not boxes.unreviewed)
        return among_predictions(labels) if is_predicted else labels

    is_partial = boxes.partial or bool(review and review.partial)
    if files.classes:
        labels = marked(_read_masks(files.classes, files.instances, table, boxes, is_partial))
        with reading.naming(files.classes):
            return upright_labels(lambda _: labels, picture, labels.frame[2:])
    losses = boxes.losses + ("instance masks without a class mask",) * bool(files.instances)
    unmarked = partial(PictureLabels, objects=boxes.objects, losses=losses, partial=is_partial)
    with reading.naming(files.boxes or picture):
        return upright_labels(lambda frame: marked(unmarked(frame)), picture, boxes.size)


def _review(files: _Files, boxes: Boxes, reviews: Reviews) -> Review | None:
    """Look further only if the XML does not say which objects are unreviewed."""
    if boxes.unreviewed:
        return None
    listed = reviews.of(files.boxes) if files.boxes else None
    return listed or (review_of_mask(files.classes, reviews) if files.classes else None)


def _read_masks(
    classes: Path, instances: Path | None, table: _Table, boxes: Boxes, is_partial: bool
) -> PictureLabels:
    ids = read_colour_ids(classes, table.colours) if table.colours else read_ids(classes)
    numbers = _read_instances(instances, bool(table.colours)) if instances else 0 * ids
    with reading.naming(classes):
        if ids.max() > len(table.classes):
            raise InkappError(f"its id {ids.max()} has no class. List them all in {CLASS_LIST}.")
        if numbers.shape != ids.shape:
            raise InkappError(f"{instances} has another size. Make them both again.")
        objects = _objects(ids, numbers, boxes, table.classes)
    is_named = not reading.is_background(table.background)
    losses = boxes.losses + (f"the name of class 0, {table.background!r}",) * is_named
    return replace(with_unmarked(ids, objects, partial=is_partial), losses=losses)


def _read_instances(path: Path, may_be_coloured: bool) -> Ints:
    return read_colour_ids(path, VOC_COLOURS[:-1]) if may_be_coloured else read_ids(path)


def _objects(
    ids: Ints, instances: Ints, boxes: Boxes, classes: Sequence[str]
) -> tuple[PictureObject, ...]:
    """A mask takes the place, attributes and state of its box. Other boxes stay boxes."""
    numbers: list[int] = []

    def masks() -> Iterator[PictureObject]:
        frame = Bounds(0, 0, ids.shape[1], ids.shape[0])
        for number, instance in regions(np.where(ids > 0, instances, 0)):
            for class_id, part in regions(ids[instance.bounds.within(frame)] * instance.pixels):
                numbers.append(number)
                yield reading.imported(classes[class_id - 1], part.moved(*instance.bounds[:2]))
        yield from objects_of(np.where(instances > 0, 0, ids), classes)

    objects, free = list(boxes.objects), dict(enumerate(boxes.objects, 1))
    unboxed_score = UNKNOWN_CONFIDENCE if boxes.awaits_review else None
    for each, number in zip(reading.limited(masks()), chain(numbers, repeat(0)), strict=False):
        if place := _box_of(each, number, free):
            objects[place - 1] = replace(free.pop(place), shape=each.shape)
        else:
            objects.append(scored(each, unboxed_score))
    return tuple(objects)


def _box_of(each: PictureObject, number: int, boxes: dict[int, PictureObject]) -> int | None:
    """Instance n should be the nth box. Where it is not, take the one that it overlaps most."""
    bounds = each.shape.bounds
    alike = {n: _pixels_of(box) for n, box in boxes.items() if box.class_name == each.class_name}
    if number in alike and alike[number] & bounds == bounds:
        return number
    ious = {n: box.iou(bounds) for n, box in alike.items()}
    best = max(ious, key=ious.__getitem__, default=None)
    return best if best and ious[best] > _SAME_OBJECT_IOU else None


def _pixels_of(box: PictureObject) -> Bounds:
    """A figure's own bounds also take in the pixels that its right and bottom edges touch."""
    left, top, right, bottom = box.shape.bounds
    return Bounds(left, top, right - 1, bottom - 1)


READER = reading.SetReader(_detect, _open)
