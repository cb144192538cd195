"""Reads Label Studio's exports, and the files of tasks that are made for it to import."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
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

    @property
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


def _results(task: Entry, work: Work | None) -> list[Entry]:
    return (work and task[work.key][work.position].get(RESULT)) or []


def _detect(tree: Tree) -> Iterable[list[Path]]:
    """Group the files by dataset."""
    datasets = defaultdict(list)
    for file in tree.take(".json", _has_tasks):
        datasets[tree.dataset_of(file.parent)].append(file)
    return datasets.values()


def _has_tasks(file: Path) -> bool:
    head = reading.read_head(file)
    is_task = bool(_DATA.search(head) and _WORKS.search(head))
    if _LIST.match(head):
        return is_task or (bool(_TASK.search(head)) and b'"category_id"' not in head)
    return bool(is_task or (_WORKS.search(head) and _TASK.search(head))) and not _COCO.search(head)


def _open(tree: Tree, files: list[Path]) -> Iterator[AnnotationSet]:
    """The files of one dataset make one set, whose classes are first those of any config."""
    dataset = tree.dataset_of(files[0].parent)
    finder, configs = urls.PictureFinder(tree, dataset), []
    claims, strays = defaultdict[Path, list[_Task]](list), dict[Path, reading.Reader]()
    uses: list[tuple[str, list[str]]] = []
    for file in *_configs(dataset, files), *files:
        try:
            with reading.naming(file):
                if file not in files:
                    configs.append(config.read_config(file))
                    continue
                folders = tree.picture_folders(file.parent)
                for task in (_Task.of(file, each) for each in load_tasks(file)):
                    uses += [(r.class_name, [p.class_name for p in r.points]) for r in task.regions]
                    own = (tree.entry(each, task.subset_name) for each in folders)
                    if picture := task.url and finder.find(
                        task.url, [*filter(None, own), *folders]
                    ):
                        claims[picture].append(task)
                    elif task.work:
                        strays[file / f"task {len(strays) + 1}"] = _unfound(task)
        except InkappError as error:
            yield reading.unreadable(NAME, file, error)
    classes, pictures = _classes(ClassList.united(configs), uses), dict[Path, reading.Reader]()
    for picture, tasks in claims.items():
        best = max(urls.likeness(each.url, picture) for each in tasks)
        own_tasks = [each for each in tasks if urls.likeness(each.url, picture) == best]
        pictures[picture] = partial(_read, own_tasks, picture, classes.skeletons)
        for each in tasks:
            if each.work and urls.likeness(each.url, picture) != best:
                strays[each.file / f"task {len(strays) + 1}"] = _unfound(each)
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
            f"Task {task.entry.get('id')!s:.20} of {task.file} is not of one picture file. "
            "Give tasks that each have one."
        )
    )


def _classes(declared: ClassList, uses: Sequence[tuple[str, list[str]]]) -> ClassList:
    """`uses` are each object's class and keypoints. A label that only names points is no class."""
    places = {name: place for place, name in enumerate(declared)}
    points = defaultdict[str, dict[str, None]](dict)
    for name, own in uses:
        points[name] |= dict.fromkeys(own)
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
        losses = [
            *_losses(tasks, task),
            *["regions without a shape"] * (len(task.regions) - len(objects)),
        ]
        losses += [
            f"{each.get('type')!s:.40} results" for each in rest if each.get("type") != CHOICES
        ]
        meta = task.entry.get("meta")
        return PictureLabels(
            frame,
            objects,
            tags=tuple(dict.fromkeys(reading.text_of(tag) for tags in chosen for tag in tags)),
            losses=tuple(losses),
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
