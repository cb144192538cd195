"""The threshold of a project's detector, or of a search, as the window sets it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.picture.panel import PicturePanel
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.image.objects.detection import LEAST_THRESHOLD
from inkapp.project.edits import similar_edits
from inkapp.project.picture_page import SIMILAR, PicturePage

KEY_STEP = 0.05


class ThresholdControl:
    """The link between the slider, its keys, and the threshold of whatever finds objects."""

    def __init__(self, workspace: Workspace, suggestions: Suggestions, panel: PicturePanel) -> None:
        self._workspace, self._suggestions, self._panel = workspace, suggestions, panel
        self._threshold: float | None = None
        panel.threshold.valueChanged.connect(lambda: self._set(panel.threshold.share))

    def handlers(self) -> Handlers:
        if self._threshold is None:
            return {}
        return {
            Command.MORE_OBJECTS: partial(self._set, self._threshold - KEY_STEP),
            Command.FEWER_OBJECTS: partial(self._set, self._threshold + KEY_STEP),
        }

    def follow(self, page: PicturePage | None) -> None:
        """While a picture loads the slider stays as it is, so that the panel does not jump."""
        if page and (threshold := _in_effect(page)) != self._threshold:
            self._threshold = threshold
            with QSignalBlocker(self._panel.threshold):
                self._panel.show_threshold(threshold)

    def _set(self, wanted: float) -> None:
        threshold = round(min(max(wanted, LEAST_THRESHOLD), 1 - LEAST_THRESHOLD), 2)
        if threshold == self._threshold:
            return
        if (page := self._workspace.page_of(PicturePage)) and page.class_asked_of(SIMILAR):
            change = partial(similar_edits.set_threshold, least=threshold)
            self._workspace.edit(PicturePage, "Set threshold", change, run=SIMILAR)
        else:
            self._suggestions.adjust(partial(self._store, threshold))

    def _store(self, threshold: float) -> None:
        """The model answers only while no hints do, so what those have found is held."""
        workspace = self._workspace
        workspace.perform_at_once(lambda project: project.settings.set_threshold(threshold))
        if (page := workspace.page_of(PicturePage)) and page.hints and not workspace.is_waiting:
            workspace.edit(PicturePage, "Hold", PicturePage.begin)


def _in_effect(page: PicturePage) -> float | None:
    """A stored request takes the place of the models, and only a search has a threshold."""
    return page.request.arguments.get("threshold") if page.request else page.threshold
