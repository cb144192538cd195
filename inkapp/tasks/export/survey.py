"""A first reading of an export's labels: a split and a table of classes depend on them all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.content import pixel_digest
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.geometry import Box, Keypoints, Mask
from inkapp.progress import Progress
from inkapp.project.objects import SourceFields
from inkapp.tasks.batch.running import Report, Source, run_batch

MOST_KEPT = 150 * 10**6
"""Bytes of labels that are held until they are written. The rest are read again."""

_OBJECT_BYTES = 2000


@dataclass(frozen=True)
class Entry:
    """An item that will be exported.

    Attributes:
        strokes: A digest of a drawing's ink. None for a picture.
        kept: Its labels, if there was room for them.
        boxes: The number of its objects that are only a box, with or without keypoints.
        outlines: The number of the others.
    """

    source: Source[Any]
    classes: frozenset[str]
    subset: str
    writer: str | None
    strokes: str | None
    kept: InkLabels | PictureLabels | None
    source_fields: SourceFields
    boxes: int
    outlines: int

    def labels(self) -> InkLabels | PictureLabels | None:
        return self.kept or self.source.read()

    def digest(self) -> str:
        """One that cannot be read is like no other. It is reported when it is written."""
        with suppress(InkappError):
            if self.strokes is None and self.source.path:
                return pixel_digest(self.source.path, self.source.page)[:32]
        return self.strokes or sha256(ascii(self.source.name).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Survey:
    """The items that will be exported, in order, and the report of those that will not.

    Attributes:
        failed: The sources that could not be read.
    """

    entries: Sequence[Entry]
    report: Report
    failed: Sequence[Source[Any]] = field(default_factory=list)

    @cached_property
    def of_pictures(self) -> set[str]:
        """The classes that the pictures have."""
        return {name for each in self.entries if each.strokes is None for name in each.classes}

    @cached_property
    def of_ink(self) -> set[str]:
        return {name for each in self.entries if each.strokes for name in each.classes}


def survey(sources: Sequence[Source[Any]], noun: str, progress: Progress) -> Survey:
    entries: list[Entry] = []
    failed: list[Source[Any]] = []
    held = 0

    def keep(source: Source[Any], labels: InkLabels | PictureLabels) -> None:
        nonlocal held
        held += _weight(labels)
        classes = frozenset(each.class_name for each in labels.objects)
        writer, strokes = labels.writer, _digest(labels) if isinstance(labels, InkLabels) else None
        kept = labels if held <= MOST_KEPT else None
        boxes = _count_boxes(labels)
        counts = boxes, len(labels.objects) - boxes
        entries.append(
            Entry(source, classes, labels.subset, writer, strokes, kept, labels.source, *counts)
        )

    report = run_batch(sources, keep, "Reading labels", progress, noun, failed=failed.append)
    return Survey(entries, report, failed)


def _count_boxes(labels: InkLabels | PictureLabels) -> int:
    objects = labels.objects if isinstance(labels, PictureLabels) else ()
    return sum(type(each.shape) in (Box, Keypoints) for each in objects)


def _digest(ink: InkLabels) -> str:
    return sha256(b"".join(each.points.tobytes() for each in ink.strokes)).hexdigest()[:32]


def _weight(labels: InkLabels | PictureLabels) -> int:
    if isinstance(labels, InkLabels):
        bulk = sum(3 * each.points.nbytes + _OBJECT_BYTES for each in labels.strokes)
    else:
        shapes = (labels.void, *(each.shape for each in labels.objects))
        bulk = sum(each.pixels.nbytes for each in shapes if isinstance(each, Mask))
    return bulk + _OBJECT_BYTES * (1 + len(labels.objects))
