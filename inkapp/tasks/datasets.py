"""Datasets, whatever their form, and whether they hold ink or pictures."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.mask_folders import is_mask_folder
from inkapp.ink.strokes import Drawing
from inkapp.project.pieces import is_scatter
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch import Source
from inkapp.tasks.picture_sources import Annotated, mask_folder_sources, project_sources
from inkapp.tasks.sources import accepted_sources, bad_source, distinct, labelled_sources


@dataclass(frozen=True)
class Dataset:
    """The sources of a file, folder or project. Only a project can have both kinds."""

    path: Path
    drawings: Sequence[Source[InkLabels]]
    pictures: Sequence[Source[Annotated]]

    @property
    def has_ink(self) -> bool:
        return any(map(_gives_labels, self.drawings))

    @property
    def has_pictures(self) -> bool:
        return any(map(_gives_labels, self.pictures))


@contextmanager
def open_datasets(paths: Iterable[Path], unreviewed: bool = False) -> Iterator[list[Dataset]]:
    """One that cannot be listed has, of each kind, one source that raises the reason."""
    with ExitStack() as projects:
        datasets = []
        for path in paths:
            try:
                datasets.append(_open(path, unreviewed, projects))
            except InkappError as error:
                failing = [bad_source(path, str(error))]
                datasets.append(Dataset(path, failing, failing))
        yield datasets


def drawings_of(datasets: Sequence[Dataset], advice: str) -> list[Source[InkLabels]]:
    """List the drawings, and refuse with `advice` a dataset that has only pictures."""
    for each in datasets:
        if each.has_pictures and not each.has_ink:
            raise InkappError(f"{each.path} holds labelled pictures, not ink. {advice}")
    return distinct(source for each in datasets for source in each.drawings)


def pen_drawings_of(datasets: Sequence[Dataset], advice: str) -> list[Source[Drawing]]:
    """List the drawings that a model can learn from or be judged on: no tables of points."""

    def read(source: Source[InkLabels]) -> Drawing | None:
        labels = source.read()
        return None if labels is None or is_scatter(labels.drawing) else labels.drawing

    return [source.reading(partial(read, source)) for source in drawings_of(datasets, advice)]


def pictures_of(datasets: Sequence[Dataset], advice: str) -> list[Source[Annotated]]:
    """List the pictures, and refuse with `advice` a dataset that has only ink."""
    sources: list[Source[Annotated]] = []
    for each in datasets:
        if not each.has_pictures and each.has_ink:
            raise InkappError(f"{each.path} holds labelled ink, not pictures. {advice}")
        problem = (
            f"There are no labelled pictures in {each.path}. "
            "Give a project, or a mask folder: images/ and masks/<stem>.png."
        )
        sources += each.pictures or [bad_source(each.path, problem)]
    return distinct(sources)


def project_dataset(project: Project, unreviewed: bool = False) -> Dataset:
    pictures = project_sources(project)
    if is_mask_folder(project.folder):
        # A mask folder that was opened in the window: what was accepted there replaces its mask.
        pictures = [*filter(_gives_labels, pictures), *mask_folder_sources(project.folder)]
    return Dataset(project.folder, accepted_sources(project, unreviewed), pictures)


def _open(path: Path, unreviewed: bool, projects: ExitStack) -> Dataset:
    folder = path.parent if path.name == PROJECT_FILE else path
    if os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (false, where Path raises)
        return project_dataset(projects.enter_context(Project(folder, read_only=True)), unreviewed)
    masked = mask_folder_sources(folder) if is_mask_folder(folder) else []
    return Dataset(path, labelled_sources(path), masked)


def _gives_labels(source: Source[Any]) -> bool:
    with suppress(InkappError):
        return source.read() is not None
    return False
