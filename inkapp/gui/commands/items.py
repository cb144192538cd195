"""Renaming, removing, tagging and sorting the items that are selected in the list."""

from collections.abc import Callable, Sequence
from functools import partial

from inkapp.formats.subsets import SUBSETS
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.dataset.panel import ItemsPanel
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.organising.item_edits import ItemEdits
from inkapp.tasks.batch.running import counted

NO_SUBSET = "none"


class ItemCommands:
    """The commands about items. They act on the list's selection, or else on the item in hand."""

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        panel: ItemsPanel,
        prompt: Prompt,
        tell: Callable[[str], object],
    ) -> None:
        self.worker = Worker("items", workspace)
        self._workspace, self._items, self._panel, self._prompt = workspace, items, panel, prompt
        self._edits: ItemEdits = workspace.project.item_edits
        self._tell = tell
        self.worker.failed.connect(workspace.remarked)

    def handlers(self) -> Handlers:
        if self._workspace.item is None and not self._panel.table.selectionModel().hasSelection():
            return {}
        commands = {
            Command.RENAME_ITEMS: self._rename,
            Command.TAG: self._tag,
            Command.SET_WRITER: self._set_writer,
            Command.SET_SUBSET: self._set_subset,
        }
        if self._items.wanted.removed:
            commands[Command.RESTORE_ITEMS] = self._restore
        else:
            commands[Command.REMOVE_ITEMS] = self._remove
        handlers: Handlers = {
            key: partial(self._on_selection, act) for key, act in commands.items()
        }
        return handlers | {Command.SELECT_ITEMS: self._panel.table.selectAll}

    def _on_selection(self, act: Callable[[Sequence[int]], object]) -> None:
        in_hand = (
            [] if self._workspace.item is None else [self._items.entry(self._workspace.item).id]
        )
        act(self._panel.selected_in_order() or in_hand)

    def _rename(self, items: Sequence[int]) -> None:
        first = self._items.entry(items[0])
        question = "Rename this item" if len(items) == 1 else f"Name and number {_these(items)}"
        name = (first.title or first.export_name.stem) if len(items) == 1 else ""
        self._prompt.ask(question, partial(self._apply, self._edits.rename, items), name)

    def _tag(self, items: Sequence[int]) -> None:
        def tag(text: str) -> None:
            tags = {each.strip() for each in text.split(",")} - {""}
            self._apply(self._edits.tag, items, tags, {*common} - tags)

        common = self._edits.common_tags(items)
        self._prompt.ask(f"Tag {_these(items)}, with commas between", tag, ", ".join(common))

    def _set_writer(self, items: Sequence[int]) -> None:
        writer = self._items.entry(items[0]).writer if len(items) == 1 else None
        answer = partial(self._apply, self._edits.set_writer, items)
        self._prompt.ask(f"Writer of {_these(items)}", answer, writer or "")

    def _set_subset(self, items: Sequence[int]) -> None:
        def set_subset(name: str) -> None:
            if name in choices:
                self._apply(self._edits.set_subset, items, "" if name == NO_SUBSET else name)
            else:
                self._workspace.remarked.emit(
                    f"No subset is called “{name}”. Choose from the list."
                )

        choices = (*SUBSETS, NO_SUBSET)
        self._prompt.ask(f"Subset of {_these(items)}", set_subset, choices=choices)

    def _remove(self, items: Sequence[int]) -> None:
        advice = with_keys("Files and labels stay: {UNDO}, or see Removed in the list.")
        self._apply(
            self._edits.remove, items, said=f"Removed {counted(len(items), 'item')}. {advice}"
        )

    def _restore(self, items: Sequence[int]) -> None:
        self._apply(self._edits.restore, items, said=f"Brought back {counted(len(items), 'item')}.")

    def _apply(
        self, edit: Callable[..., object], items: Sequence[int], *values: object, said: str = ""
    ) -> None:
        """Many are edited on the worker. An edit that is `said` changes which items there are."""

        def follow(_: object = None) -> None:
            self._workspace.follow_edit(None if said else items)
            if said:
                self._tell(said)

        def start() -> None:
            self._workspace.require_stored()
            self.worker.submit(lambda _: edit(items, *values), follow)

        if len(items) == 1:
            self._workspace.perform(lambda _: edit(items, *values), follow)
        else:
            self._workspace.attempt(start)


def _these(items: Sequence[int]) -> str:
    return "this item" if len(items) == 1 else counted(len(items), "item")
