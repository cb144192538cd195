"""Each person's own version of the items that were merged, from before any conflict was settled."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from inkapp.geometry import Bounds
from inkapp.ink.strokes import Stroke
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.conflicts import as_object
from inkapp.project.merging.facts import Label
from inkapp.project.merging.ink import Layout, in_order
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.past import stored_ledger
from inkapp.project.objects import Object
from inkapp.project.store.database import Database

People = tuple[str, str]

_MERGED = """SELECT item, ledger, width, height FROM merges JOIN items ON items.id = item
             WHERE listed"""


class OwnVersion(NamedTuple):
    """The labels that one person accepted. A picture has no `strokes`, and ink no `frame`."""

    frame: Bounds
    strokes: tuple[Stroke, ...]
    objects: tuple[Object, ...]


class Opinions:
    """What the people of a team each made of a project's items. No transaction is long."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def overlaps(self) -> Iterator[tuple[int, People]]:
        """Yield each item with every two people who both labelled it, in alphabetical order."""
        with self._database.reading() as db:
            rows = db.execute(f"{_MERGED} ORDER BY item").fetchall()
        for row in rows:
            with self._database.reading() as db:
                people = sorted(stored_ledger(db, row["ledger"]).opinions)
            yield from ((row["item"], pair) for pair in combinations(people, 2))

    def of(self, item: int, people: People) -> list[OwnVersion]:
        with self._database.reading() as db:
            row = db.execute(f"{_MERGED} AND item = ?", (item,)).fetchone()
            ledger, keys = stored_ledger(db, row["ledger"]), ClassKeys(db)
            frame, blobs = Bounds(0, 0, row["width"] or 0, row["height"] or 0), Blobs(db, ledger)
            return [_version(ledger, each, keys, blobs, frame) for each in people]


def _version(
    ledger: Ledger, person: str, keys: ClassKeys, blobs: Blobs, frame: Bounds
) -> OwnVersion:
    entries = map(ledger.entries.__getitem__, ledger.opinions[person].facts)
    facts = {each.fact: each.details for each in entries if each.fact}
    layout = Layout(dict(enumerate(in_order(facts))))
    objects = (
        as_object(fact.value, details, keys, blobs, layout)
        for fact, details in facts.items()
        if isinstance(fact.value, Label)
    )
    strokes = (blobs.stroke(part.samples) for _, part in layout.strokes.values())
    return OwnVersion(frame, tuple(strokes), tuple(objects))
