"""The card of an exported dataset: what is in it, and where its labels came from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from inkapp.formats.subsets import SUBSETS
from inkapp.formats.writer import Classes
from inkapp.project.objects import Origin
from inkapp.tasks.batch.running import Report, counted
from inkapp.tasks.export.contents import Exported
from inkapp.tasks.export.splits import Split

CARD = "DATASET.md"

_ORIGINS = {
    Origin.USER: "Made or corrected by the user",
    Origin.MODEL: "Suggested by a model, and accepted",
    Origin.IMPORT: "Imported from files",
    Origin.TRACING: "Taken from an accepted tracing",
    None: "Suggested by a model, and not reviewed",
}


@dataclass
class Census:
    """The counts of an export: of items by subset and by review, of objects, and of what was lost.

    Attributes:
        accepted: Items, by whether they are.
        classes: Objects, by class and subset.
        origins: Confirmed objects. The suggestions are counted under None.
    """

    subsets: Counter[str] = field(default_factory=Counter)
    accepted: Counter[bool] = field(default_factory=Counter)
    classes: Counter[tuple[str, str]] = field(default_factory=Counter)
    origins: Counter[Origin | None] = field(default_factory=Counter)
    losses: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, item: Exported, subset: str, losses: Iterable[str]) -> "Census":
        return cls(
            Counter([subset]),
            Counter([item.accepted]),
            Counter((each.class_name, subset) for each in item.objects),
            Counter(each.origin if each.is_confirmed else None for each in item.objects),
            Counter((*item.losses, *losses)),
        )

    def add(self, other: "Census") -> None:
        for name, counts in vars(self).items():
            counts.update(vars(other)[name])


def card(
    title: str, census: Census, classes: Classes, split: Split | None, report: Report
) -> bytes:
    objects = census.origins.total()
    lines = [
        "# Dataset",
        f"{counted(report.done, report.noun)} with {counted(objects, 'object')}, "
        f"exported by inkapp as {title}.",
    ]
    if census.accepted[False] or census.origins[None]:
        lines.append(
            f"**Unreviewed: {counted(census.accepted[False], report.noun)} that nobody has "
            f"accepted, and {counted(census.origins[None], 'suggested object')}.**"
        )
    by_origin = (
        (meaning, f"{census.origins[origin]} ({census.origins[origin] / objects:.0%})")
        for origin, meaning in _ORIGINS.items()
        if objects
    )
    lines += [_class_table(census, classes), _table(("Labels", "Objects"), by_origin)]
    if split:
        kept = "Items are dealt singly" if split.by_item else "A writer or folder stays together"
        lines.append(f"{kept}, with seed {split.seed}.")
    if subsets := [each for each in SUBSETS if census.subsets[each]]:
        lines.append(_table(("Subset", "Items"), ((s, census.subsets[s]) for s in subsets)))
    if report.unlabelled:
        lines.append(f"Left out, as unlabelled, skipped or flagged: {report.unlabelled}.")
    if report.awaiting_review:
        lines.append(f"Awaiting review, and so left out: {report.awaiting_review}.")
    if report.problems:
        lines.append(f"**Missing, as they could not be read or written: {len(report.problems)}.**")
    return ("\n\n".join([*lines, *map(_text, report.notes)]) + "\n").encode()


def _class_table(census: Census, classes: Classes) -> str:
    subsets = [each for each in SUBSETS if census.subsets[each]]
    rows = []
    for name in classes or dict.fromkeys(name for name, _ in census.classes):
        if name not in classes.vacant:
            counts = [census.classes[name, each] for each in subsets]
            rows.append((_text(name), census.classes[name, ""] + sum(counts), *counts))
    return _table(("Class", "Objects", *subsets), rows)


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *others = (f"| {' | '.join(map(str, row))} |" for row in (heading, *rows))
    return "\n".join([first, "|---" * len(heading) + "|", *others])


def _text(words: str) -> str:
    """Keep Markdown and HTML from reading anything into it."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@]|:(?=/)", r"\\\g<0>", " ".join(words.split()))
