"""What the status line says about a drawing."""

from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.ink.editor import InkEditor
from inkapp.gui.ink.marks import is_doubtful
from inkapp.project.page import InkObject, InkPage
from inkapp.tasks.batch.running import counted


def advice(editor: InkEditor, page: InkPage, verdict: str, delay: str) -> str:
    """Say what to do next, given any verdict on the item and why a suggestion is late."""
    if page.scatter:
        return _scatter_advice(editor, page, verdict)
    if editor.tool is Command.LINK and not delay:
        return (
            "Drag an end of a connector, or a text, onto its symbol or onto nothing. "
            "Drag one end onto the other's node to reverse it."
        )
    if editor.scene.selection:
        symbols = editor.scene.symbols_holding(editor.scene.selection)
        if any(isinstance(each, InkObject) and each.segments for each in symbols):
            return "Selected tidied ink. Click it again for one segment, then choose its form."
        strokes = counted(len({piece.stroke for piece in editor.scene.selection}), "stroke")
        return f"Selected ink in {strokes}. " + with_keys(
            "A digit sets its class, {GROUP} groups it, {UNGROUP} ungroups it. "
            "Click again for a stroke, then a fragment."
        )
    if editor.tool is Command.CUT:
        return "Click a stroke where one symbol ends and the next begins."
    if editor.tool is Command.ERASER:
        return with_keys("Rub over strokes to erase them. {SMALLER} and {LARGER} set the size.")
    if editor.tool is Command.PEN and editor.pen_class:
        return f"Drawing “{editor.pen_class.name}”. " + with_keys(
            "{DESELECT} lets the model choose again."
        )
    if not page.strokes:
        return "Draw a diagram. Suggestions appear when you lift the pen."
    return delay or verdict or _review_advice(editor, page)


def _scatter_advice(editor: InkEditor, page: InkPage, verdict: str) -> str:
    if selection := editor.scene.selection:
        return f"Selected {counted(len(selection), 'point')}. " + with_keys(
            "{GROUP} makes them one shape, {UNGROUP} takes them out of theirs, {LOCK} locks it."
        )
    if not page.confirmed:
        return with_keys("{FIT_SHAPES} fits lines, arcs and circles to these points.")
    outliers = counted(len(page.unconfirmed_ink), "outlier")
    key = Command.ACCEPT.key_name
    return verdict or f"Click a shape to correct it, or press {key} to accept, with {outliers}."


def _review_advice(editor: InkEditor, page: InkPage) -> str:
    click = "Right-click" if editor.tool is Command.PEN else "Click"
    text = click + with_keys(" a symbol to correct it, or press {ACCEPT} to accept them all.")
    if doubtful := sum(map(is_doubtful, page.suggested)):
        key = Command.MOST_DOUBTFUL.key_name
        text = f"Check {counted(doubtful, 'doubtful symbol')} with {key}. {text}"
    if page.suggested and not page.exact:
        text += " Your corrections hold, but the rest is approximate."
    return text
