"""The one way in which smglive compiles a loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from platformdirs import user_cache_path

log = logging.getLogger(__name__)

COMPILING = "Compiling smglive for this computer. That takes up to half a minute, and only the first time."
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

Function = TypeVar("Function", bound=Callable[..., object])

# By default Numba first tries the install's folder, and on Windows almost never gives up on one that it may not write
# (numba/numba issue 8755).
_settings = vars(numba.config)
_settings["CACHE_DIR"] = _settings["CACHE_DIR"] or str(user_cache_path("smglive", appauthor=False))


class _Cache(FunctionCache):
    """Numba's own first loads its whole compiler, which takes longer than all else in a start, and is seldom needed."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        target_context.refresh = lambda: None  # Numba holds its compiler's lock, so no other thread sees this.
        try:
            compiled = cast(Any, super()).load_overload(sig, target_context)
        finally:
            del target_context.refresh
        if compiled is None:
            log.info(COMPILING)
        return compiled


def kernel(function: Function) -> Function:
    """Compile with Numba: cached for a quick start, and without the GIL so that capture never waits."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        vars(compiled)["_cache"] = cast(Any, _Cache)(function)
    return cast(Function, compiled)
