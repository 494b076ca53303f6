"""Advice on where to stand, for skeletons that are measured in metres from the sensor."""

import numpy as np

from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint, JointState
from recorder.tracking.visibility import Visibility, visibilities_of

TRACKING = "Tracking"
_NEAREST_M, _FARTHEST_M = 1.3, 3.8
_OFF_CENTRE_RADIANS = 0.5  # The sensor sees 0.61 to either side.


def view_of(newest: Frames) -> tuple[str, str]:
    """Return in a word or two how the participant is seen in the newest frame, and what would improve it."""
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
    return TRACKING, " ".join(hint for hint, applies in hints.items() if applies)
