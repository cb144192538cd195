"""The one way from datasets, and from a project's accepted items, to a model's examples."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels, PictureLabels, mask_table
from inkapp.image.labelled import Rgb
from inkapp.models.estimator import Classes, Example
from inkapp.models.kinds import ModelKind, kind_in
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind
from inkapp.project.models import Editions
from inkapp.project.pieces import is_scatter
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Report, Source, run_batch
from inkapp.tasks.datasets.dataset import Dataset, drawings_of, pictures_of
from inkapp.tasks.datasets.drawings import drawing_source
from inkapp.tasks.datasets.inputs import distinct
from inkapp.tasks.datasets.pictures import item_source, project_classes, with_pixels
from inkapp.tasks.datasets.screening import classed
from inkapp.tasks.syllabus import Syllabus

HOLDERS = 8
"""How many unread examples of each class say that they hold it."""


@dataclass(frozen=True)
class Medium:
    """Where the examples come from for one kind of item, and what to tell the user of them.

    Attributes:
        in_datasets: Lists the sources of labels, or refuses a dataset with the given advice.
        of_item: Gives the source of an item's labels.
        labelled: Reads a source's labels with their evidence, unless they teach nothing.
        is_small: Whether all the examples of a dataset fit in memory.
        contents: What datasets of it hold.
        other_model: What to use on a dataset that holds the other kind of item.
    """

    in_datasets: Callable[[Sequence[Dataset], str], Sequence[Source[Any]]]
    of_item: Callable[[Project, Item], Source[Any]]
    labelled: Callable[[Source[Any]], object]
    is_small: bool
    contents: str
    other_model: str

    def sources(self, datasets: Sequence[Dataset], advice: str) -> list[Source[Any]]:
        """List the drawings or pictures that a model can learn from or be judged on."""
        return list(map(self.with_evidence, self.in_datasets(datasets, advice)))

    def with_evidence(self, source: Source[Any]) -> Source[Any]:
        return source.reading(partial(self.labelled, source))


def _pen_drawing(source: Source[InkLabels]) -> InkLabels | None:
    labels = source.read()
    if labels is None or is_scatter(labels.drawing):
        return None
    labels = classed(labels)
    return labels if labels.objects else None


def _marked_picture(source: Source[PictureLabels]) -> tuple[Rgb, PictureLabels] | None:
    picture = with_pixels(source)
    return picture if picture and (picture[1].rejected or _has_known_pixels(picture[1])) else None


def _has_known_pixels(labels: PictureLabels) -> bool:
    frame = labels.frame
    void = labels.void.mask(frame)
    if labels.is_complete:
        return not (void and void.over(frame).all())
    return any(each.shape.mask(frame).without([void]) for each in labels.objects)


def _pictures(datasets: Sequence[Dataset], advice: str) -> list[Source[PictureLabels]]:
    return distinct(source for each in datasets for source in pictures_of(each, advice))


MEDIA = {
    Kind.INK: Medium(drawings_of, drawing_source, _pen_drawing, True, "ink", "a picture model"),
    Kind.IMAGE: Medium(_pictures, item_source, _marked_picture, False, "picture", "an ink model"),
}


def dataset_classes(datasets: Iterable[Dataset]) -> Classes:
    return tuple(dict.fromkeys(name for each in datasets for name in each.table))


def item_classes(project: Project) -> Classes:
    return mask_table(project_classes(project))


def dataset_examples(
    datasets: Sequence[Dataset], kind: ModelKind, advice: str, progress: Progress
) -> tuple[list[Example[Any]], Report]:
    medium = MEDIA[kind.medium]
    sources = medium.sources(datasets, advice)
    if medium.is_small:
        sources = list(map(_remembered, sources))
    readable, report = _readable(dict(enumerate(sources)), kind, progress)
    return list(map(_example, readable.values())), report


def item_examples(
    project: Project, syllabus: Syllabus, editions: Editions, progress: Progress
) -> tuple[dict[int, Example[Any]], Report]:
    """Take these editions of items' labels now, so that the user may go on working.

    An item that has changed already is left out, lest a model learn other labels than it records.
    """
    kind, sources, keys = kind_in(syllabus.role), {}, dict[int, Hashable]()
    for item in map(project.item, editions):
        progress(0, "Reading")
        keys[item.id] = _key(project, item.id, item.fingerprint, editions[item.id])
        sources[item.id] = MEDIA[kind.medium].with_evidence(
            _remembered(_taught(project, syllabus, item))
        )
    readable, report = _readable(sources, kind, progress)
    unchanged = (item for item in readable if syllabus.is_current(item, editions[item]))
    return {item: _example(readable[item], keys[item]) for item in unchanged}, report


def unread_examples(project: Project, syllabus: Syllabus, editions: Editions) -> list[Example[Any]]:
    """Stand for items at no cost, where few of many will be read."""
    medium, fingerprints = MEDIA[kind_in(syllabus.role).medium], project.records.fingerprints()
    held = project.records.latest_holders(HOLDERS)

    def read(item: int) -> object:
        return _read(medium.with_evidence(_taught(project, syllabus, project.item(item))))

    return [
        Example(
            partial(read, item),
            _key(project, item, fingerprints.get(item), edition),
            held.get(item, ()),
        )
        for item, edition in editions.items()
    ]


def _key(project: Project, item: int, fingerprint: str | None, edition: int) -> Hashable:
    return project.folder, item, fingerprint, edition


def _taught(project: Project, syllabus: Syllabus, item: Item) -> Source[Any]:
    """Give those of an item's labels that are a role's to learn."""
    source = MEDIA[item.kind].of_item(project, item)
    if item.kind is Kind.INK:
        return source
    return source.reading(
        lambda: (labels := source.read()) and labels.for_role(syllabus.role, syllabus.geometries)
    )


def _readable(
    sources: Mapping[int, Source[Any]], kind: ModelKind, progress: Progress
) -> tuple[dict[int, Source[Any]], Report]:
    """Try each source, so that a bad one is reported and the rest still train."""
    good = set()
    report = run_batch(
        list(sources.values()), lambda each, _: good.add(each), "Reading", progress, kind.noun, bool
    )
    return {key: source for key, source in sources.items() if source in good}, report


def _remembered(source: Source[Any]) -> Source[Any]:
    return source.reading(cache(source.read))


def _example(source: Source[Any], key: Hashable = None) -> Example[Any]:
    return Example(partial(_read, source), key)


def _read(source: Source[Any]) -> object:
    if (labelled := source.read()) is None:
        raise InkappError(f"The labels of {source.name} changed during the job. Try again.")
    return labelled
