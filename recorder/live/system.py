"""What recording needs from the operating system: mostly from Windows, the only one with a sensor."""

import ctypes
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_CONTINUOUS, _SYSTEM_REQUIRED, _DISPLAY_REQUIRED = 0x80000000, 1, 2
_REMOTE_DRIVE = 4
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_CONSOLE_ENDINGS = (2, 5, 6)  # Its window is closed, the user logs off, the PC shuts down.


def missing_runtime(error: Exception) -> str:
    """Return the cure, if this is how onnxruntime or Numba fails without Microsoft's C++ libraries."""
    if not any(sign in str(error) for sign in ("DLL load failed", "llvmlite.dll")):
        return ""
    return "Install the Microsoft Visual C++ Redistributable (x64), from https://aka.ms/vs/17/release/vc_redist.x64.exe"


@contextmanager
def on_stop_signals(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` on the main thread when the process is told to stop. It should bring the block to its end."""
    previous = {number: signal.signal(number, lambda *_: action()) for number in _STOP_SIGNALS}
    try:
        with _closing_console_as_signal():
            yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _closing_console_as_signal() -> Iterator[None]:
    """Turn a closing console into SIGTERM. Windows ends the process when the handler returns, so that waits."""
    has_ended = threading.Event()

    def handle(event: int) -> bool:
        if event not in _CONSOLE_ENDINGS or has_ended.is_set():
            return False
        signal.raise_signal(signal.SIGTERM)
        return has_ended.wait()

    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        has_ended.set()
        if sys.platform == "win32":
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)


@contextmanager
def kept_awake() -> Iterator[None]:
    """Keep the PC awake while the calling thread is in the block, since sleep breaks the Kinect's driver."""
    _request(_CONTINUOUS | _SYSTEM_REQUIRED | _DISPLAY_REQUIRED)
    try:
        yield
    finally:
        _request(_CONTINUOUS)


def _request(state: int) -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadExecutionState(ctypes.c_uint(state))


def is_on_network(folder: Path) -> bool:
    """Tell whether a folder that exists is on another computer's disk."""
    folder = folder.resolve()
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _REMOTE_DRIVE)
    try:
        listed = subprocess.run(["df", "-P", folder], capture_output=True, check=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        return False
    # A share is mounted from //server/share, or from server:/folder. GNOME mounts all of them through gvfsd.
    source = listed.splitlines()[-1].split()[0]
    return source.startswith((b"//", b"gvfsd")) or b":" in source
