"""The attributes of objects: what a class defines of them, and how values are spelled as text."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from inkapp.errors import InkappError

Value = str | int | float | bool


class AttributeType(StrEnum):
    """The sort of value that an attribute takes."""

    FLAG = "flag"
    CHOICE = "choice"
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"


@dataclass(frozen=True)
class Attribute:
    """An attribute that a class defines for its objects. Only a choice has `choices`."""

    name: str
    type: AttributeType = AttributeType.FLAG
    choices: tuple[str, ...] = ()

    def typed(self, value: Value) -> Value | None:
        """Return a value in this type, or None if it cannot be read as one."""
        text = as_text(value)
        match self.type:
            case AttributeType.FLAG:
                return _FLAGS.get(text.lower())
            case AttributeType.CHOICE | AttributeType.TEXT:
                return text
        with suppress(ValueError):
            if self.type is AttributeType.INTEGER:
                return int(text.removesuffix(".0"))
            if math.isfinite(number := float(text)):
                return number
        return None

    def parse(self, text: str) -> Value:
        """Read what the user has typed. Nothing stays nothing, which removes the attribute."""
        if not text:
            return text
        if self.choices and text not in self.choices:
            raise InkappError(f"“{self.name}” is one of: {', '.join(self.choices)}. Choose one.")
        if (value := self.typed(text)) is None:
            raise InkappError(f"“{self.name}” is {_EXPECTED[self.type]}, which “{text}” is not.")
        return value


_EXPECTED = {
    AttributeType.FLAG: "true or false",
    AttributeType.INTEGER: "a whole number",
    AttributeType.NUMBER: "a number",
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def check_attributes(attributes: Sequence[Attribute]) -> None:
    names = [each.name for each in attributes]
    for each in attributes:
        if not (each.name and each.name.isprintable()) or "=" in each.name:
            raise InkappError("An attribute needs a name, on one line and without “=”. Type one.")
        if names.count(each.name) > 1:
            raise InkappError(f"Two attributes are called “{each.name}”. Rename one of them.")
        if each.type is AttributeType.CHOICE and not each.choices:
            raise InkappError(f"“{each.name}” has no choices. List them, with commas between.")


def encode_attributes(attributes: Sequence[Attribute]) -> str:
    check_attributes(attributes)
    return json.dumps({a.name: {"type": a.type, "choices": a.choices} for a in attributes})


def decode_attributes(text: str) -> tuple[Attribute, ...]:
    return tuple(
        Attribute(name, AttributeType(each["type"]), tuple(each["choices"]))
        for name, each in json.loads(text).items()
    )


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
