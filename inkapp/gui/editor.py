"""What the window needs from the editor of a kind of item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from inkapp.gui.canvas.toolbox import Toolbox
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.panels.entries import Entry, Portrait
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Object, Traits, TraitsChange

PASTE_SHIFT = 16
"""A copy lands this many screen pixels off its original. On another item it keeps its place."""


@dataclass(frozen=True)
class ObjectListing:
    """A page's objects as the panel shows them. `marked` is the row of the selected one."""

    summary: str
    entries: list[Entry]
    marked: int | None
    portrait: Portrait | None = None


class Editor(Protocol):
    """The layers, tools and commands of one kind of item."""

    toolbox: Toolbox

    def handlers(self) -> Handlers: ...

    def advice(self, page: Any, verdict: str) -> str:
        """Say what to do next. `verdict` is what there is to say of an item that is settled."""

    def active_class(self) -> str | None:
        """Name the class that the list highlights."""

    def choose_class(self, chosen: ObjectClass) -> None:
        """Give a class to the selection, or else to the tool."""

    def takes_class(self) -> bool:
        """Tell whether a click on a class should choose it, and not only mark it."""

    def selected_objects(self) -> Sequence[Object]: ...

    def selected_traits(self) -> list[Traits]:
        """List the traits of each selected object."""

    def set_traits(self, label: str, change: TraitsChange) -> None:
        """Change the selected objects, as one step to undo."""

    def listing(self) -> ObjectListing: ...

    def doubts(self) -> Sequence[int]:
        """List the rows of the suggestions: those that have changed, then from the least sure."""

    def go_to(self, row: int) -> None:
        """Select and reveal the object in a row of the listing."""

    def show_object(self, object_id: int) -> None:
        """Select and reveal an object, if the page still has it."""
