"""Keeps the interpreter's lock free for the window, while workers compute and load libraries."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder

SWITCH_SECONDS = 0.0005
"""How long a worker may keep the pen waiting for the interpreter. The default is 5 ms."""

COLLECT_AFTER = (20_000, 0, 500)
"""Collecting cycles stops every thread. The young are kept few, and a full collection rare."""

SLOW_TO_LINK = frozenset({"torch._C"})
"""Extension modules that take tenths of a second to link, and call no Python meanwhile."""


def favour_the_window() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(*COLLECT_AFTER)
    gc.callbacks.append(_LibraryFreezer())
    sys.meta_path.insert(0, _Linker())


class _LibraryFreezer:
    """A callback that puts what imports create out of the garbage collector's sight.

    A full collection stops every thread, for tenths of a second if it visits Numba and torch.
    """

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self, phase: str, _info: dict[str, int]) -> None:
        if phase == "stop" and len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()


class _Linker:
    """An import hook that links a large library ahead of Python, which would keep the lock.

    A call through ctypes lets go of it. On Windows, PyTorch loads its libraries so itself.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> None:
        if sys.platform != "win32" and name in SLOW_TO_LINK:
            spec = PathFinder.find_spec(name, path)
            if spec and spec.origin:
                ctypes.CDLL(None).dlopen(os.fsencode(spec.origin), sys.getdlopenflags())
