"""The kind of model that groups ink into symbols and classes them. Importing this loads Numba."""

from collections.abc import Mapping

from inkapp.ink.recognise.model import InkModel


def load(data: bytes) -> InkModel:
    return InkModel.from_bytes(data)


def default() -> InkModel:
    return InkModel.built_in()


def renamed(model: InkModel, names: Mapping[str, str]) -> InkModel:
    return model if tuple(names.values()) == model.classes else model.renamed(dict(names))
