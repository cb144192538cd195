"""The kind of model that groups ink into symbols and classes them. Importing this loads Numba."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import overload

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.ink.diagram.parts import default_role
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import PAPER, Drawing, Piece, Stroke, Symbol, merge_pieces
from inkapp.models import discrepancies
from inkapp.models.estimator import (
    Classes,
    Estimator,
    Examples,
    FitOptions,
    Opinion,
    PredictOptions,
    Review,
)
from inkapp.models.measures import Measures, Tally
from inkapp.progress import Progress, silent
from inkapp.project.class_list import ClassList
from inkapp.project.objects import NO_CLASS

_ENOUGH = Fraction(4, 5)


def predict(
    model: InkModel, strokes: Sequence[Stroke], progress: Progress = silent
) -> Sequence[Symbol]:
    """A model that only groups gives its symbols no class."""
    symbols = Recogniser(model).predict(strokes, progress=progress).symbols
    return (
        [Symbol(NO_CLASS, each.pieces, 0.0) for each in symbols] if model.only_groups else symbols
    )


def fit(
    start: InkModel | None,
    examples: Examples[InkLabels],
    classes: Classes,
    options: FitOptions,
    progress: Progress,
) -> InkModel:
    from inkapp.ink.train import training  # Slow to import, and labelling does without it.

    labels = [each.read() for each in examples]
    drawings, learner = [each.drawing for each in labels], options.learner or training.LEARNER
    return _with_roles(
        training.fit(drawings, progress, start, learner, quick=options.is_quick), labels
    )


def update(
    start: InkModel | None,
    new: Examples[InkLabels],
    earlier: Examples[InkLabels],
    classes: Classes,
    progress: Progress,
) -> InkModel:
    from inkapp.ink.train import training

    labels = [each.read() for each in new]
    model = training.update(start, [each.drawing for each in labels], _Replay(earlier), progress)
    return _with_roles(model, labels)


def _with_roles(model: InkModel, examples: Sequence[InkLabels]) -> InkModel:
    roles = {**model.roles, **dict(pair for each in examples for pair in each.roles.items())}
    chosen = {name: role for name, role in roles.items() if role is not default_role(name)}
    return replace(model, roles=chosen)


def score(
    model: InkModel, labels: InkLabels, classes: Classes, options: PredictOptions
) -> Measures:
    return measure(labels.drawing.symbols, predict(model, labels.strokes))


def review(model: InkModel, labels: InkLabels) -> Review:
    """Give each symbol the class of the predicted one that overlaps it most."""
    found = predict(model, labels.strokes)
    pairs = discrepancies.common_points(labels.objects, found).most_common()
    matches = {labels.objects[row].id: found[column] for (row, column), _ in reversed(pairs)}
    opinions = [Opinion(key, each.class_name, each.confidence) for key, each in matches.items()]
    return Review(opinions, list(discrepancies.of_symbols(labels, found)))


def rename(model: InkModel, names: Mapping[str, str]) -> InkModel:
    """The placeholder is none of the user's classes, even if one of those had its name."""
    is_same = model.only_groups or all(old == new for old, new in names.items())
    return model if is_same else model.renamed(names)


def suggestible(model: InkModel) -> Classes:
    """A model passes drawings of an earlier kind to the one that it was trained on top of."""
    own = () if model.only_groups else (name for name in model.classes if name != PAPER)
    inner = map(suggestible, filter(None, (model.twin, model.earlier)))
    return ClassList.united([ClassList(own, roles=model.roles), *inner])


def suits(model: InkModel, examples: Examples[InkLabels]) -> bool:
    return model.knows([each.read().drawing for each in examples])


ESTIMATOR = Estimator[InkModel, Sequence[Stroke], InkLabels](
    load=InkModel.from_bytes,
    rename=rename,
    predict=predict,
    fit=fit,
    update=update,
    score=score,
    review=review,
    suits=suits,
    default=InkModel.built_in,
    blank=InkModel.prior,
    suggestible=suggestible,
    curve=lambda model: model.curve,
    digest=InkModel.digest,
    holds_gil=True,
)


def measure(truth: Sequence[Symbol], predicted: Sequence[Symbol]) -> Measures:
    """Compare the true and the predicted symbols of one drawing.

    A piece is a stroke, or the part of one, that the truth cites. It belongs to the predicted
    symbol that holds at least 80% of its points, or to none. Other ink does not count.

    Returns:
        strokes: Pieces whose predicted symbol has the right class.
        symbols: True symbols predicted with exactly their pieces and the right class.
        diagrams: Drawings with every symbol right.
    """
    owners = _owners((piece for symbol in truth for piece in symbol.pieces), predicted)
    members = defaultdict(set)
    for piece, owner in owners.items():
        members[owner].add(piece)

    def has_class(piece: Piece, name: str) -> bool:
        return piece in owners and predicted[owners[piece]].class_name == name

    def is_found(symbol: Symbol) -> bool:
        first = symbol.pieces[0]
        return has_class(first, symbol.class_name) and members[owners[first]] == {*symbol.pieces}

    strokes = [has_class(piece, each.class_name) for each in truth for piece in each.pieces]
    symbols = [is_found(each) for each in truth]
    outcomes = {"strokes": strokes, "symbols": symbols, "diagrams": [all(symbols)]}
    return Measures({name: Tally.of(each) for name, each in outcomes.items()}, main="symbols")


def _owners(pieces: Iterable[Piece], predicted: Sequence[Symbol]) -> dict[Piece, int]:
    """Map each piece that belongs to a predicted symbol to the index of that symbol."""
    by_stroke = defaultdict(list)
    for index, symbol in enumerate(predicted):
        for part in merge_pieces(symbol.pieces):
            by_stroke[part.stroke].append((index, part))
    owners = {}
    for piece in pieces:
        held: Counter[int] = Counter()
        for index, part in by_stroke[piece.stroke]:
            held[index] += piece.overlap(part)
        for index, count in held.most_common(1):
            if count >= _ENOUGH * (piece.stop - piece.start):
                owners[piece] = index
    return owners


class _Replay(Sequence[Drawing]):
    """Earlier drawings, each read only when asked for. One that no longer reads is blank."""

    def __init__(self, examples: Examples[InkLabels]) -> None:
        self._examples = examples

    def __len__(self) -> int:
        return len(self._examples)

    @overload
    def __getitem__(self, index: int) -> Drawing: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Drawing]: ...

    def __getitem__(self, index: int | slice) -> Drawing | Sequence[Drawing]:
        if isinstance(index, slice):
            return _Replay(self._examples[index])
        try:
            return self._examples[index].read().drawing
        except InkappError:
            return Drawing(())
