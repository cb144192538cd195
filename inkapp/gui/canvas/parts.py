"""What a kind of item plugs into the canvas: layers that paint it and tools that change it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Protocol

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QPainter

from inkapp.gui.canvas.view import View

REACH = 10
"""How near to a thing, in pixels, a click must be."""
WOBBLE = 6
"""A press that strays fewer pixels than this is a click. Pens are never still."""


class Grip(Enum):
    """The part of the pen or mouse that began a gesture."""

    TIP = auto()  # or the left button
    BARREL = auto()  # or the right button
    ERASER = auto()
    CONTROL = auto()  # the tip, with Ctrl held


@dataclass(frozen=True)
class Sample:
    """A place of the pointer on the page. `pressure` is from 0 to 1, and None for a mouse."""

    position: QPointF
    pressure: float | None
    milliseconds: int
    modifiers: Qt.KeyboardModifier


class Layer(Protocol):
    """One level of what the canvas paints."""

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        """Paint at least what falls in `area` of the page. The painter is in screen pixels."""


class Gesture(Layer, Protocol):
    """One press, drag and release. It paints its own feedback, over the cached layers."""

    def move(self, sample: Sample) -> None: ...

    def finish(self) -> None:
        """Make the gesture's edit, which is one step to undo."""


class Tool(ABC):
    """A way of using the pointer, which decides what gesture a press begins.

    Attributes:
        hovers: Whether it paints anything at the pointer between gestures.
    """

    cursor = Qt.CursorShape.CrossCursor
    hovers = False

    @abstractmethod
    def begin(self, sample: Sample) -> Gesture: ...

    def paint_hover(self, painter: QPainter, view: View, position: QPointF) -> None:  # noqa: B027
        """Show what a press at a place of the page would do."""

    def shown_cursor(self) -> QCursor:
        return QCursor(self.cursor)

    def alternate(self) -> "Tool | None":
        """Return what the other button does, if the tool has a use for it."""
        return None

    def borrowed(self) -> "Tool":
        """Return what it does as the other button of a tool that has no `alternate`."""
        return self


class SizedTool(Tool):
    """A tool whose `size`, in screen pixels, the user can set within `size_range`.

    The settings hold it under `size_key`, which must therefore never change.
    """

    size: float
    size_key: ClassVar[str]
    size_range: ClassVar[tuple[float, float]]
