import cv2
import numpy as np
import pytest
from toy_diagrams import OUTLINES, Sketch, chart

import inkapp
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.graph import diagram_graph
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind
from inkapp.ink.strokes import Piece, Stroke, Symbol


def assert_attached(layout):
    for each in layout.connectors:
        for node, point in ((each.source, each.route[0]), (each.target, each.route[-1])):
            if node is not None:
                border = (layout.nodes[node].figure.border() - point).astype(np.float32)
                assert abs(cv2.pointPolygonTest(border, (0, 0), measureDist=True)) < 0.1


def test_shapes_come_from_the_ink_even_within_one_class():
    sketch = Sketch()
    for index, shape in enumerate(OUTLINES):
        sketch.node(200 * index, 0, shape)
    nodes = lay_out(sketch.diagram()).nodes
    assert [nodes[index].figure.shape for index in range(len(nodes))] == list(OUTLINES)


def test_nodes_line_up_and_routes_are_square_and_attached():
    layout = lay_out(chart().diagram())
    assert np.ptp([node.figure.centre[0] for node in layout.nodes.values()]) < 1e-6
    assert [len(each.route) for each in layout.connectors] == [2, 2, 4]
    for each in layout.connectors:
        assert np.abs(np.diff(each.route, axis=0)).min(axis=1).max() < 1e-6
    assert_attached(layout)


def test_size_does_not_depend_on_units():
    sketch = chart()
    sketch.strokes = [Stroke(stroke.points * 1e-5 - 7) for stroke in sketch.strokes]
    assert lay_out(sketch.diagram()).size == pytest.approx(lay_out(chart().diagram()).size, abs=1)


def test_a_fixed_link_is_attached_however_far_its_node():
    layout = lay_out(chart().diagram(links=(Link(5, LinkKind.TARGET, 1),)))
    assert layout.connectors[2].target == 1
    assert_attached(layout)


def test_opposite_arrows_stay_apart_and_slanted_ones_slanted():
    sketch = Sketch()
    for x, y in ((0, 0), (0, 200), (300, 200)):
        sketch.node(x, y)
    sketch.arrow((-20, 32), (-20, 168))
    sketch.arrow((20, 168), (20, 32))
    sketch.arrow((62, 20), (260, 168))
    down, up, slanted = (each.route for each in lay_out(sketch.diagram()).connectors)
    assert up[0, 0] - down[0, 0] > 30
    assert len(slanted) == 2
    assert (slanted[1] - slanted[0] > 100).all()


def test_the_users_curves_are_what_is_drawn():
    circle = Curve(CurveKind.CIRCLE, np.array([[0.0, 0], [30, 0]]))
    bend = Curve(CurveKind.BEND, np.array([[60.0, 0], [400, 150], [48, 300]]))
    layout = lay_out(chart().diagram(curves={0: (circle,), 5: (bend,)}))
    figure = layout.nodes[0].figure
    assert np.ptp(np.hypot(*(figure.lines()[0] - figure.centre).T)) < 1e-6
    route = layout.connectors[2].route
    assert len(route) > 10
    assert route[0, 1] > route[-1, 1]
    assert_attached(layout)


def test_forks_and_ink_in_no_symbol_are_kept():
    sketch = chart()
    sketch.symbol("wire", [(300, 0), (700, 0)], [(500, 0), (500, 120)])
    stroke, _, stop = sketch.stroke([(300, 300), (400, 300)])
    sketch.symbols.append(Symbol("text", (Piece(stroke, 8, stop - 8),)))
    layout = lay_out(sketch.diagram())
    assert [len(each.branches) for each in layout.connectors] == [0, 0, 0, 1]
    assert len(layout.ink) == 2


def test_graph():
    sketch = chart()
    loose = sketch.arrow((-62, 0), (-300, 0))
    graph = diagram_graph(sketch.diagram(transcriptions={6: "Start", 7: "yes", 2: "own"}))
    assert set(graph.edges) == {(0, 1, 3), (1, 2, 4), (2, 0, 5), (0, f"{loose}-target", loose)}
    assert [graph.nodes[node]["text"] for node in range(3)] == ["Start", "", "own"]
    assert graph.nodes[1].items() >= {"class": "decision", "shape": "diamond"}.items()
    assert graph.edges[0, 1, 3].items() >= {"class": "arrow", "text": "yes", "heads": 1}.items()


def test_real_flowcharts_are_attached(shared):
    for path in sorted((shared / "flowcharts" / "train").glob("*.inkml"))[::20]:
        assert_attached(lay_out(Diagram(inkapp.read_ink(path))))
