"""Hiding, locking and describing the selected objects, of a drawing or a picture."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.editor import Editor
from inkapp.gui.panels.attributes import shared_attributes
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workspace import Workspace
from inkapp.project.attributes import Value, as_text, from_text
from inkapp.project.objects import READING_CONFIDENCE, TRANSCRIPTION, Traits

_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")


class TraitCommands:
    """The commands that hide, lock and describe the selected objects."""

    def __init__(self, workspace: Workspace, prompt: Prompt) -> None:
        self._workspace = workspace
        self._prompt = prompt

    def handlers(self, editor: Editor) -> Handlers:
        selected = editor.selected_traits()
        if not selected:
            return {}
        hide = not all(each.hidden for each in selected)
        lock = not all(each.locked for each in selected)
        return {
            Command.HIDE: lambda: editor.set_traits(
                "Hide" if hide else "Show", lambda traits: replace(traits, hidden=hide)
            ),
            Command.LOCK: lambda: editor.set_traits(
                "Lock" if lock else "Unlock", lambda traits: replace(traits, locked=lock)
            ),
            Command.SET_ATTRIBUTE: lambda: self._prompt.ask(
                "name = value, or just a name to remove it", partial(self._set_attribute, editor)
            ),
        }

    def _set_attribute(self, editor: Editor, text: str) -> None:
        name, _, value = (part.strip() for part in text.partition("="))
        known = any(name in dict(each.attributes) for each in editor.selected_traits())
        shared = shared_attributes(self._workspace.classes, editor.selected_objects())
        if defined := next((each for each in shared if each.name == name), None):
            self._workspace.attempt(lambda: set_value(editor, name, defined.parse(value)))
        elif name and (value or known):
            editor.set_traits("Set attribute", partial(_with_typed, name, value))
        else:
            self._workspace.remarked.emit("An attribute needs a name and a value: “pose = seated”.")


def set_value(editor: Editor, name: str, value: Value) -> None:
    editor.set_traits("Set attribute", lambda traits: traits.with_attribute(name, value))


def describe(selected: Sequence[Traits], omitted: Collection[str]) -> str:
    """List the attributes that all the selected objects share, one to a line."""
    omitted = {*omitted, READING_CONFIDENCE}
    pairs = [pair for pair in selected[0].attributes if pair[0] not in omitted] if selected else ()
    shared = (pair for pair in pairs if all(pair in each.attributes for each in selected))
    return "\n".join(f"{name} = {_shown(name, value)}" for name, value in shared)


def _shown(name: str, value: Value) -> str:
    """Quote text that could be taken for a number or a flag."""
    is_ambiguous = isinstance(value, str) and name != TRANSCRIPTION and from_text(value) != value
    return f'"{value}"' if is_ambiguous else as_text(value).replace("\n", "↵")


def _with_typed(name: str, text: str, traits: Traits) -> Traits:
    """Text stays text, and a decimal a decimal. Quotes make text of a number or a flag."""
    old, value = dict(traits.attributes).get(name), from_text(text)
    if name == TRANSCRIPTION:
        value = text
    elif text[:1] == text[-1:] == '"' and from_text(text[1:-1]) != text[1:-1]:
        value = text[1:-1]
    elif isinstance(old, str):
        value = text
    elif _DECIMAL.fullmatch(text) and (
        isinstance(old, float) or (isinstance(old, int) and "." in text)
    ):
        value = float(text)
    return traits.with_attribute(name, value)
