"""Going from text to text, to take or correct what each says."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.editor import Editor
from inkapp.gui.panels.entries import sureness
from inkapp.gui.words.prompt import WordsPrompt
from inkapp.gui.words.reading import Reading
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Role
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import Object, Traits
from inkapp.project.page import Page
from inkapp.tasks.batch.running import counted


class WordReview:
    """The command to transcribe, which tours the page's texts from the top down.

    The tour also takes in the selected objects, and on a picture the others of their classes.
    """

    def __init__(self, workspace: Workspace, canvas: Canvas, reading: Reading) -> None:
        self._workspace, self._canvas, self._reading = workspace, canvas, reading
        self.prompt = WordsPrompt(canvas, self._step)
        self._editor: Editor | None = None
        self._tour: list[int] = []
        self._taken: set[int] = set()
        self._place = 0
        self._is_for_page = False
        workspace.item_opened.connect(self.prompt.dismiss)

    def handlers(self, editor: Editor) -> Handlers:
        page = self._workspace.page
        if page is None or not page.shown:
            return {}
        return {Command.TRANSCRIBE: partial(self._begin, editor, page)}

    def _begin(self, editor: Editor, page: Page[Any]) -> None:
        selected = editor.selected_objects()
        texts = _texts(page, selected)
        if not texts:
            self._workspace.remarked.emit("No class here is for text. Select what to transcribe.")
            return
        self._editor, self._tour, self._taken = editor, [each.id for each in texts], set()
        self._is_for_page = not selected
        chosen = {each.id for each in selected}
        firsts = (each for each in texts if (each.id in chosen if chosen else _awaits(each)))
        first = next(firsts, texts[0])
        if isinstance(page, InkPage):
            wanted = [each for each in texts if page.roles.get(each.class_name) is Role.TEXT]
        else:
            wanted = list(selected or texts)
        self._visit(self._tour.index(first.id), wanted)

    def _visit(self, place: int, wanted: Sequence[Object] = ()) -> None:
        """Ask at once, so that the user can type while the `wanted` objects are being read."""
        page, self._place = self._workspace.page, place
        assert page is not None
        assert self._editor is not None
        each = next(each for each in page.shown if each.id == self._tour[place])
        if not (wanted or isinstance(page, InkPage)):
            wanted = [each]
        self._editor.show_object(each.id)
        is_reading = self._reading.read(page, wanted, self._show_reading)
        self.prompt.is_waiting = is_reading or (
            self.prompt.is_waiting and self._reading.worker.busy
        )
        self._ask(page, each)

    def _show_reading(self) -> None:
        was_waiting, self.prompt.is_waiting = self.prompt.is_waiting, False
        page, each = self._workspace.page, self._shown().get(self._tour[self._place])
        if page and each and was_waiting and self.prompt.isVisible() and self.prompt.typed is None:
            self._ask(page, each)

    def _ask(self, page: Page[Any], each: Object) -> None:
        traits = each.traits
        self.prompt.is_waiting &= not traits.transcription
        if traits.has_reading:
            state = sureness(traits.reading_confidence or 0)
        elif traits.transcription:
            state = "confirmed"
        else:
            state = "reading…" if self.prompt.is_waiting else "type what it says"
        question = f"Text {self._place + 1:,} of {len(self._tour):,}: {state}"
        area = self._canvas.view.area_on_screen(_area(page, each)).toAlignedRect()
        self.prompt.ask_beside(area, question, self._take, traits.transcription)

    def _take(self, words: str) -> None:
        """Go on to a reading. A text with no words counts too, unless one was selected to type."""
        had_reading = self._store(words)
        shown = self._shown()
        for place in self._onwards(1):
            each = shown[self._tour[place]]
            is_due = _awaits(each) if self._is_for_page else each.traits.has_reading
            if is_due and each.id not in self._taken:
                self._visit(place)
                return
        if had_reading:
            self._workspace.announced.emit(
                with_keys("No reading is left. {ACCEPT} accepts the item.")
            )

    def _step(self, way: int) -> None:
        """Passing a reading confirms nothing, but what the user has typed is kept."""
        if (typed := self.prompt.typed) is not None:
            self._store(typed)
        if places := self._onwards(way):
            self._visit(places[0])

    def _store(self, words: str) -> bool:
        """Confirm the words of the text in hand, and tell whether it had a reading."""

        def change(traits: Traits) -> Traits:
            is_rejected = not words and traits.reading_confidence is not None
            return traits.with_reading("", 0) if is_rejected else traits.with_transcription(words)

        assert self._editor is not None
        if (each := self._shown().get(self._tour[self._place])) is None:
            self._workspace.remarked.emit("That text was regrouped meanwhile. Select it again.")
            return False
        self._taken.add(each.id)
        self._editor.set_traits(Command.TRANSCRIBE.title, change)
        return each.traits.has_reading

    def _onwards(self, way: int) -> list[int]:
        """List the places of the texts that remain, once round from the one in hand."""
        count, shown = len(self._tour), self._shown()
        places = ((self._place + way * step) % count for step in range(1, count + 1))
        return [place for place in places if self._tour[place] in shown]

    def _shown(self) -> dict[int, Object]:
        page = self._workspace.page
        return {each.id: each for each in page.shown} if page else {}


def reading_advice(page: Page[Any]) -> str:
    """Point to the readings that await review, if there are any."""
    count = sum(each.traits.has_reading for each in page.shown if each.traits.attributes)
    return with_keys(f" {{TRANSCRIBE}} reviews {counted(count, 'reading')}.") if count else ""


def _texts(page: Page[Any], selected: Sequence[Object]) -> list[Object]:
    classes = {each.name for each in page.classes if each.role is Role.TEXT}
    if not isinstance(page, InkPage):
        classes |= {each.class_name for each in selected}
    chosen = {each.id for each in selected}
    texts = (
        each
        for each in page.shown
        if each.id in chosen
        or ((each.class_name in classes or each.traits.has_reading) and not each.traits.protection)
    )
    return _in_reading_order(page, list(texts))


def _in_reading_order(page: Page[Any], texts: Sequence[Object]) -> list[Object]:
    """A text is in the row of one above it if it starts above that one's middle."""
    areas = {each.id: _area(page, each) for each in texts}
    places, row = {}, -np.inf
    for key, area in sorted(areas.items(), key=lambda pair: pair[1].top()):
        row = row if area.top() < row else area.center().y()
        places[key] = row, area.left()
    return sorted(texts, key=lambda each: places[each.id])


def _awaits(each: Object) -> bool:
    return each.traits.has_reading or not each.traits.transcription


def _area(page: Page[Any], each: Any) -> QRectF:
    if isinstance(page, InkPage):
        points = np.vstack([piece.points(page.strokes) for piece in each.pieces])
    else:
        points = each.shape.bounds.corners
    return QRectF(QPointF(*points.min(axis=0)), QPointF(*points.max(axis=0)))
