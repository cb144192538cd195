"""The search field and the conditions that the list of items and the gallery share."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from inkapp.formats.subsets import SUBSETS
from inkapp.gui.panels.widgets import Field, IconButton, Line, choice, column, row
from inkapp.gui.workers import Worker
from inkapp.project.items import TO_REVIEW, Kind, Status
from inkapp.project.objects import Origin
from inkapp.project.project import Project
from inkapp.project.search.filters import ANY_CONFIDENCE, EVERYTHING, Filter

IN_CONFLICT, REMOVED = "In conflict", "Removed"
STATUSES: Mapping[str, Collection[Status]] = {
    "All items": frozenset(),
    "To review": TO_REVIEW,
    "Accepted": {Status.ACCEPTED},
    "Skipped": {Status.SKIPPED},
    "Flagged": {Status.FLAGGED},
    IN_CONFLICT: frozenset(),
    REMOVED: frozenset(),
}
FACETS = {
    "classes": "Class",
    "subsets": "Subset",
    "tags": "Tag",
    "authors": "Author",
    "origins": "Origin",
    "confidence": "Confidence",
}
"""The titles of the fields of a `Filter` that the menu sets."""

_ORIGINS = {
    Origin.USER: "A person",
    Origin.MODEL: "A model",
    Origin.IMPORT: "A file",
    Origin.TRACING: "Tracing",
}
_SHORT_OF = 1e-6
_CONFIDENCES = {
    **{(0.0, most - _SHORT_OF): f"Under {most:.0%}" for most in (0.5, 0.8, 0.95)},
    **{(least, 1.0): f"{least:.0%} or more" for least in (0.5, 0.8, 0.95)},
}

Choices = Mapping[str, Mapping[Any, str]]
"""For each facet, the title of each of its values."""


class FilterBar(QWidget):
    """The controls of a `Filter`. Each condition that the menu has set shows as a line below.

    `order` is laid beside the choice of status.
    """

    changed = Signal(Filter)

    def __init__(self, project: Project, order: QWidget) -> None:
        super().__init__()
        self.worker = Worker("facets", self)
        self.wanted = EVERYTHING
        self._project = project
        self._choices: Choices = {}
        self.search = Field(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search items")
        self.search.setToolTip("Finds names, notes, tags, classes and transcriptions")
        self.statuses: QComboBox = choice("Filter by status", STATUSES)
        self.button = IconButton(
            "filter", "Filter by class, subset, tag, author, origin or confidence"
        )
        self.button.setCheckable(True)
        self.conditions = {facet: _Condition(title) for facet, title in FACETS.items()}
        self._menu = QMenu(self)
        lines = column(*self.conditions.values(), spacing=3)
        self.setLayout(column(row(self.search, self.button), row(self.statuses, order), lines))

        self.search.textChanged.connect(lambda text: self._set(text=text))
        for clear in self.search.findChildren(QAction):
            clear.triggered.connect(self.search.left)
        self.statuses.currentTextChanged.connect(self._choose_status)
        self.button.clicked.connect(self._read_choices)
        for facet, condition in self.conditions.items():
            condition.clear.clicked.connect(partial(self._clear, facet))

    def _choose_status(self, name: str) -> None:
        self._set(statuses=STATUSES[name], in_conflict=name == IN_CONFLICT, removed=name == REMOVED)

    def _read_choices(self) -> None:
        self._show_conditions()
        self.worker.cancel()
        self.worker.submit(lambda _: _choices(self._project), self._offer)

    def _offer(self, choices: Choices) -> None:
        self._choices = choices
        self._menu.deleteLater()
        self._menu = QMenu(self)
        for facet, title in FACETS.items():
            menu = self._menu.addMenu(title)
            menu.setObjectName("facet")
            menu.setEnabled(any(choices[facet]))
            for value, name in choices[facet].items():
                action = menu.addAction(name.replace("&", "&&"))
                action.setCheckable(True)
                action.setChecked(value in self._values(facet))
                action.triggered.connect(lambda *_, key=(facet, value): self._toggle(*key))
        self._menu.addSeparator()
        clear = self._menu.addAction("Clear the filter", self._clear_all)
        clear.setEnabled(self.wanted != EVERYTHING)
        self._menu.popup(self.button.mapToGlobal(self.button.rect().bottomLeft()))

    def _values(self, facet: str) -> set[Any]:
        if facet == "confidence":
            return {self.wanted.confidence} - {ANY_CONFIDENCE}
        return {*getattr(self.wanted, facet)}

    def _toggle(self, facet: str, value: Any) -> None:
        if not (values := self._values(facet) ^ {value}):
            self._clear(facet)
        else:
            self._set(**{facet: value if facet == "confidence" else frozenset(values)})

    def _clear(self, facet: str) -> None:
        self._set(**{facet: getattr(EVERYTHING, facet)})

    def _clear_all(self) -> None:
        self.search.clear()
        self.statuses.setCurrentIndex(0)
        self._set(**vars(EVERYTHING))

    def _set(self, **fields: Any) -> None:
        self.wanted = replace(self.wanted, **fields)
        self._show_conditions()
        self.changed.emit(self.wanted)

    def _show_conditions(self) -> None:
        for facet, condition in self.conditions.items():
            titles = self._choices.get(facet, {})
            condition.show_values(sorted(titles.get(each, each) for each in self._values(facet)))
        self.button.setChecked(any(map(self._values, FACETS)))


class _Condition(QWidget):
    """A line that tells one condition, with a button that lifts it."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("condition")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._title = title
        self.line = Line()
        self.clear = IconButton("close", f"Any {title.lower()}", "small")
        layout = row(self.line, self.clear)
        layout.setContentsMargins(8, 1, 2, 1)
        self.setLayout(layout)
        self.hide()

    def show_values(self, titles: Collection[str]) -> None:
        self.line.setText(f"{self._title}: {', '.join(titles)}")
        self.setVisible(bool(titles))


def _choices(project: Project) -> Choices:
    def titled(values: Collection[str]) -> dict[str, str]:
        return {each: each for each in values}

    classes = [each.name for kind in Kind for each in project.classes_for(kind)]
    return {
        "classes": titled(classes),
        "subsets": titled(SUBSETS) | titled(project.search.subsets()) | {"": "No subset"},
        "tags": titled(project.search.tags()),
        "authors": titled(project.search.authors()) | {"": "Unsigned"},
        "origins": _ORIGINS,
        "confidence": _CONFIDENCES,
    }
