"""Asks for a line of text over the canvas, in place of a dialog."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from inkapp.gui.panels.widgets import Field, Line, Rows, column

WIDTH = 360
MOST_CHOICES = 8


class Prompt(QFrame):
    """A question over the canvas.

    Enter answers with the marked choice, or if none matches with the text. Esc cancels.
    """

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setObjectName("prompt")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.field = Field()
        self._over = over
        self._question = Line("heading")
        self._list = Rows("Choices")
        self._matches = QStringListModel(self)
        self._choices: Sequence[str] = ()
        self._novelty = ""
        self._answers: list[str] = []
        self._answer: Callable[[str], object] | None = None
        self._list.setModel(self._matches)
        self._list.setFocusProxy(self.field)
        self._list.clicked.connect(self._submit)
        self.field.textChanged.connect(self._match)
        self.field.installEventFilter(self)
        self.setLayout(column(self._question, self.field, self._list, margin=12, spacing=8))
        self.hide()

    def ask(
        self,
        question: str,
        answer: Callable[[str], object],
        text: str = "",
        choices: Sequence[str] = (),
        novelty: str = "",
    ) -> None:
        """`novelty`, such as "New class", heads a row that answers with the text as typed."""
        self._answer, self._choices, self._novelty = answer, choices, novelty
        self._question.setText(question)
        self.field.setAccessibleName(question)
        self.field.setPlaceholderText("Enter confirms, Esc cancels")
        self.field.setText(text)
        self.field.selectAll()
        self._match()
        self.move((self._over.width() - WIDTH) // 2, 16)
        self.show()
        self.raise_()
        self.field.setFocus()

    def lie_over(self, over: QWidget) -> None:
        """Ask any further questions over another widget."""
        self.dismiss()
        self._over = over
        self.setParent(over)
        self.hide()

    def dismiss(self) -> None:
        if self._answer is not None:
            self._answer = None
            self._over.setFocus()
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self._over.hasFocus():
            self.dismiss()
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        match event.key():
            case Qt.Key.Key_Return | Qt.Key.Key_Enter:
                self._submit()
            case Qt.Key.Key_Escape:
                self.dismiss()
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                self._list.keyPressEvent(event)
            case _:
                return False
        return True

    def _match(self) -> None:
        """List the choices that hold the text in either case, the likeliest first."""
        typed = self.field.text().strip()
        text = typed.casefold()
        matches = [choice for choice in self._choices if text in choice.casefold()]
        matches.sort(key=lambda choice: _rank(choice, typed))
        self._answers = matches.copy()
        if self._novelty and typed and typed not in matches:
            # "or" is more likely a new name than a search for "xor", so it goes ahead of that.
            # Nor is "X" a search for "x", or for "xor".
            place = sum(choice.startswith(typed) for choice in matches)
            self._answers.insert(place, typed)
            matches.insert(place, f"{self._novelty} “{typed}”")
        self._matches.setStringList(matches)
        self._list.setCurrentIndex(self._matches.index(0))
        self._list.setVisible(bool(matches))
        if matches:
            self._list.setFixedHeight(self._list.sizeHintForRow(0) * len(matches[:MOST_CHOICES]))
        self.setFixedSize(WIDTH, self.sizeHint().height())

    def _submit(self) -> None:
        answer = self._answer
        marked = self._list.currentIndex()
        text = self._answers[marked.row()] if marked.isValid() else self.field.text().strip()
        self.dismiss()
        if answer is not None:
            answer(text)


def _rank(choice: str, typed: str) -> tuple[bool, bool, bool, int]:
    """Sort the text itself first, then what starts with it as typed, then in another case."""
    folded, text = choice.casefold(), typed.casefold()
    return choice != typed, not choice.startswith(typed), folded != text, folded.find(text)
