"""Model files, and the name of the built-in model. The picture engines load only for theirs."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from inkapp.errors import InkappError
from inkapp.formats.files import check_writable, read_bytes
from inkapp.ink.recognise.model import KIND, InkModel
from inkapp.learning.archive import kind_of

if TYPE_CHECKING:
    from inkapp.image.regions.model import RegionModel

BUILT_IN = "flowchart"

Model: TypeAlias = Union[InkModel, "RegionModel"]


def load_model(name: str) -> Model:
    """Load the built-in model by its name, or any other by its path."""
    if name == BUILT_IN:
        return InkModel.built_in()
    if not Path(name).exists():
        raise InkappError(f"There is no model {name}. Give a model file, or {BUILT_IN}.")
    data = read_bytes(Path(name))
    try:
        return model_from_bytes(data)
    except InkappError as error:
        raise InkappError(f"Cannot use {name}: {error}") from error


def load_ink_model(name: str) -> InkModel:
    if not isinstance(model := load_model(name), InkModel):
        raise InkappError(f"{name} labels pictures. Give an ink model, or leave out --model.")
    return model


def model_from_bytes(data: bytes) -> Model:
    if kind_of(data) == KIND:
        return InkModel.from_bytes(data)
    from inkapp.image.regions.model import RegionModel

    return RegionModel.from_bytes(data)


def check_model_path(path: Path) -> None:
    """Refuse a path that cannot be written, or where a model would replace anything but a model."""
    check_writable(path)
    if path.is_dir():
        raise InkappError(f"{path} is a folder. Give the model a file name.")
    if path.exists() and (data := read_bytes(path)):
        try:
            model_from_bytes(data)
        except InkappError as error:
            raise InkappError(
                f"{path} exists and is not a model, so it was kept. Choose another name."
            ) from error
