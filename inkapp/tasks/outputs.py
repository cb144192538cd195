"""A folder that a batch writes InkML or masks to, and the files in it that must be kept."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats import inkml, masks
from inkapp.formats.files import check_writable, read_bytes, write_bytes
from inkapp.formats.ink_files import IGNORE_FILE
from inkapp.formats.mask_folders import CLASSES, read_classes, write_classes
from inkapp.ink.strokes import Drawing
from inkapp.tasks.batch import Source


class _Folder(ABC):
    """Replaces only what the same command wrote earlier, and never one of its own sources.

    So suggestions cannot land on reviewed labels, nor either on somebody's original.
    """

    _suffix: str

    def __init__(self, folder: Path, sources: Sequence[Source[Any]], command: str) -> None:
        self._folder = folder
        self._generator = f"inkapp {command}"
        self._names = dict(zip(sources, _output_names(sources, self._suffix), strict=True))
        self._inputs = {_identity(source.path) for source in sources if source.path}

    def prepare(self, searched: Iterable[Path]) -> None:
        """Make the folder. Inside a searched one, keep its files from becoming inputs next time."""
        check_writable(self._folder / IGNORE_FILE)
        nested = any(path.resolve() in self._folder.resolve().parents for path in searched)
        if nested and not any(self._folder.iterdir()):
            write_bytes(self._folder / IGNORE_FILE, b"")

    @abstractmethod
    def _generator_of(self, path: Path) -> str | None: ...

    def _path_for(self, source: Source[Any]) -> Path:
        path = self._folder / self._names[source]
        if identity := _identity(path):
            if identity in self._inputs:
                raise InkappError(f"{path} is an input, so it was kept. Choose another folder.")
            if self._generator_of(path) != self._generator:
                raise InkappError(
                    f"{path} was not written by {self._generator}, so it was kept. "
                    "Move it, or choose another folder."
                )
        return path


class InkFolder(_Folder):
    _suffix = ".inkml"

    def write(self, source: Source[Any], drawing: Drawing) -> None:
        write_bytes(self._path_for(source), inkml.serialise(drawing, self._generator))

    def _generator_of(self, path: Path) -> str | None:
        return inkml.generator_of(read_bytes(path))


class MasksFolder(_Folder):
    """Holds masks, and the list of their classes, which is written with the first."""

    _suffix = ".png"

    def __init__(
        self, folder: Path, sources: Sequence[Source[Any]], command: str, classes: Sequence[str]
    ) -> None:
        super().__init__(folder, sources, command)
        self._unwritten = tuple(classes)
        listed = read_classes(folder / CLASSES) if _identity(folder / CLASSES) else ()
        if listed != self._unwritten[: len(listed)]:
            raise InkappError(
                f"{folder / CLASSES} lists other classes than the model's, and the masks beside it "
                "depend on that. Choose another folder."
            )

    def write(self, source: Source[Any], ids: Ints) -> None:
        path = self._path_for(source)
        if self._unwritten:
            write_classes(self._folder / CLASSES, self._unwritten)
            self._unwritten = ()
        masks.write_mask(path, ids, generator=self._generator)

    def _generator_of(self, path: Path) -> str | None:
        return masks.generator_of(path)


def _output_names(sources: Sequence[Source[Any]], suffix: str) -> list[PurePath]:
    """Name each output <stem><suffix>. Those that would collide keep their own, then count up.

    Names that differ only in case collide, as they do on Windows and macOS.
    """
    plain = [each.name.parent / (each.name.stem + suffix) for each in sources]
    files = defaultdict(set)
    for source, name in zip(sources, plain, strict=True):
        files[_key(name)].add(source.path)
    taken = set()
    names = []
    for source, name in zip(sources, plain, strict=True):
        if len(files[_key(name)]) > 1 and source.name.suffix.lower() != suffix:
            name = name.with_name(source.name.name + suffix)
        wanted, count = name, 1
        while _key(name) in taken or (count > 1 and _key(name) in files):
            count += 1
            name = wanted.with_stem(f"{wanted.stem}-{count}")
        taken.add(_key(name))
        names.append(name)
    return names


def _key(name: PurePath) -> str:
    return name.as_posix().casefold()


def _identity(path: Path) -> tuple[int, int] | None:
    """Identify a file under whatever name or link it is reached. None if there is none."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
