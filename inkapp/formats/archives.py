"""Zip files, unpacked within limits and never outside their folder."""

import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from inkapp.errors import InkappError
from inkapp.formats.files import digest_of, read_start
from inkapp.formats.subsets import subset_named
from inkapp.progress import Progress, silent

MOST_FILES = 1_000_000
MOST_BYTES = 64 << 30
MOST_GROWTH, ANY_GROWTH_BYTES = 100, 256 << 20
"""Past the second, a zip may unpack to at most the first times its own size."""

PROJECT_SUFFIX = ".inkapp"
"""That of a zip which holds a project and its sources, for a colleague."""

ORIGIN_FILE = ".inkapp-zip"
"""In a folder that was unpacked to stay, this holds the zip's SHA-256."""

_ENCRYPTED = 0x1
_BY_HAND = "Unzip it yourself, and give its folder."


def is_zip(path: Path) -> bool:
    return path.suffix.lower() in (".zip", PROJECT_SUFFIX) and path.is_file()


@contextmanager
def unzipped(paths: Iterable[Path], progress: Progress = silent) -> Iterator[list[Path]]:
    """Lend a temporary folder in place of each path that is a zip."""
    with ExitStack() as stack:

        def folder_of(path: Path) -> Path:
            scratch = stack.enter_context(TemporaryDirectory(prefix="inkapp-zip-"))
            return _unpack(path, Path(scratch).resolve(), progress)

        yield [folder_of(path) if is_zip(path) else path for path in paths]


def unzip_beside(path: Path) -> Path:
    """Unpack into a new folder named after the zip, unless that has been done. Return it."""
    digest = (digest_of(path) or "").encode()
    names = (_folder_name(path) + f"-{number}" * (number > 1) for number in count(1))
    for folder in map(path.with_name, names):
        if digest and read_start(folder / ORIGIN_FILE, len(digest)) == digest:
            return folder
        if not folder.exists():
            break
    with _naming(path), TemporaryDirectory(prefix=".", dir=path.parent) as draft:
        unpacked = _unpack(path, Path(draft), silent)
        (unpacked / ORIGIN_FILE).write_bytes(digest)
        return unpacked.rename(folder)


def _unpack(path: Path, parent: Path, progress: Progress) -> Path:
    """Return a folder below `parent`: the one that holds all of the zip, or else its namesake."""
    folder = parent / _folder_name(path)
    with _naming(path), ZipFile(path, metadata_encoding="utf-8") as archive:
        members = [each for each in archive.infolist() if _is_content(each)]
        names = list(map(_checked_name, members))
        _check_limits(members, path.stat().st_size, shutil.disk_usage(parent).free)
        folder.mkdir()
        for member, name in zip(members, names, strict=True):
            progress(0, "Unzipping")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, (folder / name).open("xb") as file:
                shutil.copyfileobj(packed, file)  # It stops at the size that was checked.
    only, *others = [each for each in folder.iterdir() if each.name[0] != "."] or [folder]
    return only if only.is_dir() and not (others or subset_named(only.name)) else folder


def _folder_name(path: Path) -> str:
    return path.stem.strip(". ") or "unzipped"


def _is_content(member: ZipInfo) -> bool:
    """Folders are made as they are needed. Links could lead anywhere."""
    is_folder = member.filename.endswith(("/", "\\"))
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return not (is_folder or is_link or member.filename.startswith("__MACOSX/"))


def stays_inside(text: str) -> bool:
    """Tell whether a path from someone else's file leads to a place below, on any system."""
    name = PurePosixPath(text.replace("\\", "/"))
    has_drive = any(PureWindowsPath(part).drive for part in name.parts)
    return not (name.is_absolute() or has_drive or any(not p.strip(". ") for p in name.parts))


def _checked_name(member: ZipInfo) -> PurePosixPath:
    name = PurePosixPath(member.filename.replace("\\", "/"))
    if not stays_inside(member.filename):
        raise _RefusalError(f"{member.filename!r} would lie outside its folder. Get another copy.")
    return name


def _check_limits(members: list[ZipInfo], packed: int, free: int) -> None:
    size = sum(each.file_size for each in members)
    most = min(max(MOST_GROWTH * packed, ANY_GROWTH_BYTES), MOST_BYTES)
    if len(members) > MOST_FILES:
        raise _RefusalError(f"it holds over {MOST_FILES:,} files. {_BY_HAND}")
    if size > most:
        raise _RefusalError(
            f"it unpacks to {size >> 20:,} MB, over the limit of {most >> 20:,}. {_BY_HAND}"
        )
    if size > free:
        raise _RefusalError(
            f"it unpacks to {size >> 20:,} MB, and {free >> 20:,} are free. {_BY_HAND}"
        )
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise _RefusalError(f"it needs a password. {_BY_HAND}")
    # The other methods unpack a whole block at once, however large that is.
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
        raise _RefusalError(f"it is compressed by another method than deflate. {_BY_HAND}")


class _RefusalError(Exception):
    """The cause and remedy for a sound zip that is not unpacked."""


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except _RefusalError as error:
        raise InkappError(f"Cannot unzip {path}: {error}") from error
    except UnicodeDecodeError as error:
        raise InkappError(f"Cannot unzip {path}: its names are not UTF-8. {_BY_HAND}") from error
    except OSError as error:
        raise InkappError(f"Cannot unzip {path}: {error.strerror or error}. {_BY_HAND}") from error
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error) as error:
        raise InkappError(
            f"Cannot unzip {path}: it is damaged ({error}). Get a good copy."
        ) from error
