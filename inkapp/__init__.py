"""Annotate pen drawings and images by correcting a model's suggestions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inkapp.errors import InkappError as InkappError
    from inkapp.formats.ink.files import read_ink as read_ink
    from inkapp.geometry.shapes.fitting import fit_shapes as fit_shapes
    from inkapp.image.objects.similar.finder import find_similar as find_similar
    from inkapp.image.segment.segmenter import Segmenter as Segmenter
    from inkapp.inference.minimise import persistent_labels as persistent_labels
    from inkapp.inference.minimise import solve_potts as solve_potts

# Each name is imported on first use, so that `import inkapp` costs nothing.
_HOMES = {
    "InkappError": "inkapp.errors",
    "read_ink": "inkapp.formats.ink.files",
    "Segmenter": "inkapp.image.segment.segmenter",
    "find_similar": "inkapp.image.objects.similar.finder",
    "persistent_labels": "inkapp.inference.minimise",
    "solve_potts": "inkapp.inference.minimise",
    "fit_shapes": "inkapp.geometry.shapes.fitting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkapp' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
