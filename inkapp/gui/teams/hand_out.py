"""The dialog that asks who gets which items."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from inkapp.gui.panels.export import FIELD_WIDTH
from inkapp.gui.panels.widgets import ask_for_path, column, label, row
from inkapp.tasks.batch.running import counted

OVERLAPS = {
    "None: each item goes to one person": 0.0,
    **{f"{share:.0%} of the items go to two people": share for share in (0.1, 0.2, 0.5)},
    "Every item goes to two people": 1.0,
}


class HandOutDialog(QDialog):
    """The dialog of handing out. Its answers stay for the next time."""

    def __init__(self, parent: QWidget, project: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hand out")
        self._project = project
        self._scopes: list[Sequence[int]] = []
        self.names = QLineEdit(placeholderText="Names, with commas between")
        self.scope, self.overlaps = QComboBox(), QComboBox()
        self.overlaps.addItems(list(OVERLAPS))
        self.overlaps.setToolTip("Items that two people label show how far they agree")
        self.destination = QLineEdit(
            str(user_documents_path() / "inkapp" / f"{project.name} handouts")
        )
        self.destination.setMinimumWidth(FIELD_WIDTH)
        self.forecast = label(look="muted", wrap=True)
        browse = QPushButton("Choose…", autoDefault=False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Hand out", QDialogButtonBox.ButtonRole.AcceptRole)
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        fields = {"People": self.names, "Items": self.scope, "Overlap": self.overlaps}
        for name, field in fields.items():
            field.setAccessibleName(name)
            form.addRow(label(name), field)
        self.destination.setAccessibleName("Folder")
        form.addRow(label("Folder"), row(self.destination, browse))
        layout = column(form, self.forecast, buttons, margin=18, spacing=16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        browse.clicked.connect(self._browse)
        for text in (self.names, self.destination):
            text.textChanged.connect(self._reconsider)
        for choice in (self.scope, self.overlaps):
            choice.currentIndexChanged.connect(self._reconsider)

    @property
    def people(self) -> list[str]:
        return [name for each in self.names.text().split(",") if (name := each.strip())]

    @property
    def items(self) -> Sequence[int]:
        return self._scopes[self.scope.currentIndex()] if self.scope.count() else ()

    @property
    def overlap(self) -> float:
        return OVERLAPS[self.overlaps.currentText()] if len(self.people) > 1 else 0

    @property
    def folder(self) -> Path:
        return self._project / os.path.expanduser(self.destination.text().strip())  # noqa: PTH111 (never raises)

    def ask(self, scopes: Mapping[str, Sequence[int]]) -> None:
        """Offer sets of items by their titles, the likeliest first."""
        self.scope.clear()
        self._scopes = list(scopes.values())
        self.scope.addItems([f"{title} ({len(items):,})" for title, items in scopes.items()])
        self._reconsider()
        self.names.setFocus()
        self.open()

    def _reconsider(self) -> None:
        people = len(self.people)
        self.overlaps.setEnabled(people > 1)
        self._go.setEnabled(bool(people and self.items and self.destination.text().strip()))
        share = round(len(self.items) * (1 + self.overlap) / max(people, 1))
        items = f"about {counted(share, 'item')}" if people else "their items"
        self.forecast.setText(
            f"Each person gets one file, with {items}, the classes and the model."
        )

    def _browse(self) -> None:
        start = next(filter(os.path.isdir, (self.folder, *self.folder.parents)), None)
        mode = QFileDialog.FileMode.Directory
        ask_for_path(self, "Hand out to", mode, lambda to: self.destination.setText(str(to)), start)
