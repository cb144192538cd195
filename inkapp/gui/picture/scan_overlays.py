"""Working out what the card of a scan asks to see, and keeping it current."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import qRgb

from inkapp.arrays import Floats
from inkapp.geometry import Mask, paint
from inkapp.gui.picture.painting import Bytes
from inkapp.gui.picture.scan_card import ScanCard, ScanView
from inkapp.gui.picture.scene import Overlay, PictureScene
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.theme import faded
from inkapp.gui.workers import Worker
from inkapp.progress import Progress
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.session import Session
from inkapp.proposers.table import CLEAN
from inkapp.tasks.projects.loading import halvings

SURE, DOUBTFUL = "#0b57d0", "#ff7a00"


class ScanOverlays(QObject):
    """The maker of the overlays and the plot that the card of a scan asks for.

    After a hint the old overlays stay until the new ones are ready, but the old plot goes.
    """

    failed = Signal(str)

    def __init__(self, scene: PictureScene, suggestions: Suggestions, card: ScanCard) -> None:
        super().__init__(scene)
        self._scene, self._suggestions, self._card = scene, suggestions, card
        self._version: tuple[int, int] | None = None
        self._asked: tuple[ScanView, tuple[ObjectClass, ...]] | None = None
        self._viewer, self._racer = Worker("view scan", self), Worker("race", self)
        for worker in (self._viewer, self._racer):
            worker.failed.connect(self.failed)
            worker.progressed.connect(lambda share, doing: card.say(f"{doing}: {share:.0%}"))
            worker.busy_changed.connect(self._show_state)
        card.chosen.connect(self.follow)
        card.compare.clicked.connect(self._race)

    @property
    def busy(self) -> bool:
        return self._viewer.busy or self._racer.busy

    def follow(self) -> None:
        """Catch up with the scene's page and the card's choice."""
        page, session, showing = self._scene.page, self._suggestions.session, self._card.showing
        version = (page.item, page.revision) if page and page.class_asked_of(CLEAN) else None
        if version != self._version:
            if not (version and self._version and version[0] == self._version[0]):
                self._scene.set_overlays(())
            self._version, self._asked = version, None
            self._viewer.cancel()
            self._racer.cancel()
            self._card.show_race({})
        if version and page and page.solved and session and (showing, page.classes) != self._asked:
            self._asked = showing, page.classes
            self._viewer.cancel()
            self._viewer.submit(
                partial(_overlays, showing, session, page), self._scene.set_overlays
            )
        self._show_state()

    def close(self) -> None:
        self._viewer.close()
        self._racer.close()

    def _race(self) -> None:
        page, session = self._scene.page, self._suggestions.session
        assert page is not None
        assert session is not None
        self._racer.submit(
            lambda progress: session.proposer(CLEAN).race(page, progress), self._card.show_race
        )

    def _show_state(self) -> None:
        page = self._scene.page
        self._card.compare.setEnabled(bool(page and page.solved) and not self._racer.busy)
        if not self.busy:
            self._card.say("")


def _overlays(
    showing: ScanView, session: Session, page: PicturePage, progress: Progress
) -> list[Overlay]:
    if showing is ScanView.CONFIDENCE:
        lead = 510 * session.proposer(CLEAN).confidence(page, progress) - 255
        # Two overlays, since averaging sure ink with sure paper would look like doubt from afar.
        return [_tint(lead.clip(min=0), SURE), _tint(255 - np.abs(lead), DOUBTFUL)]
    if showing is ScanView.PAGE:
        greys = [qRgb(level, level, level) for level in range(255, -1, -1)]
        return [Overlay(halvings(_ink(page, page.shown)), greys, opaque=True)]
    # A dashed outline would be all that showed of strokes this thin.
    (colour,) = (each.colour for each in page.classes if each.name == page.class_asked_of(CLEAN))
    return [_tint(_ink(page, page.proposed), colour)]


def _ink(page: PicturePage, objects: Iterable[PictureObject]) -> Bytes:
    shapes = (each.shape for each in objects if each.class_name == page.class_asked_of(CLEAN))
    ink = paint((shape for shape in shapes if isinstance(shape, Mask)), page.frame)
    return ink.view(np.uint8) * np.uint8(255)


def _tint(strength: Floats | Bytes, colour: str) -> Overlay:
    """`strength` runs from 0 to 255."""
    ramp = [faded(colour, level / 255).rgba() for level in range(256)]
    return Overlay(halvings(strength.astype(np.uint8, copy=False)), ramp)
