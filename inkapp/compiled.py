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
