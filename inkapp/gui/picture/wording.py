"""What the panels and the status line say about a picture."""

from collections.abc import Sequence
from dataclasses import replace

from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.editor import ObjectListing
from inkapp.gui.panels.entries import Entry, suggested_entry
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.picture.solver import Solver
from inkapp.project.changes import common_ends
from inkapp.project.picture_page import PictureObject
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


def listed(scene: PictureScene) -> list[PictureObject]:
    """List the suggested objects, then the rest from the newest."""
    return list(reversed(scene.page.shown)) if scene.page else []


class ObjectList:
    """Makes entries only for the objects that have changed."""

    def __init__(self, scene: PictureScene) -> None:
        self._scene = scene
        self._badges = scene.badges
        self._objects: list[PictureObject] = []
        self._entries: list[Entry] = []

    def listing(self) -> ObjectListing:
        scene, objects, old = self._scene, listed(self._scene), self._entries
        head, tail = common_ends(self._objects if scene.badges is self._badges else (), objects)
        suggested = len(scene.page.suggested) if scene.page else 0
        changed = range(head, len(objects) - tail)
        between = [self._entry(objects[row], row < suggested) for row in changed]
        entries = [*old[:head], *between, *old[len(old) - tail :]]
        self._badges, self._objects, self._entries = scene.badges, objects, entries
        rows = [row for row, each in enumerate(objects) if each.id in scene.selection]
        if scene.pointed is not None:
            rows = [suggested - 1 - scene.pointed]
        doubts = sorted(range(suggested), key=lambda row: objects[row].confidence)
        return ObjectListing(
            f"{len(entries):,}", entries, rows[0] if len(rows) == 1 else None, doubts
        )

    def _entry(self, shown: PictureObject, is_suggested: bool) -> Entry:
        badge, name = self._scene.badges[shown.class_name], shown.class_name
        if is_suggested:
            return suggested_entry(replace(badge, filled=False), name, shown.confidence)
        return Entry(badge, name, shown.traits.protection or type(shown.shape).__name__.lower())


def _is_doubted(regions: Sequence[PictureObject]) -> bool:
    return bool(regions) and all(each.confidence < UNSURE for each in regions)


def advice(
    scene: PictureScene, solver: Solver, tool: Command, class_name: str, verdict: str
) -> str:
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
            "Scribble on missing ink, and with the right button on false ink. "
            "{TRACE} traces it into strokes; {ACCEPT} accepts it as a mask."
        )
    named = "" if tool in _CLASSLESS else f"Labelling “{class_name}”. "
    if named and not page.classes:
        named = with_keys("Press {FIND_CLASS} to name your first class. ")
    if page.carried:
        return named + with_keys(
            "Scribble or paint over what was carried wrongly. {CONFIRM} confirms it, "
            "{ACCEPT} accepts the picture, and {DELETE} discards it."
        )
    if page.is_aided and not page.hints and _is_doubted(page.suggested):
        return named + with_keys(
            "The model is unsure here. Scribble over what is wrong, or press {DELETE} to start "
            "from the bare picture."
        )
    if page.suggested and page.is_aided:
        return named + with_keys(
            "Scribble or paint over what is wrong. {ACCEPT} accepts the picture, "
            "{MOST_DOUBTFUL} shows the least sure region, and {DELETE} discards the suggestion."
        )
    if page.suggested and tool in _HINTING:
        return named + with_keys(
            "Mark more until it is right. {FIND_CLASS} changes class, {CONFIRM} starts another "
            "object, and {ACCEPT} accepts the picture."
        )
    return named + with_keys(_HOW_TO[tool])
