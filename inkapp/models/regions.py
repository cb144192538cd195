"""The kind of model that gives each pixel of a picture a class. Importing this loads Numba."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from inkapp.arrays import Bools
from inkapp.formats.exchange import BACKGROUND
from inkapp.geometry import Mask
from inkapp.image.labelled import Rgb
from inkapp.image.regions.model import Labelling, RegionModel
from inkapp.progress import Progress, silent
from inkapp.project.objects import Origin, State
from inkapp.project.picture_page import PictureObject

SPECK = 0.002
"""The parts of a class that cover less of the picture than this make one region between them."""


def load(data: bytes) -> RegionModel:
    return RegionModel.from_bytes(data)


def default() -> None:
    """No model of regions is built in."""


def renamed(model: RegionModel, names: Mapping[str, str]) -> RegionModel:
    return replace(model, classes=tuple(names[name] for name in model.classes))


def predict(model: RegionModel, rgb: Rgb, progress: Progress = silent) -> list[PictureObject]:
    """Suggest the connected regions of every class but the background."""
    labelling = model.predict(rgb, progress)
    classes = np.array(model.classes)
    return [
        PictureObject(
            name,
            region,
            Origin.MODEL,
            confidence=_confidence_in(labelling, region),
            state=State.SUGGESTED,
        )
        for name in dict.fromkeys(model.classes)
        if name != BACKGROUND
        for region in connected_regions((classes == name)[labelling.ids])
    ]


def connected_regions(pixels: Bools) -> list[Mask]:
    """Split pixels into the parts that do not touch. All the specks make one region, the last."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
    large = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= SPECK * pixels.size) + 1
    masks = [Mask.of(parts == part) for part in large]
    return list(filter(None, (*masks, Mask.of(pixels & ~np.isin(parts, large)))))


def _confidence_in(labelling: Labelling, mask: Mask) -> float:
    rows, columns = np.nonzero(mask.pixels)
    (height, width), (fewer_rows, fewer_columns) = labelling.ids.shape, labelling.confidence.shape
    rows = (rows + mask.bounds.top) * fewer_rows // height
    columns = (columns + mask.bounds.left) * fewer_columns // width
    return float(labelling.confidence[rows, columns].mean())
