"""What the status line says about a picture."""

from collections.abc import Sequence

from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.suggestions import Suggestions
from inkapp.project.objects import PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.table import CLEAN
from inkapp.tasks.batch.running import counted

_HOW_TO = {
    Command.PEN: "Scribble on an object, and with the right button on what is not it.",
    Command.ENCLOSE: "Drag a box around an object. Then clicks add, and right-clicks exclude.",
    Command.CLICK: "Click an object, and right-click what is not it.",
    Command.BRUSH: "Paint into the selected mask. {DESELECT} starts a new one.",
    Command.ERASER: "Rub over a scribble or click to take it back, or over a mask to trim it.",
    Command.FILL: "Click in a hole or a gap between objects to fill it.",
    Command.POLYGON: "Click each corner, or trace the outline.",
    Command.BOX: "Drag a box. Drag its corners to adjust it.",
    Command.POINT: "Click to place a point. Drag it to adjust it.",
    Command.SELECT: "Click an object, or drag a box around several.",
}
UNSURE = 0.4
"""If no region is surer than this, the picture is probably of things that the model has not met."""

_CLASSLESS = (Command.ERASER, Command.SELECT)
_HINTING = (Command.PEN, Command.ENCLOSE, Command.CLICK)


def _is_doubted(regions: Sequence[PictureObject]) -> bool:
    return bool(regions) and all(each.confidence < UNSURE for each in regions)


def advice(
    page: PicturePage,
    scene: PictureScene,
    suggestions: Suggestions,
    tool: Command,
    class_name: str,
    verdict: str,
) -> str:
    """Say what to do next. `verdict` is what there is to say of an item that is settled."""
    if doing := suggestions.doing:
        return doing
    if suggestions.has_failed and page.needs_suggestion:
        if page.has_work:
            return with_keys("No answer was found. Another hint tries again, and {UNDO} goes back.")
        return "The model failed on this picture. You can label it by hand."
    if len(scene.draft):
        return with_keys(
            "Click the first corner or press {ACCEPT} to close it. {DESELECT} drops it."
        )
    if chosen := sum(not each.is_confirmed for each in scene.selected):
        return f"Selected {counted(chosen, 'suggestion')}. " + with_keys(
            "{CONFIRM} confirms, {DELETE} rejects, and a digit sets the class."
        )
    if tool is Command.SELECT and scene.selection:
        return f"Selected {counted(len(scene.selection), 'object')}. " + with_keys(
            "A digit sets the class. Drag to move. {HIDE} hides, {LOCK} locks, "
            "{SET_ATTRIBUTE} sets an attribute."
        )
    if verdict:
        return verdict
    if page.class_asked_of(CLEAN) and tool is Command.PEN:
        return with_keys(
            "Scribble on missing ink, and with the right button on false ink. "
            "{TRACE} traces it into strokes; {ACCEPT} accepts it as a mask."
        )
    named = "" if tool in _CLASSLESS else f"Labelling “{class_name}”. "
    if named and not page.classes:
        named = with_keys("Press {FIND_CLASS} to name your first class. ")
    return named + _next_step(page, tool)


def _next_step(page: PicturePage, tool: Command) -> str:
    if changed := sum(each.changed for each in page.suggested):
        return f"{counted(changed, 'suggestion')} changed. " + with_keys(
            "Check with {MOST_DOUBTFUL}, then {ACCEPT} accepts the picture."
        )
    if page.hints and page.suggested and tool in _HINTING:
        return with_keys(
            "Mark more until it is right. {FIND_CLASS} changes class, {CONFIRM} starts another "
            "object, and {ACCEPT} accepts the picture."
        )
    if page.question == Request(PREDICT) and _is_doubted(page.suggested):
        return with_keys(
            "The model is unsure here. Scribble over what is wrong, or press {DELETE} to start "
            "from the bare picture."
        )
    if page.suggested and not page.hints:
        fix = "Click a suggestion to fix it" if tool is Command.SELECT else "Mark what is wrong"
        return fix + with_keys(
            ". {MOST_DOUBTFUL} selects the least sure, {ACCEPT} accepts all, {DELETE} rejects all."
        )
    finish = " {ACCEPT} accepts; {ACCEPT_PARTIAL} if more is unmarked." * bool(page.objects)
    return with_keys(_HOW_TO[tool] + finish)
