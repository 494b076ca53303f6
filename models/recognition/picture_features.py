"""MovingPose features in the picture's plane, for a camera's track.

A camera's depth is poor and its hips are seldom in view, so points are measured from between the shoulders and from
between the eyes, in body sizes. The features have the shape of the Kinect's, so that one kind of network reads both.
"""

import math

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel
from models.recognition.features import CHANNELS, CONTEXT_FRAMES, FEATURE_COUNT, Pose, moving_pose, settle
from recorder.data.skeleton import JOINT_COUNT, MIRRORED, Joint
from recorder.tracking.camera_frames import CameraPoint

POINT_COUNT = JOINT_COUNT + len(CameraPoint)
_NUMBERS = {point.name: point.value for point in (*Joint, *CameraPoint)}
_OTHER_SIDE = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
# For each point, the same point on the body's other side.
MIRRORED_POINTS = (
    *MIRRORED,
    *(_NUMBERS["_".join(_OTHER_SIDE.get(word, word) for word in point.name.split("_"))] for point in CameraPoint),
)

# Each described point, and the one from which its bone is measured.
_BONES = {
    "SHOULDER": "EAR",
    "ELBOW": "SHOULDER",
    "WRIST": "ELBOW",
    "HAND": "WRIST",
    "HAND_TIP": "HAND",
    "MIDDLE_TIP": "HAND",
    "THUMB": "PINKY_KNUCKLE",
    "ANKLE": "KNEE",
}
_POINTS = (CameraPoint.NOSE.value, *(_NUMBERS[f"{part}_{side}"] for side in _OTHER_SIDE for part in _BONES))
_ROOTS = (Joint.HEAD.value, *(_NUMBERS[f"{root}_{side}"] for side in _OTHER_SIDE for root in _BONES.values()))
_BONE_GAINS = (12.0, *(3.0, 3.0, 3.0, 8.0, 8.0, 8.0, 8.0, 3.0) * 2)
_MOVEMENT_GAINS = (1.0, *(*[1.0] * 7, 4.0) * 2)  # A fidgeting foot moves far less than a hand.
_EYES = (CameraPoint.EYE_LEFT.value, CameraPoint.EYE_RIGHT.value)
_EARS = (CameraPoint.EAR_LEFT.value, CameraPoint.EAR_RIGHT.value)

# A point's channels: six vectors, its bone's length, its nearness to five places, and whether it is missing.
_POSITION, _FROM_EYES, _DEPARTURE, _VELOCITY, _ACCELERATION, _BONE, _BONE_LENGTH = range(0, 13, 2)
_NEARNESS, _MISSING = 13, 18
# Gains that bring each kind of feature to about one.
_POSITION_GAIN, _FROM_EYES_GAIN, _DEPARTURE_GAIN, _VELOCITY_GAIN, _ACCELERATION_GAIN = 2.0, 8.0, 5.0, 14.0, 10.0
_LONGEST = 4.0
_NEAR = 0.25  # In body sizes: about half a face.
_SHOULDERS_OVER_NECK = 1.7


def features_of(poses: NDArray[np.float32], settled: Pose) -> NDArray[np.float32]:
    """Return the features of a camera's poses or of 3-D skeletons, which differ in their number of points."""
    return (picture_pose if poses.shape[1] == POINT_COUNT else moving_pose)(poses, settled)


@kernel
def picture_pose(poses: NDArray[np.float32], settled: Pose) -> NDArray[np.float32]:
    """Return `features[frame, point × channel]` for a camera's poses, as `moving_pose` does for skeletons."""
    features = np.zeros((len(poses) - 2 * CONTEXT_FRAMES, FEATURE_COUNT), np.float32)
    for row in range(len(features)):
        now = row + CONTEXT_FRAMES
        pose, out = poses[now], features[row]
        settle(settled, pose)
        size = _body_size(settled)
        chest, eyes = _at(pose, Joint.SPINE_SHOULDER.value), (_at(pose, _EYES[0]) + _at(pose, _EYES[1])) / 2
        if math.isnan(eyes.real):
            eyes = _at(pose, Joint.HEAD.value)
        for index in range(len(_POINTS)):
            point, first = _POINTS[index], index * CHANNELS
            place = _at(pose, point)
            if math.isnan(place.real):
                out[first + _MISSING] = 1.0
                continue
            velocity = _at(poses[now + 1], point) - _at(poses[now - 1], point)
            acceleration = _at(poses[now + 2], point) - 2 * place + _at(poses[now - 2], point)
            gain = _MOVEMENT_GAINS[index] / size
            bone = (place - _at(pose, _ROOTS[index])) * (_BONE_GAINS[index] / size)
            _put(out, first + _POSITION, (place - chest) * (_POSITION_GAIN / size))
            _put(out, first + _FROM_EYES, (place - eyes) * (_FROM_EYES_GAIN / size))
            _put(out, first + _DEPARTURE, (place - _at(settled, point)) * (_DEPARTURE_GAIN * gain))
            _put(out, first + _VELOCITY, velocity * (_VELOCITY_GAIN * gain))
            _put(out, first + _ACCELERATION, acceleration * (_ACCELERATION_GAIN * gain))
            _put(out, first + _BONE, bone)
            if not math.isnan(bone.real):
                out[first + _BONE_LENGTH] = min(math.sqrt(_squared(bone)), _LONGEST)
            near, reach = first + _NEARNESS, _NEAR * size
            out[near] = max(_nearness(pose, _EYES[0], place, reach), _nearness(pose, _EYES[1], place, reach))
            out[near + 1] = max(_nearness(pose, _EARS[0], place, reach), _nearness(pose, _EARS[1], place, reach))
            out[near + 2] = _nearness(pose, CameraPoint.MOUTH.value, place, reach)
            out[near + 3] = _nearness(pose, Joint.SPINE_SHOULDER.value, place, 1.5 * reach)
            out[near + 4] = _nearness(pose, MIRRORED_POINTS[point], place, 1.5 * reach)
    return features


@kernel
def _body_size(pose: Pose) -> float:
    """Return about the width of the shoulders. The neck's length steadies it when the person is turned aside."""
    width = abs(_at(pose, Joint.SHOULDER_LEFT.value) - _at(pose, Joint.SHOULDER_RIGHT.value))
    neck = _SHOULDERS_OVER_NECK * abs(_at(pose, Joint.HEAD.value) - _at(pose, Joint.SPINE_SHOULDER.value))
    return max(width if math.isnan(neck) else max(width, (width + neck) / 2), 1e-3)


@kernel
def _put(out: NDArray[np.float32], first: int, vector: complex) -> None:
    """Store a vector, shortened if it is long, so that a jumping point can't drown a small rub."""
    if not math.isnan(vector.real):
        gain = 1 / (1 + math.sqrt(_squared(vector)) / _LONGEST)
        out[first], out[first + 1] = gain * vector.real, gain * vector.imag


@kernel
def _nearness(pose: Pose, point: int, place: complex, reach: float) -> float:
    squared = _squared(_at(pose, point) - place)
    return 0.0 if math.isnan(squared) else 3 / (1 + squared / reach**2)


@kernel
def _squared(vector: complex) -> float:
    return vector.real**2 + vector.imag**2


@kernel
def _at(pose: Pose, point: int) -> complex:
    return complex(np.float64(pose[point, 0]), np.float64(pose[point, 1]))
