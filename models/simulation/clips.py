"""A clip of real motion, and what geometry can say about its unlabelled frames.

These labels are model-made and only ever train the network. Where geometry can't name a frame's class, it still rules
some out, and the loss asks only for one of the rest.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, binary_dilation, binary_opening

from models.simulation.body import ANKLES, ELBOWS, HANDS, OUTWARD, SHOULDERS, Chest
from models.simulation.curves import FPS, Array, Mask, length, runs, smoothed, speed
from recorder.data.labels.classes import SMG_CLASSES, Group
from recorder.data.labels.postures import POSTURES, UNKNOWN_POSTURE, Posture
from recorder.data.skeleton import Joint


def any_of(names: Iterable[str]) -> Mask:
    """Return a row of `possible` that allows the given labels, groups and "rest"."""
    wanted = set(names)
    return np.array([*(bool({gesture.label, gesture.group} & wanted) for gesture in SMG_CLASSES), "rest" in wanted])


REST, ILLUSTRATIVE, LEGS = any_of(["rest"]), any_of([Group.ILLUSTRATIVE]), any_of([Group.LEGS])
_SHRUG = any_of(["turtle_neck"])
_SELF_TOUCH = ~(REST | ILLUSTRATIVE | LEGS | _SHRUG)
_ENTRY_CLASSES = {
    Posture.HANDS_TOGETHER: any_of([Group.HAND_TO_HAND, "rest"]),
    Posture.AKIMBO: any_of(["arms_akimbo"]),
    Posture.BEHIND: any_of(["arms_behind"]),
    Posture.FOLDED: any_of(["fold_arms", "hold_arms"]),
    Posture.HAND_AT_HEAD: any_of([Group.HAND_TO_HEAD, "touch_neck"]),
}


@dataclass(frozen=True)
class MotionClip:
    person: str
    joints: Array  # On a body of about the default size.
    touching: Mask  # A hand lingers near the body or the other hand, or the shoulders are up: maybe a micro-gesture.
    gesturing: Mask  # A hand is raised or moving.
    standing: Mask  # Upright, on the spot, and turning little.
    postures: NDArray[np.int8]  # Each frame's index into POSTURES.
    possible: Mask  # [frame, class or rest]

    @classmethod
    def auto_labelled(cls, person: str, joints: Array) -> Self:
        local = Chest.of(joints).local(joints)
        hands = local[:, HANDS] * OUTWARD
        is_upright = joints[:, Joint.SPINE_SHOULDER, 1] - joints[:, Joint.SPINE_BASE, 1] > 0.5
        is_calm = ~_widened(speed(smoothed(joints[:, Joint.SPINE_SHOULDER], 0.2)) > 0.3, 0.7)
        is_hunched = (local[:, SHOULDERS, 1].mean(axis=1) > 0.012) & (local[:, ELBOWS, 1].max(axis=1) < -0.12)
        shrugging, lingering = _widened(is_hunched & is_calm, 0.5), _widened(_lingers_on_the_body(local), 0.5)
        touching = shrugging | lingering
        gesturing = (((hands[..., 1] > -0.38) & (speed(hands) > 0.45)) | (hands[..., 1] > -0.1)).any(axis=1)
        gesturing = _widened(binary_closing(gesturing, iterations=round(0.3 * FPS)), 0.15)

        base = joints[:, Joint.SPINE_BASE]
        is_walking = _widened(speed(smoothed(base, 0.5)) > 0.25, 0.7)
        is_standing = is_upright & (base[:, 1] > 0.78) & ~is_walking
        turning = speed(smoothed(joints[:, SHOULDERS[1]] - joints[:, SHOULDERS[0]], 0.4)) > 0.2
        shuffling = _widened(speed(joints[:, ANKLES]).max(axis=1) > 0.1, 0.4) & ~is_walking

        possible = REST | np.outer(lingering, _SELF_TOUCH) | np.outer(shrugging, _SHRUG)
        possible |= np.outer(touching | gesturing, ILLUSTRATIVE)
        possible[gesturing & is_standing & ~touching] &= ~REST
        postures = np.where(lingering, UNKNOWN_POSTURE, POSTURES.index(Posture.FREE)).astype(np.int8)
        for posture, is_held in _held(local).items():
            postures[is_held] = POSTURES.index(posture)
            _label_holds(possible, posture, is_held, hands)
        possible |= np.outer(shuffling, LEGS)
        return cls(person, joints, touching, gesturing, is_standing & ~turning, postures, possible)

    def gestures(self) -> list[tuple[int, int]]:
        """Return the (start, stop) of each arm movement that is plainly not self-touch."""
        return [(a, b) for a, b in runs(self.gesturing) if b - a >= 0.8 * FPS and not self.touching[a:b].any()]

    def free_movements(self) -> list[tuple[int, int]]:
        """Return the parts of any arm movement in which the hands are clear of the body."""
        return [(a, b) for a, b in runs(self.gesturing & ~self.touching) if b - a >= 1.2 * FPS]


def _lingers_on_the_body(local: Array) -> Mask:
    hands = local[:, HANDS] * OUTWARD
    out, up, forward = hands.transpose(2, 0, 1)
    is_near = (
        (length(local[:, HANDS] - local[:, Joint.HEAD, None]) < 0.3)
        | ((out < 0.25) & (up > -0.42) & (up < 0.3) & (forward < 0.22))
        | ((out < -0.03) & (forward < 0.32))
        | ((out < 0.17) & (forward < -0.08))
        | ((out < 0.34) & (up > -0.52) & (up < -0.2) & (forward < 0.16) & (np.abs(local[:, ELBOWS, 0]) > 0.28))
    )
    is_near |= length(local[:, HANDS[0]] - local[:, HANDS[1]])[:, None] < 0.16
    return np.asarray((is_near & (speed(smoothed(hands, 0.15)) < 0.5)).any(axis=1))


def _held(local: Array) -> dict[Posture, Mask]:
    """Return the frames in which each posture is plainly held. Of two that overlap, the later wins."""
    hands = local[:, HANDS] * OUTWARD
    out, up, forward = hands.transpose(2, 0, 1)
    is_slow = speed(smoothed(hands, 0.15)) < 0.3
    on_hip = (out < 0.28) & (up > -0.5) & (up < -0.28) & (np.abs(forward) < 0.13) & (np.abs(local[:, ELBOWS, 0]) > 0.32)
    is_across = (out < 0.02) & (up > -0.4) & (up < 0) & (forward > 0) & (forward < 0.28)
    shapes = {
        Posture.HANDS_TOGETHER: (length(local[:, HANDS[0]] - local[:, HANDS[1]]) < 0.11)[:, None] & (forward > 0.05),
        Posture.AKIMBO: on_hip,
        Posture.BEHIND: (out < 0.14) & (up < -0.25) & (forward < -0.1),
        Posture.FOLDED: is_across & (out.sum(axis=1, keepdims=True) < -0.1),
    }
    held = {posture: (shape & is_slow).all(axis=1) for posture, shape in shapes.items()}
    at_head = length(local[:, HANDS] - local[:, Joint.HEAD, None]) < 0.2
    held[Posture.HAND_AT_HEAD] = (at_head & is_slow).any(axis=1)
    return {posture: binary_opening(mask, np.ones(round(0.5 * FPS), bool)) for posture, mask in held.items()}


def _label_holds(possible: Mask, posture: Posture, is_held: Mask, hands: Array) -> None:
    """Label arriving in a posture as its gesture and staying as rest. A hand at the head is a touch throughout."""
    is_still = ~_widened(speed(hands).max(axis=1) > 0.12, 0.3)
    entry = _ENTRY_CLASSES[posture]
    for start, stop in runs(is_held):
        if posture == Posture.HAND_AT_HEAD:
            possible[start:stop] = entry
            arrived = start
        else:
            settled = slice(start + round(FPS), stop)
            possible[settled][is_still[settled]] = REST
            arrived = start + round(0.1 * FPS)
        if start >= FPS and length(hands[start] - hands[start - round(FPS)]).max() > 0.15:
            possible[start - round(0.45 * FPS) : arrived] = entry


def _widened(mask: Mask, seconds: float) -> Mask:
    return binary_dilation(mask, iterations=round(seconds * FPS))
