"""The one table of commands and keys. Menus, buttons and the shortcut sheet are made from it."""

import sys
from enum import Enum
from functools import cache

from PySide6.QtGui import QKeySequence


class Command(Enum):
    """A thing that the user can ask for: its name, its keys (the first is shown) and its icon."""

    OPEN_FOLDER = "Open folder…", "Ctrl+O", "folder"
    OPEN_FILE = "Open file…", "Ctrl+Shift+O", "file"
    OPEN_SAMPLE = "Open the sample project", "", "sample"
    NEW_PAGE = "New blank page", "Ctrl+N", "add"
    IMPORT = "Import a folder…", "Ctrl+I"
    IMPORT_FILE = "Import a file…"
    RELINK = "Find the missing file…"
    EXPORT = "Export…", "Ctrl+E", "export"
    EXPORT_PAGE = "Export this page…", "Ctrl+Shift+E"
    COPY_PAGE = "Copy this page", "Ctrl+Shift+C"
    CLOSE_PROJECT = "Close project", "Ctrl+W"
    QUIT = "Quit", "Ctrl+Q"

    UNDO = "Undo", "Ctrl+Z", "undo"
    REDO = "Redo", "Ctrl+Shift+Z; Ctrl+Y", "redo"
    SELECT_ALL = "Select all", "Ctrl+A"
    DESELECT = "Select nothing", "Esc"
    GROUP = "Group", "G", "group"
    UNGROUP = "Ungroup", "Shift+G", "ungroup"
    CONFIRM = "Confirm selection", "Shift+Return; Shift+Enter"
    REJECT = "Reject suggestion", "Shift+Del"
    TAKE_BACK_SPREAD = "Take back the spread", "Shift+Z"
    DELETE = "Delete", "Del; Backspace", "delete"
    COPY = "Copy", "Ctrl+C"
    PASTE = "Paste", "Ctrl+V"
    HIDE = "Hide or show", "H", "hide"
    LOCK = "Lock or unlock", "L", "lock"
    SET_ATTRIBUTE = "Set attribute…", "I", "attribute"
    SET_AUTHOR = "Your name…"

    NEXT_OBJECT = "Next object", "Tab", "next"
    PREVIOUS_OBJECT = "Previous object", "Shift+Tab", "previous"
    NUDGE_LEFT = "Nudge left", "Left; Shift+Left"
    NUDGE_RIGHT = "Nudge right", "Right; Shift+Right"
    NUDGE_UP = "Nudge up", "Up; Shift+Up"
    NUDGE_DOWN = "Nudge down", "Down; Shift+Down"
    TO_MASK = "Convert to mask", "Ctrl+Shift+M", "mask"
    TO_POLYGON = "Convert to polygon", "Ctrl+Shift+P", "polygon"
    TO_BOX = "Convert to box", "Ctrl+Shift+B", "box"
    TO_ROTATED_BOX = "Convert to rotated box", "Ctrl+Shift+R", "rotated_box"
    OBJECT_MENU = "Context menu", "Shift+F10; Menu", "more"

    PEN = "Pen", "P", "pen"
    ERASER = "Eraser", "E", "eraser"
    SELECT = "Select", "V", "select"
    CUT = "Cut a stroke", "C", "cut"
    ENCLOSE = "Segment in a box", "X", "enclose"
    CLICK = "Segment by clicks", "K", "click"
    NEXT_READING = "Next reading", ","
    BRUSH = "Brush", "B", "brush"
    FILL = "Fill", "Shift+B", "fill"
    POLYGON = "Polygon", "O", "polygon"
    ADD_POLYGON = "Add a polygon", "+; =", "add_polygon"
    SUBTRACT_POLYGON = "Subtract a polygon", "-", "subtract_polygon"
    KNIFE = "Knife", "Shift+E", "knife"
    BOX = "Box", "R", "box"
    ROTATED_BOX = "Rotated box", "Shift+R", "rotated_box"
    POINT = "Point", ".", "point"
    KEYPOINTS = "Keypoints", "Shift+K", "keypoints"
    SKIP_POINT = "Skip the next keypoint", "Q"
    OCCLUDE = "Occluded or visible", "Z"
    FIND_SIMILAR = "Find the others", "Shift+D"
    SOLVE_EXACTLY = "Solve exactly", "Shift+X"
    MAIN_COLOURS = "Suggest the main colours"
    CLEAN_SCAN = "Clean the scan", "Shift+C"
    TRACE = "Trace, or flip to the picture", "Shift+P"
    CARRY = "Carry labels from the previous picture", "Shift+A"
    FIT_SHAPES = "Fit lines, arcs and circles", "Shift+F"
    TIDY = "Tidy", "Y"
    LINK = "Link", "J", "link"
    TRANSCRIBE = "Transcribe…", "W"
    INTO_WORDS = "Group into words", "Shift+W"
    INTO_LINES = "Group into lines", "Shift+L"
    SHOW_LINKS = "Show links", "Shift+J", "links"
    SET_ROLE = "Set class role…"
    SMALLER = "Smaller tool", "["
    LARGER = "Larger tool", "]"

    FIND_CLASS = "Set class by name…", "/", "search"
    ADD_CLASS = "Add class…", "N", "add"
    RENAME_CLASS = "Rename class…", "F2"
    RECOLOUR_CLASS = "Change class colour…"
    SET_GEOMETRY = "Suggest class as…"
    EDIT_SKELETON = "Edit skeleton…", "Shift+S", "graph"
    MERGE_CLASS = "Merge class into…"
    DEFINE_ATTRIBUTES = "Define attributes…"
    SET_KEY = "Fix class key…"
    SET_ID = "Fix class id…"
    CLASS_UP = "Move class up", "Alt+Up"
    CLASS_DOWN = "Move class down", "Alt+Down"
    HIDE_CLASS = "Hide or show class"
    DELETE_CLASS = "Delete class and its objects"
    TAKE_CLASSES = "Take classes from a project…"
    REMOVE_UNUSED = "Remove unused classes"

    PREVIOUS = "Previous item", "A", "previous"
    NEXT = "Next item", "D", "next"
    MOST_DOUBTFUL = "Most doubtful suggestion", "U"
    ACCEPT = "Accept", "Return; Enter"
    ACCEPT_PARTIAL = "Accept as partial", "Ctrl+Return; Ctrl+Enter"
    ACCEPT_COMPLETE = "Accept as complete"
    SKIP = "Skip", "S", "skipped"
    FLAG = "Flag…", "F", "flagged"
    TAG = "Tag…", "Ctrl+T", "tag"
    SELECT_ITEMS = "Select all listed items", "Ctrl+Shift+A"
    RENAME_ITEMS = "Rename…", "Shift+F2"
    SET_WRITER = "Set writer…"
    SET_SUBSET = "Set subset…"
    REMOVE_ITEMS = "Remove from the project", "Ctrl+Del"
    RESTORE_ITEMS = "Bring back"

    RETRAIN = "Retrain", "Ctrl+R", "retrain"
    CHECK = "Check labels", "Ctrl+K"
    SHOW_FINDINGS = "Show what the check found", "Ctrl+Shift+K"
    TAKE_OPINION = "Take the model's opinion", "Shift+Y"
    KEEP_LABEL = "Keep the label", "Shift+N"
    KEEP_SUGGESTING = "Suggest with the model"
    KEEP_LEARNING = "Learn from each accepted item"
    MORE_OBJECTS = "Suggest more objects", "<"
    FEWER_OBJECTS = "Suggest fewer objects", ">"
    SHOW_MODEL = "Model panel", "Shift+M", "chart"
    START_EMPTY = "Start with no model"
    USE_MODEL = "Use a model file…"
    SAVE_MODEL = "Save model…"

    HAND_OUT = "Hand out…"
    HAND_BACK = "Hand back…"
    MERGE = "Merge…"
    CONFLICTS = "Conflicts", "Ctrl+J"
    KEEP_MINE = "Keep mine", "Ctrl+Left"
    KEEP_THEIRS = "Keep theirs", "Ctrl+Right"
    KEEP_ALL_MINE = "Keep mine in the item", "Ctrl+Shift+Left"
    KEEP_ALL_THEIRS = "Keep theirs in the item", "Ctrl+Shift+Right"
    OPEN_ITEM = "Edit the item"
    COMPARE_FOLDER = "Compare with a folder…"
    COMPARE_FILE = "Compare with a file…"
    COMPARE_PEOPLE = "Compare two people…"
    COMPARE_MODEL = "Compare with the model"

    DATASET = "Dataset view", "Ctrl+D", "gallery"
    NEXT_VIEW = "Next tab of the dataset view", "Ctrl+Tab"
    NEXT_CLASS = "Next class", "Ctrl+Down"
    PREVIOUS_CLASS = "Previous class", "Ctrl+Up"
    OPEN_OBJECT = "Open the object in place", "Ctrl+G"
    LIST_AGAIN = "List the objects afresh", "F5"
    ACCEPT_FINISHED = "Accept finished items", "Ctrl+Shift+Return; Ctrl+Shift+Enter"

    ZOOM_IN = "Zoom in", "Ctrl++; Ctrl+="
    ZOOM_OUT = "Zoom out", "Ctrl+-"
    FIT = "Fit to window", "Ctrl+F", "fit"
    HIDE_OVERLAYS = "Hide overlays", "T", "hide"
    OUTLINES_ONLY = "Outlines only", "Shift+O", "outline"
    CROSSHAIRS = "Crosshairs", "Shift+H", "crosshairs"
    SHOW_GRAPH = "Show fragments and graph", "Shift+T", "graph"
    MINIMISE = "Minimise", "Ctrl+M"

    SHORTCUTS = "Keys and gestures", "F1; ?"
    SHOW_LOG = "Show log"
    ADD_LAUNCHER = "Add inkapp to my applications"

    def __init__(self, text: str, keys: str = "", icon: str = "") -> None:
        self.text = text
        self.icon = icon
        self._keys = keys

    @property
    def title(self) -> str:
        """The name without the ellipsis that promises a question."""
        return self.text.removesuffix("…")

    @property
    def tooltip(self) -> str:
        name = f"{self.title} ({self.key_name})" if self._keys else self.title
        return f"{name}\n{HINTS[self]}" if self in HINTS else name

    @property
    def keys(self) -> list[QKeySequence]:
        return QKeySequence.listFromString(self._keys) if self._keys else []

    @property
    def key_name(self) -> str:
        """The first key as this system writes it, or nothing."""
        name = self.keys[0].toString(QKeySequence.SequenceFormat.NativeText) if self._keys else ""
        return name.replace("Return", "Enter")


C = Command

_SEGMENTING = (C.ENCLOSE, C.CLICK)
_FIGURES = (C.POLYGON, C.BOX, C.ROTATED_BOX, C.POINT, C.KEYPOINTS)
_PLACING = (C.SKIP_POINT, C.OCCLUDE)
CARVING = (C.ADD_POLYGON, C.SUBTRACT_POLYGON, C.KNIFE)
TOOLS = (
    *(C.SELECT, C.PEN, *_SEGMENTING, C.BRUSH, C.FILL, C.ERASER, C.CUT, C.LINK),
    *(*_FIGURES, *CARVING),
)
_STEPS = (C.NEXT_OBJECT, C.PREVIOUS_OBJECT)
_NUDGES = (C.NUDGE_LEFT, C.NUDGE_RIGHT, C.NUDGE_UP, C.NUDGE_DOWN)
_CONVERSIONS = (C.TO_MASK, C.TO_POLYGON, C.TO_BOX, C.TO_ROTATED_BOX)
ON_CANVAS = (*_STEPS, *_NUDGES, C.OBJECT_MENU)
"""Lists and sliders have their own use for these keys, which so work only on the canvas."""
TOGGLES = (C.HIDE_OVERLAYS, C.OUTLINES_ONLY, C.CROSSHAIRS, C.SHOW_LINKS, C.SHOW_GRAPH)
SWITCHES = (C.KEEP_SUGGESTING, C.KEEP_LEARNING, C.SHOW_MODEL)
CLEARING = (C.REMOVE_UNUSED, C.START_EMPTY)
EDITS = (C.GROUP, C.UNGROUP, C.DELETE)
TRAITS = (C.HIDE, C.LOCK, C.SET_ATTRIBUTE)
PICTURE_JOBS = (
    C.FIND_SIMILAR,
    C.SOLVE_EXACTLY,
    C.MAIN_COLOURS,
    C.CLEAN_SCAN,
    C.TRACE,
    C.CARRY,
)
INK_JOBS = (C.TIDY, C.INTO_WORDS, C.INTO_LINES)
_THRESHOLD = (C.MORE_OBJECTS, C.FEWER_OBJECTS)
INK_ONLY = (C.TAKE_BACK_SPREAD, C.CUT, C.LINK, *INK_JOBS, C.SHOW_LINKS, C.SHOW_GRAPH)
PICTURE_ONLY = (
    *_SEGMENTING,
    C.BRUSH,
    C.FILL,
    *_FIGURES,
    *_PLACING,
    C.EDIT_SKELETON,
    C.SET_GEOMETRY,
    *_THRESHOLD,
    *PICTURE_JOBS,
    C.OUTLINES_ONLY,
    C.CROSSHAIRS,
    *CARVING,
    *_CONVERSIONS,
    *_NUDGES,
    C.OBJECT_MENU,
)
SETTLING = (C.KEEP_MINE, C.KEEP_THEIRS, C.KEEP_ALL_MINE, C.KEEP_ALL_THEIRS)
COMPARISONS = (C.COMPARE_FOLDER, C.COMPARE_FILE, C.COMPARE_PEOPLE, C.COMPARE_MODEL)

Sections = tuple[tuple[Command, ...], ...]

CLASS_MENU: Sections = (
    (C.RENAME_CLASS, C.RECOLOUR_CLASS, C.SET_KEY, C.SET_ID),
    (C.DEFINE_ATTRIBUTES, C.SET_ROLE, C.SET_GEOMETRY, C.EDIT_SKELETON),
    (C.CLASS_UP, C.CLASS_DOWN, C.HIDE_CLASS),
    (C.MERGE_CLASS, C.DELETE_CLASS),
    CLEARING,
)
ITEM_MENU: Sections = (
    (C.SELECT_ITEMS,),
    (C.RENAME_ITEMS, C.TAG, C.SET_WRITER, C.SET_SUBSET),
    (C.REMOVE_ITEMS, C.RESTORE_ITEMS),
)

MENUS: dict[str, Sections] = {
    "&File": (
        (C.NEW_PAGE, C.OPEN_FOLDER, C.OPEN_FILE, C.OPEN_SAMPLE),
        (C.IMPORT, C.IMPORT_FILE, C.EXPORT, C.EXPORT_PAGE),
        (C.RELINK,),
        (C.CLOSE_PROJECT, C.QUIT),
    ),
    "&Edit": (
        (C.UNDO, C.REDO),
        (C.COPY, C.COPY_PAGE, C.PASTE),
        (C.SELECT_ALL, C.DESELECT),
        EDITS,
        TRAITS,
        (C.SET_AUTHOR,),
    ),
    "&Object": (_STEPS, _NUDGES, _CONVERSIONS, (C.OBJECT_MENU,)),
    "&Tools": (
        TOOLS,
        _PLACING,
        (*PICTURE_JOBS, *INK_JOBS, C.TRANSCRIBE, C.FIT_SHAPES),
        (C.SMALLER, C.LARGER),
    ),
    "&Classes": ((C.FIND_CLASS, C.ADD_CLASS, C.TAKE_CLASSES), *CLASS_MENU),
    "&Items": ITEM_MENU,
    "&Review": (
        (C.ACCEPT, C.ACCEPT_PARTIAL, C.ACCEPT_COMPLETE),
        (C.CONFIRM, C.REJECT, C.NEXT_READING, C.TAKE_BACK_SPREAD),
        (C.SKIP, C.FLAG),
        (C.MOST_DOUBTFUL, C.PREVIOUS, C.NEXT),
    ),
    "&Model": (SWITCHES, _THRESHOLD, (C.RETRAIN, C.CHECK), (C.USE_MODEL, C.SAVE_MODEL)),
    "&Dataset": (
        (C.DATASET, C.NEXT_VIEW),
        (C.NEXT_CLASS, C.PREVIOUS_CLASS, C.LIST_AGAIN),
        (C.OPEN_OBJECT, C.ACCEPT_FINISHED),
        (C.SHOW_FINDINGS, C.TAKE_OPINION, C.KEEP_LABEL),
    ),
    "Te&am": (
        (C.HAND_OUT, C.HAND_BACK, C.MERGE),
        (C.CONFLICTS, *SETTLING),
        COMPARISONS,
        (C.OPEN_ITEM,),
    ),
    "&View": ((C.ZOOM_IN, C.ZOOM_OUT, C.FIT), TOGGLES, (C.MINIMISE,)),
    "&Help": ((C.SHORTCUTS, C.SHOW_LOG), (C.ADD_LAUNCHER,)),
}
OBJECT_MENU: Sections = (
    (C.CONFIRM, C.REJECT),
    (*_CONVERSIONS, C.GROUP, C.UNGROUP),
    TRAITS,
    (C.COPY, C.PASTE, C.DELETE),
)
"""The context menu of a picture, which shows only those that apply."""
WELCOME_MENUS = ("&File", "&Help")
TOOLBAR: Sections = (
    (C.DATASET,),
    (C.UNDO, C.REDO),
    (C.HIDE_OVERLAYS, C.OUTLINES_ONLY, C.SHOW_LINKS),
)
REVIEW_BAR: Sections = ((C.PREVIOUS, C.NEXT), (C.FLAG, C.SKIP))

HINTS = {
    C.IMPORT: "Copies its drawings, pictures and labels into this project",
    C.DATASET: "Shows the whole dataset in the canvas's place, or the canvas again",
    C.ACCEPT_FINISHED: "Accepts the items with no suggestion left, so that they are exported",
    C.HAND_OUT: "Deals items among people, as one file each",
    C.HAND_BACK: "Writes this project as one file, for a colleague to merge",
    C.MERGE: "Takes in the work that has come back, or that of a copy of this project",
    C.GROUP: "Makes the selection one object",
    C.CONFIRM: "Keeps it as it is: the model will not change it again",
    C.LOCK: "A locked object refuses every edit",
    C.SELECT: "Click an object, or drag around it",
    C.ADD_POLYGON: "Adds an area to a mask or a polygon",
    C.SUBTRACT_POLYGON: "Takes an area from a mask or a polygon",
    C.KNIFE: "Drag across an object to make two of it",
    C.CROSSHAIRS: "Lines through the pointer, while you draw boxes",
    C.ROTATED_BOX: "Drag along one side, then click the opposite side",
    C.KEYPOINTS: "Click the points of the class's skeleton in turn",
    C.OCCLUDE: "For the keypoint that you last placed or clicked",
    C.EDIT_SKELETON: "Names the class's keypoints, and joins them",
    C.SET_GEOMETRY: "Countable objects in some shape, or a region. Its labels stay as they are",
    C.CUT: "For a stroke that runs from one symbol into the next",
    C.LINK: "Corrects what an arrow joins, or what a text belongs to",
    C.TRACE: "Follows a sketch's lines into ink, then flips between the ink and the picture",
    C.TIDY: "Shows the clean diagram that an export writes",
    C.INTO_WORDS: "Suggests a symbol for each word of the selected handwriting, or of the page",
    C.INTO_LINES: "Suggests a symbol for each line of the selected handwriting, or of the page",
    C.TRANSCRIBE: "Read the selection or else every text, and take or correct the words",
    C.NEXT_READING: "Tries another class or grouping of the ink, or another mask for the click",
    C.TAKE_BACK_SPREAD: "Takes the class that you gave from the symbols that only look like it",
    C.FIND_SIMILAR: "Suggests the objects that look like those you have marked or selected",
    C.SOLVE_EXACTLY: "Finds the best labelling for your scribbles, and proves it",
    C.MAIN_COLOURS: "A mask for each, in place of the model's suggestions",
    C.CLEAN_SCAN: "Separates the ink of a page or a board from its background",
    C.SET_ROLE: "Whether it is a node, a connector or text in a diagram",
    C.ACCEPT: "Confirms all that shows, and goes to the next item to review",
    C.ACCEPT_PARTIAL: "Confirms all that shows. What is unmarked stays unknown, not background",
    C.ACCEPT_COMPLETE: "Confirms all that shows. What is unmarked is background",
    C.REJECT: "Removes the selected suggestions, which are not made again. Ink stays",
    C.KEEP_SUGGESTING: "Turn this off to label by hand alone",
    C.SKIP: "Leaves this item out of training and exports",
    C.FLAG: "Sets this item aside with a note",
    C.RENAME_ITEMS: "For the list and exports. The file keeps its name",
    C.REMOVE_ITEMS: "Out of the list, exports and learning. The file stays",
    C.HIDE_CLASS: "Keeps its labels off the canvas. They are still exported",
    C.RETRAIN: "Trains the model again on all accepted items",
    C.CHECK: "Looks for likely mistakes in the accepted items",
    C.KEEP_LABEL: "Leaves things as they are. No later check asks again",
    C.START_EMPTY: "Puts the model and its classes aside, to label with your own",
    C.SHOW_LINKS: "What each arrow joins, and what each text belongs to",
    C.SHOW_GRAPH: "The bits of ink that the model groups, and which it compares",
}
"""The second line of a tooltip, where the name alone would leave a newcomer guessing."""

CONTROL = "Cmd" if sys.platform == "darwin" else "Ctrl"


def with_keys(text: str) -> str:
    """Put each command's key in place of its name in braces."""
    return text.format_map(_key_names())


@cache
def _key_names() -> dict[str, str]:
    return {command.name: command.key_name for command in Command}
