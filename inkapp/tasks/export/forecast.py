"""What an export will do, in words, before anything is written."""

from collections import Counter
from dataclasses import dataclass, replace

from inkapp.formats.subsets import SUBSETS
from inkapp.formats.table import Family
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Report, counted
from inkapp.tasks.export.job import Export
from inkapp.tasks.export.options import ExportOptions
from inkapp.tasks.export.plan import Plan


@dataclass(frozen=True)
class Forecast:
    """The outcome of an export that has not been run.

    Attributes:
        going: How many items go, and to which subsets.
        staying: A phrase for each reason why some stay behind.
        notes: Sentences about the subsets, and about what may surprise.
        losses: A phrase for each thing that the format cannot hold. None until that is known.
    """

    count: int
    going: str
    staying: tuple[str, ...]
    notes: tuple[str, ...]
    losses: tuple[str, ...] | None = None


class Rehearsal:
    """An export of a project that writes nothing.

    Attributes:
        counts: What the labels alone tell.
    """

    def __init__(self, options: ExportOptions, project: Project, progress: Progress) -> None:
        self._plan = plan = Export(**vars(options)).plan(project, progress)
        traced = {*project.tracings.pictures().values()}
        self._items = [
            replace(each, kind=Kind.INK) if each.id in traced else each
            for each in project.tracings.entries()
            if options.items is None or each.id in options.items
        ]
        self.counts = _forecast(plan, plan.survey.report, plan.sizes, self._items)

    def run(self, progress: Progress) -> Forecast:
        """Encode every item, since only that shows all that a format loses."""
        report, census = self._plan.encode(lambda *_: None, progress)
        losses = tuple(f"{what} ({count:,})" for what, count in census.losses.most_common())
        return replace(_forecast(self._plan, report, census.subsets, self._items), losses=losses)


def _forecast(plan: Plan, report: Report, sizes: Counter[str], items: list[Item]) -> Forecast:
    taken = [e for e in items if e.kind is Kind.INK or plan.format.family is Family.PICTURES]
    set_aside = sum(each.is_set_aside for each in taken)
    disputed = sum(bool(each.conflicts) for each in taken)
    reasons = {
        "in conflict": report.disputed,
        "awaiting review": report.unreviewed,
        "not labelled": report.unlabelled - set_aside,
        "skipped or flagged": set_aside,
        "not ink": len(items) - len(taken),
        "unreadable": len(report.problems),
    }
    staying = [f"{count:,} {reason}" for reason, count in reasons.items() if count > 0]
    if report.withheld:
        staying.append(f"{counted(report.withheld, 'suggestion')} on accepted items")
    subsets = ", ".join(f"{sizes[name]:,} {name}" for name in SUBSETS if sizes[name])
    going = counted(report.done, report.noun) + (subsets and f": {subsets}")
    notes = [*plan.notes()]
    if disputed and not report.disputed:
        notes.append(f"In conflict, and exported as they show: {counted(disputed, 'item')}.")
    return Forecast(report.done, going, tuple(staying), tuple(notes))
