"""What recording needs from Windows, the only system with a sensor."""

import ctypes
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger(__name__)

_CONTINUOUS, _SYSTEM_REQUIRED, _DISPLAY_REQUIRED = 0x80000000, 1, 2
_OWN_TOKEN, _TOKEN_USER, _ACCESS_LIST = ctypes.c_void_p(-4), 1, 4


@contextmanager
def kept_awake() -> Iterator[None]:
    """Sleep breaks the Kinect's driver. The request lasts as long as the calling thread stays in the block."""
    _request(_CONTINUOUS | _SYSTEM_REQUIRED | _DISPLAY_REQUIRED)
    try:
        yield
    finally:
        _request(_CONTINUOUS)


def _request(state: int) -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadExecutionState(ctypes.c_uint(state))


def restrict_to_owner(path: Path) -> None:
    """Windows ignores the mode that a file was created with."""
    if sys.platform == "win32":
        security, free = ctypes.windll.advapi32, ctypes.windll.kernel32.LocalFree
        user, name, descriptor = (ctypes.c_void_p * 32)(), ctypes.c_wchar_p(), ctypes.c_void_p()
        security.GetTokenInformation(_OWN_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(ctypes.c_ulong()))
        security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), ctypes.byref(name))
        # An access list that inherits nothing, and gives this user everything.
        is_built = security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"D:P(A;;FA;;;{name.value})", 1, ctypes.byref(descriptor), None
        )
        if not (is_built and security.SetFileSecurityW(str(path), _ACCESS_LIST, descriptor)):
            log.warning("%s lies on a disk without file permissions, so others at this PC can read it.", path)
        free(descriptor)
        free(name)
