"""A folder of InkML that a batch writes, and the files in it that must not be written over."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.files import check_writable, read_bytes, write_bytes
from inkapp.formats.ink_files import IGNORE_FILE
from inkapp.ink.strokes import Drawing
from inkapp.tasks.batch import Source

_SUFFIX = ".inkml"


class InkFolder:
    """Replaces only what the same command wrote earlier, and never one of its own sources.

    So suggestions cannot land on reviewed labels, nor either on somebody's original ink.
    """

    def __init__(self, folder: Path, sources: Sequence[Source], command: str) -> None:
        self._folder = folder
        self._generator = f"inkapp {command}"
        self._names = dict(zip(sources, _output_names(sources), strict=True))
        self._inputs = {_identity(source.path) for source in sources if source.path}

    def prepare(self, searched: Iterable[Path]) -> None:
        """Make the folder. Inside a searched one, keep its files from becoming inputs next time."""
        check_writable(self._folder / IGNORE_FILE)
        nested = any(path.resolve() in self._folder.resolve().parents for path in searched)
        if nested and not any(self._folder.iterdir()):
            write_bytes(self._folder / IGNORE_FILE, b"")

    def write(self, source: Source, drawing: Drawing) -> None:
        path = self._folder / self._names[source]
        if identity := _identity(path):
            if identity in self._inputs:
                raise InkappError(f"{path} is an input, so it was kept. Choose another folder.")
            if inkml.generator_of(read_bytes(path)) != self._generator:
                raise InkappError(
                    f"{path} was not written by {self._generator}, so it was kept. "
                    "Move it, or choose another folder."
                )
        write_bytes(path, inkml.serialise(drawing, self._generator))


def _output_names(sources: Sequence[Source]) -> list[PurePath]:
    """Name each output <stem>.inkml. Those that would collide keep their suffix, then count up.

    Names that differ only in case collide, as they do on Windows and macOS.
    """
    plain = [each.name.parent / (each.name.stem + _SUFFIX) for each in sources]
    uses = Counter(map(_key, plain))
    taken = set()
    names = []
    for source, name in zip(sources, plain, strict=True):
        if uses[_key(name)] > 1 and source.name.suffix.lower() != _SUFFIX:
            name = name.with_name(source.name.name + _SUFFIX)
        wanted, count = name, 1
        while _key(name) in taken or (count > 1 and _key(name) in uses):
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
