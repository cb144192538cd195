"""Going to an object of any item."""

from collections.abc import Callable

from inkapp.gui.workspace import Workspace


class Seeker:
    """`show` is given the id of the object that is sought, once its item has loaded."""

    def __init__(self, workspace: Workspace, show: Callable[[int], object]) -> None:
        self._workspace, self._show = workspace, show
        self._sought: tuple[int, int] | None = None

    def seek(self, item: int, object_id: int) -> None:
        self._sought = item, object_id
        self._workspace.open(item)
        self.arrive()

    def arrive(self) -> None:
        if self._sought and self._workspace.page:
            (item, object_id), self._sought = self._sought, None
            if item == self._workspace.item:
                self._show(object_id)
