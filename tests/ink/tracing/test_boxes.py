from dataclasses import replace

import numpy as np
import pytest

from inkapp.ink.diagram.parts import Diagram, Role
from inkapp.ink.strokes import PAPER, Drawing, Stroke
from inkapp.ink.tracing.boxes import BoxedSymbol, labelled_by_boxes
from inkapp.ink.tracing.measures import match_sketch


def line(*corners):
    corners = np.array(corners, float)
    return Stroke(np.linspace(corners[:-1], corners[1:], 12, axis=1).reshape(-1, 2))


INK = {
    "box": [line((100, 100), (200, 100), (200, 160)), line((100, 100), (100, 160), (200, 160))],
    "text": [line((120, 140), (126, 120), (132, 140)), line((140, 120), (140, 140), (150, 140))],
    "arrow": [
        *(line((x, 130), (x + 12, 130)) for x in range(204, 300, 21)),
        line((290, 122), (300, 130), (290, 138)),
    ],
    "gate": [line((302, 130), (332, 100), (362, 130), (332, 160), (302, 130))],
    "pool": [line((20, 20), (500, 24)), line((20, 20), (20, 300), (500, 300), (500, 24))],
    PAPER: [line((60, 230), (440, 230))],
}
STROKES = [stroke for strokes in INK.values() for stroke in strokes]
ROUTE = np.array([[200, 130], [302, 130.0]])
TRUTH = [
    BoxedSymbol("box", Role.NODE, np.array([100, 100, 200, 160.0])),
    BoxedSymbol("text", Role.TEXT, np.array([116, 116, 154, 144.0])),
    BoxedSymbol("arrow", Role.CONNECTOR, np.array([200, 120, 302, 140.0]), source=0, target=3),
    BoxedSymbol("gate", Role.NODE, np.array([302, 100, 362, 160.0])),
    BoxedSymbol("pool", Role.CONTAINER, np.array([20, 20, 500, 300.0])),
]


def by_class(drawing):
    return {s.class_name: [drawing.strokes[p.stroke] for p in s.pieces] for s in drawing.symbols}


@pytest.mark.parametrize("waypoints", [ROUTE, ROUTE[:0]])
def test_each_stroke_goes_to_the_box_that_explains_it(waypoints):
    truth = [*TRUTH[:2], replace(TRUTH[2], waypoints=waypoints), *TRUTH[3:]]
    assert by_class(labelled_by_boxes(STROKES, truth)) == INK


def test_ink_outside_the_boxes_of_a_partial_picture_is_unknown():
    assert PAPER not in by_class(labelled_by_boxes(STROKES, TRUTH, is_complete=False))


def test_symbols_match_by_class_and_box_and_links_by_direction():
    drawing = labelled_by_boxes(STROKES, TRUTH, is_complete=False)
    assert match_sketch(TRUTH, Diagram(drawing), 520) == ({n: n for n in range(5)}, [True])

    turned = [*TRUTH[:2], replace(TRUTH[2], source=3, target=0), *TRUTH[3:]]
    assert match_sketch(turned, Diagram(drawing), 520).linked == [False]

    renamed = (replace(drawing.symbols[0], class_name="gate"), *drawing.symbols[1:])
    matches = match_sketch(TRUTH, Diagram(replace(drawing, symbols=renamed)), 520)
    assert (0 in matches.pairs, matches.linked) == (False, [False])
    assert match_sketch(TRUTH, Diagram(Drawing(())), 520) == ({}, [False])
