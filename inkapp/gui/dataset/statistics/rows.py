"""The model of a list whose rows paint themselves."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt

from inkapp.gui.dataset.item_list import Index

_ROOT = QModelIndex()


class SpokenRows(QAbstractListModel):
    """What a screen reader reads of a row, and its tooltip, each made when it is asked for."""

    def __init__(self, speak: Callable[[int], str], parent: QObject) -> None:
        super().__init__(parent)
        self._speak, self._count = speak, 0

    def follow(self, count: int) -> None:
        """Take note that the rows have changed. While they are as many, the view stays as it is."""
        if count != self._count:
            self.beginResetModel()
            self._count = count
            self.endResetModel()
        elif count:
            self.dataChanged.emit(self.index(0), self.index(count - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<nobr>{escape(self._speak(index.row()))}</nobr>"
        return self._speak(index.row()) if role == Qt.ItemDataRole.DisplayRole else None
