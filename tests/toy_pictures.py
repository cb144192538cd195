"""Pictures of a coloured disc on grass, with their class ids, and of coins on a tray."""

import cv2
import numpy as np
from PIL import Image

from inkapp.formats.files import write_bytes
from inkapp.formats.masks.png import mask_file
from inkapp.geometry import Bounds, Mask, paint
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


TRAY = Bounds(0, 0, 384, 256)
COINS = tuple((x, y) for y in range(38, 256, 60) for x in range(42, 384, 60))
"""The centres of the 24 coins on a tray, in reading order."""
RADIUS = 21


def coin(number, radius=RADIUS):
    ys, xs = np.indices(TRAY.shape)
    x, y = COINS[number]
    return Mask.of(np.hypot(xs + 0.5 - x, ys + 0.5 - y) <= radius)


def tray(seed=0):
    """Return a grey photograph of embossed coins on a dark cloth, lit from one side."""
    random = np.random.default_rng(seed)
    relief = cv2.GaussianBlur(random.normal(0, 45, TRAY.shape), (0, 0), 1.5)
    metal = paint(map(coin, range(len(COINS))), TRAY)
    grey = np.where(metal, 175 + relief, 55) * np.linspace(1.15, 0.85, TRAY.right)
    grey += random.normal(0, 3, TRAY.shape)
    return np.repeat(grey.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)


def write_mask(path, ids, colours=()):
    write_bytes(path, mask_file(ids, colours))
