"""Finding when some joints moved, and how far, through the sensor's jitter."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from models.simulation.body import HANDS, SHOULDERS, WRISTS, Body
from models.simulation.curves import runs
from recorder.data.frames import Frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.tracking.camera_frames import CAMERA_FRAME

# Each joint's clear distance: how far it must travel, in metres, for that to be more than sway and jitter.
ARMS = {Joint.WRIST_LEFT: 0.1, Joint.WRIST_RIGHT: 0.1, Joint.ELBOW_LEFT: 0.08, Joint.ELBOW_RIGHT: 0.08}
TRUNK = {Joint.SHOULDER_LEFT: 0.025, Joint.SHOULDER_RIGHT: 0.025, Joint.HEAD: 0.04}
LEGS = {Joint.KNEE_LEFT: 0.05, Joint.KNEE_RIGHT: 0.05, Joint.ANKLE_LEFT: 0.05, Joint.ANKLE_RIGHT: 0.05}
JOINTS = ARMS | TRUNK | LEGS

_GLITCH_S = 0.2  # The sensor can misplace a joint for this long.
_REACH_S = 0.1  # To either side of a frame, for its speed.
_MOVING_PER_S = 1.2  # In clear distances.
_TIMES_THE_JITTER = 3.0
_PAUSE_S = 0.25  # A shorter halt is part of one move.
_RUN_UP_S = 0.3  # From a move's start until it has clearly left.
_SLIGHT_SHARE = 0.35  # Of the furthest distance. Within it the person is only getting ready, or is back.
_THERE_SHARE = 0.15  # Of the way into a posture. With less than this to go, the person has arrived.

Move = tuple[int, int]  # (start, stop) indices.


def life_sized(frames: Frames) -> NDArray[np.float32]:
    """Return the followed person's joints in metres. In a picture they are taken to have average shoulders."""
    joints = followed_joints(frames)
    if frames.dtype != CAMERA_FRAME:
        return joints
    widths = np.linalg.norm(joints[:, SHOULDERS[0]] - joints[:, SHOULDERS[1]], axis=1)
    if (widths > 0).any():
        joints *= 2 * Body().half_shoulders / np.median(widths[widths > 0])
    # In a close picture, a hand can be at the face while its wrist is below the edge.
    if np.isfinite(joints[:, HANDS]).sum() > np.isfinite(joints[:, WRISTS]).sum():
        joints[:, WRISTS] = joints[:, HANDS]
    return joints


class JointMotion:
    """The moves of some joints. A distance is that of the furthest joint, in units of its clear distance."""

    def __init__(self, joints: NDArray[np.float32], times_s: NDArray[np.float64], chosen: Sequence[Joint]) -> None:
        self._step_s = float(np.median(np.diff(times_s)))
        reach = self._frames_in(_REACH_S)
        # A leg moves against the floor, and all else against the trunk.
        is_upper = np.array([joint not in LEGS for joint in chosen])[:, None]
        paths = joints[:, chosen] - np.where(is_upper, joints[:, [Joint.SPINE_MID]], 0)
        paths = np.apply_along_axis(_interpolated, 0, paths) / np.array([JOINTS[joint] for joint in chosen])[:, None]
        paths = median_filter(paths, size=(2 * self._frames_in(_GLITCH_S) + 1, 1, 1), mode="nearest")
        self._paths = uniform_filter1d(paths, 2 * reach + 1, axis=0, mode="nearest")

        before, after = ((np.arange(len(paths)) + shift).clip(0, len(paths) - 1) for shift in (-reach, reach))
        speeds = np.linalg.norm(self._paths[after] - self._paths[before], axis=2)
        speeds /= (times_s[after] - times_s[before])[:, None]
        jitter = np.quantile(speeds, 0.3, axis=0)
        is_moving = (speeds > np.maximum(_MOVING_PER_S, _TIMES_THE_JITTER * jitter)).any(axis=1)
        for first, last in runs(~is_moving):
            if first > 0 and last < len(paths) and times_s[last] - times_s[first] < _PAUSE_S:
                is_moving[first:last] = True
        self.moves = [move for move in runs(is_moving) if self._distances(move).max() >= 1]

    def first_large_move(self, first: int, last: int) -> Move | None:
        """Return the first large move among those under way between two frames."""
        extents = {move: self._distances(move).max() for move in self.moves if move[1] > first and move[0] <= last}
        return next((move for move in extents if extents[move] >= _SLIGHT_SHARE * max(extents.values())), None)

    def departure(self, move: Move) -> int:
        """Return the frame where a move starts, leaving out any fidgeting that ran into it."""
        away = self._distances(move)
        has_left = int(np.argmax(away >= max(1, _THERE_SHARE * away.max())))
        return move[0] + max(has_left - self._frames_in(_RUN_UP_S), 0)

    def arrival(self, move: Move, held: int) -> int:
        """Return the frame where the pose of frame `held` is reached. A hidden hand jitters, so a halt is no sign."""
        start = self.departure(move)
        to_go = np.linalg.norm(self._paths[start : held + 1] - self._paths[held], axis=2).max(axis=1)
        if held <= start or to_go[0] < _SLIGHT_SHARE * self._distances(move).max():
            return move[1]  # They did not hold it.
        near = start + int(np.argmax(to_go <= max(1, _THERE_SHARE * to_go[0])))
        return min(max(move[1], near), near + self._frames_in(_RUN_UP_S), len(self._paths))

    def return_after(self, move: Move) -> int | None:
        """Return the frame where the person is at rest again in the pose that a move left, or None."""
        for _, stop in self.moves[self.moves.index(move) :]:
            away = self._distances((move[0], stop))
            if away[-1] < max(1, _SLIGHT_SHARE * away.max()):
                return stop
        return None

    def _distances(self, move: Move) -> NDArray[np.float64]:
        start, stop = move
        return np.asarray(np.linalg.norm(self._paths[start:stop] - self._paths[max(start - 1, 0)], axis=2).max(axis=1))

    def _frames_in(self, seconds: float) -> int:
        return max(round(seconds / self._step_s), 1)


def _interpolated(values: NDArray[np.float32]) -> NDArray[np.float64]:
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) else np.zeros(len(values))
