"""Just enough of many items to count and sort them."""

import json
import sqlite3
from array import array
from collections import Counter
from dataclasses import dataclass, field

from inkapp.project.items import Item, Status
from inkapp.project.organising.tracings import IS_ENTRY, in_front

WAITING = 2.0
"""Added to the doubt, which is at most 1, of an item that needs review."""

_CHUNK = 5000
"""Items to a query. Each column comes as one JSON array, which is parsed in a millisecond or so."""

_URGENCY = f"coalesce(doubt, 0) + {WAITING} * (listed AND status IN ('new', 'in progress'))"
_COLUMNS = f"""
    SELECT json_group_array(id), json_group_array(iif(removed, NULL, {in_front("status")})),
        json_group_array({in_front(_URGENCY)})
    FROM (SELECT * FROM items WHERE id BETWEEN ? AND ? AND (listed OR removed) AND {IS_ENTRY}
          ORDER BY id) AS items"""


@dataclass(frozen=True)
class Listing:
    """An outline of many entries, as columns in the order in which the items were added.

    An object for each item would give the garbage collector, which stops every thread, too much to
    visit.

    Attributes:
        statuses: None for an item that was removed, which is not among the `counts`.
        places: Where each id is in the columns.
        urgencies: What `urgency` makes of each item.
        is_whole: False if it has only the items near one.
    """

    is_whole: bool
    ids: list[int] = field(default_factory=list)
    statuses: list[Status | None] = field(default_factory=list)
    urgencies: "array[float]" = field(default_factory=lambda: array("d"))
    places: dict[int, int] = field(default_factory=dict)
    counts: Counter[Status] = field(default_factory=Counter)

    def put(self, item: Item) -> None:
        """Add a new item at the end, or bring a known one up to date."""
        place = self.places.setdefault(item.id, len(self.ids))
        at = slice(place, place + 1)
        self.counts.subtract(filter(None, self.statuses[at]))
        self.ids[at], self.statuses[at] = [item.id], [None if item.removed else item.status]
        self.counts.update(filter(None, self.statuses[at]))
        self.urgencies[at] = array("d", [urgency(item)])


def urgency(item: Item) -> float:
    return (item.doubt or 0) + WAITING * item.needs_review


def read_listing(db: sqlite3.Connection, near: int | None) -> Listing:
    (count,) = db.execute("SELECT coalesce(max(id), 0) FROM items").fetchone()
    first = 1 if near is None else max(1, min(near - _CHUNK // 2, count - _CHUNK + 1))
    starts = range(first, count + 1, _CHUNK)[: None if near is None else 1]
    listing = Listing(first == 1 and len(starts) * _CHUNK >= count)
    named = {status.value: status for status in Status}
    for start in starts:
        row = db.execute(_COLUMNS, (start, start + _CHUNK - 1)).fetchone()
        ids, statuses, urgencies = map(json.loads, row)
        listing.places.update((item, place) for place, item in enumerate(ids, len(listing.ids)))
        listing.ids.extend(ids)
        listing.statuses.extend(map(named.get, statuses))
        listing.counts.update(filter(None, listing.statuses[len(listing.urgencies) :]))
        listing.urgencies.extend(urgencies)
    return listing
