"""The statistics and the duplicates of any dataset. Nothing here changes it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.formats.pictures import is_picture
from inkapp.formats.subsets import subsets_by_folder
from inkapp.progress import Progress, stage
from inkapp.project.imports import is_settled
from inkapp.project.items import Kind, page_name
from inkapp.project.objects import NOT_OBJECTS
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.search.sizes import ink_size, shape_size
from inkapp.tasks.batch.running import (
    BatchError,
    Source,
    describe_losses,
    run_batch,
)
from inkapp.tasks.datasets.dataset import Dataset, open_datasets
from inkapp.tasks.datasets.inputs import distinct, unlabelled_pictures
from inkapp.tasks.projects.opening import rescan
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.storing import symbols_to_store
from inkapp.tasks.projects.sweep import sweep
from inkapp.tasks.statistics.census import Census
from inkapp.tasks.statistics.duplicates import (
    Comparable,
    find_duplicates,
    project_duplicates,
)
from inkapp.tasks.statistics.groups import Duplicates, Member
from inkapp.tasks.statistics.projects import Statistics, project_statistics


@dataclass(frozen=True)
class Overview:
    """All that `inkapp stats` tells.

    Attributes:
        duplicates: None if they were not looked for.
        problems: A line for each file whose labels could not be read.
        notes: Sentences about how the files were read.
    """

    statistics: Statistics
    duplicates: Sequence[Duplicates] | None
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def overview(path: Path, progress: Progress, *, duplicates: bool = True) -> Overview:
    """Describe a project, or a file, folder or zip in any format that can be imported."""
    folder = path.parent if path.name == PROJECT_FILE else path
    counting, comparing = stage(progress, 0, 0.5), stage(progress, 0.5, 1) if duplicates else None
    if os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (false, where Path raises)
        with Project(folder, read_only=True) as project:
            return _of_project(project, counting, comparing)
    with open_datasets([path], unreviewed=True) as (dataset,):
        return _of_files(dataset, counting, comparing)


def _of_project(project: Project, counting: Progress, comparing: Progress | None) -> Overview:
    """Do to a copy what opening it would, so that the figures are those of the window."""
    project.work_on_copy()
    changes = rescan(project, counting)
    report = sweep(project, SidecarReader(project), counting)
    duplicates = project_duplicates(project, comparing) if comparing else None
    notes = (*filter(None, [changes.summary]), *report.notes)
    return Overview(project_statistics(project), duplicates, report.problems, notes)


def _of_files(dataset: Dataset, counting: Progress, comparing: Progress | None) -> Overview:
    labelled: list[Source[Any]] = [*dataset.pictures, *dataset.drawings]
    sources, top = distinct(labelled + unlabelled_pictures(dataset.path)), dataset.path.absolute()
    by_folder = subsets_by_folder(each.name.parent for each in sources)
    census, comparables = Census(), list[Comparable]()

    def read(source: Source[Any]) -> tuple[Kind, Census]:
        kind = Kind.IMAGE if source.path and is_picture(source.path) else Kind.INK
        return kind, _count(source.read(), by_folder[source.name.parent])

    def keep(source: Source[Any], result: tuple[Kind, Census]) -> None:
        kind, counts = result
        census.add(counts)
        if comparing and source.path:
            path = source.path.absolute()
            name = path.relative_to(top) if top in path.parents else source.name
            member = Member(page_name(name.as_posix(), source.page), next(iter(counts.subsets)))
            comparables.append(Comparable.of_file(member, kind, path, source.page))

    report = run_batch([e.reading(partial(read, e)) for e in sources], keep, "Counting", counting)
    if not report.done:
        nothing = f"There is no ink and there are no pictures in {dataset.origin}. Choose another."
        raise BatchError(report.problems or (nothing,))
    duplicates = find_duplicates(comparables, comparing) if comparing else None
    notes = (*describe_losses(census.losses), *dataset.notes)
    return Overview(Statistics(census, dataset.classes), duplicates, report.problems, notes)


def _count(labels: InkLabels | PictureLabels | None, folders_subset: str) -> Census:
    if labels is None:
        return Census.of_item((), folders_subset, accepted=False)
    subset = labels.subset or folders_subset
    if isinstance(labels, PictureLabels):
        objects = [each for each in labels.objects if each.class_name not in NOT_OBJECTS]
        census = Census.of_item(objects, subset, labels.accepted, labels.losses)
        census.add_sizes(Kind.IMAGE, [shape_size(o.shape) for o in objects if o.is_confirmed])
        return census
    symbols = [each for each in symbols_to_store(labels) if each.class_name not in NOT_OBJECTS]
    confirmed = labels.keeping(lambda each: each.is_confirmed).drawing
    accepted = labels.accepted and is_settled(confirmed, partial=labels.partial)
    census = Census.of_item(symbols, subset, accepted)
    inks = ([p.points(labels.strokes) for p in o.pieces] for o in symbols if o.is_confirmed)
    census.add_sizes(Kind.INK, [*map(ink_size, inks)])
    return census
