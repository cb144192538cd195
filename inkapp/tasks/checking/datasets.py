"""Checking the labels of a project, or of a dataset that is none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.progress import Progress, silent, stage
from inkapp.project.checks.findings import Finding
from inkapp.project.items import Kind
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch.running import BatchError, Report
from inkapp.tasks.checking.cross_validation import check_labels
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.retraining import bring_labels


class Checked(NamedTuple):
    """The outcome of a check. Each finding has its item's name, and the worst come first."""

    report: Report
    findings: list[tuple[str, Finding]]


def check_path(path: Path, progress: Progress = silent) -> Checked:
    """A project keeps the findings, for its window. Any other dataset is left as it is."""
    with as_project(path, stage(progress, 0, 0.05)) as (project, problems):
        for kind in Kind:
            bring_labels(project, kind, stage(progress, 0.05, 0.05))
        counts = {kind: len(project.records.accepted(kind)) for kind in Kind}
        if not (kinds := [kind for kind in Kind if counts[kind] > 1]):
            advice = f"A check needs two accepted drawings or pictures, and {path} has fewer."
            raise BatchError([*problems, advice])
        share = 0.95 / len(kinds)
        reports = [
            check_labels(project, kind, stage(progress, 0.05 + n * share, 0.05 + (n + 1) * share))
            for n, kind in enumerate(kinds)
        ]
        report = replace(
            reports[0],
            done=sum(each.done for each in reports),
            noun="item" if len(reports) > 1 else reports[0].noun,
            problems=(*problems, *(problem for each in reports for problem in each.problems)),
        )
        found = project.checks.open()
        return Checked(report, [(project.item(each.item).name, each.finding) for each in found])


@contextmanager
def as_project(path: Path, progress: Progress) -> Iterator[tuple[Project, tuple[str, ...]]]:
    """Open a project, or import a dataset into a temporary one, with any problems in that."""
    if not path.exists():
        raise InkappError(f"There is no {path}. Give a project or a dataset.")
    if path.name == PROJECT_FILE or (path / PROJECT_FILE).is_file():
        with open_project(path if path.is_dir() else path.parent).project as project:
            yield project, ()
    else:
        with TemporaryDirectory() as folder, Project(Path(folder)) as project:
            yield project, tuple(import_into(project, [path], progress).problems)
