"""Pictures of single lines, for texts whose words are known. No network is needed."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkapp.arrays import Bytes
from inkapp.image.words.lines import ELONGATED, SCALES, Block, likely_turns
from inkapp.image.words.patches import Patch

NARROWEST_LETTER = 0.2
"""As a share of its line's height. A box that leaves its letters less holds several lines."""


def line_crops(patch: Patch, lines: Sequence[str]) -> list[tuple[str, Bytes]]:
    """Pair some words with a level picture of just those words.

    A box of one line keeps its own pixels. Several lines are cut apart and cleaned, and if they are
    not as many as the text's, they are set side by side.
    """
    text, (height, width) = " ".join(lines), patch.box.shape
    if not patch.ink.any():
        return [(text, patch.inside)]
    quarters = likely_turns(patch)[0] if len(text) > 2 and height > ELONGATED * width else 0
    whole = np.rot90(patch.inside, quarters).copy()
    if len(lines) == 1 and whole.shape[1] >= NARROWEST_LETTER * len(text) * whole.shape[0]:
        return [(text, whole)]
    blocks = [Block.of(patch, quarters, scale) for scale in SCALES]
    if len(lines) > 1 and (block := next((b for b in blocks if b.count == len(lines)), None)):
        return list(zip(lines, block.lines(), strict=True))
    return [(text, _side_by_side(blocks[0].lines()) if blocks[0].count > 1 else whole)]


def _side_by_side(lines: Sequence[Bytes]) -> Bytes:
    height = max(map(len, lines))
    sizes = ((round(each.shape[1] * height / len(each)), height) for each in lines)
    return np.asarray(np.hstack(list(map(cv2.resize, lines, sizes))), np.uint8)
