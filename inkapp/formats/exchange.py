"""Labelled items on their way into or out of a file format, as plain data."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.masks.png import UNLABELLED
from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.ink.diagram.parts import Diagram, Link, Role
from inkapp.ink.strokes import Drawing, Stroke, Symbol
from inkapp.project.class_geometry import Geometries, role_of
from inkapp.project.class_list import ClassList
from inkapp.project.curves import follow
from inkapp.project.edits.stroke_edits import split_off
from inkapp.project.models import ModelRole
from inkapp.project.objects import InkObject, Origin, PictureObject, SourceFields, State
from inkapp.project.pieces import ink_of

BACKGROUND = "background"
"""The class of the pixels of a complete picture that no object covers."""

_SECOND_FILE = "second label files of a picture, since only one is used"


def mask_table(classes: Iterable[str]) -> tuple[str, ...]:
    """List classes by their ids in a mask, where 0 is the background."""
    return tuple(dict.fromkeys([BACKGROUND, *classes]))


Covering = list[tuple[PictureObject, Mask]]
"""Objects from the bottom up, each with its pixels."""


@dataclass(frozen=True)
class InkLabels:
    """A drawing with all that is known of it.

    Attributes:
        links: They name objects by their index.
        roles: By class name. A class that is missing has its default role.
        accepted: Whether a person has accepted the drawing as a whole.
        partial: Whether ink that is in no symbol is meant to stay unlabelled.
        subset: One of `subsets.SUBSETS`, or empty.
        has_rejected_ink: Whether a person has said that some of the ink is no symbol.
    """

    strokes: tuple[Stroke, ...]
    objects: tuple[InkObject, ...] = ()
    writer: str | None = None
    links: tuple[Link, ...] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    accepted: bool = True
    partial: bool = False
    subset: str = ""
    source: SourceFields = field(default_factory=dict)
    has_rejected_ink: bool = False

    @property
    def leaves_ink_out(self) -> bool:
        """Whether a file must say that its loose ink is meant, or else read as unfinished."""
        return self.partial or (self.accepted and self.has_rejected_ink)

    @classmethod
    def imported(cls, drawing: Drawing) -> Self:
        """Take a drawing's symbols as the truth."""
        objects = (InkObject(s.class_name, s.pieces, origin=Origin.IMPORT) for s in drawing.symbols)
        return cls(drawing.strokes, tuple(objects), drawing.writer)

    @classmethod
    def suggested(cls, drawing: Drawing, links: Iterable[Link] = ()) -> Self:
        """Take a drawing's symbols as a model's output, which nobody has reviewed."""
        objects = (
            InkObject(
                s.class_name,
                s.pieces,
                confidence=s.confidence,
                origin=Origin.MODEL,
                state=State.SUGGESTED,
            )
            for s in drawing.symbols
        )
        return cls(drawing.strokes, tuple(objects), drawing.writer, tuple(links), accepted=False)

    @cached_property
    def drawing(self) -> Drawing:
        symbols = (Symbol(each.class_name, each.pieces, each.confidence) for each in self.objects)
        return Drawing(self.strokes, tuple(symbols), self.writer)

    @cached_property
    def diagram(self) -> Diagram:
        numbered = list(enumerate(self.objects))
        texts = {n: text for n, each in numbered if (text := each.traits.transcription)}
        curves = {n: each.curves for n, each in numbered if each.curves}
        segments = {n: each.segments for n, each in numbered if each.segments}
        return Diagram(self.drawing, self.roles, self.links, texts, curves, segments)

    def keeping(self, wanted: Callable[[InkObject], bool]) -> Self:
        """Leave out the other objects, and their links. Their ink stays."""
        kept = [index for index, each in enumerate(self.objects) if wanted(each)]
        if len(kept) == len(self.objects):
            return self
        numbers = {old: new for new, old in enumerate(kept)}
        links = (
            Link(numbers[symbol], kind, None if other is None else numbers[other])
            for symbol, kind, other in self.links
            if symbol in numbers and (other is None or other in numbers)
        )
        return replace(self, objects=tuple(self.objects[n] for n in kept), links=tuple(links))

    def without_paper(self) -> Self:
        """Leave out the ink that is taken for paper, and its symbols."""
        paper = ink_of(each for each in self.objects if each.is_paper)
        if not paper.pieces:
            return self
        kept = self.keeping(lambda each: bool(paper.outside(each.pieces)))
        split = split_off(self.strokes, paper, None)
        objects = follow(kept.objects, paper, None, split.follow, split.strokes)
        return replace(kept, strokes=split.strokes, objects=objects)


@dataclass(frozen=True)
class PictureLabels:
    """The objects of an upright picture, from the bottom up.

    Attributes:
        void: Pixels that are marked as unknown. They lie over the objects.
        losses: A phrase for each thing in the source that was left out or changed.
        accepted: Whether a person has accepted the picture as a whole.
        partial: Whether it may show further objects than these.
        classes: Those of the dataset that it came from, in order, if that is known.
        subset: One of `subsets.SUBSETS`, or empty. A reader gives what its files say. Failing that,
            a dataset goes by the picture's folders.
        note: What its file says of it in words.
        rejected: The suggestions that a person turned down. They teach, and are never exported.
        writer: Who drew or photographed it, if the user said so.
    """

    frame: Bounds
    objects: tuple[PictureObject, ...]
    void: Mask = NO_PIXELS
    tags: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    accepted: bool = True
    partial: bool = False
    classes: ClassList = field(default_factory=ClassList)
    subset: str = ""
    source: SourceFields = field(default_factory=dict)
    note: str = ""
    rejected: tuple[PictureObject, ...] = ()
    writer: str | None = None

    @property
    def is_complete(self) -> bool:
        """Whether unmarked pixels are background, rather than unknown.

        Training, evaluation and every export go by this. A point does not say how far its object
        reaches, so it leaves them unknown too.
        """
        return not self.partial and all(each.shape.dimension for each in self.objects)

    def label_image(self, layers: Iterable[tuple[Mask, int]], background: int = 0) -> Ints:
        """Paint masks with their ids from the bottom up, leaving -1 wherever nothing is known."""
        image = np.full(self.frame.shape, background if self.is_complete else UNLABELLED, np.int16)
        for mask, number in (*layers, (self.void.mask(self.frame), UNLABELLED)):
            mask.stamp(image, number)
        return image

    def covering(self) -> Covering:
        """Return the objects that cover a pixel."""
        return [(each, mask) for each in self.objects if (mask := each.shape.mask(self.frame))]

    def class_ids(self, table: Sequence[str], objects: Covering | None = None) -> Ints:
        """Paint positions in a table, whose first class is the background unless it names one."""
        ids = {BACKGROUND: 0} | {name: n for n, name in reversed(list(enumerate(table)))}
        painted = self.covering() if objects is None else objects
        layers = ((mask, ids[each.class_name]) for each, mask in painted)
        return self.label_image(layers, ids[BACKGROUND])

    def keeping(self, wanted: Callable[[PictureObject], bool]) -> Self:
        """Leave out the other objects."""
        kept = tuple(filter(wanted, self.objects))
        return self if len(kept) == len(self.objects) else replace(self, objects=kept)

    def for_role(self, role: ModelRole, geometries: Geometries) -> Self:
        """Keep what a role learns: the classes that are its own, and any with no geometry.

        To the regions, another class's mask or polygon is background, as it hides what is under it.
        """

        def is_own(each: PictureObject) -> bool:
            geometry = geometries.get(each.class_name)
            return geometry is None or role_of(geometry) is role

        objects = (
            each if is_own(each) else PictureObject(BACKGROUND, each.shape)
            for each in self.objects
            if is_own(each) or (role is ModelRole.REGIONS and each.shape.is_solid)
        )
        if role is ModelRole.REGIONS:
            return replace(self, objects=tuple(objects), rejected=(), partial=not self.is_complete)
        return replace(self, objects=tuple(objects), rejected=tuple(filter(is_own, self.rejected)))


Labels = TypeVar("Labels", InkLabels, PictureLabels)


@dataclass(frozen=True)
class AnnotationSet:
    """The labelled pictures of a file or folder. Each one's labels are read when asked for.

    Attributes:
        format_name: Its key in the table of formats.
        root: The folder below which the pictures' names are told.
        classes: In the source's own order, without the background.
        pictures: A reader gives None for a picture that has no labels, not even empty ones.
            That of a missing picture, or of a label file that cannot be read, raises.
        masks: Picture files that are its labels, though no folder's name says so.
        embedded: The bytes of those of `pictures` that exist only inside their label files.
        is_broken: Whether its one index cannot be read. That file is then its only "picture".
        bare: Those of `pictures` that have no label file, which its trainers take for background.
    """

    format_name: str
    root: Path
    classes: ClassList
    pictures: Mapping[Path, Callable[[], PictureLabels | None]]
    masks: Collection[Path] = ()
    embedded: Mapping[Path, Callable[[], bytes]] = field(default_factory=dict)
    is_broken: bool = False
    bare: Collection[Path] = ()

    def labels(self, picture: Path) -> PictureLabels | None:
        labels = self.pictures[picture]()
        return labels and replace(labels, classes=self.classes)


def bare_pictures(sets: Collection[AnnotationSet]) -> set[Path]:
    """List the `bare` pictures that no other set has."""
    listed = {path for each in sets for path in each.pictures.keys() - each.bare}
    return {path for each in sets for path in each.bare} - listed


def first_labels(readers: Iterable[Callable[[], PictureLabels | None]]) -> PictureLabels | None:
    """Give a picture that is in several sets the first accepted labels, or else the first.

    Accepted labels that come later and differ are counted as a loss.
    """
    first, rest = None, iter(readers)
    for labels in filter(None, (read() for read in rest)):
        if labels.accepted:
            lost = [_SECOND_FILE for read in rest if _differs(read, labels)]
            return replace(labels, losses=(*labels.losses, *lost)) if lost else labels
        first = first or labels
    return first


def _differs(read: Callable[[], PictureLabels | None], labels: PictureLabels) -> bool:
    try:
        other = read()
    except InkappError:
        return True
    if not (other and other.accepted and other.objects):
        return False
    return len(other.objects) != len(labels.objects) or not all(
        a.class_name == b.class_name and a.shape.equals(b.shape)
        for a, b in zip(other.objects, labels.objects, strict=True)
    )


@dataclass(frozen=True)
class LabelledPicture:
    """An upright picture file of one page, whose name should end in `suffix`, and its labels.

    Attributes:
        is_deep: Whether it has over 8 bits a channel.
    """

    labels: PictureLabels
    data: bytes
    suffix: str
    is_deep: bool = False
