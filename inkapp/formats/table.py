"""The table of file formats. A format's code is imported when it is first used.

To add a format, give its module a reader, a writer or both, and add a line to `FORMATS`.
"""

from enum import Enum, auto
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, cast

if TYPE_CHECKING:
    from inkapp.formats.annotations.reading import SetReader
    from inkapp.formats.ink.pages import InkReader
    from inkapp.formats.writer import Writer


class Family(Enum):
    """The kind of content that a format is for. A diagram is a document, not a dataset."""

    INK = auto()
    DIAGRAM = auto()
    PICTURES = auto()


class Format(NamedTuple):
    """A file format.

    Attributes:
        name: What follows `--format`.
        reads: Its `SetReader` for pictures, or else its `InkReader`, as "module:NAME" below this
            package. Empty if it has none.
        writes: Its `Writer`, likewise.
    """

    name: str
    title: str
    family: Family
    reads: str = ""
    writes: str = ""

    @property
    def writer(self) -> "Writer[Any]":
        return cast("Writer[Any]", _load(self.writes))


_INK, _DIAGRAM, _PICTURES = Family

FORMATS = (
    Format("inkml", "InkML", _INK, "inkml.reader:READER", "inkml.writer:WRITER"),
    Format("jsonl", "JSON Lines", _INK, "jsonl:READER", "jsonl:WRITER"),
    Format("quickdraw", "Quick, Draw!", _INK, "quickdraw:READER"),
    Format("xournal", "Xournal++", _INK, "xournal:READER"),
    Format("drawio", "draw.io", _DIAGRAM, writes="diagrams.drawio:WRITER"),
    Format("excalidraw", "Excalidraw", _DIAGRAM, "excalidraw:READER", "diagrams.excalidraw:WRITER"),
    Format("svg", "SVG", _DIAGRAM, "svg.reader:READER", "diagrams.svg:WRITER"),
    Format("png", "PNG", _DIAGRAM, writes="diagrams.printing:PNG"),
    Format("pdf", "PDF", _DIAGRAM, writes="diagrams.printing:PDF"),
    Format("mermaid", "Mermaid", _DIAGRAM, writes="diagrams.mermaid:WRITER"),
    Format("graphml", "GraphML", _DIAGRAM, writes="diagrams.graphml:WRITER"),
    Format("labelme", "labelme", _PICTURES, "labelme.reader:READER", "labelme.writer:WRITER"),
    Format(
        "x-anylabeling",
        "X-AnyLabeling",
        _PICTURES,
        "labelme.reader:READER",
        "labelme.writer:X_ANYLABELING",
    ),
    Format(
        "label-studio",
        "Label Studio",
        _PICTURES,
        "label_studio.reader:READER",
        "label_studio.writer:WRITER",
    ),
    Format("coco", "COCO", _PICTURES, "coco.reader:READER", "coco.writer:WRITER"),
    Format("yolo", "YOLO polygons", _PICTURES, "yolo.reader:READER", "yolo.writer:POLYGONS"),
    Format("yolo-boxes", "YOLO boxes", _PICTURES, "yolo.reader:READER", "yolo.writer:BOXES"),
    Format(
        "yolo-obb", "YOLO rotated boxes", _PICTURES, "yolo.reader:READER", "yolo.writer:ROTATED"
    ),
    Format("yolo-pose", "YOLO pose", _PICTURES, "yolo.reader:READER", "yolo.writer:POSE"),
    Format("dota", "DOTA", _PICTURES, "dota:READER", "dota:WRITER"),
    Format("cvat", "CVAT XML", _PICTURES, "cvat.reader:READER", "cvat.writer:WRITER"),
    Format("voc", "Pascal VOC", _PICTURES, "voc.reader:READER", "voc.writer:WRITER"),
    Format("paddleocr", "PaddleOCR text crops", _PICTURES, writes="paddleocr:WRITER"),
    Format("masks", "Mask folder", _PICTURES, "masks.reader:READER", "masks.writer:WRITER"),
)
"""A file belongs to the first that detects it."""


def format_named(name: str) -> Format:
    return {each.name: each for each in FORMATS}[name]


def writable(*families: Family) -> dict[str, Format]:
    """Return by name the formats that can be exported: of these families, or else of all."""
    wanted = families or tuple(Family)
    return {each.name: each for each in FORMATS if each.writes and each.family in wanted}


@cache
def ink_readers() -> tuple["InkReader", ...]:
    return _readers(_INK, _DIAGRAM)


@cache
def set_readers() -> tuple["SetReader[Any]", ...]:
    return _readers(_PICTURES)


def _readers(*families: Family) -> tuple[Any, ...]:
    references = (each.reads for each in FORMATS if each.reads and each.family in families)
    return tuple(map(_load, dict.fromkeys(references)))


def _load(reference: str) -> object:
    return resolve_name(f"inkapp.formats.{reference}")
