"""An immutable snapshot of the work on one picture, safe to hand to another thread."""

from dataclasses import dataclass, field

from inkapp.geometry import Bounds, Figure, Shape
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Origin, State, Traits


@dataclass(frozen=True)
class PictureObject:
    """One instance of a class. `id` is None for a suggestion, and until the object is stored."""

    class_name: str
    shape: Shape
    origin: Origin = Origin.USER
    traits: Traits = field(default_factory=Traits)
    confidence: float = 1.0
    id: int | None = None
    state: State = State.CONFIRMED


@dataclass(frozen=True)
class Hint:
    """What the user told the segmenter: a `Scribble`, a clicked `Point` or an enclosing `Box`.

    A `class_name` of None marks the background.
    """

    class_name: str | None
    shape: Figure


@dataclass(frozen=True)
class PicturePage:
    """Holds no pixels of the picture. Every class name is the project's current one.

    Attributes:
        item: The item's id.
        revision: Grows whenever the confirmed objects or the hints change.
        frame: The bounds of the upright picture. Empty until it has been read.
        confirmed: From the bottom up. They may overlap.
        hints: Oldest first. They speak only of what is not yet confirmed.
        suggested: The pending suggestion. After a new hint, it is the last one until solved again.
        solved: Whether `suggested` was computed for this revision.
        exact: Whether `suggested` is proved to have the least energy.
        model: The id of the project's model for this kind of item, or None for the default.
        suggested_by: Likewise, of the model that was in use when `suggested` was computed.
        declined: Whether the user has discarded the model's labelling, or accepted the picture.
        cleaning: While the picture is being cleaned as a scan, the class of its ink. The hints
            then mark ink and paper.
        carried: What was carried here from another picture, and is neither confirmed nor
            discarded. It is the suggestion, as the hints revise it.
        stored: What `confirmed` was before any edits that are not yet saved.
    """

    item: int
    revision: int
    frame: Bounds
    confirmed: tuple[PictureObject, ...]
    hints: tuple[Hint, ...]
    suggested: tuple[PictureObject, ...]
    solved: bool
    exact: bool
    classes: tuple[ObjectClass, ...]
    correction_count: int
    model: int | None = None
    suggested_by: int | None = None
    declined: bool = False
    cleaning: str | None = None
    carried: tuple[PictureObject, ...] = ()
    stored: tuple[PictureObject, ...] = field(default=(), compare=False, repr=False)

    @property
    def shown(self) -> tuple[PictureObject, ...]:
        return (*self.confirmed, *self.suggested)

    @property
    def is_aided(self) -> bool:
        """Whether the suggestion starts from the model's labelling of the whole picture."""
        return self.model is not None and not (
            self.confirmed or self.declined or self.cleaning or self.carried
        )

    @property
    def needs_suggestion(self) -> bool:
        return not self.solved and (bool(self.hints or self.cleaning) or self.is_aided)

    @property
    def wants_suggestion(self) -> bool:
        """An earlier model's suggestion may be accepted, but is worth replacing."""
        return self.needs_suggestion or (self.is_aided and self.suggested_by != self.model)
