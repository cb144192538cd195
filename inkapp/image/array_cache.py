"""Arrays that are slow to compute, kept on disk within a size limit."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Arrays = list[NDArray[Any]]

_DEFAULT_LIMIT = 2 * 2**30

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ArrayCache:
    """A least-recently-used cache of arrays in `folder`, of at most `limit` bytes.

    Threads and processes may share the folder. A damaged entry or a full disk costs only time.
    """

    folder: Path
    limit: int = _DEFAULT_LIMIT

    def fetch(self, maker: str, source: NDArray[Any], compute: Callable[[], Arrays]) -> Arrays:
        """Return what `maker` computed from `source`, calling `compute` unless that is kept."""
        if (arrays := self.get(key := _key(maker, source))) is None:
            self.put(key, arrays := compute())
        return arrays

    def find(self, maker: str, source: NDArray[Any]) -> Arrays | None:
        """Return what `maker` computed from `source`, if that is kept."""
        return self.get(_key(maker, source))

    def get(self, key: str) -> Arrays | None:
        with suppress(OSError, EOFError, ValueError, BadZipFile):
            return _read(self._path(key))
        return None

    def put(self, key: str, arrays: Arrays) -> None:
        try:
            self._write(self._path(key), arrays)
            self._trim()
        except OSError as error:
            _log.warning("Cannot cache features in %s: %s", self.folder, error.strerror)

    def _path(self, key: str) -> Path:
        return self.folder / f"{hashlib.sha256(os.fsencode(key)).hexdigest()}.npz"

    def _write(self, path: Path, arrays: Arrays) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # A draft that a crash leaves behind has the suffix of an entry, so it is dropped in time.
        draft = path.with_stem(uuid4().hex)
        np.savez(draft, *arrays)
        draft.replace(path)

    def _trim(self) -> None:
        entries = []
        for path in self.folder.glob("*.npz"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self.limit:
                path.unlink(missing_ok=True)


def feature_cache() -> ArrayCache:
    """Return the cache that all pretrained models share."""
    return user_cache("features")


def user_cache(name: str) -> ArrayCache:
    """Return one of the user's caches, which are under INKAPP_CACHE if that is set."""
    root = os.environ.get("INKAPP_CACHE") or user_cache_path("inkapp", appauthor=False)
    return ArrayCache(Path(root) / name)


def _key(maker: str, source: NDArray[Any]) -> str:
    digest = hashlib.sha256(f"{maker} {source.shape} {source.dtype}".encode())
    digest.update(np.ascontiguousarray(source).data)
    return digest.hexdigest()


def _read(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = list(archive.values())
    path.touch()
    return arrays
