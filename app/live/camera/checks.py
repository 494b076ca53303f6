"""Watching a camera for `smglive doctor --source camera`."""

import threading
from collections import Counter
from collections.abc import Iterator

import numpy as np

from app.live.camera.source import CameraSource, open_camera
from models.pose.model_files import MissingPoseModelsError
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.live.doctor_result import DoctorResult
from recorder.live.framing import TRACKING, view_of
from recorder.video.camera import CameraError, Fault

_CHECKS = ("pose models", "camera", "pictures", "estimation", "body")
_SLOWEST_FPS = 20.0
_MOST_SKIPPED = 0.1


def check_camera(wanted: str, seconds: float) -> list[DoctorResult]:
    """Switch a camera on for this long, and return the findings on the pose models, it, its pictures and the body."""
    results = list(_findings(wanted, seconds))
    return results + [DoctorResult(name, None) for name in _CHECKS[len(results) :]]


def _findings(wanted: str, seconds: float) -> Iterator[DoctorResult]:
    models_are_there = DoctorResult("pose models", True, "installed")
    try:
        source = open_camera(wanted, Hints())
    except MissingPoseModelsError as error:
        yield DoctorResult("pose models", False, "not usable", str(error))
        return
    except InputError as error:
        found = error.fault.status.lower() if isinstance(error, CameraError) else "not found"
        yield models_are_there
        yield DoctorResult("camera", False, found, str(error), {"cause": repr(error.__cause__)})
        return
    yield models_are_there
    yield DoctorResult("camera", True, "{}, {} x {}".format(source.name, *source.sensor.picture_size or ()))

    times_s: list[float] = []
    source.on_picture = lambda _, time_s: times_s.append(time_s)
    views = _watched(source, seconds)
    if fault := source.fault or (None if len(times_s) > 1 and views else Fault.SILENT):
        yield DoctorResult("pictures", False, fault.status.lower(), fault.cure)
        return
    fps = (len(times_s) - 1) / (times_s[-1] - times_s[0])
    mend = "" if fps >= _SLOWEST_FPS else "Light the room, as a camera slows down in the dark, or try another USB port."
    details = {"count": len(times_s), "steps_s_min_median_max": np.percentile(np.diff(times_s), (0, 50, 100)).tolist()}
    yield DoctorResult("pictures", not mend, f"{fps:.1f} a second", mend, details)
    skipped = source.skipped / len(times_s)
    mend = "" if skipped <= _MOST_SKIPPED else "Close other programs, plug a laptop in, and keep others out of view."
    yield DoctorResult("estimation", not mend, f"{skipped:.0%} of the pictures were skipped", mend)
    seen = Counter({view: count for view, count in views.items() if view[0] == TRACKING})
    status, advice = (seen or views).most_common(1)[0][0]
    yield DoctorResult("body", bool(seen), "someone is in view" if seen else status, advice)


def _watched(source: CameraSource, seconds: float) -> Counter[tuple[str, str]]:
    """Run the source for this long, and return how often it had each status and advice."""
    stop, follower = threading.Event(), source.follower()
    timer = threading.Timer(seconds, stop.set)
    timer.daemon = True
    timer.start()
    views: Counter[tuple[str, str]] = Counter()
    for frames in source.frames(stop):
        follower.apply(frames)
        views[view_of(frames[-1:])] += 1
    return views
