"""The one table of commands and keys. Menus, buttons and the shortcut sheet are made from it."""

from enum import Enum

from PySide6.QtGui import QKeySequence


class Command(Enum):
    """A thing that the user can ask for: its name, its keys (the first is shown) and its icon."""

    OPEN_FOLDER = "Open folder…", "Ctrl+O", "folder"
    OPEN_FILE = "Open file…", "Ctrl+Shift+O", "file"
    OPEN_SAMPLE = "Open the sample project", "", "sample"
    NEW_PAGE = "New blank page", "Ctrl+N", "add"
    RETRAIN = "Retrain", "Ctrl+R", "retrain"
    EXPORT = "Export InkML…", "Ctrl+E", "export"
    CLOSE_PROJECT = "Close project", "Ctrl+W"
    QUIT = "Quit", "Ctrl+Q"

    UNDO = "Undo", "Ctrl+Z", "undo"
    REDO = "Redo", "Ctrl+Shift+Z; Ctrl+Y", "redo"
    SELECT_ALL = "Select all", "Ctrl+A"
    DESELECT = "Select nothing", "Esc"
    GROUP = "Group", "G", "group"
    UNGROUP = "Ungroup", "Shift+G", "ungroup"
    CONFIRM = "Confirm selection", "Shift+Return; Shift+Enter"
    DELETE = "Delete", "Del; Backspace", "delete"

    PEN = "Pen", "P", "pen"
    ERASER = "Eraser", "E", "eraser"
    SELECT = "Select", "V", "select"
    CUT = "Cut a stroke", "C", "cut"
    SMALLER = "Smaller tool", "["
    LARGER = "Larger tool", "]"

    FIND_CLASS = "Set class by name…", "/", "search"
    ADD_CLASS = "Add class…", "N", "add"
    RENAME_CLASS = "Rename class…", "F2"
    RECOLOUR_CLASS = "Change class colour…"
    MERGE_CLASS = "Merge class into…"

    PREVIOUS = "Previous item", "A", "previous"
    NEXT = "Next item", "D", "next"
    ACCEPT = "Accept", "Return; Enter", "accepted"
    SKIP = "Skip", "S", "skipped"
    FLAG = "Flag…", "F", "flagged"

    ZOOM_IN = "Zoom in", "Ctrl++; Ctrl+="
    ZOOM_OUT = "Zoom out", "Ctrl+-"
    FIT = "Fit to window", "Ctrl+F", "fit"
    HIDE_OVERLAYS = "Hide overlays", "T", "hide"
    SHOW_GRAPH = "Show fragments and graph", "Shift+T", "graph"

    SHORTCUTS = "Keys and gestures", "F1; ?"
    SHOW_LOG = "Show log"

    def __init__(self, text: str, keys: str = "", icon: str = "") -> None:
        self.text = text
        self.icon = icon
        self._keys = keys

    @property
    def title(self) -> str:
        """The name without the ellipsis that promises a question."""
        return self.text.removesuffix("…")

    @property
    def keys(self) -> list[QKeySequence]:
        return QKeySequence.listFromString(self._keys) if self._keys else []

    @property
    def key_name(self) -> str:
        """The first key as this system writes it, or nothing."""
        name = self.keys[0].toString(QKeySequence.SequenceFormat.NativeText) if self._keys else ""
        return name.replace("Return", "Enter")


C = Command

TOOLS = (C.PEN, C.ERASER, C.SELECT, C.CUT)
TOGGLES = (C.HIDE_OVERLAYS, C.SHOW_GRAPH)
CLASS_MENU = (C.RENAME_CLASS, C.RECOLOUR_CLASS, C.MERGE_CLASS)
CLASS_KEYS = "1234567890"
"""The keys of the first ten classes."""

Sections = tuple[tuple[Command, ...], ...]

MENUS: dict[str, Sections] = {
    "&File": (
        (C.NEW_PAGE, C.OPEN_FOLDER, C.OPEN_FILE, C.OPEN_SAMPLE),
        (C.RETRAIN, C.EXPORT),
        (C.CLOSE_PROJECT, C.QUIT),
    ),
    "&Edit": ((C.UNDO, C.REDO), (C.SELECT_ALL, C.DESELECT), (C.GROUP, C.UNGROUP, C.DELETE)),
    "&Tools": (TOOLS, (C.SMALLER, C.LARGER)),
    "&Classes": ((C.FIND_CLASS, C.ADD_CLASS), CLASS_MENU),
    "&Review": ((C.ACCEPT, C.SKIP, C.FLAG), (C.CONFIRM,), (C.PREVIOUS, C.NEXT)),
    "&View": ((C.ZOOM_IN, C.ZOOM_OUT, C.FIT), TOGGLES),
    "&Help": ((C.SHORTCUTS, C.SHOW_LOG),),
}
TOOLBAR: Sections = (TOOLS, (C.GROUP, C.UNGROUP, C.DELETE), (C.UNDO, C.REDO), (C.FIT, *TOGGLES))

GESTURES = {
    "Set the class": "1-9, 0",
    "Select a symbol, stroke, fragment": "Click, click again",
    "Select with a lasso": "Drag around ink",
    "Add to or take from the selection": "Shift+click",
    "Move the selection": "Drag it",
    "Select with any tool": "Right or barrel button",
    "Pan": "Space+drag, wheel",
    "Zoom": "Ctrl+wheel",
}
"""What the shortcut sheet lists beside the commands."""
