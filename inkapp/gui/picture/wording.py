"""What the panels and the status line say about a picture."""

from dataclasses import replace

from inkapp.gui.commands import Command, with_keys
from inkapp.gui.editor import Listing
from inkapp.gui.panels.entries import Entry, suggested_entry
from inkapp.gui.picture.scene import Scene
from inkapp.gui.picture.solver import Solver
from inkapp.project.picture_page import PictureObject
from inkapp.tasks.batch import counted

_HOW_TO = {
    Command.PEN: "Scribble on an object, and with the other button on what is not it.",
    Command.ENCLOSE: "Drag a box around an object. Then clicks add, and right-clicks exclude.",
    Command.CLICK: "Click an object, and with the other button what is not it.",
    Command.BRUSH: "Paint into the selected mask. {DESELECT} starts a new one.",
    Command.ERASER: "Rub over a hint to take it back, or over a mask to trim it.",
    Command.FILL: "Click in a hole or a gap between objects to fill it.",
    Command.POLYGON: "Click each corner, or trace the outline.",
    Command.BOX: "Drag a box. Drag its corners to adjust it.",
    Command.POINT: "Click to place a point. Drag it to adjust it.",
    Command.SELECT: "Click an object, or drag a box around several.",
}
_CLASSLESS = (Command.ERASER, Command.SELECT)
_HINTING = (Command.PEN, Command.ENCLOSE, Command.CLICK)


def listed(scene: Scene) -> list[PictureObject]:
    """List the suggested objects, then the rest from the newest."""
    return list(reversed(scene.page.shown)) if scene.page else []


def listing(scene: Scene) -> Listing:
    objects = listed(scene)
    suggested = len(scene.page.suggested) if scene.page else 0
    entries = [
        suggested_entry(
            replace(scene.badges[each.class_name], filled=False), each.class_name, each.confidence
        )
        for each in objects[:suggested]
    ] + [
        Entry(
            scene.badges[each.class_name],
            each.class_name,
            each.traits.protection or type(each.shape).__name__.lower(),
        )
        for each in objects[suggested:]
    ]
    rows = [row for row, each in enumerate(objects) if each.id in scene.selection]
    if scene.pointed is not None:
        rows = [suggested - 1 - scene.pointed]
    doubts = sorted(range(suggested), key=lambda row: objects[row].confidence)
    return Listing(f"{len(entries):,}", entries, rows[0] if len(rows) == 1 else None, doubts)


def advice(scene: Scene, solver: Solver, tool: Command, class_name: str, verdict: str) -> str:
    """Say what to do next. `verdict` is what there is to say of an item that is settled."""
    page = scene.page
    if page is None or solver.doing:
        return solver.doing
    if solver.has_failed and page.needs_suggestion:
        if page.cleaning:
            return with_keys("Cleaning failed on this picture. {UNDO} goes back.")
        if page.is_aided and not page.hints:
            return with_keys("The model failed on this picture. {DELETE} does without it.")
        return "The segmenter failed on this picture. Another hint makes it try again."
    if len(scene.draft):
        return with_keys(
            "Click the first corner or press {ACCEPT} to close it. {DESELECT} drops it."
        )
    if tool is Command.SELECT and scene.selection:
        return f"Selected {counted(len(scene.selection), 'object')}. " + with_keys(
            "A digit sets the class. Drag to move. {HIDE} hides, {LOCK} locks, "
            "{SET_ATTRIBUTE} sets an attribute."
        )
    if verdict:
        return verdict
    if page.cleaning and tool is Command.PEN:
        return with_keys(
            "Scribble on ink that is missing, and with the other button on what is paper. "
            "{CONFIRM} confirms the ink; {ACCEPT} accepts the picture."
        )
    named = "" if tool in _CLASSLESS else f"Labelling “{class_name}”. "
    if page.carried:
        return named + with_keys(
            "Scribble or paint over what was carried wrongly. {CONFIRM} confirms it, "
            "{ACCEPT} accepts the picture, and {DELETE} discards it."
        )
    if page.suggested and page.is_aided:
        return named + with_keys(
            "Scribble or paint over what is wrong. {ACCEPT} accepts the picture, "
            "{MOST_DOUBTFUL} shows the least sure region, and {DELETE} discards the suggestion."
        )
    if page.suggested and tool in _HINTING:
        return named + with_keys(
            "Add hints until it is right. {CONFIRM} confirms it and starts the next object; "
            "{ACCEPT} accepts the picture."
        )
    return named + with_keys(_HOW_TO[tool])
