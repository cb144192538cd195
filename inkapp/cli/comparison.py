"""What `compare` prints: tables for people, or JSON."""

import json
import math
from collections.abc import Iterator, Sequence

from inkapp.cli.terminal import aligned, cell
from inkapp.image.objects.measures import Counts
from inkapp.tasks.batch.running import counted
from inkapp.tasks.comparing.agreement import Comparison, Versions

MOST_LISTED = 50
"""Of the items that differ. JSON has them all."""

_HEADINGS = ("agreement", "both", "only A", "only B")


def as_json(comparison: Comparison) -> str:
    """The agreement over no objects is null."""
    differences = [
        {"a": each.names[0], "b": each.names[1], **_figures(each.counts)}
        for each in comparison.differences
    ]
    return json.dumps(
        {
            "items": comparison.items,
            **_figures(comparison.counts),
            "classes": {name: _figures(counts) for name, counts in comparison.classes.items()},
            "differences": differences,
            "notes": comparison.notes,
            "failed": len(comparison.problems),
        }
    )


def as_lines(comparison: Comparison) -> Iterator[str]:
    differences, (first, second) = comparison.differences, comparison.sides
    if not comparison.items:
        yield f"No ink or picture is labelled in both {first} and {second}."
    else:
        items = f"{counted(comparison.items, 'item')} of {first} (A) and {second} (B)"
        yield f"Compared {items}, {len(differences):,} with differences."
    yield from comparison.notes
    if comparison.classes:
        classes = [(f"  {name}", counts) for name, counts in comparison.classes.items()]
        yield from _table("class", [("all", comparison.counts), *classes])
    if differences:
        yield from _table("item", [(_name(e), e.counts) for e in differences[:MOST_LISTED]])
    if len(differences) > MOST_LISTED:
        yield f"And {len(differences) - MOST_LISTED:,} more, which --json lists."


def _name(versions: Versions) -> str:
    return " = ".join(dict.fromkeys(versions.names))


def _figures(counts: Counts) -> dict[str, float | None]:
    both, first, second = counts
    agreement = None if math.isnan(counts.f1) else counts.f1
    return {"agreement": agreement, "both": both, "only_a": first - both, "only_b": second - both}


def _table(title: str, named: Sequence[tuple[str, Counts]]) -> Iterator[str]:
    rows = ([name, *map(cell, _figures(counts).values())] for name, counts in named)
    yield ""
    yield from aligned([[title, *_HEADINGS], *rows])
