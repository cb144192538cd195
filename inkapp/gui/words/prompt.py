"""Asks what one text says, beside its ink."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import Line

LINE_BREAK = "↵"
GAP, CAPTION = 10, 22
"""In pixels: the room around the prompt, and that of the caption under a text."""

KEYS = "Enter takes it · Tab: next text · Shift+Enter: new line"


class WordsPrompt(Prompt):
    """A prompt that follows the text under review. Tab calls `step` with 1, and Shift+Tab with -1.

    While it `is_waiting` for a reading, Enter is kept until the user has typed something.
    """

    def __init__(self, over: QWidget, step: Callable[[int], object]) -> None:
        super().__init__(over)
        self.is_waiting = False
        self._step = step
        keys, layout = Line("muted"), self.layout()
        keys.setText(KEYS)
        assert layout is not None
        layout.addWidget(keys)

    @property
    def typed(self) -> str | None:
        """The words, if the user has changed them."""
        return _words(self.field.text()) if self.field.isModified() else None

    def ask_beside(
        self, area: QRect, question: str, answer: Callable[[str], object], words: str
    ) -> None:
        """Lie under an area of the canvas, or else over it."""
        self.ask(question, lambda text: answer(_words(text)), words.replace("\n", LINE_BREAK))
        room, place = self._over.rect().adjusted(GAP, GAP, -GAP, -GAP), self.rect()
        place.moveCenter(area.center())
        place.moveTop(area.bottom() + CAPTION + GAP)
        if place.bottom() > room.bottom():
            place.moveBottom(area.top() - GAP)
        x = max(min(place.x(), room.right() - place.width()), room.left())
        self.move(x, max(min(place.y(), room.bottom() - place.height()), room.top()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            match event.key():
                case Qt.Key.Key_Tab | Qt.Key.Key_Backtab:
                    self._step(-1 if is_shifted else 1)
                    return True
                case Qt.Key.Key_Return | Qt.Key.Key_Enter if is_shifted:
                    self.field.insert(LINE_BREAK)
                    return True
                case Qt.Key.Key_Return | Qt.Key.Key_Enter if self.is_waiting and self.typed is None:
                    return True
        return super().eventFilter(watched, event)


def _words(text: str) -> str:
    return "\n".join(line.strip() for line in text.split(LINE_BREAK)).strip()
