"""Choosing, adding, renaming, recolouring and merging classes, and giving them roles and shapes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from inkapp.geometry import Box, Mask, Polygon, RotatedBox, Skeleton
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.skeleton import SkeletonDialog
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Role
from inkapp.project.class_geometry import REGION
from inkapp.project.classes import PALETTE, ObjectClass
from inkapp.project.items import Kind
from inkapp.project.organising.keys import class_keys
from inkapp.project.skeletons import Origins

GEOMETRY_NAMES = {
    Box.name: "boxes",
    RotatedBox.name: "rotated boxes",
    Mask.name: "masks",
    Polygon.name: "polygons",
    REGION: "a region",
    None: "whatever is drawn",
}
"""What a class can be suggested as."""


class ClassCommands:
    """The commands about classes.

    `choose` is given the class that the user picks, to apply as the editor sees fit, and `added`
    one that the user has just made.
    """

    def __init__(
        self,
        workspace: Workspace,
        prompt: Prompt,
        choose: Callable[[ObjectClass], object],
        added: Callable[[ObjectClass], object],
    ) -> None:
        self._workspace = workspace
        self._prompt = prompt
        self._apply, self._added = choose, added

    def handlers(self, marked: ObjectClass | None, kind: Kind) -> Handlers:
        """`marked` is the class to change, if there is one."""
        handlers: Handlers = {Command.FIND_CLASS: self._find, Command.ADD_CLASS: self._add}
        if marked is not None:
            handlers[Command.RENAME_CLASS] = partial(self._rename, marked)
            handlers[Command.RECOLOUR_CLASS] = partial(self._recolour, marked)
            handlers[Command.SET_ROLE] = partial(self._set_role, marked)
            handlers[Command.SET_GEOMETRY] = partial(self._set_geometry, marked)
            if len(self._workspace.classes) > 1:
                handlers[Command.MERGE_CLASS] = partial(self._merge, marked, kind)
        return handlers

    def choose_by_row(self, row: int) -> None:
        self._choose(self._workspace.classes[row])

    def choose_by_key(self, key: str) -> None:
        if chosen := class_keys(self._workspace.classes).get(key):
            self._choose(chosen)
        else:
            self._workspace.remarked.emit(
                f"No class has that key. {Command.ADD_CLASS.key_name} adds a class."
            )

    def geometry_name(self, class_name: str) -> str:
        """Say what a class is suggested as, or nothing if no model learns it."""
        geometry = self._workspace.project.geometries([class_name]).get(class_name)
        return GEOMETRY_NAMES.get(geometry, "") if geometry else ""

    def edit_skeleton(self, name: str) -> None:
        """A class that does not exist yet is added when its skeleton is saved."""

        def save(skeleton: Skeleton, origins: Origins) -> None:
            if name in self._by_name() or self._create(name):
                key = self._by_name()[name].id
                self._workspace.perform(
                    lambda project: project.set_skeleton(key, skeleton, origins)
                )

        others = {each.name: each.skeleton for each in self._workspace.classes if each.skeleton}
        own = others.pop(name, Skeleton(()))
        SkeletonDialog(self._prompt.parentWidget(), name, own, others, save).open()

    def _choose(self, chosen: ObjectClass) -> None:
        self._apply(chosen)
        if chosen.hidden:
            self._workspace.remarked.emit(f"“{chosen.name}” is hidden, so its labels do not show.")

    def _by_name(self) -> dict[str, ObjectClass]:
        return {each.name: each for each in self._workspace.classes}

    def _find(self) -> None:
        def found(name: str) -> None:
            if name in self._by_name() or self._create(name):
                self._choose(self._by_name()[name])

        names = list(self._by_name())
        self._prompt.ask("Find a class, or name a new one", found, "", names, "New class")

    def _add(self) -> None:
        def add(name: str) -> None:
            if self._create(name):
                self._added(self._by_name()[name])

        self._prompt.ask("Name the new class", add)

    def _create(self, name: str) -> bool:
        """It does not wait its turn, since the selection that it is meant for may not last."""
        return self._workspace.perform_at_once(lambda project: project.add_class(name))

    def _rename(self, marked: ObjectClass) -> None:
        def rename(name: str) -> None:
            self._workspace.perform(lambda project: project.rename_class(marked.id, name))

        self._prompt.ask(f"Rename “{marked.name}”", rename, marked.name)

    def _recolour(self, marked: ObjectClass) -> None:
        def recolour(colour: QColor) -> None:
            name = colour.name()
            self._workspace.perform(lambda project: project.recolour_class(marked.id, name))

        for index, colour in enumerate(PALETTE):
            QColorDialog.setCustomColor(index, QColor(colour))
        picker = QColorDialog(QColor(marked.colour), self._prompt.parentWidget())
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.setWindowTitle(f"Colour of “{marked.name}”")
        picker.colorSelected.connect(recolour)
        picker.show()

    def _set_role(self, marked: ObjectClass) -> None:
        roles = [role.value for role in sorted(Role, key=lambda role: role is not marked.role)]

        def set_role(name: str) -> None:
            if name in roles:
                self._workspace.perform(lambda project: project.set_role(marked.id, Role(name)))
            else:
                self._workspace.remarked.emit(f"No role is called “{name}”. Choose from the list.")

        self._prompt.ask(f"Role of “{marked.name}” in a diagram", set_role, choices=roles)

    def _set_geometry(self, marked: ObjectClass) -> None:
        geometries = {name: geometry for geometry, name in GEOMETRY_NAMES.items()}
        names = sorted(geometries, key=self.geometry_name(marked.name).__ne__)

        def set_geometry(name: str) -> None:
            if name in geometries:
                chosen = geometries[name]
                self._workspace.perform(lambda project: project.set_geometry(marked.id, chosen))
            else:
                self._workspace.remarked.emit(f"A class cannot be “{name}”. Choose from the list.")

        self._prompt.ask(f"Suggest “{marked.name}” as", set_geometry, choices=names)

    def _merge(self, marked: ObjectClass, kind: Kind) -> None:
        others = {name: each.id for name, each in self._by_name().items() if each != marked}

        def merge(name: str) -> None:
            if name in others:
                news = f"Merged “{marked.name}” into “{name}”. "
                self._workspace.perform(
                    lambda project: project.merge_class(marked.id, others[name], kind),
                    partial(self._workspace.announced.emit, news + with_keys("{UNDO} parts them.")),
                )
            else:
                self._workspace.remarked.emit(
                    f"No other class is called “{name}”. Choose from the list."
                )

        self._prompt.ask(f"Merge “{marked.name}” into", merge, choices=list(others))
