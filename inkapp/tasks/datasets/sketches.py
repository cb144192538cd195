"""Photographs of sketches that are labelled with boxes, as an ink model takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from inkapp.errors import InkappError
from inkapp.formats.coco.sketches import boxed_symbols, stated_roles
from inkapp.formats.exchange import BACKGROUND, InkLabels, PictureLabels
from inkapp.ink.diagram.parts import Role
from inkapp.ink.strokes import Stroke
from inkapp.ink.tracing.boxes import BoxedSymbol, labelled_by_boxes
from inkapp.tasks.batch.running import Source
from inkapp.tasks.datasets.dataset import Dataset
from inkapp.tasks.datasets.pictures import with_pixels


@dataclass(frozen=True)
class Sketch:
    """A traced photograph with its true symbols.

    Attributes:
        side: The longer side of the picture.
        is_complete: Whether ink outside all the boxes is paper, rather than unknown.
    """

    strokes: tuple[Stroke, ...]
    truth: Sequence[BoxedSymbol]
    side: int
    is_complete: bool

    @property
    def roles(self) -> dict[str, Role]:
        return {each.class_name: each.role for each in self.truth}

    @property
    def labels(self) -> InkLabels:
        drawing = labelled_by_boxes(self.strokes, self.truth, self.is_complete)
        return replace(InkLabels.imported(drawing), roles=self.roles)


def is_of_sketches(dataset: Dataset) -> bool:
    """Tell whether a dataset's pictures are said to show nodes and connectors."""
    roles = stated_roles(dataset.classes).values()
    return {Role.NODE, Role.CONNECTOR} <= {*roles} and dataset.has_only_pictures


def sketches_of(dataset: Dataset) -> list[Source[Sketch]]:
    """Leave out the pictures whose own tracing is labelled, since that says more."""
    roles = stated_roles(dataset.classes)
    return [
        each.reading(partial(_read, each, roles))
        for each in dataset.pictures
        for photograph in [dataset.photographs.get((each.path, each.page))]
        if not (photograph and photograph.is_labelled_by_tracing)
    ]


def with_tracings(dataset: Dataset) -> Dataset:
    """Put a labelled tracing in place of each picture."""

    def labels(source: Source[Sketch]) -> InkLabels | None:
        return sketch.labels if (sketch := source.read()) else None

    tracings = (each.reading(partial(labels, each)) for each in sketches_of(dataset))
    return replace(dataset, drawings=[*dataset.drawings, *tracings], pictures=[])


def _read(source: Source[PictureLabels], roles: Mapping[str, Role]) -> Sketch | None:
    from inkapp.tasks.tracing import trace_picture  # Slow to import.

    if (picture := with_pixels(source)) is None:
        return None
    rgb, labels = picture
    truth = boxed_symbols(labels.keeping(lambda each: each.class_name != BACKGROUND), roles)
    if not truth:
        return None
    if not (strokes := trace_picture(rgb)):
        raise InkappError("It shows no ink. Try a sharper or brighter picture.")
    return Sketch(strokes, truth, max(rgb.shape[:2]), labels.is_complete)
