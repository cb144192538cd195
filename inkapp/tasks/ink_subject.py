"""Learning from a project's drawings. Importing this loads Numba."""

from collections.abc import Sequence
from typing import overload

from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Symbol
from inkapp.ink.train import training
from inkapp.progress import Progress
from inkapp.project.project import Project
from inkapp.project.records import Prediction
from inkapp.tasks.measures import Tally, measure


class InkSubject:
    """The `Subject` of drawings."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def parse(self, data: bytes) -> InkModel:
        return InkModel.from_bytes(data)

    def load(self, model: int | None) -> InkModel:
        project = self._project
        loaded = InkModel.built_in() if model is None else self.parse(project.models.data(model))
        names = project.current_names(loaded.classes)
        return loaded if tuple(names.values()) == loaded.classes else loaded.renamed(names)

    def classes(self, model: InkModel) -> Sequence[str]:
        return model.classes

    def teaches(self, item: int) -> bool:
        return True

    def suits(self, base: InkModel, items: Sequence[int]) -> bool:
        return base.knows(_Drawings(self._project, items))

    def fit(self, start: InkModel | None, items: Sequence[int], progress: Progress) -> InkModel:
        return training.fit(list(_Drawings(self._project, items)), progress, start=start)

    def update(
        self, start: InkModel | None, new: Sequence[int], earlier: Sequence[int], progress: Progress
    ) -> InkModel:
        drawings = list(_Drawings(self._project, new))
        return training.update(start, drawings, _Drawings(self._project, earlier), progress)

    def test(self, model: InkModel, item: int) -> tuple[Tally, list[Prediction]]:
        page = self._project.page(item)
        found = Recogniser(model).predict(page.strokes).symbols
        predictions = [
            Prediction(item, symbol.id, match.class_name, match.confidence)
            for symbol in page.confirmed
            if symbol.id and (match := _most_overlapping(symbol, found))
        ]
        return measure(page.confirmed, found).symbols, predictions

    def curve(self, model: InkModel) -> Sequence[float]:
        return model.curve


class _Drawings(Sequence[Drawing]):
    """The confirmed work of some items, each read only when it is asked for."""

    def __init__(self, project: Project, items: Sequence[int]) -> None:
        self._project, self._items = project, items

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Drawing: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Drawing]: ...

    def __getitem__(self, index: int | slice) -> Drawing | Sequence[Drawing]:
        if isinstance(index, slice):
            return _Drawings(self._project, self._items[index])
        return self._project.page(self._items[index]).drawing


def _most_overlapping(symbol: Symbol, others: Sequence[Symbol]) -> Symbol | None:
    def overlap(other: Symbol) -> int:
        return sum(own.overlap(piece) for own in symbol.pieces for piece in other.pieces)

    return max(others, key=overlap, default=None)
