"""Reads mask folders, and the folders of masks that a model wrote apart from their pictures."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.review_file import Review, Reviews
from inkapp.formats.annotations.tree import REVIEW_FILE, Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.files import find_files, walk
from inkapp.formats.masks.folder import CLASSES, IMAGES, MASKS, MaskFolder, read_classes
from inkapp.formats.masks.objects import mask_labels, object_classes, review_of_mask
from inkapp.formats.masks.pairing import Pictures
from inkapp.formats.masks.png import has_note
from inkapp.formats.names import fold
from inkapp.formats.pictures import PICTURE_SUFFIXES, is_picture


class _Found(NamedTuple):
    """A mask folder, or if it is `apart`, a folder of masks with no pictures of its own."""

    path: Path
    apart: bool


def _detect(tree: Tree) -> Iterator[_Found]:
    """A model's masks inside the folder that it labelled are marked to be passed over by walks."""
    if tree.file:
        if _is_png(tree.file) and tree.entry(tree.top, CLASSES) and has_note(tree.file):
            yield _Found(tree.top, apart=True)
        return
    above = {each for folder in tree.pictured_folders for each in (folder, *folder.parents)}
    beside = (each / MASKS for each in above if each.is_relative_to(tree.top))
    unwalked = [each for each in beside if os.path.isfile(each / REVIEW_FILE)]  # noqa: PTH113
    paired: set[Path | None] = set()
    for dataset in tree.mask_datasets(*unwalked, *filter(os.path.isdir, [tree.top / MASKS])):
        if tree.entry(dataset, IMAGES) and (masks := tree.entry(dataset, MASKS)):
            paired |= {dataset, masks}
            yield _Found(dataset, apart=False)
    listed = (file.parent for file in tree.take(".txt", lambda file: fold(file.name) == CLASSES))
    for folder in sorted({*listed, *unwalked}):
        if folder not in paired and _holds_suggestions(folder):
            yield _Found(folder, apart=True)


def _holds_suggestions(folder: Path) -> bool:
    files = (Path(parent, name) for parent, names in walk(folder) for name in names)
    first = next(filter(_is_png, files), None)
    return first is not None and ((folder / REVIEW_FILE).exists() or has_note(first))


def _is_png(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _open(tree: Tree, found: _Found) -> Iterator[AnnotationSet]:
    try:
        annotations = _open_apart(tree, found.path) if found.apart else _open_folder(found.path)
    except InkappError as error:
        annotations = reading.unreadable("masks", found.path / CLASSES, error)
    yield annotations


def _open_folder(path: Path) -> AnnotationSet:
    folder = MaskFolder.at(path)
    return _set(folder, path, {mask: reading.missing(mask) for mask in folder.strays})


def _open_apart(tree: Tree, path: Path) -> AnnotationSet:
    """Only a PNG that says it is a mask is one. Any other is a picture."""
    reviews = Reviews()
    masks: dict[Path, Review] = {}
    for file in [tree.file] if tree.file else find_files(path, _is_png):
        if review := reviews.of(file) or (has_note(file) and review_of_mask(file, reviews)):
            masks[file] = review
    near = [] if tree.file else tree.files(*PICTURE_SUFFIXES)
    if fold(path.name) == MASKS and (images := tree.entry(path.parent, IMAGES)):
        near += find_files(images, is_picture)
    pictures = Pictures(each for each in (*near, *tree.elsewhere()) if each not in masks)
    pairs: dict[Path, Path | None] = {}
    strays = {}
    for mask, review in masks.items():
        try:
            pairs[pictures.take(mask, mask.relative_to(path), review.picture)] = mask
        except InkappError as error:
            strays[mask.with_suffix("")] = reading.failing(error)
    folder = MaskFolder(read_classes(tree.entry(path, CLASSES) or path / CLASSES), pairs, [])
    return replace(_set(folder, next(iter(pairs), path / CLASSES).parent, strays), masks=masks)


def _set(folder: MaskFolder, path: Path, strays: dict[Path, reading.Reader]) -> AnnotationSet:
    read = partial(_read, folder, Reviews())
    readers: dict[Path, reading.Reader] = {
        picture: partial(read, picture, mask) if mask else reading.no_labels
        for picture, mask in folder.masks.items()
    }
    return reading.gathered("masks", path, object_classes(folder.classes), readers, strays)


def _read(folder: MaskFolder, reviews: Reviews, picture: Path, mask: Path) -> PictureLabels:
    ids, review = folder.ids(mask), review_of_mask(mask, reviews) or Review()
    with reading.naming(mask):
        labels = review.applied(mask_labels(ids, folder.classes, partial=review.partial))
        return reading.upright_labels(lambda _: labels, picture, labels.frame[2:])


READER = reading.SetReader(_detect, _open)
