"""Giving items the labels of imported files. The user's own work is never replaced."""

from collections import Counter
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.formats.ink.files import parse_ink_labels
from inkapp.ink.strokes import merge_pieces
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Status
from inkapp.project.merging.revisions import Revision
from inkapp.project.project import Project
from inkapp.tasks.projects.identity import is_replaced, read_source
from inkapp.tasks.projects.loading import InkSource
from inkapp.tasks.projects.placing import Arrival
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.storing import as_sidecar, objects_to_store, symbols_to_store

_PER_TRANSACTION = 50
"""Pictures that are stored together. An edit in the window may have to wait for that many."""


class _Waiting(NamedTuple):
    item: int
    labels: PictureLabels


class Merger:
    """The writer of one import's labels. Call `flush` at the end.

    Attributes:
        changed: The items that have gained any.
        corrected: Those of them for which a file took the place of an earlier one.
        losses: Counts what was not carried over, by a phrase for it.
    """

    def __init__(self, project: Project) -> None:
        self.changed, self.losses = set[int](), Counter[str]()
        self.corrected = set[int]()
        self._project, self._sidecars = project, SidecarReader(project)
        self._waiting: list[_Waiting] = []
        self._later: list[_Waiting] = []
        self._drawings: dict[int, InkLabels] = {}
        self._class_lists: dict[tuple[int, bool], object] = {}

    def picture(self, item: Item, labels: PictureLabels, *, is_beside: bool) -> None:
        """Labels that lie beside their picture are recorded as such, so as to follow their file."""
        project = self._project
        if is_beside and not project.imports.is_touched(item.id):
            if self._sidecars.bring(item.id):
                self._note_change(item.id, labels)
            if project.sidecars.is_anothers(str(item.path), as_sidecar(labels)):
                self.losses["labels of pictures that were renamed without them"] += 1
                return
            if is_replaced(project, item):
                raise InkappError(
                    f"{item.path} has changed since it was labelled. Put the original back."
                )
        is_labelled = project.imports.is_touched(item.id) or project.imports.tally([item.id])[0]
        (self._later if labels.accepted and is_labelled else self._waiting).append(
            _Waiting(item.id, labels)
        )
        if len(self._waiting) >= _PER_TRANSACTION:
            self._store_waiting()

    def drawing(self, item: Item, arrival: Arrival, page: int) -> None:
        """Give a drawing the symbols that another file has for the same ink."""
        project = self._project
        labels = parse_ink_labels(read_source(arrival.path)[0], arrival.path, page)
        stored = project.page(item.id)
        if not labels.objects or _symbols(labels) == _symbols(stored):
            return
        if item.path is None or project.imports.is_touched(item.id):
            self._drawings[item.id] = labels
        elif stored.accepted and not labels.accepted:
            self.losses["suggestions for drawings that are accepted"] += 1
        else:
            fingerprint = read_source(project.folder / item.path)[1]
            InkSource(labels, fingerprint).store(project, item.id, again=True)
            self.changed.add(item.id)

    def flush(self) -> None:
        """Items that had labels come last, so that all their corrections are one step of undo."""
        self._store_waiting()
        revisions = {
            item: Revision(symbols_to_store(labels), strokes=labels.strokes, links=labels.links)
            for item, labels in self._drawings.items()
            if labels.accepted
        }
        for item, each in self._later:
            if not self._project.imports.is_touched(item):
                self._list_classes(each)
            revisions[item] = Revision(objects_to_store(each), each.classes)
        self.corrected = self._project.merges.revise(revisions) if revisions else set()
        self.changed |= self.corrected
        for _ in self._drawings.keys() - self.corrected:
            self.losses["labels of drawings that you have worked on"] += 1
        for start in range(0, len(self._later), _PER_TRANSACTION):
            self._waiting = self._later[start : start + _PER_TRANSACTION]
            self._store_waiting()

    def _store_waiting(self) -> None:
        with self._project.imports.together():
            for item, labels in self._waiting:
                self._store(item, labels)
        self._waiting.clear()

    def _store(self, item: int, labels: PictureLabels) -> None:
        imports = self._project.imports
        imports.subset(item, labels.subset)
        if imports.is_touched(item):
            if item not in self.corrected:
                self.losses["labels of pictures that you have worked on"] += 1
            return
        if not labels.accepted and self._project.item(item).status is Status.ACCEPTED:
            self.losses["suggestions for pictures that are accepted"] += 1
            return
        imports.frame(item, labels.frame)
        self._list_classes(labels)
        objects, tags = objects_to_store(labels), labels.tags
        if imports.objects(
            item, objects, tags, labels.classes, reviewed=labels.accepted, partial=labels.partial
        ):
            self._note_change(item, labels)
        imports.source_fields(item, labels.source, labels.note)

    def _list_classes(self, labels: PictureLabels) -> None:
        """A set's pictures share one list of them."""
        if (key := (id(labels.classes), labels.accepted)) not in self._class_lists:
            self._class_lists[key] = labels.classes
            self._project.imports.classes(labels.classes.brought(accepted=labels.accepted))

    def _note_change(self, item: int, labels: PictureLabels) -> None:
        if item not in self.changed:
            self.losses.update(labels.losses)
        self.changed.add(item)


def _symbols(drawing: InkLabels | InkPage) -> object:
    return Counter(
        (o.class_name, merge_pieces(o.pieces), o.is_confirmed, o.traits.attributes)
        for o in drawing.objects
    )
