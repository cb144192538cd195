"""Reads COCO's instances and keypoints, true or predicted."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.annotations.tree import PICTURE_FOLDERS, Tree
from inkapp.formats.coco import categories, label_studio
from inkapp.formats.coco.document import (
    ANNOTATIONS,
    ATTRIBUTES,
    CATEGORIES,
    COCO,
    PARTIAL,
    SCORE,
    TAGS,
    Entry,
    id_key,
    load_json,
)
from inkapp.formats.coco.files import InstancesFile, has_instances, is_caption, joined
from inkapp.formats.coco.results import are_results, as_instances
from inkapp.formats.coco.shapes import KEYPOINTS, ROTATION, shape_of
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.files import note_unread
from inkapp.formats.review import UNREVIEWED, among_predictions
from inkapp.formats.subsets import subsets_by_folder
from inkapp.geometry import Bounds, RotatedBox
from inkapp.project.class_list import ClassList
from inkapp.project.objects import CROWD, PictureObject

_LISTS = re.compile(rb'"(images|annotations|categories|licenses)"\s*:\s*\[')
_RESULTS = re.compile(rb'\W{0,3}\s*\[\s*\{.*?"(image|category)_id"', re.DOTALL)
_INFO = re.compile(rb'\W{0,3}\s*\{\s*"info"')
_OWN_WORDS = re.compile(rb'"(file_name|category_id|supercategory)"')

Subsets = Mapping[Path, str]
"""The files of one dataset, each with the subset of its folder."""


@dataclass
class _Contents:
    """The classes and the readers of pictures that one or more files give."""

    classes: ClassList
    pictures: dict[Path, reading.Reader]
    strays: dict[Path, reading.Reader]


@dataclass(frozen=True)
class _FileReader:
    """The reader of one file's pictures. `names` are the classes by id, and `key` its header's."""

    file: InstancesFile
    names: Mapping[str, str]
    key: str
    subset: str

    def read(self, picture: Path, name: str) -> PictureLabels:
        image = self.file.images[name][0]
        with reading.naming(self.file.path):
            size = image.get("width"), image.get("height")
            labels_in = partial(self._labels, name)
            return upright_labels(labels_in, picture, size, is_upright=self._is_label_studios)

    @property
    def _is_label_studios(self) -> bool:
        return label_studio.is_its_file(self.file.document)

    def _labels(self, name: str, frame: Bounds) -> PictureLabels:
        image, listed = self.file.images[name][0], self.file.records[name]
        records = [each for each in listed if not is_caption(each["annotation"])]
        losses = ["captions"] * (len(records) < len(listed))
        if self.file.has_strays and name == next(iter(self.file.images)):
            losses.append("annotations of pictures that their file does not list")
        if self._is_label_studios:
            losses += ["further annotations of a picture"] * (len(self.file.images[name]) - 1)
            records = label_studio.upright_records(records, image, frame)
        objects = reading.limited(filter(None, (self._object(each, frame) for each in records)))
        losses += ["annotations without a shape"] * (len(objects) < len(records))
        labels = PictureLabels(
            frame,
            objects,
            tags=reading.tags_of(image.get(TAGS)),
            losses=tuple(losses),
            accepted=not image.get(UNREVIEWED),
            partial=image.get(PARTIAL) is True,
            subset=self.subset,
            source={COCO: {"image": image, "file": self.key}},
        )
        may_be_unlabelled = self._is_label_studios and UNREVIEWED not in image
        return among_predictions(labels) if self.file.is_predicted or may_be_unlabelled else labels

    def _object(self, record: Entry, frame: Bounds) -> PictureObject | None:
        entry = record["annotation"]
        category = id_key(entry["category_id"])
        if category not in self.names:
            raise InkappError(f"it uses the category {category:.20} but does not list it. Add it.")
        if KEYPOINTS in record.get("apart", ()):
            entry = {**entry, KEYPOINTS: record["apart"][KEYPOINTS]}
        if not (shape := shape_of(entry, frame)):
            return None
        given = entry.get(ATTRIBUTES)
        attributes = dict(given) if isinstance(given, dict) else {}
        if isinstance(shape, RotatedBox):
            attributes.pop(ROTATION, None)
        if int(entry.get(CROWD) or 0):
            attributes[CROWD] = True
        name = self.names[category]
        return reading.imported(name, shape, attributes, entry.get(SCORE), {COCO: record})


def _detect(tree: Tree) -> Iterable[Subsets]:
    """Group the files by dataset."""
    folders = {file: file.parent.relative_to(tree.top) for file in tree.take(".json", _may_be_coco)}
    subsets = subsets_by_folder(folders.values())
    return ({file: subsets[folders[file]] for file in files} for files in tree.datasets(folders))


def _open(tree: Tree, subsets: Subsets) -> Iterator[AnnotationSet]:
    """The files of one dataset, such as its subsets, make one set unless they share pictures."""
    files: list[InstancesFile] = []
    # Results come first, to learn which files only list their pictures.
    for path in sorted(subsets, key=lambda path: not _RESULTS.match(reading.read_head(path))):
        try:
            with reading.naming(path):
                files += filter(None, [_load(path, {each.listing for each in files})])
        except InkappError as error:
            if _has_usual_name(path) or _OWN_WORDS.search(reading.read_head(path)):
                yield reading.unreadable(COCO, path, error)
    sets: list[_Contents] = []
    used = {category for each in files for category in each.used}
    for file in joined(files):
        try:
            with reading.naming(file.path):
                contents = _contents(tree, file, used, file.subset or subsets[file.path])
        except InkappError as error:
            yield reading.unreadable(COCO, file.path, error)
            continue
        if not sets or sets[-1].pictures.keys() & contents.pictures:
            sets.append(contents)
        else:
            sets[-1].classes = ClassList.united([sets[-1].classes, contents.classes])
            sets[-1].pictures |= contents.pictures
            sets[-1].strays |= contents.strays
    dataset = tree.dataset_of(next(iter(subsets)).parent)
    for each in sets:
        yield reading.gathered(COCO, dataset, each.classes, each.pictures, each.strays)


def _load(path: Path, listings: Collection[Path]) -> InstancesFile | None:
    """A file that lists the pictures of results does not call them empty."""
    document = load_json(path)
    if are_results(document):
        return InstancesFile.of(path, *as_instances(path, document))
    if not has_instances(path, document):
        if path not in listings:
            note_unread(path)
        return None
    if path in listings and not document[ANNOTATIONS]:
        return None
    return InstancesFile.of(path, path, document)


def _may_be_coco(file: Path) -> bool:
    head = reading.read_head(file)
    if _INFO.match(head):
        head = reading.read_head(file, reading.MEGABYTE)
    return _has_usual_name(file) or bool(_LISTS.search(head) or _RESULTS.match(head))


def _has_usual_name(file: Path) -> bool:
    name = file.name.lower()
    return name.startswith(("instances", "person_keypoints")) or name.endswith(".coco.json")


def _contents(
    tree: Tree, file: InstancesFile, used: Collection[tuple[str, str]], subset: str
) -> _Contents:
    listed, apart = file.document[CATEGORIES], file.apart.get(CATEGORIES, ())
    names, bases = (
        categories.class_names(listed, used),
        _picture_folders(tree, file.listing, subset),
    )
    key, header = file.header(names)
    classes = categories.class_list(names, listed, apart, file.keypoint_counts)
    classes = ClassList.united([classes, ClassList(dataset_source={COCO: {key: header}})])
    contents, reader = _Contents(classes, {}, {}), _FileReader(file, names, key, subset)
    # If "a.jpg" and a missing "old/a.jpg" both lead to one picture, it belongs to the shorter.
    for name in sorted(file.images, key=lambda name: name.replace("\\", "/").count("/")):
        picture = tree.named(name, bases)
        if picture and picture not in contents.pictures:
            contents.pictures[picture] = partial(reader.read, picture, name)
        else:
            contents.strays[file.path / _plain_name(name)] = reading.missing(file.path, name)
    return contents


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name).strip(".") or "unnamed"


def _picture_folders(tree: Tree, file: Path, subset: str) -> list[Path]:
    """The pictures of `instances_val.json` are first sought in `images/val` and `val`."""
    dataset = tree.dataset_of(file.parent)
    subsets = (file.stem, file.stem.partition("_")[2], file.stem.rpartition("_")[2])
    parents = filter(None, (tree.entry(dataset, *PICTURE_FOLDERS), dataset))
    own = [tree.entry(parent, *subsets) for parent in parents]
    others = [*tree.picture_folders(file.parent), tree.entry(dataset, "data")]
    others.append(tree.sole_picture_folder(dataset, subset))
    return [folder for folder in (*own, *others) if folder]


READER = reading.SetReader(_detect, _open)
