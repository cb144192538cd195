"""Reads COCO's instances: polygons, both forms of run lengths, and boxes, true or predicted."""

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
from inkapp.formats.coco.document import CROWD, FIGURE, PARTIAL, SCORE, id_key, load_json
from inkapp.formats.coco.results import are_results, as_instances
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.review import UNREVIEWED, among_predictions
from inkapp.geometry import Bounds, Box, Mask, Polygon, Shape, paint
from inkapp.project.objects import PictureObject

_LISTS = re.compile(rb'"(images|annotations|categories|licenses)"\s*:\s*\[')
_RESULTS = re.compile(rb'\W{0,3}\s*\[\s*\{.*?"(image|category)_id"', re.DOTALL)
_OWN_WORDS = re.compile(rb'"(file_name|category_id|supercategory)"')

Entry = Mapping[str, Any]


@dataclass
class _Contents:
    """The classes and the readers of pictures that one or more files give."""

    classes: list[str]
    pictures: dict[Path, reading.Reader]
    strays: dict[Path, reading.Reader]


def _detect(tree: Tree) -> Iterable[list[Path]]:
    """Group the files by dataset."""
    datasets = defaultdict(list)
    for file in tree.take(".json", _may_be_coco):
        datasets[tree.dataset_of(file.parent)].append(file)
    return datasets.values()


def _open(tree: Tree, files: list[Path]) -> Iterator[AnnotationSet]:
    """The files of one dataset, such as its subsets, make one set unless they share pictures."""
    sets: list[_Contents] = []
    listings: set[Path] = set()
    # Results come first, to learn which files only list their pictures.
    for file in sorted(files, key=lambda file: not _RESULTS.match(reading.read_head(file))):
        try:
            with reading.naming(file):
                contents = _load(tree, file, listings)
        except InkappError as error:
            if _has_usual_name(file) or _OWN_WORDS.search(reading.read_head(file)):
                yield reading.unreadable("coco", file, error)
            continue
        if contents is None:
            continue
        if not sets or sets[-1].pictures.keys() & contents.pictures:
            sets.append(contents)
        else:
            sets[-1].classes += contents.classes
            sets[-1].pictures |= contents.pictures
            sets[-1].strays |= contents.strays
    dataset = tree.dataset_of(files[0].parent)
    for each in sets:
        classes = dict.fromkeys(each.classes)
        yield reading.gathered("coco", dataset, classes, each.pictures, each.strays)


def _load(tree: Tree, file: Path, listings: set[Path]) -> _Contents | None:
    """`listings` gains the file that lists the pictures of results. It does not call them empty."""
    document = load_json(file)
    if are_results(document):
        listing, document = as_instances(file, document)
        listings.add(listing)
        return _contents(tree, file, document, listing)
    if not _has_instances(document) or (file in listings and not document["annotations"]):
        return None
    return _contents(tree, file, document, file)


def _may_be_coco(file: Path) -> bool:
    head = reading.read_head(file)
    return _has_usual_name(file) or bool(_LISTS.search(head) or _RESULTS.match(head))


def _has_usual_name(file: Path) -> bool:
    return file.name.lower().startswith("instances")


def _has_instances(document: Any) -> bool:
    """COCO's files of captions, panoptic segments and test pictures have none."""
    if not isinstance(document, dict) or not {"images", "categories", "annotations"} <= {*document}:
        return False
    return not any("segments_info" in entry for entry in document["annotations"][:1])


def _contents(tree: Tree, file: Path, document: Entry, listing: Path) -> _Contents:
    """`listing` is the file that names the pictures."""
    entries = defaultdict(list)
    for entry in document["annotations"]:
        entries[id_key(entry["image_id"])].append(entry)
    names, bases = _class_names(document), _picture_folders(tree, listing)
    is_predicted = any(
        entry.get(SCORE) is not None
        for image in document["images"]
        if UNREVIEWED not in image
        for entry in entries[id_key(image["id"])]
    )
    by_name = defaultdict(list)
    for image in document["images"]:
        by_name[image["file_name"]].append(image)
    contents = _Contents(list(names.values()), {}, {})
    # If "a.jpg" and a missing "old/a.jpg" both lead to one picture, it belongs to the shorter.
    for name in sorted(by_name, key=lambda name: name.replace("\\", "/").count("/")):
        picture, images = tree.named(name, bases), by_name[name]
        if picture and picture not in contents.pictures:
            own = [entry for image in images for entry in entries[id_key(image["id"])]]
            read = partial(_read, file, picture, images[0], own, names, is_predicted)
            contents.pictures[picture] = read
        else:
            contents.strays[file / _plain_name(name)] = reading.missing(file, name)
    return contents


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name).strip(".") or "unnamed"


def _class_names(document: Entry) -> dict[str, str]:
    """Name the categories in the order of their ids, except an unused background."""
    used = {id_key(entry.get("category_id")) for entry in document["annotations"]}
    categories = sorted(document["categories"], key=lambda category: int(category["id"]))
    names = {id_key(each["id"]): reading.class_name_of(each["name"]) for each in categories}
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
    file: Path,
    picture: Path,
    image: Entry,
    entries: Sequence[Entry],
    names: Mapping[str, str],
    is_predicted: bool,
) -> PictureLabels:
    def labels_in(frame: Bounds) -> PictureLabels:
        made = (_object(entry, frame, names) for entry in entries)
        objects = reading.limited(filter(None, made))
        losses = ["keypoints"] * any(any(entry.get("keypoints") or ()) for entry in entries)
        losses += ["annotations without a shape"] * (len(objects) < len(entries))
        tags = image.get("tags")
        tags = tuple(map(reading.text_of, tags)) if isinstance(tags, list) else ()
        labels = PictureLabels(
            frame,
            objects,
            tags=tags,
            losses=tuple(losses),
            accepted=not image.get(UNREVIEWED),
            partial=image.get(PARTIAL) is True,
        )
        return among_predictions(labels) if is_predicted else labels

    with reading.naming(file):
        return upright_labels(labels_in, picture, (image.get("width"), image.get("height")))


def _object(entry: Entry, frame: Bounds, names: Mapping[str, str]) -> PictureObject | None:
    category = id_key(entry["category_id"])
    if category not in names:
        raise InkappError(f"it uses the category {category:.20} but does not list it. Add it.")
    if not (shape := _shape(entry, frame)):
        return None
    given = entry.get("attributes")
    attributes = dict(given) if isinstance(given, dict) else {}
    if int(entry.get(CROWD) or 0):
        attributes[CROWD] = True
    return reading.imported(names[category], shape, attributes, entry.get(SCORE))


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


READER = reading.SetReader(_detect, _open)
