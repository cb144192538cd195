"""The card of an exported dataset: what is in it, and where its labels came from."""

import re
from collections.abc import Iterable, Sequence

from inkapp.formats.subsets import SUBSETS
from inkapp.formats.writer import Classes
from inkapp.project.items import Status
from inkapp.tasks.batch.running import Report, counted
from inkapp.tasks.export.splits import Split
from inkapp.tasks.statistics.census import ORIGIN_MEANINGS, Census

CARD = "DATASET.md"


def card(
    title: str, census: Census, classes: Classes, split: Split | None, report: Report
) -> bytes:
    suggestions = census.suggestions.total()
    objects, unaccepted = census.labels.total() + suggestions, census.statuses[Status.NEW]
    lines = [
        "# Dataset",
        f"{counted(report.done, report.noun)} with {counted(objects, 'object')}, "
        f"exported by inkapp as {title}.",
    ]
    if unaccepted or suggestions:
        lines.append(
            f"**Unreviewed: {counted(unaccepted, report.noun)} that nobody has "
            f"accepted, and {counted(suggestions, 'suggested object')}.**"
        )
    origins = {meaning: census.origins[origin] for origin, meaning in ORIGIN_MEANINGS.items()}
    origins["Suggested by a model, and not reviewed"] = suggestions
    by_origin = ((meaning, f"{n} ({n / objects:.0%})") for meaning, n in origins.items() if objects)
    lines += [_class_table(census, classes), _table(("Labels", "Objects"), by_origin)]
    if split:
        kept = "Items are dealt singly" if split.by_item else "A writer or folder stays together"
        lines.append(f"{kept}, with seed {split.seed}.")
    if subsets := [each for each in SUBSETS if census.subsets[each]]:
        lines.append(_table(("Subset", "Items"), ((s, census.subsets[s]) for s in subsets)))
    if report.unlabelled:
        lines.append(f"Left out, as unlabelled, skipped or flagged: {report.unlabelled}.")
    if report.disputed:
        lines.append(f"In conflict, and so left out: {report.disputed}.")
    if report.awaiting_review:
        lines.append(f"Awaiting review, and so left out: {report.awaiting_review}.")
    if report.problems:
        lines.append(f"**Missing, as they could not be read or written: {len(report.problems)}.**")
    return ("\n\n".join([*lines, *map(_text, report.notes)]) + "\n").encode()


def _class_table(census: Census, classes: Classes) -> str:
    subsets = [each for each in SUBSETS if census.subsets[each]]
    rows, objects = [], census.labels + census.suggestions
    for name in classes or dict.fromkeys(name for name, _ in objects):
        if name not in classes.vacant:
            counts = [objects[name, each] for each in subsets]
            rows.append((_text(name), objects[name, ""] + sum(counts), *counts))
    return _table(("Class", "Objects", *subsets), rows)


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *others = (f"| {' | '.join(map(str, row))} |" for row in (heading, *rows))
    return "\n".join([first, "|---" * len(heading) + "|", *others])


def _text(words: str) -> str:
    """Keep Markdown and HTML from reading anything into it."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@]|:(?=/)", r"\\\g<0>", " ".join(words.split()))
