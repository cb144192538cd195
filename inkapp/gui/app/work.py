"""A project's kinds of work, which decide the tools that are in view. The rest are in the menus."""

from collections.abc import Collection
from enum import Enum

from inkapp.geometry import Box, Keypoints, Mask, Point, Polygon, RotatedBox
from inkapp.gui.commands.table import CARVING, TOOLS, Command
from inkapp.gui.workspace import Workspace
from inkapp.project.class_geometry import REGION
from inkapp.project.ink_page import InkPage

MOST_CLASSES = 20
"""This many of the first classes stand for the project."""

C = Command


class Work(Enum):
    """A kind of work: its name, and the tools that it takes besides the one that selects."""

    INK = "ink", (C.PEN, C.ERASER, C.CUT, C.LINK)
    TRACING = "a tracing", (C.PEN, C.ERASER, C.CUT, C.LINK)
    SCATTER = "plotted points", (C.PEN, C.ERASER)
    BOXES = "boxes", (C.BOX, C.CLICK)
    ROTATED_BOXES = "rotated boxes", (C.ROTATED_BOX, C.CLICK)
    MASKS = "masks", (C.ENCLOSE, C.CLICK, C.BRUSH, C.ERASER, C.POLYGON, C.KNIFE)
    POLYGONS = "polygons", (C.ENCLOSE, C.CLICK, C.POLYGON, *CARVING)
    REGIONS = "regions", (C.PEN, C.BRUSH, C.FILL, C.ERASER, C.POLYGON)
    POINTS = "points", (C.POINT,)
    KEYPOINTS = "keypoints", (C.KEYPOINTS, C.BOX)
    SKETCH = "a sketch or scan", (C.PEN, C.ERASER, C.BOX)
    UNDECIDED = "pictures", (C.PEN, C.ENCLOSE, C.CLICK, C.BRUSH, C.ERASER, C.POLYGON, C.BOX)

    def __init__(self, title: str, tools: tuple[Command, ...]) -> None:
        self.title, self.tools = title, tools


_BY_GEOMETRY = {
    Box.name: Work.BOXES,
    RotatedBox.name: Work.ROTATED_BOXES,
    Mask.name: Work.MASKS,
    Polygon.name: Work.POLYGONS,
    REGION: Work.REGIONS,
    Point.name: Work.POINTS,
    Keypoints.name: Work.KEYPOINTS,
}


def kinds_of_work(workspace: Workspace) -> list[Work]:
    """Tell them from the page in hand, and for a picture, from the geometries of the classes."""
    if page := workspace.page_of(InkPage):
        return [Work.SCATTER if page.scatter else Work.TRACING if page.traced_from else Work.INK]
    if workspace.picture is None:
        return []
    classes = workspace.classes[:MOST_CLASSES]
    geometries = {*workspace.project.geometries(each.name for each in classes).values()}
    geometries |= {Keypoints.name for each in classes if each.skeleton}
    known = [work for geometry, work in _BY_GEOMETRY.items() if geometry in geometries]
    return known or [Work.SKETCH if workspace.picture.is_page else Work.UNDECIDED]


def title_of(kinds: Collection[Work]) -> str:
    titles = [each.title for each in kinds]
    return ("mixed labels" if len(titles) > 2 else " and ".join(titles)).capitalize()


def tools_of(kinds: Collection[Work], others: Collection[Command]) -> tuple[Command, ...]:
    wanted = {C.SELECT, *others}.union(*(each.tools for each in kinds))
    return tuple(each for each in TOOLS if each in wanted)
