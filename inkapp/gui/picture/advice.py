"""What the status line says about a picture. Each line fits a window 1280 pixels wide."""

from inkapp.geometry.conversion import kind_of
from inkapp.gui.commands.table import CARVING, CONTROL, Command, with_keys
from inkapp.gui.picture.placing import NO_SKELETON, Placing
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.suggestions import Suggestions
from inkapp.project.edits.duplicates import is_detected
from inkapp.project.edits.review import is_partial_by_default
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import SIMILAR, PicturePage
from inkapp.proposers.table import CLEAN
from inkapp.tasks.batch.running import counted
from inkapp.tasks.projects.loading import LoadedPicture

UNSURE = 0.4
"""If no region is surer than this, the picture is probably of things that the model has not met."""

_HOW_TO = {
    Command.PEN: "Scribble on an object, and with the right button on what is not it.",
    Command.ENCLOSE: "Drag a box around an object. Then clicks add, and right-clicks exclude.",
    Command.CLICK: "Click an object, and right-click what is not it.",
    Command.BRUSH: "Paint over an object to add to it. Shift+drag starts a new one.",
    Command.ERASER: "Rub over a hint to take it back, or over a mask to trim it.",
    Command.FILL: "Click in a hole or a gap between objects to fill it.",
    Command.POLYGON: "Click each corner, or trace the outline.",
    Command.BOX: "Drag a box. Right-drag its handles to adjust it.",
    Command.ADD_POLYGON: "Outline what to add to a mask or a polygon.",
    Command.SUBTRACT_POLYGON: "Outline what to take from a mask or a polygon.",
    Command.KNIFE: "Drag right across an object to cut it in two.",
    Command.ROTATED_BOX: "Drag along one side, then click the opposite one.",
    Command.POINT: "Click to place a point. Drag it to adjust it.",
    Command.SELECT: "Click an object, or drag a box around several.",
}
_CLASSLESS = (Command.ERASER, Command.SELECT, *CARVING)
_HINTING = (Command.PEN, Command.ENCLOSE, Command.CLICK)


def on_waiting(page: PicturePage, suggestions: Suggestions) -> str:
    """Say what the user is waiting for, or why it will not come, or nothing."""
    if suggestions.has_failed and page.needs_suggestion:
        if page.hints or page.request:
            return with_keys("No answer was found. Another hint tries again, and {UNDO} goes back.")
        return "The model failed on this picture. You can label it by hand."
    return suggestions.doing


def on_keypoints(placing: Placing) -> str:
    """Name the point that comes next, and the other things that can be done with it."""
    names, upcoming = placing.skeleton.names, placing.next_point
    if not names:
        return NO_SKELETON.format(placing.class_name, with_keys("{EDIT_SKELETON}"))
    if upcoming is None:
        return with_keys(
            "Click to start another, or {ACCEPT} accepts. Drag a point to move it. "
            "Right-click marks it occluded, Shift+click removes it."
        )
    ending = "{DESELECT} ends this object." if placing.shape else "A drag draws its box first."
    return f"Click “{names[upcoming]}” of “{placing.class_name}”. " + with_keys(
        f"Right-click if it is occluded, {{SKIP_POINT}} skips it. {ending}"
    )


def on_selection(scene: PictureScene, tool: Command, takes_class: bool) -> str:
    """Say what can be done with the figure in hand or the selection, if there is one."""
    if len(scene.draft) and tool is Command.ROTATED_BOX:
        place = "other end of this side" if len(scene.draft) == 1 else "opposite side"
        return with_keys(f"Click the {place}. {{DESELECT}} drops it.")
    if len(scene.draft):
        return with_keys(
            "Click the first corner or press {ACCEPT} to close it. {DESELECT} drops it."
        )
    if chosen := sum(not each.is_confirmed for each in scene.selected):
        return f"Selected {counted(chosen, 'suggestion')}. " + with_keys(
            "{CONFIRM} confirms, {DELETE} rejects, a digit sets the class, "
            "and {MOST_DOUBTFUL} goes to the next."
        )
    if tool is Command.SELECT and scene.selection:
        return f"Selected {counted(len(scene.selection), 'object')}. " + with_keys(
            "A digit sets the class. Drag to move. {HIDE} hides, {LOCK} locks, "
            "{SET_ATTRIBUTE} sets an attribute."
        )
    if takes_class and scene.just_drawn and scene.page:
        return f"A digit reclasses this {kind_of(scene.selected[0].shape)}. " + with_keys(
            f"Move away to choose a class for the next. {_accepting(scene.page)}"
        )
    if takes_class and tool not in _CLASSLESS:
        return f"Selected {counted(len(scene.selection), 'object')}. " + with_keys(
            "A digit sets the class, arrows nudge, and a right-click has more. {DESELECT} lets go."
        )
    return ""


def on_sketch(page: PicturePage, picture: LoadedPicture | None, chosen: Command | None) -> str:
    """Point to tracing, unless the user has begun to label the picture or has picked a tool."""
    if chosen or page.has_work or page.shown or not (picture and picture.is_page):
        return ""
    return with_keys(
        "This looks like a sketch or a scan. {TRACE} traces it into a diagram, "
        "and {CLEAN_SCAN} cleans it. Or label it as a picture."
    )


def on_page(page: PicturePage, tool: Command, class_name: str) -> str:
    """Name the class in hand, the next step, and what accepting would do."""
    if page.class_asked_of(CLEAN) and tool is Command.PEN:
        return with_keys(
            "Scribble on missing ink, and with the right button on false ink. "
            "{TRACE} traces it into strokes, and {ACCEPT} accepts it as a mask."
        )
    named = "" if tool in _CLASSLESS else f"Labelling “{class_name}”. "
    if named and not page.classes:
        named = with_keys("Press {FIND_CLASS} to name your first class. ")
    return named + with_keys(f"{_next_step(page, tool)} {_accepting(page)}")


def _next_step(page: PicturePage, tool: Command) -> str:
    suggested = page.suggested
    in_hand = page.proposed if page.hints else suggested
    if changed := sum(each.changed for each in in_hand):
        return f"{counted(changed, 'suggestion')} changed: {{MOST_DOUBTFUL}} shows which."
    if page.class_asked_of(SIMILAR):
        if not page.proposed:
            return "No others were found. Mark another, or press {MORE_OBJECTS}."
        return f"Found {len(page.proposed):,}. Mark a missing one, or reject a wrong one."
    if page.can_read_again and suggested and tool in _HINTING:
        return "Mark more, or press “{NEXT_READING}” for another reading. {CONFIRM} confirms."
    if page.hints and suggested and tool in _HINTING:
        return "Mark more until it is right, then {CONFIRM} confirms it."
    if not page.hints and tool not in _CLASSLESS and any(map(is_detected, suggested)):
        return f"Draw what is missed or ill-fitted. {CONTROL}+click rejects."
    if not suggested or page.hints or tool not in (*_HINTING, Command.SELECT):
        return _HOW_TO[tool]
    is_untouched = page.question == Request(PREDICT) and not page.has_work
    if is_untouched and all(each.confidence < UNSURE for each in suggested):
        return "The model is unsure here. Mark what is wrong, or {DELETE} rejects all."
    fix = "Click a suggestion to fix it" if tool is Command.SELECT else "Mark what is wrong"
    return fix + ". {MOST_DOUBTFUL} selects the least sure, {DELETE} rejects all."


def _accepting(page: PicturePage) -> str:
    if is_partial_by_default(page):
        return "{ACCEPT} accepts as partial: the rest stays unknown."
    if not page.shown:
        return "{ACCEPT} accepts as empty."
    return "{ACCEPT} accepts as complete, {ACCEPT_PARTIAL} as partial."
