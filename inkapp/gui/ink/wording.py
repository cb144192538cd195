"""What the status line says about a drawing."""

from collections.abc import Sequence

from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.panels.entries import is_doubtful, is_plain_paper
from inkapp.project.classes import ObjectClass
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NO_CLASS, InkObject
from inkapp.tasks.batch.running import counted


def advice(
    scene: InkScene,
    tool: Command,
    pen_class: ObjectClass | None,
    page: InkPage,
    verdict: str,
    delay: str,
) -> str:
    """Say what to do next, given any verdict on the item and why a suggestion is late."""
    if page.scatter:
        return (
            _selection_advice(scene) if scene.selection else delay or _scatter_advice(page, verdict)
        )
    if tool is Command.LINK and not delay:
        return (
            "Drag an end of a connector, or a text, onto its symbol or onto nothing. "
            "Drag one end onto the other's node to reverse it."
        )
    if scene.selection:
        return _selection_advice(scene)
    if tool is Command.CUT:
        return "Click a stroke where one symbol ends and the next begins."
    if tool is Command.ERASER:
        aim = (
            "to erase them"
            if page.traced_from is None
            else "that nobody drew, to mark them as paper"
        )
        return f"Rub over strokes {aim}. " + with_keys("{SMALLER} and {LARGER} set the size.")
    if tool is Command.PEN and pen_class:
        return f"Drawing “{pen_class.name}”. " + with_keys(
            "{DESELECT} lets the model choose again."
        )
    if not page.strokes:
        return "Draw a diagram." + " Suggestions appear when you lift the pen." * page.suggesting
    return delay or verdict or _review_advice(tool, page)


def spread_advice(lookalikes: Sequence[InkObject]) -> str:
    """Say where the class that was just given has spread, if anywhere."""
    if not lookalikes:
        return ""
    spread = f"“{lookalikes[0].class_name}” spread to {counted(len(lookalikes), 'lookalike')} (≈). "
    return spread + with_keys("{TAKE_BACK_SPREAD} takes that back.")


def _selection_advice(scene: InkScene) -> str:
    symbols, selection = scene.symbols_holding(scene.selection), scene.selection
    suggested = sum(not each.is_confirmed and each.class_name != NO_CLASS for each in symbols)
    judging = "{CONFIRM} confirms, {REJECT} rejects. " if suggested else ""
    if scene.scatter:
        return f"Selected {counted(len(selection), 'point')}. " + with_keys(
            judging + "{GROUP} makes them one shape, {UNGROUP} takes them out of theirs."
        )
    if symbols and all(each.is_paper for each in symbols):
        return with_keys(
            "Selected paper, which exports leave out. "
            "If it was drawn, a digit or {FIND_CLASS} gives it a class."
            + " If not, {DELETE} says so."
            * any(map(is_doubtful, symbols))
        )
    if any(each.segments for each in symbols):
        return with_keys(
            "Selected tidied ink. " + judging + "Click again for one segment, then choose its form."
        )
    strokes = counted(len({piece.stroke for piece in selection}), "stroke")
    return f"Selected ink in {strokes}. " + with_keys(
        "A digit sets its class, {GROUP} groups, {UNGROUP} ungroups. "
        + "“{NEXT_READING}” reads it again. " * bool(suggested)
        + judging
        + "Click again for a stroke, then a fragment."
    )


def _scatter_advice(page: InkPage, verdict: str) -> str:
    if not page.objects:
        return with_keys("{FIT_SHAPES} fits lines, arcs and circles to these points.")
    outliers = counted(len(page.loose_ink), "outlier")
    key = Command.ACCEPT.key_name
    return verdict or f"Click a shape to correct it, or press {key} to accept, with {outliers}."


def _review_advice(tool: Command, page: InkPage) -> str:
    click = "Right-click" if tool is Command.PEN else "Click"
    text = click + with_keys(" a symbol to correct it, or press {ACCEPT} to accept them all.")
    key = Command.MOST_DOUBTFUL.key_name
    if unclassed := sum(each.class_name == NO_CLASS for each in page.suggested):
        return f"{counted(unclassed, 'symbol')} to class. " + with_keys(
            "{MOST_DOUBTFUL} selects the next, and a digit or {FIND_CLASS} gives it a class. "
            "{ACCEPT_PARTIAL} accepts without them."
        )
    suggested = [each for each in page.suggested if not is_plain_paper(each)]
    if page.is_manual and not suggested:
        return with_keys("Select ink and give it a class, then press {ACCEPT} to accept.")
    if changed := sum(each.changed for each in suggested):
        text = f"{counted(changed, 'suggestion')} changed: check with {key}. {text}"
    elif doubtful := sum(map(is_doubtful, suggested)):
        text = f"Check {counted(doubtful, 'doubtful symbol')} with {key}. {text}"
    if page.proposed and not page.exact:
        text += " Your corrections hold, but the rest is approximate."
    return text
