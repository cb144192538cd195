"""Reclassing, confirming, rejecting and deleting objects of many items, as one step of undo."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkapp.project.classes import ClassTable, printable_name
from inkapp.project.edits import review
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NO_CLASS, State
from inkapp.project.organising.tracings import in_front
from inkapp.project.page import Page
from inkapp.project.search import summaries
from inkapp.project.search.actions import Action, edit_page, edit_rows
from inkapp.project.search.found import Found
from inkapp.project.search.queries import objects_of
from inkapp.project.store.answers import keeping_entries
from inkapp.project.store.database import AMONG, Database
from inkapp.project.store.history import Recorder, Step, recording
from inkapp.project.store.pages import Pages

_SHOWN = ["geometry", "state", "origin", "confidence"]
"""With its class, these tell whether an object is still what the user was shown."""

_IN_REVIEW = f"""SELECT id, kind FROM items WHERE id {AMONG}
                AND status IN ('new', 'in progress') AND listed AND id = {in_front("id")}
                AND NOT EXISTS (SELECT 1 FROM sidecars WHERE item = items.id AND problem != '')
                AND NOT EXISTS (SELECT 1 FROM requests WHERE item = items.id)
                AND (kind = 'ink' OR NOT EXISTS (SELECT 1 FROM corrections WHERE item = items.id))
                AND (kind = 'ink' OR width IS NOT NULL)"""
"""A picture is left out while its tracing is in front."""


@dataclass(frozen=True)
class Outcome:
    """The result of an edit of many objects. Any that it does not count were so already.

    Attributes:
        edited: How many objects were changed.
        outdated: How many were left alone as they had changed, or gone, since they were found.
        protected: How many were left alone as they are locked or hidden.
        refused: How many could not take the edit, such as a label that was to be rejected.
        reason: Why the first of those that a page refused could not, if there is any.
        items: Those that were changed.
        finished: Those of them whose last suggestion it settled, and that are not accepted.
        accepted: Those of them that this edit accepted.
    """

    edited: int = 0
    outdated: int = 0
    protected: int = 0
    refused: int = 0
    items: tuple[int, ...] = ()
    finished: tuple[int, ...] = ()
    accepted: tuple[int, ...] = ()
    reason: str = ""


class BulkEdits:
    """The edits of many objects of a project. Each is one transaction and one step of undo."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database, self._pages = database, pages

    def edit(
        self, objects: Found, action: Action, class_name: str = NO_CLASS, *, accept: bool = False
    ) -> Outcome:
        """Edit objects by the rules of an edit on their pages. `class_name` is for reclassing.

        That accepts no item, unless `accept` asks it for those that are left with no suggestion.
        """
        with recording(self._database, Step(action.value, None, work=True)) as recorder:
            db, name = recorder.db, NO_CLASS
            if action is Action.RECLASS:
                name = ClassTable(db).name_now(printable_name(class_name))
            objects = objects[[*{key: place for place, key in enumerate(objects)}.values()]]
            same = _unchanged(db, objects)
            needed = same[~action.is_done(same, name)]
            able = needed[action.applies_to(needed)]
            free = able if action is Action.CONFIRM else able[~able.records["protected"]]
            reasons = self._apply(recorder, free, action, name)
            items = sorted(recorder.pages)
            summaries.catch_up(self._database, items)
            reviewed = {*free.items[free.in_states([State.SUGGESTED])].tolist()}
            finished = self._finished(db, reviewed.intersection(items))
            accepted = self._accept(recorder, finished) if accept else ()
        return Outcome(
            edited=len(free) - len(reasons),
            outdated=len(objects) - len(same),
            protected=len(able) - len(free),
            refused=len(needed) - len(able) + len(reasons),
            reason=next(iter(reasons), ""),
            items=tuple(items),
            finished=() if accept else finished,
            accepted=accepted,
        )

    def finished(self, items: Iterable[int]) -> tuple[int, ...]:
        """Return those of these items that wait for review, and have no suggestion left."""
        with self._database.reading() as db:
            return self._finished(db, [*items])

    def accept(self, items: Iterable[int], *, partial_pictures: bool = False) -> tuple[int, ...]:
        """Accept those of these items that are `finished`, as Accept would, and return them.

        With `partial_pictures`, what is unmarked on a picture stays unknown.
        """
        with recording(self._database, Step("Accept", None, work=True)) as recorder:
            return self._accept(recorder, self._finished(recorder.db, [*items]), partial_pictures)

    def _apply(self, recorder: Recorder, objects: Found, action: Action, name: str) -> list[str]:
        """Return the reason of each object that could not be edited."""
        chosen = defaultdict[int, set[int]](set)
        for item, key in objects:
            chosen[item].add(key)
        plain, reasons = edit_rows(recorder, chosen, action, name), []
        for item in sorted(chosen.keys() - plain):
            page, own = edit_page(self._pages.read(recorder.db, item), chosen[item], action, name)
            with keeping_entries(recorder.db, item):
                self._pages.write_edit(part := Recorder(recorder.db, recorder.signature), page)
            recorder.absorb(part)
            reasons += own
        return reasons

    def _finished(self, db: sqlite3.Connection, items: Collection[int]) -> tuple[int, ...]:
        kinds = dict(map(tuple, db.execute(_IN_REVIEW, (json.dumps([*items]),))))
        objects = objects_of(db, kinds)
        unfinished = {*objects.items[objects.in_states([State.SUGGESTED])].tolist()}
        return tuple(
            item
            for item in sorted(kinds.keys() - unfinished)
            if kinds[item] != InkPage.kind or _is_settled(self._pages.read(db, item))
        )

    def _accept(
        self, recorder: Recorder, items: tuple[int, ...], partial_pictures: bool = False
    ) -> tuple[int, ...]:
        """The gallery shows no readings, so they stay suggestions."""
        for item in items:
            page: Page[Any] = self._pages.read(recorder.db, item)
            is_unknown = partial_pictures and not isinstance(page, InkPage)
            part = Recorder(recorder.db, recorder.signature)
            self._pages.write_acceptance(
                part, page, is_unknown or review.is_partial_by_default(page), words=False
            )
            recorder.absorb(part)
        summaries.catch_up(self._database, items)
        return items


def _is_settled(page: InkPage) -> bool:
    """Ink that is in no symbol would be suggested again, or is still to be labelled."""
    return bool(page.strokes) and not page.loose_ink


def _unchanged(db: sqlite3.Connection, shown: Found) -> Found:
    """Return those of the objects that are as they were shown, as they are now stored."""
    now = objects_of(db, {*shown.items.tolist()})
    now = now[np.isin(now.ids, shown.ids)]
    stamps = zip(shown, shown.records[_SHOWN].tolist(), _classes(shown, now), strict=True)
    was = {*stamps}
    stamps = zip(now, now.records[_SHOWN].tolist(), _classes(now, now), strict=True)
    return now[[each in was for each in stamps]]


def _classes(objects: Found, now: Found) -> list[str]:
    """Name their classes as those are called now."""
    return [now.names[key] for key in objects.records["class"].tolist()]
