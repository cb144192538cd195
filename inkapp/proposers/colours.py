"""Splitting a picture into its main colours."""

import cv2
import numpy as np

from inkapp.arrays import Ints
from inkapp.geometry import Mask
from inkapp.progress import Progress
from inkapp.project.classes import NAMED_COLOURS
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import SEGMENT, PicturePage
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import COLOURS

LIGHTNESS_WEIGHT = 0.6
"""Lighting changes a colour's lightness more than its hue, so that counts less towards its name."""


class MainColours(Proposer[PicturePage]):
    """The proposer of a mask for each main colour, in a class such as "red"."""

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        found = self.session.proposer(SEGMENT).segmenter().main_colours(progress)
        objects = [
            PictureObject(colour_name(colour), mask, origin=Origin.MODEL)
            for label, colour in enumerate(found.colours)
            if (mask := Mask.of(found.labels == label))
        ]
        return Proposal(objects, earlier(page, COLOURS, PREDICT))


def colour_name(rgb: Ints) -> str:
    """Name a colour, so that one pen has one class in every picture."""
    named = [list(bytes.fromhex(code[1:])) for code in NAMED_COLOURS.values()]
    levels = np.array([[rgb, *named]], np.float32) / 255
    lab = cv2.cvtColor(levels, cv2.COLOR_RGB2Lab)[0] * (LIGHTNESS_WEIGHT, 1, 1)
    return list(NAMED_COLOURS)[int(np.linalg.norm(lab[1:] - lab[0], axis=1).argmin())]
