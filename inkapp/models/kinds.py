"""The table of the kinds of model."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from inkapp.errors import InkappError
from inkapp.learning import archive
from inkapp.models.estimator import Classes, Estimator, Model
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
    """

    name: str
    role: ModelRole
    medium: Kind
    module: str

    @property
    def estimator(self) -> Estimator[Any, Any, Any]:
        estimator: Estimator[Any, Any, Any] = import_module(self.module).ESTIMATOR
        return estimator

    @property
    def noun(self) -> str:
        """What one of its items is called."""
        return "drawing" if self.medium is Kind.INK else "picture"

    def suggestible(self, model: Model | None) -> Classes:
        """List the classes that a model of this kind can suggest, if there is one."""
        return self.estimator.suggestible(model) if model else ()


KINDS = (
    ModelKind("ink", ModelRole.SYMBOLS, Kind.INK, "inkapp.models.symbols"),
    ModelKind("pictures", ModelRole.REGIONS, Kind.IMAGE, "inkapp.models.regions"),
)


def kind_for(medium: Kind) -> ModelKind:
    """Return the kind of model that is trained on such items, unless another is asked for."""
    return kind_in(ROLES[medium][0])


def kind_in(role: ModelRole) -> ModelKind:
    """Return the kind of model that a project trains for a role."""
    return next(kind for kind in KINDS if kind.role is role)


def kind_of(data: bytes) -> ModelKind:
    """Return the kind of the model in a file."""
    name = archive.kind_of(data)
    for kind in KINDS:
        if kind.name == name:
            return kind
    raise InkappError(f"The model labels {name}, which needs a newer inkapp. Upgrade to use it.")
