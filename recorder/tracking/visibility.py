"""How much of the participant a frame shows. This is the one rule for "seen" and "legs seen"."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel
from recorder.data.frames import Frames
from recorder.data.skeleton import Joint, JointState

# Lost frames or joints are bridged for this long. A longer gap closes the open gesture.
MAX_GAP_S = 0.5
_TORSO = (Joint.SPINE_MID.value, Joint.SPINE_SHOULDER.value, Joint.SHOULDER_LEFT.value, Joint.SHOULDER_RIGHT.value)
_SHINS = ((Joint.KNEE_LEFT.value, Joint.ANKLE_LEFT.value), (Joint.KNEE_RIGHT.value, Joint.ANKLE_RIGHT.value))


class Visibility(IntEnum):
    NOBODY = 0
    UPPER_BODY = 1
    WHOLE_BODY = 2


@kernel
def visibility_of(frame: np.void) -> int:
    slot = frame["followed"]
    if slot < 0:
        return Visibility.NOBODY.value
    joints, states = frame["joints"][slot], frame["joint_states"][slot]
    for joint in _TORSO:
        if not np.isfinite(joints[joint, 0] + joints[joint, 1] + joints[joint, 2]):
            return Visibility.NOBODY.value
    # The sensor invents flailing legs behind a desk, and only their state gives them away.
    for knee, ankle in _SHINS:
        is_tracked = states[knee] == states[ankle] == JointState.TRACKED.value
        if is_tracked and np.isfinite(joints[knee, 0] + joints[ankle, 0]):
            return Visibility.WHOLE_BODY.value
    return Visibility.UPPER_BODY.value


@kernel
def visibilities_of(frames: Frames) -> NDArray[np.uint8]:
    visibilities = np.empty(len(frames), np.uint8)
    for index in range(len(frames)):
        visibilities[index] = visibility_of(frames[index])
    return visibilities
