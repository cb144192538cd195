"""The shared Potts energies."""

from dataclasses import dataclass

import numpy as np

from benchmarks.figures import DATA


@dataclass(frozen=True)
class Instance:
    name: str
    unary: np.ndarray
    weight: int
    best_energy: int


def colour_unary(image, prototypes):
    """Return the L1 distance from each pixel to each prototype."""
    image, prototypes = image.astype(np.int32), prototypes.astype(np.int32)
    if prototypes.ndim == 1:
        return np.abs(image[..., None] - prototypes)
    return np.stack([np.abs(image - each).sum(axis=-1, dtype=np.int32) for each in prototypes], -1)


def instances(pattern):
    for path in sorted((DATA / "potts").glob(f"{pattern}.npz")):
        file = np.load(path)
        unary = (
            file["unary"] if "unary" in file else colour_unary(file["image"], file["prototypes"])
        )
        yield Instance(path.stem, unary, int(file["weight"]), int(file["best_energy"]))
