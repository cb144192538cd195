"""The values of objects' attributes, and how they are spelled as text."""

import json
import math
from contextlib import suppress

Value = str | int | float | bool


def as_text(value: Value) -> str:
    """Spell a value for a format that holds only text."""
    return value if isinstance(value, str) else json.dumps(value)


def from_text(text: str) -> Value:
    """Take text for a number or a flag only if it is spelled as that would be: "007" is text."""
    with suppress(ValueError, RecursionError):
        value: Value = json.loads(text)
        is_typed = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        if is_typed and as_text(value) == text:
            return value
    return text
