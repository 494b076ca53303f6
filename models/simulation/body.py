"""A body's proportions, and the axes of its chest.

A simulated person stands at the origin as the Kinect would see them: Y up, facing −Z, their right at +X.
Chest coordinates are (right, up, forward), from the point between the shoulders.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.simulation.curves import Array, Random, across, unit
from recorder.data.skeleton import Joint

LEFT, RIGHT = 0, 1
SIDES = (LEFT, RIGHT)
OUTWARD = (np.array([-1.0, 1, 1]), np.array([1.0, 1, 1]))  # Turns "right" into "away from the spine" and back.
SHOULDERS, ELBOWS, WRISTS, HANDS = (4, 8), (5, 9), (6, 10), (7, 11)
TIPS, THUMBS = (21, 23), (22, 24)
HIPS, KNEES, ANKLES, FEET = (12, 16), (13, 17), (14, 18), (15, 19)
ANKLE_HEIGHT_M = 0.08


@dataclass(frozen=True)
class Body:
    """A body's lengths between Kinect joints, in metres. The defaults are the medians of real recordings."""

    torso: float = 0.49
    head: float = 0.26
    half_shoulders: float = 0.165
    half_hips: float = 0.078
    upper_arm: float = 0.26
    forearm: float = 0.235
    hand: float = 0.065
    thigh: float = 0.39
    shin: float = 0.38
    girth: float = 1.0

    @classmethod
    def drawn(cls, random: Random) -> Self:
        return cls(**{name: usual * random.uniform(0.87, 1.13) for name, usual in vars(cls()).items()})

    def trunk(self) -> dict[int, Array]:
        """Return where the trunk's joints rest, in chest coordinates."""
        return {
            Joint.SPINE_BASE: np.array([0, -self.torso, 0]),
            Joint.SPINE_MID: np.array([0, -0.36 * self.torso, 0]),
            Joint.SPINE_SHOULDER: np.array([0, 0.055, 0]),
            Joint.NECK: np.array([0, 0.5 * self.head, 0]),
            Joint.HEAD: np.array([0, self.head, 0.02]),
            Joint.SHOULDER_LEFT: np.array([-self.half_shoulders, 0, 0]),
            Joint.SHOULDER_RIGHT: np.array([self.half_shoulders, 0, 0]),
        }

    def fitted(self, point: Array) -> Array:
        """Move a place on the default body to the same place on this one."""
        usual = Body()
        height = self.head / usual.head if point[1] > 0 else self.torso / usual.torso
        return np.array(point * [self.half_shoulders / usual.half_shoulders, height, self.girth])


@dataclass(frozen=True)
class Chest:
    origin: Array  # [frame, xyz]
    axes: Array  # [frame, right/up/forward, xyz]

    @classmethod
    def of(cls, joints: Array) -> Self:
        up = unit(joints[:, Joint.SPINE_SHOULDER] - joints[:, Joint.SPINE_BASE])
        right = unit(across(joints[:, Joint.SHOULDER_RIGHT] - joints[:, Joint.SHOULDER_LEFT], up))
        return cls(joints[:, Joint.SPINE_SHOULDER] - 0.055 * up, np.stack([right, up, np.cross(up, right)], axis=1))

    def local(self, joints: Array) -> Array:
        return (joints - self.origin[:, None]) @ self.axes.transpose(0, 2, 1)

    def world(self, joints: Array) -> Array:
        return joints @ self.axes + self.origin[:, None]
