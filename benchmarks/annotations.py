"""The picture formats at scale.

python -m benchmarks.annotations
"""

import time
import tracemalloc
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.figures import show
from inkapp.formats.annotations import find_annotations, picture_encoder
from inkapp.formats.exchange import LabelledPicture, PictureLabels, Place
from inkapp.image.objects import Bounds, Mask
from inkapp.project.picture_page import PictureObject

FRAME = Bounds(0, 0, 4000, 3000)


def ragged_masks(count):
    """Masks about 500 pixels across, with holes and separate parts."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        heights = cv2.resize(rng.random((8, 8)), (500, 500), interpolation=cv2.INTER_CUBIC)
        yield Mask.of(heights > 0.45, *map(int, rng.integers(0, 2500, 2)))


def encode_coco(item, pictures):
    encoder = picture_encoder("coco")
    places = (Place(PurePosixPath(str(number)), "") for number in range(pictures))
    return encoder.index([encoder.encode(item, each, ["a"]).record for each in places], ["a"])


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def main():
    objects = tuple(PictureObject("a", mask) for mask in ragged_masks(10))
    item = LabelledPicture(PictureLabels(FRAME, objects), b"", ".jpg")
    show(
        "Encoding 10,000 masks as COCO", cpu_seconds(lambda: encode_coco(item, 1000)), "s", most=60
    )
    tracemalloc.start()
    encode_coco(item, 1000)
    show("  memory at the peak", tracemalloc.get_traced_memory()[1] / 1e6, "MB", most=500)
    tracemalloc.stop()
    with TemporaryDirectory() as folder:
        for number in range(100_000):
            Path(folder, f"{number}.jpg").touch()
        taken = cpu_seconds(lambda: find_annotations(Path(folder)))
        show("Finding no annotations among 100,000 pictures", taken, "s")


if __name__ == "__main__":
    main()
