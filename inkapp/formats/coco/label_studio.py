"""Where the COCO files that Label Studio writes mean something else than they say.

It states a picture's size as stored, though it showed the picture upright. It lists a picture once
for each annotator, the latest first, and also if nobody has labelled it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from inkapp.formats.annotations.reading import points_from
from inkapp.formats.coco.document import Entry, id_key
from inkapp.formats.coco.shapes import BBOX, SEGMENTATION
from inkapp.geometry import Bounds


def is_its_file(document: Entry) -> bool:
    info = document.get("info")
    return isinstance(info, dict) and str(info.get("contributor")).startswith("Label Studio")


def upright_records(
    records: Sequence[dict[str, Any]], image: Entry, frame: Bounds
) -> list[dict[str, Any]]:
    """Keep those of one listing. Boxes are upright, but polygons are scaled to the stated size."""
    own = [e for e in records if id_key(e["annotation"]["image_id"]) == id_key(image["id"])]
    stated = image.get("width"), image.get("height")
    if stated == frame[2:] or not all(stated):
        return own
    scale = frame[2:] / np.array(stated, float)

    def scaled(entry: Entry) -> Entry:
        if not (rings := entry.get(SEGMENTATION)) or not isinstance(rings, list):
            return entry
        rings = [points_from(ring) * scale for ring in rings]
        box = (points_from(entry.get(BBOX) or ()) * scale).ravel().tolist()
        return {**entry, SEGMENTATION: [ring.ravel().tolist() for ring in rings], BBOX: box}

    return [{**each, "annotation": scaled(each["annotation"])} for each in own]
