"""The JSON of a COCO file: its loading, its ids, and the keys that both sides use."""

import json
from pathlib import Path
from typing import Any

from inkapp.formats.annotations import reading

CROWD, SCORE = "iscrowd", "score"
FIGURE, PARTIAL = "figure", "partial"
"""Keys of our own, which other programs pass over."""

MEGABYTES = 512


def load_json(file: Path) -> Any:
    return json.loads(reading.read_limited(file, MEGABYTES))


def id_key(number: Any) -> str:
    """Spell an id alike whether it was written as 1, 1.0 or "1"."""
    return str(number).removesuffix(".0")
