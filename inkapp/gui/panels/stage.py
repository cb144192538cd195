"""The middle of the window: the canvas and its toolbars."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from inkapp.gui.canvas.pointer import Pointer
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import EDITS, MENUS, ON_CANVAS, REVIEW_BAR, TOOLBAR, Command
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import IconButton, Line, column, holder, label, row

ICON_SIZE = QSize(20, 20)
LONGEST_ZOOM, LONGEST_ENTER = "1000%", "Accept as partial ↵"


class Stage(QWidget):
    """The canvas with its toolbars. `caption` lies over the canvas, to explain an empty one.

    Attributes:
        work: The name of the kind of work.
        tools: Those that are in view.
    """

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self.canvas = Canvas()
        Pointer(self.canvas)
        self.canvas.addActions([actions[command] for command in ON_CANVAS])
        self.caption = label(look="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.canvas.setLayout(column(self.caption, margin=60))
        self.prompt = Prompt(self.canvas)
        self.work = Line("heading")
        self.work.setAccessibleName("Kind of work")
        self.work.setToolTip(
            "The kind of work, whose tools are in view. The Tools menu has the rest"
        )
        self.work.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tools: tuple[Command, ...] = ()
        self._has_pixels = True

        bar = QToolBar("Commands", iconSize=ICON_SIZE)
        actions.fill(bar, TOOLBAR)
        bar.addWidget(_steadied(actions.button(Command.FIT, "zoom"), LONGEST_ZOOM))
        gap = holder(row(self.work))
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        actions.fill(bar, REVIEW_BAR)
        accept = actions.button(Command.ACCEPT, "primary")
        accept.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        bar.addWidget(_steadied(accept, LONGEST_ENTER))
        self._strip = QToolBar("Tools", orientation=Qt.Orientation.Vertical, iconSize=ICON_SIZE)
        self._strip.setObjectName("tools")
        self._all_tools = QMenu(self)
        actions.fill(self._all_tools, MENUS["&Tools"])
        more = IconButton("more", "All tools")
        more.setIconSize(ICON_SIZE)
        more.clicked.connect(
            lambda: self._all_tools.popup(more.mapToGlobal(more.rect().topRight()))
        )
        self._more = self._strip.addWidget(more)
        self._strip.addSeparator()
        actions.fill(self._strip, (EDITS,))
        self.setLayout(column(bar, row(self._strip, self.canvas, spacing=0), spacing=0))
        self.canvas.view_changed.connect(self._show_zoom)
        self._show_zoom()

    def show_work(self, title: str, tools: tuple[Command, ...], has_pixels: bool) -> None:
        """The units of ink mean nothing, so without pixels a zoom of 100% is the fitted page."""
        self.work.setText(title)
        self._has_pixels = has_pixels
        self._show_zoom()
        if tools != self.tools:
            for each in self.tools:
                self._strip.removeAction(self._actions[each])
            self.tools = tools
            self._strip.insertActions(self._more, [self._actions[each] for each in tools])

    def _show_zoom(self) -> None:
        percent = 100 * (self.canvas.view.scale if self._has_pixels else self.canvas.magnification)
        zoom = f"{percent:.{int(percent < 10)}f}%" if percent < 10_000 else f"{percent / 100:.0f}x"
        self._actions[Command.FIT].setIconText(zoom)


def _steadied(button: QToolButton, longest: str) -> QToolButton:
    """Give a button whose text changes a width that does not."""
    text = button.text()
    button.setText(longest)
    button.ensurePolished()
    button.setMinimumWidth(button.sizeHint().width())
    button.setText(text)
    return button
