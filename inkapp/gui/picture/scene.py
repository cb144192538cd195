"""What the layers paint and the tools point at: a picture, its objects and the selection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal

from inkapp.arrays import Floats, Ints
from inkapp.geometry import Bounds, Shape
from inkapp.gui.canvas.badges import Badge, badge_of, class_badges
from inkapp.gui.canvas.geometry import largest, meeting
from inkapp.gui.canvas.shades import Shades
from inkapp.project.changes import common_ends
from inkapp.project.classes import PALETTE
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import Hint, PicturePage
from inkapp.proposers.table import CLEAN
from inkapp.tasks.projects.loading import Levels

BACKGROUND, WAITING = "#20242b", "#8a9099"
"""The colours of a background hint and of a queued gesture."""
NEAR = 2
"""Objects whose boxes are within this many pixels of the picture are neighbours."""

Edges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class ShownObject:
    """An object as it is painted. Equal ones need no repainting."""

    shape: Shape
    badge: Badge
    selected: bool
    editable: bool
    confirmed: bool
    edges: Edges
    id: int = field(compare=False)


@dataclass(frozen=True, eq=False)
class Overlay:
    """An indexed image over the whole picture: its ever smaller copies, and each value's ARGB."""

    levels: Levels
    colours: list[int]
    opaque: bool = False


class Preview(NamedTuple):
    """A gesture that waits for its turn. One that `includes` nothing takes pixels away."""

    shape: Shape
    includes: bool = True


def rectangle(bounds: Bounds) -> QRectF:
    height, width = bounds.shape
    return QRectF(bounds.left, bounds.top, width, height)


class PictureScene(QObject):
    """The state of the canvas for a picture. `damaged` sends the area that a change touches.

    Attributes:
        shown: The objects that are not hidden, from the bottom up.
        just_drawn: Whether the selection is a figure that was selected only by being drawn.
        previews: The gestures that are queued.
        draft: The vertices of a polygon or a rotated box that is not yet finished.
        proved: Labels at any size, -1 where not proved, during and after an exact solve.
        overlays: The ink of a scan that is being cleaned, from the bottom up.
    """

    damaged = Signal(QRectF)
    selection_changed = Signal()
    draft_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.page: PicturePage | None = None
        self.levels: Levels = ()
        self.shown: list[ShownObject] = []
        self.badges: dict[str, Badge] = {}
        self.selection: frozenset[int] = frozenset()
        self.just_drawn = False
        self.previews: Sequence[Preview] = ()
        self.draft: Floats = np.empty((0, 2))
        self.proved: Ints | None = None
        self.overlays: Sequence[Overlay] = ()
        self._shades = Shades()
        self._edges: dict[str, Edges] = {}
        self._boxes = np.empty((0, 4))
        self._objects: list[PictureObject] = []  # One for each that is shown.
        self._hints: set[tuple[Shape, str]] = set()

    @property
    def frame(self) -> Bounds:
        return self.page.frame if self.page else Bounds(0, 0, 0, 0)

    @property
    def hints(self) -> tuple[Hint, ...]:
        return self.page.hints if self.page else ()

    @property
    def selected(self) -> list[PictureObject]:
        shown = self.page.shown if self.page and self.selection else ()
        return [each for each in shown if each.id in self.selection]

    def show(self, page: PicturePage | None, previews: Sequence[Preview] = ()) -> None:
        """Follow a page. Only the objects that differ from the last one's are looked at."""
        if not (page and self.page and page.item == self.page.item):
            self._shades = Shades()
        self.page, self.previews = page, previews
        classes = page.classes if page else ()
        edges = {each.name: each.skeleton.edges for each in classes if each.skeleton}
        if (badges := class_badges(classes)) != self.badges or edges != self._edges:
            self.badges, self._edges, self._objects = badges, edges, []
        self.selection = frozenset(each.id for each in self.selected)
        objects, old = _visible(page) if page else [], self.shown
        head, tail = common_ends(self._objects, objects)
        between = list(map(self._as_shown, objects[head : len(objects) - tail]))
        boxes = np.reshape([each.shape.bounds for each in between], (-1, 4))
        self._boxes = np.vstack([self._boxes[:head], boxes, self._boxes[len(old) - tail :]])
        self._objects, self.shown = objects, [*old[:head], *between, *old[len(old) - tail :]]
        old_hints = self._hints
        self._hints = {(hint.shape, self.colour(hint.class_name)) for hint in self.hints}
        self._hints |= {(preview.shape, WAITING) for preview in previews}
        changed = [each.shape for each in {*old[head : len(old) - tail]} ^ {*between}]
        self._damage([*changed, *(shape for shape, _ in old_hints ^ self._hints)])

    def select(self, ids: Iterable[int], *, just_drawn: bool = False) -> None:
        self.just_drawn = just_drawn
        old, self.selection = self.selection, frozenset(ids)
        if flipped := old ^ self.selection:
            rows = [row for row, each in enumerate(self.shown) if each.id in flipped]
            for row in rows:
                self.shown[row] = self._as_shown(self._objects[row])
            self._damage([self.shown[row].shape for row in rows])
            self.selection_changed.emit()

    def set_draft(self, vertices: Floats) -> None:
        both, self.draft = np.vstack([self.draft, vertices]), vertices
        if len(both):
            self.damaged.emit(rectangle(Bounds.around(both)))
            self.draft_changed.emit()

    def set_proved(self, proved: Ints | None) -> None:
        old, self.proved = self.proved, proved
        if old is not proved:
            self.damaged.emit(rectangle(self.frame))

    def set_overlays(self, overlays: Sequence[Overlay]) -> None:
        if overlays or self.overlays:
            self.overlays = overlays
            self.damaged.emit(rectangle(self.frame))

    def drop_draft(self) -> None:
        self.set_draft(self.draft[:0])

    def colour(self, class_name: str | None) -> str:
        if class_name is None:
            return BACKGROUND
        return self.badges[class_name].colour if class_name in self.badges else PALETTE[0]

    def shown_within(self, area: QRectF) -> list[ShownObject]:
        return [self.shown[index] for index in meeting(self._boxes, area)]

    def boxes_within(self, area: QRectF) -> Floats:
        return self._boxes[meeting(self._boxes, area)]

    def largest(self, area: QRectF, least: float, most: int) -> list[ShownObject]:
        return [self.shown[index] for index in largest(self._boxes, area, least, most)]

    def shade(self, shown: ShownObject) -> int:
        def rivals() -> list[int]:
            near = self.shown_within(
                rectangle(shown.shape.bounds).adjusted(-NEAR, -NEAR, NEAR, NEAR)
            )
            return [each.id for each in near if each.badge.colour == shown.badge.colour]

        return self._shades.of(shown.id, shown.badge.colour, rivals)

    def objects_at(self, place: Floats, reach: float) -> list[int]:
        """List the objects at a place, the smallest first so that all can be reached."""
        near = self.shown_within(rectangle(Bounds.around(place[None], reach)))
        found = [each for each in near if each.shape.is_hit(place, reach)]
        found.sort(key=lambda each: np.prod(each.shape.bounds.shape))
        return [each.id for each in found]

    def _as_shown(self, each: PictureObject) -> ShownObject:
        badge, selected = badge_of(self.badges, each), each.id in self.selection
        editable, edges = not each.traits.locked, self._edges.get(each.class_name, ())
        return ShownObject(each.shape, badge, selected, editable, each.is_confirmed, edges, each.id)

    def _damage(self, shapes: Sequence[Shape]) -> None:
        if shapes:
            corners = np.reshape([shape.bounds for shape in shapes], (-1, 2))
            handles = (shape.handles for shape in shapes if shape.overhangs)
            self.damaged.emit(rectangle(Bounds.around(np.vstack([corners, *handles]))))


def _visible(page: PicturePage) -> list[PictureObject]:
    """The ink of a scan that is being cleaned shows as an overlay instead."""
    ink = {each.id for each in page.proposed} if page.class_asked_of(CLEAN) else ()
    return [each for each in page.shown if not (each.traits.is_invisible or each.id in ink)]
