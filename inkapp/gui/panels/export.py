"""The dialog that asks how and where to export."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from inkapp.formats.table import Family, writable
from inkapp.gui.app.settings import Settings
from inkapp.gui.panels.widgets import ask_for_path, column, label, row
from inkapp.project.items import Item, Kind
from inkapp.tasks.export import INCLUDE_UNREVIEWED
from inkapp.tasks.export.splits import Split

SPLITS = {
    "None": (),
    "80% train, 20% val": (80, 20),
    "80% train, 10% val, 10% test": (80, 10, 10),
    "70% train, 15% val, 15% test": (70, 15, 15),
}
FIRST_FORMATS = {"page": "drawio", "ink": "inkml", "picture": "coco"}
"""By the sort of item in hand, until the user chooses another for that sort."""
FIELD_WIDTH = 380

Chosen = Callable[[str, Path, Split | None, bool], object]
"""Takes the format, the folder, the split, and whether to add what is unreviewed."""


@dataclass(frozen=True)
class Holdings:
    """The item in hand, and what else the project has to export."""

    item: Item
    kinds: frozenset[Kind]
    accepted: int

    @property
    def sort(self) -> str:
        """A page made here is most likely a diagram, and a file of ink part of a dataset."""
        return "picture" if self.item.kind is Kind.IMAGE else "ink" if self.item.path else "page"

    def groups(self) -> dict[str, Family]:
        pictures = "Pictures" if Kind.IMAGE in self.kinds else "Ink as pictures"
        ink = {"Diagram": Family.DIAGRAM, "Labelled ink": Family.INK}
        return (ink if Kind.INK in self.kinds else {}) | {pictures: Family.PICTURES}


class ExportDialog(QDialog):
    """The dialog of an export. It starts with an answer to everything, so that Enter exports."""

    def __init__(self, parent: QWidget, project: Path, settings: Settings, chosen: Chosen) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._project, self._settings, self._chosen = project, settings, chosen
        self._holdings: Holdings | None = None
        self._proposed = ""
        self.formats, self.splits = QComboBox(maxVisibleItems=20), QComboBox()
        self.splits.addItems(list(SPLITS))
        self.folder = QLineEdit()
        self.folder.setMinimumWidth(FIELD_WIDTH)
        self.browse = QPushButton("Choose…", autoDefault=False)
        self.seed = QSpinBox(maximum=9999)
        self.seed.setToolTip("The same seed gives the same split")
        self.together = QCheckBox("Keep each writer or folder together")
        self.together.setChecked(True)
        self.unreviewed = QCheckBox(INCLUDE_UNREVIEWED)
        self._about = label(look="muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._form = self._make_form()
        layout = column(self._about, self._form, buttons, margin=18, spacing=16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._export)
        self.browse.clicked.connect(self._browse)
        self.folder.textChanged.connect(lambda text: self._go.setEnabled(bool(text.strip())))
        self.formats.currentIndexChanged.connect(self._suit_format)
        self.splits.currentIndexChanged.connect(self._offer_details)

    def ask(self, holdings: Holdings) -> None:
        self._holdings = None
        self.formats.clear()
        for group, family in holdings.groups().items():
            if self.formats.count():
                self.formats.insertSeparator(self.formats.count())
            for name, each in writable(family).items():
                self.formats.addItem(f"{group}: {each.title}", name)
        last = self._settings.choice(f"export/{holdings.sort}", FIRST_FORMATS[holdings.sort])
        self.formats.setCurrentIndex(max(self.formats.findData(last), 0))
        self._holdings = holdings
        self.unreviewed.setChecked(False)
        self._suit_format()
        self.formats.setFocus()
        self.open()

    def _make_form(self) -> QFormLayout:
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        form.addRow(label("Format"), self.formats)
        form.addRow(label("Folder"), row(self.folder, self.browse))
        form.addRow(label(), self.unreviewed)
        form.addRow(label("Split"), self.splits)
        form.addRow(label(), self.together)
        form.addRow(label("Seed"), self.seed)
        fields = self.formats, self.folder, self.splits, self.seed
        for name, field in zip(("Format", "Folder", "Split", "Seed"), fields, strict=True):
            field.setAccessibleName(name)
        return form

    @property
    def _is_diagram(self) -> bool:
        return self.formats.currentData() in writable(Family.DIAGRAM)

    def _suit_format(self) -> None:
        if (holdings := self._holdings) is None:
            return
        if self._is_diagram:
            about = "Writes each drawing as a diagram of clean shapes and connectors."
        elif holdings.accepted:
            about = "Writes the accepted items as a dataset, with a summary of what it holds."
        else:
            about = "Writes the accepted items as a dataset. None is accepted yet."
        self._about.setText(about)
        if self.folder.text() == self._proposed:
            self._proposed = str(self._exports() / self.formats.currentData())
            self.folder.setText(self._proposed)
        self._offer_details()

    def _exports(self) -> Path:
        """The projects that inkapp keeps for itself lie where few people would look."""
        if self._project.resolve().is_relative_to(self._settings.home.resolve()):
            return user_documents_path() / "inkapp" / self._project.name
        return self._project / "exports"

    def _shares(self) -> tuple[int, ...]:
        return () if self._is_diagram else SPLITS[self.splits.currentText()]

    def _offer_details(self) -> None:
        for of_datasets in self.unreviewed, self.splits:
            self._form.setRowVisible(of_datasets, not self._is_diagram)
        for detail in self.together, self.seed:
            self._form.setRowVisible(detail, bool(self._shares()))

    def _destination(self) -> Path:
        return self._project / os.path.expanduser(self.folder.text().strip())  # noqa: PTH111 (never raises)

    def _browse(self) -> None:
        folder, mode = self._destination(), QFileDialog.FileMode.Directory
        start = next(filter(os.path.isdir, (folder, *folder.parents)), None)
        ask_for_path(self, "Export to", mode, lambda path: self.folder.setText(str(path)), start)

    def _export(self) -> None:
        assert self._holdings is not None
        name, shares = self.formats.currentData(), self._shares()
        self._settings.save_choice(f"export/{self._holdings.sort}", name)
        split = Split(shares, self.seed.value(), not self.together.isChecked()) if shares else None
        self._chosen(name, self._destination(), split, self.unreviewed.isChecked())
