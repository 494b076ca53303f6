"""The one way in which smglive compiles a loop."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with Numba: cached for a quick start, and without the GIL so that capture never waits."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
