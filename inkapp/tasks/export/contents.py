"""A dataset's items as an export format takes them: as ink, or as pictures with objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image

from inkapp.errors import InkappError
from inkapp.formats.annotations.writing import is_instance
from inkapp.formats.exchange import InkLabels, LabelledPicture, PictureLabels
from inkapp.formats.pictures import upright_file
from inkapp.formats.table import Family, Format
from inkapp.formats.writer import Classes
from inkapp.geometry import NO_PIXELS, union
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.ink.rendering import render
from inkapp.progress import Progress, stage
from inkapp.project.objects import InkObject, PictureObject
from inkapp.tasks.batch.running import Source, run_batch
from inkapp.tasks.datasets.dataset import Dataset, drawings_of, nothing_in
from inkapp.tasks.datasets.inputs import distinct
from inkapp.tasks.datasets.pictures import check_size
from inkapp.tasks.datasets.screening import NOT_CLASSES, classed, has_class
from inkapp.tasks.export.splits import plain_name

_NO_CLASS = "symbols with no class"


@dataclass(frozen=True)
class Exported:
    """An item as a format's writer gets it, with what the card tells of it."""

    content: InkLabels | LabelledPicture
    objects: Sequence[InkObject | PictureObject]
    accepted: bool
    writer: str | None = None
    losses: Sequence[str] = ()

    @property
    def subset(self) -> str:
        content = self.content
        return content.subset if isinstance(content, InkLabels) else content.labels.subset


@dataclass(frozen=True)
class Contents:
    """The items of an export, and its one table of classes.

    Attributes:
        suffix: A source whose name ends in it keeps its stem, if another has the same one.
    """

    sources: Sequence[Source[Exported]]
    classes: Classes
    noun: str
    suffix: str


def list_contents(dataset: Dataset, file_format: Format, progress: Progress) -> Contents:
    """For a format of pictures, drawings are rendered."""
    if file_format.family is not Family.PICTURES:
        drawings = drawings_of([dataset], "Choose a format for pictures.")
        read = partial(_as_ink, is_dataset=file_format.family is Family.INK)
        ink = [each.reading(partial(read, each)) for each in drawings]
        return Contents(ink, Classes(), "drawing", ".inkml")
    classes = _classes(dataset, stage(progress, 0, 0))
    pictures = (replace(each, name=plain_name(each.name)) for each in dataset.pictures)
    sources = distinct(
        [each.reading(partial(_as_picture, each, classes)) for each in pictures]
        + [each.reading(partial(_rendered, each)) for each in dataset.drawings]
    )
    return Contents(sources or [nothing_in(dataset)], classes, "picture", ".png")


def _classes(dataset: Dataset, progress: Progress) -> Classes:
    """Files of ink have no table of classes, so all must be read before any is written."""
    listed = dict.fromkeys(dataset.classes)
    if UNCLASSED in listed and UNCLASSED not in _names(dataset.pictures, progress):
        del listed[UNCLASSED]  # Only among pictures can it be a class of the user's own.
    of_ink = _names(dataset.drawings, progress) - NOT_CLASSES
    return dataset.classes.with_names(listed | dict.fromkeys(sorted(of_ink)))


def _names(sources: Sequence[Source[Any]], progress: Progress) -> set[str]:
    names: set[str] = set()

    def keep(_: Source[Any], labels: InkLabels | PictureLabels) -> None:
        names.update(each.class_name for each in labels.objects)

    run_batch(sources, keep, "Listing classes", progress)
    return names


def _as_ink(source: Source[InkLabels], *, is_dataset: bool) -> Exported | None:
    if (whole := source.read()) is None:
        return None
    labels = classed(whole) if is_dataset else whole
    losses = [_NO_CLASS] * (len(whole.objects) - len(labels.objects))
    return Exported(labels, labels.objects, labels.accepted, labels.writer, losses)


def _as_picture(source: Source[PictureLabels], classes: Classes) -> Exported | None:
    if (labels := source.read()) is None:
        return None
    assert source.path is not None
    data, suffix, frame = upright_file(source.path, source.page)
    check_size(source.path, frame.shape, labels)
    objects = [each for each in labels.objects if is_instance(each, classes)]
    if not {each.class_name for each in objects}.issubset(classes):
        raise InkappError("It gained a class during the export. Export again.")
    picture = LabelledPicture(labels, data, suffix)
    return Exported(picture, objects, labels.accepted, losses=labels.losses)


def _rendered(source: Source[InkLabels]) -> Exported | None:
    """The pixels of a symbol with no class are unlabelled, not background."""
    if (ink := source.read()) is None:
        return None
    rendering, file = render(ink.drawing), BytesIO()
    Image.fromarray(rendering.rgb[..., 0]).save(file, "PNG")
    pairs = list(zip(ink.objects, rendering.masks, strict=True))
    objects = tuple(
        PictureObject(
            each.class_name,
            mask,
            origin=each.origin,
            traits=each.traits,
            confidence=each.confidence,
            state=each.state,
        )
        for each, mask in pairs
        if has_class(each)
    )
    unclassed = [mask for each, mask in pairs if not has_class(each)]
    void = union(*unclassed) if unclassed else NO_PIXELS
    labels = PictureLabels(
        rendering.frame,
        objects,
        void,
        ink.tags,
        accepted=ink.accepted,
        partial=ink.partial,
        subset=ink.subset,
    )
    picture = LabelledPicture(labels, file.getvalue(), ".png")
    return Exported(picture, objects, ink.accepted, ink.writer, [_NO_CLASS] * len(unclassed))
