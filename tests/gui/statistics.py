"""The driver's part for the statistics tab."""

from .panels import click_row


class Statistics:
    """The tab, whose charts are read as what their rows say."""

    def __init__(self, user):
        self._user = user

    @property
    def _tab(self):
        return self._user.view.statistics

    def show(self):
        self._user.view.views.show_view(self._tab)
        self._user.wait(lambda: self.headline[0].isdigit())

    @property
    def is_shown(self):
        return self._tab.isVisible()

    @property
    def headline(self):
        return self._tab.headline.text()

    @property
    def classes(self):
        return [each.spoken for each in self._tab.charts.classes.bars]

    def sort(self, order):
        self._tab.charts.order.setCurrentText(order)

    def click_class(self, row):
        click_row(self._tab.charts.classes.table, row)

    def wait_for_duplicates(self):
        """Return what the heading says of them, and the names in the list."""
        listed = self._tab.duplicates
        self._user.wait(lambda: not listed.summary.text().startswith("looking"))
        rows = range(listed.table.model().rowCount())
        return listed.summary.text(), [listed.at(row)[1].name for row in rows]

    def click_duplicate(self, row):
        click_row(self._tab.duplicates.table, row)
