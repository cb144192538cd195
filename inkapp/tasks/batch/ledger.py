"""A folder that a batch writes to, and the ledger by which it knows its own files."""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path, PurePath
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.files import (
    IGNORE_FILE,
    Spool,
    append_bytes,
    check_writable,
    digest_of,
    read_bytes,
    remove_file,
    write_bytes,
)

LEDGER = ".inkapp-ledger"

_EMPTY = sha256().hexdigest()


class _Entry(NamedTuple):
    """A line of the ledger. `recipe` sums up all that the file was made from."""

    name: str
    command: str
    digest: str
    recipe: str


class OutputFolder:
    """A folder in which a command replaces only its own unchanged files, and never an input.

    So suggestions cannot land on reviewed labels, nor either on somebody's original. A file enters
    the ledger before it is written, so that no crash leaves one of ours unknown.
    """

    def __init__(self, path: Path, command: str, inputs: Iterable[Path | None]) -> None:
        self.path, self._command = path, command
        self._inputs, self._ledger = [each for each in inputs if each], path / LEDGER
        self._inner_folders: set[str] = set()
        self._entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        if _identity(path / LEDGER):
            for line in read_bytes(path / LEDGER).splitlines():
                with suppress(ValueError, TypeError):  # A crash may have cut the line short.
                    entry = _Entry(*map(str, json.loads(line)))
                    self._entries[entry.name].append(entry)

    @contextmanager
    def writing(self, searched: Iterable[Path]) -> Iterator[None]:
        """Make the folder. Inside a searched one, keep its files from becoming inputs next time."""
        check_writable(self.path / LEDGER)
        nested = any(path.resolve() in self.path.resolve().parents for path in searched)
        if nested and not any(self.path.glob("[!.]*")):
            write_bytes(self.path / IGNORE_FILE, b"")
        yield
        if self._entries:
            latest = (entries[-1] for entries in self._entries.values() if entries)
            write_bytes(self.path / LEDGER, b"".join(map(_line, latest)))

    def has(self, name: PurePath | str, recipe: str) -> bool:
        """Tell whether the file is there, as this recipe made it."""
        entry = self._own(name)
        return entry is not None and entry.recipe == recipe

    def recipes(self) -> dict[str, str]:
        """Map the name of each file in the ledger to what it was last made from."""
        return {name: entries[-1].recipe for name, entries in self._entries.items() if entries}

    def check(self, name: PurePath | str) -> None:
        """Raise unless the file may be written."""
        self._replaceable(_text(name))

    def write(self, name: PurePath | str, data: bytes, recipe: str = "") -> bool:
        """Write a file unless it already holds this data, and tell whether that was needed."""
        return self.write_all({_text(name): data}, recipe)

    def write_all(self, files: Mapping[str, bytes], recipe: str = "") -> bool:
        """Do as `write` does, with none of the files unless all may be written."""
        due = self._due({name: sha256(data).hexdigest() for name, data in files.items()}, recipe)
        for name, is_new in due.items():
            # A new file puts nothing at risk, and waiting for the disk would take most of the time.
            write_bytes(self.path / name, files[name], durable=not is_new)
        return bool(due)

    def save(self, name: str, spool: Spool, recipe: str) -> None:
        """Do as `write` does, for a file that may be too large for the memory."""
        if self._due({name: spool.digest}, recipe):
            spool.save()

    def _due(self, digests: Mapping[str, str], recipe: str) -> dict[str, bool]:
        """Enter files ahead of writing them. Map those that differ to whether they are new."""
        olds = {name: self._replaceable(name) for name in digests}
        entries = [_Entry(name, self._command, each, recipe) for name, each in digests.items()]
        self._enter([each for each in entries if self._entries[each.name][-1:] != [each]])
        return {
            name: not old for name, old in olds.items() if not old or old.digest != digests[name]
        }

    def remove(self, name: PurePath | str) -> None:
        """Delete a file if it may be written."""
        try:
            self.check(name)
        except InkappError:
            return
        remove_file(self.path / name)
        self._entries.pop(_text(name), None)

    @cached_property
    def _input_identities(self) -> set[object]:
        return set(map(_identity, self._inputs))

    def _enter(self, entries: Sequence[_Entry]) -> None:
        if entries:
            append_bytes(self._ledger, b"".join(map(_line, entries)))
        for entry in entries:
            self._entries[entry.name].append(entry)

    def _replaceable(self, name: str) -> _Entry | None:
        """Raise unless the file may be written. Return its entry, if it is there."""
        if (folder := posixpath.dirname(name)) not in self._inner_folders:
            if not (self.path / folder).resolve().is_relative_to(self.path.resolve()):
                raise InkappError(f"{name} would lie outside {self.path}. Rename it.")
            self._inner_folders.add(folder)
        if not (identity := _identity(f"{self.path}/{name}")):
            return None
        path = self.path / name
        if identity in self._input_identities:
            raise InkappError(f"{path} is an input, so it was kept. Choose another place.")
        if (entry := self._own(name)) is None:
            raise InkappError(
                f"{path} was not written by inkapp {self._command}, or has changed since, so "
                "it was kept. Move it, or choose another place."
            )
        return entry

    def _own(self, name: PurePath | str) -> _Entry | None:
        """A power cut may have left a new file empty. That is ours, but no recipe made it."""
        entries = self._entries.get(_text(name))
        if entries and (digest := digest_of(self.path / name)):
            for entry in reversed(entries):
                if (entry.command, entry.digest) == (self._command, digest):
                    return entry
            if digest == _EMPTY and entries[-1].command == self._command:
                return entries[-1]._replace(digest=digest, recipe="")
        return None


def own_file(path: Path, command: str, inputs: Iterable[Path | None]) -> Callable[[bytes], object]:
    """Return the writer of a command's one output, or refuse before the work is done."""
    check_writable(path)
    folder = OutputFolder(path.parent, command, inputs)
    folder.check(path.name)
    return partial(folder.write, path.name)


def _text(name: PurePath | str) -> str:
    """A name that is given as text has "/" already."""
    return name if isinstance(name, str) else name.as_posix()


def _line(entry: _Entry) -> bytes:
    """It starts a new line, in case the last one was cut short."""
    return b"\n" + json.dumps(entry).encode()


def _identity(path: Path | str) -> tuple[int, int | str] | None:
    """Identify a file under whatever name or link it is reached. None if there is none."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 (paths are slow to make)
        # Some of Windows's network drives give every file the number 0.
        return status.st_dev, status.st_ino or os.path.realpath(path)
    return None
