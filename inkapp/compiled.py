"""The one way in which inner loops are compiled.

A first run waits for the compiler, which is slowest over allocation, array expressions and the
glue that lets Python call a function. So allocate in the caller, and mark helpers as `inlined`.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Numba's cache notices changes to a kernel's own file only: after editing a kernel that other
    files call, delete their `__pycache__`.
    """
    return _compiled(function)


def inlined(function: Function) -> Function:
    """Compile into the kernels that call it, and leave it plain for Python. It may not allocate.

    Counting references to its arrays would cost more than a small function's own work.
    """
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **_SHARED)(function))


def tight_kernel(function: Function) -> Function:
    """A `kernel` that allocates no arrays, and so need not count references as it calls others."""
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: bool) -> Function:
    options |= {"nogil": True, **_SHARED}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # Numba can write neither beside the code nor in the user's cache.
        # A temporary folder is no place for it: the files are pickles, which others might plant.
        _warn_once()
        return cast(Function, numba.njit(function, **options))


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "No folder can keep the compiled engines, so each run compiles them again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
