"""What all readers share: limits, errors that name the file, objects, and the upright frame."""

import json
import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import Tree, common_root
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.files import read_bytes, read_start
from inkapp.formats.masks.legend import MOST_NAMES, read_classes
from inkapp.formats.pictures import open_page, orientation
from inkapp.formats.review import as_read, scored
from inkapp.geometry import Bounds, Mask, Shape
from inkapp.project.attributes import Value
from inkapp.project.class_list import ClassList
from inkapp.project.objects import Origin, PictureObject, SourceFields, Traits

MEGABYTE = 10**6
MOST_CLASSES, MOST_OBJECTS = MOST_NAMES, 100_000
MOST_VERTICES = 1_000_000
MOST_MASK_PIXELS = 10**9
"""In the bounding boxes of one picture's masks together."""
MAX_COORDINATE = 10**7
MAX_OUTLINE = 10**7
"""How many pixels one outline may travel up and down, which sets the cost of filling it."""

Reader = Callable[[], PictureLabels | None]
Found = TypeVar("Found")

_PLAIN = Traits()
_FLIPS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
"""The EXIF orientations that swap x and y, and whether each is then mirrored."""
_MALFORMED = (ValueError, TypeError, AttributeError, IndexError, OverflowError)
"""What it raises to use a document whose values are not of the format's types."""


@dataclass(frozen=True)
class SetReader(Generic[Found]):
    """The reader of a format of labelled pictures.

    Attributes:
        detect: Finds its datasets in a tree, from names and the starts of files.
        read: Lists the pictures and classes of one. A bad file fails only when its labels are read.
    """

    detect: Callable[[Tree], Iterable[Found]]
    read: Callable[[Tree, Found], Iterable[AnnotationSet]]


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with a file's content into an error that names the file."""
    try:
        yield
    except InkappError as error:
        if str(path) in str(error):
            raise
        raise InkappError(f"Cannot read {path}: {error}") from error
    except (KeyError, RecursionError, *_MALFORMED) as error:
        raise InkappError(
            f"Cannot read {path}: {_fault(error)}. Repair it, or export it again."
        ) from error


def _fault(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it lacks {error!s:.80}"
    if isinstance(error, RecursionError):
        return "it nests too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text"
    return f"it is malformed ({' '.join(str(error).split()):.200})"


def read_limited(path: Path, megabytes: int) -> bytes:
    if path.is_file() and path.stat().st_size > megabytes * MEGABYTE:
        raise InkappError(f"{path} is over the limit of {megabytes} MB. Split it into parts.")
    return read_bytes(path)


def read_head(path: Path, size: int = 2**14) -> bytes:
    """Return the start of a file, with the ASCII of UTF-16 made plain. It is empty on failure."""
    return read_start(path, size).replace(b"\0", b"")


def read_names(path: Path) -> tuple[str, ...]:
    """Read a file that names a class on each line."""
    return tuple(map(class_name_of, read_classes(path)))


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Number any repeated names, so that each class keeps its own id."""
    seen: dict[str, None] = {}
    for number, name in enumerate(names):
        while name in seen:
            name = f"{name} ({number + 1})"
        seen[name] = None
    return tuple(seen)


def failing(error: InkappError) -> Reader:
    message = str(error)  # The error's traceback would keep the whole document alive.

    def read() -> NoReturn:
        raise InkappError(message)

    return read


def no_labels() -> None:
    """The reader of a picture without a label file."""


def missing(label_file: Path, name: str = "") -> Reader:
    picture = f"the picture {name!r:.200}" if name else "a picture"
    return failing(
        InkappError(
            f"{label_file} labels {picture} that is not in the dataset's folder. "
            "Put the picture there."
        )
    )


def gathered(
    format_name: str,
    dataset: Path,
    classes: Iterable[str],
    pictures: Mapping[Path, Reader],
    strays: Mapping[Path, Reader],
) -> AnnotationSet:
    """Make a set. `strays` are failures that have no picture: each gets a free name in the root."""
    root, readers = common_root(pictures, dataset), dict(pictures)
    for number, (path, reader) in enumerate(strays.items(), 2):
        key = root / path.name
        readers[key.with_stem(f"{key.stem} ({number})") if key in readers else key] = reader
    return AnnotationSet(format_name, root, ClassList.of(classes), readers)


def unreadable(format_name: str, path: Path, error: InkappError) -> AnnotationSet:
    """Stand for a set whose one index or list of classes cannot be read."""
    return AnnotationSet(
        format_name, path.parent, ClassList(), {path: failing(error)}, is_broken=True
    )


def points_from(values: Any) -> Floats:
    """Check a list of coordinates, flat or in pairs, and return it as (n, 2)."""
    if len(values) > 2 * MOST_VERTICES:
        raise InkappError(f"a shape has over {MOST_VERTICES:,} vertices. Simplify it.")
    points = np.array(values, float)
    if points.size % 2 or points.shape[1:] not in ((), (2,)):
        raise ValueError("coordinates must come in pairs")
    points = points.reshape(-1, 2)
    if not (farthest := float(np.abs(points).max(initial=0))) <= MAX_COORDINATE:
        raise InkappError(f"a coordinate is missing or over {MAX_COORDINATE:,}. Correct it.")
    may_be_long = 2 * farthest * len(points) > MAX_OUTLINE
    is_long = may_be_long and np.abs(np.diff(points[:, 1])).sum() > MAX_OUTLINE
    if len(points) > MOST_VERTICES or is_long:
        raise InkappError("a shape has too many vertices, or too long an outline. Simplify it.")
    return points


def text_of(value: Any) -> str:
    """Give a JSON value as text that can be stored: without halves of surrogate pairs."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def tags_of(value: Any) -> tuple[str, ...]:
    """Read a JSON list of tags. Any other value holds none."""
    return tuple(map(text_of, value)) if isinstance(value, list) else ()


def class_name_of(value: Any) -> str:
    """Accents are composed, so that two spellings which look alike are one class."""
    return (
        unicodedata.normalize("NFC", text_of("" if value is None else value)).strip() or "unnamed"
    )


def attributes_of(given: Mapping[str, Any]) -> dict[str, Value]:
    """Numbers and flags keep their types, the rest becomes text, and what is empty is left out."""

    def value_of(value: Any) -> Value:
        is_typed = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        return value if is_typed else text_of(value)

    return {text_of(key): value_of(each) for key, each in given.items() if each not in (None, "")}


def imported(
    class_name: str,
    shape: Shape,
    attributes: Mapping[str, Any] | None = None,
    score: Any = None,
    source: SourceFields | None = None,
) -> PictureObject:
    """With a score, the object is a suggestion."""
    pairs = tuple(sorted(attributes_of(attributes).items())) if attributes else ()
    traits = Traits(attributes=pairs) if pairs else _PLAIN
    made = PictureObject(
        class_name, shape, origin=Origin.IMPORT, traits=traits, source=source or {}
    )
    return scored(made, score)


def limited(objects: Iterable[PictureObject]) -> tuple[PictureObject, ...]:
    """Gather a picture's objects as they are decoded, and stop before they fill the memory."""
    kept, pixels = [], 0
    for each in objects:
        kept.append(each)
        pixels += each.shape.pixels.size if isinstance(each.shape, Mask) else 0
        if len(kept) > MOST_OBJECTS or pixels > MOST_MASK_PIXELS:
            raise InkappError(
                f"a picture has over {MOST_OBJECTS:,} objects, or masks of over "
                f"{MOST_MASK_PIXELS // MEGABYTE:,} megapixels in all. Cut it into tiles."
            )
    return tuple(kept)


def upright_labels(
    labels_in: Callable[[Bounds], PictureLabels],
    picture: Path,
    stated_size: tuple[Any, Any] = (None, None),
    data: bytes | None = None,
    *,
    is_upright: bool = False,
) -> PictureLabels:
    """Make a picture's labels, in the frame that their file means.

    Programs that ignore EXIF label the pixels as stored. That shows in the width and height that
    they state, and such labels are turned with the picture, unless their program is known
    to have shown it upright. `data` is as for `open_page`.
    """
    with open_page(picture, data=data) as image:
        stored, turn = image.size, orientation(image, picture, data)
    size = stored[::-1] if turn in _FLIPS else stored
    frame = Bounds(0, 0, *size)
    stated = tuple(round(float(side or 0)) for side in stated_size)
    if stated == size or min(stated) <= 0 or (is_upright and stated == stored):
        return as_read(labels_in(frame))
    if stated != stored:
        raise InkappError(
            f"it labels {stated[0]} x {stated[1]} pixels, but {picture} has {size[0]} x {size[1]}. "
            "Put back the picture that was labelled."
        )
    labels, flips = labels_in(Bounds(0, 0, *stored)), np.array(_FLIPS[turn])
    matrix = np.column_stack([np.fliplr(np.diag(np.where(flips, -1.0, 1.0))), flips * size])
    objects = (replace(each, shape=each.shape.transformed(matrix)) for each in labels.objects)
    void = labels.void.transformed(matrix)
    return as_read(replace(labels, frame=frame, objects=tuple(objects), void=void))
