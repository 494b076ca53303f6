"""How the capture is doing, in plain words."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.live.monitor import Monitor
from models.recognition.features import CONTEXT_FRAMES
from models.recognition.network import CHUNK_FRAMES, DELAY_FRAMES
from models.recognition.resampling import MODEL_FPS
from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint, JointState
from recorder.live.sources import SourceState
from recorder.session.writer import SMALLEST_FREE_BYTES, SessionWriter, free_bytes
from recorder.tracking.visibility import Visibility, visibilities_of

ADVICE = {
    SourceState.STARTING: "Waiting for the first frame.",
    SourceState.NO_SENSOR: "Check the Kinect's power adapter, and that its cable is in a USB 3.0 port.",
    SourceState.NO_FRAMES: "The sensor is there but sends nothing. Replug it, or try another USB 3.0 port.",
    SourceState.ENDED: "The source has played to its end.",
}
_LOOK_AHEAD_S = (DELAY_FRAMES + CONTEXT_FRAMES + CHUNK_FRAMES / 2) / MODEL_FPS
_NEAREST_M, _FARTHEST_M = 1.3, 3.8
_OFF_CENTRE_RADIANS = 0.5  # The sensor sees 0.61 to either side.


@dataclass(frozen=True)
class Health:
    state: str
    advice: str
    is_well: bool
    frame_rate: float
    dropped: int
    unlabelled: int  # Recorded, but overwritten before the pipeline got to them.
    delay_s: float

    @property
    def figures(self) -> str:
        text = f"{self.frame_rate:.0f} fps, {self.dropped} dropped, labels {self.delay_s:.1f} s behind"
        return f"{text}, {self.unlabelled} not labelled" if self.unlabelled else text


def health_of(monitor: Monitor) -> Health:
    source_state = monitor.source.state
    newest = monitor.capture.newest
    if monitor.capture.failure:
        state, advice = "Capture failed", monitor.capture.failure
    elif source_state != SourceState.FLOWING:
        state, advice = source_state.value, ADVICE[source_state]
    else:
        state, advice = view_of(newest)
    behind_s = max(float(newest["time_s"][0]) - monitor.run.labelled_s, 0) if len(newest) else 0.0
    delay_s = _LOOK_AHEAD_S + behind_s
    is_well = state == "Tracking"
    return Health(
        state, advice, is_well, monitor.frame_rate(), monitor.dropped, monitor.pipeline_thread.skipped, delay_s
    )


def view_of(newest: Frames) -> tuple[str, str]:
    if not newest["tracking_ids"].any():
        return "Nobody in view", "Stand about 2 m from the sensor, facing it."
    frame = newest[0]
    if frame["followed"] == NOBODY:
        return "Participant lost", "Someone is in view, but may be another person. Pick them to follow them."
    joints = frame["joints"][frame["followed"]]
    is_tracked = frame["joint_states"][frame["followed"]] == JointState.TRACKED
    x, _, z = joints[Joint.SPINE_MID]
    hints = {
        "Too close: step back.": z < _NEAREST_M,
        "Too far: step closer.": z > _FARTHEST_M,
        "At the edge of the view.": abs(np.arctan2(x, z)) > _OFF_CENTRE_RADIANS,
        "Head out of view.": not is_tracked[Joint.HEAD],
        "Legs out of view: leg gestures are not counted.": visibilities_of(newest)[0] != Visibility.WHOLE_BODY,
    }
    return "Tracking", " ".join(hint for hint, applies in hints.items() if applies)


def disk_text(writer: SessionWriter) -> str:
    try:
        size = sum(path.stat().st_size for path in (writer.path, Path(f"{writer.path}-wal")) if path.exists())
        free = free_bytes(writer.path)
    except (OSError, StopIteration):
        return "disk not reachable"
    warning = " (NEARLY FULL)" if free < SMALLEST_FREE_BYTES / 2 else ""
    return f"{size / 1e6:.1f} MB, {free / 1e9:.1f} GB free{warning}"


def countdown_text(monitor: Monitor) -> str:
    """Empty unless a phase of the protocol is under way."""
    if (protocol := monitor.protocol) is None or protocol.current is None:
        return ""
    left_s = max(protocol.ends_s - monitor.capture.now_s(), 0.0)
    return f"{clock_text(math.ceil(left_s))} left" if math.isfinite(left_s) else "until you move on"


def clock_text(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
