"""Advice on where to stand, before a Kinect or a camera."""

import numpy as np

from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.skeleton import Joint, JointState
from recorder.tracking.camera_frames import CAMERA_FRAME
from recorder.tracking.visibility import Visibility, visibilities_of

TRACKING = "Tracking"
_NEAREST_M, _FARTHEST_M = 1.3, 3.8
_OFF_CENTRE_RADIANS = 0.5  # The sensor sees 0.61 to either side.
_NARROWEST_SHOULDERS = 0.12  # In picture heights. Any smaller, and fingers are too few pixels wide to be read.
_WAIST_DROP, _HEAD_ROOM = 1.0, 0.3  # In shoulder widths: from the shoulders down, and from the ears up.


def view_of(newest: Frames) -> tuple[str, str]:
    """Return in a word or two how the participant is seen in the newest frame, and what would improve it."""
    is_picture = newest.dtype == CAMERA_FRAME
    if not newest["tracking_ids"].any():
        if is_picture:
            return "Nobody in view", "Face the camera, so that it sees you from the waist up, with both hands."
        return "Nobody in view", "Stand about 2 m from the sensor, facing it."
    if newest["followed"][0] == NOBODY:
        return "Participant lost", "Someone is in view, but may be another person. Pick them to follow them."
    hints = _picture_hints(newest) if is_picture else _kinect_hints(newest)
    return TRACKING, " ".join(hint for hint, applies in hints.items() if applies)


def _kinect_hints(newest: Frames) -> dict[str, bool]:
    frame = newest[0]
    joints = frame["joints"][frame["followed"]]
    is_tracked = frame["joint_states"][frame["followed"]] == JointState.TRACKED
    x, _, z = joints[Joint.SPINE_MID]
    return {
        "Too close: step back.": z < _NEAREST_M,
        "Too far: step closer.": z > _FARTHEST_M,
        "At the edge of the view.": abs(np.arctan2(x, z)) > _OFF_CENTRE_RADIANS,
        "Head out of view.": not is_tracked[Joint.HEAD],
        "Legs out of view: leg gestures are not counted.": visibilities_of(newest)[0] != Visibility.WHOLE_BODY,
    }


def _picture_hints(newest: Frames) -> dict[str, bool]:
    """Return whether each hint applies. Heights run from -0.5 at the picture's lower edge to 0.5 at its upper."""
    joints = followed_joints(newest)[0]
    shoulders = np.linalg.norm(joints[Joint.SHOULDER_LEFT] - joints[Joint.SHOULDER_RIGHT])
    head_is_cut = not joints[Joint.HEAD, 1] + _HEAD_ROOM * shoulders < 0.5
    waist_is_cut = joints[Joint.SPINE_SHOULDER, 1] - _WAIST_DROP * shoulders < -0.5
    left_is_out, right_is_out = np.isnan(joints[[Joint.HAND_LEFT, Joint.HAND_RIGHT], 0])
    return {
        "Too close: move back until the head and the waist are in view.": head_is_cut and waist_is_cut,
        "Head out of view: tilt the camera up.": head_is_cut and not waist_is_cut,
        "Waist out of view: move back, or tilt the camera down.": waist_is_cut and not head_is_cut,
        "Too far: move closer.": shoulders < _NARROWEST_SHOULDERS,
        "Both hands are out of view.": left_is_out and right_is_out,
        f"The {'left' if left_is_out else 'right'} hand is out of view.": left_is_out != right_is_out,
    }
