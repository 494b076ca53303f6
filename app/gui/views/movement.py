"""Which part of the participant is moving."""

import numpy as np

from recorder.data.frames import Frames, followed_joints
from recorder.data.skeleton import Joint

_PARTS = {
    Joint.HAND_LEFT: (5, 6, 7, 21, 22),
    Joint.HAND_RIGHT: (9, 10, 11, 23, 24),
    Joint.ANKLE_LEFT: (13, 14, 15),
    Joint.ANKLE_RIGHT: (17, 18, 19),
    Joint.HEAD: (2, 3),
}
_MOVING_M = 0.035  # From where the joint has lately been.
_MEMORY_S = 0.4


class Movement:
    def __init__(self) -> None:
        self.joints: frozenset[int] = frozenset()
        self._settled = np.zeros((len(_PARTS), 3))
        self._time_s = -np.inf

    def see(self, frame: Frames) -> None:
        if not len(frame):
            self.joints = frozenset()
            return
        ends, time_s = followed_joints(frame)[0, list(_PARTS)], float(frame["time_s"][0])
        share = min(abs(time_s - self._time_s) / _MEMORY_S, 1.0)
        self._settled = np.where(np.isnan(self._settled), ends, self._settled + share * (ends - self._settled))
        self._time_s = time_s
        is_moving = np.linalg.norm(ends - self._settled, axis=1) > _MOVING_M
        self.joints = frozenset(
            joint for part, moves in zip(_PARTS.values(), is_moving, strict=True) if moves for joint in part
        )
