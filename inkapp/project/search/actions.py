"""What can be done to many objects at once: on a page, or straight to rows, to the same effect.

Reading and writing a page takes about a millisecond, so that is kept for the items on which an edit
does more than change its objects' rows. The tests hold the two ways to the same result.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from sqlite3 import Row
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.geometry import GEOMETRIES, Keypoints
from inkapp.project import classes
from inkapp.project.edits import object_edits, review, symbol_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Status
from inkapp.project.objects import NO_CLASS, Origin, State, new_id
from inkapp.project.page import Page
from inkapp.project.search.found import Found
from inkapp.project.store import answers
from inkapp.project.store.database import AMONG
from inkapp.project.store.history import Recorder

_CONFIRMED = {"state": State.CONFIRMED, "confidence": 1.0, "changed": 0}

_POSES = ", ".join(f"'{name}'" for name, kind in GEOMETRIES.items() if issubclass(kind, Keypoints))
_PLAIN_ITEMS = f"""SELECT id, status, edition, correction_count FROM items
    WHERE id {AMONG} AND NOT scatter
    AND NOT EXISTS (SELECT 1 FROM answers WHERE item = items.id AND objects != '')
    AND NOT EXISTS (SELECT 1 FROM corrections WHERE item = items.id)
    AND NOT EXISTS (SELECT 1 FROM requests WHERE item = items.id)"""
_ROWS = f"""SELECT objects.id, item, state, proposer, class,
        curves != '[]' OR shape IN ({_POSES}) AS is_refitted
    FROM json_each(?) CROSS JOIN objects INDEXED BY objects_by_uid
    ON item = json_extract(value, '$[0]')
    AND coalesce(uid, objects.id) = json_extract(value, '$[1]')"""
_LINKS = """SELECT id FROM links WHERE object IN (SELECT value FROM json_each(?1))
            UNION SELECT id FROM links WHERE other IN (SELECT value FROM json_each(?1))"""


class Action(StrEnum):
    """An edit of many objects, by the name of its step.

    Reclassing confirms. Only suggestions are rejected. Deleting also takes labels, and remembers
    any that were once suggestions as rejected. It erases no ink.
    """

    RECLASS = "Set class"
    CONFIRM = "Confirm"
    REJECT = "Reject"
    DELETE = "Delete"

    def is_done(self, objects: Found, class_name: str) -> NDArray[np.bool_]:
        """Tell which objects are already as it would leave them."""
        if self.removes:
            return objects.in_states([State.REJECTED])
        labels = objects.in_states([State.CONFIRMED])
        return labels & objects.of_classes([class_name]) if self is Action.RECLASS else labels

    def applies_to(self, objects: Found) -> NDArray[np.bool_]:
        if self in (Action.RECLASS, Action.DELETE):
            return ~objects.in_states([State.REJECTED])
        suggested = objects.in_states([State.SUGGESTED])
        return suggested & ~objects.of_classes([NO_CLASS]) if self is Action.CONFIRM else suggested

    @property
    def removes(self) -> bool:
        return self in (Action.REJECT, Action.DELETE)


def edit_page(
    page: Page[Any], ids: Collection[int], action: Action, class_name: str
) -> tuple[Page[Any], list[str]]:
    """Edit the objects as one correction. Also give the reason of each that cannot take it."""
    with suppress(InkappError):
        return _edited(page, ids, action, class_name), []
    edited, reasons = page, []
    for key in ids:
        try:
            edited = _edited(edited, {key}, action, class_name)
        except InkappError as error:
            reasons.append(str(error))
    corrections = min(edited.correction_count, page.correction_count + 1)
    return replace(edited, correction_count=corrections), reasons


def _edited(page: Any, ids: Collection[int], action: Action, class_name: str) -> Any:
    if action is Action.CONFIRM:
        return review.confirm(page, ids)
    if action.removes:
        return review.reject(page, ids)
    if isinstance(page, InkPage):
        return symbol_edits.reclass(page, ids, class_name)
    return object_edits.set_class(page, ids, class_name)


def edit_rows(
    recorder: Recorder, chosen: Mapping[int, Collection[int]], action: Action, class_name: str
) -> set[int]:
    """Edit the `chosen` objects of each item that needs no more than that, and return those."""
    db = recorder.db
    items = {row["id"]: row for row in db.execute(_PLAIN_ITEMS, (json.dumps([*chosen]),))}
    keys = [(item, key) for item in items for key in chosen[item]]
    rows = db.execute(_ROWS, (json.dumps(keys),)).fetchall()
    if action is Action.RECLASS:
        for row in (row for row in rows if row["is_refitted"]):
            items.pop(row["item"], None)
        rows = [row for row in rows if row["item"] in items]
    if rows:
        if action.removes:
            _remove(recorder, rows)
        else:
            _confirm(recorder, rows, class_name)
        # A suggestion that goes without being remembered changes nothing that a model learns from.
        relabelled = {row["item"] for row in rows if not (action.removes and _is_mere(row))}
        _note_edit(recorder, items, relabelled, is_correction=action is not Action.CONFIRM)
    return {*items}


def _confirm(recorder: Recorder, rows: Sequence[Row], class_name: str) -> None:
    """With a class, that is the user's own edit of them."""
    assert recorder.signature is not None
    table = classes.knowing(recorder.db, [class_name])
    names = [class_name] if class_name else [table.name_of(row["class"]) for row in rows]
    classes.enlist(recorder, table, names)
    values = {**_CONFIRMED, **recorder.signature.columns()}
    if class_name:
        values |= {"class": table.id_of(class_name), "origin": Origin.USER}
    recorder.update_all("objects", {row["id"]: values for row in rows})


def _remove(recorder: Recorder, rows: Sequence[Row]) -> None:
    assert recorder.signature is not None
    for (link,) in recorder.db.execute(_LINKS, (json.dumps([r["id"] for r in rows]),)).fetchall():
        recorder.delete("links", link)
    values = {"state": State.REJECTED, **recorder.signature.columns()}
    recorder.update_all("objects", {row["id"]: values for row in rows if row["proposer"]})
    for row in rows:
        if not row["proposer"]:
            recorder.delete("objects", row["id"])


def _is_mere(row: Row) -> bool:
    return row["state"] == State.SUGGESTED and not row["proposer"]


def _note_edit(
    recorder: Recorder,
    items: Mapping[int, Row],
    relabelled: Collection[int],
    *,
    is_correction: bool,
) -> None:
    progress = {
        item: {
            "edition": new_id() if item in relabelled else row["edition"],
            "status": Status(row["status"]).after_edit,
            "correction_count": row["correction_count"] + is_correction,
        }
        for item, row in items.items()
    }
    recorder.update_all("items", progress)
    recorder.pages.update(items)
    answers.advance_revision(recorder.db, *items)
    answers.update_doubt(recorder.db, *items)
