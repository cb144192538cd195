"""The dialog that names a class's keypoints and joins them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from inkapp.errors import InkappError
from inkapp.geometry import Skeleton
from inkapp.gui.panels.widgets import Field, Line, column, label, restyle, row
from inkapp.project import skeletons

_SIDES = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
PERSON = Skeleton(
    ("nose", *(f"{side}_{part}" for part in _SIDES for side in ("left", "right"))),
    (
        *((15, 13), (13, 11), (16, 14), (14, 12), (11, 12), (5, 11), (6, 12), (5, 6), (5, 7)),
        *((6, 8), (7, 9), (8, 10), (1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6)),
    ),
)
"""The 17 points of COCO's people."""


@dataclass(eq=False)
class _Point:
    """A point as it is being edited. `origin` is its number in the stored skeleton."""

    name: str
    origin: int | None = None


class SkeletonDialog(QDialog):
    """The editor of one skeleton. Points keep their identity as they are renamed and moved."""

    def __init__(
        self,
        parent: QWidget | None,
        class_name: str,
        stored: Skeleton,
        others: Mapping[str, Skeleton],
        save: Callable[[Skeleton, skeletons.Origins], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Skeleton of “{class_name}”")
        self._stored, self._save = stored, save
        self._points: list[_Point] = []
        self._edges: list[tuple[_Point, _Point]] = []
        self.names, self.joins, self.field = QListWidget(), QListWidget(), Field()
        self.models, self.note = QComboBox(), label(wrap=True)
        self._joined = Line("heading")
        self.names.setAccessibleName("Points")
        self.joins.setAccessibleName("Joined points")
        self.field.setAccessibleName("New point")
        self.field.setPlaceholderText("Name a point, then Enter")
        self.models.setAccessibleName("Copy a skeleton")
        self.models.setPlaceholderText("Copy from…")
        choices = {"COCO person, 17 points": PERSON, **others}
        self.models.addItems([*choices])
        self.models.textActivated.connect(lambda name: self._adopt(choices[name]))
        self.names.itemChanged.connect(self._rename)
        self.names.currentRowChanged.connect(self._show_joins)
        self.joins.itemChanged.connect(self._join)
        self.field.left.connect(self._add)
        self._lay_out()
        self._adopt(stored)
        self.field.setFocus()

    def accept(self) -> None:
        if self.field.text().strip():
            self._add()
        number = self._points.index
        edges = tuple((number(start), number(end)) for start, end in self._edges)
        skeleton = Skeleton(tuple(each.name for each in self._points), edges)
        try:
            skeletons.check(skeleton)
        except InkappError as error:
            restyle(self.note, str(error), "error")
        else:
            self._save(skeleton, [each.origin for each in self._points])
            super().accept()

    def _lay_out(self) -> None:
        def button(text: str, act: Callable[[], object]) -> QPushButton:
            made = QPushButton(text, autoDefault=False)
            made.clicked.connect(lambda: act())
            return made

        kinds = QDialogButtonBox.StandardButton
        closing = QDialogButtonBox(kinds.Save | kinds.Cancel)
        closing.accepted.connect(self.accept)
        closing.rejected.connect(self.reject)
        arranging = row(
            button("Up", lambda: self._move(-1)),
            button("Down", lambda: self._move(1)),
            button("Remove", self._remove),
        )
        lists = row(spacing=16)
        adding = row(self.field, button("Add", self._add))
        lists.addLayout(column(label("Points", "heading"), self.names, adding, arranging), 1)
        lists.addLayout(column(self._joined, self.joins), 1)
        self.setLayout(column(lists, self.note, row(self.models, closing), margin=16, spacing=12))
        self.resize(560, 600)

    def _adopt(self, skeleton: Skeleton) -> None:
        origins = skeleton.origins_in(self._stored)
        self._points = [*map(_Point, skeleton.names, origins)]
        self._edges = [(self._points[start], self._points[end]) for start, end in skeleton.edges]
        self._show(0)

    def _add(self) -> None:
        if name := self.field.text().strip():
            self.field.clear()
            self._points.append(_Point(name))
            self._show(len(self._points) - 1)

    def _rename(self, item: QListWidgetItem) -> None:
        self._points[self.names.row(item)].name = item.text().strip()
        self._show_joins()

    def _move(self, step: int) -> None:
        old = self.names.currentRow()
        if old >= 0 and 0 <= old + step < len(self._points):
            self._points.insert(old + step, self._points.pop(old))
            self._show(old + step)

    def _remove(self) -> None:
        if (index := self.names.currentRow()) >= 0:
            gone = self._points.pop(index)
            self._edges = [edge for edge in self._edges if gone not in edge]
            self._show(min(index, len(self._points) - 1))

    def _join(self, item: QListWidgetItem) -> None:
        ends = self._points[self.names.currentRow()], self._points[self.joins.row(item)]
        self._edges = [edge for edge in self._edges if {*edge} != {*ends}]
        if item.checkState() is Qt.CheckState.Checked:
            self._edges.append(ends)

    def _show(self, marked: int) -> None:
        with QSignalBlocker(self.names):
            self.names.clear()
            for point in self._points:
                item = QListWidgetItem(point.name, self.names)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.names.setCurrentRow(marked)
        self._show_joins()
        kept = {each.origin for each in self._points}
        if lost := [name for index, name in enumerate(self._stored.names) if index not in kept]:
            restyle(self.note, f"Objects will lose these points: {', '.join(lost)}.", "warning")
        else:
            restyle(self.note, "Points are placed in this order. Double-click to rename.", "muted")

    def _show_joins(self) -> None:
        marked = self._points[self.names.currentRow()] if self._points else None
        self._joined.setText(f"“{marked.name}” is joined to" if marked else "Edges")
        joined = {end for edge in self._edges if marked in edge for end in edge}
        with QSignalBlocker(self.joins):
            self.joins.clear()
            for point in self._points:
                item = QListWidgetItem(point.name, self.joins)
                states = Qt.CheckState
                item.setCheckState(states.Checked if point in joined else states.Unchecked)
                item.setHidden(point is marked)
