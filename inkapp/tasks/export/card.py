"""The card of an exported dataset: what is in it, and where its labels came from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from inkapp.project.objects import Origin
from inkapp.tasks.batch.running import Report, counted
from inkapp.tasks.export.splits import Split

CARD = "DATASET.md"

_ORIGINS = {
    Origin.USER: "Made or corrected by the user",
    Origin.MODEL: "Suggested by a model, and not changed",
    Origin.IMPORT: "Imported from files",
}


@dataclass
class Census:
    """Counts of items by subset, of objects by class and by origin, and of what was lost."""

    subsets: Counter[str] = field(default_factory=Counter)
    classes: Counter[str] = field(default_factory=Counter)
    origins: Counter[Origin] = field(default_factory=Counter)
    losses: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Census") -> None:
        for name, counts in vars(self).items():
            counts.update(vars(other)[name])


def card(
    title: str, census: Census, classes: Sequence[str], split: Split | None, report: Report
) -> bytes:
    objects = census.origins.total()
    lines = [
        "# Dataset",
        f"{counted(report.done, report.noun)} with {counted(objects, 'object')}, "
        f"exported by inkapp as {title}.",
        _table(
            "Class | Objects", ((_text(n), census.classes[n]) for n in classes or census.classes)
        ),
        _table(
            "Labels | Objects",
            (
                (meaning, f"{census.origins[origin]} ({census.origins[origin] / objects:.0%})")
                for origin, meaning in _ORIGINS.items()
                if objects
            ),
        ),
    ]
    if split:
        kept = "Items are dealt singly" if split.by_item else "A writer or folder stays together"
        lines.append(f"{kept}, with seed {split.seed}.")
        lines.append(_table("Subset | Items", ((s, census.subsets[s]) for s in split.subsets)))
    if report.left_out:
        lines.append(f"Left out, as not labelled or accepted: {report.left_out}.")
    if report.problems:
        lines.append(f"**Missing, as they could not be read or written: {len(report.problems)}.**")
    return ("\n\n".join([*lines, *map(_text, report.notes)]) + "\n").encode()


def _table(heading: str, rows: Iterable[tuple[str, object]]) -> str:
    return "\n".join([f"| {heading} |", "|---|---|", *(f"| {a} | {b} |" for a, b in rows)])


def _text(words: str) -> str:
    """Keep Markdown and HTML from reading anything into it."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@]|:(?=/)", r"\\\g<0>", " ".join(words.split()))
