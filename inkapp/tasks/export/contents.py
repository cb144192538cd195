"""A dataset's items as an export format takes them: as ink, or as pictures with objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image

from inkapp.formats.annotations.encoders import picture_encoder
from inkapp.formats.catalogue import PICTURE_FORMATS
from inkapp.formats.exchange import Classes, Encoder, InkLabels, LabelledPicture, PictureLabels
from inkapp.formats.ink_encoders import ink_encoder
from inkapp.formats.pictures import upright_file
from inkapp.ink.rendering import render
from inkapp.progress import Progress, stage
from inkapp.project.objects import Origin, PictureObject
from inkapp.tasks.batch.running import Source, run_batch
from inkapp.tasks.datasets.dataset import Dataset, drawings_of, nothing_in
from inkapp.tasks.datasets.drawings import distinct
from inkapp.tasks.datasets.pictures import check_size
from inkapp.tasks.export.splits import plain_name


@dataclass(frozen=True)
class Exported:
    """What the encoder gets of an item, and the class and origin of each of its objects."""

    content: InkLabels | LabelledPicture
    classes: Sequence[str]
    origins: Sequence[Origin]
    writer: str | None = None
    losses: Sequence[str] = ()


@dataclass(frozen=True)
class Cargo:
    """A source whose name ends in `suffix` keeps its stem, if another has the same one."""

    sources: Sequence[Source[Exported]]
    encoder: Encoder[Any]
    classes: Classes
    noun: str
    suffix: str


def load_cargo(dataset: Dataset, format_name: str, progress: Progress) -> Cargo:
    """For a format of pictures, drawings are rendered."""
    if format_name not in PICTURE_FORMATS:
        drawings = drawings_of([dataset], "Choose a format for pictures.")
        sources = [each.reading(partial(_as_ink, each)) for each in drawings]
        return Cargo(sources, ink_encoder(format_name), (), "drawing", ".inkml")
    pictures = (replace(each, name=plain_name(each.name)) for each in dataset.pictures)
    sources = distinct(
        [each.reading(partial(_as_picture, each)) for each in pictures]
        + [each.reading(partial(_rendered, each)) for each in dataset.drawings]
    )
    classes = tuple(dict.fromkeys([*dataset.classes, *_ink_classes(dataset, progress)]))
    encoder = picture_encoder(format_name)
    return Cargo(sources or [nothing_in(dataset)], encoder, classes, "picture", ".png")


def _ink_classes(dataset: Dataset, progress: Progress) -> list[str]:
    """Files of ink have no table of classes, so all must be read before any is written."""
    names: set[str] = set()

    def keep(_: Source[InkLabels], labels: InkLabels) -> None:
        names.update(symbol.class_name for symbol in labels.drawing.symbols)

    run_batch(dataset.drawings, keep, "Listing classes", stage(progress, 0, 0))
    return sorted(names)


def _as_ink(source: Source[InkLabels]) -> Exported | None:
    if (labels := source.read()) is None:
        return None
    classes = [symbol.class_name for symbol in labels.drawing.symbols]
    return Exported(
        labels, classes, [each.origin for each in labels.objects], labels.drawing.writer
    )


def _as_picture(source: Source[PictureLabels]) -> Exported | None:
    if (labels := source.read()) is None:
        return None
    assert source.path is not None
    data, suffix, frame = upright_file(source.path, source.page)
    check_size(source.path, frame.shape, labels)
    return _exported(LabelledPicture(labels, data, suffix), None)


def _rendered(source: Source[InkLabels]) -> Exported | None:
    if (ink := source.read()) is None:
        return None
    rendering, file = render(ink.drawing), BytesIO()
    Image.fromarray(rendering.rgb[..., 0]).save(file, "PNG")
    objects = tuple(
        PictureObject(each.class_name, mask, origin=each.origin, traits=each.traits)
        for each, mask in zip(ink.objects, rendering.masks, strict=True)
    )
    labels = PictureLabels(rendering.frame, objects, tags=ink.tags)
    return _exported(LabelledPicture(labels, file.getvalue(), ".png"), ink.drawing.writer)


def _exported(picture: LabelledPicture, writer: str | None) -> Exported:
    objects = picture.labels.objects
    classes, origins = [each.class_name for each in objects], [each.origin for each in objects]
    return Exported(picture, classes, origins, writer, picture.labels.losses)
