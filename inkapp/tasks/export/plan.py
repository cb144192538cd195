"""What an export will write and where, worked out before any of it is written."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from inkapp.formats.jsonl import line_name
from inkapp.formats.subsets import TRAIN, VAL, subsets_by_folder, without_subset
from inkapp.formats.table import Family, Format
from inkapp.formats.writer import Classes, Encoded, Place, Writer
from inkapp.progress import Progress, stage
from inkapp.tasks.batch.conversion import output_names
from inkapp.tasks.batch.running import (
    Report,
    Source,
    counted,
    describe_losses,
    listed_names,
    run_batch,
)
from inkapp.tasks.datasets.dataset import Dataset
from inkapp.tasks.export.contents import Exported, class_table, prepare
from inkapp.tasks.export.splits import Assignment, Member, Split, assign
from inkapp.tasks.export.survey import Entry, Survey, survey
from inkapp.tasks.statistics.census import Census


@dataclass(frozen=True)
class Plan:
    """The items of an export, each with its place, and its one table of classes."""

    format: Format
    survey: Survey
    classes: Classes
    split: Split | None
    assignment: Assignment
    places: Sequence[Place]

    @classmethod
    def make(
        cls,
        dataset: Dataset,
        sources: Sequence[Source[Any]],
        file_format: Format,
        split: Split | None,
        earlier: Mapping[str, str],
        progress: Progress,
    ) -> "Plan":
        """`earlier` is what the last export to the same folder `dealt`."""
        writer, is_of_pictures = file_format.writer, file_format.family is Family.PICTURES
        found = survey(sources, "picture" if is_of_pictures else "drawing", stage(progress, 0, 0.8))
        classes = class_table(dataset, found.of_pictures, found.of_ink)
        if len(classes) > writer.most_classes:
            used = {*found.of_pictures, *found.of_ink}
            classes = classes.with_names(name for name in classes if name in used)
        members = _members(sources, found.entries, dataset.arrivals)
        digests = partial(_digests, found.entries, stage(progress, 0.8, 1))
        assignment = assign(members, digests, split, earlier, needs_val=writer.needs_val)
        notes = *dataset.notes, *_leaks(dataset.copies, found.entries, assignment.subsets)
        found = replace(found, report=replace(found.report, notes=notes))
        suffix = ".png" if is_of_pictures else ".inkml"
        places = _places(found.entries, members, assignment.subsets, writer, suffix)
        classes = classes if is_of_pictures else Classes()
        return cls(file_format, found, classes, split, assignment, places)

    @property
    def sizes(self) -> Counter[str]:
        """The number of items in each subset."""
        return Counter(self.assignment.subsets)

    def encode(
        self,
        keep: Callable[[Place, Encoded], object],
        progress: Progress,
        *,
        keep_metadata: bool = False,
    ) -> tuple[Report, Census]:
        """Make each item's files, and hand them to `keep` in order."""
        census = Census()

        def read(entry: Entry, place: Place) -> tuple[Exported, Place] | None:
            if (labels := entry.labels()) is None:
                return None
            family = self.format.family
            return prepare(entry.source, labels, family, self.classes, keep_metadata), place

        def count(_: Source[Any], result: tuple[Place, Encoded, Census]) -> None:
            place, encoded, counts = result
            keep(place, encoded)
            census.add(counts)

        pairs = zip(self.survey.entries, self.places, strict=True)
        sources = [entry.source.reading(partial(read, entry, place)) for entry, place in pairs]
        first, work = self.survey.report, partial(_encode, self.format.writer, self.classes)
        second = run_batch(sources, count, "Exporting", progress, first.noun, work)
        report = replace(
            second,
            left_out=first.left_out + second.left_out,
            unreviewed=first.unreviewed + second.unreviewed,
            disputed=first.disputed,
            problems=first.problems + second.problems,
            notes=(*describe_losses(census.losses), *self.notes()),
        )
        return report, census

    def notes(self) -> Iterator[str]:
        """Say what the user did not ask for, or would otherwise learn only from a trainer."""
        yield from self._subset_notes()
        entries = self.survey.entries
        boxes = sum(each.boxes for each in entries)
        if self.format.writer.needs_outlines and boxes and any(each.outlines for each in entries):
            yield (
                f"Only a box, among objects with outlines: {counted(boxes, 'object')}. "
                "Loaders of masks, such as pycocotools' annToMask, fail on those. Outline them."
            )
        yield from self.survey.report.notes

    def _subset_notes(self) -> Iterator[str]:
        sizes, assignment, noun = self.sizes, self.assignment, self.survey.report.noun
        if assignment.new:
            yield f"Added to the existing subsets: {counted(assignment.new, noun)} that had none."
        if assignment.held_out:
            yield f"The format needs a val, so held out: {counted(assignment.held_out, noun)}."
        needed = (TRAIN, VAL) if self.format.writer.needs_val else ()
        wanted = dict.fromkeys([*(self.split.subsets if self.split else ()), *needed])
        if sizes and (empty := [name for name in wanted if not sizes[name]]):
            if sizes.total() < len(wanted):
                advice = "Label more items"
            else:
                advice = "Split by item" if self.split else "Choose a split"
            yield f"Nothing is in {' or '.join(empty)}. {advice}."


def _members(
    sources: Sequence[Source[Any]], entries: Sequence[Entry], arrivals: Mapping[int, int]
) -> list[Member]:
    named = subsets_by_folder(each.name.parent for each in sources)

    def member(entry: Entry) -> Member:
        source = entry.source
        name = without_subset(source.name, named[source.name.parent] or entry.subset)
        # Files that a project has yet to list will come after its items.
        arrival = arrivals.get(source.item or 0, len(arrivals))
        return Member(name, source.page, entry.classes, entry.writer, entry.subset, arrival)

    return [*map(member, entries)]


def _leaks(
    copies: Sequence[Sequence[int]], entries: Sequence[Entry], subsets: Sequence[str]
) -> Iterator[str]:
    """Warn of equal items that came in different subsets. A split would keep them together."""
    placed = {e.source.item: (e.source.name, s) for e, s in zip(entries, subsets, strict=True)}
    groups = ([placed[item] for item in group if item in placed] for group in copies)
    leaks = [
        " = ".join(name.as_posix() for name, _ in group)
        for group in groups
        if len({subset for _, subset in group}) > 1
    ]
    if leaks:
        yield f"Equal, yet in different subsets: {listed_names(leaks)}. Remove the copies."


def _digests(entries: Sequence[Entry], progress: Progress) -> list[str]:
    digests: list[str] = []
    sources = [each.source.reading(each.digest) for each in entries]
    run_batch(sources, lambda _, digest: digests.append(digest), "Finding duplicates", progress)
    return digests


def _places(
    entries: Sequence[Entry],
    members: Sequence[Member],
    subsets: Sequence[str],
    writer: Writer[Any],
    suffix: str,
) -> list[Place]:
    """Items of different subsets may share a name, if each subset has a folder of its own."""
    folders = ["" if writer.is_flat else each for each in subsets]
    sources = [
        Source(name, entry.source.path, int)
        for entry, name in zip(entries, _names(entries, members, folders, writer), strict=True)
    ]
    return [
        Place(PurePosixPath(*name.parts[bool(folder) : -1], name.stem), subset)
        for name, folder, subset in zip(
            output_names(sources, suffix), folders, subsets, strict=True
        )
    ]


def _names(
    entries: Sequence[Entry], members: Sequence[Member], folders: Sequence[str], writer: Writer[Any]
) -> list[PurePath]:
    """Drop the folders that an item has gained since its file named it, unless names then clash."""
    whole, short = [], []
    for entry, member, folder in zip(entries, members, folders, strict=True):
        given = writer.name_in(entry.source_fields) if writer.name_in else ""
        depth = len(PureWindowsPath(given).parts) if given else 0
        name = member.name
        if line := _line_path(entry):
            name, depth = name.parent / line, len(line.parts)
        whole.append(PurePath(folder, name))
        short.append(PurePath(folder, *name.parts[-depth:]))
    return short if len({*short}) == len({*whole}) else whole


def _line_path(entry: Entry) -> PurePath | None:
    """Give a line of JSON Lines its own name for that of its file, unless it has been renamed."""
    line, name, file = line_name(entry.source_fields), entry.source.name, entry.source.path
    if line and file and name.suffix.lower() == ".jsonl" and name.stem in (line.name, file.stem):
        return PurePath(f"{line}{name.suffix}")
    return None


def _encode(
    writer: Writer[Any], classes: Classes, placed: tuple[Exported, Place]
) -> tuple[Place, Encoded, Census]:
    item, place = placed
    encoded = writer.write(item.content, place, classes)
    written = replace(item, objects=[*filter(writer.keeps, item.objects)])
    losses = (*written.losses, *encoded.losses)
    return place, encoded, Census.of_item(written.objects, place.subset, written.accepted, losses)
