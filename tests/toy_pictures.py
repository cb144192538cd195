"""Pictures of a coloured disc on grass, with their class ids."""

import cv2
import numpy as np
from PIL import Image

from inkapp.formats.masks.png import write_mask
from inkapp.image.labelled import LabelledPicture

CLASSES = ("grass", "ball", "pond")
_COLOURS = np.array([[70, 150, 60], [210, 50, 40], [40, 60, 200]], np.uint8)


def disc(class_id=1, x=30):
    ids = np.zeros((64, 96), np.uint8)
    cv2.circle(ids, (x, 32), 18, class_id, cv2.FILLED)
    return _COLOURS[ids] + np.random.default_rng(x).integers(0, 20, (64, 96, 3), np.uint8), ids


def labelled(rgb, ids):
    return LabelledPicture(lambda: rgb, lambda: ids)


def write_mask_folder(folder, discs=((1, 30), (1, 60), (2, 40)), classes=CLASSES):
    (folder / "images").mkdir(parents=True)
    for number, (class_id, x) in enumerate(discs):
        rgb, ids = disc(class_id, x)
        Image.fromarray(rgb).save(folder / "images" / f"{number}.bmp")
        write_mask(folder / "masks" / f"{number}.png", ids)
    if classes:
        (folder / "classes.txt").write_text("\n".join(classes), encoding="utf-8")
    return folder
