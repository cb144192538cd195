"""The dialog that asks how to export, and then where."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from inkapp.formats.catalogue import DIAGRAM_FORMATS, INK_FORMATS, PICTURE_FORMATS
from inkapp.gui.panels.widgets import ask_for_path, column, label
from inkapp.tasks.splitting import Split

GROUPS = {"Pictures": PICTURE_FORMATS, "Labelled ink": INK_FORMATS, "Tidy diagram": DIAGRAM_FORMATS}
SPLITS = {
    "None": (),
    "80% train, 20% val": (80, 20),
    "80% train, 10% val, 10% test": (80, 10, 10),
    "70% train, 15% val, 15% test": (70, 15, 15),
}

Chosen = Callable[[str, Path, Split | None, bool], object]
"""Takes the format, the folder, the split, and whether to add what is unreviewed."""


class ExportDialog(QDialog):
    """It is kept between exports, and so are the choices in it."""

    def __init__(self, parent: QWidget, start: Path, chosen: Chosen) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._start, self._chosen = start, chosen
        self.formats, self.splits = QComboBox(maxVisibleItems=20), QComboBox()
        for group, formats in GROUPS.items():
            for name, title in formats.items():
                self.formats.addItem(f"{group}: {title}", name)
        self.splits.addItems(list(SPLITS))
        self.seed = QSpinBox(maximum=9999)
        self.seed.setToolTip("The same seed gives the same split")
        self.together = QCheckBox("Keep each writer or folder together")
        self.together.setChecked(True)
        self.unreviewed = QCheckBox("Add suggestions that await review")
        for name, field in {
            "Format": self.formats,
            "Split": self.splits,
            "Seed": self.seed,
        }.items():
            field.setAccessibleName(name)
        form = QFormLayout()
        form.addRow(label("Format"), self.formats)
        form.addRow(label(), self.unreviewed)
        form.addRow(label("Split"), self.splits)
        form.addRow(label(), self.together)
        form.addRow(label("Seed"), self.seed)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Choose a folder…", QDialogButtonBox.ButtonRole.AcceptRole)
        about = label("Writes the accepted items, and a card that describes them.", "muted")
        self.setLayout(column(about, form, buttons, margin=16, spacing=14))

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._ask_where)
        self.splits.currentIndexChanged.connect(self._offer_details)
        self._offer_details()

    def _offer_details(self) -> None:
        for detail in self.together, self.seed:
            detail.setEnabled(self.splits.currentIndex() > 0)

    def _ask_where(self) -> None:
        parent, mode = self.parentWidget() or self, QFileDialog.FileMode.Directory
        ask_for_path(parent, "Export to", mode, self._export, self._start)

    def _export(self, folder: Path) -> None:
        self._start, shares = folder, SPLITS[self.splits.currentText()]
        split = Split(shares, self.seed.value(), not self.together.isChecked()) if shares else None
        self._chosen(self.formats.currentData(), folder, split, self.unreviewed.isChecked())
