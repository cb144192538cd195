"""Merging another project into this one, and copying a part of this one into a new one."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from inkapp.geometry import GEOMETRIES
from inkapp.project.items import Kind, Status
from inkapp.project.merging import journal, past
from inkapp.project.merging.class_conflicts import ClassConflict, class_conflicts, settle_classes
from inkapp.project.merging.classes import ClassKeys, class_ledger, merge_classes, settings_of
from inkapp.project.merging.conflicts import Side, settle_items
from inkapp.project.merging.excerpts import write_excerpt, write_whole
from inkapp.project.merging.facts import Topic
from inkapp.project.merging.journal import Marks
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.past import CLASSES, SETTLING, Past
from inkapp.project.merging.revisions import Revision, revise
from inkapp.project.merging.tracking import Tracked
from inkapp.project.objects import Origin, State
from inkapp.project.sources import LEFT_OUT
from inkapp.project.store.database import Database, Row, insert_row, select_row, update_row
from inkapp.project.store.history import Recorder, Step

_STEP = Step("Merge", None, work=True)

_OF_FILE = ("page", "kind", "width", "height", "fingerprint", "content", "scatter", "source")

_NAMED: tuple[tuple[str, str, Collection[str]], ...] = (
    ("items", "kind", [*Kind]),
    ("items", "status", [*Status]),
    ("objects", "state", [*State]),
    ("objects", "origin", [*Origin]),
)


def _are_known(db: sqlite3.Connection, table: str, column: str, names: Collection[str]) -> bool:
    return all(name in names for (name,) in db.execute(f"SELECT DISTINCT {column} FROM {table}"))


class _Party:
    """One of two projects, inside a transaction."""

    def __init__(self, db: sqlite3.Connection, marks: Marks, wanted: set[str]) -> None:
        self.db, self.past = db, Past(db, marks, wanted)
        self.told: list[tuple[str, bytes]] = []

    @cached_property
    def keys(self) -> ClassKeys:
        return ClassKeys(self.db)

    def classes(self) -> Ledger:
        return class_ledger(self.db, self.past.snapshots(CLASSES))

    def tracked(self, item: int) -> Tracked:
        return Tracked(self.db, self.keys, self.past.snapshots(item))

    def share(self, item: int) -> Tracked:
        snapshots = self.past.snapshots(item)
        tracked = Tracked(self.db, self.keys, snapshots)
        self.told.append(past.shared_row(item, snapshots, tracked.ledger))
        return tracked

    def strokes(self, item: int) -> set[str]:
        facts = (entry.fact for entry in self.tracked(item).ledger.entries.values())
        return {fact.subject for fact in facts if fact and fact.topic is Topic.INK}


class Merge:
    """The merge of one project into another, which has taken its classes already.

    Attributes:
        passed: The marks of the other's events, but for its last and those that are known here.
    """

    def __init__(self, recorder: Recorder, theirs: sqlite3.Connection) -> None:
        db, self._recorder = recorder.db, recorder
        own, other = journal.marks_of(db), journal.marks_of(theirs)
        marks = journal.known_marks(db) | journal.fork_of(own, other)
        journal.note_marks(db, marks)
        self._mine, self._theirs = _Party(db, own, marks), _Party(theirs, other, marks)
        self.passed = [mark for mark in [*other][:-1] if mark not in own]
        self._is_outdated = bool(journal.latest_mark(theirs) & journal.passed_marks(db))
        self._earlier_keys = ClassKeys(db)
        ledger, given = self._mine.classes(), self._theirs.classes()
        if self._is_outdated:
            given = given.without(settings_of(given, self._earlier_keys.ids))
        merge_classes(recorder, ledger, given)
        self._keys = ClassKeys(db)
        self._has_same_keys = self._theirs.keys.ids.items() <= self._keys.ids.items()

    def take(self, item: int, theirs: int) -> bool:
        """Merge their item into this one, and tell whether that changed it."""
        own, other = self._mine.past.snapshots(item), self._theirs.past.snapshots(theirs)
        if self._is_outdated and other[1:] and self._is_here(item):
            return self.moves_keypoints and self.conform(item)
        is_behind = self._has_same_keys and own[: len(other)] == other
        is_told = past.shared_ledger(self._theirs.db, theirs, other).entries
        if is_behind and not (is_told or self.moves_keypoints):
            return False
        mine = Tracked(self._mine.db, self._earlier_keys, own)
        given = Tracked(self._theirs.db, self._theirs.keys, other)
        is_news = mine.ledger.join(given.ledger)
        if not (is_news or self.moves_keypoints or mine.state["removed"] == LEFT_OUT):
            return False
        mine.blobs.copy_from(given.blobs)
        mine.keys = self._keys
        if given.state["correction_count"] > mine.state["correction_count"]:
            count = {"correction_count": given.state["correction_count"]}
            self._recorder.update("items", item, count)
        return mine.store(self._recorder, mine.resolve())

    def _is_here(self, item: int) -> bool:
        return bool(select_row(self._mine.db, "items", item, "removed")["removed"] != LEFT_OUT)

    @cached_property
    def moves_keypoints(self) -> bool:
        """Whether a skeleton has changed, which items that they lack must follow too."""
        return self._keys.move_keypoints_of(self._earlier_keys)

    def conform(self, item: int) -> bool:
        """Fit the keypoints of an item that they lack to the skeletons as they are now."""
        mine = Tracked(self._mine.db, self._earlier_keys, self._mine.past.snapshots(item))
        return mine.conform(self._recorder, self._keys)

    def add(self, theirs: Row, path: str | None, picture: int | None) -> int:
        """Make an empty item like one of theirs, to be filled by `take`. It shows only then."""
        db = self._mine.db
        row = {name: theirs[name] for name in _OF_FILE} | {"path": path, "traced_from": picture}
        if path is None and picture is None:
            query = """SELECT coalesce(max(page) + 1, 0) FROM items
                       WHERE path IS NULL AND traced_from IS NULL AND (listed OR removed = 1)"""
            (row["page"],) = db.execute(query).fetchone()
        return insert_row(db, "items", row | {"listed": False, "removed": LEFT_OUT})

    def pair_drawn(self, mine: Sequence[int], theirs: Sequence[int]) -> dict[int, int]:
        """Map their drawn pages to those here that have had a stroke in common with them.

        A page with none is the one of the same id, if that has never been drawn on here.
        """
        own = {item: self._mine.strokes(item) for item in mine}
        holders: dict[str, set[int]] = {}
        for item, strokes in own.items():
            for stroke in strokes:
                holders.setdefault(stroke, set()).add(item)
        likely = []
        for item in theirs:
            strokes = self._theirs.strokes(item)
            for each in {holder for s in strokes for holder in holders.get(s, ())}:
                likely.append((-len(strokes & own[each]), item != each, item, each))
            if item in own and not own[item]:
                likely.append((0, False, item, item))
        pairs: dict[int, int] = {}
        for *_, item, each in sorted(likely):
            if item not in pairs and own.pop(each, None) is not None:
                pairs[item] = each
        return pairs


class Merges:
    """The exchange of work between a project and others."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def items(self) -> list[Row]:
        """Return the rows of the items that another project may have, removed ones included."""
        with self._database.reading() as db:
            return [
                *map(dict, db.execute("SELECT * FROM items WHERE listed OR removed ORDER BY id"))
            ]

    def item(self, item: int) -> Row:
        with self._database.reading() as db:
            return select_row(db, "items", item)

    def paths(self) -> set[str]:
        """Return those of all items, even ones that are no longer listed."""
        with self._database.reading() as db:
            return {path for (path,) in db.execute("SELECT path FROM items WHERE path NOT NULL")}

    def note(self, item: int, found: Row) -> None:
        """Store what another project has found out about the same file."""
        with self._database.writing() as db:
            update_row(db, "items", item, found)

    def is_sound(self) -> bool:
        with self._database.reading() as db:
            return (
                db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
                and db.execute("PRAGMA foreign_key_check").fetchone() is None
                and all(_are_known(db, *each) for each in _NAMED)
                and _are_known(db, "objects", "shape", ["ink", *GEOMETRIES])
            )

    @contextmanager
    def merging(self, others: Iterable["Merges"]) -> Iterator["Merging"]:
        """Make the block's merges of these projects one transaction, and one step of undo.

        Each is looked at wherever any of them knows that work changed hands.
        """
        with self._database.writing() as db:
            for other in others:
                with other._database.reading() as theirs:
                    marks = journal.known_marks(theirs) | journal.latest_mark(theirs)
                journal.note_marks(db, marks)
            yield Merging(db)
            journal.note_marks(db, journal.latest_mark(db))

    def class_conflicts(self) -> list[ClassConflict]:
        with self._database.reading() as db:
            return class_conflicts(db)

    def settle_class(self, conflict: ClassConflict, keep: Side) -> None:
        with self._database.writing() as db:
            settle_classes(recorder := Recorder(db), keep, conflict)
            recorder.add_to_history(Step(SETTLING, None, work=True))

    def revise(self, revisions: Mapping[int, Revision]) -> set[int]:
        """Merge label files into their items, as one step of undo, if they correct earlier ones.

        Return those items. One that the user has not worked on still counts as such.
        """
        with self._database.writing() as db:
            history = Past(db, journal.marks_of(db), journal.known_marks(db))
            recorder = Recorder(db)
            revised = {i for i, each in revisions.items() if revise(recorder, history, i, each)}
            recorder.add_to_history(Step("Import corrections", None))
            return revised

    def write_excerpt(self, path: Path, files: Mapping[int, Row]) -> None:
        """Start a project file with the classes, the models in use, and only these items.

        Each item is mapped to the columns that differ there, such as the name of its file.
        """
        with self._sharing() as side:
            items = ((side.share(item), columns) for item, columns in files.items())
            write_excerpt(side.db, path, side.classes(), items)

    def write_whole(self, path: Path) -> None:
        """Copy the project's file, without its models and what they suggest."""
        with self._sharing() as side:
            for item in side.past.items():
                side.share(item)
            write_whole(side.db, path)

    @contextmanager
    def _sharing(self) -> Iterator[_Party]:
        """Lend one state of the project, and remember what of it has changed hands."""
        with self._database.reading() as db:
            mark = journal.latest_mark(db)
            yield (side := _Party(db, journal.marks_of(db), journal.known_marks(db)))
        with self._database.writing() as db:
            journal.note_marks(db, mark)
            db.executemany("REPLACE INTO settings VALUES (?, ?)", side.told)


class Merging:
    """A step of the history that is being made of merges."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._has_begun = db, False

    @contextmanager
    def of(self, other: Merges) -> Iterator[Merge]:
        recorder = Recorder(self._db)
        with other._database.reading() as theirs:
            yield (merge := Merge(recorder, theirs))
        self._record(recorder)
        journal.note_passed(self._db, merge.passed)

    def settle_all(self, items: Iterable[int], keep: Side) -> None:
        """Settle the conflicts of these items, and those of the classes."""
        settle_classes(recorder := Recorder(self._db), keep)
        settle_items(recorder, items, keep)
        self._record(recorder)

    def _record(self, recorder: Recorder) -> None:
        (recorder.join_step if self._has_begun else recorder.add_to_history)(_STEP)
        self._has_begun |= recorder.has_changes
