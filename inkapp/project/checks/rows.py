"""Findings as rows.

A row never says whether it is settled. That follows from its item's page, so any edit that puts the
labels right settles it, and undo brings it back.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from inkapp.project.checks.findings import Fault, Finding, suggested
from inkapp.project.classes import ClassTable
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject, Object, PictureObject, by_id
from inkapp.project.page import Page
from inkapp.project.store.database import Row
from inkapp.project.store.shapes import decode_shape, encode_shape


def row_of(page: Page[Any], finding: Finding) -> Row:
    opinion = [
        {
            "id": each.id,
            "class": each.class_name,
            "confidence": each.confidence,
            "geometry": _geometry(page, each),
        }
        for each in finding.opinion
    ]
    return {
        "item": page.item,
        "fault": finding.fault,
        "confidence": finding.confidence,
        "labels": json.dumps([each.id for each in finding.labels]),
        "digest": digest(page, finding.fault, finding.labels),
        "opinion": json.dumps(opinion),
    }


def finding_in(page: Page[Any], row: Row, table: ClassTable) -> Finding | None:
    """Return a row's finding, unless what it speaks of has changed."""
    known, fault = by_id(page.confirmed), Fault(row["fault"])
    labels = tuple(known[key] for key in json.loads(row["labels"]) if key in known)
    if digest(page, fault, labels) != row["digest"]:
        return None
    entries = json.loads(row["opinion"])
    opinion = tuple(filter(None, (_object(page, entry, table) for entry in entries)))
    finding = Finding(fault, row["confidence"], labels, opinion)
    return finding if len(opinion) == len(entries) and finding.has_room_on(page) else None


def digest(page: Page[Any], fault: Fault, labels: Sequence[Object]) -> str:
    """Stand for a fault of some labels as they are, under any names of their classes."""
    class_ids = {each.name: each.id for each in page.classes}
    facts = sorted((each.id, class_ids[each.class_name], _geometry(page, each)) for each in labels)
    return sha256(json.dumps([fault, facts]).encode()).hexdigest()[:16]


def _geometry(page: Page[Any], each: Any) -> list[Any]:
    if isinstance(page, InkPage):
        return page.stored.strokes.geometry(each.pieces)
    kind, geometry, data = encode_shape(each.shape)
    return [kind, geometry, b64encode(data).decode()]


def _object(page: Page[Any], entry: Row, table: ClassTable) -> Object | None:
    """Return None if some of its ink is gone."""
    name, stored = table.name_now(entry["class"]), entry["geometry"]
    fields = {"id": entry["id"], "confidence": entry["confidence"]}
    if isinstance(page, InkPage):
        pieces = page.stored.strokes.pieces(stored)
        return suggested(InkObject(name, pieces, **fields)) if len(pieces) == len(stored) else None
    kind, geometry, data = stored
    return suggested(PictureObject(name, decode_shape(kind, geometry, b64decode(data)), **fields))
