"""Bringing ink, pictures and their labels into a project. Doing it twice adds nothing twice."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.reading import no_labels
from inkapp.formats.archives import unzipped
from inkapp.formats.exchange import PictureLabels, bare_pictures
from inkapp.formats.files import check_writable, find_files, noting_reads, walk
from inkapp.formats.pictures import is_picture
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Item, Kind
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store.database import Row
from inkapp.project.store.lock import OWN_FOLDER
from inkapp.tasks.batch.running import (
    MOST_NAMED,
    Report,
    Source,
    counted,
    describe_bare,
    describe_losses,
    listed_names,
    require_some,
    run_batch,
)
from inkapp.tasks.datasets.inputs import bad_source, distinct
from inkapp.tasks.datasets.pictures import Pictures, check_size, set_sources
from inkapp.tasks.projects.files import is_source
from inkapp.tasks.projects.loading import import_labelled
from inkapp.tasks.projects.merging import Merger
from inkapp.tasks.projects.moves import follow_moves
from inkapp.tasks.projects.placing import Arrival, Placer

_log = logging.getLogger(__name__)

_NOTHING = "There is nothing to import."
_NOUNS = {Kind.IMAGE: "picture", Kind.INK: "drawing"}


def import_to_folder(
    folder: Path, paths: Sequence[Path], progress: Progress = silent, *, only_classes: bool = False
) -> Report:
    """Import into a folder's project, and start one there if need be."""
    folder = folder.parent if folder.name == PROJECT_FILE else folder
    if missing := [path for path in paths if not path.exists()]:
        raise InkappError(f"There is no {missing[0]}. Check the path.")
    definitions = [classes_of(path) for path in paths if only_classes]
    with _started(folder) as project:
        if only_classes:
            return Report(sum(map(project.class_edits.adopt, definitions)), 0, (), "class")
        return import_into(project, paths, progress)


@contextmanager
def _started(folder: Path) -> Iterator[Project]:
    """Lend a folder's project. If the block fails and leaves a new one empty, that is removed."""
    file, own, is_wanted = folder / PROJECT_FILE, folder / OWN_FOLDER, True
    new = [path for path in (file, own, folder, *folder.parents) if not os.path.lexists(path)]
    check_writable(file)
    try:
        with Project(folder) as project:
            try:
                yield project
            except InkappError:
                is_wanted = file not in new or bool(project.sources.paths())
                raise
    finally:
        if not is_wanted:
            file.unlink()
            if own in new:
                shutil.rmtree(own)
            with suppress(OSError):  # A folder stays if anything else has been put there.
                for path in (path for path in (folder, *folder.parents) if path in new):
                    path.rmdir()


def classes_of(path: Path) -> list[Row]:
    """Read the classes of a project, given its folder or its file, for another to adopt."""
    folder = path.parent if path.name == PROJECT_FILE else path
    if not (folder / PROJECT_FILE).is_file():
        raise InkappError(f"{path} is no project. Choose a folder that holds {PROJECT_FILE}.")
    with Project(folder, read_only=True) as other:
        if definitions := other.class_edits.definitions():
            return definitions
    raise InkappError(f"The project {folder} has no classes yet. Choose another.")


def import_into(project: Project, paths: Sequence[Path], progress: Progress = silent) -> Report:
    """Files from outside the project's folder are copied into it, as its paths are relative.

    One that shows what an item does already lands on that item instead.
    """
    with unzipped(paths, stage(progress, 0, 0)) as unpacked:
        return _import_paths(project, unpacked, progress)


def _import_paths(project: Project, paths: Sequence[Path], progress: Progress) -> Report:
    follow_moves(project, progress=stage(progress, 0, 0))
    with TemporaryDirectory() as scratch, noting_reads() as read:
        pictures = partial(_pictures_in, [project.folder, *paths])
        bare = set[Path]()
        lists = {path: _list(project, path, pictures, Path(scratch), bare) for path in paths}
        folders = [sources for path, sources in lists.items() if path.is_dir()]
        files = [each for path, sources in lists.items() if not path.is_dir() for each in sources]
        report = _import(project, [*folders, files], progress)
    notes = (
        f"The work in the project {path} was not carried over: merge it."
        for path in paths
        if (path / PROJECT_FILE).is_file()
        and not path.samefile(project.folder)
        and _has_items(path)
    )
    unread = (*describe_bare(len(bare)), *_passed_over(project, paths, read))
    return replace(report, notes=(*report.notes, *unread, *notes))


def _has_items(folder: Path) -> bool:
    """Merely opening a folder of masks leaves a project there. One that is unreadable may have."""
    with suppress(InkappError), Project(folder, read_only=True) as other:
        return bool(other.items())
    return True


def _import(project: Project, groups: Sequence[Pictures], progress: Progress) -> Report:
    """Each group is one source, whose duplicates stay separate."""
    sources, before = [each for group in groups for each in group], project.sources.paths()
    found, report = _arrivals(sources, stage(progress, 0, 0.3))
    require_some(report, _NOTHING)
    placer = Placer(project, found.values(), stage(progress, 0.3, 0.4))
    for group in groups:
        placer.place(found[each.path] for each in group if each.path in found)
    problems = [*report.problems, *placer.copy(stage(progress, 0.4, 0.5))]
    items, merger = placer.enlist(), Merger(project)
    require_some(replace(report, done=len(items), problems=tuple(problems)), _NOTHING)
    with placer.flushing():
        problems += _label_drawings(project, merger, items, stage(progress, 0.5, 0.6))
        targets = {s: (a, items[a][0]) for s in sources if (a := found.get(s.path)) and a in items}
        problems += _label_pictures(project, merger, targets, stage(progress, 0.6, 1))
    pages = {item.id: item for some in items.values() for item in some}
    project.search.catch_up(pages)
    fresh = (
        all((not i.path or i.path in before) and i.id not in merger.changed for i in some)
        for some in items.values()
    )
    notes = (
        _tally(project, pages),
        *_corrected(project, merger.corrected),
        *describe_losses(merger.losses),
        *_duplicates(project),
        *_removed(pages),
    )
    return Report(len(items), 0, tuple(problems), "file", sum(fresh), notes)


def _arrivals(sources: Pictures, progress: Progress) -> tuple[dict[Path | None, Arrival], Report]:
    found: dict[Path | None, Arrival] = {}

    def keep(source: Source[Arrival], arrival: Arrival) -> None:
        found[source.path] = arrival

    files = [each.reading(partial(Arrival.of, each)) for each in distinct(sources)]
    return found, run_batch(files, keep, "Reading", progress, "file")


def _label_drawings(
    project: Project, merger: Merger, items: Mapping[Arrival, Sequence[Item]], progress: Progress
) -> list[str]:
    drawings = {arrival: pages for arrival, pages in items.items() if arrival.frame is None}
    problems = import_labelled(project, chain.from_iterable(drawings.values()), progress)
    for arrival, pages in drawings.items():
        try:
            for page, item in enumerate(pages):
                stored = project.item(item.id)
                if (stored.fingerprint, stored.page) != (arrival.pages[0].fingerprint, page):
                    merger.drawing(item, arrival, page)
        except InkappError as error:
            problems.append(str(error))
    return problems


def _label_pictures(
    project: Project,
    merger: Merger,
    targets: Mapping[Source[PictureLabels], tuple[Arrival, Item]],
    progress: Progress,
) -> Sequence[str]:
    home = project.folder.resolve()

    def keep(source: Source[PictureLabels], labels: PictureLabels) -> None:
        arrival, item = targets[source]
        check_size(arrival.path, arrival.frame.shape if arrival.frame else (0, 0), labels)
        merger.picture(item, labels, is_beside=arrival.is_in(home))

    report = run_batch(list(targets), keep, "Importing labels", progress)
    merger.flush()
    return report.problems


def _tally(project: Project, items: Mapping[int, Item]) -> str:
    kinds = Counter(_NOUNS[each.kind] for each in items.values())
    objects, classes = project.imports.tally(items)
    pages = " and ".join(counted(count, noun) for noun, count in kinds.items())
    labels = f"{counted(objects, 'object')} of {counted(classes, 'class')}"
    return f"That is {pages}, with {labels if objects else 'no objects'}."


def _removed(items: Mapping[int, Item]) -> Iterator[str]:
    if names := [each.name for each in items.values() if each.removed]:
        yield f"Removed earlier, and not brought back: {listed_names(names)}."


def _corrected(project: Project, items: Collection[int]) -> Iterator[str]:
    if items:
        yield f"Corrected {counted(len(items), 'item')}, which Undo takes back."
    if conflicts := {*items}.intersection(project.conflicts.items()):
        yield f"In conflict with your own changes: {counted(len(conflicts), 'item')}."


def _duplicates(project: Project) -> Iterator[str]:
    """If they are too many for the summary, the log has them all."""
    if groups := project.sources.duplicates():
        names = {each.id: each.name for each in project.items()}
        pairs = [f"{names[each]} = {names[ids[0]]}" for ids in groups for each in ids[1:]]
        for ids in groups if len(pairs) > MOST_NAMED else ():
            _log.warning("Duplicates: %s", " = ".join(names[each] for each in ids))
        yield f"Duplicates, kept as separate items: {listed_names(pairs)}."


def _passed_over(project: Project, paths: Sequence[Path], read: Collection[Path]) -> Iterator[str]:
    """Count the files in the given folders that no reader took."""
    home, names = project.folder.resolve(), []
    known = {str(each) for each in read}
    for folder in map(Path.resolve, paths):
        for parent, files in walk(folder, lambda path: path != home):
            unread = (
                Path(parent, name) for name in files if f"{parent}{os.sep}{name}" not in known
            )
            names += [
                file.relative_to(folder).as_posix()
                for file in unread
                if not (is_picture(file) or is_source(file) or file.name.startswith(PROJECT_FILE))
            ]
    if names:
        yield f"Not read: {counted(len(names), 'other file')} ({listed_names(sorted(names))})."


def _pictures_in(paths: Sequence[Path]) -> list[Path]:
    """List the pictures that masks may be of, which were written apart from them."""
    found = (find_files(path, is_picture) or [path] for path in map(Path.resolve, paths))
    return [file for files in found for file in files if is_picture(file) and is_source(file)]


def _list(
    project: Project, path: Path, pictures: Callable[[], list[Path]], scratch: Path, bare: set[Path]
) -> Pictures:
    """Name each file as if its folder were copied into the project, and add to the `bare` ones."""
    path, home = path.resolve(), project.folder.resolve()
    try:
        sets = find_annotations(path, pictures)
    except InkappError as error:
        return [bad_source(path, str(error))]
    bare |= bare_pictures(sets)
    blank = (each for each in sets if {*each.pictures.values()} == {no_labels})
    project.imports.classes([name for each in blank for name in each.classes])
    top = home if path.is_relative_to(home) else path.parent
    files = find_files(path, is_source) if path.is_dir() else [] if sets else [path]
    sources = [source for each in sets for source in set_sources(each, top, scratch)]
    masks = {mask for each in sets for mask in each.masks}
    sources += [Source(f.relative_to(top), f, lambda: None) for f in files if f not in masks]
    if home.is_relative_to(path) and top != home:  # It may hold copies from an earlier import.
        sources = [each for each in sources if home not in (each.path or path).parents]
    nothing = f"There is no ink and there are no pictures in {path}. Choose another folder."
    return sources or [bad_source(path, nothing)]
