"""The classic segmenter beside cv2.grabCut."""

import sys
import tracemalloc
from functools import partial

import cv2
import numpy as np

import inkapp
from benchmarks.figures import seconds, show
from benchmarks.grabcut import iou, photographs

TARGETS = {"scribbles1": 0.85, "scribbles2": 0.93, "box": 0.87}
LARGE = 4000, 3000


def prompt(photo, kind):
    return {"box": photo.box} if kind == "box" else {"scribbles": getattr(photo, kind)}


def ours(rgb, **stated):
    return inkapp.Segmenter(rgb, "classic").segment(**stated)


def grabcut(rgb, box):
    rectangle = box[0], box[1], box[2] - box[0], box[3] - box[1]
    return cv2.grabCut(rgb, None, rectangle, None, None, 5, cv2.GC_INIT_WITH_RECT)[0] & 1


def accuracy() -> None:
    photos = photographs()
    for kind, target in TARGETS.items():
        scores = [iou(ours(photo.rgb, **prompt(photo, kind)), photo.truth) for photo in photos]
        show(f"IoU from {kind}, the half that it learned from", np.mean(scores[::2]), "")
        show(f"IoU from {kind}, the unseen half", np.mean(scores[1::2]), "", least=target)


def speed() -> None:
    photos = photographs()[1::4]
    ours(photos[0].rgb, box=photos[0].box)
    own, peer = (
        np.mean([seconds(partial(solver, photo.rgb, box=photo.box)) for photo in photos])
        for solver in (ours, grabcut)
    )
    show(f"new picture to mask ({1e3 * own:.0f} ms): speed-up", peer / own, "x", least=5)


def enlarged(photo):
    """Return the picture at 12 MP with a camera's noise, its scribbles and its box."""
    rgb = cv2.resize(photo.rgb, LARGE, interpolation=cv2.INTER_CUBIC)
    rgb = cv2.add(rgb, np.random.default_rng(0).integers(0, 8, rgb.shape, np.uint8))
    scribbles = cv2.resize(photo.scribbles1, LARGE, interpolation=cv2.INTER_NEAREST)
    zoom = np.tile(np.divide(LARGE, photo.truth.shape[::-1]), 2)
    return rgb, scribbles, (photo.box * zoom).astype(int).tolist()


def large() -> None:
    further = []
    for photo in photographs()[1::10]:
        rgb, scribbles, box = enlarged(photo)
        segmenter = inkapp.Segmenter(rgb, "classic")
        segmenter.segment(scribbles)
        scribbles[100:120, 100:600] = 0
        further.append(seconds(partial(segmenter.segment, scribbles)))
    show("a further scribble at 12 MP, median", 1e3 * np.median(further), "ms", most=100)
    own = seconds(partial(ours, rgb, box=box))
    show("new picture to mask at 12 MP", own, "s")
    tracemalloc.start()
    ours(rgb, box=box)
    show("its peak memory in arrays", tracemalloc.get_traced_memory()[1] / 2**30, "GB", most=1)
    tracemalloc.stop()
    show("its speed-up", seconds(partial(grabcut, rgb, box)) / own, "x", least=20)


if __name__ == "__main__":
    for part in accuracy, speed, large:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
