"""One item with its ledger brought up to date, which is what every operation here starts from."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence

from inkapp.geometry import Bounds
from inkapp.project.merging import journal, past
from inkapp.project.merging.agreement import Judge
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import Facts
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.options import Option
from inkapp.project.merging.past import Snapshot
from inkapp.project.merging.reading import Reading, read_page
from inkapp.project.merging.resolving import Resolution, resolve
from inkapp.project.merging.writing import PageWriter
from inkapp.project.store.history import Recorder


class Tracked:
    """An item, as its last snapshot has it, and the ledger that all of them make.

    Attributes:
        state: The item's own row.
        page: The reading of its last snapshot.
    """

    page: Reading

    def __init__(
        self, db: sqlite3.Connection, keys: ClassKeys, snapshots: Sequence[Snapshot]
    ) -> None:
        self._db, self.keys, self.rows = db, keys, snapshots[-1].rows
        (self.state,) = self.rows["items"].values()
        self._last: tuple[Ledger | None, object] = None, None
        detours = [
            (run[0], past.ledger_of(db, run, self._read)) for s in snapshots for run in s.detours
        ]
        self.ledger = past.ledger_of(db, snapshots, self._read)
        for start, end in detours:
            self._come_after(start, end)
        self.ledger.overtake(past.shared_ledger(db, self.state["id"], snapshots))
        self.blobs = Blobs(db, self.ledger)

    @classmethod
    def since_merge(cls, db: sqlite3.Connection, keys: ClassKeys, item: int) -> "Tracked":
        """Go by the stored ledger and the page alone, which spares reading the history."""
        return cls(db, keys, [Snapshot(journal.latest_event(db), past.read_rows(db, item))])

    def resolve(self) -> Resolution:
        frame = Bounds(0, 0, self.state["width"] or 0, self.state["height"] or 0)
        return resolve(self.ledger, Judge(self.ledger, self.blobs, self.keys, frame), self.keys)

    def store(self, recorder: Recorder, resolution: Resolution) -> bool:
        """Write the page and the ledger. Tell whether that changed the page or its conflicts."""
        writer = PageWriter(recorder, self.keys, self.blobs, self.rows, self.page)
        self.ledger.subjects |= writer.write(resolution.facts, len(resolution.disputes))
        self._show(resolution.shown)
        past.store_ledger(recorder, self.state["id"], self.rows, self.ledger)
        return writer.has_changes

    def conform(self, recorder: Recorder, keys: ClassKeys) -> bool:
        """Fit its keypoints to the skeletons of these later classes. Tell if that changed it."""
        self.keys = keys
        resolution = self.resolve()
        is_due = resolution.facts.keys() != self.page.facts.keys()
        return is_due and self.store(recorder, resolution)

    def _come_after(self, start: Snapshot, end: Ledger) -> None:
        """Take back the user's own work on a detour. What a merge brought to it may come again."""
        if not start.is_settling:
            end = end.without(self.ledger.lacks(past.stored_ledger(self._db, start.ledger_blob)))
        self.ledger.blobs = end.blobs | self.ledger.blobs
        self.ledger.overtake(end)

    def _show(self, options: Iterable[Option]) -> None:
        self.ledger.shown = {}
        for fact, details, covered, _ in options:
            self.ledger.show(fact, details, covered)

    def _read(self, snapshot: Snapshot, ledger: Ledger) -> Facts:
        strokes, (last_ledger, last_strokes) = snapshot.rows["strokes"], self._last
        is_same = strokes and ledger is last_ledger and strokes == last_strokes
        same_ink = self.page if is_same else None
        self.page = read_page(self._db, self.keys, snapshot, ledger, same_ink)
        self._last = ledger, strokes
        return self.page.facts


def before_reading(db: sqlite3.Connection, item: int, staying: Collection[int]) -> None:
    """Remember the labels that a file is about to drop from an item, as a copy may have them."""
    past.note_reading(db, item)
    query = "SELECT coalesce(uid, id) FROM objects WHERE item = ? AND state = 'confirmed'"
    if any(uid not in staying for (uid,) in db.execute(query, (item,)).fetchall()):
        snapshots = [Snapshot(0, past.read_rows(db, item))]
        told = past.shared_row(item, snapshots, Tracked(db, ClassKeys(db), snapshots).ledger)
        db.execute("REPLACE INTO settings VALUES (?, ?)", told)
