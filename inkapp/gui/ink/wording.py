"""What the panels and the status line say about a drawing."""

from collections import Counter
from collections.abc import Sequence

from inkapp.gui.badges import class_badges
from inkapp.gui.commands import Command
from inkapp.gui.ink.editor import InkEditor
from inkapp.gui.ink.marks import is_doubtful
from inkapp.gui.ink.scene import Scene
from inkapp.gui.panels.entries import Entry
from inkapp.gui.panels.widgets import counted
from inkapp.ink.strokes import merge_pieces
from inkapp.project.classes import ObjectClass
from inkapp.project.items import Item, Status
from inkapp.project.page import Page
from inkapp.project.pieces import Pieces


def class_entries(classes: Sequence[ObjectClass], scene: Scene) -> list[Entry]:
    """List the classes, each with its number of symbols on the page."""
    counts = Counter(symbol.class_name for symbol in scene.symbols)
    return [
        Entry(badge, name, str(counts[name] or "")) for name, badge in class_badges(classes).items()
    ]


def object_entries(scene: Scene) -> dict[Pieces, Entry]:
    """List the symbols by their ink: the doubtful ones, worst first, then the rest as drawn."""
    shown = sorted(
        zip(scene.symbols, scene.marks, strict=True),
        key=lambda pair: (pair[0].confidence if pair[1].doubtful else 1, min(pair[0].pieces)),
    )
    entries = {}
    for symbol, mark in shown:
        state = "confirmed" if mark.confirmed else "suggested"
        detail = f"{int(symbol.confidence * 100)}% sure" if mark.doubtful else state
        entries[merge_pieces(symbol.pieces)] = Entry(
            mark.badge, symbol.class_name, detail, mark.doubtful
        )
    return entries


def advice(editor: InkEditor, page: Page, item: Item, work_remains: bool, delay: str) -> str:
    """Say what to do next, given whether any item needs review and why a suggestion is late."""
    if editor.scene.selection:
        strokes = counted(len({piece.stroke for piece in editor.scene.selection}), "stroke")
        return f"Selected ink in {strokes}. " + _with_keys(
            "A digit sets its class, {GROUP} groups it, {UNGROUP} ungroups it. "
            "Click again for a stroke, then a fragment."
        )
    if editor.tool is Command.CUT:
        return "Click a stroke where one symbol ends and the next begins."
    if editor.tool is Command.ERASER:
        return _with_keys("Rub over strokes to erase them. {SMALLER} and {LARGER} set the size.")
    if editor.tool is Command.PEN and editor.pen_class:
        return f"Drawing “{editor.pen_class.name}”. " + _with_keys(
            "{DESELECT} lets the model choose again."
        )
    if not page.strokes:
        return "Draw a diagram. Suggestions appear when you lift the pen."
    return delay or _review_advice(editor, page, item, work_remains)


def _review_advice(editor: InkEditor, page: Page, item: Item, work_remains: bool) -> str:
    if item.status is Status.FLAGGED:
        flag = f"Flagged: “{item.note}”. " if item.note else "Flagged. "
        return flag + _with_keys("{ACCEPT} accepts it as it is shown.")
    if not work_remains:
        return _with_keys(
            "Nothing is left to review. "
            "{EXPORT} exports the accepted items, and {RETRAIN} learns from them."
        )
    if item.status is Status.ACCEPTED:
        return _with_keys("Accepted. {ACCEPT} goes to the next item that needs review.")
    click = "Right-click" if editor.tool is Command.PEN else "Click"
    text = click + _with_keys(" a symbol to correct it, or press {ACCEPT} to accept them all.")
    if doubtful := sum(map(is_doubtful, page.suggested)):
        text = f"Check {counted(doubtful, 'doubtful symbol')}. {text}"
    if page.suggested and not page.exact:
        text += " Your corrections hold, but the rest is approximate."
    return text


def _with_keys(text: str) -> str:
    """Put each command's key in place of its name in braces."""
    return text.format_map({command.name: command.key_name for command in Command})
