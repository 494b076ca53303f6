"""Turning a pose estimator's landmarks into frames, which keep those landmarks beside the 25 joints.

Points are in picture heights from the middle of the picture, with Y up and Z at 0. As with a Kinect, a facing person's
left has the smaller X, whether or not the picture was mirrored. Whatever lies outside the picture is missing.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import BODY_SLOTS, FRAME, NOBODY, Frames
from recorder.data.landmarks import FINGERTIPS, LANDMARKS, BodyLandmark, HandLandmark, Landmarks, empty_landmarks
from recorder.data.sensor import Sensor, Space
from recorder.data.skeleton import JOINT_COUNT, Joint, JointState

Points = NDArray[np.float32]

_FINGER_POINTS = (*FINGERTIPS, HandLandmark.INDEX_FINGER_MCP, HandLandmark.PINKY_MCP)
_SIDES = ("LEFT", "RIGHT")
LEAST_VISIBILITY = 0.5
_SPINE_MID_DROP = 0.6  # In shoulder widths.


class CameraPoint(IntEnum):
    """The face and finger points that follow the `Joint`s in a camera's track."""

    NOSE = JOINT_COUNT
    MOUTH = 26
    EYE_LEFT = 27
    EYE_RIGHT = 28
    EAR_LEFT = 29
    EAR_RIGHT = 30
    THUMB_TIP_LEFT = 31
    INDEX_TIP_LEFT = 32
    MIDDLE_TIP_LEFT = 33
    RING_TIP_LEFT = 34
    PINKY_TIP_LEFT = 35
    INDEX_KNUCKLE_LEFT = 36
    PINKY_KNUCKLE_LEFT = 37
    THUMB_TIP_RIGHT = 38
    INDEX_TIP_RIGHT = 39
    MIDDLE_TIP_RIGHT = 40
    RING_TIP_RIGHT = 41
    PINKY_TIP_RIGHT = 42
    INDEX_KNUCKLE_RIGHT = 43
    PINKY_KNUCKLE_RIGHT = 44


CAMERA_FRAME = np.dtype(
    [
        *((name, FRAME[name]) for name in FRAME.names or ()),
        ("camera_points", "<f4", (BODY_SLOTS, len(CameraPoint), 3)),
        ("landmarks", LANDMARKS),  # As the estimator gave them, so that a better model can use them later.
    ],
    align=True,
)


def frame_dtype(sensor: Sensor) -> np.dtype[np.void]:
    """Return the type of the frames that a sensor gives."""
    return CAMERA_FRAME if sensor.space == Space.IMAGE_2D else FRAME


def picture_around(pixels: Points) -> tuple[int, int]:
    """Return the width and height of the smallest picture that holds `pixels[..., xyz]`."""
    width, height, _ = np.nan_to_num(pixels, posinf=0).reshape(-1, 3).max(axis=0, initial=0)
    return int(width) + 1, int(height) + 1


def empty_camera_frames(count: int) -> Frames:
    """Return a camera's frames with nobody in view."""
    frames = np.zeros(count, CAMERA_FRAME)
    for field in ("floor", "joints", "camera_points"):
        frames[field] = np.nan
    frames["followed"], frames["landmarks"] = NOBODY, empty_landmarks(1)
    return frames


def camera_frames(landmarks: Landmarks, sensor: Sensor, first_number: int = 1) -> Frames:
    """Return a `CAMERA_FRAME` for each row of landmarks, with nobody followed yet."""
    frames = empty_camera_frames(len(landmarks))
    frames["number"], frames["landmarks"] = first_number + np.arange(len(frames)), landmarks
    for field in ("time_s", "tracking_ids"):
        frames[field] = landmarks[field]
    seen = landmarks["tracking_ids"] != 0
    body = np.dstack([_in_picture(landmarks["body"][seen], sensor), landmarks["visibility"][seen]])
    points = _points(body, _in_picture(landmarks["hands"][seen], sensor), is_mirrored=sensor.is_mirrored)
    frames["joints"][seen], frames["camera_points"][seen] = np.split(points[..., :3], [JOINT_COUNT], axis=1)
    joints = points[:, :JOINT_COUNT]
    states = np.where(joints[..., 3] >= LEAST_VISIBILITY, JointState.TRACKED, JointState.INFERRED)
    frames["joint_states"][seen] = np.where(np.isnan(joints[..., 0]), JointState.NOT_TRACKED, states)
    return frames


def _in_picture(pixels: Points, sensor: Sensor) -> Points:
    """Convert pixels to picture heights. Estimators invent what is outside the picture, and often call it visible."""
    assert sensor.picture_size is not None
    width, height = sensor.picture_size
    x, y = pixels[..., 0], pixels[..., 1]
    points = np.stack([(x - width / 2) * (1 if sensor.is_mirrored else -1), height / 2 - y, 0 * x], axis=-1) / height
    points[~((x >= 0) & (x <= width) & (y >= 0) & (y <= height))] = np.nan
    return np.asarray(points, np.float32)


def _points(body: Points, hands: Points, *, is_mirrored: bool) -> Points:
    """Return `[pose, point, xyz and visibility]` for the `Joint`s and `CameraPoint`s."""
    points = np.full((len(body), JOINT_COUNT + len(CameraPoint), 4), np.nan, np.float32)
    hands = np.concatenate([hands, np.ones_like(hands[..., :1])], axis=-1)

    def middle(*names: str) -> Points:
        return np.asarray(body[:, [BodyLandmark[name] for name in names]].mean(axis=1))

    # In a mirrored picture, the estimator takes each side for the other.
    for side, named in zip(_SIDES, _SIDES[::-1] if is_mirrored else _SIDES, strict=True):
        for part in ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE"):
            points[:, Joint[f"{part}_{side}"]] = middle(f"{named}_{part}")
        for part in ("EYE", "EAR"):
            points[:, CameraPoint[f"{part}_{side}"]] = middle(f"{named}_{part}")
        points[:, Joint[f"FOOT_{side}"]] = middle(f"{named}_FOOT_INDEX")
        hand = hands[:, _SIDES.index(named)]
        for part, landmark, rough in (
            ("HAND", HandLandmark.MIDDLE_FINGER_MCP, middle(f"{named}_INDEX", f"{named}_PINKY")),
            ("HAND_TIP", HandLandmark.INDEX_FINGER_TIP, middle(f"{named}_INDEX")),
            ("THUMB", HandLandmark.THUMB_TIP, middle(f"{named}_THUMB")),
        ):
            points[:, Joint[f"{part}_{side}"]] = _either(hand[:, landmark], rough)
        first = CameraPoint[f"THUMB_TIP_{side}"]
        points[:, first : first + len(_FINGER_POINTS)] = hand[:, _FINGER_POINTS]

    points[:, CameraPoint.NOSE], points[:, CameraPoint.MOUTH] = middle("NOSE"), middle("MOUTH_LEFT", "MOUTH_RIGHT")
    points[:, Joint.HEAD] = _either(middle("LEFT_EAR", "RIGHT_EAR"), middle("NOSE"))
    points[:, Joint.SPINE_SHOULDER] = top = middle("LEFT_SHOULDER", "RIGHT_SHOULDER")
    points[:, Joint.NECK] = (2 * top + points[:, Joint.HEAD]) / 3
    points[:, Joint.SPINE_BASE] = middle("LEFT_HIP", "RIGHT_HIP")
    # Hips are seldom in view, and drift when they are, so the trunk hangs from the shoulders.
    shoulders = points[:, Joint.SHOULDER_RIGHT, :2] - points[:, Joint.SHOULDER_LEFT, :2]
    points[:, Joint.SPINE_MID] = top
    points[:, Joint.SPINE_MID, 1] -= _SPINE_MID_DROP * np.linalg.norm(shoulders, axis=1)
    return points


def _either(best: Points, fallback: Points) -> Points:
    return np.where(np.isnan(best[:, :1]), fallback, best)
