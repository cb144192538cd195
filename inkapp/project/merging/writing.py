"""Facts as an item's rows. Only the rows that differ are changed."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from inkapp.project.items import Status
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import COLUMNS, FIELDS, Details, Fact, Facts, Label, Topic, digest
from inkapp.project.merging.ink import Layout, in_order
from inkapp.project.merging.past import Rows
from inkapp.project.merging.reading import Reading
from inkapp.project.objects import State, new_id
from inkapp.project.store import answers
from inkapp.project.store.database import Row
from inkapp.project.store.history import Recorder

_BLANK: Row = {"status": Status.NEW, "note": ""}
_ID_DIGITS = 13


class PageWriter:
    """The writer of one item, whose `rows` gave `old`."""

    def __init__(
        self, recorder: Recorder, keys: ClassKeys, blobs: Blobs, rows: Rows, old: Reading
    ) -> None:
        self._outer, self._recorder = recorder, Recorder(recorder.db)
        self._keys, self._blobs, self._rows, self._old = keys, blobs, rows, old
        (self._state,) = rows["items"].values()
        self._item: int = self._state["id"]

    @property
    def has_changes(self) -> bool:
        return self._recorder.has_changes

    def write(self, facts: Facts, conflicts: int) -> dict[int, str]:
        """Make the page say these facts, and return the subjects of its objects by their ids."""
        recorder, item = self._recorder, self._item
        layout = self._write_strokes(facts)
        objects = self._write_objects(facts, layout)
        self._write_links(facts, {subject: row for subject, (row, _) in objects.items()})
        self._write_corrections(facts, layout)
        columns = _item_columns(facts) | {"conflicts": conflicts}
        if recorder.has_changes or columns["partial"] != self._state["partial"]:
            columns["edition"] = new_id()
            recorder.db.execute("DELETE FROM answers WHERE item = ?", (item,))
        recorder.update("items", item, columns)
        if recorder.has_changes:
            answers.advance_revision(recorder.db, item)
            answers.update_doubt(recorder.db, item)
            self._outer.absorb(recorder)
        return {uid: subject for subject, (_, uid) in objects.items()}

    def _write_strokes(self, facts: Facts) -> Layout:
        recorder, old = self._recorder, {p: key for key, p in self._old.layout.strokes.items()}
        if {*(wanted := in_order(facts))} == old.keys():
            return self._old.layout
        strokes = {}
        for position, placed in enumerate(wanted, 1):
            if key := old.pop(placed, None):
                recorder.update("strokes", key, {"position": position})
            else:
                samples, channels = self._blobs.place(placed.part.samples)
                row = {"position": position, "samples": samples, "channels": channels}
                key = recorder.insert("strokes", {"item": self._item, **row})
            strokes[key] = placed
        for key in old.values():
            recorder.delete("strokes", key)
        return Layout(strokes)

    def _write_objects(self, facts: Facts, layout: Layout) -> dict[str, tuple[int, int]]:
        """Return the row and the lasting id of each subject."""
        recorder, old = self._recorder, dict(self._old.objects)
        labels = [(d, f, f.value) for f, d in facts.items() if isinstance(f.value, Label)]
        uids = {row["uid"] or row["id"] for row in old.values()}
        written = {}
        for details, fact, label in sorted(labels, key=lambda each: (each[0].order, each[0])):
            if (row := old.pop(fact.subject, None)) is None:
                uid = details.uid
                if uid in uids:
                    uid = int(digest(fact.subject.encode())[:_ID_DIGITS], 16)
                uids.add(uid)
                own = {"item": self._item, "uid": uid}
                key = recorder.insert("objects", self._columns(label, details, layout) | own)
            else:
                key, uid = row["id"], row["uid"] or row["id"]
                if self._old.facts.get(fact) != details or layout is not self._old.layout:
                    columns = self._columns(label, details, layout)
                    if details.source == "{}":  # A handout leaves that behind.
                        del columns["source"]
                    recorder.update("objects", key, columns)
            written[fact.subject] = key, uid
        for row in old.values():
            recorder.delete("objects", row["id"])
        return written

    def _columns(self, label: Label, details: Details, layout: Layout) -> dict[str, Any]:
        geometry, segments = label.geometry, label.segments
        if label.shape == "ink":
            geometry = json.dumps(layout.geometry(label.ranges))
            cut = [s | {"ink": layout.geometry(s["ink"])} for s in json.loads(segments)]
            segments = json.dumps(cut)
        return {
            "state": label.state,
            "class": self._keys.ids.get(label.class_key),
            "origin": details.origin,
            "proposer": details.proposer,
            "confidence": details.confidence,
            "changed": details.changed,
            "author": details.author or None,
            "edited": details.edited or None,
            "shape": label.shape,
            "geometry": geometry,
            "blob": self._blobs.place(label.blob)[0] if label.blob else None,
            "hidden": label.hidden,
            "locked": label.locked,
            "attributes": label.attributes,
            "curves": label.curves,
            "segments": segments,
            "source": details.source,
        }

    def _write_links(self, facts: Facts, objects: Mapping[str, int]) -> None:
        def rows() -> Iterator[Row]:
            for fact in _about(facts, Topic.LINK):
                subject, kind = fact.subject.split()
                other = objects.get(str(fact.value))
                yield {"kind": kind, "object": objects[subject], "other": other}

        self._replace("links", [*rows()])

    def _write_corrections(self, facts: Facts, layout: Layout) -> None:
        """Those to ink speak only of what is loose."""
        rows: list[Row] = []
        for fact in _about(facts, Topic.CORRECTIONS):
            labels = (f.value for f in facts if isinstance(f.value, Label))
            taken = {r[0] for o in labels if o.state != State.REJECTED for r in o.ranges}
            for kind, class_key, geometry in json.loads(str(fact.value)):
                if isinstance(geometry, list):
                    is_loose = taken.isdisjoint(r[0] for side in geometry for r in side)
                    geometry = [*map(layout.geometry, geometry)]
                    if not (is_loose and all(geometry)):
                        continue
                said = {"kind": kind, "class": self._keys.ids.get(class_key)}
                rows.append({"position": len(rows), **said, "geometry": json.dumps(geometry)})
        if facts.keys() != self._old.facts.keys():
            self._replace("corrections", rows)

    def _replace(self, table: str, wanted: list[Row]) -> None:
        for key, row in self._rows[table].items():
            if same := [each for each in wanted if each.items() <= row.items()]:
                wanted.remove(same[0])
            else:
                self._recorder.delete(table, key)
        for row in wanted:
            self._recorder.insert(table, {"item": self._item, **row})


def _about(facts: Facts, topic: Topic) -> list[Fact]:
    return sorted((fact for fact in facts if fact.topic is topic), key=lambda fact: fact.subject)


def _item_columns(facts: Facts) -> dict[str, Any]:
    said = {fact.topic: fact.value for fact in facts if not fact.subject}
    columns: dict[str, Any] = {str(name): said.get(name, _BLANK.get(name)) for name in FIELDS}
    columns |= COLUMNS | {f.subject: json.loads(str(f.value)) for f in _about(facts, Topic.COLUMN)}
    columns["listed"] = not columns["removed"]
    tags = [fact.subject for fact in _about(facts, Topic.TAG)]
    return columns | {"partial": columns["partial"] == "partial", "tags": json.dumps(tags)}
