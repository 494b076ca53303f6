"""Finding out whether a window can open, before Qt aborts the process over it."""

import ctypes
import os
import subprocess
import sys

# What Qt's wheels expect of a Linux system, and the Debian or Ubuntu package that has it.
_QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
_TRY_QT = "from PyQt6.QtWidgets import QApplication; QApplication([])"


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def qt_problem() -> str:
    """Return what keeps Qt from starting and how to mend it, or nothing."""
    attempt = subprocess.run([sys.executable, "-c", _TRY_QT], capture_output=True, errors="replace", check=False)
    if not attempt.returncode:
        return ""
    if sys.platform == "linux" and (packages := missing_packages()):
        return f"Qt lacks system libraries. On Debian or Ubuntu: sudo apt install {' '.join(packages)}."
    lines = attempt.stderr.strip().splitlines() or ["it gave no reason"]
    return f"Qt can't start: {lines[-1] if lines[0].startswith('Traceback') else lines[0]}."


def missing_packages() -> list[str]:
    packages = []
    for library, package in (_QT_LIBRARIES | _X11_LIBRARIES).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            packages.append(package)
    return packages
