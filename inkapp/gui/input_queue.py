"""The user's input, acted on in order even when some of it has to wait."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from inkapp.errors import InkappError
from inkapp.gui.workers import Worker
from inkapp.project.page import NotReady

T = TypeVar("T")


class _Input(NamedTuple):
    """Input that waits for its turn, and what its editor shows of it meanwhile."""

    act: Callable[[], object]
    preview: object = None


class InputQueue(QObject):
    """The input that waits: for a suggestion, for a worker, or behind other input that does.

    Attributes:
        is_storing: Whether the `worker` is storing what an input asked for.
        destination: The item to turn to once nothing waits. Dropping any input forgets it.
        grew: Sent when input begins to wait.
        refused: Sends the reason why an input did nothing.
        arrived: Sends the `destination`.
    """

    changed = Signal()
    grew = Signal()
    refused = Signal(str)
    arrived = Signal(int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker("store", self)
        self.is_storing = False
        self.destination: int | None = None
        self._inputs: deque[_Input] = deque()
        self._is_draining = False

    @property
    def is_waiting(self) -> bool:
        return bool(self._inputs) or self.is_storing

    @property
    def can_take_back(self) -> bool:
        """Behind a worker, an undo waits its turn too, since the input before it may be one."""
        return bool(self._inputs) and not self.is_storing

    @property
    def previews(self) -> list[object]:
        return [each.preview for each in self._inputs]

    def add(self, act: Callable[[], object], preview: object) -> None:
        """What an input leads to keeps its turn."""
        if self._is_draining:
            self._inputs.appendleft(_Input(act, preview))
            return
        self._inputs.append(_Input(act, preview))
        if len(self._inputs) == 1:
            self._drain()
        if self._inputs:
            self.grew.emit()
            self.changed.emit()

    def take_back(self) -> None:
        self._inputs.pop()
        self.destination = None
        self.changed.emit()

    def clear(self) -> None:
        if self._inputs:
            self._inputs.clear()
            self.destination = None
            self.changed.emit()

    def resume(self) -> None:
        if self._inputs and not self._is_draining:
            self._drain()
            self.changed.emit()

    def store(self, work: Callable[[], T], done: Callable[[T], object], *, is_slow: bool) -> None:
        """Do the `work` of the input whose turn it is: if that is slow, on the worker."""

        def go_on(outcome: T) -> None:
            self.is_storing = False
            self._inputs.appendleft(_Input(partial(done, outcome)))
            self.resume()

        def fail(problem: str) -> None:
            self.is_storing, self.destination = False, None
            self.clear()
            self.refused.emit(problem)

        if is_slow:
            self.is_storing = True
            self.worker.submit(lambda _: work(), go_on, fail)
        else:
            done(work())

    def _drain(self) -> None:
        """Act on the input, as far as it can go."""
        self._is_draining, problem = True, ""
        try:
            while self._inputs and not self.is_storing:
                first = self._inputs.popleft()
                try:
                    first.act()
                except NotReady:
                    self._inputs.appendleft(first)
                    break
                except InkappError as error:
                    problem, self.destination = str(error), None
        finally:
            self._is_draining = False
        if not self.is_waiting and (item := self.destination) is not None:
            self.destination = None
            self.arrived.emit(item)
        if problem:
            self.changed.emit()
            self.refused.emit(problem)
