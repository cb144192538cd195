import base64
import html
import json
import re
import zlib
from dataclasses import replace
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

import networkx as nx
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from toy_diagrams import Sketch, chart

from inkapp.formats.exchange import InkLabels
from inkapp.formats.table import Family, format_named, writable
from inkapp.formats.writer import Place
from inkapp.project.objects import Traits

AWKWARD = '=1 "a" <b>&amp;</b>\r\nend; %% `*x*` direction TB\x00\ud800 ü'
SHOWN = '=1 "a" <b>&amp;</b>\nend; %% `*x*` direction TB␀\ufffd ü'


def drawn(name, diagram):
    labels = InkLabels.imported(diagram.drawing)
    objects = tuple(
        replace(each, traits=Traits().with_attribute("text", diagram.transcriptions.get(n, "")))
        for n, each in enumerate(labels.objects)
    )
    labels = replace(labels, objects=objects, links=diagram.links, roles=diagram.roles)
    (data,) = (
        format_named(name).writer.write(labels, Place(PurePosixPath("a"), ""), ()).files.values()
    )
    return data


@pytest.fixture(scope="module")
def diagram():
    """The chart, a loose arrow 8, a free text 9, a triangle 10 and a stroke in no symbol."""
    sketch = chart()
    sketch.arrow((-62, 0), (-300, 0))
    sketch.text(600, 600)
    sketch.node(400, 150, "outline", AWKWARD)
    sketch.stroke([(500, 0), (560, 20)])
    return sketch.diagram(transcriptions={6: AWKWARD, 9: "free"})


@pytest.mark.parametrize("name", writable(Family.DIAGRAM))
def test_output_is_repeatable(name, diagram):
    assert drawn(name, diagram) == drawn(name, diagram)


@pytest.mark.parametrize("name", writable(Family.DIAGRAM))
@pytest.mark.parametrize("classes", [[], ["box"], ["arrow"], ["text"], ["box", "arrow", "text"]])
@pytest.mark.parametrize("line", [[(0, 0)], [(0, 0), (50, 0)]])
def test_pages_of_next_to_nothing(name, classes, line):
    sketch = Sketch()
    for each in classes:
        sketch.symbol(each, line)
    written = drawn(name, sketch.diagram())
    assert written
    assert not re.search(rb"\b(nan|NaN|inf|Infinity)\b", written)


def test_drawio(diagram):
    root = ElementTree.fromstring(drawn("drawio", diagram))
    assert root.tag == "mxfile"
    parts = {each.get("id"): each for each in root.find("diagram/mxGraphModel/root")}
    assert list(parts)[:2] == ["0", "1"]
    assert parts["s3"][0].attrib.items() >= {"source": "s0", "target": "s1", "edge": "1"}.items()
    assert "target" not in parts["s8"][0].attrib
    assert parts["s8"].find(".//mxPoint[@as='targetPoint']") is not None
    assert parts["s1"][0].get("style").startswith("rhombus;")
    rows = parts["s0"].get("label").split("<br>")
    assert "<" not in "".join(rows)
    assert html.unescape("\n".join(rows)) == parts["s10"].get("class") == SHOWN
    assert parts["s3-ink"].get("parent") == "s3"
    for name in ("s3-ink", "ink0"):
        packed = re.search(r"stencil\((.*?)\)", parts[name].get("style"))[1]
        stencil = unquote(zlib.decompress(base64.b64decode(packed), -15).decode())
        assert ElementTree.fromstring(stencil).find("foreground/path/line") is not None


def test_excalidraw(diagram):
    scene = json.loads(drawn("excalidraw", diagram))
    elements = {each["id"]: each for each in scene["elements"]}
    assert len(elements) == len(scene["elements"])
    bound = {
        (name, other["id"]) for name, each in elements.items() for other in each["boundElements"]
    }
    bindings = {
        (each[end]["elementId"], name)
        for name, each in elements.items()
        for end in ("startBinding", "endBinding")
        if each.get(end)
    }
    assert len(bindings) == 7
    assert bound == bindings | {("s0", "s0-text")}
    assert {elements[node]["type"] for node, _ in bound} == {"rectangle", "diamond"}
    assert elements["s0-text"].items() >= {"containerId": "s0", "originalText": SHOWN}.items()
    assert all(each["points"][0] == [0, 0] for each in elements.values() if "points" in each)
    assert [each["type"] for each in elements.values()].count("freedraw") == 2


def test_svg(diagram, qapp):
    written = drawn("svg", diagram)
    root = ElementTree.fromstring(written)
    rows = [each.text for each in root.iterfind(".//{*}g[@id='s0']/{*}text")]
    assert " ".join(rows).split() == SHOWN.split()
    renderer = QSvgRenderer(written)
    image = QImage(renderer.defaultSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer.render(painter)
    x, y = renderer.boundsOnElement("s4").center().toPoint().toTuple()
    across = [image.pixelColor(x + step, y).lightness() for step in (-1, 0, 1, 9)]
    assert min(across) < 128 < across[-1]


def test_mermaid(diagram):
    lines = [line.strip() for line in drawn("mermaid", diagram).decode().splitlines()]
    assert lines[0] == "flowchart TB"
    assert {'s1{"decision"}', 's2[/"data"/]', "s2 --> s0", "s0 --> target8"} <= set(lines)
    label = next(line for line in lines if line.startswith("s0["))[4:-2].replace("<br>", "\n")
    assert not re.search(r'["<>&%`*]|direction\s', label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == SHOWN


def test_containers_nest():
    sketch = chart()
    sketch.node(0, 150, name="pool", zoom=9)
    sketch.node(0, 150, name="lane", zoom=7)
    heading = sketch.text(-510, 150)
    diagram = sketch.diagram(transcriptions={heading: "end"})
    lines = [line.strip() for line in drawn("mermaid", diagram).decode().splitlines()]
    nesting = [line for line in lines if line.startswith(("subgraph", "end", "s1{"))]
    assert nesting == ['subgraph s8["end"]', 'subgraph s9["lane"]', 's1{"decision"}', "end", "end"]
    cells = {
        e.get("id"): e[0] for e in ElementTree.fromstring(drawn("drawio", diagram)).iter("object")
    }
    assert [cells[name].get("parent") for name in ("s0", "s9", "s8")] == ["s9", "s8", "1"]
    assert re.match("swimlane;.*horizontal=0", cells["s8"].get("style"))
    elements = {each["id"]: each for each in json.loads(drawn("excalidraw", diagram))["elements"]}
    assert elements["s8"].items() >= {"type": "frame", "name": "end"}.items()
    assert elements["s0"]["frameId"] == elements["s9"]["frameId"] == "s8"
    assert [*elements].index("s2-border") < [*elements].index("s2")
    graph = nx.read_graphml(BytesIO(drawn("graphml", diagram)))
    assert graph.nodes["9"].items() >= {"role": "container", "parent": 8}.items()


def test_graphml(diagram):
    graph = nx.read_graphml(BytesIO(drawn("graphml", diagram)), force_multigraph=True)
    assert set(graph.edges) == {("0", "1", 3), ("1", "2", 4), ("2", "0", 5), ("0", "8-target", 8)}
    assert graph.nodes["0"]["text"] == graph.nodes["10"]["class"] == SHOWN
    assert graph.nodes["9"].items() >= {"role": "text", "text": "free"}.items()
    assert graph.nodes["0"]["y"] < graph.nodes["1"]["y"]
    assert len(graph.edges["2", "0", 5]["route"].split()) == 4
