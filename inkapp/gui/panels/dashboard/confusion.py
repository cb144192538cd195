"""The confusion matrix: confirmed classes down the side, and predicted ones along the top."""

from collections import Counter
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from inkapp.gui.canvas.badges import Badge
from inkapp.gui.theme import colours, faded
from inkapp.project.records import Outcome

LONGEST_NAME = 14
SMALLEST_CELL, CELL_PADDING = 18, 10


class Confusion(QTableWidget):
    """The confusion matrix. `chosen` sends a visited cell's confirmed and predicted class."""

    chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.setObjectName("matrix")
        self.setAccessibleName("Confusion matrix")
        self.setToolTip("Rows are your classes, and columns the predicted ones")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(SMALLEST_CELL)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setSectionsClickable(False)
        self.currentCellChanged.connect(self._choose)

    def show_outcomes(self, outcomes: Sequence[Outcome], badges: Mapping[str, Badge]) -> None:
        counts = Counter((each.confirmed, each.prediction.class_name) for each in outcomes)
        present = {name for pair in counts for name in pair}
        self.names = [name for name in badges if name in present] + sorted(present - {*badges})
        keys = [badges[name].text if name in badges else name[:2] for name in self.names]
        self.clear()
        self.setRowCount(len(keys))
        self.setColumnCount(len(keys))
        self.setHorizontalHeaderLabels(keys)
        self.setVerticalHeaderLabels(
            [f"{key}  {_short(name)}" for key, name in zip(keys, self.names, strict=True)]
        )
        widest = self.fontMetrics().horizontalAdvance(f"{max(counts.values(), default=0):,}")
        self.horizontalHeader().setMinimumSectionSize(max(SMALLEST_CELL, widest + CELL_PADDING))
        look, totals = colours(), Counter(each.confirmed for each in outcomes)
        for (confirmed, predicted), count in counts.items():
            cell = QTableWidgetItem(f"{count:,}")
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            colour = look.accent if confirmed == predicted else look.warning
            cell.setBackground(faded(colour, 0.15 + 0.3 * count / totals[confirmed]))
            self.setItem(self.names.index(confirmed), self.names.index(predicted), cell)

    def _choose(self, row: int, column: int) -> None:
        if row >= 0:
            self.chosen.emit(self.names[row], self.names[column])


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
