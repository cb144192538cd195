"""Reads Pascal VOC: boxes, class masks and instance masks, in any combination."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    PICTURE_FOLDERS,
    VOC_CLASSES,
    VOC_INSTANCES,
    VOC_PICTURES,
    Tree,
    is_voc_masks,
    name_in_dataset,
)
from inkapp.formats.exchange import BACKGROUND, AnnotationSet, PictureLabels
from inkapp.formats.files import find_files
from inkapp.formats.masks.decoding import Decoder, read_instances
from inkapp.formats.masks.legend import (
    CLASS_NAMES,
    LABEL_MAP,
    LEGENDS,
    Legend,
    is_background,
    read_legend,
)
from inkapp.formats.masks.naming import pair_masks
from inkapp.formats.masks.objects import objects_of, regions, review_of_mask, with_unmarked
from inkapp.formats.names import fold
from inkapp.formats.pictures import is_picture
from inkapp.formats.review import UNKNOWN_CONFIDENCE, among_predictions, scored
from inkapp.formats.voc.boxes import VOC, Boxes, is_voc, read_boxes
from inkapp.formats.voc.image_sets import read_subsets, subset_of
from inkapp.geometry import Bounds
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject

_CHALLENGE_CLASSES = (
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa"),
    *("train", "tvmonitor"),
)
_SAME_OBJECT_IOU = 0.5

_INSTANCE = "voc instance"
"""The source of a mask that has no box: its number, which tells it from a region."""


@dataclass(frozen=True)
class _Set:
    """What is known of a whole set.

    Attributes:
        classes: Those of its masks from id 1, or those that it lists if it has no masks.
        subsets: As `read_subsets` gives them.
    """

    folder: Path
    decoder: Decoder
    classes: tuple[str, ...]
    subsets: Mapping[str, str]
    counts_from_0: bool
    is_predicted: bool
    reviews: Reviews = field(default_factory=Reviews)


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
    for home in filter(is_voc_masks, tree.mask_homes()):
        datasets.setdefault(home.parent, [])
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
    listed = tree.entry(dataset, *LEGENDS)
    try:
        legend = read_legend(listed) if listed else _challenge(dataset, names, class_masks)
        decoder = Decoder(list(class_masks.values()), legend)
        table = decoder.classes if class_masks else legend.names if legend else (BACKGROUND,)
        subsets = read_subsets(tree, dataset)
    except InkappError as error:
        yield reading.unreadable("voc", listed or dataset, error)
        return
    # A list for boxes alone may lack the background.
    table = table[bool(class_masks) or is_background(table[0]) :]
    own = reading.distinct(map(reading.class_name_of, table))
    is_from_cvat = bool(listed and fold(listed.name) == LABEL_MAP)
    read = partial(_read, _Set(dataset, decoder, own, subsets, is_from_cvat, is_predicted))
    pictures = tree.entry(dataset, VOC_PICTURES) if whole else None
    bare = find_files(pictures, is_picture) if pictures else []
    readers: dict[Path, reading.Reader] = dict.fromkeys(bare, reading.no_labels)
    for picture in boxes | class_masks | instance_masks if whole else boxes:
        files = _Files(boxes.get(picture), class_masks.get(picture), instance_masks.get(picture))
        readers[picture] = partial(read, picture, files)
    every = dict.fromkeys([*own, *names])
    classes = ClassList(every, unlisted=every.keys() - (own if listed or class_masks else ()))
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
    pictures, masks = (
        tree.entry(dataset, VOC_PICTURES, *PICTURE_FOLDERS),
        tree.entry(dataset, f"{kind}PNG", kind),
    )
    if not (pictures and masks):
        return {}
    pairs, strays = pair_masks(pictures, masks)
    readers |= {file: reading.missing(file) for file in strays}
    return {picture: file for picture, file in pairs.items() if file}


def _challenge(dataset: Path, box_classes: Sequence[str], masks: dict[Path, Path]) -> Legend | None:
    """The challenge's own sets list no classes."""
    is_own = masks and box_classes and {*box_classes} <= {*_CHALLENGE_CLASSES}
    return Legend(dataset / CLASS_NAMES, (BACKGROUND, *_CHALLENGE_CLASSES)) if is_own else None


def _read(whole: _Set, picture: Path, files: _Files) -> PictureLabels:
    boxes = read_boxes(files.boxes, counts_from_0=whole.counts_from_0) if files.boxes else Boxes()
    review, subset = _review(files, boxes, whole.reviews), subset_of(picture, whole.subsets)
    source = {VOC: {"name": name_in_dataset(picture, whole.folder), "xml": boxes.rest}}

    def marked(labels: PictureLabels) -> PictureLabels:
        labels = review.applied(labels) if review else labels
        accepted = labels.accepted and not boxes.unreviewed
        labels = replace(labels, accepted=accepted, subset=subset, source=source)
        return among_predictions(labels) if whole.is_predicted else labels

    is_partial = boxes.partial or bool(review and review.partial)
    if files.classes:
        labels = marked(_read_masks(files.classes, files.instances, whole, boxes, is_partial))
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
    classes: Path, instances: Path | None, whole: _Set, boxes: Boxes, is_partial: bool
) -> PictureLabels:
    ids, losses = whole.decoder.decode(classes)
    numbers = read_instances(instances) if instances else 0 * ids
    with reading.naming(classes):
        if numbers.shape != ids.shape:
            raise InkappError(f"{instances} has another size. Make them both again.")
        objects = _objects(ids, numbers, boxes, whole.classes)
    if not is_background(background := whole.decoder.classes[0]):
        losses += (f"the name of class 0, {background!r}",)
    return replace(with_unmarked(ids, objects, partial=is_partial), losses=boxes.losses + losses)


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
                mask, source = part.moved(*instance.bounds[:2]), {_INSTANCE: number}
                yield reading.imported(classes[class_id - 1], mask, source=source)
        yield from objects_of(np.where(instances > 0, 0, ids), classes)

    objects, free = list(boxes.objects), dict(enumerate(boxes.objects, 1))
    unboxed_score = UNKNOWN_CONFIDENCE if boxes.awaits_review else None
    for each, number in zip(reading.limited(masks()), chain(numbers, repeat(0)), strict=False):
        if place := _box_of(each, number, free):
            box = free.pop(place)
            source = {**box.source, VOC: box.source[VOC] | {"mask": list(each.shape.bounds)}}
            objects[place - 1] = replace(box, shape=each.shape, source=source)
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
