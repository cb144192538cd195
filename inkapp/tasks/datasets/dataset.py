"""Datasets, whatever their form, and whether they hold ink or pictures."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.archives import unzipped
from inkapp.formats.exchange import BACKGROUND, InkLabels, Labels, PictureLabels, bare_pictures
from inkapp.formats.files import find_files
from inkapp.formats.masks.folder import MaskFolder, is_mask_folder
from inkapp.formats.subsets import subsets_by_folder
from inkapp.project.class_list import ClassList, Slot
from inkapp.project.items import Item
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch.running import Content, Source, UnreviewedError, describe_bare
from inkapp.tasks.datasets.drawings import project_drawings
from inkapp.tasks.datasets.inputs import bad_source, distinct, labelled_sources
from inkapp.tasks.datasets.photographs import PageOfFile, Photograph, project_photographs
from inkapp.tasks.datasets.pictures import project_pictures, set_sources, shown_classes, united
from inkapp.tasks.datasets.screening import reviewed
from inkapp.tasks.projects.locating import project_around, real_place
from inkapp.tasks.projects.moves import follow_moves


@dataclass(frozen=True)
class Dataset:
    """The sources of a file, folder or project.

    Attributes:
        classes: All that its pictures have, in a lasting order. Its drawings may have more.
        archive: The zip that `path` was unpacked from for the while, if any.
        numbering: A project's classes by their ids, with the ids that were given up.
        arrivals: The place of each of a project's items, in the order in which they were labelled.
        copies: The groups of a project's items that are known to have the same content.
        photographs: The pictures that have tracings, whose sources have the same path and page.
        notes: Sentences about how its files were read.
    """

    path: Path
    drawings: Sequence[Source[InkLabels]]
    pictures: Sequence[Source[PictureLabels]]
    classes: ClassList = field(default_factory=ClassList)
    archive: Path | None = field(default=None, kw_only=True)
    numbering: Sequence[Slot] = ()
    arrivals: Mapping[int, int] = field(default_factory=dict)
    copies: Sequence[Sequence[int]] = field(default=(), kw_only=True)
    photographs: Mapping[PageOfFile, Photograph] = field(default_factory=dict, kw_only=True)
    notes: tuple[str, ...] = ()

    @property
    def origin(self) -> Path:
        """The path that the user knows it by."""
        return self.archive or self.path

    @property
    def table(self) -> tuple[str, ...]:
        """The classes by their ids in a mask. A mask folder keeps its own."""
        own = MaskFolder.at(self.path).classes if is_mask_folder(self.path) else ()
        is_plain = own and not (self.path / PROJECT_FILE).exists()
        return tuple(dict.fromkeys([*own, *([] if is_plain else [BACKGROUND]), *self.classes]))

    def screened(self, unreviewed: bool) -> "Dataset":
        """Leave out what nobody has accepted, unless that is asked for."""
        if unreviewed:
            return self
        drawings, pictures = map(reviewed, self.drawings), map(reviewed, self.pictures)
        return replace(self, drawings=list(drawings), pictures=list(pictures))

    def with_subsets(self) -> "Dataset":
        """Give what has no subset that of its folder."""
        drawings, pictures = _in_subsets(self.drawings), _in_subsets(self.pictures)
        return replace(self, drawings=drawings, pictures=pictures)

    @property
    def has_ink(self) -> bool:
        return any(map(_gives_labels, self.drawings))

    @property
    def has_pictures(self) -> bool:
        return any(map(_gives_labels, self.pictures))

    @property
    def has_only_pictures(self) -> bool:
        """With no ink at all, even pictures that fail count, so that their problems are told."""
        return self.has_pictures and not self.has_ink if self.drawings else bool(self.pictures)


@contextmanager
def open_datasets(paths: Iterable[Path], unreviewed: bool = False) -> Iterator[list[Dataset]]:
    """Open files, folders, zips and projects. `unreviewed` adds the suggestions that they hold.

    One that cannot be listed has, of each kind, one source that raises the reason.
    """
    with ExitStack() as stack:
        datasets = []
        for path in paths:
            try:
                (place,) = stack.enter_context(unzipped([path]))
                dataset = _open(place, stack, unreviewed).screened(unreviewed)
                datasets.append(dataset if place == path else replace(dataset, archive=path))
            except InkappError as error:
                failing = [bad_source(path, str(error))]
                datasets.append(Dataset(path, failing, failing))
        yield datasets


def project_dataset(project: Project, unreviewed: bool) -> Dataset:
    """List a project's items as they stand, with their suggestions.

    The classes that only suggestions have are listed if those are to be used: with `unreviewed`.
    """
    follow_moves(project)
    pictures, classes = project_pictures(project)
    shown = shown_classes(pictures) if unreviewed else ()
    drawings = project_drawings(project)
    classes = ClassList.united([classes, shown])
    numbering, arrivals = project.class_numbering(), project.records.arrivals()
    dataset = Dataset(
        project.folder, drawings, pictures, classes, numbering, arrivals
    ).with_subsets()
    chosen = {each.id: each for each in project.items() if each.subset_chosen or each.writer_chosen}
    photographs = project_photographs(project)
    chosen |= {each.tracing: each.item for each in photographs.values() if each.item.id in chosen}
    return replace(
        dataset,
        drawings=_as_chosen(dataset.drawings, chosen),
        pictures=_as_chosen(dataset.pictures, chosen),
        copies=project.sources.duplicates(),
        photographs=photographs,
    )


def drawings_of(datasets: Sequence[Dataset], advice: str) -> list[Source[InkLabels]]:
    """List the drawings, and refuse with `advice` a dataset that has only pictures."""
    sources: list[Source[InkLabels]] = []
    for each in datasets:
        if each.has_only_pictures:
            raise InkappError(f"{each.origin} holds labelled pictures, not ink. {advice}")
        sources += each.drawings or [nothing_in(each)]
    return distinct(sources)


def pictures_of(dataset: Dataset, advice: str) -> Sequence[Source[PictureLabels]]:
    """List the pictures, and refuse with `advice` a dataset that has only ink."""
    if not dataset.has_pictures and dataset.has_ink:
        raise InkappError(f"{dataset.origin} holds labelled ink, not pictures. {advice}")
    return dataset.pictures or [nothing_in(dataset)]


def nothing_in(dataset: Dataset) -> Source[Any]:
    problem = (
        f"There is no labelled ink and there are no labelled pictures in {dataset.origin}. Give a "
        "project, files of ink, or pictures with labelme, COCO, YOLO, CVAT, Label Studio, VOC or "
        "mask files."
    )
    return bad_source(dataset.origin, problem)


def _open(path: Path, stack: ExitStack, unreviewed: bool) -> Dataset:
    """Wherever a project lists a file, what the user made of it counts, not what the file says."""

    def of_project(folder: Path) -> Dataset:
        return project_dataset(stack.enter_context(Project(folder, read_only=True)), unreviewed)

    folder = path.parent if path.name == PROJECT_FILE else path
    if os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (false, where Path raises)
        return of_project(folder)
    if around := project_around(real := real_place(path)):
        whole = of_project(around)
        drawings, pictures = _in(real, whole.drawings), _in(real, whole.pictures)
        return replace(whole, path=path, drawings=drawings, pictures=pictures)
    dataset = _of_files(path, stack)
    files = find_files(path, lambda file: file.name == PROJECT_FILE)
    for inner in (of_project(folder) for folder in sorted(file.parent for file in files)):
        place = inner.path.relative_to(path.absolute())
        dataset = Dataset(
            path,
            _superseded(dataset.drawings, inner.drawings, place),
            _superseded(dataset.pictures, inner.pictures, place),
            ClassList.united([dataset.classes, inner.classes]),
            photographs={**dataset.photographs, **inner.photographs},
        )
    return dataset


def _in(path: Path, sources: Iterable[Source[Content]]) -> list[Source[Content]]:
    """Keep those of one file or folder, named as from there."""
    top = path if path.is_dir() else path.parent
    return [
        replace(each, name=each.path.relative_to(top))
        for each in sources
        if each.path and each.path.is_relative_to(path)
    ]


def _superseded(
    sources: Iterable[Source[Content]], others: Sequence[Source[Content]], place: Path
) -> list[Source[Content]]:
    """Add the sources of the subfolder at `place`, instead of any from the same files."""
    taken = {each.path for each in others}
    kept = [each for each in sources if not (each.path and each.path.absolute() in taken)]
    return kept + [replace(each, name=place / each.name) for each in others]


def _in_subsets(sources: Sequence[Source[Labels]]) -> list[Source[Labels]]:
    def read(source: Source[Labels], subset: str) -> Labels | None:
        labels = source.read()
        return labels and replace(labels, subset=labels.subset or subset)

    folders = [each.name.parent for each in sources]
    subsets = subsets_by_folder(folders)
    return [
        each.reading(partial(read, each, subsets[folder])) if subsets[folder] else each
        for each, folder in zip(sources, folders, strict=True)
    ]


def _as_chosen(
    sources: Sequence[Source[Labels]], items: Mapping[int, Item]
) -> list[Source[Labels]]:
    """Put the subsets and writers that the user chose in place of those of files and folders."""

    def read(source: Source[Labels], item: Item) -> Labels | None:
        labels = source.read()
        if labels and item.subset_chosen:
            labels = replace(labels, subset=item.subset or "")
        return replace(labels, writer=item.writer) if labels and item.writer_chosen else labels

    return [
        each.reading(partial(read, each, item)) if (item := items.get(each.item or 0)) else each
        for each in sources
    ]


def _of_files(path: Path, stack: ExitStack) -> Dataset:
    sets = find_annotations(path.absolute())
    scratch = Path(stack.enter_context(TemporaryDirectory()))
    top = sets[0].root if len(sets) == 1 else path.absolute()
    pictures = united(source for each in sets for source in set_sources(each, top, scratch))
    drawings = [] if sets and path.is_file() else labelled_sources(path)
    classes = ClassList.united(each.classes for each in sets)
    notes = describe_bare(len(bare_pictures(sets)))
    return Dataset(path, drawings, pictures, classes, notes=notes).with_subsets()


def _gives_labels(source: Source[Any]) -> bool:
    try:
        return source.read() is not None
    except InkappError as error:
        return isinstance(error, UnreviewedError)
