"""The crops that the gallery shows, made on workers as their rows come near."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inkapp.arrays import Ints
from inkapp.gui.canvas.badges import Badge, badge_of, class_badges
from inkapp.gui.dataset.gallery.tiles import Caption, InkCrops, PictureCrops, TileStyle, tile
from inkapp.gui.dataset.views import NotedObject
from inkapp.gui.panels.entries import is_doubtful, sureness
from inkapp.gui.workers import Worker
from inkapp.image.labelled import Rgb
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NO_CLASS, Object, State, by_id
from inkapp.project.page import Page
from inkapp.project.project import Project
from inkapp.project.search.found import Found
from inkapp.tasks.projects.loading import load_picture

WORKERS = 2
MOST_PICTURE_BYTES = 64 * 2**20
"""Decoded pictures are kept up to this size, as a sorted list meets each of them many times."""

Key = tuple[int, int]
"""An item, and the id of one of its objects."""


@dataclass(frozen=True)
class Crop:
    """The tile of an object.

    Attributes:
        shown: The object as it is drawn. None if nothing could be.
        found: That as an edit of many takes it, if it is one of its page's labels or suggestions.
        ink_revision: That of its drawing, whose strokes may move while the symbol stays the same.
        age: How often the crops had been outdated when this one was last checked.
    """

    image: QImage
    caption: Caption
    shown: Object | None = None
    found: Found | None = None
    ink_revision: int | None = None
    age: int = 0

    @property
    def awaits_verdict(self) -> bool:
        """Whether it shows a suggestion that could be confirmed."""
        shown = self.shown if self.found else None
        return shown is not None and not shown.is_confirmed and shown.class_name != NO_CLASS

    def claims_the_same(self, other: "Crop") -> bool:
        """Tell whether both show one class and geometry, however sure of them."""
        return bool(self.found and other.found and claims(self.found) == claims(other.found))


def claims(found: Found) -> Ints:
    """Return a number for each object, which changes with its class or its geometry."""
    claimed: Ints = found.records["class"].astype(np.int64) << 32 | found.records["geometry"]
    return claimed


class Crops(QObject):
    """A cache of the crops that are wanted, and of no others.

    All that are wanted of an item are made together. `ready` sends their keys, and those of the
    ones that look different.
    """

    ready = Signal(object, object)

    def __init__(self, project: Project, style: TileStyle, parent: QObject) -> None:
        super().__init__(parent)
        self.style = style
        self._project, self._pictures = project, _Pictures(project)
        self._crops: dict[Key, Crop] = {}
        self._wanted: dict[Key, NotedObject] = {}
        self._due: dict[int, list[NotedObject]] = {}
        self._age = 0
        self._drawing: dict[Worker, int | None] = {
            Worker("crops", self): None for _ in range(WORKERS)
        }

    @property
    def is_busy(self) -> bool:
        return any(item is not None for item in self._drawing.values())

    def get(self, key: Key) -> Crop | None:
        return self._crops.get(key)

    def want(self, objects: Sequence[NotedObject]) -> None:
        """Get these ready, in this order, and let go of all others."""
        self._wanted = {(each.item, each.object_id): each for each in objects}
        self._crops = {key: self._crops[key] for key in self._wanted if key in self._crops}
        self._plan()

    def outdate(self) -> None:
        """Check each crop against the store. The old one serves until then."""
        self._age += 1
        self._plan()

    def restyle(self, style: TileStyle) -> None:
        if style != self.style:
            self.style = style
            self._crops.clear()
            self.outdate()

    def close(self) -> None:
        for worker in self._drawing:
            worker.close()

    def _plan(self) -> None:
        self._due = defaultdict(list)
        for key, each in self._wanted.items():
            if key not in self._crops or self._crops[key].age != self._age:
                self._due[each.item].append(each)
        self._start()

    def _start(self) -> None:
        for worker in [worker for worker, item in self._drawing.items() if item is None]:
            item = next((item for item in self._due if item not in self._drawing.values()), None)
            if item is None:
                return
            objects = self._due.pop(item)
            old = [(each, self._crops.get(each[:2])) for each in objects]
            self._drawing[worker] = item
            keep = partial(self._keep, worker, self.style, self._age)
            work = partial(self._draw, item, old, self.style)
            worker.submit(work, keep, partial(self._fail, keep, objects))

    def _draw(
        self, item: int, old: Sequence[tuple[NotedObject, Crop | None]], style: TileStyle, _: object
    ) -> dict[Key, Crop]:
        """What changes between the two readings is taken as outdated by an edit, so left alone."""
        found = self._project.search.find(each[:2] for each, _ in old)
        records = {key: found[place] for place, key in enumerate(found)}
        cropper = _Cropper(self._project.any_page(item), style, partial(self._pictures.get, item))
        return {each[:2]: cropper.crop(each, records.get(each[:2]), crop) for each, crop in old}

    def _fail(
        self, keep: Callable[[dict[Key, Crop]], None], objects: list[NotedObject], problem: str
    ) -> None:
        look = self.style.colours
        caption = Caption(Badge("!", look.danger), "Unreadable", "", look.muted, problem)
        crop = Crop(tile(self.style, lambda _: None, caption), caption)
        keep({each[:2]: crop for each in objects})

    def _keep(self, worker: Worker, style: TileStyle, age: int, made: dict[Key, Crop]) -> None:
        item, self._drawing[worker] = self._drawing[worker], None
        made = {key: made[key] for key in made if key in self._wanted and style == self.style}
        redrawn = {
            key
            for key, crop in made.items()
            if key not in self._crops or self._crops[key].image is not crop.image
        }
        self._crops.update({key: replace(crop, age=age) for key, crop in made.items()})
        if age == self._age and item in self._due:  # It was asked for again meanwhile.
            self._due[item] = [each for each in self._due[item] if each[:2] not in made]
            if not self._due[item]:
                del self._due[item]
        self._start()
        self.ready.emit(set(made), redrawn)


class _Cropper:
    """The maker of one page's crops."""

    def __init__(self, page: Page[Any], style: TileStyle, pixels: Callable[[], Rgb]) -> None:
        self._style, self._badges = style, class_badges(page.classes)
        self._shown, self._rejected = by_id(page.shown), by_id(page.rejected)
        self._revision = page.revision if isinstance(page, InkPage) else None
        self._painter: Any = (
            InkCrops(page, style)
            if isinstance(page, InkPage)
            else PictureCrops(page, style, pixels)
        )

    def crop(self, noted: NotedObject, found: Found | None, old: Crop | None) -> Crop:
        """An object that is gone keeps its place, struck out, so that no other moves."""
        stored = self._shown.get(noted.object_id)
        shown = stored or self._rejected.get(noted.object_id) or noted.stand_in
        shown = shown or (old.shown if old else None)
        caption = self._caption(noted, shown, is_stored=stored is not None)
        if shown is None:
            return Crop(tile(self._style, lambda _: None, caption), caption)
        crop = Crop(QImage(), caption, shown, stored and found, self._revision)
        is_alike = old and (old.caption, old.ink_revision) == (caption, self._revision)
        if old and is_alike and (stored is None or crop.claims_the_same(old)):
            return replace(crop, image=old.image)
        paint = partial(self._painter.paint, shown, noted.rivals, caption)
        return replace(crop, image=tile(self._style, paint, caption))

    def _caption(self, noted: NotedObject, shown: Object | None, *, is_stored: bool) -> Caption:
        look = self._style.colours
        if shown is None:
            return Caption(Badge("?", look.faint), "Gone", "", look.muted, noted.note, True)
        badge, name = badge_of(self._badges, shown), shown.class_name or "No class"
        if not is_stored and shown is noted.stand_in:
            return Caption(replace(badge, filled=False), name, "", look.muted, noted.note)
        if not is_stored:
            name = "Rejected" if shown.state is State.REJECTED else "Gone"
            return Caption(badge, name, "", look.muted, noted.note, True)
        if shown.is_confirmed:
            return Caption(badge, name, "✓", look.good, noted.note)
        tone = look.warning if is_doubtful(shown) else look.muted
        return Caption(badge, name, sureness(shown.confidence).split()[0], tone, noted.note)


class _Pictures:
    """The pictures that were decoded last. Any thread may ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._kept: OrderedDict[int, Rgb] = OrderedDict()
        self._lock = Lock()

    def get(self, item: int) -> Rgb:
        with self._lock:
            rgb = self._kept.pop(item, None)
        if rgb is None:
            rgb = load_picture(self._project, item).rgb
        with self._lock:
            self._kept[item] = rgb
            size = sum(each.nbytes for each in self._kept.values())
            while size > MOST_PICTURE_BYTES and len(self._kept) > 1:
                size -= self._kept.popitem(last=False)[1].nbytes
        return rgb
