"""What simplifying a mask's outline saves and costs, on everyday objects and on nuclei.

python -m benchmarks.outlines
"""

import time
from contextlib import redirect_stdout

import numpy as np
from pycocotools.coco import COCO

from benchmarks.figures import DATA, show
from inkapp.geometry import Bounds, Mask, Polygon, iou
from inkapp.geometry.conversion import converted
from inkapp.geometry.outlines import inner_outline_of, outline_of
from inkapp.geometry.simplification import LEAST_IOU

SETS = {
    "coco": "coco/annotations/instances_val2017.json",
    "nuclei": "objects/nuclei/val/annotations.json",
}
FRAME = Bounds(0, 0, 10_000, 10_000)
TRACERS = {
    "as polygons": lambda mask: converted(mask, Polygon.name, FRAME),
    "in YOLO": lambda mask: Polygon(inner_outline_of(mask)),
}


def masks_in(file):
    with redirect_stdout(None):
        dataset = COCO(file)
    return [
        mask for each in dataset.anns.values() if (mask := Mask.of(dataset.annToMask(each) > 0))
    ]


def main():
    for name, file in SETS.items():
        masks = masks_in(DATA / file)
        exact = np.mean([len(outline_of(mask)) for mask in masks])
        show(f"{len(masks)} masks of {name}: mean vertices, exactly", exact, "")
        for title, traced in TRACERS.items():
            start = time.process_time()
            shapes = list(map(traced, masks))
            taken = time.process_time() - start
            ious = [iou(mask, each.mask(FRAME)) for mask, each in zip(masks, shapes, strict=True)]
            show(f"  {title}", np.mean([len(each.handles) for each in shapes]), "")
            show("    mean IoU", np.mean(ious), "")
            show("    least IoU", min(ious), "", least=LEAST_IOU)
            show("    processor time for each", 1000 * taken / len(masks), "ms")


if __name__ == "__main__":
    main()
