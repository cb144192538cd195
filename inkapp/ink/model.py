"""A trained ink model, and its file."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from inkapp.ink.context import Scores
from inkapp.ink.features import Features
from inkapp.ink.potentials import Weights
from inkapp.learning import archive
from inkapp.learning.forest import Forest, log_softmax


@dataclass(frozen=True, eq=False)
class Round:
    """The trees that score each node's class, and each pair's being in one symbol."""

    classes: Forest
    joins: Forest

    def scores(self, features: Features) -> Scores:
        classes = log_softmax(self.classes.scores(features.nodes))
        return Scores(classes, self.joins.scores(features.pairs)[:, 0])


@dataclass(frozen=True, eq=False)
class InkModel:
    """All that is learned from labelled drawings.

    Attributes:
        classes: Commonest first.
        cuts: Scores corners, or None if no stroke that it learned from served two symbols.
        rounds: The first sees geometry, and each later one the scores before it as well.
    """

    classes: tuple[str, ...]
    cuts: Forest | None
    rounds: tuple[Round, ...]
    weights: Weights

    def __post_init__(self) -> None:
        outputs = {each.classes.roots.shape[1] for each in self.rounds}
        expected = Weights.trusting(len(self.rounds)).vector.shape
        if outputs != {len(self.classes)} or self.weights.vector.shape != expected:
            raise ValueError("the model's parts do not match")

    @staticmethod
    @cache
    def built_in() -> "InkModel":
        """Return the `flowchart` model."""
        return InkModel.from_bytes((files("inkapp.resources") / "flowchart.model").read_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> "InkModel":
        with archive.unpacked(data, "ink") as (header, arrays):

            def forest(name: str) -> Forest:
                return Forest(**archive.part(name, arrays))

            return cls(
                classes=tuple(header["classes"]),
                cuts=forest("cuts") if header["cuts"] else None,
                rounds=tuple(
                    Round(forest(f"classes{index}"), forest(f"joins{index}"))
                    for index in range(header["rounds"])
                ),
                weights=Weights(**archive.part("weights", arrays)),
            )

    def to_bytes(self) -> bytes:
        parts: dict[str, Forest | Weights] = {"weights": self.weights}
        if self.cuts:
            parts["cuts"] = self.cuts
        for index, each in enumerate(self.rounds):
            parts |= {f"classes{index}": each.classes, f"joins{index}": each.joins}
        arrays = archive.nest({name: vars(part) for name, part in parts.items()})
        header = {"classes": self.classes, "cuts": bool(self.cuts), "rounds": len(self.rounds)}
        return archive.pack("ink", header, arrays)
