"""Recognises the annotation sets in a folder from their files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import VOC_PICTURES, Tree, mask_dataset
from inkapp.formats.coco import reader
from inkapp.formats.exchange import AnnotationSet
from inkapp.formats.files import find_files
from inkapp.formats.labelme import reader as labelme_reader
from inkapp.formats.masks import sets as mask_sets
from inkapp.formats.masks.folder import IMAGES, MASKS
from inkapp.formats.names import fold
from inkapp.formats.pictures import PICTURE_SUFFIXES
from inkapp.formats.voc import boxes
from inkapp.formats.voc import reader as voc_reader
from inkapp.formats.yolo import reader as yolo_reader

_SUFFIXES = (".json", ".xml", ".txt", *yolo_reader.YAML_SUFFIXES)
_PICTURE_SUFFIXES = tuple(PICTURE_SUFFIXES)


def find_annotations(path: Path) -> list[AnnotationSet]:
    """Find the sets in and below a folder, or the one that a file belongs to.

    All paths in the result are absolute. Nothing is raised for a bad file: its reader raises.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would follow links)
    if path.is_dir():
        sets = _in_folder(path)
    elif yolo_reader.is_data_file(path):
        sets = _of_data_file(path)
    else:
        sets = _of_file(path)
    return sorted((each for each in sets if each.pictures), key=lambda each: each.root)


def _in_folder(folder: Path) -> Iterator[AnnotationSet]:
    tree = Tree(folder)
    files, picture_folders = _list(folder)
    masked = {mask_dataset(each) for each in (*picture_folders, folder / MASKS) if each.is_dir()}
    datasets = sorted(each for each in masked if each and each.is_relative_to(folder))
    yield from _json_sets(tree, files[".json"])
    yield from yolo_reader.find(tree, files[".txt"], files[".yaml"] + files[".yml"])
    voc = _voc_files(tree, files[".xml"])
    for dataset in datasets:
        if tree.entry(dataset, IMAGES) and tree.entry(dataset, MASKS):
            yield mask_sets.open_set(dataset)
        if tree.entry(dataset, VOC_PICTURES):
            voc.setdefault(dataset, [])
    for dataset, xml_files in voc.items():
        yield voc_reader.open_set(tree, dataset, xml_files)


def _list(folder: Path) -> tuple[dict[str, list[Path]], set[Path]]:
    """Return the files that may hold labels, by suffix, and the folders that hold pictures."""
    picture_folders = set()

    def wanted(path: Path) -> bool:
        parent, _, name = str(path).rpartition(os.sep)
        if name.lower().endswith(_PICTURE_SUFFIXES):
            picture_folders.add(parent)
        return name.lower().endswith(_SUFFIXES)

    files: dict[str, list[Path]] = {suffix: [] for suffix in _SUFFIXES}
    for file in find_files(folder, wanted):
        files[file.suffix.lower()].append(file)
    return files, set(map(Path, picture_folders))


def _json_sets(tree: Tree, files: Sequence[Path]) -> Iterator[AnnotationSet]:
    labelme, coco, others = [], [], []
    for file in files:
        head = reading.read_head(file)
        if labelme_reader.may_be_labelme(head):
            labelme.append(file)
        elif reader.may_be_coco(file, head):
            coco.append(file)
        else:
            others.append(file)
    yield from labelme_reader.find(tree, labelme, others)
    yield from reader.find(tree, coco)


def _voc_files(tree: Tree, files: Sequence[Path]) -> dict[Path, list[Path]]:
    """Group VOC's XML by dataset. Files far from any picture, as those of ink are, stay shut."""
    folders: dict[Path, list[Path]] = {}
    for file in files:
        folders.setdefault(file.parent, []).append(file)
    datasets: dict[Path, list[Path]] = {}
    for folder, held in folders.items():
        dataset, bases = voc_reader.dataset_of(tree, folder), tree.picture_folders(folder)
        if dataset == folder and not any(map(tree.has_pictures, bases)):
            continue
        heads = {file: reading.read_head(file, 1024) for file in held}
        if any(map(boxes.is_voc, heads.values())):
            own = (file for file, head in heads.items() if boxes.is_voc(head) or b"<" not in head)
            datasets.setdefault(dataset, []).extend(own)
    return datasets


def _of_data_file(file: Path) -> Iterator[AnnotationSet]:
    """The paths in it are not followed, as they are mostly those of another machine."""
    files, _ = _list(file.parent)
    sets = list(yolo_reader.find(Tree(file.parent), files[".txt"], [file]))
    error = InkappError(f"{file} has no folders of images and labels beside it. Move it to them.")
    return iter(sets or [reading.unreadable("yolo", file, error)])


def _of_file(file: Path) -> Iterator[AnnotationSet]:
    tree = Tree(file.parent)
    if fold(file.suffix) == ".json":
        yield from _json_sets(tree, [file])
    elif fold(file.suffix) == ".xml" and boxes.is_voc(reading.read_head(file)):
        dataset = voc_reader.dataset_of(tree, file.parent)
        yield voc_reader.open_set(tree, dataset, [file], whole=False)
