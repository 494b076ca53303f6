"""The skeletons' viewpoint, which keeps the participant filling the pane and can be zoomed and turned."""

import math
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint

Points = NDArray[np.float64]

_ABOVE_HEAD_M, _BELOW_FEET_M = 0.2, 0.06
_LEAST_HEIGHT_M = 0.9
_UPPER_BODY_M = 1.0
_REACH_M = 0.5  # To either side of a person.
# Within these of x, y, z, height and width, the view only drifts after the person, so that their movement shows.
_SLACK_M = np.array([0.4, 0.1, 0.4, 0.2, 0.6])
_FIRST_BOX = (0.0, 0.0, 2.3, 2.0, 1.0)  # Its centre's x, y and z, its height and its width.
_DRIFT = 0.02
_ZOOMS = (0.4, 6.0)
_MOST_TILT = math.radians(80)


class View(StrEnum):
    CLOSE = "Upper body"  # It turns with the others, but keeps its own framing.
    FRONT = "Front"
    SIDE = "Side"


class Viewport:
    def __init__(self) -> None:
        self.is_mirrored = True
        self.aspect: float | None = None  # Of a camera's picture, which is then the frame, and can't be turned.
        self._box = np.array(_FIRST_BOX)
        self.reset()

    def reset(self) -> None:
        self.zoom = 1.0
        self.turn = 0.0
        self.tilt = 0.0
        self._shift_m = np.zeros(2)  # Rightwards and downwards, as seen.

    def frame_picture(self, size: tuple[int, int] | None) -> None:
        """Keep a camera's picture of this size in view or, without one, the participant."""
        if (aspect := size[0] / size[1] if size else None) != self.aspect:
            self.aspect = aspect
            self._box = np.array([0.0, 0.0, 0.0, 1.0, aspect] if aspect else _FIRST_BOX)
            self.reset()

    def follow(self, frame: Frames) -> None:
        if self.aspect or not len(frame) or not (is_in_view := frame["tracking_ids"][0] != 0).any():
            return
        slot = frame["followed"][0] if frame["followed"][0] != NOBODY else is_in_view.argmax()
        joints = frame["joints"][0, slot]
        if not np.isfinite(joints[[Joint.SPINE_BASE, Joint.HEAD]]).all():
            return
        x, _, z = joints[Joint.SPINE_BASE]
        top = joints[[Joint.HEAD, Joint.SPINE_BASE], 1].max() + _ABOVE_HEAD_M
        height = max(top - np.nanmin(joints[:, 1]) + _BELOW_FEET_M, _LEAST_HEIGHT_M)
        # Everyone else stays in view, to be picked.
        farthest = np.nanmax(np.abs(frame["joints"][0, is_in_view, Joint.SPINE_BASE, 0] - x), initial=0)
        away = np.array([x, top - height / 2, z, height, 2 * max(farthest + 0.2, _REACH_M)]) - self._box
        if np.isfinite(away).all():
            self._box += away * (1.0 if (np.abs(away) > _SLACK_M).any() else _DRIFT)

    def pixels_per_m(self, view: View, width: float, height: float) -> float:
        """Return a view's scale, in a pane whose front view has this size."""
        if view == View.CLOSE:
            return height / _UPPER_BODY_M
        return max(self.zoom * float(min(height / self._box[3], width / self._box[4])), 1.0)

    def project(self, joints: NDArray[np.float32], view: View) -> Points:
        """Return `[joint, 2]`: metres to the right of the pane's centre, and below it."""
        x, y, z = (joints - self._box[:3]).T
        if view == View.CLOSE:
            y = y - (self._box[3] - _UPPER_BODY_M) / 2
        x = x if self.is_mirrored else -x
        turn = self.turn + (math.pi / 2 if view == View.SIDE else 0.0)
        across = x * math.cos(turn) + z * math.sin(turn)
        depth = z * math.cos(turn) - x * math.sin(turn)
        up = y * math.cos(self.tilt) + depth * math.sin(self.tilt)
        right_m = self._shift_m[0] if view == View.FRONT else 0.0
        down_m = 0.0 if view == View.CLOSE else self._shift_m[1]
        return np.column_stack([across + right_m, down_m - up])

    def turn_by(self, turn: float, tilt: float) -> None:
        if self.aspect:
            return
        self.turn = math.remainder(self.turn + turn, math.tau)
        self.tilt = min(max(self.tilt + tilt, -_MOST_TILT), _MOST_TILT)

    def shift_by(self, right_m: float, down_m: float) -> None:
        self._shift_m += (right_m, down_m)

    def zoom_by(self, factor: float, right_m: float, down_m: float) -> None:
        """Zoom about a place in the pane, which stays where it is."""
        zoom = min(max(self.zoom * factor, _ZOOMS[0]), _ZOOMS[1])
        self._shift_m += np.array([right_m, down_m]) * (self.zoom / zoom - 1)
        self.zoom = zoom
