"""The dialog that asks how and where to export."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QTimer, Signal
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
from inkapp.gui.panels.forecast import ForecastCard
from inkapp.gui.panels.widgets import STRETCH, ask_for_path, column, holder, label, row
from inkapp.project.items import Item, Kind
from inkapp.tasks.export import INCLUDE_UNREVIEWED
from inkapp.tasks.export.options import ExportOptions
from inkapp.tasks.export.splits import Split

SPLITS = {
    "Keep any subsets that the items have": (),
    "80% train, 20% val": (80, 20),
    "80% train, 10% val, 10% test": (80, 10, 10),
    "70% train, 15% val, 15% test": (70, 15, 15),
}
FIRST_FORMATS = {"page": "drawio", "ink": "inkml", "picture": "coco"}
"""By the sort of item in hand, until the user chooses another for that sort."""
FIELD_WIDTH = 380
PAUSE_MS = 150
"""The answers must rest this long before they count as changed."""


@dataclass(frozen=True)
class Holdings:
    """The item in hand, and what else the project has to export.

    Attributes:
        entry: The id of its row in the list.
        selected: The ids of the rows that are selected in the list.
        listed: Those of the rows that pass its filter.
        sources: The formats that have left fields of their own on the item.
    """

    item: Item
    entry: int
    kinds: frozenset[Kind]
    count: int
    selected: frozenset[int]
    listed: frozenset[int]
    sources: tuple[str, ...]

    def scopes(self) -> dict[str, tuple[str, frozenset[int] | None]]:
        """Give the title and the ids of each choice of items, by its part of a folder's name."""
        scopes: dict[str, tuple[str, frozenset[int] | None]]
        scopes = {"": (f"All items ({self.count:,})", None)}
        if self.count > 1:
            scopes["-item"] = "This item", frozenset({self.entry})
        if len(self.selected) > 1:
            scopes["-selection"] = f"Selected items ({len(self.selected):,})", self.selected
        if 0 < len(self.listed) < self.count:
            scopes["-filtered"] = f"Items that pass the filter ({len(self.listed):,})", self.listed
        return scopes

    @property
    def sort(self) -> str:
        """A page made here is most likely a diagram, and a file of ink part of a dataset."""
        return "picture" if self.item.kind is Kind.IMAGE else "ink" if self.item.path else "page"

    @property
    def origin(self) -> str:
        """The format that a picture's labels came in and can go back in, if that is known."""
        return next((name for name in self.sources if name in writable(Family.PICTURES)), "")

    @property
    def choice(self) -> str:
        """The name under which the last format is remembered, for items like this one."""
        return f"export/{self.origin or self.sort}"

    def groups(self) -> dict[str, Family]:
        pictures = "Pictures" if Kind.IMAGE in self.kinds else "Ink as pictures"
        ink = {"Diagram": Family.DIAGRAM, "Labelled ink": Family.INK}
        return (ink if Kind.INK in self.kinds else {}) | {pictures: Family.PICTURES}


class ExportDialog(QDialog):
    """The dialog of an export. It starts with an answer to everything, so that Enter exports.

    `changing` follows each change of an answer, and `changed` once they rest. Whoever listens fills
    the `forecast`.
    """

    changing = Signal()
    changed = Signal()

    def __init__(self, parent: QWidget, project: Path, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._project, self._settings = project, settings
        self._holdings: Holdings | None = None
        self._proposed = ""
        self.formats, self.splits = QComboBox(maxVisibleItems=20), QComboBox()
        self.items = QComboBox()
        self.splits.addItems(list(SPLITS))
        self.folder = QLineEdit()
        self.folder.setMinimumWidth(FIELD_WIDTH)
        self.browse = QPushButton("Choose…", autoDefault=False)
        self.seed = QSpinBox(maximum=9999)
        self.seed.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.seed.setObjectName("seed")
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip("The same seed gives the same split")
        self.together = QCheckBox("Keep each writer or folder together")
        self.together.setChecked(True)
        self._details = holder(row(self.together, STRETCH, label("Seed"), self.seed))
        self.unreviewed = QCheckBox(INCLUDE_UNREVIEWED)
        self.keep_metadata = QCheckBox("Keep GPS position, author and other metadata in pictures")
        self.authors = QCheckBox("Say who made each label, and when")
        self.forecast = ForecastCard()
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._form = self._make_form()
        layout = column(self._form, self.forecast, buttons, margin=18, spacing=16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._remember_format)
        self.finished.connect(self._pause.stop)
        self._pause.timeout.connect(self.changed)
        self.browse.clicked.connect(self._browse)
        self.folder.textChanged.connect(lambda text: self._go.setEnabled(bool(text.strip())))
        self.formats.currentIndexChanged.connect(self._suit_format)
        self.items.currentIndexChanged.connect(self._suit_format)
        self.splits.currentIndexChanged.connect(self._offer_details)
        for changed in (
            self.folder.textChanged,
            self.seed.valueChanged,
            self.together.toggled,
            self.unreviewed.toggled,
            self.authors.toggled,
        ):
            changed.connect(self._reconsider)

    def ask(self, holdings: Holdings) -> None:
        self._holdings = None
        self.formats.clear()
        for group, family in holdings.groups().items():
            if self.formats.count():
                self.formats.insertSeparator(self.formats.count())
            for name, each in writable(family).items():
                self.formats.addItem(f"{group}: {each.title}", name)
        last = self._settings.choice(
            holdings.choice, holdings.origin or FIRST_FORMATS[holdings.sort]
        )
        self.formats.setCurrentIndex(max(self.formats.findData(last), 0))
        self.items.clear()
        for key, (title, _) in holdings.scopes().items():
            self.items.addItem(title, key)
        self.items.setCurrentIndex(max(self.items.findData("-selection"), 0))
        self._holdings = holdings
        self.unreviewed.setChecked(False)
        self.keep_metadata.setChecked(False)
        self.authors.setChecked(False)
        self._suit_format()
        self.formats.setFocus()
        self.open()

    def options(self) -> ExportOptions:
        assert self._holdings is not None
        shares = self._shares()
        return ExportOptions(
            self.formats.currentData(),
            self._destination(),
            Split(shares, self.seed.value(), not self.together.isChecked()) if shares else None,
            self.unreviewed.isChecked(),
            self.keep_metadata.isChecked(),
            self._holdings.scopes()[self.items.currentData()][1],
            self.authors.isChecked() and not self._is_diagram,
        )

    def _make_form(self) -> QFormLayout:
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        for name, field in (
            ("Format", self.formats),
            ("Items", self.items),
            ("", self.unreviewed),
            ("Split", self.splits),
            ("", self._details),
            ("Folder", self.folder),
            ("", self.keep_metadata),
            ("", self.authors),
        ):
            field.setAccessibleName(name)
            form.addRow(label(name), row(field, self.browse) if field is self.folder else field)
        return form

    @property
    def _is_diagram(self) -> bool:
        return self.formats.currentData() in writable(Family.DIAGRAM)

    def _suit_format(self) -> None:
        if self._holdings is None:
            return
        if self.folder.text() == self._proposed:
            name = self.formats.currentData() + self.items.currentData()
            self._proposed = str(self._exports() / name)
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
        for of_datasets in self.unreviewed, self.splits, self.authors:
            self._form.setRowVisible(of_datasets, not self._is_diagram)
        self._form.setRowVisible(self._details, bool(self._shares()))
        has_pictures = self._holdings is not None and Kind.IMAGE in self._holdings.kinds
        copies_them = self.formats.currentData() in writable(Family.PICTURES)
        self._form.setRowVisible(self.keep_metadata, has_pictures and copies_them)
        self._reconsider()

    def _reconsider(self) -> None:
        self.forecast.wait()
        self._pause.start()
        self.changing.emit()

    def _destination(self) -> Path:
        return self._project / os.path.expanduser(self.folder.text().strip())  # noqa: PTH111 (never raises)

    def _browse(self) -> None:
        folder, mode = self._destination(), QFileDialog.FileMode.Directory
        start = next(filter(os.path.isdir, (folder, *folder.parents)), None)
        ask_for_path(self, "Export to", mode, lambda path: self.folder.setText(str(path)), start)

    def _remember_format(self) -> None:
        assert self._holdings is not None
        self._settings.save_choice(self._holdings.choice, self.formats.currentData())
