"""A diagram as plain data. Symbols are named by their index in the drawing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from inkapp.ink.strokes import Drawing
from inkapp.shapes.curve import Curve


class Role(StrEnum):
    """What the symbols of a class are to a diagram."""

    NODE = "node"
    CONNECTOR = "connector"
    TEXT = "text"


_ROLES = {
    **dict.fromkeys(("arrow", "wire", "line", "edge", "link", "connector"), Role.CONNECTOR),
    **dict.fromkeys(("text", "label", "note"), Role.TEXT),
}


def default_role(class_name: str) -> Role:
    """Go by the name's last word: a "Dashed arrow" is a connector, but a "text box" is a node."""
    words = re.findall(r"[^\W\d_]+", class_name.casefold())
    return _ROLES.get(words[-1].removesuffix("s"), Role.NODE) if words else Role.NODE


class LinkKind(StrEnum):
    """A connector has a `SOURCE` and a `TARGET`, and a text `DESCRIBES` a node or connector."""

    SOURCE = "source"
    TARGET = "target"
    DESCRIBES = "describes"


class Link(NamedTuple):
    """From a connector or text to `other`, which is None for a loose end or a free text."""

    symbol: int
    kind: LinkKind
    other: int | None


@dataclass(frozen=True)
class Diagram:
    """A drawing, and what the user has said of it. The rest is found when it is needed.

    Attributes:
        roles: By class name. A class that is missing has its default role.
        links: Those that the user fixed.
        transcriptions: By symbol.
        curves: By symbol, what the user fitted or tidied it to.
    """

    drawing: Drawing
    roles: Mapping[str, Role] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    transcriptions: Mapping[int, str] = field(default_factory=dict)
    curves: Mapping[int, tuple[Curve, ...]] = field(default_factory=dict)

    def role_of(self, symbol: int) -> Role:
        name = self.drawing.symbols[symbol].class_name
        return self.roles.get(name) or default_role(name)
