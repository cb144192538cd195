"""What the writers share: safe text, short numbers, colours and XML documents."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, indent, tostring

INK_COLOUR = "#1f2933"
FILL_COLOUR = "#f3f6fa"
FRAME_COLOUR = "#7b8794"
LINE_WIDTH = 1.5
PEN_WIDTH = 1.2

_CONTROL_PICTURES = 0x2400
_STAND_INS = {
    **{code: _CONTROL_PICTURES + code for code in range(32) if chr(code) not in "\t\n"},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD),
}


def printable(text: str) -> str:
    """End lines in one way, and give visible stand-ins for what XML or UTF-8 cannot hold."""
    return re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text).translate(_STAND_INS)


def number(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".")


def numbers(names: str, values: Iterable[float]) -> dict[str, str]:
    """Make attributes: `numbers("x y", point)`."""
    return dict(zip(names.split(), map(number, values), strict=True))


def point_list(points: Iterable[Iterable[float]]) -> str:
    return " ".join(",".join(map(number, point)) for point in points)


def xml_document(root: Element) -> bytes:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()
