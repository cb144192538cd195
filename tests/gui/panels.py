"""The driver's part for the panels and cards around the canvas. Tests get them from `Driver`."""

from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from inkapp.gui.panels.attributes import AttributesDialog
from inkapp.gui.panels.skeleton import SkeletonDialog
from inkapp.gui.picture.scan_card import ScanView

_LEFT = Qt.MouseButton.LeftButton


def click_row(table, row, modifiers=Qt.KeyboardModifier.NoModifier, button=_LEFT):
    centre = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), button, modifiers, centre)
    if button == Qt.MouseButton.RightButton:
        table.customContextMenuRequested.emit(centre)


class _Panel:
    """Looks its widgets up on each use, since opening a project replaces them."""

    def __init__(self, user):
        self._user = user

    @property
    def _view(self):
        return self._user.view


class Items(_Panel):
    """The list of items. It is indexed by an item's id, and its length is its number of rows."""

    def __getitem__(self, item):
        return self._view.items.item(item)

    def __len__(self):
        return self._view.items.rowCount()

    def at(self, row):
        return self._view.items.at(row)

    def count(self, status):
        return self._view.items.counts[status]

    @property
    def tally(self):
        return self._view.left.tally.text()

    def click(self, row, *modifiers, button=_LEFT):
        click_row(self._view.left.table, row, *modifiers, button=button)

    def show_only(self, choice):
        self._view.left.filter.statuses.setCurrentText(choice)
        self.settle()

    def search(self, text):
        self._view.left.filter.search.setText(text)
        self.settle()

    def begin_search(self, text):
        self._view.left.filter.search.setFocus()
        QTest.keyClicks(self._view.left.filter.search, text)
        self.settle()

    def type_search(self, text):
        self._view.left.filter.search.setFocus()
        self._user.answer(text)
        self.settle()

    def settle(self):
        """Wait for edits of items, and for the list to follow them and its filter."""
        view = self._view
        self._user.wait(lambda: not (view.item_edits.worker.busy or view.items.worker.busy))

    def filter_by(self, facet, value):
        """Tick or untick a value in the filter's menu."""
        self._view.left.filter.button.click()
        self._user.wait(lambda: self._user.context_menu)
        self._user.pick(facet, value)
        self.settle()

    @property
    def conditions(self):
        lines = self._view.left.filter.conditions.values()
        return [each.line.text() for each in lines if each.isVisible()]

    @property
    def selected(self):
        return [self[item].name for item in self._view.left.selected_in_order()]

    def thumbnail_colours(self, row):
        """The colours that a row's small picture has on the screen."""
        table = self._view.left.table
        area = table.visualRect(table.model().index(row, 0)).adjusted(8, 8, 0, -8)
        area.setWidth(56)
        image = table.viewport().grab(area).toImage()
        return {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}

    @property
    def in_conflict(self):
        """The names of the rows that say so."""
        items = self._view.items
        rows = (items.data(items.index(row)).rpartition(", ") for row in range(len(self)))
        return [name for name, _, state in rows if state == "in conflict"]

    @property
    def names(self):
        return [self.at(row).name for row in range(len(self))]

    @property
    def order(self):
        return self._view.left.order.currentText()

    def sort(self, order):
        self._view.left.order.setCurrentText(order)

    def sort_by_doubt(self):
        self.sort("By doubt")
        self.wait_until_rated()

    def wait_until_rated(self):
        self._user.wait(lambda: not self._view.rater.worker.busy)

    @property
    def width(self):
        return self._view.left.width()

    def resize(self, width, rest):
        """Move the divider beside the list, and return the width that the list was granted."""
        splitter = self._view.left.parent()
        splitter.setSizes([width, rest])
        return splitter.sizes()[0]


class Classes(_Panel):
    @property
    def shortcuts(self):
        """The key and the name in each row."""
        return [(each.badge.text, each.name) for each in self._view.right.classes.entries]

    @property
    def highlighted(self):
        panel = self._view.right.classes
        return None if panel.marked is None else panel.entries[panel.marked].name

    def click(self, row):
        click_row(self._view.right.classes.table, row)

    def define_attributes(self, *rows):
        """Fill the open dialog with names, types and choices, save it, and return its note."""
        (dialog,) = (e for e in self._user.window.findChildren(AttributesDialog) if e.isVisible())
        for place, (name, kind, choices) in enumerate(rows):
            if place == len(dialog.rows):
                dialog.add.click()
            dialog.rows[place].name.setText(name)
            dialog.rows[place].type.setCurrentText(kind)
            dialog.rows[place].choices.setText(choices)
        dialog.accept()
        if dialog.isVisible():
            return dialog.note.text()
        self._user.activate()
        return ""

    def use_own(self):
        self._view.right.own_classes.click()
        self._user.wait_for_job()


class Objects(_Panel):
    @property
    def rows(self):
        return self._view.right.objects.entries

    @property
    def titles(self):
        return [each.title for each in self.rows]

    @property
    def details(self):
        return [each.detail for each in self.rows]

    @property
    def attributes(self):
        """The text that gives the selected object's attributes."""
        return self._view.right.attributes.text()

    @property
    def author(self):
        return self._view.right.author.text()

    def field(self, name):
        """The checkbox, menu or text box of an attribute that the selection's class defines."""
        return {each.name: field for each, field in self._view.right.fields.fields.items()}[name]

    def portrait_colour(self, row):
        table = self._view.right.objects.table
        middle = table.visualRect(table.model().index(row, 0)).center().y()
        return table.viewport().grab().toImage().pixelColor(46, middle)

    @property
    def shows_marked_row(self):
        table = self._view.right.objects.table
        return table.viewport().rect().contains(table.visualRect(table.currentIndex()).center())

    def click(self, row):
        click_row(self._view.right.objects.table, row)


class ModelCard(_Panel):
    @property
    def summary(self):
        return self._view.right.model.summary.text()

    def cancel_training(self):
        self._view.right.model.cancel.click()


class Dashboard(_Panel):
    @property
    def is_shown(self):
        return self._view.dashboard.isVisible()

    @property
    def model_count(self):
        return len(self._view.dashboard.models.entries)

    @property
    def corrections(self):
        return self._view.dashboard.corrections.values

    @property
    def learning_curve(self):
        return self._view.dashboard.curve.values

    @property
    def shows_confusion(self):
        self._view.dashboard.tabs.setCurrentIndex(1)
        return self._view.dashboard.matrix.isVisible()

    @property
    def example_count(self):
        return len(self._view.dashboard.examples.entries)

    def restore_model(self, row):
        self._view.dashboard.tabs.setCurrentIndex(0)
        click_row(self._view.dashboard.models.table, row)
        self._view.dashboard.restore.click()

    def click_example(self, row):
        self._view.dashboard.tabs.setCurrentIndex(1)
        click_row(self._view.dashboard.examples.table, row)

    def pick_cell(self, labelled, predicted):
        """Pick the confusion matrix's cell for two class names, and return its text."""
        matrix = self._view.dashboard.matrix
        cell = matrix.names.index(labelled), matrix.names.index(predicted)
        matrix.setCurrentCell(*cell)
        return matrix.item(*cell).text()


class TidyCard(_Panel):
    @property
    def _card(self):
        return self._view.diagram.card

    @property
    def is_hidden(self):
        return self._card.isHidden()

    @property
    def summary(self):
        return self._card.summary.text()

    def share(self, form):
        return self._card.shares[form].text()

    def choose(self, form):
        self._card.buttons[form].click()

    def restore_ink(self):
        self._card.restore.click()


class PicturePanel(_Panel):
    @property
    def _panel(self):
        return self._view.picture_editor.panel

    @property
    def engine(self):
        return self._panel.engine.text()

    @property
    def note(self):
        return self._panel.note.text()

    @property
    def shows_note(self):
        return self._panel.note.isVisible()

    @property
    def offers_tracing(self):
        return self._panel.tracing.isVisible()

    @property
    def offers_smoothness(self):
        return self._panel.smoothness.isVisible()

    @property
    def offers_neural(self):
        return self._panel.neural.isVisible()

    def ask_for_neural(self):
        QTest.mouseClick(self._panel.neural, _LEFT)

    @property
    def proof_meaning(self):
        return self._panel.proof.meaning.text()

    @property
    def shows_proof(self):
        return self._panel.proof.isVisible()

    @property
    def proof(self):
        """Its heading, and the percentage at which its plot ends."""
        return self._panel.proof.heading.text(), self._panel.proof.history[-1][1]

    @property
    def threshold(self):
        """What stands beside the slider, or None if that does not show."""
        return self._panel.threshold_value.text() if self._panel.threshold.isVisible() else None

    def set_threshold(self, share):
        self._panel.threshold.set_share(share)

    def set_white_level(self, share):
        self._panel.white.set_share(share)


class ScanCard(_Panel):
    @property
    def _card(self):
        return self._view.picture_editor.panel.scan

    @property
    def _overlays(self):
        return self._view.picture_editor.scene.overlays

    @property
    def is_shown(self):
        return self._card.isVisible()

    @property
    def covers_picture(self):
        """Whether the cleaned page or the confidence lies over the picture."""
        return bool(self._overlays)

    @property
    def shows_plot(self):
        return self._card.plot is not None and self._card.plot.isVisible()

    @property
    def samplers_compared(self):
        return list(self._card.race)

    @property
    def samplers_plotted(self):
        return [curve.name() for curve in self._card.plot.listDataItems()]

    def cover_at(self, place):
        """Return the level of what lies over the picture, at one pixel."""
        x, y = place
        return self._overlays[0].levels[0][y, x]

    def show_cleaned_page(self):
        self._show(ScanView.PAGE)

    def show_confidence(self):
        self._show(ScanView.CONFIDENCE)

    def compare_samplers(self):
        QTest.mouseClick(self._card.compare, _LEFT)

    def trace(self):
        assert self._card.trace.isVisible()
        QTest.mouseClick(self._card.trace, _LEFT)

    def _show(self, showing):
        QTest.mouseClick(self._card.choices[showing], _LEFT, pos=QPoint(6, 10))
        self._user.wait(lambda: not self._view.picture_editor.scan_overlays.busy)


class Keypoints:
    """The card of keypoints, and the dialog of their skeleton."""

    def __init__(self, user):
        self._user = user

    @property
    def states(self):
        return [entry.detail for entry in self._list.entries]

    def choose(self, name):
        click_row(self._list.table, [entry.name for entry in self._list.entries].index(name))

    @contextmanager
    def edited(self):
        """Open the dialog, and save it when the block ends."""
        self._user.press("Shift+S")
        dialogs = self._user.window.findChildren(SkeletonDialog)
        (self._dialog,) = (each for each in dialogs if each.isVisible())
        yield self
        self.press("Save")
        self._user.activate()

    @property
    def note(self):
        return self._dialog.note.text()

    def add(self, *names):
        for name in names:
            QTest.keyClicks(self._dialog.field, name)
            QTest.keyClick(self._dialog.field, Qt.Key.Key_Return)

    def join(self, start, end, joined=True):
        self._mark(start)
        (item,) = self._dialog.joins.findItems(end, Qt.MatchFlag.MatchExactly)
        item.setCheckState(Qt.CheckState.Checked if joined else Qt.CheckState.Unchecked)

    def rename(self, old, new):
        self._mark(old).setText(new)

    def press(self, text, name=None):
        if name:
            self._mark(name)
        (button,) = (each for each in self._dialog.findChildren(QPushButton) if each.text() == text)
        button.click()

    @property
    def _list(self):
        return self._user.view.picture_editor.point_card.points

    def _mark(self, name):
        (item,) = self._dialog.names.findItems(name, Qt.MatchFlag.MatchExactly)
        click_row(self._dialog.names, self._dialog.names.row(item))
        return item
