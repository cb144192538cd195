"""Reads YOLO's sets: a text file a picture, and a row an object."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.review_file import Reviews
from inkapp.formats.annotations.text_labels import read_rows
from inkapp.formats.annotations.tree import Tree, name_in_dataset
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.yolo.data_file import DataFile, read_data_file
from inkapp.formats.yolo.kinds import Kind, keypoints_in, kind_of
from inkapp.formats.yolo.layouts import Layout, find_layouts
from inkapp.formats.yolo.rows import YOLO, Rows
from inkapp.formats.yolo.subsets import Subsets
from inkapp.geometry import Skeleton
from inkapp.project.class_list import ClassList


def _open(tree: Tree, layout: Layout) -> Iterator[AnnotationSet]:
    files, listed = list(filter(None, layout.pairs.values())), layout.listed
    try:
        if not layout.sample:
            raise InkappError(
                f"{listed} has no folders of images and labels beside it. Move it to them."
            )
        given = read_data_file(listed) if listed else DataFile(_numbered(files))
        data = given if given.keypoints or given.task else _with_keypoints(given, layout)
        subsets = Subsets(tree, listed.parent if listed else layout.folder, data.paths)
    except InkappError as error:
        yield reading.unreadable(Kind.POLYGONS.value, listed or layout.sample[0], error)
        return
    kind = Kind.POSE if data.keypoints else kind_of(layout.sample, data.task)
    rows = Rows(
        files,
        data.classes,
        data.keypoints,
        are_rotated=kind is Kind.ROTATED,
        may_be_short=not given.keypoints,
    )
    read = partial(_read, rows, Reviews(), subsets, layout.folder)
    readers: dict[Path, reading.Reader] = {
        picture: partial(read, file, picture) if file else reading.no_labels
        for picture, file in layout.pairs.items()
    }
    failures = {file: reading.missing(file) for file in layout.strays}
    found = reading.gathered(kind.value, layout.folder, data.classes, readers, failures)
    yield replace(found, bare={picture for picture, file in layout.pairs.items() if not file})


def _with_keypoints(data: DataFile, layout: Layout) -> DataFile:
    """Supply the `kpt_shape` that a set's rows show it to lack."""
    if not (shape := keypoints_in(layout.sample)):
        return data
    skeletons = dict.fromkeys(data.classes, Skeleton.numbered(shape.points))
    classes = ClassList(
        data.classes, skeletons=skeletons, dataset_source=data.classes.dataset_source
    )
    return replace(data, classes=classes, keypoints=shape)


def _numbered(files: Iterable[Path]) -> ClassList:
    """Without a list, classes are named by their ids. A bad file fails when it is read."""
    count = 0
    for file in files:
        with suppress(InkappError), reading.naming(file):
            ids = [int(float(row.split(maxsplit=1)[0])) for _, row in read_rows(file)]
            count = max([count, *(each + 1 for each in ids if each < reading.MOST_CLASSES)])
    return ClassList(map(str, range(count)))


def _read(
    rows: Rows, reviews: Reviews, subsets: Subsets, dataset: Path, file: Path, picture: Path
) -> PictureLabels:
    review = reviews.of(file)
    with reading.naming(file):
        labels = reading.upright_labels(partial(rows.labels, file), picture)
    source = {YOLO: {"name": name_in_dataset(picture, dataset)}}
    labels = replace(labels, subset=subsets.of(picture), source=source)
    return review.applied(labels) if review else labels


READER = reading.SetReader(find_layouts, _open)
