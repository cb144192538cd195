"""Compiles the solver's kernels on another core, while a first run compiles those before them.

Numba compiles one function at a time in a process, but its cache on disk is shared. Run as a
program, this solves a toy problem and ends.
"""

import subprocess
import sys
from functools import cache
from threading import Thread

import numpy as np
from numba.core import event

from inkapp.inference.partitions.constrained import Constraints, solve_partition
from inkapp.threads import CORES


@cache
def compile_beside(package: str) -> None:
    """Have the solver compiled elsewhere, as soon as a kernel of this package has to be here."""
    if CORES > 1:
        event.register("numba:compile", _Starter(package))


class _Starter(event.Listener):  # type: ignore[misc]
    """A listener that starts the program when a kernel is not in the cache, but can go there."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._program = Thread(target=_run_program, daemon=True)

    def on_start(self, compiling: event.Event) -> None:
        kernel = compiling.data["dispatcher"]
        is_sign = kernel.py_func.__module__.startswith(self._package) and kernel.stats.cache_path
        if is_sign and self._program.ident is None:
            self._program.start()

    def on_end(self, compiling: event.Event) -> None:
        pass


def _run_program() -> None:
    """If it fails, the kernels are compiled here as they are needed."""
    subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, check=False)


def _solve_toy() -> None:
    unary, edges = np.zeros((3, 2)), np.array([[0, 1], [1, 2]])
    allowed, free = np.ones(unary.shape, bool), Constraints.none(len(unary))
    solve_partition(unary, allowed, edges, lambda pairs: np.zeros((len(pairs), 3)), free)


if __name__ == "__main__":
    _solve_toy()
