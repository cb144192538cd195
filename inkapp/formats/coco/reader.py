"""Reads COCO's instances: polygons, both forms of run lengths, and boxes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.annotations import figure_json, reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.tree import PICTURE_FOLDERS, Tree
from inkapp.formats.coco import rle
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.geometry import Bounds, Box, Mask, Polygon, Shape, paint
from inkapp.project.objects import PictureObject

CROWD, FIGURE = "iscrowd", "figure"
MEGABYTES = 512

_LISTS = re.compile(rb'"(images|annotations|categories|licenses)"\s*:\s*\[')
_OWN_WORDS = re.compile(rb'"(file_name|category_id|supercategory)"')

Entry = Mapping[str, Any]


def may_be_coco(file: Path, head: bytes) -> bool:
    return _has_usual_name(file) or bool(_LISTS.search(head))


@dataclass
class _Contents:
    classes: list[str]
    pictures: dict[Path, reading.Reader]
    strays: dict[Path, reading.Reader]


def find(tree: Tree, files: Iterable[Path]) -> Iterator[AnnotationSet]:
    """The files of one dataset, such as its subsets, make one set unless they share pictures."""
    datasets: dict[Path, list[_Contents]] = {}
    for file in files:
        try:
            with reading.naming(file):
                document = json.loads(reading.read_limited(file, MEGABYTES))
                if not _has_instances(document):
                    continue
                contents = _contents(tree, file, document)
        except InkappError as error:
            if _has_usual_name(file) or _OWN_WORDS.search(reading.read_head(file)):
                yield reading.unreadable("coco", file, error)
            continue
        sets = datasets.setdefault(tree.dataset_of(file.parent), [])
        if not sets or sets[-1].pictures.keys() & contents.pictures:
            sets.append(contents)
        else:
            sets[-1].classes += contents.classes
            sets[-1].pictures |= contents.pictures
            sets[-1].strays |= contents.strays
    for dataset, sets in datasets.items():
        for each in sets:
            classes = dict.fromkeys(each.classes)
            yield reading.gathered("coco", dataset, classes, each.pictures, each.strays)


def _has_usual_name(file: Path) -> bool:
    return file.name.lower().startswith("instances")


def _key(number: Any) -> str:
    """Spell an id alike whether it was written as 1, 1.0 or "1"."""
    return str(number).removesuffix(".0")


def _has_instances(document: Any) -> bool:
    """COCO's files of captions, panoptic segments and test pictures have none."""
    if not isinstance(document, dict) or not {"images", "categories", "annotations"} <= {*document}:
        return False
    return not any("segments_info" in entry for entry in document["annotations"][:1])


def _contents(tree: Tree, file: Path, document: Entry) -> _Contents:
    entries = defaultdict(list)
    for entry in document["annotations"]:
        entries[_key(entry["image_id"])].append(entry)
    names, bases = _class_names(document), _picture_folders(tree, file)
    by_name = defaultdict(list)
    for image in document["images"]:
        by_name[image["file_name"]].append(image)
    contents = _Contents(list(names.values()), {}, {})
    # If "a.jpg" and a missing "old/a.jpg" both lead to one picture, it belongs to the shorter.
    for name in sorted(by_name, key=lambda name: name.replace("\\", "/").count("/")):
        picture, images = tree.named(name, bases), by_name[name]
        if picture and picture not in contents.pictures:
            own = [entry for image in images for entry in entries[_key(image["id"])]]
            contents.pictures[picture] = partial(_read, file, picture, images[0], own, names)
        else:
            contents.strays[file / _plain_name(name)] = reading.missing(file, name)
    return contents


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name).strip(".") or "unnamed"


def _class_names(document: Entry) -> dict[str, str]:
    """Name the categories in the order of their ids, except an unused background."""
    used = {_key(entry.get("category_id")) for entry in document["annotations"]}
    categories = sorted(document["categories"], key=lambda category: int(category["id"]))
    names = {_key(each["id"]): reading.class_name_of(each["name"]) for each in categories}
    if "0" in names and "0" not in used and reading.is_background(names["0"]):
        del names["0"]
    return dict(zip(names, reading.distinct(names.values()), strict=True))


def _picture_folders(tree: Tree, file: Path) -> list[Path]:
    """The pictures of `instances_val.json` are first sought in `images/val` and `val`."""
    dataset = tree.dataset_of(file.parent)
    subsets = (file.stem, file.stem.partition("_")[2], file.stem.rpartition("_")[2])
    parents = filter(None, (tree.entry(dataset, *PICTURE_FOLDERS), dataset))
    own = [tree.entry(parent, *subsets) for parent in parents]
    others = [*tree.picture_folders(file.parent), tree.entry(dataset, "data")]
    return [folder for folder in (*own, *others) if folder]


def _read(
    file: Path, picture: Path, image: Entry, entries: Sequence[Entry], names: Mapping[str, str]
) -> PictureLabels:
    def labels_in(frame: Bounds) -> PictureLabels:
        made = (_object(entry, frame, names) for entry in entries)
        objects = reading.limited(filter(None, made))
        losses = ["keypoints"] * any(any(entry.get("keypoints") or ()) for entry in entries)
        losses += ["annotations without a shape"] * (len(objects) < len(entries))
        tags = image.get("tags")
        tags = tuple(map(reading.text_of, tags)) if isinstance(tags, list) else ()
        return PictureLabels(frame, objects, tags=tags, losses=tuple(losses))

    with reading.naming(file):
        return upright_labels(labels_in, picture, (image.get("width"), image.get("height")))


def _object(entry: Entry, frame: Bounds, names: Mapping[str, str]) -> PictureObject | None:
    category = _key(entry["category_id"])
    if category not in names:
        raise InkappError(f"it uses the category {category:.20} but does not list it. Add it.")
    if not (shape := _shape(entry, frame)):
        return None
    given = entry.get("attributes")
    attributes = dict(given) if isinstance(given, dict) else {}
    if int(entry.get(CROWD) or 0):
        attributes[CROWD] = True
    return reading.imported(names[category], shape, attributes, entry.get("score"))


def _shape(entry: Entry, frame: Bounds) -> Shape | None:
    segmentation = entry.get("segmentation") or []
    if isinstance(segmentation, dict):
        if segmentation.get("counts") and (mask := _mask(segmentation, frame)):
            return _figure_of(mask, entry, frame) or mask
    else:
        is_flat = segmentation and not isinstance(segmentation[0], list)
        rings = map(reading.points_from, [segmentation] if is_flat else segmentation)
        polygons = [Polygon(points) for points in rings if len(points) >= 3]
        if len(polygons) == 1:
            return polygons[0]
        if mask_of_parts := _united(polygons, frame):
            return mask_of_parts
    if not entry.get("bbox"):
        return None
    corner, size = reading.points_from(entry["bbox"])
    return Box.between(corner, corner + size) if size.all() else None


def _united(polygons: Sequence[Polygon], frame: Bounds) -> Mask | None:
    if not polygons:
        return None
    area = reduce(or_, (polygon.bounds for polygon in polygons)) & frame
    return Mask.of(paint((polygon.mask(frame) for polygon in polygons), area), *area[:2])


def _mask(segmentation: Entry, frame: Bounds) -> Mask:
    if tuple(map(int, segmentation["size"])) != frame.shape:
        raise ValueError("a mask has another size than its picture")
    return rle.decode(segmentation["counts"], frame)


def _figure_of(mask: Mask, entry: Entry, frame: Bounds) -> Shape | None:
    """Return the figure that we wrote beside the pixels, unless they have been changed since."""
    given = entry.get(FIGURE)
    figure = figure_json.from_json(given) if isinstance(given, dict) and "points" in given else None
    if figure is None or (own := figure.mask(frame)).bounds != mask.bounds:
        return None
    return figure if np.array_equal(own.pixels, mask.pixels) else None
