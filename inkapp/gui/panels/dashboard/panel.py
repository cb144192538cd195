"""The strip under the canvas that shows how learning goes."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QTabBar, QWidget

from inkapp.gui.canvas.badges import Badge, class_badges
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.models import model_name
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.panels.dashboard.chart import Chart, corrections_chart
from inkapp.gui.panels.dashboard.confusion import Confusion
from inkapp.gui.panels.entries import EntriesPanel, Entry
from inkapp.gui.panels.plots import import_pyqtgraph
from inkapp.gui.panels.widgets import STRETCH, column, holder, label, row
from inkapp.gui.theme import colours
from inkapp.gui.workers import Worker
from inkapp.models.kinds import kind_in
from inkapp.project.models import ModelRole, StoredModel
from inkapp.project.project import Project
from inkapp.project.records import Outcome

HEIGHT = 260
UNCHECKED = (
    "A check trains a few models, each without some accepted items, and compares what they make "
    "of those items with your labels."
)


@dataclass(frozen=True)
class _Facts:
    """A snapshot of what the dashboard shows. `models` ends with None, for the default one."""

    role: ModelRole
    models: list[StoredModel | None]
    current: StoredModel | None
    corrections: list[int]
    outcomes: list[Outcome]
    badges: dict[str, Badge]

    @classmethod
    def read(cls, project: Project, role: ModelRole) -> "_Facts":
        kind = kind_in(role).medium
        return cls(
            role,
            [*sorted(project.models.history(role), key=lambda each: -each.number), None],
            project.models.current(role),
            [each.corrections for each in project.records.corrections(kind)],
            project.records.outcomes(kind),
            class_badges(project.classes_for(kind)),
        )


class Dashboard(QFrame):
    """The model panel. It reads the project on a worker, and only while it shows.

    Attributes:
        restoring: Sends the role and the model that the user wants back.
        visited: Sends the item and the object of the example that the user chose.
    """

    restoring = Signal(object, object)
    visited = Signal(object, object)  # An object's id is too long for a C++ int.

    def __init__(self, project: Project, items: ItemList, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("dashboard")
        self._project, self._items = project, items
        self._role = ModelRole.SYMBOLS
        self._facts: _Facts | None = None
        self._read_for: object = None
        self._cell: tuple[str, str] | None = None
        self._listed: list[Outcome] = []
        self._reader, self._importer = Worker("dashboard", self), Worker("plots", self)
        self.restore, self.back = QPushButton("Restore"), QPushButton("Back")
        self.models = EntriesPanel("Models", self.restore)
        self.curve = Chart("Training loss", "step", "This model has no training curve.")
        self.corrections = corrections_chart()
        self.matrix = Confusion()
        self.examples = EntriesPanel("Contradicted", self.back)
        self._unchecked = label(UNCHECKED, "muted", wrap=True)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self._lay_out(actions)

        self.restore.clicked.connect(self._restore)
        self.models.table.selectionModel().currentChanged.connect(self._offer_restoring)
        self.matrix.chosen.connect(lambda *cell: self._list(cell))
        self.back.clicked.connect(lambda: self._list(None))
        self.examples.table.chosen.connect(self._visit)

    def refresh(self, role: ModelRole) -> None:
        """Follow the model and the classes. Reading grows with the project, so it is rationed."""
        self._role = role
        if self.isVisible() and self._subject() != self._read_for:
            self.read_again()

    def read_again(self) -> None:
        if self.isVisible():
            role, self._read_for = self._role, self._subject()
            self._reader.cancel()
            self._reader.submit(lambda _: _Facts.read(self._project, role), self._show)

    def shut(self) -> None:
        self._reader.close()
        self._importer.close()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.read_again()
        if self.curve.plot is None and not self._importer.busy:
            self._importer.submit(import_pyqtgraph, self._add_plots)

    def _subject(self) -> object:
        return self._role, self._project.models.current_id(self._role), self._project.classes()

    def _lay_out(self, actions: Actions) -> None:
        """Each tab has the panel's whole width, which a matrix of ten classes needs."""
        self._unchecked.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.tabs.setAccessibleName("Views of the model")
        confusion = holder(column(self.matrix, self._unchecked))
        contents: dict[str, dict[QWidget, int]] = {
            "Learning": {self.models: 1, self.corrections: 1, self.curve: 1},
            "Confusion": {confusion: 5, self.examples: 3},
        }
        pages = QStackedWidget()
        for title, shares in contents.items():
            page = row(spacing=20)
            for part, share in shares.items():
                page.addWidget(part, share)
            self.tabs.addTab(title)
            pages.addWidget(holder(page))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        check = actions.button(Command.CHECK, "plain")
        check.clicked.connect(lambda: self.tabs.setCurrentIndex(1))
        for heading in (self.models, self.corrections, self.curve, self.examples):
            heading.title.setFixedHeight(check.sizeHint().height())
        for control in (self.restore, self.back, self.tabs):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(row(self.tabs, STRETCH, check), pages, margin=10, spacing=4))
        self.setFixedHeight(HEIGHT)
        for part in (self.matrix, self.examples, self.back, self):
            part.hide()

    def _add_plots(self, pyqtgraph: Any) -> None:
        self.curve.add_plot(pyqtgraph)
        self.corrections.add_plot(pyqtgraph)

    def _show(self, facts: _Facts) -> None:
        old, self._facts = self._facts, facts
        self.models.show_entries([_model_entry(facts, each) for each in facts.models])
        self.models.summary.setText("" if facts.role is ModelRole.SYMBOLS else f"of {facts.role}")
        self._offer_restoring()
        self.curve.show_values(facts.current.curve if facts.current else ())
        self.corrections.show_values(facts.corrections)
        if old is None or (old.outcomes, old.badges) != (facts.outcomes, facts.badges):
            self.matrix.show_outcomes(facts.outcomes, facts.badges)
            self.matrix.setVisible(bool(facts.outcomes))
            self.examples.setVisible(bool(facts.outcomes))
            self._unchecked.setVisible(not facts.outcomes)
            self._list(self._cell if facts.outcomes else None)

    def _list(self, cell: tuple[str, str] | None) -> None:
        """List the examples of a cell of the matrix, or else the labels that were contradicted."""
        assert self._facts is not None
        self._cell, badges = cell, self._facts.badges
        self._listed = [
            each
            for each in self._facts.outcomes
            if ((each.confirmed, each.prediction.class_name) == cell if cell else each.is_suspect)
        ]
        self.examples.show_entries([self._entry(each, badges) for each in self._listed])
        self.examples.title.setText("Examples" if cell else "Contradicted")
        self.examples.summary.setText(f"{len(self._listed):,}" if self._facts.outcomes else "")
        self.back.setVisible(cell is not None)
        if cell is None:
            self.matrix.setCurrentCell(-1, -1)

    def _entry(self, outcome: Outcome, badges: dict[str, Badge]) -> Entry:
        said = outcome.prediction
        detail = f"{said.class_name}, {int(said.confidence * 100)}%"
        name = self._items.item(said.item).name
        return Entry(badges[outcome.confirmed], name, detail, outcome.is_suspect)

    def _visit(self, chosen: int) -> None:
        said = self._listed[chosen].prediction
        self.visited.emit(said.item, said.object)

    def _offer_restoring(self) -> None:
        facts, marked = self._facts, self.models.marked
        self.restore.setEnabled(
            facts is not None and marked is not None and facts.models[marked] != facts.current
        )

    def _restore(self) -> None:
        if self._facts and self.models.marked is not None:
            self.restoring.emit(self._facts.role, self._facts.models[self.models.marked])


def _model_entry(facts: _Facts, model: StoredModel | None) -> Entry:
    in_use, look = model == facts.current, colours()
    badge = Badge(str(model.number if model else 0), look.accent if in_use else look.muted, in_use)
    made = f"{model.created.astimezone():%d %b %H:%M}" if model else ""
    return Entry(badge, model_name(facts.role, model), "in use" if in_use else made)
