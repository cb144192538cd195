"""Writing a dataset in a format."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from inkapp.formats.catalogue import FORMATS
from inkapp.formats.exchange import Classes, Encoded, Encoder, Place
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.tasks.batch.conversion import output_names
from inkapp.tasks.batch.running import Report, Source, describe_losses, require_some, run_batch
from inkapp.tasks.datasets.dataset import Dataset, open_datasets, project_dataset
from inkapp.tasks.export.card import Census, card
from inkapp.tasks.export.contents import Exported, load_cargo
from inkapp.tasks.export.folder import Delivery
from inkapp.tasks.export.splits import Split


@dataclass(frozen=True)
class Export:
    """What to write and where. `unreviewed` adds the items that await review, as they stand."""

    format_name: str
    folder: Path
    split: Split | None = None
    unreviewed: bool = False

    def of_project(self, project: Project, progress: Progress = silent) -> Report:
        return self._run(project_dataset(project, self.unreviewed), progress)

    def of_path(self, path: Path, progress: Progress = silent) -> Report:
        """Export a project, or a file or folder in any format that can be imported."""
        with open_datasets([path], self.unreviewed) as (dataset,):
            return self._run(dataset, progress)

    def _run(self, dataset: Dataset, progress: Progress) -> Report:
        cargo = load_cargo(dataset, self.format_name, progress)
        names = output_names(cargo.sources, cargo.suffix)
        stems = [PurePosixPath(name.with_suffix("").as_posix()) for name in names]
        delivery = Delivery(self.folder, self.format_name, dataset.path, cargo)
        census = Census()
        unsettled = set(stems)

        def read(source: Source[Exported], stem: PurePosixPath) -> tuple[Exported, Place] | None:
            if (item := source.read()) is None:
                unsettled.remove(stem)
                return None
            split = self.split
            subset = split.subset_of(source.name, source.page, item.writer) if split else ""
            return item, Place(stem, subset)

        def keep(source: Source[Any], result: tuple[Encoded, Census]) -> None:
            encoded, counts = result
            delivery.add(encoded)
            census.add(counts)
            unsettled.remove(placed[source])

        pairs = zip(cargo.sources, stems, strict=True)
        placed = {source.reading(partial(read, source, stem)): stem for source, stem in pairs}
        with delivery.writing():
            work = partial(_encode, cargo.encoder, cargo.classes)
            report = run_batch(list(placed), keep, "Exporting", progress, cargo.noun, work)
            require_some(report, "There is nothing to export. Accept an item first.")
            progress(1, "Finishing")
            report = replace(report, notes=self._notes(census))
            text = card(FORMATS[self.format_name], census, cargo.classes, self.split, report)
            delivery.finish(text, failed=unsettled)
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
    encoder: Encoder[Any], classes: Classes, placed: tuple[Exported, Place]
) -> tuple[Encoded, Census]:
    item, place = placed
    encoded = encoder.encode(item.content, place, classes)
    counts = Counter([place.subset]), Counter(item.classes), Counter(item.origins)
    return encoded, Census(*counts, Counter((*item.losses, *encoded.losses)))
