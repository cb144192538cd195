"""The settings that a detector takes along from the project that it was saved in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Self

import msgspec


@dataclass(frozen=True)
class Preset:
    """How a detector suggests unless it is told otherwise.

    Attributes:
        threshold: The least confidence. None leaves it to the kind of detector.
        geometries: By class, a `Shape.name`, or that it is a region and so is not suggested.
    """

    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    geometries: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raise `ValueError` if it is malformed."""
        return msgspec.json.decode(text, type=cls)

    def to_json(self) -> str:
        return msgspec.json.encode(self, order="sorted").decode()

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Of classes that are merged, the first decides."""
        pairs = [(names.get(name, name), each) for name, each in self.geometries.items()]
        return type(self)(self.threshold, dict(reversed(pairs)))


NO_PRESET = Preset()
