"""A Mermaid flowchart. Mermaid places the nodes itself and cannot hold ink."""

import re

import numpy as np

from inkapp.formats.diagrams.markup import printable
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import Layout
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape

_BRACKETS = {
    NodeShape.RECTANGLE: ("[", "]"),
    NodeShape.ROUNDED: ("([", "])"),
    NodeShape.DIAMOND: ("{", "}"),
    NodeShape.ELLIPSE: ("([", "])"),
    NodeShape.PARALLELOGRAM: ("[/", "/]"),
    NodeShape.OUTLINE: ("[", "]"),
}
_ARROWS = ("---", "-->", "<-->")

# Even between quotes, punctuation can be Markdown, HTML, an icon, a formula or a directive,
# and "direction TB" anywhere in a line makes the whole line a statement.
_SPECIAL = re.compile(r"[^\w ?,=\n\x80-\U0010ffff]|_|(?<=direction)[^\S\n]|^ ", re.MULTILINE)


def _draw(layout: Layout) -> bytes:
    lines = []
    for symbol, node in sorted(layout.nodes.items(), key=lambda each: each[1].figure.centre[1]):
        opening, closing = _brackets(node.figure)
        lines.append(f"s{symbol}{opening}{_quoted(node.label.text or node.class_name)}{closing}")
    for note in layout.notes:
        if note.label.text:
            lines += [f"s{note.symbol}[{_quoted(note.label.text)}]", _unseen(f"s{note.symbol}")]
    for each in layout.connectors:
        ends = []
        for side, end in (("source", each.source), ("target", each.target)):
            ends.append(f"{side}{each.symbol}" if end is None else f"s{end}")
            if end is None:
                lines += [f'{ends[-1]}[" "]', _unseen(ends[-1])]
        label = f"|{_quoted(each.label.text)}|" if each.label.text else ""
        lines.append(f"{ends[0]} {_ARROWS[sum(each.heads)]}{label} {ends[1]}")
    return ("\n    ".join([f"flowchart {_direction(layout)}", *lines]) + "\n").encode()


def _direction(layout: Layout) -> str:
    """Return the way that most connectors lead, downwards if there is a tie."""
    steps = np.reshape([each.route[-1] - each.route[0] for each in layout.connectors], (-1, 2))
    votes = np.bincount(np.hstack([steps[:, ::-1], -steps[:, ::-1]]).argmax(axis=1), minlength=4)
    return ("TB", "LR", "BT", "RL")[votes.argmax()]


def _brackets(figure: NodeFigure) -> tuple[str, str]:
    if figure.shape is NodeShape.ELLIPSE and figure.size[0] == figure.size[1]:
        return "((", "))"
    return ("[\\", "\\]") if figure.slant < 0 else _BRACKETS[figure.shape]


def _unseen(name: str) -> str:
    return f"style {name} fill:none,stroke:none"


def _quoted(text: str) -> str:
    coded = _SPECIAL.sub(lambda match: f"#{ord(match[0])};", printable(text) or " ")
    return '"' + coded.replace("\n", "<br>") + '"'


WRITER = diagram_writer(".mmd", _draw, holds_ink=False)
