"""The GrabCut photographs, with their masks and prompts."""

import json
from dataclasses import dataclass

import numpy as np
from PIL import Image

from benchmarks.figures import DATA


@dataclass(frozen=True)
class Photograph:
    """`truth` is 1 for the object, 0 for the background and -1 where it is not judged."""

    name: str
    rgb: np.ndarray
    truth: np.ndarray
    scribbles1: np.ndarray
    scribbles2: np.ndarray
    box: tuple[int, int, int, int]


def photographs() -> list[Photograph]:
    """Sorted by name. Settings are chosen on `[::2]`, which leaves `[1::2]` unseen."""
    folder = DATA / "grabcut"
    boxes = json.loads((folder / "boxes.json").read_text())
    found = []
    for path in sorted((folder / "images").iterdir()):
        mask, *scribbles = (
            np.array(Image.open(folder / part / f"{path.stem}.png"))
            for part in ("masks", "scribbles1", "scribbles2")
        )
        rgb = np.array(Image.open(path).convert("RGB"))
        truth = np.select([mask == 255, mask == 0], [1, 0], -1)
        marks = (each.view(np.int8) for each in scribbles)
        found.append(Photograph(path.stem, rgb, truth, *marks, tuple(boxes[path.stem]["box"])))
    return found


def iou(mask: np.ndarray, truth: np.ndarray) -> float:
    found, wanted = (mask == 1) & (truth >= 0), truth == 1
    return np.count_nonzero(found & wanted) / np.count_nonzero(found | wanted)
