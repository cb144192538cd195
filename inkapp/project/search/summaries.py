"""The summary of an item: a `RECORD` for each object that its page shows, and each rejection.

SQLite takes seconds to hand over a million rows, and a tenth of one for their summaries. An edit
only marks its item's summary as out of date, by a trigger. Imports and edits of many items then
`catch_up`, as does the next search.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from struct import Struct
from typing import NamedTuple
from zlib import crc32

import numpy as np

from inkapp.geometry import Bounds, Mask
from inkapp.ink.strokes import Piece
from inkapp.project.attributes import as_text
from inkapp.project.items import Kind, Status
from inkapp.project.objects import TRANSCRIPTION, Origin, State
from inkapp.project.page import PREDICT
from inkapp.project.picture_page import SEGMENT
from inkapp.project.pieces import InkSet
from inkapp.project.search.found import ORIGINS, RECORD, STATES, author_code
from inkapp.project.search.sizes import Ruler
from inkapp.project.store.answers import read_entries
from inkapp.project.store.database import AMONG, Database, Row
from inkapp.project.store.shapes import geometry_text

_BATCH = 250
"""Items to a query and a transaction, which bounds the memory and the wait of an edit."""

_PACK = Struct("<qiiffIIBB?B").pack
_LARGEST = float(np.finfo(RECORD["size"]).max)
_STATE_CODES = {each.value: code for code, each in enumerate(STATES)}
_ORIGIN_CODES = {each.value: code for code, each in enumerate(ORIGINS)}

_OBJECTS = f"""SELECT item, coalesce(uid, id), state, coalesce(class, 0), origin, confidence,
                   coalesce(author, ''), hidden OR locked, attributes, shape, geometry, blob,
                   curves != '[]' AND segments = '[]', 0
               FROM objects WHERE item {AMONG} ORDER BY item, id"""
_ANSWERS = f"""SELECT item, kind, proposer, objects, data FROM answers JOIN items ON id = item
               WHERE item {AMONG} AND objects != ''
               AND CASE kind WHEN '{Kind.INK}' THEN NOT (scatter OR partial)
               ELSE proposer = coalesce(
                   (SELECT proposer FROM requests WHERE item = items.id),
                   (SELECT '{SEGMENT}' FROM corrections WHERE item = items.id),
                   iif(status = '{Status.ACCEPTED}', NULL, '{PREDICT}')) END"""
"""Those that answer their page's question, if the project's models are suggesting."""


class Needs(IntEnum):
    """The model that must be suggesting for an object to show. That changes without its item."""

    NOTHING = 0
    RECOGNISER = 1
    ANY_OF_PICTURES = 2
    DETECTOR = 3


class Summary(NamedTuple):
    """A row of `summaries`."""

    item: int
    authors: str
    texts: str | None
    objects: bytes


class _Stored(NamedTuple):
    """An object, from its row or from an answer, whose bulk data is then in `blob`."""

    item: int
    id: int
    state: str
    class_id: int
    origin: str
    confidence: float
    author: str
    is_protected: bool
    attributes: str
    shape: str
    geometry: str
    blob: int | bytes | None
    is_fitted: bool
    needs: int


def catch_up(database: Database, items: Iterable[int] | None = None) -> None:
    """Store the summaries of these items, or of all, that are out of date.

    They are worked out before taking the turn to write, which an edit may be waiting for.
    """
    with database.reading() as db:
        stale = out_of_date(db, items)
    for start in range(0, len(stale), _BATCH):
        batch, writes = stale[start : start + _BATCH], database.writes
        with database.reading() as db:
            fresh = summarise(db, batch := out_of_date(db, batch))
        with database.writing() as db:
            fresh = fresh if database.writes == writes else summarise(db, batch)
            db.executemany("REPLACE INTO summaries VALUES (?, ?, ?, ?)", fresh)
            db.execute(f"DELETE FROM unsummarised WHERE item {AMONG}", (json.dumps(batch),))


def out_of_date(db: sqlite3.Connection, items: Iterable[int] | None = None) -> list[int]:
    """List those of these items, or of all, whose summaries are."""
    among, values = ("", ()) if items is None else (f"WHERE item {AMONG}", (json.dumps([*items]),))
    row = db.execute(f"SELECT json_group_array(item) FROM unsummarised {among}", values).fetchone()
    stale: list[int] = json.loads(row[0])
    return stale


def summarise(db: sqlite3.Connection, items: Sequence[int]) -> list[Summary]:
    """Work out these items' summaries afresh. An object that keeps its geometry keeps its size."""
    return [
        each
        for start in range(0, len(items), _BATCH)
        for each in _summaries(db, items[start : start + _BATCH])
    ]


def _summaries(db: sqlite3.Connection, items: Sequence[int]) -> Iterator[Summary]:
    among, cursor = (json.dumps(items),), db.cursor()
    cursor.row_factory = None
    objects = defaultdict[int, dict[int, _Stored]](dict)
    for each in map(_Stored._make, cursor.execute(_OBJECTS, among)):
        objects[each.item][each.id] = each
    for answer in db.execute(_ANSWERS, among):
        if answer["kind"] == Kind.INK:
            _add_symbols(db, answer, objects[answer["item"]])
        else:
            _add_shapes(answer, objects[answer["item"]])
    earlier = cursor.execute(f"SELECT objects FROM summaries WHERE item {AMONG}", among)
    records = np.frombuffer(b"".join(data for (data,) in earlier), RECORD)
    keys = zip(*(records[field].tolist() for field in ("item", "id", "geometry")), strict=True)
    sizes = dict(zip(keys, records["size"].tolist(), strict=True))
    for item in items:
        yield _summary(Ruler(db, item), item, objects[item].values(), sizes)


def _summary(
    ruler: Ruler, item: int, objects: Iterable[_Stored], sizes: Mapping[tuple[int, ...], float]
) -> Summary:
    records, texts, authors = [], [], dict[str, int]()
    for each in objects:
        _, key, state, class_id, origin, sure, author, protected, attributes = each[:9]
        shape, geometry, blob, _, needs = each[9:]
        # A suggestion gets a blob when it is held, and is still the same.
        pixels = blob if isinstance(blob, int) and state != State.SUGGESTED else 0
        checksum = crc32(geometry.encode(), pixels)
        if (size := sizes.get((item, key, checksum))) is None:
            size = min(ruler.size(shape, geometry, blob), _LARGEST)
        if (signed := authors.get(author)) is None:
            signed = authors[author] = author_code(author)
        review = _STATE_CODES[state], _ORIGIN_CODES[origin], protected, needs
        records.append(_PACK(key, item, class_id, sure, size, signed, checksum, *review))
        texts.append(_transcription(attributes) if TRANSCRIPTION in attributes else "")
    lines = "\n".join(texts) if any(texts) else None
    return Summary(item, json.dumps(sorted(authors)), lines, b"".join(records))


def folded(text: str) -> str:
    """Spell text as it is searched: on one line, in no letter case, and fit for SQLite."""
    return " ".join(text.split()).casefold().encode(errors="replace").decode()


def _transcription(attributes: str) -> str:
    return folded(as_text(json.loads(attributes).get(TRANSCRIPTION, "")))


def _add_shapes(answer: sqlite3.Row, objects: dict[int, _Stored]) -> None:
    """Add what `PicturePage.shown` does. An answer may revise a held suggestion, or empty it."""
    item, start = answer["item"], 0
    needs = Needs.DETECTOR if objects else Needs.ANY_OF_PICTURES
    if answer["proposer"] != PREDICT:
        needs = Needs.NOTHING
    for entry in read_entries(answer["objects"].splitlines()):
        data = answer["data"][start : (start := start + entry["bytes"])]
        key, geometry = entry["uid"], entry["geometry"]
        if key in objects and objects[key].state != State.SUGGESTED:
            continue
        if entry["shape"] == Mask.name and Bounds(*geometry["bounds"]).is_empty:
            objects.pop(key, None)
        else:
            own = Needs.NOTHING if key in objects else needs
            objects[key] = _proposed(item, entry, geometry_text(geometry), data, own)


def _add_symbols(db: sqlite3.Connection, answer: sqlite3.Row, objects: dict[int, _Stored]) -> None:
    """Add what is proposed for the loose ink that remains, as undo leaves an answer alone."""
    item = answer["item"]
    strokes = {key for (key,) in db.execute("SELECT id FROM strokes WHERE item = ?", (item,))}
    settled = InkSet(
        Piece(*piece)
        for each in objects.values()
        if not (each.state == State.REJECTED and each.is_fitted)
        for piece in json.loads(each.geometry)
    )
    for entry in read_entries(answer["objects"].splitlines()):
        pieces = settled.outside(Piece(*each) for each in entry["geometry"] if each[0] in strokes)
        if pieces and entry["uid"] not in objects:
            geometry = json.dumps(pieces)
            objects[entry["uid"]] = _proposed(item, entry, geometry, None, Needs.RECOGNISER)


def _proposed(item: int, entry: Row, geometry: str, data: bytes | None, needs: Needs) -> _Stored:
    return _Stored(
        item=item,
        id=entry["uid"],
        state=State.SUGGESTED,
        class_id=entry["class"] or 0,
        origin=entry.get("origin", Origin.MODEL),
        confidence=entry["confidence"],
        author="",
        is_protected=False,
        attributes=json.dumps(entry["attributes"]) if "attributes" in entry else "{}",
        shape=entry["shape"],
        geometry=geometry,
        blob=data,
        is_fitted=False,
        needs=needs,
    )
