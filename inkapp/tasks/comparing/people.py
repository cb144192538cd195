"""Comparing two people of a merged project, on the items that both were handed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.ink.strokes import PAPER
from inkapp.progress import Progress, silent
from inkapp.project.merging.opinions import OwnVersion, People
from inkapp.project.objects import VOID_CLASS, InkObject, PictureObject
from inkapp.project.project import Project
from inkapp.project.sources import ink_content
from inkapp.tasks.batch.running import counted
from inkapp.tasks.comparing.agreement import Comparison, Version, Versions

_NOTE = "These are their own versions, from before any conflict was settled."


def shared_items(project: Project) -> dict[People, list[int]]:
    """List the items that each two people both labelled, those with the most first."""
    shared = defaultdict[People, list[int]](list)
    for item, people in project.opinions.overlaps():
        shared[people].append(item)
    if not shared:
        raise InkappError(
            "No two named people have accepted the same item. Hand out items with an overlap, "
            "and merge them back."
        )
    return dict(sorted(shared.items(), key=lambda each: (-len(each[1]), each[0])))


def compare_people(
    project: Project, people: People, items: Sequence[int], progress: Progress = silent
) -> Comparison:
    """`items` are their `shared_items`."""

    def versions() -> Iterator[Versions]:
        for index, item in enumerate(items):
            progress(index / len(items), "Comparing")
            first, second = project.opinions.of(item, people)
            if ink_content(first.strokes) == ink_content(second.strokes):
                name = project.item(item).name
                yield Versions((name, name), _as_labels(first), _as_labels(second), item)

    comparison = Comparison.of(people, versions())
    others = len(items) - comparison.items
    left_out = [f"Left out, as their ink differs: {counted(others, 'drawing')}."] * bool(others)
    return replace(comparison, notes=(_NOTE, *left_out))


def _as_labels(own: OwnVersion) -> Version:
    objects = tuple(each for each in own.objects if each.class_name not in (VOID_CLASS, PAPER))
    if own.strokes:
        return InkLabels(own.strokes, cast(tuple[InkObject, ...], objects))
    return PictureLabels(own.frame, cast(tuple[PictureObject, ...], objects))
