"""Comparing two datasets, whose items are matched by their content."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from inkapp.formats.content import content_as_jpeg, picture_content
from inkapp.formats.exchange import BACKGROUND, InkLabels, Labels
from inkapp.ink.strokes import PAPER
from inkapp.progress import Progress, silent, stage
from inkapp.project.project import Project
from inkapp.project.sources import ink_content
from inkapp.tasks.batch.running import BatchError, Source, counted, run_batch
from inkapp.tasks.comparing.agreement import Comparison, Version, Versions
from inkapp.tasks.datasets.dataset import Dataset, nothing_in, open_datasets, project_dataset
from inkapp.tasks.datasets.screening import NOT_CLASSES
from inkapp.tasks.projects.storing import renamed

_READING = 0.45
"""The share of the time that each side takes to read."""


class _Labelled(NamedTuple):
    """An item of one side. `content` is the digest of its pixels or ink."""

    source: Source[Any]
    content: str
    labels: Any

    @property
    def name(self) -> str:
        name, page = self.source.name.as_posix(), self.source.page
        return f"{name}, page {page + 1}" if page and self.source.path else name

    @property
    def is_jpeg(self) -> bool:
        return self.source.name.suffix.lower() in (".jpg", ".jpeg")


_Paired = list[tuple[_Labelled, _Labelled]]


@dataclass(frozen=True)
class _Side:
    """The labelled items of one dataset."""

    title: str
    items: Sequence[_Labelled]
    notes: tuple[str, ...]
    problems: tuple[str, ...]


def compare_paths(
    first: Path, second: Path, progress: Progress = silent, *, unreviewed: bool = False
) -> Comparison:
    """Compare any two datasets or projects.

    Only accepted items count, unless `unreviewed`. But a side in which nobody has accepted any
    label is a model's predictions, so its suggestions do.
    """
    with open_datasets([first, second], unreviewed=True) as (one, other):
        ours = _read(one, str(first), unreviewed, stage(progress, 0, _READING))
        theirs = _read(other, str(second), unreviewed, stage(progress, _READING, 2 * _READING))
        return _compare(ours, theirs, stage(progress, 2 * _READING, 1))


def compare_project(project: Project, path: Path, progress: Progress = silent) -> Comparison:
    """Compare an open project with a dataset, whose classes follow the project's renames."""
    ours = _read(
        project_dataset(project, False), "This project", False, stage(progress, 0, _READING)
    )
    with open_datasets([path], unreviewed=True) as (other,):
        theirs = _read(other, path.name, False, stage(progress, _READING, 2 * _READING))
        items = [each._replace(labels=renamed(project, each.labels)) for each in theirs.items]
        return _compare(ours, replace(theirs, items=items), stage(progress, 2 * _READING, 1))


def comparable(labels: Labels) -> Labels:
    """Leave out what marks no object: paper, ink with no class, and a partial picture's ground."""
    marks = NOT_CLASSES | {PAPER} | ({BACKGROUND} if labels.partial else set())
    return labels.keeping(lambda each: each.class_name not in marks)


def _read(dataset: Dataset, title: str, unreviewed: bool, progress: Progress) -> _Side:
    sources: list[Source[Any]] = [*dataset.drawings, *dataset.pictures] or [nothing_in(dataset)]
    reads = [each.reading(partial(_with_content, each)) for each in sources]
    items: list[_Labelled] = []
    report = run_batch(reads, lambda _, found: items.append(found), "Reading", progress)
    problems = tuple(dict.fromkeys(report.problems))
    if not items:
        raise BatchError(problems or (f"Nothing is labelled in {dataset.origin}.",))
    truth = [
        each._replace(labels=_confirmed(each.labels)) for each in items if each.labels.accepted
    ]
    if unreviewed or len(truth) == len(items):
        return _Side(title, items if unreviewed else truth, (), problems)
    if not any(each.labels.objects for each in truth):
        note = f"Nothing is accepted in {title}, so its suggestions count."
        return _Side(title, items, (note,), problems)
    note = f"Awaiting review in {title}, and left out: {counted(len(items) - len(truth), 'item')}."
    return _Side(title, truth, (note,), problems)


def _with_content(source: Source[Any]) -> _Labelled | None:
    if (labels := source.read()) is None:
        return None
    if isinstance(labels, InkLabels):
        return _Labelled(source, ink_content(labels.strokes), comparable(labels))
    assert source.path is not None
    return _Labelled(source, picture_content(source.path, source.page)[0], comparable(labels))


def _confirmed(labels: Version) -> Version:
    return labels.keeping(lambda each: each.is_confirmed)


def _compare(ours: _Side, theirs: _Side, progress: Progress) -> Comparison:
    paired = _paired(ours.items, theirs.items, progress)

    def versions() -> Iterator[Versions]:
        for index, (own, other) in enumerate(paired):
            progress(index / len(paired), "Comparing")
            yield Versions((own.name, other.name), own.labels, other.labels, own.source.item)

    alone = (
        f"{side.title} alone has labels for {counted(count, 'item')}."
        for side in (ours, theirs)
        if (count := len(side.items) - len(paired))
    )
    return replace(
        Comparison.of((ours.title, theirs.title), versions()),
        notes=(*alone, *ours.notes, *theirs.notes),
        problems=tuple(dict.fromkeys(ours.problems + theirs.problems)),
    )


def _paired(ours: Sequence[_Labelled], theirs: Sequence[_Labelled], progress: Progress) -> _Paired:
    """Pair items of one content, and then pictures with the JPEGs that an export made of them."""
    pairs, ours, theirs = _by_content(ours, theirs)
    return pairs + _by_content(_as_in(ours, theirs, progress), _as_in(theirs, ours, progress))[0]


def _by_content(
    ours: Sequence[_Labelled], theirs: Sequence[_Labelled]
) -> tuple[_Paired, Sequence[_Labelled], Sequence[_Labelled]]:
    """Also return what is left. Duplicates pair by path, then by file name, then in order."""
    pairs: _Paired = []
    keys: list[Callable[[_Labelled], object]]
    keys = [lambda each: each.name, lambda each: each.source.name.stem, lambda _: None]
    for key in keys:
        free, left = defaultdict[object, list[_Labelled]](list), []
        for each in reversed(theirs):
            free[each.content, key(each)].append(each)
        for each in ours:
            if alike := free[each.content, key(each)]:
                pairs.append((each, alike.pop()))
            else:
                left.append(each)
        ours, theirs = left, [each for some in free.values() for each in reversed(some)]
    return pairs, ours, theirs


def _as_in(
    items: Sequence[_Labelled], others: Sequence[_Labelled], progress: Progress
) -> list[_Labelled]:
    """Digest as JPEGs those pictures that are the size of a JPEG among the others."""
    frames = {each.labels.frame for each in others if each.is_jpeg}

    def encoded(each: _Labelled) -> _Labelled:
        labels, path = each.labels, each.source.path
        if isinstance(labels, InkLabels) or labels.frame not in frames or each.is_jpeg or not path:
            return each
        progress(0, "Comparing")
        return each._replace(content=content_as_jpeg(path, each.source.page))

    return list(map(encoded, items))
