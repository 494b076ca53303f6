"""The checks behind `smglive doctor`. Their details are what a developer without a sensor needs to know."""

import platform
import sqlite3
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from app.live.display import has_display, qt_problem
from app.live.health import ADVICE, view_of
from models.recognition.model import load_model
from recorder.data.frames import NOBODY, SENSOR_FPS, Frames, empty_frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.errors import InputError
from recorder.live.kinect.source import KinectSource
from recorder.live.sources import SourceState
from recorder.tracking.participant import Follower

_PACKAGES = ("smglive", "numpy", "numba", "onnxruntime", "pyqt6", "pyqtgraph", "comtypes", "pykinect2")
_SLOWEST_FPS = 0.9 * SENSOR_FPS


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool | None  # None where an earlier failure kept it from running.
    found: str = ""
    mend: str = ""
    details: dict[str, Any] = field(default_factory=dict)


def run_checks(model_folder: Path | None, seconds: float) -> list[Check]:
    return [_python(), _qt(), _model(model_folder), *_kinect(seconds)]


def _python() -> Check:
    versions = {found.name.lower(): found.version for found in distributions()}
    details = {
        "system": platform.platform(),
        "sqlite": sqlite3.sqlite_version,
        **{name: versions.get(name) for name in _PACKAGES},
    }
    is_64_bit = sys.maxsize > 2**32
    found = f"{platform.python_version()}, {64 if is_64_bit else 32}-bit"
    return Check("python", is_64_bit, found, "" if is_64_bit else "Install a 64-bit Python 3.11 or newer.", details)


def _qt() -> Check:
    if not has_display():
        return Check("qt", False, "no display", "Start smglive from a desktop, or use --headless.")
    problem = qt_problem()
    return Check("qt", not problem, "can't open a window" if problem else "opens a window", problem)


def _model(folder: Path | None) -> Check:
    try:
        model = load_model(folder)
    except InputError as error:
        return Check("model", False, str(error), "Install smglive again, or choose another --model.")
    return Check("model", True, f"{model.name}, {len(model.classes)} classes", details={"hash": model.hash})


def _kinect(seconds: float) -> Iterator[Check]:
    try:
        source = KinectSource()
    except InputError as error:
        yield Check("runtime", False, "not usable", str(error), {"cause": repr(error.__cause__)})
        yield from (Check(name, None) for name in ("sensor", "frames", "body"))
        return
    yield Check("runtime", True, "Kinect20.dll loads")

    stop = threading.Event()
    timer = threading.Timer(seconds, stop.set)
    timer.daemon = True
    timer.start()
    frames = np.concatenate([empty_frames(0), *source.frames(stop)])
    is_there = bool(len(frames)) or source.state == SourceState.NO_FRAMES
    details = {"last_state": source.state, "last_error": source.last_error, "listened_s": seconds}
    yield Check(
        "sensor",
        is_there,
        "available" if is_there else "no sensor",
        "" if is_there else ADVICE[SourceState.NO_SENSOR],
        details,
    )
    if len(frames) < 2:
        yield (
            Check("frames", False, "no frames", ADVICE[SourceState.NO_FRAMES]) if is_there else Check("frames", None)
        )
        yield Check("body", None)
        return
    yield _frames(frames, source)
    yield _body(frames)


def _frames(frames: Frames, source: KinectSource) -> Check:
    fps = (len(frames) - 1) / float(np.ptp(frames["time_s"]))
    details = {
        "count": len(frames),
        "dropped": source.dropped,
        "repeats": source.repeats,
        "clock_restarts": source.clock.restarts,
        "first_ticks": frames["sensor_ticks"][:5].tolist(),
        "tick_steps_min_median_max": np.percentile(np.diff(frames["sensor_ticks"]), (0, 50, 100)).tolist(),
        "host_steps_ms_min_median_max": np.percentile(np.diff(frames["utc_ns"]) / 1e6, (0, 50, 100)).tolist(),
        "floor_share": float(np.isfinite(frames["floor"][:, 0]).mean()),
    }
    mend = "" if fps >= _SLOWEST_FPS else "Close other programs, and give the Kinect a USB 3.0 controller of its own."
    return Check("frames", not mend, f"{fps:.1f} a second, {source.dropped} dropped", mend, details)


def _body(frames: Frames) -> Check:
    Follower().apply(frames)
    seen = frames[frames["followed"] != NOBODY]
    if not len(seen):
        return Check("body", False, *view_of(frames[-1:]))
    joints, body = followed_joints(seen), (np.arange(len(seen)), seen["followed"])
    details = {
        "tracked_share": len(seen) / len(frames),
        "tracking_ids": [str(tracking_id) for tracking_id in np.unique(frames["tracking_ids"]) if tracking_id],
        "joint_state_counts": np.bincount(seen["joint_states"][body].ravel(), minlength=3).tolist(),
        "hand_state_counts": np.bincount(seen["hand_states"][body].ravel(), minlength=5).tolist(),
        "joints_with_orientation": int(seen["orientations"][body].any(axis=(0, 2)).sum()),
        "missing_joint_share": float(np.isnan(joints).mean()),
        "last_place_m": {
            joint.name.lower(): np.nan_to_num(joints[-1, joint]).astype(float).round(2).tolist()
            for joint in (Joint.SPINE_BASE, Joint.HEAD, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)
        },
    }
    return Check("body", True, "someone is in view", view_of(seen[-1:])[1], details)
