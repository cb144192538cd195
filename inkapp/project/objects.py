"""The objects of drawings and pictures: labels, suggestions and rejections."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import compress, repeat
from operator import attrgetter, is_
from random import Random
from typing import Any, Self, TypeVar

from inkapp.errors import InkappError
from inkapp.geometry import Shape
from inkapp.geometry.curve import Curve
from inkapp.ink.diagram.parts import Segment
from inkapp.ink.strokes import PAPER, Piece, Symbol
from inkapp.project.attributes import Value, as_text, from_text

SourceFields = Mapping[str, Any]
"""What a file said that inkapp does not use, such as its own ids, by the name of its format.

The values are JSON, which only that format's reader and writer understand. Never change them.
"""

CROWD = "iscrowd"
"""The attribute that is true of a region of many objects, which is no instance to train on."""

TRANSCRIPTION = "text"
"""The attribute that holds what a symbol says."""

READING_CONFIDENCE = "text_confidence"
"""The attribute that marks a transcription as a reading: a model's, which nobody has confirmed.

As an attribute it goes wherever the words go, in any format and whatever the object's own state.
"""

NO_CLASS = ""
"""The class name of ink that is only grouped. Such a suggestion cannot be confirmed."""

VOID_CLASS = "(unlabelled)"
"""Objects of this class mark the pixels that are neither a class nor background."""

NOT_OBJECTS = (NO_CLASS, VOID_CLASS, PAPER)
"""The stand-in classes, whose objects are neither counted nor compared."""

_ID_BITS = 53
"""JSON readers hold a whole number of this size exactly."""

_ORIGINAL = "_original"
"""Where an alias keeps the first of its line. It is no field, so any other change drops it."""

_IDS = Random()
"""Seeded by the system once, since asking it for each id would hand the GIL to another thread."""


class State(StrEnum):
    """The stage of an object's review. Only a confirmed one is a label."""

    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class Origin(StrEnum):
    """The maker of an object, or of its last change. It says nothing of whether it was reviewed."""

    USER = "user"
    MODEL = "model"
    IMPORT = "import"
    TRACING = "tracing"


@dataclass(frozen=True)
class Traits:
    """The settings that any object has.

    Attributes:
        attributes: Names and values, sorted by name.
        veiled: Whether it is a label of a hidden class. That is the class's, and not stored here.
    """

    hidden: bool = False
    locked: bool = False
    attributes: tuple[tuple[str, Value], ...] = ()
    veiled: bool = False

    def with_attribute(self, name: str, value: Value) -> "Traits":
        """Set an attribute, or with no value, remove it. Words that are changed are the user's."""
        attributes = dict(self.attributes) | {name: value}
        if name == TRANSCRIPTION and as_text(value) != self.transcription:
            attributes.pop(READING_CONFIDENCE, None)
        kept = (pair for pair in attributes.items() if pair[1] != "")
        return replace(self, attributes=tuple(sorted(kept)))

    @property
    def transcription(self) -> str:
        return as_text(dict(self.attributes).get(TRANSCRIPTION, ""))

    @property
    def reading_confidence(self) -> float | None:
        """None unless the reader has been here, and nobody has confirmed what it found."""
        if (value := dict(self.attributes).get(READING_CONFIDENCE)) is None:
            return None
        number = from_text(as_text(value))
        return 0.0 if isinstance(number, str) else float(min(max(number, 0), 1))

    @property
    def has_reading(self) -> bool:
        return self.reading_confidence is not None and bool(self.transcription)

    @property
    def has_more_than_words(self) -> bool:
        return any(name not in (TRANSCRIPTION, READING_CONFIDENCE) for name, _ in self.attributes)

    def with_reading(self, text: str, confidence: float) -> "Traits":
        """Suggest some words. With none, note that there are none to suggest."""
        traits = self.with_attribute(TRANSCRIPTION, text)
        return traits.with_attribute(READING_CONFIDENCE, round(confidence, 3))

    def with_transcription(self, text: str) -> "Traits":
        """Confirm some words."""
        return self.with_attribute(TRANSCRIPTION, text).with_attribute(READING_CONFIDENCE, "")

    @property
    def is_crowd(self) -> bool:
        """A format that holds only text spells the flag as a word or a digit."""
        return dict(self.attributes).get(CROWD) in (True, "true", "1")

    @property
    def is_invisible(self) -> bool:
        return self.hidden or self.veiled

    @property
    def protection(self) -> str:
        """Why edits must leave the object alone, in a word, or nothing."""
        return "hidden" if self.is_invisible else "locked" if self.locked else ""

    def require_editable(self) -> None:
        if self.protection:
            remedy = "Show its class" if self.veiled else "Show it" if self.hidden else "Unlock it"
            raise InkappError(f"That would change a {self.protection} object. {remedy} first.")


TraitsChange = Callable[[Traits], Traits]


def new_id() -> int:
    """Draw an id at random, so that copies of a project give no two objects the same one."""
    return _IDS.getrandbits(_ID_BITS)


@dataclass(frozen=True)
class Object:
    """One instance of a class, whatever its geometry.

    Attributes:
        id: Lasts through edits, confirming and undo. No other object of its item has it.
        confidence: From 0 to 1. It is 1 once the object is confirmed.
        proposer: The name of the one that suggested it, if any did.
        changed: Whether this suggestion took the place of another that the user had been shown.
        source: Lasts through edits, so a writer must not trust what it says of the geometry.
        author: Who last edited or confirmed it, if they gave a name. Storing an edit sets it.
        edited: When, in UTC, as "2027-01-31 09:30:00", or else when it was imported. Objects are
            equal whoever made them, and whenever.
    """

    class_name: str
    _: KW_ONLY
    id: int = field(default_factory=new_id)
    state: State = State.CONFIRMED
    origin: Origin = Origin.USER
    traits: Traits = Traits()
    confidence: float = 1.0
    proposer: str = ""
    changed: bool = False
    source: SourceFields = field(default_factory=dict, hash=False)
    author: str = field(default="", compare=False)
    edited: str = field(default="", compare=False)

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        """Make one as unpickling does, which for a frozen class is several times as fast."""
        made = object.__new__(cls)
        vars(made).update(fields)
        return made

    def but(self, **changes: Any) -> Self:
        """Do as `dataclasses.replace` does, fast enough for every object of a large page."""
        own, names = vars(self), self.__dataclass_fields__
        if not own.keys() <= names.keys():  # It has cached something.
            own = {name: own[name] for name in own if name in names}
        return self.of(own | changes)

    @property
    def is_confirmed(self) -> bool:
        return self.state is State.CONFIRMED

    @property
    def is_paper(self) -> bool:
        return self.class_name == PAPER

    @property
    def is_classed_by_user(self) -> bool:
        """Whether it is a suggestion only for its extent, as the user gave it its class."""
        return not self.is_confirmed and self.origin is Origin.USER and self.confidence == 1

    def confirm(self) -> Self:
        if self.is_confirmed:
            return self
        if self.class_name == NO_CLASS:
            raise InkappError("This symbol has no class yet. Give it one first.")
        return self.but(state=State.CONFIRMED, confidence=1.0, changed=False)

    def confirm_reading(self) -> Self:
        if self.traits.reading_confidence is None:
            return self
        return self.but(traits=self.traits.with_transcription(self.traits.transcription))

    def without_reading(self) -> Self:
        if self.traits.reading_confidence is None:
            return self
        return self.but(traits=self.traits.with_transcription(""))

    def edit(self, **changes: Any) -> Self:
        """Change it as the user's own work, which confirms it. A new shape is yet to be read."""
        edited = self.without_reading() if "shape" in changes else self
        return edited.but(origin=Origin.USER, **changes).confirm()

    def copy(self) -> Self:
        """A copy keeps the attributes, but can be seen and moved, and is from no file."""
        return self.but(id=new_id(), traits=Traits(attributes=self.traits.attributes), source={})


@dataclass(frozen=True)
class InkObject(Object):
    """A symbol of a drawing.

    Attributes:
        curves: What all its ink was fitted or tidied to, if anything.
        segments: If it was tidied, what the curves were chosen from.
    """

    pieces: tuple[Piece, ...]
    _: KW_ONLY
    curves: tuple[Curve, ...] = ()
    segments: tuple[Segment, ...] = ()

    @property
    def is_fitted(self) -> bool:
        return bool(self.curves) and not self.segments

    def renumbered(self, pieces: tuple[Piece, ...], segments: tuple[Segment, ...]) -> Self:
        """Make its *alias*, which differs only in citing the very same ink by other numbers."""
        own = vars(self)
        alias = self.of(own)
        fields = vars(alias)
        fields.pop("symbol", None)
        fields.update(pieces=pieces, segments=segments, _original=own.get(_ORIGINAL, self))
        return alias

    @cached_property
    def symbol(self) -> Symbol:
        """What the engines and the measures need to know of it."""
        return Symbol(self.class_name, self.pieces, self.confidence)


@dataclass(frozen=True)
class PictureObject(Object):
    """An object of a picture."""

    shape: Shape


SomeObject = TypeVar("SomeObject", bound=Object)

id_of = attrgetter("id")
_state_of = attrgetter("state")
signature_of = attrgetter("author", "edited")


def in_state(objects: Sequence[SomeObject], state: State) -> tuple[SomeObject, ...]:
    return tuple(compress(objects, map(is_, map(_state_of, objects), repeat(state))))


def by_id(objects: Sequence[SomeObject]) -> dict[int, SomeObject]:
    return dict(zip(map(id_of, objects), objects, strict=True))


def originals(symbols: Sequence[InkObject]) -> Iterator[int]:
    """Give each symbol an identity that it shares with its aliases."""
    return map(id, map(getattr, symbols, repeat(_ORIGINAL), symbols))


def reusing(old: Sequence[SomeObject], new: Sequence[SomeObject]) -> tuple[SomeObject, ...]:
    """Put old objects in place of new ones that equal them, so that identity tells what changed."""
    if not (old and new):
        return tuple(new)
    known = by_id(old)
    pairs = zip(map(known.get, map(id_of, new)), new, strict=True)
    return tuple(
        was if was is not None and was == each and signature_of(was) == signature_of(each) else each
        for was, each in pairs
    )
