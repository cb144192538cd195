"""Masks stored as changes to earlier ones, so that a brush stroke costs what it painted.

A patch holds the pixels that differ from its base, which may be a patch too. A mask is stored whole
again once the patches outweigh their first base, which bounds both the size and the time to read.
"""

import json
import sqlite3

import numpy as np

from inkapp.geometry import Bounds, Mask
from inkapp.project.store.database import insert_row

_PATCHES_PER_WHOLE = 4
"""The bytes that patches may take, for each byte of the whole mask that they start from."""

_LEAST_ROOM, _LEAST_COST = 16_384, 256

_ROOM = """SELECT coalesce((SELECT room FROM patches WHERE blob = id), max(?, ? * length(data)))
           FROM blobs WHERE id = ?"""
_LAYERS = """WITH RECURSIVE chain AS (
                 SELECT * FROM patches WHERE blob = ?
                 UNION SELECT patches.* FROM patches JOIN chain ON patches.blob = chain.base)
             SELECT bounds, data FROM chain JOIN blobs ON id = blob
             UNION ALL SELECT base_bounds, data FROM chain JOIN blobs ON id = base
             WHERE NOT EXISTS (SELECT 1 FROM patches WHERE blob = chain.base)"""


def write_patch(db: sqlite3.Connection, mask: Mask, base: Mask, base_blob: int) -> int | None:
    """Store a mask as a change to a stored one. Return its blob, or None if it should be whole."""
    (room,) = db.execute(_ROOM, (_LEAST_ROOM, _PATCHES_PER_WHOLE, base_blob)).fetchone()
    if room <= 0 or (mask.bounds & base.bounds).is_empty:
        return None
    if mask.bounds == base.bounds:
        differing = mask.pixels ^ base.pixels
    else:
        differing = base.over(mask.bounds | base.bounds)
        differing[mask.bounds.within(mask.bounds | base.bounds)] ^= mask.pixels
    change = Mask.of(differing, *(mask.bounds | base.bounds)[:2])
    data = change.encode()[1]
    blob = insert_row(db, "blobs", {"data": data})
    places = {"bounds": json.dumps(change.bounds), "base_bounds": json.dumps(base.bounds)}
    room -= max(len(data), _LEAST_COST)
    insert_row(db, "patches", {"blob": blob, "base": base_blob, "room": room, **places})
    return blob


def read_patched(db: sqlite3.Connection, blob: int, geometry: str) -> Mask | None:
    """Return the mask that a blob stands for, or None if the blob is no patch."""
    layers = db.execute(_LAYERS, (blob,)).fetchall()
    if not layers:
        return None
    bounds = Bounds(*json.loads(geometry)["bounds"])
    pixels = np.zeros(bounds.shape, bool)
    for place, data in layers:
        layer = Mask.decode({"bounds": json.loads(place)}, data)
        if not (common := layer.bounds & bounds).is_empty:
            pixels[common.within(bounds)] ^= layer.pixels[common.within(layer.bounds)]
    return Mask(bounds, pixels)
