"""The side panel's card of keypoints."""

from PySide6.QtWidgets import QWidget

from inkapp.gui.canvas.badges import Badge
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.entries import EntriesPanel, Entry
from inkapp.gui.panels.widgets import column, holder, row
from inkapp.gui.picture.placing import Placing

_BUTTONS = {Command.SKIP_POINT: "Skip", Command.OCCLUDE: "Occluded"}


class PointCard(QWidget):
    """The list of a skeleton's points, with what has become of each. The next one is marked."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.points = EntriesPanel("Keypoints", actions.button(Command.EDIT_SKELETON))
        buttons = row()
        for command, name in _BUTTONS.items():
            actions[command].setIconText(f"{name} ({command.key_name})")
            buttons.addWidget(actions.wide_button(command))
        self._buttons = holder(buttons)
        self.setLayout(column(self.points, self._buttons, spacing=8))
        policy = self.sizePolicy()
        policy.setVerticalStretch(1)  # It shares the spare room with the list of objects.
        self.setSizePolicy(policy)
        self.hide()

    def show_points(self, placing: Placing, colour: str, is_placing: bool) -> None:
        self._buttons.setVisible(is_placing)
        upcoming = placing.next_point if is_placing else None
        states = placing.states()
        entries = [
            Entry(
                Badge(str(index + 1), colour, filled=state in ("visible", "occluded")),
                name,
                "next" if index == upcoming else state,
            )
            for index, (name, state) in enumerate(zip(placing.skeleton.names, states, strict=True))
        ]
        self.points.show_entries(entries)
        self.points.table.mark(upcoming)
        placed = len(shape.placed) if (shape := placing.shape) else 0
        self.points.summary.setText(f"{placed} of {len(entries)}" if entries else "")
