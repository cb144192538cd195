"""Reads the files of CVAT's jobs, tasks and projects, and Datumaro's file for each subset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.cvat import labels, shapes
from inkapp.formats.cvat.document import (
    AUTOMATIC,
    GROUP,
    MANUAL,
    NAME,
    OCCLUDED,
    PARTIAL,
    REGION,
    SCORE,
    is_set,
    to_node,
)
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.ink.parsing import parse_xml, root_tag
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import UNREVIEWED, score_of
from inkapp.formats.subsets import subset_named
from inkapp.geometry import Bounds, Keypoints
from inkapp.geometry.outlined_keypoints import within
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject, by_id

MEGABYTES = 256

_IMAGE_FIELDS = ("width", "height", UNREVIEWED, PARTIAL)


@dataclass(frozen=True)
class _File:
    """A file, its entries, and what its `<meta>` says of all its pictures."""

    path: Path
    images: list[Element]
    classes: ClassList
    types: labels.Types
    subset: str
    has_tracks: bool


def _detect(tree: Tree) -> Iterable[list[Path]]:
    return tree.datasets(tree.take(".xml", _is_cvat))


def _is_cvat(file: Path) -> bool:
    head = reading.read_head(file)
    parts = (b"<version", b"<meta", b"<image ", b"<track ")
    return root_tag(head.lstrip(b"\xff\xfe")) == "annotations" and any(
        map(head.__contains__, parts)
    )


def _open(tree: Tree, paths: list[Path]) -> Iterator[AnnotationSet]:
    """The files of one dataset make one set, with one list of classes."""
    files = []
    for path in paths:
        try:
            with reading.naming(path):
                files.append(_load(path))
        except InkappError as error:
            yield reading.unreadable(NAME, path, error)
    classes = ClassList.united(file.classes for file in files)
    pictures: dict[Path, reading.Reader] = {}
    strays: dict[Path, reading.Reader] = {}
    for file in files:
        for image, picture in _pictures(tree, file):
            stray = file.path / f"picture {len(strays) + 1}"
            if picture is None:
                strays[stray] = reading.missing(file.path, image.get("name", ""))
            elif picture in pictures:
                problem = f"{file.path} labels {picture} a second time. Keep one of its entries."
                strays[stray] = reading.failing(InkappError(problem))
            else:
                pictures[picture] = partial(_read, replace(file, classes=classes), image, picture)
    yield reading.gathered(NAME, tree.dataset_of(paths[0].parent), classes, pictures, strays)


def _load(path: Path) -> _File:
    root = parse_xml(reading.read_limited(path, MEGABYTES))
    images, has_tracks = root.findall("image"), root.find("track") is not None
    if has_tracks and not images:
        raise InkappError('it is "CVAT for video". Export it as "CVAT for images 1.1".')
    subset, types = root.findtext("meta/*/subset") or path.stem, labels.read_types(root)
    return _File(path, images, labels.read_classes(root), types, subset, has_tracks)


def _pictures(tree: Tree, file: _File) -> Iterator[tuple[Element, Path | None]]:
    """Find each entry's picture. Subsets may repeat a name, and a video's frames have no suffix."""
    own = tree.entry(tree.dataset_of(file.path.parent), IMAGES)
    bases = [*filter(None, [own]), *tree.picture_folders(file.path.parent)]
    # If "a.jpg" and a missing "old/a.jpg" both lead to one picture, it belongs to the shorter.
    for image in sorted(file.images, key=lambda image: image.get("name", "").count("/")):
        name, subset = image.get("name", ""), image.get("subset", file.subset)
        folders = [*filter(None, (tree.entry(base, subset) for base in bases)), *bases]
        by_stem = (tree.picture(folder, name) for folder in folders)
        yield image, tree.named(name, folders) or next(filter(None, by_stem), None)


def _read(file: _File, image: Element, picture: Path) -> PictureLabels:
    def labels_in(frame: Bounds) -> PictureLabels:
        drawn = [each for each in image if each.tag in shapes.TAGS]
        others = [each for each in image if each.tag not in shapes.TAGS]
        drawn.sort(key=lambda each: int(each.get("z_order", 0)))
        made = (o for n, each in enumerate(drawn) for o in _objects(file, each, n, frame))
        objects = reading.limited(made)
        losses = [
            f"{each.tag} shapes" for each in others if each.tag != "tag" and each.get("label")
        ]
        losses += ["tracks"] * file.has_tracks
        count = len({each.source[NAME]["number"] for each in objects})
        losses += ["annotations without a shape"] * (len(drawn) - count)
        tags = (reading.class_name_of(each.get("label")) for each in image.iterfind("tag"))
        return PictureLabels(
            frame,
            _with_regions(objects),
            tags=tuple(dict.fromkeys(tags)),
            losses=tuple(losses),
            accepted=not is_set(image, UNREVIEWED),
            partial=is_set(image, PARTIAL),
            subset=subset_named(image.get("subset", file.subset)),
            source={NAME: to_node(image, _IMAGE_FIELDS, others)},
        )

    with reading.naming(file.path):
        return reading.upright_labels(labels_in, picture, (image.get("width"), image.get("height")))


def _objects(file: _File, element: Element, number: int, frame: Bounds) -> Iterator[PictureObject]:
    """Loose points are an object each. They share a `number`, by which they are joined again."""
    name = reading.class_name_of(element.attrib["label"])
    texts = {each.get("name", ""): each.text or "" for each in element.iterfind("attribute")}
    attributes = {
        key: labels.typed(text, file.types.get((name, key), "")) for key, text in texts.items()
    }
    if is_set(element, OCCLUDED):
        attributes[OCCLUDED] = True
    maker = element.get("source")
    score = None if maker == MANUAL else attributes.pop(SCORE, None)
    if maker == AUTOMATIC:
        score = element.get(SCORE, score)
    # An attribute without a value is none of the object's, but the file still lists it.
    kept = (each for each in element if each.tag != "attribute" or not each.text)
    used = (*shapes.GEOMETRY, "label", OCCLUDED, *[SCORE] * (maker == AUTOMATIC))
    source = {NAME: to_node(element, used, kept) | {"number": number}}
    for shape in shapes.read(element, frame, file.classes.skeletons.get(name)):
        yield reading.imported(name, shape, attributes, score, source)


def _with_regions(objects: tuple[PictureObject, ...]) -> tuple[PictureObject, ...]:
    """A skeleton has no extent. A box or an outline that is grouped with it, and alike, is that."""
    groups = defaultdict(list)
    for each in objects:
        if (group := each.source[NAME].get("fields", {}).get(GROUP, "0")) != "0":
            groups[group, each.class_name, each.traits, score_of(each)].append(each)
    kept = by_id(objects)
    for pair in (each for each in groups.values() if len(each) == 2):
        region, posed = sorted(pair, key=lambda each: isinstance(each.shape, Keypoints))
        if isinstance(posed.shape, Keypoints) and (shape := within(region.shape, posed.shape)):
            source = {NAME: posed.source[NAME] | {REGION: region.source[NAME]}}
            kept[posed.id] = posed.but(shape=shape, source=source)
            del kept[region.id]
    return tuple(kept.values())


READER = reading.SetReader(_detect, _open)
