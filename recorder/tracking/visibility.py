"""How much of the participant a frame shows. This is the one rule for "seen" and "legs seen"."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import Frames, followed_joints
from recorder.data.skeleton import Joint, JointState

# Lost frames or joints are bridged for this long. A longer gap closes the open gesture.
MAX_GAP_S = 0.5
_TORSO = (Joint.SPINE_MID, Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)
_SHINS = ((Joint.KNEE_LEFT, Joint.ANKLE_LEFT), (Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT))


class Visibility(IntEnum):
    NOBODY = 0
    UPPER_BODY = 1
    WHOLE_BODY = 2


def visibilities_of(frames: Frames) -> NDArray[np.uint8]:
    """Return the `Visibility` of the participant in each frame."""
    joints, states = followed_joints(frames), frames["joint_states"][np.arange(len(frames)), frames["followed"]]
    has_torso = np.isfinite(joints[:, _TORSO]).all(axis=(1, 2))
    # The sensor invents flailing legs behind a desk, and only their state gives them away.
    is_tracked = (states[:, _SHINS] == JointState.TRACKED) & np.isfinite(joints[:, _SHINS, 0])
    has_shin = is_tracked.all(axis=2).any(axis=1)
    return (has_torso * np.where(has_shin, Visibility.WHOLE_BODY, Visibility.UPPER_BODY)).astype(np.uint8)
