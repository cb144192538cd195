"""Reads Label Studio's exports, and the files of tasks that are made for it to import."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.label_studio import config, urls
from inkapp.formats.label_studio.document import (
    ANNOTATIONS,
    CHOICES,
    CONFIRMED,
    HEIGHT,
    IMAGE,
    NAME,
    PARTIAL,
    RESULT,
    SCORE,
    SUBSET,
    TARGET,
    WIDTH,
    Entry,
    Work,
    is_cancelled,
    load_tasks,
    works,
)
from inkapp.formats.label_studio.regions import Region, regions_in
from inkapp.formats.review import UNKNOWN_CONFIDENCE
from inkapp.formats.subsets import subset_named
from inkapp.geometry import Bounds, Skeleton
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject

_LIST = re.compile(rb"\W{0,3}\s*\[\s*\{")
_TASK = re.compile(rb'"(from_name|original_width|completed_by|annotation_id|file_upload)"\s*:')
_DATA = re.compile(rb'"data"\s*:\s*\{')
_WORKS = re.compile(rb'"(annotations|completions|predictions)"\s*:\s*\[')
_COCO = re.compile(rb'"(category_id|categories|licenses|file_name)"\s*:')


@dataclass(frozen=True)
class _Task:
    """A task, and the one of its annotations and predictions that is read, if it has any."""

    file: Path
    entry: Entry
    work: Work | None
    regions: list[Region]

    @classmethod
    def of(cls, file: Path, entry: Entry) -> Self:
        work = max(works(entry), default=None)
        return cls(file, entry, work, regions_in(_results(entry, work)))

    @property
    def results(self) -> list[Entry]:
        return _results(self.entry, self.work)

    @cached_property
    def data_key(self) -> str:
        """The key of its picture. It is empty if there is none, or the results are of several."""
        data = self.entry["data"]
        keys = [key for key, value in data.items() if urls.names_picture(value)]
        targets = {each.drawn.get(TARGET) for each in self.regions}
        if len(keys) > 1:
            keys = [key for key in keys if key in (targets or {IMAGE})]
        return keys[0] if len(keys) == 1 and len(targets) <= 1 else ""

    @property
    def url(self) -> str:
        return str(self.entry["data"].get(self.data_key, ""))

    @property
    def subset_name(self) -> str:
        data = self.entry["data"]
        return str(data.get(SUBSET) or data.get("split") or self.file.stem)


class _Found:
    """The tasks of a dataset. A picture belongs to those whose URLs are most like its path.

    Attributes:
        lost: The tasks that have no picture.
        points: For each class in use, the names that its objects' keypoints have.
    """

    def __init__(self) -> None:
        self.tasks: dict[Path, list[_Task]] = {}
        self.lost: list[_Task] = []
        self.points = defaultdict[str, dict[str, None]](dict)

    def add(self, task: _Task, picture: Path | None) -> None:
        for region in task.regions:
            self.points[region.class_name] |= {each.class_name: None for each in region.points}
        if picture is None:
            self.lost.append(task)
            return
        fits = [(urls.likeness(t.url, picture), t) for t in (*self.tasks.get(picture, ()), task)]
        best = max(fit for fit, _ in fits)
        self.tasks[picture] = [each for fit, each in fits if fit == best]
        self.lost += [each for fit, each in fits if fit != best]


def _results(task: Entry, work: Work | None) -> list[Entry]:
    return (work and task[work.key][work.position].get(RESULT)) or []


def _detect(tree: Tree) -> Iterable[list[Path]]:
    return tree.datasets(tree.take(".json", _has_tasks))


def _has_tasks(file: Path) -> bool:
    head = reading.read_head(file)
    is_task = bool(_DATA.search(head) and _WORKS.search(head))
    if _LIST.match(head):
        return is_task or (bool(_TASK.search(head)) and b'"category_id"' not in head)
    return bool(is_task or (_WORKS.search(head) and _TASK.search(head))) and not _COCO.search(head)


def _open(tree: Tree, files: list[Path]) -> Iterator[AnnotationSet]:
    """The files of one dataset make one set, whose classes are first those of any config."""
    dataset = tree.dataset_of(files[0].parent)
    finder, declared, found = urls.PictureFinder(tree, dataset), ClassList(), _Found()
    for file in _configs(dataset, files):
        try:
            with reading.naming(file):
                declared = ClassList.united([declared, config.read_config(file)])
        except InkappError as error:
            yield reading.unreadable(NAME, file, error)
    for file in files:
        folders = tree.picture_folders(file.parent)
        try:
            with reading.naming(file):
                for task in [_Task.of(file, each) for each in load_tasks(file)]:
                    found.add(task, finder.find(task.url, task.subset_name, folders))
        except InkappError as error:
            yield reading.unreadable(NAME, file, error)
    classes = _classes(declared, found.points)
    pictures: dict[Path, reading.Reader] = {
        picture: partial(_read, tasks, picture, classes.skeletons)
        for picture, tasks in found.tasks.items()
    }
    lost = enumerate((each for each in found.lost if each.work), 1)
    strays = {each.file / f"task {number}": _unfound(each) for number, each in lost}
    yield reading.gathered(NAME, dataset, classes, pictures, strays)


def _configs(dataset: Path, files: Sequence[Path]) -> list[Path]:
    folders = sorted({dataset, *(file.parent for file in files)})
    beside = (file for each in folders for file in sorted(each.glob("[!.]*.[xX][mM][lL]")))
    return [*filter(config.is_config, beside)]


def _unfound(task: _Task) -> reading.Reader:
    if task.url:
        return reading.missing(task.file, urls.path_in(task.url).name)
    return reading.failing(
        InkappError(
            f"{task.file} has a task that names no picture file, or several. Give each one picture."
        )
    )


def _classes(declared: ClassList, points: Mapping[str, Iterable[str]]) -> ClassList:
    """Add the classes and keypoints in use. A label that only names points is no class."""
    places = {name: place for place, name in enumerate(declared)}
    skeletons = dict(declared.skeletons)
    for name, names in points.items():
        known = skeletons.get(name, Skeleton(()))
        if new := [each for each in names if each not in known.names]:
            new.sort(key=lambda each: places.get(each, len(places)))
            skeletons[name] = Skeleton((*known.names, *new), known.edges)
    of_points = {name for each in skeletons.values() for name in each.names} - points.keys()
    return ClassList(
        (each for each in dict.fromkeys([*declared, *sorted(points)]) if each not in of_points),
        skeletons=skeletons,
        dataset_source=declared.dataset_source,
        unlisted=points.keys() - places,
    )


def _read(
    tasks: Sequence[_Task], picture: Path, skeletons: Mapping[str, Skeleton]
) -> PictureLabels:
    """Of several tasks for one picture, that with the preferred annotation is read."""
    task = max(tasks, key=lambda each: each.work or ())
    if other := next((each for each in tasks if _is_other_file(each.url, task.url)), None):
        raise InkappError(
            f"{task.file} labels both {task.url!r:.200} and {other.url!r:.200}, and either may be "
            f"{picture}. Give the pictures the names that they have there."
        )

    def labels_in(frame: Bounds) -> PictureLabels:
        made = (_object(task, each, frame, skeletons) for each in task.regions)
        objects = reading.limited(filter(None, made))
        taken = {id(result) for each in task.regions for result in each.all_results()}
        rest = [each for each in task.results if id(each) not in taken]
        chosen = (each["value"].get(CHOICES) or () for each in rest if each.get("type") == CHOICES)
        unread = (f"{r.get('type')!s:.40} results" for r in rest if r.get("type") != CHOICES)
        empty = ["regions without a shape"] * (len(task.regions) - len(objects))
        meta = task.entry.get("meta")
        return PictureLabels(
            frame,
            objects,
            tags=tuple(dict.fromkeys(reading.text_of(tag) for tags in chosen for tag in tags)),
            losses=(*_losses(tasks, task), *empty, *unread),
            accepted=bool(task.work and task.work.is_annotation),
            partial=isinstance(meta, dict) and meta.get(PARTIAL) is True,
            subset=subset_named(task.subset_name),
            source={NAME: _source(task, taken)},
        )

    with reading.naming(task.file):
        sizes = ((each.get(WIDTH), each.get(HEIGHT)) for each in task.results if each.get(WIDTH))
        return reading.upright_labels(labels_in, picture, next(sizes, (0, 0)), is_upright=True)


def _is_other_file(url: str, other: str) -> bool:
    return urls.path_in(url) != urls.path_in(other)


def _object(
    task: _Task, region: Region, frame: Bounds, skeletons: Mapping[str, Skeleton]
) -> PictureObject | None:
    """A region of an annotation may still have its prediction's score, but a person took it."""
    assert task.work is not None
    if not (shape := region.shape(frame, skeletons.get(region.class_name))):
        return None
    score = None
    if not (task.work.is_annotation or region.drawn.get(CONFIRMED) is True):
        holders = (
            *region.results,
            region.drawn["value"],
            task.entry[task.work.key][task.work.position],
        )
        scores = (each[SCORE] for each in holders if each.get(SCORE) not in (None, ""))
        score = next(scores, UNKNOWN_CONFIDENCE)
    source = {NAME: [*region.all_results()]}
    return reading.imported(region.class_name, shape, region.answers, score, source)


def _losses(tasks: Sequence[_Task], task: _Task) -> Iterator[str]:
    others = [work for each in tasks for work in works(each.entry)]
    if task.work:
        others.remove(task.work)
    for work in others:
        yield f"further {work.key} of a picture"
    for each in tasks:
        annotations = (a for a in each.entry.get(ANNOTATIONS) or () if isinstance(a, dict))
        yield from ("cancelled annotations" for a in annotations if is_cancelled(a))
        yield from ("drafts" for _ in each.entry.get("drafts") or ())
    yield from ("further labels of a region" for each in task.regions if len({*each.labels}) > 1)


def _source(task: _Task, taken: set[int]) -> dict[str, Any]:
    """Keep the task, with None in the place of each result that an object has taken."""
    entry, work = dict(task.entry), task.work
    if work:
        results = [None if id(each) in taken else each for each in task.results]
        entry[work.key] = listed = [*entry[work.key]]
        listed[work.position] = {**listed[work.position], RESULT: results}
    return {"task": entry, "read": work and [work.key, work.position], "key": task.data_key}


READER = reading.SetReader(_detect, _open)
