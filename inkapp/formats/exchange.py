"""Labelled items on their way into or out of a file format, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar

from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.ink.diagram.parts import Diagram
from inkapp.ink.strokes import Drawing
from inkapp.project.objects import Origin, Traits
from inkapp.project.picture_page import PictureObject

BACKGROUND = "background"
"""The class of the pixels of a labelled picture that no object covers."""

Item = TypeVar("Item")


@dataclass(frozen=True)
class InkLabels:
    """A drawing with all that is known of it. `origins` and `traits` go with its symbols."""

    diagram: Diagram
    origins: tuple[Origin, ...]
    traits: tuple[Traits, ...]
    tags: tuple[str, ...] = ()

    @classmethod
    def imported(cls, drawing: Drawing) -> "InkLabels":
        count = len(drawing.symbols)
        return cls(Diagram(drawing), (Origin.IMPORT,) * count, (Traits(),) * count)

    @property
    def drawing(self) -> Drawing:
        return self.diagram.drawing


@dataclass(frozen=True)
class PictureLabels:
    """The objects of an upright picture, from the bottom up.

    Attributes:
        void: The pixels that are unlabelled, rather than background.
        losses: A phrase for each thing in the source that was left out or changed.
    """

    frame: Bounds
    objects: tuple[PictureObject, ...]
    void: Mask = NO_PIXELS
    tags: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()


@dataclass(frozen=True)
class AnnotationSet:
    """What a file or folder of some format says. Each picture's labels are read when asked for.

    Attributes:
        format_name: Its key in the catalogue.
        root: The folder below which the pictures' names are told.
        classes: In the source's own order, without the background.
        pictures: A reader gives None for a picture that has no labels, not even empty ones.
            That of a missing picture, or of a label file that cannot be read, raises.
        embedded: The bytes of those of `pictures` that exist only inside their label files.
    """

    format_name: str
    root: Path
    classes: tuple[str, ...]
    pictures: Mapping[Path, Callable[[], PictureLabels | None]]
    embedded: Mapping[Path, Callable[[], bytes]] = field(default_factory=dict)


@dataclass(frozen=True)
class LabelledPicture:
    """`data` is an upright picture file of one page, whose name should end in `suffix`."""

    labels: PictureLabels
    data: bytes
    suffix: str


@dataclass(frozen=True)
class Place:
    """Where an item goes. No two have one `stem`. `subset` is train, val or test, or empty."""

    stem: PurePosixPath
    subset: str

    def name(self, suffix: str, folder: str = "") -> str:
        return f"{PurePosixPath(folder, self.subset, self.stem)}{suffix}"


@dataclass(frozen=True)
class Encoded:
    """An item in some format.

    Attributes:
        files: By name, below the folder of the export and with "/".
        record: What the format's index needs to know of the item. All are held at once.
        losses: A phrase for each thing that the format could not hold, such as "attributes".
    """

    files: Mapping[str, bytes]
    record: Any = None
    losses: tuple[str, ...] = ()


Classes = Sequence[str]
"""The one class table of an export, without the background."""


@dataclass(frozen=True)
class Encoder(Generic[Item]):
    """`encode` may run on any thread or machine. `index` makes the files that list the items."""

    encode: Callable[[Item, Place, Classes], Encoded]
    index: Callable[[Sequence[Any], Classes], Mapping[str, bytes]] | None = None
