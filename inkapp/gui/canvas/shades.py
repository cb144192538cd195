"""The shades that tell the instances of a class apart, and the hatching that marks a suggestion."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QImage

from inkapp.gui.theme import mixed

SHADES = ((0, 0), (-9, 0.36), (11, -0.3), (13, 0.3), (-10, -0.25))
"""A turn of the hue in degrees, and a share of white or of black. The class stays plain."""
HATCH, STRIPE = 6, 2
"""In screen pixels across, the period of the hatching and the width of its stripes."""


class Shades:
    """The number of each object's shade. It is given when first painted, and then stays."""

    def __init__(self) -> None:
        self._given: dict[Hashable, int] = {}
        self._counts: Counter[str] = Counter()

    def of(self, key: Hashable, class_name: str, rivals: Callable[[], Iterable[Hashable]]) -> int:
        """A class's shades come in turn, passing over those of `rivals`, its instances nearby."""
        if key not in self._given:
            taken, first = list(map(self._given.get, rivals())), self._counts[class_name]
            in_turn = ((first + step) % len(SHADES) for step in range(len(SHADES)))
            self._given[key] = min(in_turn, key=taken.count)
            self._counts[class_name] += 1
        return self._given[key]


@lru_cache(1024)
def shaded(name: str, shade: int) -> str:
    if not shade:
        return name
    colour, (turn, lift) = QColor(name), SHADES[shade]
    hue = (colour.hsvHueF() + turn / 360) % 1
    turned = QColor.fromHsvF(hue, colour.hsvSaturationF(), colour.valueF())
    return mixed(turned, QColor("white" if lift > 0 else "black"), abs(lift)).name()


@lru_cache(1024)
def hatching(rgba: int) -> QBrush:
    """Return diagonal stripes of a colour. Qt's own patterns are too fine and too sparse."""
    tile = QImage(HATCH, HATCH, QImage.Format.Format_ARGB32)
    tile.fill(Qt.GlobalColor.transparent)
    for y in range(HATCH):
        for x in range(STRIPE):
            tile.setPixel((x - y) % HATCH, y, rgba)
    return QBrush(tile.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
