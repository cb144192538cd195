"""The Team menu: handing out, handing back, merging and comparing, each as a job.

The file formats are imported on the worker, so that a project opens without them.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from inkapp.formats.archives import PROJECT_SUFFIX
from inkapp.gui.app.jobs import Jobs
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.panel import ItemsPanel
from inkapp.gui.dataset.views import DatasetViews
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import ask_for_path, ask_for_paths
from inkapp.gui.teams.comparison import ComparisonView
from inkapp.gui.teams.conflicts import ConflictQueue
from inkapp.gui.teams.hand_out import HandOutDialog
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.merging.conflicts import Side
from inkapp.project.merging.opinions import People
from inkapp.project.project import PROJECT_FILE
from inkapp.tasks.batch.running import Report, counted, listed_names
from inkapp.tasks.comparing.agreement import Comparison
from inkapp.tasks.comparing.people import compare_people, shared_items

if TYPE_CHECKING:
    from inkapp.tasks.teams.merging import Merged

_MERGEABLE = f"Handouts and projects (*{PROJECT_SUFFIX} {PROJECT_FILE})"
_MERGE, _OPEN = "Merge it into this project", "Open it by itself"

_Scopes = dict[str, Sequence[int]]


class TeamCommands:
    """The commands of a team, and the tabs of `conflicts` and of a `comparison` that they fill."""

    def __init__(
        self,
        workspace: Workspace,
        views: DatasetViews,
        items: ItemsPanel,
        jobs: Jobs,
        prompt: Prompt,
        actions: Actions,
    ) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._views, self._items, self._jobs, self._prompt = views, items, jobs, prompt
        self.comparison = ComparisonView(workspace, actions)
        self.conflicts = ConflictQueue(workspace, actions)
        for title, view in (("Compare", self.comparison), ("Conflicts", self.conflicts)):
            views.add(title, view)
            view.visited.connect(views.visit)
        jobs.imported.connect(self._end_merge)

    @cached_property
    def dialog(self) -> HandOutDialog:
        dialog = HandOutDialog(self._views, self._project.folder)
        dialog.accepted.connect(self._hand_out)
        return dialog

    def handlers(self) -> Handlers:
        handlers: Handlers = {Command.CONFLICTS: self._show_conflicts}
        if self._jobs.worker.busy:
            return handlers
        modes, parent = QFileDialog.FileMode, self._views
        ask = partial(ask_for_path, parent, "Compare with", chosen=self._compare_with)
        return handlers | {
            Command.HAND_OUT: self._ask_who,
            Command.HAND_BACK: self._ask_where,
            Command.MERGE: partial(ask_for_paths, parent, "Merge", _MERGEABLE, self.merge),
            Command.COMPARE_FOLDER: partial(ask, modes.Directory),
            Command.COMPARE_FILE: partial(ask, modes.ExistingFile),
            Command.COMPARE_PEOPLE: self._ask_which_people,
            Command.COMPARE_MODEL: self._compare_with_model,
        }

    def take(self, handouts: Sequence[Path], open_alone: Callable[[Path], object]) -> None:
        """Take dropped files. One alone may be work to do, or work that has come back."""

        def chosen(answer: str) -> None:
            if answer == _MERGE:
                self.merge(handouts)
            elif answer == _OPEN:
                open_alone(handouts[0])

        if len(handouts) > 1:
            self.merge(handouts)
        else:
            self._prompt.ask(handouts[0].name, chosen, choices=(_MERGE, _OPEN))

    def merge(self, paths: Sequence[Path]) -> None:
        others = [*dict.fromkeys(p.parent if p.name == PROJECT_FILE else p for p in paths)]

        def work(progress: Progress) -> "Merged":
            from inkapp.tasks.teams.merging import merge

            return merge(self._project, others, progress)

        def done(merged: "Merged") -> None:
            outcome = f"Merged {listed_names([each.name for each in others])}. {merged.summary}"
            if merged.changed or merged.added:
                outcome += with_keys(" {UNDO} takes it all back.")
            self._jobs.report(outcome, Report(len(others), 0, merged.problems))
            if merged.class_conflicts and not merged.problems:
                self._jobs.notice.offer(outcome, "Settle classes…", self._ask_about_classes)

        if self._workspace.is_stored():
            self._workspace.is_merging = True
            self.conflicts.set_merging(True)
            self._views.show_view(self.conflicts)
            self._jobs.bring_in(work, done)

    def _show_conflicts(self) -> None:
        self._views.show_view(self.conflicts)
        if not self._jobs.worker.busy and self._project.merges.class_conflicts():
            message = "Some settings of classes are in conflict."
            self._jobs.notice.offer(message, "Settle classes…", self._ask_about_classes)

    def _ask_about_classes(self) -> None:
        """Ask about the first setting that is in conflict, and go on to the next once it is not."""
        conflict = next(iter(self._project.merges.class_conflicts()), None)
        if conflict is None:
            self._jobs.notice.tell("No setting of a class is in conflict any more.")
            return
        sides = {f"Mine: {conflict.mine}": Side.MINE, f"Theirs: {conflict.theirs}": Side.THEIRS}

        def chosen(answer: str) -> None:
            if answer in sides and self._workspace.is_stored():
                self._jobs.bring_in(
                    lambda _: self._project.merges.settle_class(conflict, sides[answer]),
                    lambda _: self._ask_about_classes(),
                )

        self._prompt.ask(f"{conflict.class_name}: {conflict.setting}", chosen, choices=[*sides])

    def _end_merge(self) -> None:
        self._workspace.is_merging = False
        self.conflicts.set_merging(False)
        if self._views.current is self.conflicts and not self.conflicts.items:
            self._views.show_canvas()

    def _ask_who(self) -> None:
        selected, listed = sorted(self._items.selected()), sorted(self._items.listed())

        def survey(_: Progress) -> _Scopes:
            items = self._project.tracings.entries()
            scopes: _Scopes = {
                "Selected items": selected if len(selected) > 1 else (),
                "Items that pass the filter": listed if len(listed) < len(items) else (),
                "Items to review": [each.id for each in items if each.needs_review],
                "All items": [each.id for each in items],
            }
            return {title: ids for title, ids in scopes.items() if ids}

        self._jobs.worker.submit(survey, self.dialog.ask)

    def _hand_out(self) -> None:
        dialog, notice = self.dialog, self._jobs.notice
        folder, people, items, overlap = dialog.folder, dialog.people, dialog.items, dialog.overlap

        def work(progress: Progress) -> dict[Path, list[int]]:
            from inkapp.tasks.teams.handing_out import hand_out

            return hand_out(
                self._project, folder, people, items=items, overlap=overlap, progress=progress
            )

        def done(files: dict[Path, list[int]]) -> None:
            shares = [f"{path.name} ({counted(len(ids), 'item')})" for path, ids in files.items()]
            outcome = f"Wrote {listed_names(shares)} to {folder}. Send each person their file."
            notice.offer(outcome, "Show folder", partial(notice.reveal, folder))

        self._jobs.worker.submit(work, done)

    def _ask_where(self) -> None:
        folder = self._project.folder
        start = folder.parent / f"{folder.name}-done{PROJECT_SUFFIX}"
        ask_for_path(self._views, "Hand back", QFileDialog.FileMode.AnyFile, self._hand_back, start)

    def _hand_back(self, chosen: Path, author: str = "") -> None:
        path = chosen.with_name(chosen.name.removesuffix(PROJECT_SUFFIX) + PROJECT_SUFFIX)
        notice = self._jobs.notice

        def work(progress: Progress) -> tuple[int, str]:
            from inkapp.tasks.teams.handing_out import describe_unsigned, hand_back

            self._project.sign_all_work(author)
            return hand_back(self._project, path, progress), describe_unsigned(self._project)

        def ask_name() -> None:
            again = partial(self._hand_back, path)
            self._prompt.ask("Your name, to sign your labels", again, self._project.author)

        def done(result: tuple[int, str]) -> None:
            count, warning = result
            wrote = f"Wrote {counted(count, 'item')} to {path}."
            if warning:
                notice.offer(f"{wrote} {warning}", "Sign and write again…", ask_name, "error")
            else:
                reveal = partial(notice.reveal, path.parent)
                notice.offer(f"{wrote} Send it to whoever merges.", "Show folder", reveal)

        if self._workspace.is_stored():
            self._jobs.worker.submit(work, done)

    def _compare_with(self, path: Path) -> None:
        def work(progress: Progress) -> Comparison:
            from inkapp.tasks.comparing.datasets import compare_project

            return compare_project(self._project, path, progress)

        self._jobs.worker.submit(work, self._show)

    def _ask_which_people(self) -> None:
        project, worker = self._project, self._jobs.worker

        def ask(shared: dict[People, list[int]]) -> None:
            works = {
                f"{' and '.join(people)} ({counted(len(items), 'item')})": partial(
                    compare_people, project, people, items
                )
                for people, items in shared.items()
            }

            def chosen(answer: str) -> None:
                if answer in works:
                    worker.submit(works[answer], self._show)

            if len(works) == 1:
                chosen(*works)
            else:
                self._prompt.ask("Compare which two people?", chosen, choices=list(works))

        worker.submit(lambda _: shared_items(project), ask)

    def _compare_with_model(self) -> None:
        def work(progress: Progress) -> Comparison:
            from inkapp.tasks.comparing.predictions import compare_with_model

            return compare_with_model(self._project, progress)

        self._jobs.worker.submit(work, self._show)

    def _show(self, comparison: Comparison) -> None:
        self._views.show_view(self.comparison)
        self.comparison.show_comparison(comparison)
        if comparison.problems:
            self._jobs.report(
                "Compared the rest.", Report(comparison.items, 0, comparison.problems)
            )
