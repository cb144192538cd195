"""What a kind of model provides, and what it is given."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, NoReturn, Protocol, TypeVar

from inkapp.errors import InkappError
from inkapp.image.objects.preset import NO_PRESET, Preset
from inkapp.models.measures import Measures
from inkapp.progress import Progress
from inkapp.project.checks.findings import Finding
from inkapp.project.objects import PictureObject


class Model(Protocol):
    """A trained model, which never changes."""

    @property
    def classes(self) -> tuple[str, ...]: ...

    def to_bytes(self) -> bytes: ...


M = TypeVar("M", bound=Model)
Evidence = TypeVar("Evidence")
"""What a model looks at: strokes, or pixels."""
Labelled = TypeVar("Labelled")
"""The evidence with its labels: `InkLabels`, or pixels and their `PictureLabels`."""

Classes = Sequence[str]
"""Every class of some labels, in a lasting order. For pictures, the background is among them."""


@dataclass(frozen=True, eq=False)
class Example(Generic[Labelled]):
    """A labelled drawing or picture, which is read only when it is needed.

    Attributes:
        key: If given, it differs whenever what `read` gives would, so results may be cached by it.
        classes: Some that it is known to hold, so that a rare class can be gone over again.
    """

    read: Callable[[], Labelled]
    key: Hashable = None
    classes: Collection[str] = ()


Examples = Sequence[Example[Labelled]]


@dataclass(frozen=True)
class FitOptions:
    """The choices for training. None leaves a choice to the kind of model.

    Attributes:
        is_quick: Whether a rougher model will do, in a fraction of the time.
    """

    engine: str | None = None
    learner: str | None = None
    is_quick: bool = False


@dataclass(frozen=True)
class PredictOptions:
    """The user's choices for a prediction. They are cheap to change, and only detectors heed them.

    Attributes:
        threshold: The least confidence to suggest. None leaves it to the model.
        fixed: The confirmed objects. They are not suggested again, and suggestions give way.
        geometries: By class, the `Shape.name` to suggest it in, instead of the model's own.
    """

    threshold: float | None = None
    fixed: Sequence[PictureObject] = ()
    geometries: Mapping[str, str] = field(default_factory=dict)


NO_OPTIONS = PredictOptions()


class Opinion(NamedTuple):
    """The class that a model would give a stored object."""

    object: int
    class_name: str
    confidence: float


class Review(NamedTuple):
    """What a model makes of an item's labels: their classes, and where it sees other objects."""

    opinions: Sequence[Opinion] = ()
    findings: Sequence[Finding] = ()


def _cannot_learn(*_: object) -> NoReturn:
    raise InkappError("This kind of model cannot be trained. Start without it.")


@dataclass(frozen=True, kw_only=True)
class Estimator(Generic[M, Evidence, Labelled]):
    """The functions that make and use the models of one kind. Any thread may call them.

    A kind that does not learn leaves out `fit`, `update`, `review` and `suits`.

    Attributes:
        load: Reads a model file.
        rename: Renames a model's classes. Those that get the same name are merged.
        predict: Does the slow part of a prediction, whose result may be kept for the item.
        choose: Makes suggestions of that result, each with its confidence, and is quick. By
            default the result is the suggestions.
        threshold: The least confidence that it suggests by default, if it has a threshold.
        preset: Gives the settings that a model was saved with, if it is a detector.
        with_preset: Replaces those.
        fit: Trains in full. It may build on a model of other examples.
        update: Learns new examples in a second or two. The earlier ones are there to be sampled.
        score: Measures a prediction against the labels.
        review: Predicts, and sets that against the labels.
        suits: Tells whether a model from elsewhere is worth building on for some examples.
        default: Gives the model that a project starts with, if there is one.
        blank: Gives the model for a project that has put its own aside, if one is needed.
        suggestible: Lists the classes that a model can suggest.
        curve: Gives a model's training losses.
        digest: Tells models apart.
        prepare: Loads what `predict` needs, so that a batch fails once and not for each item.
        holds_gil: Whether `predict` is mostly Python, so that a long batch is better in processes.
    """

    load: Callable[[bytes], M]
    rename: Callable[[M, Mapping[str, str]], M]
    predict: Callable[[M, Evidence, Progress], object]
    choose: Callable[[Any, PredictOptions], Sequence[object]] = lambda found, options: found
    threshold: float | None = None
    preset: Callable[[M], Preset] = lambda model: NO_PRESET
    with_preset: Callable[[M, Preset], M] = lambda model, preset: model
    fit: Callable[[M | None, Examples[Labelled], Classes, FitOptions, Progress], M] = _cannot_learn
    update: Callable[[M | None, Examples[Labelled], Examples[Labelled], Classes, Progress], M] = (
        _cannot_learn
    )
    score: Callable[[M, Labelled, Classes, PredictOptions], Measures]
    review: Callable[[M, Labelled], Review] = lambda model, labelled: Review()
    suits: Callable[[M, Examples[Labelled]], bool] = lambda model, examples: False
    default: Callable[[], M | None] = lambda: None
    blank: Callable[[], M | None] = lambda: None
    suggestible: Callable[[M], Classes] = lambda model: model.classes
    curve: Callable[[M], Sequence[float]] = lambda model: ()
    digest: Callable[[M], bytes] = lambda model: model.to_bytes()
    prepare: Callable[[M, Progress], None] = lambda model, progress: None
    holds_gil: bool = False

    def with_defaults(self, model: M, options: PredictOptions) -> PredictOptions:
        """Fill in what the user has left to a model, and what that leaves to its kind."""
        preset = self.preset(model)
        thresholds = options.threshold, preset.threshold, self.threshold
        threshold = next((each for each in thresholds if each is not None), None)
        geometries = {**preset.geometries, **options.geometries}
        return replace(options, threshold=threshold, geometries=geometries)
