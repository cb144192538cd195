"""Reading items into memory, and keeping ready those that the user may turn to next."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

from PySide6.QtCore import QObject

from inkapp.errors import InkappError
from inkapp.gui.workers import Worker, ignore
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Kind
from inkapp.project.page import Page
from inkapp.project.project import Project
from inkapp.tasks.projects.loading import LoadedPicture, PictureCache
from inkapp.tasks.projects.opening import load_page

_READING = tuple(Lock() for _ in range(64))


class Loaded(NamedTuple):
    """An item in memory. `pixels` are its picture's, or those that a drawing was traced from."""

    page: Page[Any]
    pixels: LoadedPicture | None


def load_drawing(project: Project, item: int) -> InkPage:
    """A worker that wants a file which another is reading waits for that, and reads none."""
    with _READING[item % len(_READING)]:
        return load_page(project, item)


def load(project: Project, pictures: PictureCache, item: int) -> Loaded:
    listed = project.item(item)
    if listed.traced_from is not None:
        with suppress(InkappError):  # The ink is still worth having without its photograph.
            photograph = pictures.get(listed.traced_from)
            return Loaded(load_page(project, item), photograph)
        return Loaded(project.page(item), None)
    if listed.kind is Kind.INK:
        return Loaded(load_drawing(project, item), None)
    picture = pictures.get(item)
    return Loaded(project.picture_page(item), picture)


class Prefetcher(QObject):
    """A cache of the items that are `wanted`. If one cannot be read, opening it says why."""

    def __init__(self, read: Callable[[int], Loaded], parent: QObject) -> None:
        super().__init__(parent)
        self.wanted: tuple[int, ...] = ()
        self.worker = Worker("read ahead", self)
        self._read = read
        self._ready: dict[int, Loaded] = {}

    def want(self, items: Iterable[int | None]) -> None:
        """Get these items ready, in this order, and let go of all others."""
        wanted = tuple(dict.fromkeys(filter(None, items)))
        if wanted != self.wanted:
            self.wanted = wanted
            self._ready = {item: self._ready[item] for item in wanted if item in self._ready}
            self.worker.cancel()
            for item in wanted:
                if item not in self._ready:
                    self.worker.submit(partial(self._work, item), self.keep, ignore)

    def keep(self, loaded: Loaded) -> None:
        self._ready[loaded.page.item] = loaded

    def take(self, item: int) -> Loaded | None:
        self.wanted = ()
        return self._ready.pop(item, None)

    def _work(self, item: int, _: object) -> Loaded:
        return self._read(item)
