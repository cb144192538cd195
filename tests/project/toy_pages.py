"""Small pages, stand-ins for their proposers, and edits of them that Hypothesis chooses."""

from contextlib import suppress

import numpy as np
from hypothesis import strategies as st

from inkapp import InkappError
from inkapp.geometry import Bounds, Box
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.edits import hint_edits, object_edits, review, stroke_edits, symbol_edits
from inkapp.project.items import Kind
from inkapp.project.objects import InkObject, Origin, PictureObject, State
from inkapp.project.page import PREDICT
from inkapp.project.picture_page import SEGMENT, Hint

A, B, C, D = (Piece(stroke, 0, 10) for stroke in range(4))
SIDE = 100
FRAME = Bounds(0, 0, SIDE, SIDE)

_GUESS = {"state": State.SUGGESTED, "origin": Origin.MODEL, "confidence": 0.75}


def box(x, y, side=20):
    return Box(np.array([[x, y], [x + side, y + side]], float))


def square(x, y, side=20):
    return box(x, y, side).mask(FRAME)


def guessed_symbol(class_name, *pieces, proposer=PREDICT, **fields):
    return InkObject(class_name, pieces, proposer=proposer, **_GUESS | fields)


def guessed_object(class_name, shape, proposer=PREDICT, **fields):
    return PictureObject(class_name, shape, proposer=proposer, **_GUESS | fields)


def blank_page(project, kind):
    if kind is Kind.INK:
        return project.page(project.add_page().id)
    project.add_files(["a.png"], {"a.png": 1})
    item = project.sources.first_item("a.png")
    project.imports.picture(item, SIDE, SIDE, "fingerprint")
    return project.picture_page(item)


def answered(project, page):
    """Propose a line for each loose piece of ink, or a mask for each hint, if any is needed."""
    if not page.needs_suggestion:
        return page
    if page.kind is Kind.INK:
        answer = [guessed_symbol("line", each) for each in page.loose_ink]
    else:
        answer = [
            guessed_object(h.class_name, h.shape.mask(page.frame), SEGMENT) for h in page.hints
        ]
    return project.store_answer(page, answer)


def names(objects):
    return [each.class_name for each in objects]


def inks(symbols):
    return {(each.class_name, each.pieces) for each in symbols}


def work_on(page):
    """What the user has made of a page, as values that compare equal across connections."""

    def pixels(each):
        return each.class_name, each.shape.mask(FRAME).over(FRAME).tobytes()

    objects = (*page.objects, *page.rejected)
    if page.kind is Kind.IMAGE:
        return {o.id: (o.state, pixels(o)) for o in objects}, list(map(pixels, page.hints))
    ink = [stroke.points.tolist() for stroke in page.strokes]
    return ink, set(objects), page.corrections


def random_ink(data, page):
    """Choose whole symbols, or any parts of strokes."""
    if page.shown and data.draw(st.booleans()):
        places = data.draw(st.lists(st.integers(0, len(page.shown) - 1), min_size=1, max_size=2))
        return [piece for place in places for piece in page.shown[place].pieces]
    pieces = []
    for stroke in data.draw(
        st.lists(st.integers(0, len(page.strokes) - 1), min_size=1, max_size=3)
    ):
        start = data.draw(st.integers(0, len(page.strokes[stroke].points) - 1))
        stop = data.draw(st.integers(start + 1, len(page.strokes[stroke].points)))
        pieces.append(Piece(stroke, start, stop))
    return pieces


def random_edit(data, page):
    kind = data.draw(st.sampled_from(range(9))) if page.strokes else 0
    if kind == 0:
        points = np.c_[np.arange(6.0), np.full(6, page.revision)]
        return stroke_edits.add_stroke(page, Stroke(points))
    pieces = random_ink(data, page)
    edits = [
        lambda: stroke_edits.erase(page, pieces),
        lambda: stroke_edits.move(page, pieces, 1, 2),
        lambda: symbol_edits.set_class(page, pieces, data.draw(st.sampled_from("ab"))),
        lambda: symbol_edits.group(page, pieces),
        lambda: symbol_edits.ungroup(page, pieces),
        lambda: symbol_edits.cut(page, pieces[0].stroke, pieces[0].start),
        lambda: symbol_edits.confirm(page, pieces),
        lambda: symbol_edits.reject(page, pieces),
    ]
    with suppress(InkappError):
        return edits[kind - 1]()
    return page


def random_picture_edit(data, page):
    shape = box(*data.draw(st.tuples(st.integers(0, 40), st.integers(0, 40))))
    name, ids = data.draw(st.sampled_from("ab")), []
    if page.shown:
        places = data.draw(st.sets(st.integers(0, len(page.shown) - 1), min_size=1))
        ids = [page.shown[place].id for place in sorted(places)]
    edits = [
        lambda: object_edits.add(page, PictureObject(name, shape)),
        lambda: object_edits.paint(page, ids[:1], name, shape.mask(FRAME)),
        lambda: object_edits.rub_out(page, ids, shape.mask(FRAME)),
        lambda: object_edits.move(page, ids, 1, 2),
        lambda: object_edits.set_class(page, ids, name),
        lambda: object_edits.group(page, ids),
        lambda: object_edits.ungroup(page, ids),
        lambda: review.suggest(page, [guessed_object(name, shape.mask(FRAME), "stub")]),
        lambda: review.confirm(page, ids),
        lambda: review.reject(page, ids),
        lambda: hint_edits.add(page, Hint(name, shape)),
        lambda: hint_edits.discard(page),
    ]
    with suppress(InkappError):
        return edits[data.draw(st.sampled_from(range(len(edits)))) if ids else 0]()
    return page
