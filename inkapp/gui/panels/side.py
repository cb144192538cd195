"""The right-hand column: classes, objects, the cards of the item's kind, and the model."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from inkapp.gui.canvas.badges import class_badges
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import CLASS_MENU, TRAITS, Command
from inkapp.gui.commands.traits import describe
from inkapp.gui.editor import Editor, ObjectListing
from inkapp.gui.panels.attributes import AttributeForm, authorship
from inkapp.gui.panels.entries import ROW_HEIGHT, EntriesPanel, Entry
from inkapp.gui.panels.model import ModelPanel
from inkapp.gui.panels.widgets import STRETCH, Line, column, holder, label, row
from inkapp.gui.workers import Worker
from inkapp.project.classes import ObjectClass

MOST_CLASS_ROWS, SOME_CLASS_ROWS, FEW_CLASS_ROWS = 10, 5, 4


class SidePanel(QWidget):
    """The right-hand column."""

    class_marked = Signal()

    def __init__(self, actions: Actions, jobs: Worker, *cards: QWidget) -> None:
        super().__init__()
        buttons = map(actions.button, (Command.FIND_CLASS, Command.ADD_CLASS))
        self.classes = EntriesPanel("Classes", *buttons)
        self.own_classes = actions.button(Command.START_EMPTY, "plain")
        self._other_subject = label("Not a flowchart?", "muted")
        self.objects = EntriesPanel("Objects", *map(actions.button, TRAITS))
        self.attributes = label(look="muted", wrap=True)
        self.attributes.setAccessibleName("Attributes of the selection")
        self.fields = AttributeForm()
        self.author = Line("muted")
        self.author.setAccessibleName("Author of the selection")
        self.model = ModelPanel(actions, jobs)
        self._counts = Counter[str]()
        self._class_rows = MOST_CLASS_ROWS
        self._has_attributes = False
        self._in_hand: str | None = None
        of_page = column(
            self.objects, column(self.fields, self.attributes, self.author), *cards, spacing=14
        )
        of_page.setStretch(0, 1)
        for card in cards:
            of_page.setStretchFactor(card, card.sizePolicy().verticalStretch())
        self.of_page = holder(of_page)
        layout = column(
            column(self.classes, self._other_subject, row(self.own_classes, STRETCH)),
            holder(column(self.of_page)),  # It keeps the room while that is hidden.
            self.model,
            margin=10,
            spacing=14,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self._menu = QMenu(self)
        actions.fill(self._menu, CLASS_MENU)
        self.classes.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.classes.table.customContextMenuRequested.connect(self._offer_menu)
        self.classes.table.selectionModel().currentChanged.connect(self.class_marked)
        self.classes.table.model().modelReset.connect(self._fit_classes)
        self._fit_classes()

    def show_page(
        self, classes: Sequence[ObjectClass], editor: Editor | None, active: str | None, shape: str
    ) -> None:
        """There is no editor while the dataset view hides the page.

        `shape` is what the `active` class is suggested as.
        """
        listing = editor.listing() if editor else ObjectListing("", [], None)
        selected = editor.selected_objects() if editor else ()
        if listing.entries is not self.objects.entries:
            self._counts = Counter(map(attrgetter("name"), listing.entries))
        counts, badges = self._counts, class_badges(classes)
        details = ("hidden" if each.hidden else str(counts[each.name] or "") for each in classes)
        entries = [
            Entry(badges[each.name], each.name, detail, is_active=each.name == active)
            for each, detail in zip(classes, details, strict=True)
        ]
        with QSignalBlocker(self):  # The caller knows that the mark may move.
            self.classes.show_entries(entries)
            self._mark_active(active)
        self.classes.summary.setText((shape and f"as {shape}") if classes else "None yet")
        self.objects.show_entries(listing.entries, listing.portrait)
        self.objects.summary.setText(listing.summary if counts else "")
        self.objects.table.mark(listing.marked)
        self._has_attributes = any(each.attributes for each in classes)
        self.fields.show_objects(classes, selected)
        others = describe(
            [each.traits for each in selected], {each.name for each in self.fields.fields}
        )
        for line, text in (self.attributes, others), (self.author, authorship(selected)):
            line.setText(text)
            line.setVisible(bool(text))

    def _mark_active(self, name: str | None) -> None:
        """A row that the user has marked since the active class changed stays marked."""
        is_new, self._in_hand = name != self._in_hand, name
        if is_new or (name is not None and self.classes.marked is None):
            rows = (row for row, each in enumerate(self.classes.entries) if each.name == name)
            self.classes.table.mark(next(rows, None))

    def offer_own_classes(self, offered: bool) -> None:
        self._other_subject.setVisible(offered)
        self.own_classes.setVisible(offered)

    def make_room(self, is_needed: bool) -> None:
        """Shorten the list of classes, for a card that is a list too, or else for attributes."""
        usual = SOME_CLASS_ROWS if self._has_attributes else MOST_CLASS_ROWS
        self._class_rows = FEW_CLASS_ROWS if is_needed else usual
        self._fit_classes()

    def _fit_classes(self) -> None:
        rows = min(max(len(self.classes.entries), 1), self._class_rows)
        self.classes.table.setFixedHeight(rows * ROW_HEIGHT)

    def _offer_menu(self, place: QPoint) -> None:
        self._menu.popup(self.classes.table.viewport().mapToGlobal(place))
