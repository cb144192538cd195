"""Writing accepted drawings as InkML. A cancelled export leaves only whole files."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.tasks.batch import Report, Source, require_some, run_batch
from inkapp.tasks.datasets import drawings_of, open_datasets
from inkapp.tasks.outputs import InkFolder
from inkapp.tasks.sources import accepted_sources


def export_project(project: Project, folder: Path, progress: Progress = silent) -> Report:
    """Write each accepted drawing of an open project into a folder."""
    return _export(accepted_sources(project), project.folder, folder, progress)


def export_dataset(dataset: Path, folder: Path, progress: Progress = silent) -> Report:
    """Write each accepted or labelled drawing of a project, folder or file into a folder."""
    with open_datasets([dataset]) as opened:
        return _export(drawings_of(opened, "Only ink can be exported."), dataset, folder, progress)


def _export(
    sources: Sequence[Source[Drawing]], origin: Path, folder: Path, progress: Progress
) -> Report:
    output = InkFolder(folder, sources, "export")
    output.prepare([origin])
    report = run_batch(sources, output.write, "Exporting", progress)
    require_some(report, "There is nothing to export. Accept a drawing first.")
    return report
