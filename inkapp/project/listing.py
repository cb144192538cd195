"""Just enough of many items to count, filter and sort them."""

import json
import sqlite3
from array import array
from collections import Counter
from dataclasses import dataclass, field

from inkapp.project.items import Item, Status

WAITING = 2.0
"""Added to the doubt, which is at most 1, of an item that needs review."""

_CHUNK = 5000
"""Items to a query. Each column comes as one JSON array, which is parsed in a millisecond or so."""

_COLUMNS = f"""
    SELECT json_group_array(id), json_group_array(status),
        json_group_array(coalesce(doubt, 0) + {WAITING} * (status IN ('new', 'in progress'))),
        json_group_array(
            CASE WHEN path IS NULL THEN coalesce(title, 'Page ' || (page + 1))
                 WHEN page THEN path || ', page ' || (page + 1) ELSE path END
            || char(10) || note
            || CASE tags WHEN '[]' THEN ''
               ELSE (SELECT group_concat(char(10) || value, '') FROM json_each(tags)) END)
    FROM (SELECT * FROM items WHERE id BETWEEN ? AND ? AND listed ORDER BY id)"""


@dataclass(frozen=True)
class Listing:
    """An outline of many items, as columns in the order in which the items were added.

    An object for each item would give the garbage collector, which stops every thread, too much to
    visit.

    Attributes:
        places: Where each id is in the columns.
        urgencies: What `urgency` makes of each item.
        texts: Likewise, `searchable`.
        is_whole: False if it has only the items near one.
    """

    is_whole: bool
    ids: list[int] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    urgencies: "array[float]" = field(default_factory=lambda: array("d"))
    texts: list[str] = field(default_factory=list)
    places: dict[int, int] = field(default_factory=dict)
    counts: Counter[Status] = field(default_factory=Counter)

    def put(self, item: Item) -> None:
        """Add a new item at the end, or bring a known one up to date."""
        place = self.places.setdefault(item.id, len(self.ids))
        if place < len(self.ids):
            self.counts[self.statuses[place]] -= 1
        self.counts[item.status] += 1
        at = slice(place, place + 1)
        self.ids[at], self.statuses[at] = [item.id], [item.status]
        self.urgencies[at], self.texts[at] = array("d", [urgency(item)]), [searchable(item)]


def urgency(item: Item) -> float:
    return (item.doubt or 0) + WAITING * item.needs_review


def searchable(item: Item) -> str:
    return "\n".join((item.name, item.note, *item.tags)).casefold()


def read_listing(db: sqlite3.Connection, near: int | None) -> Listing:
    (count,) = db.execute("SELECT coalesce(max(id), 0) FROM items").fetchone()
    first = 1 if near is None else max(1, min(near - _CHUNK // 2, count - _CHUNK + 1))
    starts = range(first, count + 1, _CHUNK)[: None if near is None else 1]
    listing = Listing(first == 1 and len(starts) * _CHUNK >= count)
    named = {status.value: status for status in Status}
    for start in starts:
        row = db.execute(_COLUMNS, (start, start + _CHUNK - 1)).fetchone()
        ids, statuses, urgencies, texts = map(json.loads, row)
        listing.places.update((item, place) for place, item in enumerate(ids, len(listing.ids)))
        listing.ids.extend(ids)
        listing.statuses.extend(map(named.__getitem__, statuses))
        listing.counts.update(listing.statuses[len(listing.texts) :])
        listing.urgencies.extend(urgencies)
        listing.texts.extend(map(str.casefold, texts))
    return listing
