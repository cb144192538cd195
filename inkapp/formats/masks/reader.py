"""Reads mask folders, and the folders of masks that a model wrote apart from their pictures."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, starmap
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.review_file import Review, Reviews
from inkapp.formats.annotations.tree import (
    PICTURE_FOLDERS,
    REVIEW_FILE,
    Tree,
    is_voc_masks,
    mask_home,
    name_in_dataset,
    pictures_beside,
)
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.files import find_files, walk
from inkapp.formats.masks.folder import IMAGES, MASKS, MaskFolder, find_legend
from inkapp.formats.masks.legend import CLASSES, read_legend
from inkapp.formats.masks.naming import masked_stems, pair_masks
from inkapp.formats.masks.objects import mask_labels, object_classes, review_of_mask
from inkapp.formats.masks.pairing import Pictures
from inkapp.formats.masks.png import has_note
from inkapp.formats.names import add_pairs, fold
from inkapp.formats.pictures import PICTURE_SUFFIXES, is_picture
from inkapp.formats.subsets import subset_named

_parent_of = attrgetter("parent")


class _Found(NamedTuple):
    """A set of masks, and its folder.

    Attributes:
        homes: The folders of its masks, each of which lies beside one of pictures.
        among: Its masks that lie among their pictures. With neither, it has no pictures of its own.
    """

    path: Path
    homes: Sequence[Path] = ()
    among: Sequence[Path] = ()


def _detect(tree: Tree) -> Iterator[_Found]:
    """A model's masks inside the folder that it labelled are marked to be passed over by walks."""
    if tree.file:
        if _is_png(tree.file) and tree.entry(tree.top, CLASSES) and has_note(tree.file):
            yield _Found(tree.top)
        return
    above = {each for folder in tree.pictured_folders for each in (folder, *folder.parents)}
    beside = (each / MASKS for each in above if each.is_relative_to(tree.top))
    unwalked = [each for each in beside if os.path.isfile(each / REVIEW_FILE)]  # noqa: PTH113
    homes = tree.mask_homes(*unwalked, *filter(os.path.isdir, [tree.top / MASKS]))
    # Subsets are one set, so that their masks are read in one way.
    datasets = defaultdict[Path, list[Path]](list)
    for home in homes:
        if not is_voc_masks(home):
            is_subset = home.parent != tree.top and subset_named(home.parent.name)
            datasets[home.parent.parent if is_subset else home.parent].append(home)
    yield from starmap(_Found, datasets.items())
    if among := [each for each in tree.masks_among_pictures() if not mask_home(each.parent)]:
        yield _Found(tree.top, among=among)
    paired = {*homes, *datasets, *(home.parent for home in homes)}
    listed = (file.parent for file in tree.take(".txt", lambda file: fold(file.name) == CLASSES))
    for folder in sorted({*listed, *unwalked}):
        if folder not in paired and _holds_suggestions(folder):
            yield _Found(folder)


def _holds_suggestions(folder: Path) -> bool:
    files = (Path(parent, name) for parent, names in walk(folder) for name in names)
    first = next(filter(_is_png, files), None)
    return first is not None and ((folder / REVIEW_FILE).exists() or has_note(first))


def _is_png(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _open(tree: Tree, found: _Found) -> Iterator[AnnotationSet]:
    try:
        is_paired = found.homes or found.among
        sets = list(_open_paired(tree, found)) if is_paired else [_open_apart(tree, found.path)]
    except InkappError as error:
        sets = [reading.unreadable("masks", found.path / CLASSES, error)]
    yield from sets


def _open_paired(tree: Tree, found: _Found) -> Iterator[AnnotationSet]:
    """Masks that share a list of classes, or have none, make one set."""
    folders: list[MaskFolder] = []
    for home in sorted(found.homes, key=lambda home: (fold(home.name) != MASKS, len(home.name))):
        pictures = pictures_beside(home) or tree.entry(home.parent, *PICTURE_FOLDERS) or home.parent
        legend = find_legend([home, home.parent, found.path], tree)
        folders.append(MaskFolder(legend, *pair_masks(pictures, home)))
    for parent, masks in groupby(sorted(found.among, key=_parent_of), _parent_of):
        legend = find_legend([parent, found.path], tree)
        for mask in sorted(masks, key=lambda mask: len(mask.stem)):
            if picture := tree.picture(parent, *masked_stems(mask.name)):
                folders.append(MaskFolder(legend, {picture: mask}, []))
    counts = Counter(picture for each in folders for picture, mask in each.masks.items() if mask)
    doubled = {picture for picture, count in counts.items() if count > 1}
    united: dict[object, MaskFolder] = {}
    for each in folders:
        key = each.legend and (each.legend.names, *each.legend.colours)
        whole = united.setdefault(key, MaskFolder(each.legend, {}, []))
        add_pairs(whole.masks, each.masks)
        whole.strays.extend(each.strays)
    for each in united.values():
        yield _set(each, found.path, {mask: reading.missing(mask) for mask in each.strays}, doubled)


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
    folder = MaskFolder(read_legend(tree.entry(path, CLASSES) or path / CLASSES), pairs, [])
    return replace(_set(folder, next(iter(pairs), path / CLASSES).parent, strays), masks=masks)


def _set(
    folder: MaskFolder,
    path: Path,
    strays: dict[Path, reading.Reader],
    doubled: Container[Path] = (),
) -> AnnotationSet:
    """`doubled` are the pictures that have further masks."""
    read = partial(_read, folder, path, Reviews(), doubled)
    readers: dict[Path, reading.Reader] = {
        picture: partial(read, picture, mask) if mask else reading.no_labels
        for picture, mask in folder.masks.items()
    }
    return reading.gathered("masks", path, object_classes(folder.classes), readers, strays)


def _read(
    folder: MaskFolder,
    dataset: Path,
    reviews: Reviews,
    doubled: Container[Path],
    picture: Path,
    mask: Path,
) -> PictureLabels:
    (ids, losses), review = folder.decoder.decode(mask), review_of_mask(mask, reviews) or Review()
    losses += ("further masks of a picture",) * (picture in doubled)
    source = {MASKS: {"name": name_in_dataset(picture, dataset)}}
    with reading.naming(mask):
        labels = review.applied(mask_labels(ids, folder.classes, partial=review.partial))
        return reading.upright_labels(
            lambda _: replace(labels, losses=losses, source=source), picture, labels.frame[2:]
        )


READER = reading.SetReader(_detect, _open)
