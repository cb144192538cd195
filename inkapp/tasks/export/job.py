"""Writing a dataset in a format."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inkapp.formats.table import Family, Format, format_named
from inkapp.formats.writer import Encoded, Place
from inkapp.progress import Progress, silent, stage
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Report, Source, require_some
from inkapp.tasks.datasets.dataset import Dataset, open_datasets, project_dataset
from inkapp.tasks.export import INCLUDE_UNREVIEWED
from inkapp.tasks.export.card import card
from inkapp.tasks.export.contents import sources_for, with_attributes
from inkapp.tasks.export.folder import ExportFolder
from inkapp.tasks.export.options import ExportOptions
from inkapp.tasks.export.plan import Plan

_PLANNING = 0.3
"""Its share of the time."""


class Export(ExportOptions):
    """An export that can be planned and run. It changes nothing in the dataset."""

    def of_project(self, project: Project, progress: Progress = silent) -> Report:
        """Export the project that the window has open."""
        inclusion = f'tick "{INCLUDE_UNREVIEWED}" in the Export dialog'
        dataset = self._dataset_of(project)
        return self.into(self._folder_for(dataset), dataset, progress, inclusion)

    def of_path(self, path: Path, progress: Progress = silent) -> Report:
        """Export a project, or a file or folder in any format that can be imported."""
        with open_datasets([path], self._takes_unreviewed) as (dataset,):
            return self.into(self._folder_for(dataset), dataset, progress)

    def plan(self, project: Project, progress: Progress = silent) -> Plan:
        """Work out what `of_project` would do, and write nothing."""
        dataset = self._dataset_of(project)
        return self._prepare(self._folder_for(dataset), dataset, progress)[0]

    @property
    def _format(self) -> Format:
        return format_named(self.format_name)

    @property
    def _takes_unreviewed(self) -> bool:
        return self.unreviewed or self._format.family is Family.DIAGRAM

    def _dataset_of(self, project: Project) -> Dataset:
        return project_dataset(project, self.unreviewed).screened(self._takes_unreviewed)

    def _is_chosen(self, dataset: Dataset, source: Source[Any]) -> bool:
        photograph = dataset.photographs.get((source.path, source.page))
        return (
            self.items is None or (photograph.item.id if photograph else source.item) in self.items
        )

    def _folder_for(self, dataset: Dataset) -> ExportFolder:
        sources: list[Source[Any]] = [*dataset.pictures, *dataset.drawings]
        return ExportFolder(self.folder, self._format, [dataset.origin], sources, "export")

    def _prepare(
        self, folder: ExportFolder, dataset: Dataset, progress: Progress
    ) -> tuple[Plan, Sequence[Source[Any]]]:
        """Also return the sources that were not chosen."""
        sources = sources_for(dataset, self._format.family)
        is_chosen = partial(self._is_chosen, dataset)
        wanted, earlier = filter(is_chosen, sources), folder.dealt(self.split)
        chosen = [with_attributes(each, dataset.classes, authors=self.authors) for each in wanted]
        plan = Plan.make(dataset, chosen, self._format, self.split, earlier, progress)
        return plan, [each for each in sources if not is_chosen(each)]

    def into(
        self,
        folder: ExportFolder,
        dataset: Dataset,
        progress: Progress,
        inclusion: str = Report.inclusion,
    ) -> Report:
        """Export a dataset that is open. `inclusion` says how to add what awaits review."""
        plan, others = self._prepare(folder, dataset, stage(progress, 0, _PLANNING))
        unwritten = set(plan.places)

        def keep(place: Place, encoded: Encoded) -> None:
            folder.add(encoded)
            unwritten.remove(place)

        with folder.writing():
            writing = stage(progress, _PLANNING, 1)
            report, census = plan.encode(keep, writing, keep_metadata=self.keep_metadata)
            report = replace(report, inclusion=inclusion)
            require_some(report, "There is nothing to export. Accept an item first.")
            progress(1, "Finishing")
            # Without an index, the files of other items spoil nothing.
            absent = [*plan.survey.failed, *([] if self._format.writer.shares_files else others)]
            spared = {name for each in absent for name in (each.name.stem, each.name.name)}
            folder.remember(self.split, plan.assignment.dealt)
            text = card(self._format.title, census, plan.classes, self.split, report)
            folder.finish(plan.classes, text, spared | {place.stem.name for place in unwritten})
        return report
