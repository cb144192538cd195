"""All that the learning loop needs to know about one kind of item."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.project.records import Prediction
from inkapp.tasks.measures import Tally


class Model(Protocol):
    def to_bytes(self) -> bytes: ...


M = TypeVar("M", bound=Model)


class Subject(Protocol[M]):
    """Trains and tests models on the confirmed work of a project's items, which are named by id."""

    def parse(self, data: bytes) -> M: ...

    def load(self, model: int | None) -> M | None:
        """Load a stored model, or the default one if any, under the project's class names."""

    def classes(self, model: M) -> Sequence[str]:
        """List the classes that a model can suggest."""

    def teaches(self, item: int) -> bool:
        """Tell whether an accepted item holds anything to learn."""

    def suits(self, base: M, items: Sequence[int]) -> bool:
        """Tell whether a model from elsewhere is worth building on for these items."""

    def fit(self, start: M | None, items: Sequence[int], progress: Progress) -> M:
        """Train in full."""

    def update(
        self, start: M | None, new: Sequence[int], earlier: Sequence[int], progress: Progress
    ) -> M:
        """Learn the new items quickly, reading only a few of the earlier ones."""

    def test(self, model: M, item: int) -> tuple[Tally, list[Prediction]]:
        """Label an item unaided. Return how much is right, and a prediction for each object."""

    def curve(self, model: M) -> Sequence[float]: ...


def subject_for(project: Project, kind: Kind) -> Subject[Any]:
    """Import only the kind's own engine, as each loads slowly."""
    if kind is Kind.INK:
        from inkapp.tasks.ink_subject import InkSubject

        return InkSubject(project)
    from inkapp.tasks.picture_subject import PictureSubject

    return PictureSubject(project)
