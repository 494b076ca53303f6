"""MovingPose features, in the body's own axes and size.

They are the same wherever the person stands, however they are turned, however tall they are and
however the sensor tilts. Training and live use both call `moving_pose`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel
from recorder.data.skeleton import JOINT_COUNT, MIRRORED, Joint

FEATURE_VERSION = 1
CONTEXT_FRAMES = 2  # On each side of a frame.

# Thumbs and hand tips are mostly noise, and the hips and the middle of the spine follow the torso.
_JOINTS = (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15, 17, 18, 19)
# The joint on the other side, or for the spine the point between the shoulders.
_PARTNERS = tuple(MIRRORED[joint] if MIRRORED[joint] != joint else Joint.SPINE_SHOULDER.value for joint in _JOINTS)
FEATURE_JOINTS = len(_JOINTS)
# A joint's channels: five vectors, its nearness to each hand and to its partner, and whether it is missing.
_POSITION, _STEADY_POSITION, _DEPARTURE, _VELOCITY, _ACCELERATION, _NEARNESS, _MISSING = range(0, 19, 3)
CHANNELS = _MISSING + 1
FEATURE_COUNT = FEATURE_JOINTS * CHANNELS

# Gains that bring each kind of feature to about one.
_POSITION_GAIN, _DEPARTURE_GAIN, _VELOCITY_GAIN, _ACCELERATION_GAIN = 2.0, 6.0, 15.0, 10.0
_LONGEST = 3.0
SETTLING_FRAMES = 56

Vector = tuple[float, float, float]
Pose = NDArray[np.float32]


def unsettled(point_count: int = JOINT_COUNT) -> Pose:
    """Return the state in which `moving_pose` starts: per joint, a mean x, y, z and the frames behind it."""
    return np.full((point_count, 4), np.nan, np.float32)


@kernel
def moving_pose(poses: NDArray[np.float32], settled: Pose) -> NDArray[np.float32]:
    """Return `features[frame, joint × channel]` for `poses[frame, joint, xyz]`, less the context at both ends.

    `settled` is the running mean of the pose, carried from call to call. Its axes are steadier than one
    frame's, and against it a lean, a step or a shrug shows whatever the person's build.
    """
    features = np.zeros((len(poses) - 2 * CONTEXT_FRAMES, FEATURE_COUNT), np.float32)
    for row in range(len(features)):
        now = row + CONTEXT_FRAMES
        pose, out = poses[now], features[row]
        settle(settled, pose)
        axes, _ = body_axes(pose)
        steady_axes, size = body_axes(settled)
        origin = _at(pose, Joint.SPINE_SHOULDER.value)
        for index in range(FEATURE_JOINTS):
            joint, first = _JOINTS[index], index * CHANNELS
            place = _at(pose, joint)
            if math.isnan(place[0]):
                out[first + _MISSING] = 1.0
                continue
            _put(out, first + _POSITION, _minus(place, origin), axes, _POSITION_GAIN / size)
            _put(out, first + _STEADY_POSITION, _minus(place, origin), steady_axes, _POSITION_GAIN / size)
            # Movement is measured in the room and then turned, so that walking differs from a swinging leg.
            departure = _minus(place, _at(settled, joint))
            velocity = _minus(_at(poses[now + 1], joint), _at(poses[now - 1], joint))
            acceleration = _minus(_minus(_at(poses[now + 2], joint), place), _minus(place, _at(poses[now - 2], joint)))
            _put(out, first + _DEPARTURE, departure, steady_axes, _softened(departure, _DEPARTURE_GAIN / size))
            _put(out, first + _VELOCITY, velocity, steady_axes, _softened(velocity, _VELOCITY_GAIN / size))
            _put(
                out,
                first + _ACCELERATION,
                acceleration,
                steady_axes,
                _softened(acceleration, _ACCELERATION_GAIN / size),
            )
            for channel, other in enumerate((Joint.HAND_LEFT.value, Joint.HAND_RIGHT.value, _PARTNERS[index])):
                distance = _length(_minus(place, _at(pose, other))) / size
                if not math.isnan(distance):
                    out[first + _NEARNESS + channel] = 4 / (1 + 3 * distance)
    return features


def padded(poses: NDArray[np.float32], before: int, after: int) -> NDArray[np.float32]:
    """Pad the poses as if the person held still before the first frame and after the last."""
    return np.pad(poses, ((before, after), (0, 0), (0, 0)), mode="edge")


@kernel
def settle(settled: Pose, pose: Pose) -> None:
    """Take a pose into the running mean."""
    for joint in range(len(pose)):
        is_new = math.isnan(settled[joint, 0])
        settled[joint, 3] = 1 if is_new else min(settled[joint, 3] + 1, SETTLING_FRAMES)
        for axis in range(3):
            mean, value = settled[joint, axis], pose[joint, axis]
            settled[joint, axis] = value if is_new else mean + (value - mean) / settled[joint, 3]


@kernel
def body_axes(pose: Pose) -> tuple[tuple[Vector, Vector, Vector], float]:
    """Return the body's right, up and forward, and its size, which is close to the length of the torso."""
    chest = _at(pose, Joint.SPINE_SHOULDER.value)
    spine = _minus(chest, _at(pose, Joint.SPINE_BASE.value))
    if math.isnan(spine[0]):
        spine = _times(_minus(chest, _at(pose, Joint.SPINE_MID.value)), 2.35)
    shoulders = _minus(_at(pose, Joint.SHOULDER_RIGHT.value), _at(pose, Joint.SHOULDER_LEFT.value))
    hips_leftward = _minus(_at(pose, Joint.HIP_LEFT.value), _at(pose, Joint.HIP_RIGHT.value))
    across = shoulders if math.isnan(hips_leftward[0]) else _minus(shoulders, hips_leftward)
    up = _unit(spine)
    right = _unit(_minus(across, _times(up, _dot(across, up))))
    forward = (
        up[1] * right[2] - up[2] * right[1],
        up[2] * right[0] - up[0] * right[2],
        up[0] * right[1] - up[1] * right[0],
    )
    neck = _length(_minus(_at(pose, Joint.HEAD.value), chest))
    size = (_length(spine) + _length(shoulders) + (0.4 * _length(spine) if math.isnan(neck) else neck)) / 2
    return (right, up, forward), max(size, 1e-3)


@kernel
def _put(
    out: NDArray[np.float32], first: int, vector: Vector, axes: tuple[Vector, Vector, Vector], gain: float
) -> None:
    if not math.isnan(vector[0]):
        for axis in range(3):
            out[first + axis] = gain * _dot(vector, axes[axis])


@kernel
def _softened(vector: Vector, gain: float) -> float:
    """Return a gain that falls for long vectors, so that a jumping joint can't drown a small rub."""
    return gain / (1 + gain * _length(vector) / _LONGEST)


# Vectors are tuples, which Numba keeps in registers; small arrays would each be allocated.
@kernel
def _at(pose: Pose, joint: int) -> Vector:
    return np.float64(pose[joint, 0]), np.float64(pose[joint, 1]), np.float64(pose[joint, 2])


@kernel
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def _times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _length(a: Vector) -> float:
    return math.sqrt(_dot(a, a))


@kernel
def _unit(a: Vector) -> Vector:
    return _times(a, 1 / max(_length(a), 1e-9))
