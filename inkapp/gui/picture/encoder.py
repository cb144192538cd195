"""Gets the neural engine ready for this picture and the next, while the classic engine answers."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.image import extra
from inkapp.progress import Progress
from inkapp.project.items import Kind

if TYPE_CHECKING:
    from inkapp.image.segment.engine import Engine

HOW_TO_INSTALL = 'For sharper masks from one click: pip install "inkapp[neural]"'


class Encoder(QObject):
    """`engine` is the neural engine for the picture in hand, once that is ready.

    `state` says why the classic one answers, if it does, and `share` how far the neural one is.
    """

    changed = Signal()
    ready = Signal()

    def __init__(self, workspace: Workspace, items: ItemList) -> None:
        super().__init__(workspace)
        self.engine: Engine | None = None
        self.state = ""
        self.share: float | None = None
        self._workspace, self._items = workspace, items
        self._worker = Worker("encode", self)
        self._worker.progressed.connect(self._advance)

    def start(self, item: int | None) -> None:
        """Turn to a picture, or to none. An encoding under way goes on: it may be the download."""
        self.engine = None
        if item is None:
            return
        if extra.is_installed():
            self._report("Preparing the neural engine…", 0)
            self._worker.submit(
                lambda progress: self._encode(item, progress) if self._is_open(item) else None,
                lambda engine: self._adopt(item, engine),
                self._fail,
            )
        else:
            self._report(HOW_TO_INSTALL)

    def close(self) -> None:
        self._worker.close()

    def _is_open(self, item: int) -> bool:
        return self._workspace.item == item

    def _following(self, item: int) -> int | None:
        following = self._items.next_to_review(item)
        return following if following and self._items[following].kind is Kind.IMAGE else None

    def _encode(self, item: int, progress: Progress) -> "Engine":
        from inkapp.image.segment.neural import NeuralEngine  # Loads Numba, so only on the worker.

        return NeuralEngine(self._workspace.pictures.get(item).picture.rgb, progress)

    def _adopt(self, item: int, engine: "Engine | None") -> None:
        if engine is None or not self._is_open(item):
            return
        self.engine = engine
        self._report("")
        self.ready.emit()
        if (following := self._following(item)) is not None:  # That fills the cache on disk.
            self._worker.submit(
                lambda progress: self._is_open(item) and self._encode(following, progress),
                _ignore,
                _ignore,
            )

    def _advance(self, share: float, doing: str) -> None:
        if self.engine is None:
            self._report(f"{doing}…", share)

    def _fail(self, reason: str) -> None:
        self._report(f"The neural engine failed. {reason}")

    def _report(self, state: str, share: float | None = None) -> None:
        self.state, self.share = state, share
        self.changed.emit()


def _ignore(_: object) -> None:
    """If work ahead of the user fails, they hear why on opening that item."""
