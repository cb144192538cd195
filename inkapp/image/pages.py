"""A quick guess at whether a picture is of writing or drawing on paper or a board."""

import cv2
import numpy as np

from inkapp.arrays import Bytes

LONGEST_SIDE = 512
"""The picture should be halved until it is within this, so that lines are thinner than `PEN`."""

PEN, NEIGHBOURHOOD = 7, 31
INK_SHARES = (0.003, 0.3)
LEAST_EVEN_SHARE, LEAST_BRIGHTNESS = 0.72, 80


def looks_like_page(rgb: Bytes) -> bool:
    """Tell whether an (h, w, 3) picture is a page, or has one in its middle, as on a desk."""
    grey = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
    middle = tuple(slice(side // 5, side - side // 5) for side in grey.shape)
    return _is_marked_paper(grey) or _is_marked_paper(grey[middle])


def _is_marked_paper(grey: Bytes) -> bool:
    """Tell whether it is a light, even ground with some thin, dark marks."""
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((PEN, PEN))).astype(np.float32)
    around = cv2.blur(ground, (NEIGHBOURHOOD, NEIGHBOURHOOD))
    even, ink = np.mean(abs(ground - around) < 0.04 * around), np.mean(grey < 0.85 * ground)
    least, most = INK_SHARES
    return bool(even > LEAST_EVEN_SHARE and least < ink < most and ground.mean() > LEAST_BRIGHTNESS)
