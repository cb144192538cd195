"""The one way in which inner loops are compiled.

A first run waits for the compiler, which is slowest over allocation, array expressions and the
glue that lets Python call a function. So allocate in the caller, and mark helpers as `inlined`.
"""

from collections.abc import Callable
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
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_SHARED))


def inlined(function: Function) -> Function:
    """Compile into the kernels that call it, and leave it plain for Python. It may not allocate.

    Counting references to its arrays would cost more than a small function's own work.
    """
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **_SHARED)(function))


def tight_kernel(function: Function) -> Function:
    """A `kernel` that allocates no arrays, and so need not count references as it calls others."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, _nrt=False, **_SHARED))
