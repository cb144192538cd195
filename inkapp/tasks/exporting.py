"""Writing a dataset in a format. A folder holds a dataset card only once it is complete."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from inkapp.formats.catalogue import FORMATS
from inkapp.formats.exchange import Classes, Encoded, Encoder, InkLabels, Place
from inkapp.formats.ink_encoders import ink_encoder
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.tasks.batch import Report, Source, require_some, run_batch
from inkapp.tasks.cards import CARD, Census, card
from inkapp.tasks.converting import output_names
from inkapp.tasks.datasets import Dataset, drawings_of, open_datasets, project_dataset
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
        sources = drawings_of([dataset], "Choose a format for pictures.")
        encoder, classes = ink_encoder(self.format_name), ()
        folder = OutputFolder(self.folder, "export", (source.path for source in sources))
        folder.check(CARD)
        census, records, written = Census(), [], set()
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
            report = run_batch(self._placed(sources), keep, "Exporting", progress, work=work)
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

    def _placed(self, sources: Sequence[Source[InkLabels]]) -> list[Source[Any]]:
        def read(source: Source[InkLabels], stem: PurePath) -> tuple[InkLabels, Place] | None:
            if (item := source.read()) is None:
                return None
            split, writer = self.split, item.drawing.writer
            subset = split.subset_of(source.name, source.page, writer) if split else ""
            return item, Place(PurePosixPath(stem.as_posix()), subset)

        stems = (name.with_suffix("") for name in output_names(sources, ".inkml"))
        return [s.reading(partial(read, s, n)) for s, n in zip(sources, stems, strict=True)]

    def _notes(self, census: Census) -> tuple[str, ...]:
        title = FORMATS[self.format_name]
        notes = [
            f"{title} cannot hold {what} ({count:,})." for what, count in census.losses.items()
        ]
        subsets = self.split.subsets if self.split else ()
        if empty := [name for name in subsets if not census.subsets[name]]:
            notes.append(
                f"Nothing fell to {' or '.join(empty)}. Try another seed, or split by item."
            )
        return tuple(notes)


def _encode(
    encoder: Encoder[InkLabels], classes: Classes, placed: tuple[InkLabels, Place]
) -> tuple[Encoded, Census]:
    item, place = placed
    encoded = encoder.encode(item, place, classes)
    names = Counter(symbol.class_name for symbol in item.drawing.symbols)
    counts = Counter([place.subset]), names, Counter(item.origins), Counter(encoded.losses)
    return encoded, Census(*counts)
