"""Pairs a folder of labels with one of pictures by name, as `train_masks` with `train_images`."""

import re
from functools import lru_cache

from inkapp.formats.names import fold
from inkapp.formats.subsets import subset_named

_LABELS = re.compile(
    r"(?<![a-z])(mask|label|annotation|ann|gt|ground ?truth|segmentation|seg|trimap|xml|json)s?"
    r"(?![a-z])|annot$"
)
_PICTURES = re.compile(
    r"(?<![a-z])(image|img|photo|picture|pic|frame|rgb|original|input|raw|data)s?(?![a-z])"
)


@lru_cache(maxsize=1024)
def names_labels(name: str) -> bool:
    return bool(_LABELS.search(_spaced(name)))


@lru_cache(maxsize=1024)
def pictures_name(labels: str, others: frozenset[str]) -> str | None:
    """Choose the one name that differs from that of some labels only in the words for roles.

    It must say that it holds pictures, or name a subset: `face_mask` does not label `face`.
    """
    own = _without_roles(labels)
    alike = [
        name
        for name in others
        if not names_labels(name)
        and (_PICTURES.search(_spaced(name)) or subset_named(name))
        and _without_roles(name) == own
    ]
    return alike[0] if names_labels(labels) and len(alike) == 1 else None


def _without_roles(name: str) -> list[str]:
    return _PICTURES.sub(" ", _LABELS.sub(" ", _spaced(name))).split()


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
