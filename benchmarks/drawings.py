"""The public drawings, and priors that have not seen a kind of them."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import gettempdir
from zlib import crc32

import inkapp
from benchmarks.figures import DATA
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.models.measures import Measures, pooled
from inkapp.models.symbols import measure
from tools.train_prior import STEPS, train_prior

RELATED = {"flowcharts": ["flowcharts"], "circuits": ["circuits", "homework"]}


def read(folder: str, pattern: str = "*.inkml") -> list[Drawing]:
    return [inkapp.read_ink(path) for path in sorted((DATA / folder).glob(pattern))]


def evaluate(model: InkModel, drawings: Sequence[Drawing]) -> Measures:
    recogniser = Recogniser(model)
    return pooled(measure(d.symbols, recogniser.predict(d.strokes).symbols) for d in drawings)


def prior_without(kind: str) -> InkModel:
    """Train it once for each version of the shipped prior."""
    version = crc32(InkModel.prior().network["arcs"].tobytes())
    path = Path(gettempdir()) / f"inkapp-prior-{version:x}-without-{kind}.model"
    if not path.exists():
        path.write_bytes(train_prior(RELATED[kind], STEPS // 3).to_bytes())
    return InkModel.from_bytes(path.read_bytes())
