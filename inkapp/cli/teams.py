"""The commands of teams. Like the others, each imports its own task."""

from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from inkapp.cli.terminal import print_error, progress_bar
from inkapp.errors import InkappError
from inkapp.tasks.batch.running import Report, counted, listed_names

if TYPE_CHECKING:
    from inkapp.project.project import Project


def hand_out(options: Namespace) -> Report:
    from inkapp.tasks.teams import handing_out

    with _opened(options.project) as project, progress_bar() as progress:
        files = handing_out.hand_out(
            project,
            options.output,
            options.people,
            items=options.items and handing_out.items_named(project, options.items),
            overlap=options.overlap / 100,
            progress=progress,
        )
    for path, items in files.items():
        print(f"Wrote {path}: {counted(len(items), 'item')}.")
    return Report(len(files), 0, ())


def hand_back(options: Namespace) -> Report:
    from inkapp.tasks.teams import handing_out

    with _opened(options.project) as project, progress_bar() as progress:
        project.sign_all_work(options.author)
        count = handing_out.hand_back(project, options.output, progress)
        warning = handing_out.describe_unsigned(project)
    print(f"Wrote {options.output}: {counted(count, 'item')}.")
    if warning:
        print_error(f"{warning} To sign, hand back again with --author NAME.")
    return Report(1, 0, ())


def merge(options: Namespace) -> Report:
    from inkapp.project.merging.conflicts import Side
    from inkapp.tasks.teams import merging

    with _opened(options.project) as project, progress_bar() as progress:
        keep = options.keep and Side(options.keep)
        merged = merging.merge(project, options.others, progress, keep=keep)
        names = [project.item(item).name for item in merged.conflicts]
    print(f"Merged into {options.project}. {merged.summary}")
    for each in merged.class_conflicts:
        print(f"Class {each.text}.")
    if names:
        print(f"In conflict: {listed_names(names)}.")
    if names or merged.class_conflicts:
        print("Settle those in the window, or add --keep.")
    return Report(len(options.others), 0, merged.problems)


def _opened(path: Path) -> AbstractContextManager["Project"]:
    from inkapp.project.project import PROJECT_FILE
    from inkapp.tasks.projects.opening import open_project

    if not (path.is_dir() or (path.name == PROJECT_FILE and path.is_file())):
        raise InkappError(f"{path} is not the folder of a project. Check the path.")
    return open_project(path).project
