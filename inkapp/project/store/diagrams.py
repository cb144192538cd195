"""Links, curves and segments as rows and columns."""

import json
import sqlite3
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse
from typing import Any

import numpy as np

from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Form, LinkKind, Segment
from inkapp.project.ink_page import FixedLink, InkPage
from inkapp.project.objects import InkObject, State
from inkapp.project.store.database import Row
from inkapp.project.store.history import Recorder
from inkapp.project.store.objects import ObjectRow
from inkapp.project.store.strokes import StrokeIds


def read_links(db: sqlite3.Connection, item: int) -> tuple[FixedLink, ...]:
    return tuple(link for link, _ in _stored_links(db, item))


def write_links(recorder: Recorder, page: InkPage, rows: Mapping[int, ObjectRow]) -> None:
    """Store the links whose symbols still show. `rows` are those of the objects, by id."""

    def shows(symbol: int) -> bool:
        return symbol in rows and rows[symbol].state != State.REJECTED

    wanted = [
        link for link in page.links if shows(link.symbol) and (not link.other or shows(link.other))
    ]
    stored, kept = _stored_links(recorder.db, page.item), set(wanted)
    for link, row_id in stored:
        if link not in kept:
            recorder.delete("links", row_id)
    known = {link for link, _ in stored}
    for symbol, kind, other in filterfalse(known.__contains__, wanted):
        ends = {"object": rows[symbol].id, "other": other and rows[other].id}
        recorder.insert("links", {"item": page.item, "kind": kind, **ends})


@lru_cache(maxsize=4096)
def read_curves(text: str) -> tuple[Curve, ...]:
    """Unchanged curves are the same objects in each snapshot, so they need no repainting."""
    return tuple(_curve(*each) for each in json.loads(text))


def read_segments(text: str, ids: StrokeIds) -> tuple[Segment, ...]:
    return tuple(
        Segment(
            ids.pieces(each["ink"])[0],
            {Form(form): share for form, share in each["shares"].items()},
            {Form(form): _curve(*curve) for form, curve in each["curves"].items()},
            Form(each["form"]),
        )
        for each in json.loads(text)
    )


def curve_columns(symbol: InkObject, ids: StrokeIds) -> Row:
    if not symbol.curves:
        return {"curves": "[]", "segments": "[]"}
    segments: list[Row] = [
        {
            "ink": ids.geometry((each.piece,)),
            "form": each.form,
            "shares": dict(each.shares),
            "curves": {form: _plain(curve) for form, curve in each.curves.items()},
        }
        for each in symbol.segments
    ]
    curves = list(map(_plain, symbol.curves))
    return {"curves": json.dumps(curves), "segments": json.dumps(segments)}


def _stored_links(db: sqlite3.Connection, item: int) -> list[tuple[FixedLink, int]]:
    query = """SELECT coalesce(a.uid, object), kind, coalesce(b.uid, other), links.id FROM links
               LEFT JOIN objects a ON a.id = object LEFT JOIN objects b ON b.id = other
               WHERE links.item = ? ORDER BY links.id"""
    rows = db.execute(query, (item,))
    return [(FixedLink(symbol, LinkKind(kind), other), key) for symbol, kind, other, key in rows]


def _curve(kind: str, points: list[list[float]]) -> Curve:
    return Curve(CurveKind(kind), np.array(points, float))


def _plain(curve: Curve) -> list[Any]:
    return [curve.kind, curve.points.tolist()]
