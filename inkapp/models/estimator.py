"""What a kind of model provides, and what it is given."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from inkapp.models.measures import Measures
from inkapp.progress import Progress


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
    """

    read: Callable[[], Labelled]
    key: Hashable = None


Examples = Sequence[Example[Labelled]]


@dataclass(frozen=True)
class FitOptions:
    """The user's choices for training. None leaves a choice to the kind of model."""

    engine: str | None = None
    learner: str | None = None


class Opinion(NamedTuple):
    """The class that a model would give a stored object."""

    object: int
    class_name: str
    confidence: float


@dataclass(frozen=True)
class Estimator(Generic[M, Evidence, Labelled]):
    """The functions that make and use the models of one kind. Any thread may call them.

    Attributes:
        load: Reads a model file.
        rename: Renames a model's classes. Those that get the same name are merged.
        predict: Suggests objects, each with its confidence.
        fit: Trains in full. It may build on a model of other examples.
        update: Learns new examples in a second or two. The earlier ones are there to be sampled.
        score: Measures a prediction against the labels.
        classify: Predicts, and gives its opinion of each labelled object.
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
    predict: Callable[[M, Evidence, Progress], Sequence[object]]
    fit: Callable[[M | None, Examples[Labelled], Classes, FitOptions, Progress], M]
    update: Callable[[M | None, Examples[Labelled], Examples[Labelled], Classes, Progress], M]
    score: Callable[[M, Labelled, Classes], Measures]
    classify: Callable[[M, Labelled], Iterable[Opinion]]
    suits: Callable[[M, Examples[Labelled]], bool]
    default: Callable[[], M | None] = lambda: None
    blank: Callable[[], M | None] = lambda: None
    suggestible: Callable[[M], Classes] = lambda model: model.classes
    curve: Callable[[M], Sequence[float]] = lambda model: ()
    digest: Callable[[M], bytes] = lambda model: model.to_bytes()
    prepare: Callable[[M, Progress], None] = lambda model, progress: None
    holds_gil: bool = False
