"""The one way in which smglive compiles a loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

log = logging.getLogger(__name__)

COMPILING = "Compiling smglive for this computer. That takes up to half a minute, and only the first time."

Function = TypeVar("Function", bound=Callable[..., object])

# By default Numba first tries the install's folder, and on Windows almost never gives up on one that it may not write
# (numba/numba issue 8755).
_settings = vars(numba.config)
_settings["CACHE_DIR"] = _settings["CACHE_DIR"] or str(user_cache_path("smglive", appauthor=False))


class _Cache(FunctionCache):
    """Numba's own first loads its whole compiler, which takes longer than all else in a start, and is seldom needed."""

    def load_overload(self, sig: object, target_context: object) -> object:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if compiled := self._load_overload(sig, target_context):
                return compiled
        log.info(COMPILING)
        return None


def kernel(function: Function) -> Function:
    """Compile with Numba: cached for a quick start, and without the GIL so that capture never waits."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        vars(compiled)["_cache"] = _Cache(function)
    return cast(Function, compiled)
