"""Files on the disk: finding, reading and writing them. Every output is written through here."""

import errno
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from random import Random
from tempfile import TemporaryFile

from inkapp.errors import InkappError

IGNORE_FILE = ".inkapp-ignore"
"""A subfolder that holds a file of this name is not searched."""

_CREATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
_NAMES = Random()

_watching: dict[object, set[Path]] = {}


@contextmanager
def noting_reads() -> Iterator[set[Path]]:
    """Collect the files that any thread reads whole meanwhile, to tell which were passed over."""
    key = object()
    _watching[key] = set()
    try:
        yield _watching[key]
    finally:
        del _watching[key]


def note_unread(path: Path) -> None:
    """Take back the reading of a file that turned out to hold nothing that can be used."""
    for paths in [*_watching.values()]:
        paths.discard(path)


def read_bytes(path: Path) -> bytes:
    for paths in [*_watching.values()]:
        paths.add(path)
    try:
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise InkappError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def read_start(path: Path, size: int) -> bytes:
    """Return a file's first bytes, or none if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(size)
    return b""


def digest_of(path: Path) -> str | None:
    """Return a file's SHA-256, or None if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
    return None


def write_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Create or replace a file, and its folders. A failure leaves the old file as it was.

    Unless `durable`, it does not wait for the disk, and a power cut may leave the file empty.
    """
    with draft_of(path) as draft:
        _put(draft, os.O_EXCL, data, durable=durable)


class Spool:
    """The growing contents of a file, kept without a name on its disk until `save`."""

    def __init__(self, path: Path) -> None:
        self._path, self._hash, self._size = path, sha256(), 0
        with _naming_faults(path):
            self._file = TemporaryFile(dir=path.parent)  # noqa: SIM115 (see `close`)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def add(self, data: bytes) -> None:
        self._size += len(data)
        self._hash.update(data)
        with _naming_faults(self._path):
            self._file.write(data)

    def save(self) -> None:
        """Do as `write_bytes` does."""
        with draft_of(self._path) as draft, Path(draft).open("xb") as file:
            if self._file.tell() != self._size:  # An `add` failed, and may have left half a line.
                raise OSError(errno.EIO, "a part of it was lost")
            self._file.seek(0)
            shutil.copyfileobj(self._file, file)
            file.flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        with suppress(OSError):  # What a full disk would not take is no longer wanted.
            self._file.close()


def copy_file(source: Path, path: Path) -> None:
    """Do as `write_bytes` does, but leave it to `flush` to wait for the disk."""
    with draft_of(path) as draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, draft)


def flush(path: Path) -> None:
    """Wait until a file is on the disk."""
    with _naming_faults(path), path.open("r+b") as file:
        os.fsync(file.fileno())


def append_bytes(path: Path, data: bytes) -> None:
    with _naming_faults(path):
        _put(str(path), os.O_APPEND, data)


def remove_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InkappError(
            f"Cannot remove {path}: {error.strerror}. Close any program that has it open."
        ) from error


def check_writable(path: Path) -> None:
    """Fail as `write_bytes` would, before a long job rather than after it."""
    if os.path.isdir(path):  # noqa: PTH112 (false, where Path raises)
        raise InkappError(f"Cannot write {path}: it is a folder. Give a file name.")
    with _naming_faults(path):
        _put(draft := _hidden_beside(path), os.O_EXCL, b"")
        Path(draft).unlink()


def find_files(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    """List the wanted files in and below a folder, in their natural order."""
    files = (Path(parent, name) for parent, names in walk(folder) for name in names)
    return sorted(filter(wanted, files), key=natural_order)


def walk(folder: Path, enters: Callable[[Path], bool] = bool) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder from this one down with its files' names, except the hidden or ignored."""
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and enters(Path(parent, name))
        ]
        if IGNORE_FILE in names and Path(parent) != folder:
            subfolders.clear()
        else:
            yield parent, [name for name in names if not name.startswith(".")]


def natural_order(path: Path) -> tuple[list[str | int], Path]:
    """Sort "2" before "10"."""
    runs = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(run) if run.isdecimal() else run for run in runs], path


@contextmanager
def draft_of(path: Path) -> Iterator[str]:
    """Lend a hidden name beside `path`. If the block succeeds, that file takes its place."""
    draft = _hidden_beside(path)
    with _naming_faults(path):
        try:
            yield draft
            os.replace(draft, path)  # noqa: PTH105 (paths are slow to make)
        except BaseException:
            with suppress(OSError):
                Path(draft).unlink()
            raise


def _hidden_beside(path: Path) -> str:
    return f"{str(path).removesuffix(path.name)}.{_NAMES.getrandbits(128):032x}.part"


def _put(path: str, mode: int, data: bytes, *, durable: bool = False) -> None:
    """Write to a file, after making its folders if they are missing.

    `open` would double the system calls, each of which hands the GIL to another thread.
    """
    try:
        file = os.open(path, _CREATE | mode, 0o666)
    except FileNotFoundError:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        file = os.open(path, _CREATE | mode, 0o666)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(file, rest) :]
        if durable:
            os.fsync(file)
    finally:
        os.close(file)


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        raise InkappError(
            f"Cannot write {path}: a file stands where a folder should. Choose another folder."
        ) from error
    except OSError as error:
        raise InkappError(
            f"Cannot write {path}: {error.strerror}. "
            "Check that its folder is writable and the disk has room."
        ) from error
