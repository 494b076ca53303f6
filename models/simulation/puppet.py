"""A body that can be told where to put its hands, feet, head and shoulders, and when."""

import numpy as np

from models.simulation.body import (
    ANKLE_HEIGHT_M,
    ANKLES,
    ELBOWS,
    HANDS,
    HIPS,
    KNEES,
    OUTWARD,
    SHOULDERS,
    SIDES,
    WRISTS,
    Body,
    Chest,
)
from models.simulation.curves import Array, Random, bend, ease, length, smoothed, unit, wander
from models.simulation.retargeting import with_extremities
from recorder.data.skeleton import Joint

# An arm's track holds, per frame and with x pointing outward on either side: the place to touch, a place
# toward which the elbow bends, and how far beyond the palm the touching part of the hand is.
CONTACT, ELBOW, FINGERS = slice(0, 3), slice(3, 6), 6
TRACK_WIDTH = 7


class Puppet:
    def __init__(self, random: Random, body: Body, motion: Array, *, seated: bool) -> None:
        self.random, self.body, self.seated = random, body, seated
        self.frame_count = len(motion)
        self._chest = Chest.of(motion)
        self.trunk = self._chest.local(motion)  # In chest coordinates.
        self.down = -self._chest.axes[:, :, 1]  # Likewise.
        self.arms = np.zeros((len(SIDES), self.frame_count, TRACK_WIDTH))
        self.sway = np.zeros((self.frame_count, 3))  # Added to the pelvis and all above it.
        self.knee_turn = np.zeros((len(SIDES), self.frame_count))
        self.stand(random.uniform(0.06, 0.17), random.uniform(0.28, 0.55) if seated else random.uniform(-0.05, 0.03))
        self._pelvis_height = ANKLE_HEIGHT_M + (
            body.shin * random.uniform(1.0, 1.25) if seated else body.thigh + body.shin
        )

    def stand(self, half_stance_m: float, ahead_m: float) -> None:
        self.stance = np.array([[side * half_stance_m, ANKLE_HEIGHT_M, -ahead_m] for side in (-1, 1)])
        self.feet = np.repeat(self.stance[:, None], self.frame_count, axis=1)

    def track(self, contact: Array, elbow: Array, fingers: float = 0.0) -> Array:
        track = np.empty((self.frame_count, TRACK_WIDTH))
        track[:, CONTACT], track[:, ELBOW], track[:, FINGERS] = contact, elbow, fingers
        return track

    def place(self, side: int, joint: int) -> Array:
        """Return a trunk joint's position in the coordinates of one arm's track."""
        return np.array(self.trunk[:, joint] * OUTWARD[side])

    def reach(self, side: int, track: Array, start: float, frames: float) -> None:
        """Move a hand onto a track, in an arc around the body, and leave it there."""
        share = ease(self.frame_count, start, frames)[:, None]
        moment = int(np.clip(start, 0, self.frame_count - 1))
        origin, goal = self.arms[side, moment, CONTACT], track[moment, CONTACT]
        is_behind = min(origin[2], goal[2]) < -0.085 and min(origin[1], goal[1]) < -0.2
        bulge = np.array([self.random.exponential(0.12) - 0.03, 0, self.random.uniform(0.05, 0.42)]).clip(max=0.52)
        if max(origin[2], goal[2]) < 0.12 and max(origin[1], goal[1]) < -0.28:
            bulge[2] *= self.random.random()  # Beside the body, a hand has nothing to go round.
        if is_behind:
            bulge = np.array([0.6, 0, 0.1])
        arc = 4 * share * (1 - share) * bulge * max(float(length(goal - origin)), 0.35 * is_behind)
        self.arms[side] += share * (track - self.arms[side])
        self.arms[side, :, CONTACT] += arc

    def step(self, side: int, place: Array, start: float, frames: float, lift_m: float) -> None:
        share = ease(self.frame_count, start, frames)[:, None]
        self.feet[side] += share * (place - self.feet[side]) + 4 * share * (1 - share) * [0, lift_m, 0]

    def joints(self) -> Array:
        local = self.trunk.copy()
        for side in SIDES:
            self._pose_arm(local, side)
        joints = self._chest.world(local)
        # The motion's own sway is kept, over this puppet's feet.
        pelvis = joints[:, Joint.SPINE_BASE]
        drift = (pelvis - smoothed(pelvis, 4.0)).clip(-0.08, 0.08) * (0.15 if self.seated else 1.0)
        over_feet = 0 if self.seated else smoothed(self.feet.mean(axis=0), 0.3)
        wanted = (drift + over_feet + self.sway) * [1, 0, 1] + [0, self._pelvis_height, 0]
        joints += (wanted - pelvis)[:, None]
        if not self.seated:
            self._sink_onto_feet(joints)
        for side in SIDES:
            hip = joints[:, HIPS[side]]
            hint = (
                hip + np.array([0.0, 0.5 * self.seated, -1]) + self.knee_turn[side, :, None] * [OUTWARD[side][0], 0, 0]
            )
            joints[:, KNEES[side]], joints[:, ANKLES[side]] = bend(
                hip, self.feet[side], hint, self.body.thigh, self.body.shin
            )
        return with_extremities(joints)

    def _pose_arm(self, local: Array, side: int) -> None:
        body, track = self.body, self.arms[side]
        contact, hint = track[:, CONTACT] * OUTWARD[side], track[:, ELBOW] * OUTWARD[side]
        lower = body.forearm + body.hand + track[:, FINGERS]
        shoulder = local[:, SHOULDERS[side]]
        # A shoulder follows its elbow up and forward. That must not be taken for a shrug.
        lifted = bend(shoulder, contact, hint, body.upper_arm, lower)[0] - shoulder + [0, body.upper_arm, 0]
        shoulder += lifted * [0, self.random.uniform(0.0, 0.24), self.random.uniform(0, 0.18)]
        elbow, end = bend(shoulder, contact, hint, body.upper_arm, lower)
        along = unit(end - elbow)
        flexion = 0.012 * wander(self.random, self.frame_count, 1.5, 3)
        local[:, ELBOWS[side]] = elbow
        local[:, WRISTS[side]] = elbow + body.forearm * along + flexion
        local[:, HANDS[side]] = elbow + (body.forearm + body.hand) * along

    def _sink_onto_feet(self, joints: Array) -> None:
        """Lower the body until the foot that carries it is within reach."""
        leg = (self.body.thigh + self.body.shin) * self.random.uniform(0.98, 1.0)
        to_feet = self.feet.transpose(1, 0, 2) - joints[:, HIPS]
        room = to_feet[..., 1] + np.sqrt(np.maximum(leg**2 - to_feet[..., 0] ** 2 - to_feet[..., 2] ** 2, 0.25))
        joints[..., 1] += smoothed(room.min(axis=1), 0.15)[:, None]
