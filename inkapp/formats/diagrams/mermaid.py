"""A Mermaid flowchart. Mermaid places the nodes itself and cannot hold ink."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from inkapp.formats.diagrams.markup import printable
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import Container, Layout, Node, name_of
from inkapp.ink.diagram.node_shapes import SOFT, NodeFigure, NodeShape

_BRACKETS = {
    NodeShape.ROUNDED: ("([", "])"),
    NodeShape.DIAMOND: ("{", "}"),
    NodeShape.ELLIPSE: ("([", "])"),
    NodeShape.DOUBLE_CIRCLE: ("(((", ")))"),
    NodeShape.PARALLELOGRAM: ("[/", "/]"),
    NodeShape.CYLINDER: ("[(", ")]"),
}
_NAMED_SHAPES = {NodeShape.DOCUMENT: "doc", NodeShape.SHEET: "notch-rect", NodeShape.DOT: "f-circ"}
"""Those that have no brackets."""
_ARROWS = {False: ("---", "-->", "<-->"), True: ("-.-", "-.->", "<-.->")}
"""By whether they are dashed, and their number of heads."""

# Even between quotes, punctuation can be Markdown, HTML, an icon, a formula or a directive,
# and "direction TB" anywhere in a line makes the whole line a statement.
_SPECIAL = re.compile(r"[^\w ?,=\n\x80-\U0010ffff]|_|(?<=direction)[^\S\n]|^ ", re.MULTILINE)


def _draw(layout: Layout) -> bytes:
    children = defaultdict(list)
    for node in sorted(layout.nodes.values(), key=lambda each: each.figure.centre[1]):
        children[node.parent].append(node)
    direction = _direction(layout)
    lines = list(_nodes(children, None, direction))
    for note in layout.notes:
        if note.label.text:
            lines += [f"{note.name}[{_quoted(note.label.text)}]", _unseen(note.name)]
    for each in layout.connectors:
        ends = []
        for side, end in (("source", each.source), ("target", each.target)):
            ends.append(f"{side}{each.key}" if end is None else name_of(end))
            if end is None:
                lines += [f'{ends[-1]}[" "]', _unseen(ends[-1])]
        label = f"|{_quoted(each.label.text)}|" if each.label.text else ""
        lines.append(f"{ends[0]} {_ARROWS[each.is_dashed][sum(each.heads)]}{label} {ends[1]}")
    return ("\n    ".join([f"flowchart {direction}", *lines]) + "\n").encode()


def _nodes(
    children: Mapping[int | None, Sequence[Node]], parent: int | None, direction: str
) -> Iterator[str]:
    for node in children.get(parent, ()):
        label = _quoted(node.label.text or node.class_name)
        if isinstance(node, Container):
            yield f"subgraph {node.name}[{label}]"
            yield f"    direction {direction}"
            yield from (f"    {line}" for line in _nodes(children, node.key, direction))
            yield "end"
            continue
        if not node.is_junction:
            opening, closing = _brackets(node.figure)
            yield f"{node.name}{opening}{label}{closing}"
        if shape := _NAMED_SHAPES.get(node.figure.shape):
            yield f"{node.name}@{{ shape: {shape} }}"


def _direction(layout: Layout) -> str:
    """Return the way that most connectors lead, downwards if there is a tie."""
    steps = np.reshape([each.route[-1] - each.route[0] for each in layout.connectors], (-1, 2))
    votes = np.bincount(np.hstack([steps[:, ::-1], -steps[:, ::-1]]).argmax(axis=1), minlength=4)
    return ("TB", "LR", "BT", "RL")[votes.argmax()]


def _brackets(figure: NodeFigure) -> tuple[str, str]:
    if figure.shape is NodeShape.ELLIPSE and figure.size[0] == figure.size[1]:
        return "((", "))"
    if figure.rounding == SOFT:
        return "(", ")"
    return ("[\\", "\\]") if figure.slant < 0 else _BRACKETS.get(figure.shape, ("[", "]"))


def _unseen(name: str) -> str:
    return f"style {name} fill:none,stroke:none"


def _quoted(text: str) -> str:
    coded = _SPECIAL.sub(lambda match: f"#{ord(match[0])};", printable(text) or " ")
    return '"' + coded.replace("\n", "<br>") + '"'


WRITER = diagram_writer(".mmd", _draw, holds_ink=False)
