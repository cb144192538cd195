"""Writes Pascal VOC: boxes, class and instance masks, and the lists of the subsets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from inkapp.formats.annotations import writing
from inkapp.formats.annotations.review_file import Entry, Review, entry_for, review_files
from inkapp.formats.annotations.tree import VOC_BOXES, VOC_CLASSES, VOC_INSTANCES, VOC_PICTURES
from inkapp.formats.exchange import LabelledPicture, mask_table
from inkapp.formats.masks.folder import classes_file, one_line
from inkapp.formats.masks.objects import mask_review, noted_mask
from inkapp.formats.masks.png import MOST_CLASSES, mask_file
from inkapp.formats.picture_copies import as_jpeg
from inkapp.formats.voc.boxes import NOT_XML, boxes_file
from inkapp.formats.voc.reader import CLASS_LIST
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Box, Mask


@dataclass(frozen=True)
class _Record:
    """A picture's place, whether it has masks, and its entry in the review file if it needs one."""

    place: Place
    segmented: bool
    review: Entry


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    """A box is only in the XML. Editors drop its marks, so the review file repeats them."""
    labels, flat = item.labels, replace(place, subset="")
    covering = labels.covering()
    instances = writing.instances(covering, classes)
    boxes = [
        (replace(each, class_name=_plain(each.class_name)), mask.bounds) for each, mask in instances
    ]
    corners = [each.shape.exact_box(labels.frame) for each, _ in covering]
    painted = [pair for pair, box in zip(covering, corners, strict=True) if box is None]
    segmented = bool(painted or labels.void or not covering)
    name = flat.name(".xml", VOC_BOXES)
    picture, suffix = _picture(item)
    xml = boxes_file(PurePosixPath(flat.name(suffix)), labels, boxes, segmented=segmented)
    files = {flat.name(suffix, VOC_PICTURES): picture, name: xml}
    # Instance n is the XML's nth object.
    numbers = {id(each): number for number, (each, _) in enumerate(instances, 1)}
    layers = [(mask, numbers.get(id(each), 0)) for each, mask in painted]
    overlap = False
    if segmented:
        ids = writing.class_image(labels, painted, classes)
        numbered = labels.label_image((mask, n * (n < MOST_CLASSES)) for mask, n in layers)
        note = mask_review(labels, painted, ids, mask_table(classes))
        files[flat.name(".png", VOC_CLASSES)] = noted_mask(ids, note)
        files[flat.name(".png", VOC_INSTANCES)] = mask_file(numbered)
        overlap = writing.overlap(painted, ids)
    texts = [str(text) for each, _ in covering for pair in each.traits.attributes for text in pair]
    losses = writing.losses(
        (item.suffix != suffix, "lossless pictures"),
        (item.is_deep, "the suffix .jpg, which some loaders expect, for pictures of over 8 bits"),
        (overlap, writing.OVERLAPS),
        (any(n >= MOST_CLASSES for _, n in layers), f"instances past the {MOST_CLASSES - 1}th"),
        (any(box is not None and (box % 1).any() for box in corners), "fractions of a pixel"),
        (not (segmented or labels.is_complete), Feature.UNLABELLED.value),
        (len(covering) < len(labels.objects), writing.EMPTY_OBJECTS),
        (any(map(NOT_XML.search, [*classes, *texts])), "control characters"),
        writing.line_breaks(classes),
    )
    review = Review.of(labels)
    return Encoded(files, _Record(place, segmented, entry_for(name, xml, review)), losses)


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    lists: dict[str, list[str]] = {}
    for record in records:
        subset = record.place.subset or "train"
        for task in ["Main", "Segmentation"] if record.segmented else ["Main"]:
            for name in [subset] if subset == "test" else [subset, "trainval"]:
                lists.setdefault(f"ImageSets/{task}/{name}.txt", []).append(str(record.place.stem))
    files = {name: classes_file(stems) for name, stems in lists.items()}
    files |= review_files(record.review for record in records)
    return files | {CLASS_LIST: classes_file([*map(_plain, mask_table(classes))])}


def _plain(class_name: str) -> str:
    """Spell a name so that the XML and the list of classes can both hold it."""
    return NOT_XML.sub("\ufffd", one_line(class_name))


def _picture(item: LabelledPicture) -> tuple[bytes, str]:
    """VOC's loaders add ".jpg" to each name in a list, but no JPEG can hold deep values."""
    is_kept = item.suffix == ".jpg" or item.is_deep
    return (item.data, item.suffix) if is_kept else (as_jpeg(item.data), ".jpg")


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.UNLABELLED),
    geometries=(Mask, Box),
    is_flat=True,
)
