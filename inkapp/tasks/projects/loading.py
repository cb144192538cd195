"""Reading the sources of a project's items: ink into the store, and pixels into memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.files import parse_ink_labels
from inkapp.formats.jsonl import line_name
from inkapp.formats.pictures import Picture, read_picture
from inkapp.image.pages import LONGEST_SIDE, looks_like_page
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind, Status
from inkapp.project.project import Project
from inkapp.tasks.projects.files import check_fit
from inkapp.tasks.projects.identity import as_held, identify, is_replaced, read_source
from inkapp.tasks.projects.moves import follow_moves
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.storing import symbols_to_store


class InkSource(NamedTuple):
    """The contents of a drawing's file, and that file's fingerprint."""

    labels: InkLabels
    fingerprint: str

    def store(self, project: Project, item: int, *, again: bool = False) -> None:
        labels = self.labels
        if not again and (name := line_name(labels.source)):
            earlier = line_name(project.source_fields(item))
            project.imports.title(item, name.name, earlier.name if earlier else None)
        project.imports.drawing(
            item,
            labels.drawing,
            self.fingerprint,
            symbols_to_store(labels),
            labels.links,
            labels.tags,
            reviewed=labels.accepted,
            partial=labels.partial,
            source=labels.source,
            roles=labels.roles,
            again=again,
        )
        project.imports.subset(item, labels.subset)


def import_labelled(project: Project, items: Iterable[Item], progress: Progress) -> list[str]:
    """Bring in the new or changed files of ink that hold symbols. Return what went wrong."""
    problems = []
    for item in items:
        progress(0, "Reading")
        try:
            bring_symbols(project, item)
        except InkappError as error:
            problems.append(str(error))
    return problems


def bring_symbols(project: Project, item: Item) -> bool:
    """Store a drawing's file if it is new and holds symbols, or has changed. Tell if it was."""
    source = unread_source(project, item)
    if not (source and (item.fingerprint or source.labels.objects)):
        return False
    source.store(project, item.id)
    return True


def unread_source(project: Project, item: Item) -> InkSource | None:
    """Return what the item's source holds, or None if the stored page stands.

    It stands once the user has worked on it, and while its source is unchanged or gone.
    """
    if item.path is None or item.kind is not Kind.INK or project.imports.is_touched(item.id):
        return None
    path = project.folder / item.path
    if item.fingerprint is not None and not path.exists():
        return None
    data, fingerprint = read_source(path)
    if fingerprint == item.fingerprint:
        return None
    return InkSource(parse_ink_labels(data, path, item.page), fingerprint)


SMALLEST_LEVEL = 256
MOST_KEPT = 2
"""The picture in hand and the next."""

Levels = tuple[NDArray[np.uint8], ...]


@dataclass(frozen=True, eq=False)
class LoadedPicture:
    """A picture in memory. `levels` is its `rgb`, then ever smaller copies to show from afar."""

    picture: Picture
    levels: Levels

    @cached_property
    def is_page(self) -> bool:
        """Whether it looks like a sketch or a scan, whose ink could be cleaned or traced."""
        return looks_like_page(next(e for e in self.levels if max(e.shape) <= LONGEST_SIDE))


class PictureCache:
    """The pictures that were last asked for. Any thread may ask.

    A picture gets the labels that lie beside it before it is handed out.
    """

    def __init__(self, project: Project) -> None:
        self.sidecars = SidecarReader(project)
        self._project = project
        self._kept: dict[int, LoadedPicture] = {}
        self._lock = Lock()

    def get(self, item: int) -> LoadedPicture:
        with self._lock:
            loaded = self._kept.pop(item, None)
        if loaded is None:
            follow_swap(self._project, item)
            self.sidecars.bring(item)
            picture = load_picture(self._project, item)
            loaded = LoadedPicture(picture, halvings(picture.rgb))
        with self._lock:
            self._kept = dict([*self._kept.items(), (item, loaded)][-MOST_KEPT:])
        return loaded


def follow_swap(project: Project, item: int) -> None:
    """If another picture has taken an item's name since the last rescan, look for its own."""
    if is_replaced(project, project.item(item)) and project.sources.holds_work(item):
        follow_moves(project)


def load_picture(project: Project, item: int) -> Picture:
    """Read an item's picture. One that no longer fits the work done on it is refused."""
    listed = project.item(item)
    assert listed.path is not None
    path = project.folder / listed.path
    picture = read_picture(path, listed.page)
    known = project.sources.identity(item)
    # With work on it, the old identity stays until the user has seen that the file changed.
    if check_fit(project, item, picture, path) or (known and listed.status is Status.ACCEPTED):
        return picture
    now = (known and as_held(path, listed.page, known)) or identify(path, listed.page, picture)
    height, width = picture.rgb.shape[:2]
    if now != known or project.picture_page(item).frame.shape != (height, width):
        with project.imports.together():
            project.imports.picture(item, width, height, now.fingerprint or "")
            project.sources.identify({item: now})
    return picture


def halvings(rgb: NDArray[np.uint8]) -> Levels:
    levels = [rgb]
    while max(levels[-1].shape) > SMALLEST_LEVEL:
        height, width = levels[-1].shape[:2]
        size = (max(width // 2, 1), max(height // 2, 1))
        half = cv2.resize(levels[-1], size, interpolation=cv2.INTER_AREA)
        levels.append(np.asarray(half, np.uint8))
    return tuple(levels)
