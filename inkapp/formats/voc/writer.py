"""Writes Pascal VOC: boxes, class and instance masks, and the lists of the subsets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import PurePosixPath

from PIL import Image

from inkapp.formats.annotations import writing
from inkapp.formats.annotations.tree import VOC_BOXES, VOC_CLASSES, VOC_INSTANCES, VOC_PICTURES
from inkapp.formats.exchange import BACKGROUND, Classes, Encoded, LabelledPicture, Place
from inkapp.formats.masks.folder import classes_file, one_line
from inkapp.formats.masks.png import MOST_CLASSES, mask_file
from inkapp.formats.pictures import picture_file
from inkapp.formats.voc.boxes import NOT_XML, boxes_file
from inkapp.formats.voc.reader import CLASS_LIST
from inkapp.geometry import Box, Mask


@dataclass(frozen=True)
class _Record:
    place: Place
    segmented: bool


def encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    """A box is only in the XML. Instance n of a mask is the XML's nth object."""
    labels, flat = item.labels, replace(place, subset="")
    covering = list(writing.covering(labels))
    boxes = [
        (replace(each, class_name=_plain(each.class_name)), mask.bounds) for each, mask in covering
    ]
    painted = {n: pair for n, pair in enumerate(covering, 1) if not isinstance(pair[0].shape, Box)}
    segmented = bool(painted or labels.void or not covering)
    name = PurePosixPath(flat.name(".jpg"))
    files = {
        flat.name(".jpg", VOC_PICTURES): _jpeg(item),
        flat.name(".xml", VOC_BOXES): boxes_file(name, labels.frame, boxes, segmented=segmented),
    }
    overlap = False
    if segmented:
        writing.check_mask_classes(classes)
        masks = [mask for _, mask in painted.values()]
        numbers = [writing.class_id(each, classes) for each, _ in painted.values()]
        ids = writing.label_image(labels, masks, numbers)
        instances = writing.label_image(labels, masks, [n * (n < MOST_CLASSES) for n in painted])
        files[flat.name(".png", VOC_CLASSES)] = mask_file(ids)
        files[flat.name(".png", VOC_INSTANCES)] = mask_file(instances)
        overlap = writing.overlap(masks, ids)
    shapes = [each.shape for each in labels.objects]
    texts = [text for each, _ in covering for pair in each.traits.attributes for text in pair]
    losses = writing.losses(
        (item.suffix != ".jpg", "lossless pictures"),
        (overlap, writing.OVERLAPS),
        (max(painted, default=0) >= MOST_CLASSES, f"instances past the {MOST_CLASSES - 1}th"),
        (not all(isinstance(shape, Mask | Box) for shape in shapes), writing.FIGURES),
        (any(isinstance(s, Box) and (s.points % 1).any() for s in shapes), "fractions of a pixel"),
        (labels.tags, writing.TAGS),
        (len(covering) < len(shapes), writing.EMPTY_OBJECTS),
        (any(map(NOT_XML.search, [*classes, *texts])), "control characters"),
        writing.line_breaks(classes),
    )
    return Encoded(files, _Record(place, segmented), losses)


def index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    lists: dict[str, list[str]] = {}
    for record in records:
        subset = record.place.subset or "train"
        for task in ["Main", "Segmentation"] if record.segmented else ["Main"]:
            for name in [subset] if subset == "test" else [subset, "trainval"]:
                lists.setdefault(f"ImageSets/{task}/{name}.txt", []).append(str(record.place.stem))
    files = {name: classes_file(stems) for name, stems in lists.items()}
    return files | {CLASS_LIST: classes_file([BACKGROUND, *map(_plain, classes)])}


def _plain(class_name: str) -> str:
    """Spell a name so that the XML and the list of classes can both hold it."""
    return NOT_XML.sub("\ufffd", one_line(class_name))


def _jpeg(item: LabelledPicture) -> bytes:
    """VOC's loaders add ".jpg" to each name in a list."""
    if item.suffix == ".jpg":
        return item.data
    with Image.open(BytesIO(item.data)) as image:
        return picture_file(image.convert("RGB"), ".jpg")
