"""The light and dark looks, and icons drawn in their colours."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

_ICONS = Path(str(files("inkapp.resources"))) / "icons"


@dataclass(frozen=True)
class Colours:
    """The colours of one look. The style sheet cites them by name."""

    paper: str
    panel: str
    line: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    selection: str
    good: str
    warning: str
    danger: str


LIGHT = Colours(
    paper="#ffffff",
    panel="#f5f6f8",
    line="#dcdfe5",
    hover="#e8eaee",
    text="#1d2129",
    muted="#636b78",
    faint="#b0b6c0",
    accent="#2b62d9",
    on_accent="#ffffff",
    tint="#dde7fb",
    selection="#b9d0ff",
    good="#15804f",
    warning="#b45f06",
    danger="#c0322b",
)
DARK = Colours(
    paper="#16181c",
    panel="#202329",
    line="#363a43",
    hover="#2d3139",
    text="#e6e8ec",
    muted="#9ba3b0",
    faint="#565d69",
    accent="#7aa5ff",
    on_accent="#10182b",
    tint="#2a3858",
    selection="#34508c",
    good="#56c792",
    warning="#f2b24c",
    danger="#ff8a80",
)


@cache
def colours() -> Colours:
    """Return the colours of the look in use. Asking Qt for each symbol would slow painting."""
    return DARK if QApplication.palette().base().color().lightnessF() < 0.5 else LIGHT


def apply_theme(app: QApplication, scheme: Qt.ColorScheme) -> None:
    look = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.panel))
    for colour, roles in (
        (look.paper, [role.Base, role.ToolTipBase]),
        (look.text, [role.Text, role.WindowText, role.ButtonText, role.HighlightedText]),
        (look.muted, [role.PlaceholderText]),
        (look.tint, [role.Highlight]),
        (look.accent, [role.Accent, role.Link]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    colours.cache_clear()
    app.setPalette(palette)
    sheet = Template((files("inkapp.gui") / "style.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(look), icons=_ICONS.as_posix()))


def legible(colour: str, look: Colours | None = None) -> QColor:
    """Shift a class's colour, if need be, until a thin line of it reads on the paper."""
    return _legible(colour, (look or colours()) is DARK)


@cache
def _legible(name: str, dark: bool) -> QColor:
    colour = QColor(name)
    lightness = max(colour.lightnessF(), 0.52) if dark else min(colour.lightnessF(), 0.58)
    # A lightened colour turns garish unless it also loses saturation.
    saturation = colour.hslSaturationF() * (1 - 2 * max(lightness - colour.lightnessF(), 0))
    return QColor.fromHslF(colour.hslHueF(), max(saturation, 0), lightness)


def luma(colour: QColor) -> float:
    return 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()


def text_on(colour: QColor) -> QColor:
    """Return whichever of dark and light text reads better on a colour."""
    return QColor(LIGHT.text if luma(colour) > 0.52 else LIGHT.paper)


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def mixed(colour: QColor, other: QColor, share: float) -> QColor:
    """Return an opaque colour with a share of another in it."""
    pairs = zip(_parts(colour), _parts(other), strict=True)
    return QColor.fromRgbF(*(own + share * (theirs - own) for own, theirs in pairs))


def _parts(colour: QColor) -> tuple[float, float, float]:
    return colour.redF(), colour.greenF(), colour.blueF()


def icon(name: str) -> QIcon:
    """Return an icon for a button: in the text's colour, or the accent's while checked."""
    look = colours()
    result = QIcon(glyph(name, look.text))
    result.addPixmap(glyph(name, look.accent), QIcon.Mode.Normal, QIcon.State.On)
    result.addPixmap(glyph(name, look.faint), QIcon.Mode.Disabled)
    return result


@cache
def glyph(name: str, colour: str) -> QPixmap:
    """Draw an icon in one colour, large enough for any display scale."""
    drawing = (_ICONS / f"{name}.svg").read_bytes()
    pixmap = QPixmap()
    pixmap.loadFromData(drawing.replace(b"currentColor", colour.encode()))
    return pixmap
