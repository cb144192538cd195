import networkx as nx
import numpy as np
import pytest
from toy_diagrams import Sketch

import inkapp
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.graph import diagram_graph
from inkapp.ink.diagram.links import find_links
from inkapp.ink.diagram.parts import Diagram

TRUNK, BAR = [(62, 0), (170, 3)], [(238, -100), (170, -100), (170, 100), (238, 100)]


def reached(diagram):
    """Return the pairs of nodes that are joined directly or through junctions, driver first."""
    graph = diagram_graph(diagram)
    roles = dict(graph.nodes(data="role"))
    nodes = [node for node, role in roles.items() if role == "node"]
    wiring = [node for node, role in roles.items() if role == "junction"]
    pairs = ((a, b) for a in nodes for b in nodes if a != b)
    return {(a, b) for a, b in pairs if nx.has_path(graph.subgraph([a, b, *wiring]), a, b)}


def gates():
    sketch = Sketch()
    for x, y in ((0, 0), (300, -100), (300, 100), (300, 300)):
        sketch.node(x, y)
    return sketch


@pytest.mark.parametrize("name", ["wire", "line"])
@pytest.mark.parametrize("symbols", [[[TRUNK, BAR]], [[BAR], [TRUNK[::-1]]]])
def test_a_fork_is_a_junction_however_it_is_drawn(name, symbols):
    sketch = gates()
    for lines in symbols:
        sketch.symbol(name, *lines)
    assert reached(sketch.diagram()) == {(0, 1), (0, 2)}
    layout = lay_out(sketch.diagram())
    (dot,) = (node for node in layout.nodes.values() if node.is_junction)
    for each in layout.connectors:
        assert each.route[0 if each.source == dot.key else -1] == pytest.approx(dot.figure.centre)
        assert np.abs(np.diff(each.route, axis=0)).min(axis=1).max() < 1e-6
        assert each.heads == (False, False)


def test_wires_that_cross_are_not_joined():
    sketch = gates()
    sketch.symbol("wire", [(62, 0), (150, 0), (150, 300), (238, 300)])
    sketch.symbol("wire", [(0, 100), (238, 100)])
    assert reached(sketch.diagram()) == {(0, 3)}


def test_a_wire_reaches_a_gate_through_its_bubble():
    sketch = Sketch()
    sketch.node(0, 0, "outline", "buffer")
    sketch.node(66, 0, "ellipse", "bubble", zoom=0.12)
    sketch.node(300, 0, "outline", "buffer")
    sketch.symbol("wire", [(75, 0), (238, 0)])
    assert reached(sketch.diagram()) == {(0, 2)}


def test_a_forked_arrow_keeps_both_heads():
    sketch = gates()
    heads = ([(224, y - 9), (238, y), (224, y + 9)] for y in (-100, 100))
    sketch.symbol("arrow", TRUNK, BAR, *heads)
    headed = {each.target for each in lay_out(sketch.diagram()).connectors if each.heads[1]}
    assert headed == {1, 2}


def test_a_fixed_end_moves_that_end_of_the_net():
    sketch = gates()
    sketch.symbol("wire", TRUNK, BAR)
    (link,) = (each for each in find_links(sketch.diagram()) if each.other == 2)
    assert reached(sketch.diagram(links=(link._replace(other=3),))) == {(0, 1), (0, 3)}


def test_a_real_circuit_has_just_its_own_connections(shared):
    diagram = Diagram(inkapp.read_ink(shared / "circuits" / "train" / "01_COPY1_UCR_T.inkml"))
    names = [symbol.class_name for symbol in diagram.drawing.symbols]
    found = sorted(f"{names[a]}>{names[b]}" for a, b in reached(diagram))
    assert " ".join(found) == "and>or nor>nand nor>or not>and not>nand not>nor or>not xor>and"
    assert not any(any(each.heads) for each in lay_out(diagram).connectors)
