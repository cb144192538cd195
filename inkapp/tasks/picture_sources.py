"""The labelled pictures of mask folders and projects. Nothing here changes any of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

import numpy as np

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.exchange import BACKGROUND
from inkapp.formats.mask_folders import IMAGES, MaskFolder
from inkapp.formats.masks import UNLABELLED
from inkapp.formats.pictures import read_picture
from inkapp.image.labelled import Labelled, Rgb
from inkapp.image.objects import Point
from inkapp.project.items import Item, Kind, Status
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.tasks.batch import Source


@dataclass(frozen=True)
class Annotated:
    """A picture whose ids are positions in `classes`, or -1. `path` names it in errors."""

    path: Path
    labelled: Labelled
    classes: tuple[str, ...]

    def load(self) -> tuple[Rgb, Ints]:
        rgb, ids = self.labelled.rgb(), self.labelled.ids()
        if rgb.shape[:2] != ids.shape:
            raise InkappError(
                f"{self.path} is {rgb.shape[1]} x {rgb.shape[0]} pixels upright, but its labels "
                f"are {ids.shape[1]} x {ids.shape[0]}. Give them the same size."
            )
        return rgb, ids

    def among(self, classes: Sequence[str]) -> Labelled:
        """Number the labels by another list, which holds all of their classes."""
        new_ids = np.array([*map(classes.index, self.classes), UNLABELLED], np.int16)
        key = self.labelled.key and (self.labelled.key, new_ids.tobytes())
        return replace(self.labelled, ids=lambda: new_ids[self.labelled.ids()], key=key)


@dataclass(frozen=True)
class AcceptedPictures:
    """What `train_pictures` takes, with the examples by item. `BACKGROUND` is class 0."""

    classes: tuple[str, ...]
    examples: dict[int, Labelled]


def accepted_pictures(project: Project) -> AcceptedPictures:
    """Take a snapshot of the confirmed objects of accepted pictures. No picture is read yet."""
    pages = {
        item: project.picture_page(item.id)
        for item in project.items()
        if item.kind is Kind.IMAGE and item.status is Status.ACCEPTED
    }
    classes = tuple(dict.fromkeys([BACKGROUND, *(each.name for each in project.classes())]))
    examples = {
        item.id: _labelled(project, item, page, classes)
        for item, page in pages.items()
        # An edit since the listing has taken the acceptance back.
        if project.item(item.id).status is Status.ACCEPTED and not page.frame.is_empty
    }
    return AcceptedPictures(classes, examples)


def project_sources(project: Project) -> list[Source[Annotated]]:
    """List a project's pictures, of which only the accepted ones give anything."""
    accepted = accepted_pictures(project)

    def read(item: Item) -> Annotated | None:
        labelled = accepted.examples.get(item.id)
        return Annotated(_path(project, item), labelled, accepted.classes) if labelled else None

    return [
        Source(PurePath(item.name), _path(project, item), partial(read, item), item.page)
        for item in project.items()
        if item.kind is Kind.IMAGE
    ]


def mask_folder_sources(path: Path) -> list[Source[Annotated]]:
    folder = MaskFolder.at(path)

    def read(picture: Path, mask: Path | None) -> Annotated | None:
        if mask is None:
            return None
        labelled = Labelled(partial(read_rgb, picture), partial(folder.ids, mask))
        return Annotated(picture, labelled, folder.classes)

    return [
        Source(picture.relative_to(path / IMAGES), picture, partial(read, picture, mask))
        for picture, mask in folder.masks.items()
    ]


def read_rgb(path: Path, page: int = 0) -> Rgb:
    return read_picture(path, page).rgb


def _path(project: Project, item: Item) -> Path:
    assert item.path is not None
    return project.folder / item.path


def _labelled(project: Project, item: Item, page: PicturePage, classes: Sequence[str]) -> Labelled:
    path = _path(project, item)
    class_ids = tuple(classes.index(each.class_name) for each in page.confirmed)

    def rgb() -> Rgb:
        pixels = read_rgb(path, item.page)
        if pixels.shape[:2] != page.frame.shape:
            raise InkappError(f"{path} changed size after it was labelled. Put the original back.")
        return pixels

    key = path, item.page, item.fingerprint, page.revision, class_ids
    return Labelled(rgb, partial(_painted, page, class_ids), key)


def _painted(page: PicturePage, class_ids: Sequence[int]) -> Ints:
    """Paint objects from the bottom up. Beside a mere point, the background is not known."""
    has_points = any(isinstance(each.shape, Point) for each in page.confirmed)
    ids = np.full(page.frame.shape, UNLABELLED if has_points else 0, np.int16)
    for each, class_id in zip(page.confirmed, class_ids, strict=True):
        if mask := each.shape.mask(page.frame):
            np.putmask(ids[mask.bounds.within(page.frame)], mask.pixels, class_id)
    return ids
