"""Bringing in the labels that lie beside a project's pictures, without being asked."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path, PurePath
from threading import RLock

from inkapp.errors import InkappError
from inkapp.formats.annotations.scope import Scope
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels, bare_pictures, first_labels
from inkapp.formats.pictures import is_picture
from inkapp.progress import Progress, silent
from inkapp.project.items import Status
from inkapp.project.project import Project
from inkapp.project.sources import CHUNK, NO_SIDECARS
from inkapp.tasks.batch.running import Report, counted, describe_bare, describe_losses
from inkapp.tasks.projects.files import FEW_ITEMS
from inkapp.tasks.projects.identity import as_held, identify
from inkapp.tasks.projects.storing import as_sidecar


class FoundLabels:
    """The annotation sets that one search has found for the pictures of a folder."""

    def __init__(self, scope: Scope) -> None:
        from inkapp.formats.annotations.finding import find_annotations

        self._folder = scope.folder
        found = find_annotations(scope.top, enters=scope.enters)
        self.sets = [each for each in found if self._concerns(each)]

    def read(self, picture: Path) -> PictureLabels | None:
        """A set that cannot be listed may label any picture of its dataset, so that raises too."""
        own = (partial(each.labels, picture) for each in self.sets if picture in each.pictures)
        return first_labels(own) or first_labels(
            read for each in self._broken(picture) for read in each.pictures.values()
        )

    def left_behind(self, project: Project) -> set[Path]:
        """List the missing pictures that were only renamed. Their labels went with them."""
        stems = {PurePath(name).stem for name in project.sidecars.former_paths()}
        named = (path for each in self.sets for path in each.pictures if path.stem in stems)
        return {path for path in named if not (is_picture(path) and path.is_file())}

    def strays(self, project: Project) -> Iterator[str]:
        """Say what is wrong with each label file that has no picture."""
        renamed = self.left_behind(project)
        for each in self.sets:
            for path, read in each.pictures.items():
                is_known = path in each.embedded or path in renamed
                if self._folder in path.parents and not (is_known or path.is_file()):
                    try:
                        read()
                    except InkappError as error:
                        yield str(error)

    def _concerns(self, found: AnnotationSet) -> bool:
        if found.is_broken:
            return self._folder in found.root.parents or self._folder.is_relative_to(_home(found))
        return any(self._folder in path.parents for path in found.pictures)

    def _broken(self, picture: Path) -> list[AnnotationSet]:
        return [each for each in self.sets if each.is_broken and _home(each) in picture.parents]


def _home(broken: AnnotationSet) -> Path:
    return Tree.dataset_of(broken.root)


class SidecarReader:
    """The reader of a project's sidecars, as they are when it first looks. Any thread may call it.

    While they are as the project last saw them, that costs one listing and no search.

    Attributes:
        changed: Gains each item whose labels it has changed, for the caller to take.
    """

    def __init__(self, project: Project) -> None:
        self.changed = deque[int]()
        self._project = project
        self._lock = RLock()
        self._stamp: str | None = None
        self._found: FoundLabels | None = None
        self._problems: dict[str, None] = {}
        self._losses = Counter[str]()

    def bring(self, item: int) -> bool:
        """See that one item has its labels, and tell whether they are new.

        If they cannot be read, the project records why.
        """
        if not self._project.sidecars.is_due(item, stamp := self._current_stamp()):
            return False
        path = self._project.item(item).path
        assert path is not None
        if (is_new := self._take(item, self._project.folder / path)) is None:
            self._project.sidecars.note([item], stamp)
        return bool(is_new)

    def bring_all(self, progress: Progress = silent) -> Report:
        """See that every item has its labels, and report on all that was read since last time."""
        project, stamp = self._project, self._current_stamp()
        due, unlabelled = project.sidecars.due(stamp), list[int]()
        for index, (item, path) in enumerate(due.items()):
            if self._take(item, project.folder / path) is None:
                unlabelled.append(item)
            if len(unlabelled) == CHUNK:
                project.sidecars.note(unlabelled, stamp)
                unlabelled.clear()
            progress(index / len(due), "Reading labels")
        if unlabelled:
            project.sidecars.note(unlabelled, stamp)
        if stamp != NO_SIDECARS and not project.sources.exceed(0):
            self._search()  # It may explain why the folder shows no pictures.
        return self._report(len(due))

    @cached_property
    def _scope(self) -> Scope:
        sources = self._project.sources
        return Scope(self._project.folder, sources.is_scanned() or sources.exceed(FEW_ITEMS))

    def _current_stamp(self) -> str:
        with self._lock:
            if self._stamp is None:
                self._stamp = self._scope.stamp()
            return self._stamp

    def _search(self) -> FoundLabels:
        with self._lock:
            self._found = self._found or FoundLabels(self._scope)
            return self._found

    def _take(self, item: int, picture: Path) -> bool | None:
        """Do as `bring` does, but for a picture with no labels, store nothing and give None."""
        sidecars, stamp = self._project.sidecars, self._current_stamp()
        if stamp == NO_SIDECARS:
            return None
        try:
            if not (labels := self._search().read(picture)):
                return None
            known = self._project.sources.identity(item)
            now = (known and as_held(picture, 0, known)) or identify(picture)
            is_new = sidecars.take(item, stamp, as_sidecar(labels), now)
        except InkappError as error:
            sidecars.note([item], stamp, str(error))
            with self._lock:
                self._problems[str(error)] = None
            return False
        if is_new:
            self.changed.append(item)
            with self._lock:
                self._losses.update(labels.losses)
        return is_new

    def _report(self, done: int) -> Report:
        """Also let go of what the search found, which may be large."""
        with self._lock:
            found, self._found = self._found, None
            problems, self._problems = self._problems, {}
            losses, self._losses = self._losses, Counter()
        problems |= dict.fromkeys(found.strays(self._project) if found else ())
        sets = found.sets if found else ()
        notes = (*describe_losses(losses), *_embedded(sets), *self._bare(sets))
        return Report(done, 0, tuple(problems), "picture", notes=notes)

    def _bare(self, sets: Sequence[AnnotationSet]) -> tuple[str, ...]:
        project, bare = self._project, bare_pictures(sets)
        new = (each.path for each in (project.items() if bare else ()) if each.status is Status.NEW)
        return describe_bare(sum(project.folder / path in bare for path in new if path))


def _embedded(sets: Sequence[AnnotationSet]) -> Iterator[str]:
    """Unpacking writes files among the user's own, so it is not done unasked."""
    if count := sum(len(each.embedded) for each in sets):
        yield f"Inside label files: {counted(count, 'picture')}. Import the folder to unpack those."
