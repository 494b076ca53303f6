"""The checks behind `smglive doctor`. Their details are what a developer without a sensor needs to know."""

import platform
import sqlite3
import sys
from importlib.metadata import distributions
from pathlib import Path

from app.live.display import has_display, qt_problem
from recorder.errors import InputError
from recorder.live.doctor_result import DoctorResult
from recorder.live.system import missing_runtime

_PACKAGES = ("smglive", "numpy", "numba", "onnxruntime", "pyqt6", "pyqtgraph", "av", "comtypes", "pykinect2")


def run_checks(model_folder: Path | None, seconds: float, source: str) -> list[DoctorResult]:
    """Check Python, Qt and the model, and listen for `seconds` to the device that `source` names, and no other."""
    device, _, camera_name = source.partition(":")
    is_camera = device.lower() == "camera"
    if not is_camera and source.lower() != "kinect":
        raise InputError(f"The doctor checks kinect, camera or camera:NAME, not {source!r}.")
    checks = [_python(), _qt()]
    try:
        # Imported late, as the compiled libraries behind it are among the things to check.
        from app.live.camera.checks import check_camera
        from recorder.live.kinect.checks import check_kinect
    except (ImportError, OSError) as error:
        failure = DoctorResult("model", False, str(error), missing_runtime(error) or "Install smglive again.")
        return [*checks, failure, *(DoctorResult(name, None) for name in ("runtime", "sensor", "frames", "body"))]
    return [
        *checks,
        _model(model_folder),
        *(check_camera(camera_name, seconds) if is_camera else check_kinect(seconds)),
    ]


def _python() -> DoctorResult:
    versions = {found.name.lower(): found.version for found in distributions()}
    details: dict[str, str | None] = {"system": platform.platform(), "sqlite": sqlite3.sqlite_version}
    details |= {name: versions.get(name) for name in _PACKAGES}
    is_64_bit = sys.maxsize > 2**32
    found = f"{platform.python_version()}, {64 if is_64_bit else 32}-bit"
    return DoctorResult(
        "python", is_64_bit, found, "" if is_64_bit else "Install a 64-bit Python 3.11 or newer.", details
    )


def _qt() -> DoctorResult:
    if not has_display():
        return DoctorResult("qt", False, "no display", "Start smglive from a desktop, or use --headless.")
    problem = qt_problem()
    return DoctorResult("qt", not problem, "can't open a window" if problem else "opens a window", problem)


def _model(folder: Path | None) -> DoctorResult:
    from models.recognition.model import load_model

    try:
        model = load_model(folder)
    except InputError as error:
        return DoctorResult("model", False, str(error), "Install smglive again, or choose another --model.")
    return DoctorResult("model", True, f"{model.name}, {len(model.classes)} classes", details={"hash": model.hash})
