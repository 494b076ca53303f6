"""Compiling loops with Numba, into a cache that is never stale."""

import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

log = logging.getLogger(__name__)

COMPILING = "Compiling smglive for this computer. That takes up to half a minute, and only the first time."
_PACKAGES = ("decoder", "models", "recorder")
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function with Numba: cached for a quick start, and without the GIL so that capture never waits."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder can be written.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def _cache_folder() -> Path:
    """Return a folder named by a hash of the sources.

    Numba notices only changes to a kernel's own file, though it compiles in the constants and kernels of others.
    """
    root = Path(__file__).parents[1]
    sources = (path.read_bytes() for package in _PACKAGES for path in sorted((root / package).rglob("*.py")))
    # By default Numba first tries the install's folder, and on Windows almost never gives up on one that it may not
    # write (numba/numba issue 8755).
    caches = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("smglive", appauthor=False)
    return Path(caches, hashlib.sha256(b"".join(sources)).hexdigest()[:16])


class _CompileNotice(event.Listener):
    def on_start(self, event: event.Event) -> None:
        log.info(COMPILING)

    def on_end(self, event: event.Event) -> None:
        pass


vars(numba.config)["CACHE_DIR"] = str(_cache_folder())
event.register("numba:compile", _CompileNotice())
