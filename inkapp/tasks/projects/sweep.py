"""Reading the labels of all of a project's items, so that what is counted and searched is whole."""

from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import dirname

from inkapp.errors import InkappError
from inkapp.formats.subsets import subsets_by_folder
from inkapp.progress import Progress, silent, sparingly, stage
from inkapp.project.project import Project
from inkapp.project.sources import CHUNK
from inkapp.tasks.batch.running import Report
from inkapp.tasks.projects.identity import file_state
from inkapp.tasks.projects.loading import bring_symbols
from inkapp.tasks.projects.sidecars import SidecarReader


def sweep(project: Project, reader: SidecarReader, progress: Progress = silent) -> Report:
    """Do as `read_labels` does, and get ready for the first search."""
    report = read_labels(project, reader, progress)
    project.search.catch_up()
    return report


def read_labels(project: Project, reader: SidecarReader, progress: Progress) -> Report:
    """See that every item has the labels and the subset that its files give it.

    Files that are as the last sweep found them are not read. `reader.changed` gains the items.
    """
    progress = sparingly(progress)
    problems = _sweep_drawings(project, reader, stage(progress, 0, 0.5))
    report = reader.bring_all(stage(progress, 0.5, 1))
    _note_subsets(project)
    return replace(report, problems=(*problems, *report.problems))


def _sweep_drawings(project: Project, reader: SidecarReader, progress: Progress) -> list[str]:
    """A file of ink is its own sidecar, and its state is the stamp."""
    problems: dict[str, None] = {}
    stamps: dict[int, str] = {}
    drawings = project.sidecars.drawings()
    for index, (item, path, stamp) in enumerate(drawings):
        progress(index / len(drawings), "Reading labels")
        if not (state := file_state(f"{project.folder}/{path}")) or state == stamp:
            continue
        try:
            if bring_symbols(project, project.item(item)):
                reader.changed.append(item)
            stamps[item] = state
        except InkappError as error:
            problems[str(error)] = None
        if len(stamps) == CHUNK:
            project.sidecars.stamp(stamps)
            stamps.clear()
    if stamps:
        project.sidecars.stamp(stamps)
    return [*problems]


def _note_subsets(project: Project) -> None:
    """Give an item that has no subset that of its folder, as an export would."""
    if not (bare := project.sources.without_subset()):
        return
    folders = {name: PurePosixPath(name) for name in {*map(dirname, project.sources.paths())}}
    subsets = subsets_by_folder(folders.values())
    named = {name: subset for name, folder in folders.items() if (subset := subsets[folder])}
    project.sources.fill_subsets(
        {item: own for item, path in bare.items() if (own := named.get(dirname(path)))}
    )
