"""The one frame type. Frames always travel as a block: a 1-D array of `FRAME`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recorder.data.skeleton import JOINT_COUNT, JointState

BODY_SLOTS = 6
NOBODY = -1
SENSOR_FPS = 30.0

FRAME = np.dtype(
    [
        ("number", "<i8"),  # 1-based, within the recording.
        ("time_s", "<f8"),  # From the recording's first frame; always rising.
        ("sensor_ticks", "<i8"),  # The sensor's own clock, in 100 ns; 0 where unknown.
        ("utc_ns", "<i8"),  # The host's clock on arrival; 0 where unknown.
        ("tracking_ids", "<u8", (BODY_SLOTS,)),  # 0 marks an empty slot.
        ("floor", "<f4", (4,)),  # Unit normal and distance; NaN where unknown.
        # Metres from the camera: Y up, Z away from it, and a facing person's left at the smaller X.
        ("joints", "<f4", (BODY_SLOTS, JOINT_COUNT, 3)),  # NaN where missing.
        ("orientations", "<f4", (BODY_SLOTS, JOINT_COUNT, 4)),  # x, y, z, w; zeros where unknown.
        ("joint_states", "u1", (BODY_SLOTS, JOINT_COUNT)),
        ("hand_states", "u1", (BODY_SLOTS, 2)),  # Left, right.
        ("followed", "i1"),  # The participant's slot, or NOBODY.
    ],
    align=True,
)

Frames = NDArray[np.void]


def empty_frames(count: int) -> Frames:
    """Return frames with nobody in view."""
    frames = np.zeros(count, FRAME)
    frames["floor"] = np.nan
    frames["joints"] = np.nan
    frames["followed"] = NOBODY
    return frames


def regular_frames(bodies: NDArray[np.floating[Any]], fps: float, first_number: int) -> Frames:
    """Return evenly spaced frames without tracking IDs, from `bodies[frame, slot, joint, xyz]`. NaN is missing."""
    frames = empty_frames(len(bodies))
    frames["number"] = first_number + np.arange(len(bodies))
    frames["time_s"] = (frames["number"] - 1) / fps
    is_finite = np.isfinite(bodies)
    seen = is_finite[..., 0] & is_finite[..., 1] & is_finite[..., 2]  # NumPy is slow to reduce so short an axis.
    joints = frames["joints"][:, : bodies.shape[1]]
    joints[:] = bodies
    joints[~seen] = np.nan
    frames["joint_states"][:, : bodies.shape[1]] = np.where(seen, JointState.TRACKED, JointState.NOT_TRACKED)
    return frames


def one_person_frames(joints: NDArray[np.floating[Any]], fps: float, first_number: int = 1) -> Frames:
    """Return evenly spaced frames that follow one body, from `joints[frame, joint, xyz]`."""
    frames = regular_frames(joints[:, None], fps, first_number)
    is_seen = frames["joint_states"][:, 0].any(axis=1)
    frames["tracking_ids"][is_seen, 0] = 1
    frames["followed"][is_seen] = 0
    return frames


def followed_joints(frames: Frames) -> NDArray[np.float32]:
    """Return the participant's `joints[frame, joint, xyz]`, with NaN where nobody was followed."""
    joints: NDArray[np.float32] = frames["joints"][np.arange(len(frames)), frames["followed"]]
    joints[frames["followed"] == NOBODY] = np.nan
    return joints
