"""Loading pykinect2's COM declarations, which don't import on a current 64-bit Python as they are.

Its `PyKinectRuntime` is not used: that hides errors, repeats frames and never reads the sensor's clock.
"""

import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from types import ModuleType

from recorder.errors import InputError

_EDITS = {
    # The structure is 80 bytes on 64-bit Windows (Kinect/PyKinect2 issues 17 and 37).
    "assert sizeof(tagSTATSTG) == 72,": "assert sizeof(tagSTATSTG) in (72, 80),",
    # Current comtypes raises on an empty version (Kinect/PyKinect2 issue 88).
    "from comtypes import _check_version; _check_version('')": "",
    # Wait handles are as wide as a pointer.
    "INT_PTR = c_int": "INT_PTR = c_ssize_t",
}
_REINSTALL = "Install pykinect2==0.1.0 and comtypes, or run `python bootstrap.py` again."


class NoRuntimeError(InputError):
    """The error of a computer that isn't set up for a Kinect at all, as opposed to one whose sensor is unplugged."""


@cache
def load_declarations() -> ModuleType:
    """Return the declarations. Call it on the main thread, where comtypes must first be imported for Qt to work."""
    if not is_windows():
        raise NoRuntimeError(
            "The Kinect V2 needs Windows 10 or 11 with the Kinect for Windows Runtime 2.0. "
            "On this computer, try `smglive live --source demo` or `smglive replay PATH`."
        )
    try:
        path = Path(str(distribution("pykinect2").locate_file("pykinect2/PyKinectV2.py")))
        module = ModuleType("PyKinectV2")
        code = compile(mended(path.read_text(encoding="latin-1")), str(path), "exec")
    except (PackageNotFoundError, OSError) as error:
        raise InputError(f"pykinect2 is not installed. {_REINSTALL}") from error
    try:
        exec(code, vars(module))
    except ImportError as error:
        raise InputError(f"pykinect2 can't be loaded: {error}. {_REINSTALL}") from error
    except OSError as error:
        raise NoRuntimeError(
            "Kinect20.dll can't be loaded. Install Microsoft's Kinect for Windows Runtime 2.0, then start again."
        ) from error
    return module


def is_windows() -> bool:
    return sys.platform == "win32"


def mended(source: str) -> str:
    """Return pykinect2's source with the edits that let it import."""
    for fault, cure in _EDITS.items():
        if source.count(fault) != 1:
            raise InputError(f"This is not pykinect2 0.1.0: it lacks the line {fault!r}. {_REINSTALL}")
        source = source.replace(fault, cure)
    return source
