"""Links and clean layouts of the public flowcharts and circuits, given their true symbols."""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import inkapp
from benchmarks.figures import DATA, seconds, show
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.links import find_links, ink_structure
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind
from inkapp.ink.strokes import Drawing, Stroke

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
SHAPES = {
    "process": ("rectangle", "rounded"),
    "data": ("parallelogram",),
    "decision": ("diamond",),
    "terminator": ("ellipse", "rounded"),
    "connection": ("ellipse",),
}
INPUTS = {"not": (1,), **dict.fromkeys(("and", "nand", "or", "nor", "xor"), (2, 3, 4))}


def read(path: Path) -> tuple[Drawing, list[list[Link]], list[Link]]:
    """Return the drawing, both links of each arrow, and the link of each text."""
    drawing = inkapp.read_ink(path)
    root = ElementTree.parse(path).getroot()
    groups = [g for g in root.iterfind(".//{*}traceGroup") if g.find("{*}traceView") is not None]
    assert len(groups) == len(drawing.symbols), path
    cited = (group.find("{*}annotationXML") for group in groups)
    index = {each.get("href"): n for n, each in enumerate(cited) if each is not None}
    arrows, texts = [], []
    for part in root.iterfind(".//{*}flowchart/*"):
        if (symbol := index.get(part.get(XML_ID))) is None:
            continue
        if part.tag.endswith("arrow"):
            ends = (LinkKind.SOURCE, LinkKind.TARGET)
            arrows.append([Link(symbol, end, index.get(part.get(end))) for end in ends])
        inside = (index.get(text.get(XML_ID)) for text in part)
        texts += [Link(text, LinkKind.DESCRIBES, symbol) for text in inside if text is not None]
    return drawing, arrows, texts


def reversed_in_time(drawing: Drawing) -> Drawing:
    """Draw the last stroke first, and each from its end."""
    strokes = tuple(Stroke(stroke.points[::-1]) for stroke in drawing.strokes[::-1])
    last = len(strokes) - 1
    symbols = (
        replace(s, pieces=tuple(piece._replace(stroke=last - piece.stroke) for piece in s.pieces))
        for s in drawing.symbols
    )
    return Drawing(strokes, tuple(symbols))


def tiled(drawing: Drawing, copies: int) -> Drawing:
    step = 1.2 * np.ptp(np.concatenate([stroke.points for stroke in drawing.strokes]), axis=0)
    strokes, symbols = [], []
    for copy in range(copies):
        for symbol in drawing.symbols:
            pieces = (p._replace(stroke=p.stroke + len(strokes)) for p in symbol.pieces)
            symbols.append(replace(symbol, pieces=tuple(pieces)))
        strokes += [Stroke(stroke.points + step * divmod(copy, 10)) for stroke in drawing.strokes]
    return Drawing(tuple(strokes), tuple(symbols))


def milliseconds(drawing: Drawing) -> float:
    return 1000 * seconds(lambda: (ink_structure.cache_clear(), find_links(Diagram(drawing))), 3)


def layouts(drawings: list[Drawing], split: str) -> None:
    charts = [lay_out(Diagram(each)) for each in drawings]
    nodes = [node for each in charts for node in each.nodes.values() if node.class_name in SHAPES]
    shapes = [node.figure.shape in SHAPES[node.class_name] for node in nodes]
    heads = [sum(arrow.heads) == 1 for each in charts for arrow in each.connectors]
    show(f"{split}: nodes with their class's shape", 100 * np.mean(shapes), "%")
    show(f"{split}: arrows with one head", 100 * np.mean(heads), "%")
    times = [seconds(partial(lay_out, Diagram(each)), 1) for each in drawings[::5]]
    show("layout of a page, median", 1000 * np.median(times), "ms")


def circuits(split: str) -> None:
    """The files give no connections, but a gate that is wired rightly has one output and inputs."""
    pins, outlines, headless = [], [], []
    for path in sorted((DATA / "circuits" / split).glob("*.inkml")):
        layout = lay_out(Diagram(inkapp.read_ink(path)))
        outputs = Counter(each.source for each in layout.connectors)
        inputs = Counter(each.target for each in layout.connectors)
        headless += [not any(each.heads) for each in layout.connectors]
        for key, gate in layout.nodes.items():
            if gate.class_name in INPUTS:
                pins.append(outputs[key] == 1 and inputs[key] in INPUTS[gate.class_name])
                outlines.append(gate.figure.shape == "outline")
    show(
        f"{split}: gates with one output and a possible number of inputs", 100 * np.mean(pins), "%"
    )
    show(f"{split}: gates that keep their outline", 100 * np.mean(outlines), "%")
    show(f"{split}: wires with no head", 100 * np.mean(headless), "%")


def main(split: str = "val") -> None:
    charts = [read(path) for path in sorted((DATA / "flowcharts" / split).glob("*.inkml"))]
    for name, change in ((split, lambda d: d), (f"{split} drawn backwards", reversed_in_time)):
        arrows, texts = [], []
        for drawing, true_arrows, true_texts in charts:
            found = set(find_links(Diagram(change(drawing))))
            arrows += [found.issuperset(links) for links in true_arrows]
            texts += [link in found for link in true_texts]
        show(f"{name}: arrows with both ends right", 100 * np.mean(arrows), "%", least=97)
        show(f"{name}: texts with the right owner", 100 * np.mean(texts), "%")
    show("links of a page, median", np.median([milliseconds(d) for d, _, _ in charts]), "ms")
    for copies in (1, 10, 100):
        show(f"links of {copies} charts on a page", milliseconds(tiled(charts[0][0], copies)), "ms")
    layouts([drawing for drawing, _, _ in charts], split)
    circuits(split)


if __name__ == "__main__":
    main(*sys.argv[1:])
