"""Bringing a project's pictures into memory. Only their size and fingerprint are stored."""

from dataclasses import dataclass
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.formats.pictures import Picture, read_picture
from inkapp.project.project import Project
from inkapp.tasks.source_files import check_fit, read_source

SMALLEST_LEVEL = 256
MOST_KEPT = 2
"""The picture in hand and the next."""

Levels = tuple[NDArray[np.uint8], ...]


@dataclass(frozen=True, eq=False)
class LoadedPicture:
    """`levels` is `picture.rgb`, then ever smaller copies for showing it from afar."""

    picture: Picture
    levels: Levels


class PictureShelf:
    """Keeps the pictures that were last asked for. Any thread may ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._kept: dict[int, LoadedPicture] = {}
        self._lock = Lock()

    def get(self, item: int) -> LoadedPicture:
        with self._lock:
            loaded = self._kept.pop(item, None)
        if loaded is None:
            picture = load_picture(self._project, item)
            loaded = LoadedPicture(picture, halvings(picture.rgb))
        with self._lock:
            self._kept = dict([*self._kept.items(), (item, loaded)][-MOST_KEPT:])
        return loaded


def load_picture(project: Project, item: int) -> Picture:
    """Read an item's picture. One that no longer fits the work done on it is refused."""
    listed = project.item(item)
    assert listed.path is not None
    path = project.folder / listed.path
    picture = read_picture(path, listed.page)
    # With work on it, the old fingerprint stays until the user has seen that the file changed.
    if not check_fit(project, item, picture, path):
        height, width = picture.rgb.shape[:2]
        fingerprint = read_source(path)[1]
        if fingerprint != listed.fingerprint or project.picture_page(item).frame.shape != (
            height,
            width,
        ):
            project.imports.picture(item, width, height, fingerprint)
    return picture


def halvings(rgb: NDArray[np.uint8]) -> Levels:
    levels = [rgb]
    while max(levels[-1].shape) > SMALLEST_LEVEL:
        height, width = levels[-1].shape[:2]
        size = (max(width // 2, 1), max(height // 2, 1))
        half = cv2.resize(levels[-1], size, interpolation=cv2.INTER_AREA)
        levels.append(np.asarray(half, np.uint8))
    return tuple(levels)
