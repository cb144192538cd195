"""The sentences that the window and the command line both say of a dataset."""

from collections.abc import Sequence

from inkapp.project.items import Kind
from inkapp.tasks.batch.running import counted
from inkapp.tasks.statistics.census import Census
from inkapp.tasks.statistics.groups import Duplicates

NO_SUBSET, NO_AUTHOR = "no subset", "No name"
SIZE_UNITS = {Kind.IMAGE: "pixels", Kind.INK: "units of ink"}


def headline(census: Census) -> str:
    classes, waiting = len({name for name, _ in census.labels}), census.suggestions.total()
    labels = f"{counted(census.labels.total(), 'label')} of {counted(classes, 'class')}"
    suggestions = f" and {counted(waiting, 'suggestion')}" * bool(waiting)
    items = counted(census.items.total(), "item")
    return f"{items}, with {labels if classes else 'no labels'}{suggestions}"


def size(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def duplicates_summary(groups: Sequence[Duplicates]) -> str:
    if not groups:
        return "none"
    items, leaks = sum(len(each.members) for each in groups), sum(each.leaks for each in groups)
    summary = f"{counted(items, 'item')} in {counted(len(groups), 'group')}"
    return summary + f", {leaks:,} across subsets" * bool(leaks)


def likeness(group: Duplicates) -> str:
    return "Equal" if group.is_equal else "Nearly equal"
