"""Writing a dataset in a format. A folder holds a dataset card only once it is complete."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from inkapp.formats.catalogue import FORMATS
from inkapp.formats.exchange import Classes, Encoded, Encoder, Place
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.tasks.batch import Report, Source, describe_losses, require_some, run_batch
from inkapp.tasks.cards import CARD, Census, card
from inkapp.tasks.cargo import Cargo, Exported, load_cargo
from inkapp.tasks.converting import output_names
from inkapp.tasks.datasets import Dataset, open_datasets, project_dataset
from inkapp.tasks.folders import OutputFolder
from inkapp.tasks.splitting import Split

UNFINISHED = "INCOMPLETE.txt"
_WARNING = b"This export has not finished. Run it again before using these files.\n"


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
        sources, encoder, classes = cargo.sources, cargo.encoder, cargo.classes
        folder = OutputFolder(self.folder, "export", (source.path for source in sources))
        folder.check(CARD)
        census = Census()
        records: list[object] = []
        written: set[str] = set()
        # Files that an earlier export like this one wrote, and this one does not, are removed.
        recipe = sha256(repr((self.format_name, dataset.path.resolve())).encode()).hexdigest()[:16]

        def keep(_: Source[Any], result: tuple[Encoded, Census]) -> None:
            encoded, counts = result
            if not records:
                folder.write(UNFINISHED, _WARNING)
                for name in (CARD, *folder.made_by(f"{recipe} index")):
                    folder.remove(name)
            for name, data in encoded.files.items():
                folder.write(name, data, recipe)
            written.update(encoded.files)
            records.append(encoded.record)
            census.add(counts)

        with folder.writing([dataset.path]):
            work = partial(_encode, encoder, classes)
            report = run_batch(self._placed(cargo), keep, "Exporting", progress, cargo.noun, work)
            require_some(report, "There is nothing to export. Accept an item first.")
            progress(1, "Finishing")
            for name, data in encoder.index(records, classes).items():
                folder.write(name, data, f"{recipe} index")
            for name in () if report.problems else set(folder.made_by(recipe)) - written:
                folder.remove(name)
            report = replace(report, notes=self._notes(census))
            folder.write(CARD, card(FORMATS[self.format_name], census, classes, self.split, report))
            folder.remove(UNFINISHED)
        return report

    def _placed(self, cargo: Cargo) -> list[Source[Any]]:
        def read(source: Source[Exported], stem: PurePath) -> tuple[Exported, Place] | None:
            if (item := source.read()) is None:
                return None
            subset = (
                self.split.subset_of(source.name, source.page, item.writer) if self.split else ""
            )
            return item, Place(PurePosixPath(stem.as_posix()), subset)

        stems = (name.with_suffix("") for name in output_names(cargo.sources, cargo.suffix))
        return [s.reading(partial(read, s, n)) for s, n in zip(cargo.sources, stems, strict=True)]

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
