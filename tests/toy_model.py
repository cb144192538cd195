"""A kind of model for drawings that only remembers the classes that it was shown."""

from dataclasses import dataclass, replace

from inkapp.ink.strokes import Piece, Symbol
from inkapp.learning import archive
from inkapp.models.estimator import Estimator
from inkapp.models.kinds import ModelKind
from inkapp.models.measures import Measures, Tally
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole

KIND = ModelKind("memories", ModelRole.SYMBOLS, Kind.INK, __name__)


@dataclass(frozen=True)
class Memory:
    classes: tuple = ()
    refitted: bool = False

    def to_bytes(self):
        return archive.pack(KIND.name, vars(self), {})

    def shown(self, examples):
        names = {symbol.class_name for each in examples for symbol in each.read().objects}
        return replace(self, classes=tuple(sorted({*self.classes, *names})))


def load(data):
    with archive.unpacked(data) as (header, _):
        return Memory(tuple(header["classes"]), header["refitted"])


def fit(start, examples, classes, options, progress):
    progress(0.5, "Fitting")
    return replace((start or Memory()).shown(examples), refitted=True)


ESTIMATOR = Estimator(
    load=load,
    rename=lambda model, names: model,
    predict=lambda model, strokes, progress: [Symbol(model.classes[0], (Piece(0, 0, 10),))],
    fit=fit,
    update=lambda start, new, earlier, classes, progress: start.shown(new),
    score=lambda model, labels, classes, options: Measures({"marks": Tally(5, 10)}, "marks"),
    suits=lambda model, examples: True,
    default=Memory,
)
