"""The tab that shows how far two sets of labels agree, and both versions of what differs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.formats.exchange import InkLabels
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import COMPARISONS, Command, with_keys
from inkapp.gui.dataset.item_list import Index
from inkapp.gui.dataset.views import DatasetView
from inkapp.gui.panels.entries import ROW_HEIGHT
from inkapp.gui.panels.rows import Table, paint_ground, paint_text
from inkapp.gui.panels.widgets import STRETCH, column, holder, label, row
from inkapp.gui.teams.layers import Rendition
from inkapp.gui.teams.versions import VersionsPanel
from inkapp.gui.theme import colours
from inkapp.gui.workspace import Workspace
from inkapp.image.objects.measures import Counts
from inkapp.tasks.batch.running import counted
from inkapp.tasks.comparing.agreement import Comparison, Version

ROWS = 5
"""The height of the lists."""

_INVITATION = (
    "Compare this project with a dataset or a handout, two people of your team with each other, "
    "or the model with what you have accepted."
)


class ComparisonView(DatasetView):
    """The outcome of a comparison. `visited` sends an item that the user wants to edit."""

    visited = Signal(int)

    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._comparison = Comparison.of(("", ""), ())
        self._row = 0
        self.summary, self.notes = label(look="heading", wrap=True), label(look="muted", wrap=True)
        self.versions = VersionsPanel(workspace)
        self.classes = _Agreements("Agreement by class")
        self.items = _Agreements("Items that differ, worst first")
        self.classes.table.setSelectionMode(Table.SelectionMode.NoSelection)
        lists = row(self.classes, self.items, spacing=16)
        self._outcome = holder(column(self.summary, self.notes, lists))
        for each in COMPARISONS:
            actions[each].setIconText(each.text.removeprefix("Compare ").capitalize())
        buttons = (actions.button(each, "plain") for each in COMPARISONS)
        heading = row(
            label("Compare", "heading"),
            *buttons,
            STRETCH,
            actions.button(Command.OPEN_ITEM, "plain"),
        )
        layout = column(heading, self.versions, self._outcome, margin=10, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.versions.panes[0].canvas)
        self.items.table.chosen.connect(self._choose)
        self._outcome.hide()
        self.versions.say(_INVITATION)

    def show_comparison(self, comparison: Comparison) -> None:
        self._comparison, differences = comparison, comparison.differences
        self.summary.setText(_summary(comparison))
        self.notes.setText(" ".join(comparison.notes))
        self.notes.setVisible(bool(comparison.notes))
        self.classes.fill(list(comparison.classes.items()))
        self.items.fill([(each.names[0], each.counts) for each in differences])
        self._outcome.show()
        if differences:
            self._choose(0)
        else:
            self.versions.say("No item differs." if comparison.items else "Nothing to compare.")
        self.changed.emit()

    def handlers(self) -> Handlers:
        if not (differences := self._comparison.differences):
            return {}
        handlers = self.versions.handlers()
        steps: dict[Command, int] = {Command.PREVIOUS: self._row - 1, Command.NEXT: self._row + 1}
        for command, number in steps.items():
            if 0 <= number < len(differences):
                handlers[command] = partial(self._choose, number)
        if (item := differences[self._row].item) is not None:
            handlers[Command.OPEN_ITEM] = partial(self.visited.emit, item)
        return handlers

    def advice(self) -> str:
        if not self._comparison.differences:
            return "Choose what to compare."
        return with_keys("What only one side has is in colour. {NEXT} shows the next item.")

    def shut(self) -> None:
        self.versions.worker.close()

    def _choose(self, number: int) -> None:
        self._row, chosen = number, self._comparison.differences[number]
        self.items.table.mark(number)
        renditions = []
        for side, version in enumerate((chosen.first, chosen.second)):
            shown = _rendition(version, {pair[side] for pair in chosen.pairs})
            detail = f"{chosen.names[side]} · {len(shown.disputed):,} only here"
            self.versions.panes[side].name(self._comparison.sides[side], detail)
            renditions.append(shown)
        self.versions.show_versions(chosen.item, renditions)
        self.changed.emit()


def _summary(comparison: Comparison) -> str:
    first, second = comparison.sides
    if not comparison.items:
        return f"{first} and {second} have no labelled item in common."
    counts, items = comparison.counts, counted(comparison.items, "item")
    share = f"{_percentage(counts)} agreement" if counts.found + counts.true else "No objects"
    return f"{share} on {items}, {len(comparison.differences):,} with differences"


def _percentage(counts: Counts) -> str:
    """Round down, so that only full agreement reads 100%."""
    return f"{int(round(100 * counts.f1, 6))}%"


def _rendition(version: Version, agreed: set[int]) -> Rendition:
    return Rendition(
        version.strokes if isinstance(version, InkLabels) else (),
        [each for index, each in enumerate(version.objects) if index in agreed],
        [each for index, each in enumerate(version.objects) if index not in agreed],
    )


class _Agreements(QWidget):
    """A list of names, each with its agreement and the numbers of objects behind that."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.rows: list[tuple[str, str]] = []
        self._texts = QStringListModel(self)  # What a screen reader reads.
        self.table = Table(title, ROW_HEIGHT)
        self.table.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.table.setModel(self._texts)
        self.table.setItemDelegate(_AgreementRow(self))
        self.table.setFixedHeight(ROWS * ROW_HEIGHT)
        self.setLayout(column(label(title, "muted"), self.table, spacing=2))

    def fill(self, named: Sequence[tuple[str, Counts]]) -> None:
        self.rows = [
            (name, f"{each.found + each.true - 2 * each.right:,} unmatched · {_percentage(each)}")
            for name, each in named
        ]
        self._texts.setStringList(list(map(", ".join, self.rows)))


class _AgreementRow(QStyledItemDelegate):
    """The delegate that paints a name, with its figures to the right."""

    def __init__(self, owner: _Agreements) -> None:
        super().__init__(owner)
        self._owner = owner

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name, figures = self._owner.rows[index.row()]
        painter.save()
        paint_ground(painter, option)
        box = option.rect.adjusted(6, 0, -6, 0)
        room = painter.fontMetrics().horizontalAdvance(figures) + 2
        paint_text(painter, box.adjusted(0, 0, -room - 6, 0), name, colours().text)
        paint_text(painter, box.adjusted(box.width() - room, 0, 0, 0), figures, colours().muted)
        painter.restore()
