"""Listening to the Kinect for `smglive doctor`."""

import threading
import time
from collections.abc import Iterator

import numpy as np

from recorder.data.frames import NOBODY, SENSOR_FPS, Frames, empty_frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.errors import InputError
from recorder.live.doctor_result import DoctorResult
from recorder.live.framing import view_of
from recorder.live.kinect.source import KinectSource
from recorder.live.sources import SourceState
from recorder.tracking.participant import Follower

_SLOWEST_FPS = 0.9 * SENSOR_FPS
_PAUSE_S = 0.6
# A healthy sensor may give a few frames, and then pause once.
_OPENING_FRAMES, _OPENING_PAUSE_S = 30, 4.0
_USB = "Give the Kinect a USB 3.0 controller of its own."
_SET_UP = (
    "At its first plug-in it updates its firmware for a minute: wait, and try again. "
    "It needs a DirectX 11 graphics card and, in Device Manager, driver 2.2.1811 or newer."
)
_RESTARTS = (
    "In Windows' sound settings, unmute 'Microphone Array (Xbox NUI Sensor)' and turn its audio enhancements off. "
    "Over Remote Desktop, set audio to play on the remote computer."
)


def check_kinect(seconds: float) -> Iterator[DoctorResult]:
    """Listen for this long, and yield the findings on the runtime, the sensor, its frames and the body."""
    try:
        source = KinectSource()
    except InputError as error:
        yield DoctorResult("runtime", False, "not usable", str(error), {"cause": repr(error.__cause__)})
        yield from (DoctorResult(name, None) for name in ("sensor", "frames", "body"))
        return
    yield DoctorResult("runtime", True, "Kinect20.dll loads")

    stop = threading.Event()
    timer = threading.Timer(seconds, stop.set)
    timer.daemon = True
    timer.start()
    frames = np.concatenate([empty_frames(0), *source.frames(stop)])
    silent_s = time.time() - frames["utc_ns"].max(initial=0) / 1e9
    is_there = bool(len(frames)) or source.state == SourceState.NO_FRAMES
    details = {"last_state": source.state, "last_error": source.last_error, "listened_s": seconds}
    mend = "" if is_there else f"{source.advice[SourceState.NO_SENSOR]} {_SET_UP}"
    yield DoctorResult("sensor", is_there, "available" if is_there else "no sensor", mend, details)
    if len(frames) < 2:
        mend = f"{source.advice[SourceState.NO_FRAMES]} {_SET_UP}"
        yield DoctorResult("frames", False, "no frames", mend) if is_there else DoctorResult("frames", None)
        yield DoctorResult("body", None)
        return
    yield _frames(frames, source, silent_s)
    yield _body(frames)


def _frames(frames: Frames, source: KinectSource, silent_s: float) -> DoctorResult:
    steps_s = np.diff(frames["time_s"])
    pauses = np.flatnonzero(steps_s > _PAUSE_S)
    details = {
        "count": len(frames),
        "dropped": source.dropped,
        "pauses_start_and_length_s": np.column_stack([frames["time_s"][pauses], steps_s[pauses]]).round(2).tolist(),
        "repeats": source.repeats,
        "clock_restarts": source.clock.restarts,
        "first_ticks": frames["sensor_ticks"][:5].tolist(),
        "tick_steps_min_median_max": np.percentile(np.diff(frames["sensor_ticks"]), (0, 50, 100)).tolist(),
        "host_steps_ms_min_median_max": np.percentile(np.diff(frames["utc_ns"]) / 1e6, (0, 50, 100)).tolist(),
        "floor_share": float(np.isfinite(frames["floor"][:, 0]).mean()),
    }
    if len(pauses) and pauses[0] < _OPENING_FRAMES and steps_s[pauses[0]] <= _OPENING_PAUSE_S:
        steps_s[pauses[0]] = np.nan
        pauses = pauses[1:]
    if len(pauses):
        moments = ", ".join(f"{time_s:.0f} s" for time_s in frames["time_s"][pauses])
        return DoctorResult("frames", False, f"the sensor restarted at {moments}", f"{_RESTARTS} {_USB}", details)
    if silent_s > _PAUSE_S or np.isnan(steps_s).all():
        mend = f"Check its power adapter and cable. {_USB} If it comes back by itself: {_RESTARTS}"
        return DoctorResult("frames", False, f"they stopped after {frames['time_s'][-1]:.0f} s", mend, details)
    fps = 1 / float(np.nanmean(steps_s))
    mend = "" if fps >= _SLOWEST_FPS else f"Close other programs that use the Kinect, and light the room. {_USB}"
    return DoctorResult("frames", not mend, f"{fps:.1f} a second", mend, details)


def _body(frames: Frames) -> DoctorResult:
    Follower().apply(frames)
    seen = frames[frames["followed"] != NOBODY]
    if not len(seen):
        return DoctorResult("body", False, *view_of(frames[-1:]))
    joints = followed_joints(seen)
    body = np.arange(len(seen)), seen["followed"]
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
    return DoctorResult("body", True, "someone is in view", view_of(seen[-1:])[1], details)
