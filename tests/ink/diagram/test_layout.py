from dataclasses import replace

import cv2
import numpy as np
import pytest
from toy_diagrams import OUTLINES, Sketch, chart

import inkapp
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.arranging import lay_out, segments_of
from inkapp.ink.diagram.graph import diagram_graph
from inkapp.ink.diagram.links import find_structure
from inkapp.ink.diagram.parts import Diagram, Form, Link, LinkKind, joined
from inkapp.ink.diagram.perspective import projected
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
    sketch.symbol("line", [(300, 0), (700, 0)], [(500, 0), (500, 120)])
    stroke, _, stop = sketch.stroke([(300, 300), (400, 300)])
    sketch.symbols.append(Symbol("text", (Piece(stroke, 8, stop - 8),)))
    layout = lay_out(sketch.diagram())
    assert [len(each.branches) for each in layout.connectors] == [0, 0, 0, 1]
    assert len(layout.ink) == 2


def tidied(diagram, overrule=None):
    """`overrule` is a symbol, the index of its segment and a form."""
    segments = dict(enumerate(map(list, segments_of(diagram, range(6)))))
    if overrule:
        symbol, index, form = overrule
        segments[symbol][index] = replace(segments[symbol][index], form=form)
    curves = {symbol: joined(each) for symbol, each in segments.items()}
    return replace(diagram, curves=curves, segments=segments)


def test_tidying_changes_nothing_even_once_a_file_has_dropped_the_segments():
    diagram = chart().diagram()
    for other in (tidied(diagram), replace(tidied(diagram), segments={})):
        for plain, part in zip(lay_out(diagram).parts(), lay_out(other).parts(), strict=True):
            assert np.array_equal(plain.lines(), part.lines())


def test_a_form_that_the_user_chose_is_drawn():
    diagram = chart().diagram()
    route = lay_out(tidied(diagram, (5, 1, Form.SLANTED))).connectors[2].route
    assert abs(route[1, 0] - route[2, 0]) > 1
    assert lay_out(tidied(diagram, (0, 0, Form.CURVED))).nodes[0].figure.shape == "outline"


def ring(radius, start=0, stop=2, squash=1, at=(0, 0)):
    turn = np.pi * np.linspace(start, stop, 40)
    return radius * np.column_stack([np.cos(turn), squash * np.sin(turn)]) + at


WAVY = [(x, 34 - 8 * np.sin(np.pi * x / 60)) for x in range(60, -61, -5)]
FIGURES = {
    ("double circle", 0): [ring(50), ring(38, at=(2, 0))],
    ("ellipse", 0): [ring(50, stop=2.6)],
    ("diamond", 2): [OUTLINES["diamond"], [(-15, -10), (15, 10)], [(15, -10), (-15, 10)]],
    ("cylinder", 0): [
        ring(40, squash=0.3, at=(0, -40)),
        [(40, -40), *ring(40, 0, 1, 0.3, (0, 40)), (-40, -40)],
    ],
    ("document", 0): [[(-60, -40), (60, -40), *WAVY, (-60, -40)]],
    ("sheet", 0): [
        [(-40, -50), (15, -50), (40, -25), (40, 50), (-40, 50), (-40, -50)],
        [(15, -50), (15, -25), (40, -25)],
    ],
    ("outline", 1): [[(-40, 40), (-40, -40), *ring(40, -0.5, 0.5), (-40, 40)]],
}


@pytest.mark.parametrize(("shape", "marks"), FIGURES)
def test_shapes_with_lines_inside(shape, marks):
    sketch = Sketch()
    sketch.symbol("thing", *FIGURES[shape, marks])
    figure = lay_out(sketch.diagram()).nodes[0].figure
    assert (figure.shape, len(figure.strokes)) == (shape, marks)


@pytest.mark.parametrize("shape", ["rectangle", "rounded", "diamond", "ellipse", "parallelogram"])
def test_a_traced_shape_is_many_strokes_in_no_order(shape):
    sketch = Sketch()
    points = sketch.strokes[sketch.stroke(OUTLINES[shape]).stroke].points
    bits = np.array_split(points, 9)
    sketch.symbol("thing", *(bits[4 * n % 9][:: (-1) ** n] for n in range(9)))
    assert lay_out(sketch.diagram()).nodes[0].figure.shape == shape


@pytest.mark.parametrize("size", [8, 16])
def test_a_closed_head_is_a_head_however_it_was_traced(size):
    sketch = Sketch()
    sketch.node(0, 0)
    sketch.node(300, 0)
    neck = 237 - size
    head = [(neck, 0), (neck, -size / 2), (237, 0), (neck, size / 2), (neck, 0)]
    sketch.symbol("arrow", head, [(neck, 0), (150, 1)], [(62, 0), (150, 1)])
    (arrow,) = lay_out(sketch.diagram()).connectors
    assert (arrow.target, arrow.heads, len(arrow.route)) == (1, (False, True), 2)


def test_a_boxy_gate_keeps_its_outline():
    sketch = Sketch()
    sketch.node(0, 0, name="AND gate")
    assert lay_out(sketch.diagram()).nodes[0].figure.shape == "outline"


def test_dashes_make_a_dashed_connector():
    sketch = chart()
    sketch.node(-350, 0)
    sketch.symbol("line", *([(x, 0), (x + 14, 0)] for x in range(-286, -70, 26)))
    connectors = lay_out(sketch.diagram()).connectors
    assert [each.is_dashed for each in connectors] == [False, False, False, True]
    assert (len(connectors[3].route), connectors[3].heads) == (2, (False, False))


def test_words_fit_their_node_and_keep_off_their_connector():
    words = "compute the discriminant of the equation and keep it for later"
    layout = lay_out(chart().diagram(transcriptions={6: words, 7: "a rather long answer"}))
    node, arrow = layout.nodes[0], layout.connectors[0]
    assert " ".join(node.label.block.rows) == words
    assert (node.label.size < node.figure.size).all()
    assert 0 < arrow.label.centre[0] - arrow.label.size[0] / 2 - arrow.route[0, 0] < 10


def test_a_long_label_of_a_connector_keeps_off_the_nodes():
    sketch = Sketch()
    sketch.node(0, 0), sketch.node(220, 0)
    sketch.arrow((62, 0), (158, 0))
    text = sketch.text(110, -14)
    layout = lay_out(sketch.diagram(transcriptions={text: "if the account is in credit"}))
    label = layout.connectors[0].label
    assert label.text
    assert label.centre[1] + label.size[1] / 2 <= layout.nodes[0].figure.corner[1]


def test_a_loop_is_round_and_on_its_own_side():
    sketch = Sketch()
    sketch.symbol("state", ring(45))
    sketch.arrow(*ring(24, 0.75, 2.25, at=(0, -62)))
    layout = lay_out(sketch.diagram())
    (loop,) = layout.connectors
    assert (loop.source, loop.target, len(loop.route) > 10) == (0, 0, True)
    assert loop.route[:, 1].min() < layout.nodes[0].figure.corner[1] - 30
    tail, tip = find_structure(sketch.diagram()).shafts[1].ends[:, 0]
    assert (loop.route[0, 0] < loop.route[-1, 0]) == (tail < tip)
    assert_attached(layout)


def test_a_photograph_at_an_angle_is_seen_square_on():
    sketch = Sketch()
    for column, row in np.ndindex(4, 3):
        sketch.node(300 * column, 200 * row)
    view = np.array([[1, -0.1, 0], [0.12, 1, 0], [1e-4, 2e-4, 1]])
    sketch.strokes = [Stroke(projected(stroke.points, view)) for stroke in sketch.strokes]
    layout = lay_out(sketch.diagram())
    centres = np.array([layout.nodes[n].figure.centre for n in range(12)])
    assert [len(set(axis.round(3))) for axis in centres.T] == [4, 3]
    back = projected(centres[-1:], layout.to_drawing)
    assert back == pytest.approx(projected(np.array([[900, 400]]), view), abs=5)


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
