"""A model of any kind, and its file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from inkapp.errors import InkappError
from inkapp.formats.files import check_writable, read_bytes
from inkapp.image.objects.preset import Preset
from inkapp.learning.archive import NotAModel
from inkapp.models.estimator import NO_OPTIONS, Classes, PredictOptions
from inkapp.models.kinds import ModelKind, kind_for, kind_of
from inkapp.models.measures import Measures
from inkapp.progress import Progress, silent
from inkapp.project.class_geometry import Geometries, role_of
from inkapp.project.items import Kind

BUILT_IN = {"flowchart": Kind.INK}
"""The names of the default models."""

_FOREIGN = {
    ".onnx": "This is not an ONNX model, or it is damaged. Export it again.",
    ".pt": "inkapp does not run PyTorch's files. Export it with `yolo export format=onnx`.",
}
"""By its suffix, what to say of a file that is no model of any kind."""


@dataclass(frozen=True)
class Predictor:
    """A model together with its kind. It can be sent to another process."""

    kind: ModelKind
    model: Any

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        kind = kind_of(data)
        return cls(kind, kind.estimator.load(data))

    def prepare(self, progress: Progress) -> None:
        self.kind.estimator.prepare(self.model, progress)

    @property
    def suggestible(self) -> Classes:
        return self.kind.estimator.suggestible(self.model)

    def renamed(self, names: Mapping[str, str]) -> Self:
        return type(self)(self.kind, self.kind.estimator.rename(self.model, names))

    def preset_to(self, geometries: Geometries, threshold: float | None = None) -> Self:
        """Have a detector suggest by default as it would with these settings."""
        estimator, classes = self.kind.estimator, self.model.classes
        own = {name: each for name, each in geometries.items() if name in classes and role_of(each)}
        options = estimator.with_defaults(self.model, PredictOptions(threshold, geometries=own))
        least = None if options.threshold == estimator.threshold else options.threshold
        preset = Preset(least, options.geometries)
        return type(self)(self.kind, estimator.with_preset(self.model, preset))

    def options_with(self, threshold: float | None) -> PredictOptions:
        """Take the user's threshold, or refuse it if this kind of model has none."""
        if threshold is not None and self.kind.estimator.threshold is None:
            raise InkappError("Only a model of objects has a threshold. Leave out --threshold.")
        return self.kind.estimator.with_defaults(self.model, PredictOptions(threshold))

    def predict(self, evidence: object, options: PredictOptions = NO_OPTIONS) -> Sequence[Any]:
        estimator = self.kind.estimator
        found = estimator.predict(self.model, evidence, silent)
        return estimator.choose(found, estimator.with_defaults(self.model, options))

    def score(
        self, labelled: object, classes: Classes, options: PredictOptions = NO_OPTIONS
    ) -> Measures:
        estimator = self.kind.estimator
        return estimator.score(
            self.model, labelled, classes, estimator.with_defaults(self.model, options)
        )

    def digest(self) -> bytes:
        return self.kind.estimator.digest(self.model)


def load_model(name: str) -> Predictor:
    """Load a built-in model by its name, or any other by its path."""
    if name in BUILT_IN:
        kind = kind_for(BUILT_IN[name])
        return Predictor(kind, kind.estimator.default())
    if not Path(name).exists():
        raise InkappError(f"There is no model {name}. Give a model file, or {', '.join(BUILT_IN)}.")
    return read_model(Path(name))


def read_model(path: Path) -> Predictor:
    data = read_bytes(path)
    with blaming(path):
        return Predictor.from_bytes(data)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name a model's file in any error."""
    try:
        yield
    except InkappError as error:
        is_foreign = isinstance(error, NotAModel) and path.suffix.lower() in _FOREIGN
        reason = _FOREIGN[path.suffix.lower()] if is_foreign else error
        raise InkappError(f"Cannot use {path}: {reason}") from error


def check_model_path(path: Path) -> None:
    """Refuse a path that cannot be written, or where a model would replace anything but a model."""
    check_writable(path)
    if path.is_dir():
        raise InkappError(f"{path} is a folder. Give the model a file name.")
    if path.exists() and (data := read_bytes(path)):
        try:
            kind = Predictor.from_bytes(data).kind
        except InkappError as error:
            raise InkappError(
                f"{path} exists and is not a model, so it was kept. Choose another name."
            ) from error
        if not kind.learns:
            raise InkappError(
                f"{path} is a model that inkapp did not make, so it was kept. Choose another name."
            )
