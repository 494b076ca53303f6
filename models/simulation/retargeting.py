"""Mapping motion-capture rigs to the Kinect's 25 joints, and motion from one body to another."""

from pathlib import Path

import numpy as np
import scipy

from models.simulation.body import (
    ANKLE_HEIGHT_M,
    ANKLES,
    ELBOWS,
    FEET,
    HANDS,
    HIPS,
    KNEES,
    SHOULDERS,
    SIDES,
    THUMBS,
    TIPS,
    WRISTS,
    Body,
    Chest,
)
from models.simulation.curves import FPS, Array, length, unit
from recorder.data.skeleton import JOINT_COUNT, Joint
from recorder.errors import InputError

Mix = dict[str, float]

# Each Kinect joint as a weighted sum of a rig's joints. A ? stands for the side, L or R.
_CMU: dict[str, Mix] = {
    "chest": {"neck": 1},
    "head": {"head": 0.6, "leftEye": 0.2, "rightEye": 0.2},
    "shoulder": {"?Shldr": 1},
    "elbow": {"?ForeArm": 1},
    "wrist": {"?Hand": 1},
    "hand": {"?Mid1": 1},
    "hip": {"?Thigh": 1},
    "knee": {"?Shin": 1},
    "ankle": {"?Foot": 1},
}
_REACTIDLE: dict[str, Mix] = {
    "chest": {"neck": 1},
    "head": {"face": 1},
    "shoulder": {"upper_arm.?": 1},
    "elbow": {"forearm.?": 1},
    "wrist": {"forearm.?_end": 1},
    "hand": {"forearm.?_end": 1.3, "forearm.?": -0.3},
    "hip": {"thigh.?": 1},
    "knee": {"shin.?": 1},
    "ankle": {"foot.?": 1},
}
_ROCKETBOX: dict[str, Mix] = {
    "chest": {"Bip01 Neck": 0.8, "Bip01 Spine2": 0.2},
    "head": {"Bip01 Head": 0.5, "Bip01 HeadNub": 0.5},
    "shoulder": {"Bip01 ? UpperArm": 1},
    "elbow": {"Bip01 ? Forearm": 1},
    "wrist": {"Bip01 ? Hand": 1},
    "hand": {"Bip01 ? Hand": 0.25, "Bip01 ? Finger2": 0.75},
    "hip": {"Bip01 ? Thigh": 1},
    "knee": {"Bip01 ? Calf": 1},
    "ankle": {"Bip01 ? Foot": 1},
}
_RIGS = {"hip": (_CMU, "lr"), "pelvis": (_REACTIDLE, "LR"), "Bip01 Pelvis": (_ROCKETBOX, "LR")}
_PAIRED = {
    "shoulder": SHOULDERS,
    "elbow": ELBOWS,
    "wrist": WRISTS,
    "hand": HANDS,
    "hip": HIPS,
    "knee": KNEES,
    "ankle": ANKLES,
}


def read_motion(path: Path) -> Array:
    """Read a clip as `joints[frame, joint, xyz]` at 30 fps, in the rig's proportions and facing the sensor."""
    try:
        with np.load(path) as clip:
            names, positions, fps = clip["names"].tolist(), clip["pos"].astype(np.float64), float(clip["fps"])
        rig, letters = _RIGS[names[0]]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{path} is not a CMU, ReActIdle or Rocketbox clip: {error}") from error
    times = np.arange(len(positions)) / fps
    positions = scipy.interpolate.make_interp_spline(times, positions, k=2)(np.arange(0, times[-1], 1 / FPS))

    def mixed(part: str, letter: str = "") -> Array:
        sources = [names.index(name.replace("?", letter)) for name in rig[part]]
        return np.array(list(rig[part].values()) @ positions[:, sources])

    joints = np.zeros((len(positions), JOINT_COUNT, 3))
    for part, pair in _PAIRED.items():
        for side in SIDES:
            joints[:, pair[side]] = mixed(part, letters[side])
    joints[:, Joint.SPINE_BASE] = joints[:, HIPS].mean(axis=1)
    joints[:, Joint.SPINE_SHOULDER], joints[:, Joint.HEAD] = mixed("chest"), mixed("head")
    joints[:, Joint.SPINE_MID] = 0.43 * joints[:, Joint.SPINE_BASE] + 0.57 * joints[:, Joint.SPINE_SHOULDER]
    joints[:, Joint.NECK] = 0.64 * joints[:, Joint.SPINE_SHOULDER] + 0.36 * joints[:, Joint.HEAD]
    return with_extremities(facing_the_sensor(joints))


def facing_the_sensor(joints: Array) -> Array:
    right = (joints[:, HIPS[1]] - joints[:, HIPS[0]] + joints[:, SHOULDERS[1]] - joints[:, SHOULDERS[0]]).mean(axis=0)
    x, _, z = unit(right * [1, 0, 1])
    centred = joints - joints[:, Joint.SPINE_BASE].mean(axis=0) * [1, 0, 1]
    turned: Array = centred @ np.array([[x, 0, -z], [0, 1, 0], [z, 0, x]])
    return turned


def with_extremities(joints: Array) -> Array:
    """Add finger tips, thumbs and feet, which follow from the hands and ankles."""
    forward = unit(np.cross([0, 1, 0], joints[:, HIPS[1]] - joints[:, HIPS[0]]))
    for side in SIDES:
        hand = joints[:, HANDS[side]]
        joints[:, TIPS[side]] = hand + 0.065 * unit(hand - joints[:, WRISTS[side]])
        joints[:, THUMBS[side]] = hand + 0.04 * forward
        joints[:, FEET[side]] = joints[:, ANKLES[side]] + 0.09 * forward - [0, 0.06, 0]
    return joints


def retargeted(joints: Array, body: Body) -> Array:
    """Move a motion onto another body: limbs keep their directions, and the trunk its departures from rest."""
    source = Chest.of(joints)
    local = source.local(joints)
    posed = np.zeros_like(local)
    for joint, rest in body.trunk().items():
        moves = joint not in (Joint.SPINE_BASE, Joint.SPINE_MID)
        posed[:, joint] = rest + moves * (local[:, joint] - np.median(local[:, joint], axis=0))
    for side in SIDES:
        hip_direction = unit(local[:, HIPS[side]] - local[:, Joint.SPINE_BASE])
        posed[:, HIPS[side]] = posed[:, Joint.SPINE_BASE] + body.half_hips * hip_direction
        for parents, children, bone in (
            (SHOULDERS, ELBOWS, body.upper_arm),
            (ELBOWS, WRISTS, body.forearm),
            (WRISTS, HANDS, body.hand),
            (HIPS, KNEES, body.thigh),
            (KNEES, ANKLES, body.shin),
        ):
            parent, child = parents[side], children[side]
            posed[:, child] = posed[:, parent] + bone * unit(local[:, child] - local[:, parent])
    moved = source.world(posed)

    # Longer legs take longer steps, and the lower foot stays on the floor.
    leg = length(joints[:, HIPS] - joints[:, KNEES]).mean() + length(joints[:, KNEES] - joints[:, ANKLES]).mean()
    shift = joints[:, Joint.SPINE_BASE] * (body.thigh + body.shin) / leg - moved[:, Joint.SPINE_BASE]
    shift[:, 1] = ANKLE_HEIGHT_M - moved[:, ANKLES, 1].min(axis=1)
    return with_extremities(moved + shift[:, None])
