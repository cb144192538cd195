"""An engine of segmentation whose answers are known."""

import numpy as np

from inkapp.image.segment.classic import ClassicEngine
from inkapp.image.segment.engine import Evidence, PixelBox


class Nested(ClassicEngine):
    """An engine that reads any click at 320 x 240 pixels as a square, or else as its top half."""

    def evidence(self, prompt):
        costs = np.zeros((240, 320, 2), np.float32)
        costs[..., 1] = 20
        costs[40 : 80 if prompt.reading % 2 else 120, 40:120, 1] = -20
        return Evidence(costs, PixelBox(0, 0, 320, 240), 0.1, readings=2)
