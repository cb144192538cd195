"""The JSON of a COCO file: its loading, its ids, and the keys that both sides use."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from inkapp.formats.annotations import reading

Entry = Mapping[str, Any]

COCO = "coco"
"""The key of this format in a `source`. Under it:

- An object has its `annotation`. If a second file gave it keypoints, `apart` is what that changed.
- A picture has its `image`, and the key of its `file`.
- A class has its `category`, the `name` that it was read as, and likewise `apart`.
- The dataset has, by key, each file's other `fields`, those of the file `apart`, any `background`
  category, and the `last_ids` of its lists.
"""
LISTS = IMAGES, ANNOTATIONS, CATEGORIES = "images", "annotations", "categories"
ATTRIBUTES, SCORE, TAGS = "attributes", "score", "tags"
FIGURE, PARTIAL = "figure", "partial"
"""Keys of our own, which other programs pass over."""

MEGABYTES = 512


def load_json(file: Path) -> Any:
    return json.loads(reading.read_limited(file, MEGABYTES))


def id_key(number: Any) -> str:
    """Spell an id alike whether it was written as 1, 1.0 or "1"."""
    return str(number).removesuffix(".0")


def last_id(ids: Iterable[Any]) -> int:
    """Return the highest of the ids that are whole numbers, or else 0."""
    return max((int(key) for key in map(id_key, ids) if key.isdecimal()), default=0)


def changes(old: Entry, new: Entry) -> dict[str, Any]:
    """Return the fields of an entry that another lacks, or has otherwise."""
    return {key: value for key, value in new.items() if key not in old or old[key] != value}
