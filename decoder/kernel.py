"""The one way in which smglive compiles a loop."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., object])

# By default Numba first tries the install's folder, and on Windows almost never gives up on one that it may not write
# (numba/numba issue 8755).
_settings = vars(numba.config)
_settings["CACHE_DIR"] = _settings["CACHE_DIR"] or str(user_cache_path("smglive", appauthor=False))


def kernel(function: Function) -> Function:
    """Compile with Numba: cached for a quick start, and without the GIL so that capture never waits."""
    compile_with = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return cast(Function, compile_with(cache=True)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(Function, compile_with()(function))
