"""The table of the kinds of model."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from inkapp.errors import InkappError
from inkapp.learning import archive
from inkapp.models.estimator import Estimator
from inkapp.project.items import Kind
from inkapp.project.models import ROLES, ModelRole


@dataclass(frozen=True)
class ModelKind:
    """A kind of model, as far as it is known without loading its engine.

    Attributes:
        name: What its model files say that they label.
        role: What it does for a project, which uses one model for each role.
        medium: The kind of item that it labels.
        module: Where its `ESTIMATOR` is.
        learns: Whether it can be trained. A project's model that cannot stays as it is.
        detects: Tells its files from their bytes, if they are not inkapp's own archives.
    """

    name: str
    role: ModelRole
    medium: Kind
    module: str
    learns: bool = True
    detects: Callable[[bytes], bool] | None = None

    @property
    def estimator(self) -> Estimator[Any, Any, Any]:
        estimator: Estimator[Any, Any, Any] = import_module(self.module).ESTIMATOR
        return estimator

    @property
    def noun(self) -> str:
        """What one of its items is called."""
        return "drawing" if self.medium is Kind.INK else "picture"


def _is_onnx(data: bytes) -> bool:
    """Its first field is the version of the format, a small number."""
    return data.startswith(b"\x08")


KINDS = (
    ModelKind("ink", ModelRole.SYMBOLS, Kind.INK, "inkapp.models.symbols"),
    ModelKind("pictures", ModelRole.REGIONS, Kind.IMAGE, "inkapp.models.regions"),
    ModelKind("objects", ModelRole.OBJECTS, Kind.IMAGE, "inkapp.models.objects"),
    ModelKind(
        "objects with ONNX",
        ModelRole.OBJECTS,
        Kind.IMAGE,
        "inkapp.models.onnx",
        learns=False,
        detects=_is_onnx,
    ),
)


def kind_for(medium: Kind) -> ModelKind:
    """Return the kind of model that is trained on such items, unless another is asked for."""
    return kind_in(ROLES[medium][0])


def kind_in(role: ModelRole) -> ModelKind:
    """Return the kind of model that a project trains for a role. Others may serve it too."""
    return next(kind for kind in KINDS if kind.role is role and kind.learns)


def kind_of(data: bytes) -> ModelKind:
    """Return the kind of the model in a file."""
    for kind in KINDS:
        if kind.detects and kind.detects(data):
            return kind
    name = archive.kind_of(data)
    for kind in KINDS:
        if kind.name == name:
            return kind
    raise InkappError(f"The model labels {name}, which needs a newer inkapp. Upgrade to use it.")
