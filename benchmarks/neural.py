"""The neural engine on the GrabCut photographs: `python -m benchmarks.neural`.

The first run encodes all 50, at about 3 s each on two cores. Later runs find them in the cache.
"""

import cv2
import numpy as np

from benchmarks.figures import seconds, show
from benchmarks.grabcut import Photograph, iou, photographs
from inkapp.image.segment.segmenter import Segmenter

MOST_CLICKS = 20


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


def main() -> None:
    pictures = photographs()
    figures = np.array([measure(each) for each in pictures])
    for name, rows in (
        ("tuning half", figures[::2]),
        ("unseen half", figures[1::2]),
        ("all", figures),
    ):
        clicks, scribbles, box = rows.mean(axis=0)
        show(f"neural, clicks to 90%, {name}", clicks, "", most=1.4)
        show(f"neural, mean IoU from scribbles1, {name}", scribbles, "", least=0.95)
        show(f"neural, mean IoU from box, {name}", box, "", least=0.97)
    times = [second_click_seconds(each) for each in pictures[:9]]
    show("neural, a second click to its mask, median", 1000 * np.median(times), "ms")


if __name__ == "__main__":
    main()
