"""What any confirmed object has beside its class and geometry, in a drawing or a picture."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from inkapp.errors import InkappError
from inkapp.project.store.database import Row

TRANSCRIPTION = "text"
"""The attribute that holds what a symbol says."""


class State(StrEnum):
    """What a person has made of an object. Only a confirmed one is a label."""

    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class Origin(StrEnum):
    """What made an object, or last changed it. It says nothing of whether that was reviewed."""

    USER = "user"
    MODEL = "model"
    IMPORT = "import"
    TRACING = "tracing"


@dataclass(frozen=True)
class Traits:
    """`attributes` are the user's own names and values, sorted by name."""

    hidden: bool = False
    locked: bool = False
    attributes: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Traits":
        attributes = tuple(json.loads(row["attributes"]).items())
        return cls(bool(row["hidden"]), bool(row["locked"]), attributes)

    def columns(self) -> Row:
        attributes = json.dumps(dict(self.attributes))
        return {"hidden": self.hidden, "locked": self.locked, "attributes": attributes}

    def with_attribute(self, name: str, value: str) -> "Traits":
        """Set an attribute, or with no value, remove it."""
        attributes = dict(self.attributes) | {name: value}
        return replace(
            self, attributes=tuple(sorted(pair for pair in attributes.items() if pair[1]))
        )

    def for_copy(self) -> "Traits":
        """A copy keeps the attributes, but can be seen and moved."""
        return Traits(attributes=self.attributes)

    @property
    def transcription(self) -> str:
        return dict(self.attributes).get(TRANSCRIPTION, "")

    @property
    def protection(self) -> str:
        """Why edits must leave the object alone, in a word, or nothing."""
        return "hidden" if self.hidden else "locked" if self.locked else ""

    def require_editable(self) -> None:
        if self.protection:
            remedy = "Show" if self.hidden else "Unlock"
            raise InkappError(f"That would change a {self.protection} object. {remedy} it first.")


TraitsChange = Callable[[Traits], Traits]
