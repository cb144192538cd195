"""Links, curves and segments as rows and columns."""

import json
import sqlite3
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Form, LinkKind, Segment
from inkapp.project.page import FixedLink, InkObject, InkPage
from inkapp.project.store.database import Row
from inkapp.project.store.history import Recorder
from inkapp.project.store.strokes import StrokeIds


def read_links(db: sqlite3.Connection, item: int) -> tuple[FixedLink, ...]:
    return tuple(_stored_links(db, item))


def write_links(recorder: Recorder, page: InkPage, row_ids: Mapping[int, int]) -> None:
    """Store the links whose symbols remain. `row_ids` gives the row of each symbol's id."""
    stored = _stored_links(recorder.db, page.item)
    for symbol, kind, other in page.links:
        if symbol in row_ids and (other is None or other in row_ids):
            link = FixedLink(row_ids[symbol], kind, other and row_ids[other])
            if stored.pop(link, None) is None:
                row = {"item": page.item, "kind": kind, "object": link.symbol, "other": link.other}
                recorder.insert("links", row)
    for row_id in stored.values():
        recorder.delete("links", row_id)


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


def _stored_links(db: sqlite3.Connection, item: int) -> dict[FixedLink, int]:
    rows = db.execute("SELECT * FROM links WHERE item = ? ORDER BY id", (item,))
    return {
        FixedLink(row["object"], LinkKind(row["kind"]), row["other"]): row["id"] for row in rows
    }


def _curve(kind: str, points: list[list[float]]) -> Curve:
    return Curve(CurveKind(kind), np.array(points, float))


def _plain(curve: Curve) -> list[Any]:
    return [curve.kind, curve.points.tolist()]
