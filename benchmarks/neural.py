"""The neural engine on GrabCut, COCO and coins: `python -m benchmarks.neural [PART...]`.

The first run encodes 100 photographs, at about 3 s each on two cores. Later runs find them in the
cache.
"""

import os
import sys
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
import torch

from benchmarks import instances
from benchmarks.figures import seconds, show
from benchmarks.grabcut import Photograph, iou, photographs
from inkapp.geometry import Mask
from inkapp.image.pretrained import load_sam
from inkapp.image.segment.neural import DEFAULT_MODEL, NeuralEngine
from inkapp.image.segment.readings import mask_iou, size_of
from inkapp.image.segment.sam import Sam
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import silent

MOST_CLICKS = 20
HALVES = {"tuning half": slice(0, None, 2), "unseen half": slice(1, None, 2)}


def next_click(mask: np.ndarray, truth: np.ndarray) -> tuple[int, int, int]:
    """Return the deepest point of the wrong region, with its true class."""
    wrong = [np.pad((truth == label) & (mask != label), 1).view(np.uint8) for label in (0, 1)]
    depths = np.stack(
        [cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for each in wrong]
    )
    label, y, x = map(int, np.unravel_index(depths.argmax(), depths.shape))
    return x - 1, y - 1, label


def clicks_to_90(segmenter: Segmenter, truth: np.ndarray) -> int:
    mask, clicks = np.zeros_like(truth), []
    while len(clicks) < MOST_CLICKS and iou(mask, truth) < 0.9:
        clicks.append(next_click(mask, truth))
        mask = segmenter.segment(clicks=clicks)
    return len(clicks)


def measure(photograph: Photograph) -> tuple[int, float, float]:
    segmenter, truth = Segmenter(photograph.rgb, "neural"), photograph.truth
    return (
        clicks_to_90(segmenter, truth),
        iou(segmenter.segment(scribbles=photograph.scribbles1), truth),
        iou(segmenter.segment(box=photograph.box), truth),
    )


def second_click_seconds(photograph: Photograph) -> float:
    segmenter, truth = Segmenter(photograph.rgb, "neural"), photograph.truth
    clicks = [next_click(np.zeros_like(truth), truth)]
    clicks.append(next_click(segmenter.segment(clicks=clicks), truth))
    return seconds(lambda: segmenter.segment(clicks=clicks))


def grabcut() -> None:
    pictures = photographs()
    figures = np.array([measure(each) for each in pictures])
    for name, half in (*HALVES.items(), ("all", slice(None))):
        clicks, scribbles, box = figures[half].mean(axis=0)
        show(f"neural, clicks to 90%, {name}", clicks, "", most=1.4)
        show(f"neural, mean IoU from scribbles1, {name}", scribbles, "", least=0.95)
        show(f"neural, mean IoU from box, {name}", box, "", least=0.97)
    times = [second_click_seconds(each) for each in pictures[:9]]
    show("neural, a second click to its mask, median", 1000 * np.median(times), "ms")


def first_mask(photograph: Photograph, coarse: bool) -> tuple[float, float, float]:
    """Return the processor time from pixels to a click's mask, its IoU, and that of a box."""
    rgb, truth = photograph.rgb, photograph.truth
    clicks = [next_click(np.zeros_like(truth), truth)]
    with TemporaryDirectory() as empty, patch.dict(os.environ, INKAPP_CACHE=empty):
        start = time.process_time()
        segmenter = Segmenter(rgb, "classic")
        segmenter.use(NeuralEngine(rgb, coarse=coarse))
        mask = segmenter.segment(clicks=clicks)
        took = time.process_time() - start
        return took, iou(mask, truth), iou(segmenter.segment(box=photograph.box), truth)


def first() -> None:
    """Race the window's first mask against transformers' encoding, with the model loaded."""
    pictures, model = photographs()[1::6], load_sam(DEFAULT_MODEL, silent)
    first_mask(pictures[0], coarse=True)
    peers = []
    for each in pictures[:3]:
        pixels, start = model.pixel_values(each.rgb, 1024, 1024), time.process_time()
        with torch.inference_mode():
            model.network.get_image_embeddings(pixels)
        peers.append(time.process_time() - start)
    show("transformers' encoding alone, processor time", peer := np.median(peers), "s")
    for name, most in ("coarse", 0.5), ("full", None):
        took, click, box = np.mean([first_mask(each, name == "coarse") for each in pictures], 0)
        show(f"{name}: a new picture to its mask, over that", took / peer, "x", most=most)
        show(f"{name}: mean IoU from one click", click, "")
        show(f"{name}: mean IoU from a box", box, "")


def one_click(picture: instances.Instances) -> Iterator[tuple[float, ...]]:
    """Yield each object's IoU: SAM's top mask, ours, ours with sizes, and ours after one key.

    The sizes are those of the picture's other objects of the class. The key is pressed only where
    it helps.
    """
    segmenter, sam = Segmenter(picture.rgb, "neural"), Sam(picture.rgb, DEFAULT_MODEL, silent)
    sizes = [size_of(Mask.of(mask).bounds.shape) for mask in picture.masks]
    for index, truth in enumerate(picture.masks):
        clicks = [(*instances.deepest(truth), 1)]
        logits, scores = sam.decode(clicks, several=True)
        alike = np.flatnonzero(np.equal(picture.classes, picture.classes[index]))
        masks = (
            cv2.resize(logits[scores.argmax()], truth.shape[::-1]),
            segmenter.segment(clicks=clicks),
            segmenter.segment(clicks=clicks, sizes=[sizes[i] for i in alike if i != index]),
            segmenter.segment(clicks=clicks, reading=1),
        )
        top, ours, sized, second = (mask_iou(mask > 0, truth) for mask in masks)
        yield top, ours, sized, max(ours, second)


def coco() -> None:
    for name, half in HALVES.items():
        rows = [row for each in instances.coco(half) if each.masks for row in one_click(each)]
        top, ours, sized, keyed = np.mean(rows, axis=0)
        show(f"one click on COCO, {name}: SAM's top mask", top, "")
        show(f"one click on COCO, {name}: ours", ours, "", least=round(top + 0.03, 3))
        show(f"one click on COCO, {name}: with the class's sizes", sized, "")
        show(f"one click on COCO, {name}: better of two readings", keyed, "")


def coins() -> None:
    picture, random = instances.coins(), np.random.default_rng(1)
    trials = [(instances.anywhere(mask, random), mask) for mask in picture.masks * 10]
    for engine in "neural", "classic":
        segment = Segmenter(picture.rgb, engine).segment
        ious = [mask_iou(segment(clicks=[(*place, 1)]) > 0, mask) for place, mask in trials]
        right = 100 * np.mean(np.greater(ious, 0.8))
        show(f"{engine}, a click anywhere on a coin gives that coin", right, "%", least=100)


if __name__ == "__main__":
    for part in grabcut, first, coco, coins:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
