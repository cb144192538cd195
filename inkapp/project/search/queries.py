"""Finding the items and the objects that pass a filter."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import compress, repeat
from operator import contains

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.ink.strokes import PAPER
from inkapp.project.classes import ClassTable
from inkapp.project.items import ITEM_NAME, STANDING, Kind
from inkapp.project.models import basis_of, threshold_in_use
from inkapp.project.objects import NO_CLASS, READING_CONFIDENCE, TRANSCRIPTION, Origin, State
from inkapp.project.organising.tracings import ENTRY, IS_ENTRY, in_front, pictures_by_tracing
from inkapp.project.search import summaries
from inkapp.project.search.filters import ANY_CONFIDENCE, EVERYTHING, Filter, Order
from inkapp.project.search.found import ORIGINS, RECORD, STATES, Found, Records, flagged
from inkapp.project.search.summaries import Needs, Summary, folded
from inkapp.project.settings import Switch, is_on
from inkapp.project.store.database import AMONG, Database

Flags = NDArray[np.bool_]
Ids = NDArray[np.int64]

_CURRENT = "FROM summaries WHERE item NOT IN unsummarised"
_BATCH = 4096
"""Summaries to a query, which joins them without the GIL, and within the processor's cache."""

_MOST_TRANSCRIPTIONS = 5000

_WORDS = f"""{ITEM_NAME} || char(10) || note || iif(tags = '[]', '',
             (SELECT group_concat(char(10) || value, '') FROM json_each(tags)))"""


class Search:
    """The searches of a project. Each sees one state of it, and any thread may make one.

    They find labels, held suggestions, and the stored answers that their pages would show.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def items(self, wanted: Filter = EVERYTHING) -> Ids:
        """Return the ids of the entries that pass, in the order in which they were added."""
        if not (wanted.is_about_objects or folded(wanted.text)):
            with self._database.reading() as db:
                return _items(db, wanted)
        with self._sweep() as sweep:
            items, named = _items(sweep.db, wanted), _named(sweep.db, wanted.text)
            holders = sweep.found.items[sweep.passing(wanted, named)]
            tracings, pictures = _pairs(sweep.db)
        passing = holders if wanted.is_about_objects else np.concatenate([holders, named])
        return items[flagged(items, np.append(passing, pictures[flagged(tracings, passing)]))]

    def objects(self, wanted: Filter = EVERYTHING, order: Order = Order.STORED) -> Found:
        with self._sweep() as sweep:
            found, passing = sweep.found, sweep.passing(wanted, _named(sweep.db, wanted.text))
            items, (tracings, pictures) = _items(sweep.db, wanted), _pairs(sweep.db)
            passing &= found.of_items(np.append(items, tracings[flagged(pictures, items)]))
        if order is Order.STORED:
            return found if passing.all() else found[passing]
        places = np.flatnonzero(passing)
        keys = found.confidences if order is Order.DOUBT else found.sizes
        return found[_sorted(places, keys[places], descending=order is Order.LARGEST)]

    def find(self, objects: Iterable[tuple[int, int]]) -> Found:
        """Return each of these (item, object id) that exists, as it is now, in this order."""
        keys = [*objects]
        with self._database.reading() as db:
            found = objects_of(db, {item for item, _ in keys})
        places = {key: place for place, key in enumerate(found)}
        return found[[places[key] for key in keys if key in places]]

    def words(self) -> list[str]:
        """List the latest transcriptions that a person has confirmed."""
        query = f"""SELECT json_extract(attributes, '$.{TRANSCRIPTION}') AS words FROM objects
                    WHERE state = 'confirmed' AND attributes != '{{}}' AND typeof(words) = 'text'
                      AND json_type(attributes, '$.{READING_CONFIDENCE}') IS NULL
                    ORDER BY id DESC LIMIT {_MOST_TRANSCRIPTIONS}"""
        with self._database.reading() as db:
            return [words for (words,) in db.execute(query)]

    def authors(self) -> list[str]:
        with self._sweep() as sweep:
            lists = {each for (each,) in sweep.db.execute(f"SELECT DISTINCT authors {_CURRENT}")}
            lists.update(each.authors for each in sweep.fresh)
        return sorted({name for each in lists for name in json.loads(each) if name})

    def tags(self) -> list[str]:
        query = """SELECT DISTINCT value FROM (SELECT DISTINCT tags FROM items WHERE listed),
                   json_each(tags) ORDER BY value"""
        with self._database.reading() as db:
            return [tag for (tag,) in db.execute(query)]

    def subsets(self) -> list[str]:
        query = "SELECT DISTINCT subset FROM items WHERE listed AND subset != '' ORDER BY subset"
        with self._database.reading() as db:
            return [subset for (subset,) in db.execute(query)]

    def catch_up(self, items: Iterable[int] | None = None) -> None:
        """Store what a search would have to work out of these items, or of all.

        A file that takes no changes, as on a full disk, can still be searched.
        """
        with suppress(InkappError):
            summaries.catch_up(self._database, items)

    @contextmanager
    def _sweep(self) -> Iterator["_Sweep"]:
        self.catch_up()
        with self._database.reading() as db:
            yield _Sweep(db)


class _Sweep:
    """All the objects of a project in one transaction, by item.

    Attributes:
        fresh: The summaries that are not stored, as in a project that is only being read.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.fresh = summaries.summarise(db, summaries.out_of_date(db))

    @cached_property
    def found(self) -> Found:
        (last,) = self.db.execute("SELECT coalesce(max(item), 0) FROM summaries").fetchone()
        query = f"""SELECT CAST(group_concat(objects, '') AS BLOB) {_CURRENT}
                    AND item >= ?1 AND item < ?1 + {_BATCH}"""
        stored = (self.db.execute(query, (at,)).fetchone()[0] for at in range(0, last + 1, _BATCH))
        records = _joined(stored, self.fresh)
        if self.fresh:
            records = records.take(records["item"].argsort(kind="stable"))
        return Found(records, _names(self.db))

    def passing(self, wanted: Filter, named: Ids) -> Flags:
        """Tell which objects pass. All of those in the `named` items have the text."""
        found = self.found
        passing = found.in_states(wanted.states or (State.CONFIRMED, State.SUGGESTED))
        passing &= _showing(self.db, found.records)
        if wanted.classes:
            passing &= found.of_classes(map(ClassTable(self.db).name_now, wanted.classes))
        if wanted.origins:
            passing &= found.of_origins(wanted.origins)
        if wanted.authors:
            passing &= found.by_authors(wanted.authors)
        if wanted.confidence != ANY_CONFIDENCE:
            least, most = map(np.float32, wanted.confidence)
            passing &= (least <= found.confidences) & (found.confidences <= most)
        if text := folded(wanted.text):
            classes = (name for name in found.names.values() if text in folded(name))
            passing &= found.of_items(named) | found.of_classes(classes) | self._saying(text)
        return passing

    def _saying(self, text: str) -> Flags:
        query = f"SELECT item, texts {_CURRENT} AND instr(texts, ?)"
        texts = dict(map(tuple, self.db.execute(query, (text,))))
        texts |= {each.item: each.texts for each in self.fresh if each.texts}
        saying = self.found.of_items([*texts])
        if texts:
            lines = "\n".join(map(texts.__getitem__, sorted(texts))).split("\n")
            saying[saying.copy()] = np.fromiter(map(contains, lines, repeat(text)), bool)
        return saying


def objects_of(db: sqlite3.Connection, items: Collection[int]) -> Found:
    """Return what these items show, and their rejections."""
    fresh = summaries.summarise(db, summaries.out_of_date(db, items))
    stored = db.execute(f"SELECT objects {_CURRENT} AND item {AMONG}", (json.dumps([*items]),))
    records = _joined((data for (data,) in stored), fresh)
    return Found(records, _names(db))[_showing(db, records)]


def _joined(stored: Iterable[bytes | None], fresh: Sequence[Summary]) -> Records:
    parts = (*filter(None, stored), *(each.objects for each in fresh))
    return np.frombuffer(b"".join(parts), RECORD)


def _names(db: sqlite3.Connection) -> dict[int, str]:
    table = ClassTable(db)
    return {0: NO_CLASS} | {k: table.name_of(k) for (k,) in db.execute("SELECT id FROM classes")}


def _showing(db: sqlite3.Connection, records: Records) -> Flags:
    """Paper is left out, and so are the masks that only stand for a tracing's symbols."""
    met = [Needs.NOTHING]
    if is_on(db, Switch.SUGGESTING):
        met += [Needs.RECOGNISER]
        met += [Needs.ANY_OF_PICTURES] if basis_of(db, Kind.IMAGE) else []
        met += [Needs.DETECTOR] if threshold_in_use(db) is not None else []
    showing, paper = flagged(records["needs"], met), ClassTable(db).find(PAPER)
    is_mask = records["origin"] == ORIGINS.index(Origin.TRACING)
    showing &= ~(is_mask & (records["state"] == STATES.index(State.SUGGESTED)))
    return showing & (records["class"] != paper.id) if paper else showing


def _items(db: sqlite3.Connection, wanted: Filter) -> Ids:
    """Return the entries that pass the conditions on their status, subset and tags."""
    on_any_side = f"id IN (SELECT {ENTRY} FROM items WHERE {{}})".format
    is_tagged = f"tags != '[]' AND EXISTS (SELECT 1 FROM json_each(tags) WHERE value {AMONG})"
    conditions = {
        f"{in_front(STANDING)} {AMONG}": wanted.statuses,
        f"coalesce(subset, '') {AMONG}": wanted.subsets,
        on_any_side(is_tagged): wanted.tags,
    }
    asked = {sql: json.dumps([*values]) for sql, values in conditions.items() if values}
    scope = ["removed" if wanted.removed else "listed", IS_ENTRY]
    scope += [on_any_side("conflicts > 0")] * wanted.in_conflict
    query = f"SELECT json_group_array(id) FROM items WHERE {' AND '.join([*scope, *asked])}"
    (ids,) = db.execute(query, [*asked.values()]).fetchone()
    return np.sort(np.array(json.loads(ids), np.int64))


def _pairs(db: sqlite3.Connection) -> Ids:
    """Return (2, n): the tracings that are no entries, and their pictures."""
    return np.array([*pictures_by_tracing(db).items()], np.int64).reshape(-1, 2).T


def _named(db: sqlite3.Connection, text: str) -> Ids:
    """Return the items with this text in their name, note or tags. SQLite folds only ASCII."""
    if not (text := text.strip().casefold()):
        return np.zeros(0, np.int64)
    query = f"SELECT json_group_array(id), json_group_array({_WORDS}) FROM items"
    ids, words = map(json.loads, db.execute(query).fetchone())
    has_it = map(contains, map(str.casefold, words), repeat(text))
    return np.fromiter(compress(ids, has_it), np.int64)


def _sorted(places: Ids, keys: NDArray[np.float32], *, descending: bool) -> Ids:
    """Sort by keys that are not negative, and so sort as their bits do.

    Sorting each with its place as one number is stable, and several times as fast as `argsort`.
    """
    bits = keys.view(np.int32).astype(np.int64)
    return np.sort((-bits if descending else bits) << 32 | places) & 0xFFFFFFFF
