"""Going through an object's keypoints: which comes next, and the edits that place them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import Box, Keypoints, Skeleton, Visibility
from inkapp.geometry.outlined_keypoints import within
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.workspace import Workspace
from inkapp.project import skeletons

NO_SKELETON = "“{}” has no keypoints yet. {} names them."


class Placing(QObject):
    """The keypoint tool's progress through the selected object, or through a new one.

    Each point is stored as it is placed. The next one is the first that is neither placed nor
    skipped, so it follows undo and redo too.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, scene: PictureScene, edits: PictureEdits) -> None:
        super().__init__(scene)
        self._workspace, self._scene, self._edits = workspace, scene, edits
        self._subject: tuple[int | None, frozenset[int], Skeleton] | None = None
        self._begun: Keypoints | None = None
        self._skipped: set[int] = set()
        self._chosen: int | None = None
        self._latest: int | None = None

    @property
    def shape(self) -> Keypoints | None:
        """The keypoints of the selected object. Where it could have some, all are absent."""
        match self._scene.selected:
            case [only] if isinstance(only.shape, Keypoints):
                count = len(self._skeleton_of(only.class_name).names)
                return only.shape.rearranged(range(count)) if count else only.shape
            case [only] if names := self._skeleton_of(only.class_name).names:
                return within(only.shape, Keypoints.absent(len(names)))
        return None

    @property
    def class_name(self) -> str:
        return self._scene.selected[0].class_name if self.shape else self._edits.class_name

    @property
    def skeleton(self) -> Skeleton:
        """That of the selected object, or else of the class in hand. It may have no points."""
        own, shape = self._skeleton_of(self.class_name), self.shape
        return Skeleton.numbered(len(shape.points)) if shape and not own.names else own

    @property
    def next_point(self) -> int | None:
        """The point that a click would place, or None if a click would start another object."""
        if self._chosen is not None:
            return self._chosen
        done = self._skipped.union(shape.placed if (shape := self.shape) else ())
        return next((n for n in range(len(self.skeleton.names)) if n not in done), None)

    def states(self) -> list[str]:
        """Say in a word what has become of each point."""
        count = len(self.skeleton.names)
        shape = self.shape or Keypoints.absent(count)
        words = {Visibility.VISIBLE: "visible", Visibility.OCCLUDED: "occluded"}
        return [
            words.get(each, "skipped" if index in self._skipped else "")
            for index, each in enumerate(shape.visibility)
        ]

    def handlers(self) -> Handlers:
        handlers: Handlers = {}
        if self.skeleton.names:
            handlers[Command.SKIP_POINT] = partial(self._in_turn, self._skip)
        if (shape := self.shape) and self._latest in shape.placed:
            handlers[Command.OCCLUDE] = partial(self.occlude, self._latest)
        return handlers

    def follow(self) -> None:
        """Start afresh when another object is in hand, unless it is the one that was just begun."""
        subject = self._workspace.item, self._scene.selection, self.skeleton
        if subject != self._subject:
            if [each.shape for each in self._scene.selected] != [self._begun]:
                self._skipped, self._chosen, self._latest = set(), None, None
            self._subject, self._begun = subject, None

    def choose(self, index: int) -> None:
        """Make a point the next, whether it is placed, skipped or yet to come."""

        def choose() -> None:
            self._chosen = self._latest = index

        self._in_turn(choose)

    def touch(self, index: int) -> None:
        """Note that the user has pointed at a placed point."""
        self._latest = index
        self.changed.emit()

    def place(self, place: Floats, visibility: Visibility) -> None:
        def put() -> None:
            index, shape = self._turn_to_next(), self.shape
            self._chosen, self._latest = None, index
            self._skipped.discard(index)
            if shape:
                self._edits.reshape(shape.with_point(index, place, visibility), "Place point")
            else:
                blank = Keypoints.absent(len(self.skeleton.names))
                self._begin(blank.with_point(index, place, visibility))

        self._in_turn(put)

    def enclose(self, box: Box) -> None:
        """Start an object from its box."""

        def begin() -> None:
            self._scene.select(())
            self._turn_to_next()
            self._begin(Keypoints.absent(len(self.skeleton.names), box))

        self._in_turn(begin)

    def occlude(self, index: int) -> None:
        """Make a visible point occluded, or an occluded one visible."""

        def toggle() -> None:
            if (shape := self.shape) and index in shape.placed:
                is_visible = shape.visibility[index] is Visibility.VISIBLE
                other = Visibility.OCCLUDED if is_visible else Visibility.VISIBLE
                self._chosen, self._latest = None, index
                toggled = shape.with_point(index, shape.points[index], other)
                self._edits.reshape(toggled, f"Mark {other.name.lower()}")

        self._in_turn(toggle)

    def _skip(self) -> None:
        index = self._turn_to_next()
        self._chosen = None
        self._skipped.add(index)
        if (shape := self.shape) and index in shape.placed:
            removed = shape.with_point(index, np.zeros(2), Visibility.ABSENT)
            self._edits.reshape(removed, "Remove point")

    def _turn_to_next(self) -> int:
        """Return the next point, which after the last is the first of a new object."""
        if self.next_point is None:
            self._scene.select(())
            self._skipped.clear()
        if (index := self.next_point) is None:
            raise InkappError(NO_SKELETON.format(self.class_name, with_keys("{EDIT_SKELETON}")))
        return index

    def _begin(self, shape: Keypoints) -> None:
        self._begun = shape
        self._edits.add_figure(shape)

    def _in_turn(self, act: Callable[[], object]) -> None:
        """Act once any earlier input is through, since that decides which point is meant."""

        def act_and_tell() -> None:
            act()
            self.changed.emit()

        self._workspace.attempt(act_and_tell)

    def _skeleton_of(self, class_name: str) -> Skeleton:
        return skeletons.of_class(self._workspace.classes, class_name) or Skeleton(())
