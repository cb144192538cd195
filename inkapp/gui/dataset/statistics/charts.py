"""The charts of the statistics tab, and what each takes from the figures."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from inkapp.gui.dataset.statistics.bars import Bar, BarChart
from inkapp.gui.dataset.statistics.histogram import Histogram
from inkapp.gui.panels.dashboard.chart import corrections_chart
from inkapp.gui.panels.rows import Table
from inkapp.gui.panels.widgets import column, holder
from inkapp.gui.theme import colours, legible
from inkapp.project.classes import PALETTE
from inkapp.project.items import Kind, Status
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.census import Census, ClassCount
from inkapp.tasks.statistics.projects import Statistics

MOST, FEWEST, BY_NAME = "Most first", "Fewest first", "By name"
SUGGESTED = "suggested"
_SIZE_TITLES = {Kind.IMAGE: "Sizes in pixels", Kind.INK: "Sizes of ink"}


class Charts:
    """The chart of `classes`, and the `others` in a column."""

    def __init__(self) -> None:
        self.statistics: Statistics | None = None
        self.order = QComboBox()
        self.order.setAccessibleName("Order of the classes")
        self.order.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.order.addItems([MOST, FEWEST, BY_NAME])
        self.order.currentTextChanged.connect(lambda _: self.refresh())
        self.classes = BarChart("Classes", self.order)
        self.progress = BarChart("Progress", most_rows=4)
        self.origins = BarChart("Origins", most_rows=4)
        self.authors = BarChart("Authors", most_rows=4)
        self.sizes = {kind: Histogram(title) for kind, title in _SIZE_TITLES.items()}
        self.corrections = corrections_chart()
        lists, plots = (
            (self.progress, self.origins, self.authors),
            (*self.sizes.values(), self.corrections),
        )
        layout = column(*lists, spacing=14)
        for chart in lists:
            chart.table.setSelectionMode(Table.SelectionMode.NoSelection)
        for plot in plots:
            layout.addWidget(plot, stretch=1)
        self.others = holder(layout)
        for part in (self.origins, self.authors, *self.sizes.values()):
            part.hide()

    def add_plots(self, pyqtgraph: Any) -> None:
        self.corrections.add_plot(pyqtgraph)
        for histogram in self.sizes.values():
            histogram.add_plot(pyqtgraph)

    def show_statistics(self, statistics: Statistics) -> None:
        self.statistics = statistics
        self.refresh()

    def refresh(self) -> None:
        if self.statistics is None:
            return
        census, accent = self.statistics.census, {"": colours().accent}
        self._show_classes(self.statistics.classes, census)
        self._show_progress(census)
        self.origins.show_bars(
            _shares({o.capitalize(): n for o, n in census.origins.items()}), accent
        )
        self.origins.setVisible(bool(census.origins))
        authors = {name or wording.NO_AUTHOR: count for name, count in census.authors.items()}
        self.authors.show_bars(_shares(authors), accent)
        self.authors.setVisible(any(census.authors))
        for kind, chart in self.sizes.items():
            chart.show_bins([*census.size_bins(kind)])
            chart.setVisible(bool(chart.bins))
            if chart.bins:
                median = wording.size(census.size_quantile(kind, 0.5))
                chart.summary.setText(f"longer side, median about {median}")
        self.corrections.show_values([each.corrections for each in self.statistics.corrections])

    def _show_classes(self, classes: list[ClassCount], census: Census) -> None:
        if self.order.currentText() == FEWEST:
            classes.reverse()
        elif self.order.currentText() == BY_NAME:
            classes.sort(key=lambda each: each.name.casefold())
        unnamed = wording.NO_SUBSET if any(census.subsets) else "labels"
        names = {subset: subset or unnamed for subset in census.subsets}
        series = {name: legible(c).name() for name, c in zip(names.values(), cycle(PALETTE))}
        bars = [
            Bar(
                name,
                {names[subset]: n for subset, n in labels.items()} | {SUGGESTED: suggestions},
                f"{labels.total():,}" + f" + {suggestions:,}" * bool(suggestions),
            )
            for name, labels, suggestions in classes
        ]
        self.classes.show_bars(bars, _used(series | {SUGGESTED: colours().faint}, bars))
        unused = sum(not each.labels for each in classes)
        self.classes.summary.setText(
            f"{unused:,} with no label" if unused else "" if bars else "none"
        )

    def _show_progress(self, census: Census) -> None:
        look, bars = colours(), []
        for subset, total in census.subsets.items():
            parts = {status.value: census.items[subset, status] for status in Status}
            name = subset or (wording.NO_SUBSET if any(census.subsets) else "All items")
            bars.append(Bar(name, parts, f"{parts[Status.ACCEPTED]:,} of {total:,}"))
        series: dict[str, str] = {
            Status.ACCEPTED: look.good,
            Status.IN_PROGRESS: look.accent,
            Status.FLAGGED: look.warning,
            Status.SKIPPED: look.muted,
            Status.NEW: look.line,
        }
        self.progress.show_bars(bars, _used(series, bars))


def _shares(counts: Mapping[str, int]) -> list[Bar]:
    return [Bar(name, {"": count}, f"{count:,}") for name, count in Counter(counts).most_common()]


def _used(series: Mapping[str, str], bars: Iterable[Bar]) -> dict[str, str]:
    used = {name for bar in bars for name, count in bar.parts.items() if count}
    return {name: colour for name, colour in series.items() if name in used}
