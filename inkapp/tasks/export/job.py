"""Writing a dataset in a format."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from inkapp.formats.subsets import subsets_by_folder, without_subset
from inkapp.formats.table import Family, Format, format_named
from inkapp.formats.writer import Classes, Encoded, Place, Writer
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.tasks.batch.conversion import output_names
from inkapp.tasks.batch.running import (
    Report,
    Source,
    UnreviewedError,
    describe_losses,
    require_some,
    run_batch,
)
from inkapp.tasks.datasets.dataset import Dataset, open_datasets, project_dataset
from inkapp.tasks.export import INCLUDE_UNREVIEWED
from inkapp.tasks.export.card import Census, card
from inkapp.tasks.export.contents import Exported, list_contents
from inkapp.tasks.export.folder import ExportFolder
from inkapp.tasks.export.splits import Split


@dataclass(frozen=True)
class Export:
    """An export: what to write and where.

    Attributes:
        unreviewed: Whether to add suggestions, and the items that await review. A diagram always
            has them.
    """

    format_name: str
    folder: Path
    split: Split | None = None
    unreviewed: bool = False

    def of_project(self, project: Project, progress: Progress = silent) -> Report:
        """Export the project that the window has open."""
        dataset = project_dataset(project, self.unreviewed).screened(self._takes_unreviewed)
        return self._run(dataset, progress, f'tick "{INCLUDE_UNREVIEWED}" in the Export dialog')

    def of_path(self, path: Path, progress: Progress = silent) -> Report:
        """Export a project, or a file or folder in any format that can be imported."""
        with open_datasets([path], self._takes_unreviewed) as (dataset,):
            return self._run(dataset, progress)

    @property
    def _format(self) -> Format:
        return format_named(self.format_name)

    @property
    def _takes_unreviewed(self) -> bool:
        return self.unreviewed or self._format.family is Family.DIAGRAM

    def _run(
        self, dataset: Dataset, progress: Progress, inclusion: str = Report.inclusion
    ) -> Report:
        contents = list_contents(dataset, self._format, progress)
        subsets = subsets_by_folder(each.name.parent for each in contents.sources)
        renamed = [
            replace(each, name=without_subset(each.name, subsets[each.name.parent]))
            for each in contents.sources
        ]
        names = output_names(renamed, contents.suffix)
        stems = [PurePosixPath(name.with_suffix("").as_posix()) for name in names]
        folder = ExportFolder(self.folder, self._format, dataset.path, contents)
        census = Census()
        unsettled = set(stems)

        def read(source: Source[Exported], stem: PurePosixPath) -> tuple[Exported, Place] | None:
            try:
                item = source.read()
            except UnreviewedError:
                unsettled.remove(stem)
                raise
            if item is None:
                unsettled.remove(stem)
                return None
            split = self.split
            subset = (
                split.subset_of(source.name, source.page, item.writer) if split else item.subset
            )
            return item, Place(stem, subset)

        def keep(source: Source[Any], result: tuple[Encoded, Census]) -> None:
            encoded, counts = result
            folder.add(encoded)
            census.add(counts)
            unsettled.remove(placed[source])

        pairs = zip(contents.sources, stems, strict=True)
        placed = {source.reading(partial(read, source, stem)): stem for source, stem in pairs}
        with folder.writing():
            work = partial(_encode, self._format.writer, contents.classes)
            report = run_batch(list(placed), keep, "Exporting", progress, contents.noun, work)
            report = replace(report, inclusion=inclusion)
            require_some(report, "There is nothing to export. Accept an item first.")
            progress(1, "Finishing")
            report = replace(report, notes=self._notes(census))
            text = card(self._format.title, census, contents.classes, self.split, report)
            folder.finish(text, failed=unsettled)
        return report

    def _notes(self, census: Census) -> tuple[str, ...]:
        notes = [*describe_losses(census.losses)]
        subsets = self.split.subsets if self.split else ()
        if empty := [name for name in subsets if not census.subsets[name]]:
            notes.append(
                f"Nothing fell to {' or '.join(empty)}. Try another seed, or split by item."
            )
        return tuple(notes)


def _encode(
    writer: Writer[Any], classes: Classes, placed: tuple[Exported, Place]
) -> tuple[Encoded, Census]:
    item, place = placed
    encoded = writer.write(item.content, place, classes)
    return encoded, Census.of(item, place.subset, encoded.losses)
