"""What a page says, in terms that mean the same in every project."""

from enum import StrEnum
from hashlib import blake2b

import msgspec
from msgspec import Struct

from inkapp.project.objects import State

DIGITS = 20
"""Of a digest. It need only be unique within an item."""

Range = tuple[str, int, int]
"""Some ink: a stroke's subject, and a start and a stop among the points that it was drawn with."""


class Topic(StrEnum):
    """What a fact is about. The first five are columns of an item."""

    STATUS = "status"
    PARTIAL = "partial"
    SUBSET = "subset"
    NOTE = "note"
    WRITER = "writer"
    COLUMN = "column"
    TAG = "tag"
    INK = "ink"
    OBJECT = "object"
    LINK = "link"
    CORRECTIONS = "corrections"
    CLASS = "class"


FIELDS = (Topic.STATUS, Topic.PARTIAL, Topic.SUBSET, Topic.NOTE, Topic.WRITER)

COLUMNS = {"title": None, "removed": 0, "subset_chosen": 0, "writer_chosen": 0}
"""Those of an item that are never in conflict, each with its value when it says nothing."""


class Part(Struct, frozen=True, array_like=True, gc=False):
    """A run of a stroke's points, wherever it lies now. `samples` is a digest of them."""

    start: int
    stop: int
    samples: str


class Ink(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """What moving and erasing have left of a stroke."""

    parts: tuple[Part, ...]


class Label(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """An object in any state, as the columns of its row.

    Attributes:
        class_key: See `class_keys`. It is empty for no class.
        geometry: For ink, and within `segments`, a list of `Range`.
        blob: A digest, or nothing.
    """

    state: str
    class_key: str
    shape: str
    geometry: str
    blob: str
    curves: str
    segments: str
    attributes: str
    hidden: bool
    locked: bool

    @property
    def is_confirmed(self) -> bool:
        return self.state == State.CONFIRMED

    @property
    def ranges(self) -> list[Range]:
        return _RANGES.decode(self.geometry) if self.shape == "ink" else []


class Fact(Struct, frozen=True, array_like=True, gc=False):
    """One value of one thing. A value of None says that the thing was deleted."""

    topic: Topic
    subject: str
    value: str | Ink | Label | None

    @property
    def id(self) -> str:
        return digest(_ENCODER.encode(self))

    @property
    def key(self) -> tuple[Topic, str]:
        """A page holds one fact for each."""
        return self.topic, self.subject


class Details(Struct, frozen=True, array_like=True, gc=False, order=True):
    """What goes with a fact, and is nothing to disagree about.

    Attributes:
        order: Sorts strokes as they were drawn, and objects as they are stacked.
        skeleton: That of its class when its keypoints were placed.
    """

    edited: str = ""
    author: str = ""
    uid: int = 0
    order: tuple[float, str, float] = (0.0, "", 0.0)
    origin: str = ""
    proposer: str = ""
    confidence: float = 1.0
    changed: bool = False
    source: str = "{}"
    skeleton: str = ""


NO_DETAILS = Details()

Facts = dict[Fact, Details]

_ENCODER = msgspec.msgpack.Encoder()
_RANGES = msgspec.json.Decoder(list[Range])


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=DIGITS // 2).hexdigest()


def as_json(value: object) -> str:
    """Give equal values one spelling."""
    return msgspec.json.encode(value, order="sorted").decode()
