"""The statistics of what a project has stored, counted as arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.project.items import Kind
from inkapp.project.objects import NOT_OBJECTS, State
from inkapp.project.project import Project
from inkapp.project.records import Corrected, ItemGroup
from inkapp.project.search.found import Found, author_code
from inkapp.tasks.statistics.census import Census, ClassCount


@dataclass(frozen=True)
class Statistics:
    """The figures of a dataset.

    Attributes:
        listed: The names of its classes, which need not all be used.
        corrections: Of each item that was worked on and accepted, oldest first.
    """

    census: Census
    listed: Sequence[str]
    corrections: Sequence[Corrected] = ()

    @property
    def classes(self) -> list[ClassCount]:
        return self.census.classes(name for name in self.listed if name not in NOT_OBJECTS)


def project_statistics(project: Project) -> Statistics:
    """Count the objects that the gallery shows. Labels that are still in their files are not."""
    groups, objects = project.records.item_groups(), project.search.objects()
    census = Census()
    pictures = project.tracings.pictures()
    group_of = np.full(1 + max([objects.items.max(initial=0), *pictures]), len(groups))
    for number, group in enumerate(groups):
        census.items[group.subset, group.status] += len(group.items)
        group_of[group.items[group.items < len(group_of)]] = number
    group_of[[*pictures]] = group_of[[*pictures.values()]]
    places = group_of.take(objects.items)
    counted = ~objects.of_classes(NOT_OBJECTS) & (places < len(groups))
    is_label = counted & objects.in_states([State.CONFIRMED])
    census.labels = _by_class_and_subset(objects, places, is_label, groups)
    census.suggestions = _by_class_and_subset(objects, places, counted & ~is_label, groups)
    labels, places = objects[is_label], places[is_label]
    census.origins = labels.count_by_origin()
    census.authors = _by_author(labels, project.search.authors())
    for kind in {each.kind for each in groups}:
        is_of_kind = np.array([each.kind is kind for each in groups])
        census.add_sizes(kind, labels.sizes[is_of_kind.take(places)])
    listed = [each.name for each in project.classes()]
    return Statistics(census, listed, project.records.corrections(*Kind))


def _by_class_and_subset(
    objects: Found, places: Ints, chosen: Bools, groups: Sequence[ItemGroup]
) -> Counter[tuple[str, str]]:
    """`places` are those of the objects' items among the groups."""
    counts = np.bincount(objects.records["class"][chosen] * len(groups) + places[chosen])
    found = Counter[tuple[str, str]]()
    for code in np.flatnonzero(counts).tolist():
        class_id, place = divmod(code, len(groups))
        found[objects.names[class_id], groups[place].subset] += int(counts[code])
    return found


def _by_author(labels: Found, authors: Sequence[str]) -> Counter[str]:
    codes = np.ascontiguousarray(labels.records["author"])
    counts = {name: int(np.count_nonzero(codes == author_code(name))) for name in (*authors, "")}
    return +Counter(counts)
