"""The middle of the window: the canvas and its toolbars."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from inkapp.gui.canvas.pointer import Pointer
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import ON_CANVAS, TOOLBAR, TOOLS, Command
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import column, label, row


class Stage(QWidget):
    """The canvas with its toolbars. `caption` lies over the canvas, to explain an empty one."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.canvas = Canvas()
        Pointer(self.canvas)
        self.canvas.addActions([actions[command] for command in ON_CANVAS])
        self.caption = label(look="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.canvas.setLayout(column(self.caption, margin=60))
        self.prompt = Prompt(self.canvas)

        bar = QToolBar("Commands")
        bar.setIconSize(QSize(20, 20))
        actions.fill(bar, TOOLBAR)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        actions.fill(
            bar, ((Command.PREVIOUS, Command.NEXT), (Command.TAG, Command.FLAG, Command.SKIP))
        )
        bar.addWidget(actions.button(Command.ACCEPT, "primary"))
        tools = QToolBar("Tools", orientation=Qt.Orientation.Vertical)
        tools.setObjectName("tools")
        tools.setIconSize(bar.iconSize())
        actions.fill(tools, (TOOLS,))
        self.setLayout(column(bar, row(tools, self.canvas, spacing=0), spacing=0))
