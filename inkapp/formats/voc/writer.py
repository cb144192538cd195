"""Writes Pascal VOC: boxes, class and instance masks, and the lists of the subsets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, repeat
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

from inkapp.formats.annotations import writing
from inkapp.formats.annotations.review_file import Entry, Review, entry_for, review_files
from inkapp.formats.annotations.tree import VOC_BOXES, VOC_CLASSES, VOC_INSTANCES, VOC_PICTURES
from inkapp.formats.exchange import LabelledPicture, PictureLabels, mask_table
from inkapp.formats.masks.folder import classes_file, one_line
from inkapp.formats.masks.legend import CLASS_NAMES, LABEL_MAP
from inkapp.formats.masks.objects import mask_review, noted_mask
from inkapp.formats.masks.png import MOST_CLASSES, VOC_COLOURS, mask_file
from inkapp.formats.picture_copies import as_jpeg
from inkapp.formats.voc.boxes import VOC, text_at
from inkapp.formats.voc.document import (
    came_without_masks,
    document,
    has_outline,
    is_as_it_came,
    serialise,
)
from inkapp.formats.voc.image_sets import list_files
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Bounds, Box, Keypoints, Mask
from inkapp.project.objects import PictureObject


@dataclass(frozen=True)
class _Record:
    """A picture's place, whether it has masks, and its entry in the review file if it needs one.

    Attributes:
        details: The class, kind and name of each part and action in its XML.
    """

    place: Place
    segmented: bool
    review: Entry
    details: tuple[tuple[str, str, str], ...]


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    """A box is only in the XML. Editors drop its marks, so the review file repeats them."""
    labels, flat = item.labels, replace(place, subset="")
    covering = labels.covering()
    instances = writing.instances(covering, classes)
    boxes = [
        (replace(each, class_name=_plain(each.class_name)), mask.bounds) for each, mask in instances
    ]
    painted = [pair for pair in covering if not _is_in_xml(pair[0])]
    segmented = bool(painted or labels.void or not (covering or came_without_masks(labels)))
    name = flat.name(".xml", VOC_BOXES)
    picture, suffix = _picture(item)
    root = document(PurePosixPath(flat.name(suffix)), labels, boxes, segmented=segmented)
    xml = serialise(root)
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
        (any(_is_rounded(each, labels, bounds) for each, bounds in boxes), "fractions of a pixel"),
        (
            any(not isinstance(writing.without_keypoints(each.shape), Mask) for each, _ in painted),
            "shapes other than as pixels",
        ),
        (any(isinstance(each.shape, Keypoints) for each, _ in covering), writing.KEYPOINTS),
        (not (segmented or labels.is_complete), Feature.UNLABELLED.value),
        (len(covering) < len(labels.objects), writing.EMPTY_OBJECTS),
        (any(map(writing.NOT_XML.search, [*classes, *texts])), "control characters"),
        writing.line_breaks(classes),
    )
    review = entry_for(name, xml, Review.of(labels))
    return Encoded(files, _Record(place, segmented, review, tuple(_details(root))), losses)


def _is_in_xml(each: PictureObject) -> bool:
    return isinstance(writing.without_keypoints(each.shape), Box) or has_outline(each)


def _is_rounded(each: PictureObject, labels: PictureLabels, bounds: Bounds) -> bool:
    is_fractional = isinstance(each.shape, Box) and (each.shape.exact_box(labels.frame) % 1).any()
    return bool(is_fractional and not is_as_it_came(each, labels, bounds))


def _details(root: Element) -> Iterator[tuple[str, str, str]]:
    for each in root.iterfind("object"):
        name = text_at(each, "name")
        yield from ((name, "part", text_at(part, "name")) for part in each.iterfind("part"))
        yield from ((name, "action", action.tag) for action in each.iterfind("actions/*"))


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    names = [*map(_plain, mask_table(classes))]
    files = list_files((record.place, record.segmented) for record in records)
    files |= review_files(record.review for record in records)
    return files | {CLASS_NAMES: classes_file(names), LABEL_MAP: _label_map(names, records)}


def _label_map(names: Sequence[str], records: Sequence[_Record]) -> bytes:
    """Datumaro, and so CVAT, refuses a class, part or action that this file does not list."""
    details = defaultdict[tuple[str, str], dict[str, None]](dict)
    for name, kind, detail in (each for record in records for each in record.details):
        details[name, kind][detail] = None
    colours = chain((map(str, each) for each in VOC_COLOURS[:MOST_CLASSES]), repeat(()))
    lines = ["# label:color_rgb:parts:actions"]
    for name, colour in zip(names, colours, strict=False):
        columns = ([name], colour, details[name, "part"], details[name, "action"])
        lines.append(":".join(",".join(each).replace(":", "_") for each in columns))
    return classes_file(lines)


def _plain(class_name: str) -> str:
    """Spell a name so that the XML and the list of classes can both hold it."""
    return writing.NOT_XML.sub("\ufffd", one_line(class_name))


def _picture(item: LabelledPicture) -> tuple[bytes, str]:
    """VOC's loaders add ".jpg" to each name in a list, but no JPEG can hold deep values."""
    is_kept = item.suffix == ".jpg" or item.is_deep
    return (item.data, item.suffix) if is_kept else (as_jpeg(item.data), ".jpg")


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.UNLABELLED),
    geometries=(),
    name_in=partial(writing.name_from, VOC),
    restores=VOC,
    most_classes=MOST_CLASSES - 1,
    is_flat=True,
)
