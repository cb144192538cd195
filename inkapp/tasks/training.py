"""Training an ink model on accepted drawings."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.formats.files import write_bytes
from inkapp.ink.model import InkModel
from inkapp.ink.strokes import Drawing
from inkapp.ink.training import train
from inkapp.progress import Progress, silent, stage
from inkapp.project.project import Project
from inkapp.tasks.batch import Report, Source, require_drawings, run_batch
from inkapp.tasks.models import check_model_path
from inkapp.tasks.sources import accepted_sources, dataset_sources

_READING = 0.03
"""The share of the job that reading the drawings takes."""


def retrain(project: Project, progress: Progress = silent) -> Report:
    """Train on the project's accepted drawings, and make that its model unless cancelled."""
    model, report = _train(accepted_sources(project), progress)
    project.add_model(model.to_bytes())
    return report


def train_to_file(datasets: Sequence[Path], path: Path, progress: Progress = silent) -> Report:
    """Train on the accepted or labelled drawings of projects, folders and files."""
    check_model_path(path)
    with dataset_sources(datasets) as sources:
        model, report = _train(sources, progress)
    write_bytes(path, model.to_bytes())
    return report


def _train(sources: Sequence[Source], progress: Progress) -> tuple[InkModel, Report]:
    drawings: list[Drawing] = []
    reading = stage(progress, 0, _READING)
    report = run_batch(sources, lambda _, drawing: drawings.append(drawing), "Reading", reading)
    require_drawings(report, "There is no labelled ink to learn from. Accept a drawing first.")
    model = train(drawings, stage(progress, _READING, 1))
    progress(1, "Storing the model")
    return model, report
