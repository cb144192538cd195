import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist
from toy_diagrams import Sketch, chart

from inkapp.ink.diagram.links import find_links, find_structure
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind, Role, default_role
from inkapp.ink.diagram.shafts import SpanningTree
from inkapp.ink.strokes import Drawing, Stroke

SOURCE, TARGET, DESCRIBES = LinkKind


def others(diagram, symbol):
    return [link.other for link in find_links(diagram) if link.symbol == symbol]


def test_roles_follow_names_unless_the_user_gave_one():
    names = ["ARROW", "dashed_line", "Wires", "Label", "connection", "text box", "7", ""]
    assert [*map(default_role, names)] == [*[Role.CONNECTOR] * 3, Role.TEXT, *[Role.NODE] * 4]
    diagram = chart().diagram(roles={"text": Role.NODE})
    assert [diagram.role_of(symbol) for symbol in (3, 6)] == [Role.CONNECTOR, Role.NODE]


def test_parts_are_light_to_import():
    check = "import sys, inkapp.ink.diagram.parts; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"numba", "scipy", "networkx"} & set(loaded)


@given(st.integers(-6, 6), st.floats(0, 6.3), st.booleans())
def test_links_ignore_units_rotation_and_pen_direction(power, angle, backwards):
    sketch = chart()
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    sketch.strokes = [
        Stroke((stroke.points[:: -1 if backwards else 1] @ turn + 1000) * 10.0**power)
        for stroke in sketch.strokes
    ]
    found = [others(sketch.diagram(), symbol) for symbol in range(8)]
    assert found == [[], [], [], [0, 1], [1, 2], [2, 0], [0], [3]]


def test_ends_are_the_tail_and_the_tip():
    assert find_structure(chart().diagram()).shafts[5].ends == pytest.approx(
        np.array([[48, 300], [64, 0]]), abs=5
    )


def test_a_straight_stub_is_loose_and_no_loop():
    sketch = Sketch()
    node = sketch.node(0, 0)
    leaving, arriving = sketch.arrow((0, 32), (0, 85)), sketch.arrow((115, 0), (62, 0))
    found = [others(sketch.diagram(), symbol) for symbol in (leaving, arriving)]
    assert found == [[node, None], [None, node]]


def test_loops_lines_and_loose_ends():
    sketch = Sketch()
    a, b = sketch.node(0, 0), sketch.node(300, 0)
    loop = sketch.arrow((-20, -32), (-22, -75), (22, -75), (20, -32))
    line = sketch.symbol("line", [(238, 10), (62, 10)])
    both = sketch.arrow((62, -15), (238, -15), both=True)
    loose = sketch.arrow((0, 32), (0, 300))
    free = sketch.text(900, 900)
    diagram = sketch.diagram()
    found = [others(diagram, symbol) for symbol in (loop, line, loose, free)]
    assert found == [[a, a], [b, a], [a, None], [None]]
    shafts = find_structure(diagram).shafts
    assert [sum(shafts[symbol].heads) for symbol in (line, loop, both)] == [0, 1, 2]


def test_an_arrow_into_another_shares_its_target_even_a_fixed_one():
    sketch = chart()
    side = sketch.node(-250, 60)
    joining = sketch.arrow((-188, 60), (2, 60))
    assert others(sketch.diagram(), joining) == [side, 1]
    assert others(sketch.diagram(links=(Link(3, TARGET, 2),)), joining) == [side, 2]


def test_text_belongs_to_the_smallest_node_around_it():
    sketch = chart()
    frame = sketch.node(0, 150, zoom=9)
    heading = sketch.text(-300, -50)
    assert [others(sketch.diagram(), text) for text in (6, heading)] == [[0], [frame]]


def test_containers_hold_nodes_and_take_ends_and_headings():
    sketch = chart()
    pool, lane = (sketch.node(0, 150, name=n, zoom=z) for n, z in (("Pool", 9), ("lane", 7)))
    outside = sketch.node(0, 700)
    message = sketch.arrow((0, 668), (0, 424))
    headings = sketch.text(-510, 150), sketch.text(-390, 150)
    diagram = sketch.diagram()
    found = [others(diagram, symbol) for symbol in (3, 6, 7, message, *headings)]
    assert found == [[0, 1], [0], [3], [outside, pool], [pool], [lane]]
    structure = find_structure(diagram)
    assert structure.parents == {0: lane, 1: lane, 2: lane, lane: pool}
    assert structure.unit == pytest.approx(135, abs=3)
    assert others(replace(diagram, links=(Link(3, TARGET, lane),)), 3) == [0, lane]


def test_any_text_in_an_empty_pool_names_it():
    sketch = chart()
    pool, name = sketch.node(900, 0, name="pool", zoom=6), sketch.text(900, 0)
    assert others(sketch.diagram(), name) == [pool]


@pytest.mark.parametrize(
    ("fixed", "expected", "is_turned"),
    [
        ([(SOURCE, 1)], [1, 0], True),
        ([(TARGET, 0)], [1, 0], True),
        ([(TARGET, 2)], [0, 2], False),
        ([(SOURCE, None)], [None, 1], False),
        ([(SOURCE, 0), (TARGET, 0)], [0, 0], False),
    ],
)
def test_the_rest_is_solved_around_fixed_links(fixed, expected, is_turned):
    diagram = chart().diagram(links=tuple(Link(3, *each) for each in fixed))
    assert others(diagram, 3) == expected
    source, target = find_structure(diagram).shafts[3].ends
    assert (source[1] > target[1]) == is_turned


def test_a_fixed_link_lapses_when_roles_no_longer_allow_it():
    diagram = chart().diagram(links=(Link(7, DESCRIBES, 2),))
    assert others(diagram, 7) == [2]
    assert others(replace(diagram, roles={"text": Role.NODE}), 7) == []


def test_empty_pages_and_dots():
    assert find_links(Diagram(Drawing(()))) == ()
    sketch = Sketch()
    dot = sketch.symbol("arrow", [(5, 5)])
    assert others(sketch.diagram(), dot) == [None, None]


@given(st.integers(0, 1000), st.integers(2, 12))
def test_the_tree_agrees_with_scipy(seed, count):
    points = np.random.default_rng(seed).random((count, 2))
    tree = SpanningTree.spanning(points, np.arange(count))
    expected = shortest_path(minimum_spanning_tree(cdist(points, points)), directed=False)
    assert tree.distances([1, count - 1])[0] == pytest.approx(expected[[1, -1]].min(axis=0))
    steps = np.diff(points[tree.path(1, count - 1)], axis=0)
    assert np.hypot(*steps.T).sum() == pytest.approx(expected[1, -1])
