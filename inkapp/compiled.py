"""The one way in which inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Numba's cache notices changes to a kernel's own file only: after editing a kernel that other
    files call, delete their `__pycache__`.
    """
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def inlined(function: Function) -> Function:
    """Compile into the kernels that call it. It may not allocate arrays.

    Counting references to its arrays would cost more than a small function's own work.
    """
    return cast(Function, numba.njit(function, forceinline=True, _nrt=False, error_model="numpy"))


def tight_kernel(function: Function) -> Function:
    """A `kernel` that allocates no arrays, and so need not count references as it calls others."""
    compiled = numba.njit(function, cache=True, nogil=True, _nrt=False, error_model="numpy")
    return cast(Function, compiled)
