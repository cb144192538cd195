"""The writing side of a format: what it can hold, and the files that it makes of an item."""

import math
import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any, Generic, TypeVar

from inkapp.formats.exchange import InkLabels, LabelledPicture, PictureLabels
from inkapp.geometry import Mask, Shape
from inkapp.ink.diagram.parts import Role, default_role
from inkapp.project.class_list import ClassList
from inkapp.project.objects import (
    InkObject,
    PictureObject,
    SourceFields,
)

Item = TypeVar("Item", bound=InkLabels | LabelledPicture)

Classes = ClassList
"""The one class table of an export, without the background."""

UNREAD = "unread"
"""The key in a `source` that says, by format, what only that format's writer keeps."""


class Feature(StrEnum):
    """A thing that only some formats hold. Its value is how a report names its loss."""

    ATTRIBUTES = "attributes"
    TAGS = "tags"
    UNLABELLED = "unlabelled pixels, which trainers will take for background"
    CURVES = "tidied or fitted curves"
    ROLES = "roles that differ from their class's default"
    HANDWRITING = "texts with no transcription"


@dataclass(frozen=True)
class Place:
    """The place of an item. `subset` is train, val or test, or empty.

    No two in a subset have one `stem`. If the writer `is_flat`, no two at all.
    """

    stem: PurePosixPath
    subset: str

    def name(self, suffix: str, folder: str = "") -> str:
        return posixpath.join(folder, self.subset, f"{self.stem}{suffix}")


@dataclass(frozen=True)
class Encoded:
    """An item in some format.

    Attributes:
        files: By name, below the folder of the export and with "/".
        record: What the format's index needs to know of the item. All are held at once.
        losses: A phrase for each thing that the format could not hold, such as "attributes".
        lines: What it adds to the end of files that the items share, by name.
    """

    files: Mapping[str, bytes]
    record: Any = None
    losses: tuple[str, ...] = ()
    lines: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Writer(Generic[Item]):
    """The writer of a format, with what that format can hold.

    Attributes:
        encode: May run on any thread or machine. It reports only the losses that `losses` cannot.
        index: Makes the files that list the items, from their records.
        has_lines: Whether its items are `lines`, and need no index.
        geometries: The kinds of shape that it keeps as they are. With none, `encode` reports that.
        other_shapes: What it makes of the rest.
        needs_val: Whether its trainers need a `val` beside `train`.
        drops_crowds: Whether it leaves out crowd regions, having no way to mark them.
        needs_outlines: Whether its trainers of masks fail on an object that is only a box.
        is_flat: Whether all subsets share one folder.
        name_in: Reads from an item's `source` the name that a file of this format gave it, if any.
        restores: The format whose unread fields it writes again.
        most_classes: Beyond this many, an export lists only the classes that are in use.
    """

    encode: Callable[[Item, Place, Classes], Encoded]
    index: Callable[[Sequence[Any], Classes], Mapping[str, bytes]] | None = None
    holds: Collection[Feature] = ()
    geometries: Collection[type[Shape]] = (Mask,)
    other_shapes: str = "pixels"
    needs_val: bool = False
    drops_crowds: bool = False
    needs_outlines: bool = False
    is_flat: bool = False
    name_in: Callable[[SourceFields], str] | None = None
    restores: str = ""
    most_classes: float = math.inf
    has_lines: bool = False

    @property
    def shares_files(self) -> bool:
        """Whether some file speaks of all the items, so that a folder holds only one export."""
        return self.has_lines or self.index is not None

    def write(self, item: Item, place: Place, classes: Classes) -> Encoded:
        encoded = self.encode(item, place, classes)
        return replace(encoded, losses=(*self.losses(item), *encoded.losses))

    def keeps(self, each: InkObject | PictureObject) -> bool:
        return not (self.drops_crowds and each.traits.is_crowd)

    def losses(self, item: InkLabels | LabelledPicture) -> Iterator[str]:
        """Name what the item has and the format cannot hold, without encoding anything."""
        if isinstance(item, InkLabels):
            features, sources = _ink_features(item), [item.source]
        else:
            kept = [*filter(self.keeps, item.labels.objects)]
            yield from ["crowd regions"] * (len(item.labels.objects) - len(kept))
            features = _picture_features(item.labels, kept)
            kinds = {type(each.shape) for each in kept}
            if self.geometries and not kinds.issubset(self.geometries):
                yield f"shapes other than as {self.other_shapes}"
            sources = [each.source for each in kept]
        for source in sources:
            for name, phrases in source.get(UNREAD, {}).items():
                yield from phrases if name != self.restores else ()
        yield from (each.value for each in features if each not in self.holds)


def _picture_features(labels: PictureLabels, kept: Sequence[PictureObject]) -> Iterator[Feature]:
    if any(each.traits.attributes for each in kept):
        yield Feature.ATTRIBUTES
    if labels.tags:
        yield Feature.TAGS
    if not labels.is_complete or labels.void.mask(labels.frame):
        yield Feature.UNLABELLED


def _ink_features(labels: InkLabels) -> Iterator[Feature]:
    """Those of a symbol come once for each."""
    if labels.tags:
        yield Feature.TAGS
    defaults = {name: default_role(name) for name in {each.class_name for each in labels.objects}}
    for each in labels.objects:
        role = labels.roles.get(each.class_name) or defaults[each.class_name]
        if each.traits.has_more_than_words:
            yield Feature.ATTRIBUTES
        if each.curves:
            yield Feature.CURVES
        if role is not defaults[each.class_name]:
            yield Feature.ROLES
        if role is Role.TEXT and not each.traits.transcription:
            yield Feature.HANDWRITING
