"""A detector of a user's own objects, and its file. Importing this loads Numba."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Box, Mask, Polygon, RotatedBox
from inkapp.image.labelled import Rgb
from inkapp.image.objects import heads, scanning
from inkapp.image.objects.candidates import Candidates
from inkapp.image.objects.preset import NO_PRESET, Preset
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.views import STRIDES, Backbone
from inkapp.learning import archive
from inkapp.learning.networks.autodiff import Tape, Weights
from inkapp.learning.probabilities import calibrate
from inkapp.progress import Progress, silent, stage

KIND = "objects"
SHAPES = (Box.name, RotatedBox.name, Mask.name, Polygon.name)

PRIOR = np.array([1.6, -1.05])
"""The calibration of scores that no held-out picture has tested."""

NOVICE = 1.5
"""A detector of n pictures is too sure by about this many nats, over n + 1."""

FREEDOM = 0.5
"""How far outcomes may move the calibration. Those of one picture are far from independent."""


@dataclass(frozen=True, eq=False)
class Detector:
    """Two heads over frozen features: one proposes boxes, and one refines and classes them.

    Attributes:
        classes: Any that share a name are one.
        geometries: For each class, which of `SHAPES` it was taught with.
        has_context: Whether its `Backbone` has.
        sizes: For each class, those of its latest objects, which set the levels of the pyramid.
        outcomes: (n, 2). The scores of boxes in pictures that it had yet to learn, and 1 if right.
        pictures: How many it has learned from.
        losses: The refiner's, through the latest training.
    """

    classes: tuple[str, ...]
    geometries: tuple[str, ...]
    engine: str
    has_context: bool
    pyramid: Pyramid
    sizes: tuple[Floats, ...]
    proposer: Weights
    refiner: Weights
    outcomes: Floats
    pictures: int = 0
    losses: tuple[float, ...] = ()
    preset: Preset = NO_PRESET

    def candidates(self, rgb: Rgb, progress: Progress = silent) -> Candidates:
        backbone = self.backbone(stage(progress, 0, 0.1))
        scan = scanning.scan(
            rgb, self.pyramid, backbone, self.proposer, self.refiner, stage(progress, 0.1, 1)
        )
        scores, right = self.outcomes.T
        prior = PRIOR - np.array([0, NOVICE / (self.pictures + 1)])
        calibration = calibrate(scores, right > 0, prior, FREEDOM)
        return Candidates(rgb, scan, self.classes, self.geometries, calibration)

    def prepare(self, progress: Progress = silent) -> None:
        """Load the engine now, so that a batch fails once rather than for each picture."""
        self.backbone(progress)

    def backbone(self, progress: Progress = silent) -> Backbone:
        return Backbone(self.engine, self.has_context, progress)

    def to_bytes(self) -> bytes:
        header = {
            "classes": self.classes,
            "geometries": self.geometries,
            "engine": self.engine,
            "pictures": self.pictures,
            "context": self.has_context,
            "pyramid": asdict(self.pyramid),
            "sizes": [each.round(1).tolist() for each in self.sizes],
        }
        if self.preset != NO_PRESET:
            header["preset"] = self.preset.to_json()
        weights = archive.nest({"proposer": self.proposer, "refiner": self.refiner})
        halves = {name: each.astype(np.float16) for name, each in weights.items()}
        return archive.pack(KIND, header, {"outcomes": self.outcomes, **halves})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with archive.unpacked(data, KIND) as (header, arrays):
            proposer, refiner = (
                {name: each.astype(np.float32) for name, each in archive.part(head, arrays).items()}
                for head in ("proposer", "refiner")
            )
            detector = cls(
                tuple(header["classes"]),
                tuple(header["geometries"]),
                header["engine"],
                bool(header["context"]),
                Pyramid(**header["pyramid"]),
                tuple(np.array(each, float).ravel() for each in header["sizes"]),
                proposer,
                refiner,
                arrays["outcomes"].astype(float).reshape(-1, 2),
                max(int(header["pictures"]), 0),
                preset=Preset.from_json(header.get("preset", "{}")),
            )
            if not detector._is_sound():
                raise ValueError("its parts do not fit together")
            return detector

    def _is_sound(self) -> bool:
        depths = (self.refiner[f"scale{index}"].shape[1] for index in range(len(STRIDES)))
        maps = [np.zeros((1, 1, depth), np.uint8) for depth in depths]
        notes = np.zeros((1, heads.NOTES), np.float32)
        proposed, refined = (
            head.run(Tape(weights), head.blank(maps, 1), notes, 0).value
            for head, weights in ((heads.PROPOSER, self.proposer), (heads.REFINER, self.refiner))
        )
        numbers = self.outcomes, proposed, refined, *self.sizes
        return (
            all(isinstance(name, str) for name in self.classes)
            and (self.engine == "neural" or (self.engine, self.has_context) == ("classic", False))
            and {*self.geometries} <= {*SHAPES}
            and 0 < len(self.classes) == len(self.geometries) == len(self.sizes)
            and proposed.shape == (1, heads.SIDES.stop)
            and refined.shape == (1, heads.MASK.stop + len(self.classes))
            and all(np.isfinite(each).all() for each in numbers)
            and self.pyramid.is_sound()
        )
