"""Real people's motion, and what geometry can say about its unlabelled frames."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation

from models.simulation.body import ANKLES, ELBOWS, HANDS, OUTWARD, SHOULDERS, SIDES, Body, Chest
from models.simulation.curves import FPS, Array, Mask, Random, length, runs, smoothed, speed
from models.simulation.retargeting import read_motion, retargeted
from recorder.data.skeleton import Joint
from recorder.errors import InputError

TRAINABLE_SETS = ("cmu", "reactidle")
# CMU lists some people under two numbers.
_SAME_PERSON = {"cmu 105": "cmu 91", "cmu 139": "cmu 77"}
_SHORTEST_STANDING_S = 3.0


@dataclass(frozen=True)
class Clip:
    person: str
    joints: Array  # On the default body.
    touching: Mask  # A hand is near the body or the other hand, or the shoulders are up: maybe a micro-gesture.
    gesturing: Mask  # A hand is raised or moving, well clear of the body.
    shuffling: Mask  # The feet move, but the person goes nowhere.
    standing: Mask  # Upright, on the spot, and turning little.

    @classmethod
    def judged(cls, person: str, joints: Array) -> Self:
        local = Chest.of(joints).local(joints)
        hands = np.stack([local[:, HANDS[side]] * OUTWARD[side] for side in SIDES], axis=1)
        out, up, forward = hands.transpose(2, 0, 1)
        is_moving = speed(hands) > 0.45
        touching = (
            (length(local[:, HANDS] - local[:, Joint.HEAD, None]) < 0.27)
            | ((out < 0.25) & (up > -0.42) & (up < 0.3) & (forward < 0.2))
            | ((out < -0.05) & (forward < 0.28))
            | ((out < 0.17) & (forward < -0.08))
        ).any(axis=1)
        touching |= length(local[:, HANDS[0]] - local[:, HANDS[1]]) < 0.16
        touching |= (local[:, SHOULDERS, 1].mean(axis=1) > 0.02) & (local[:, ELBOWS, 1].max(axis=1) < -0.12)

        base = joints[:, Joint.SPINE_BASE]
        is_walking = _widened(speed(smoothed(base, 0.5)) > 0.25, 0.7)
        gesturing = (((up > -0.38) & is_moving) | (up > -0.1)).any(axis=1)
        upright = (joints[:, Joint.SPINE_SHOULDER, 1] - base[:, 1] > 0.5) & (base[:, 1] > 0.78)
        turning = speed(smoothed(joints[:, SHOULDERS[1]] - joints[:, SHOULDERS[0]], 0.4)) > 0.2
        return cls(
            person,
            joints,
            _widened(touching, 0.5),
            _widened(binary_closing(gesturing, iterations=round(0.3 * FPS)), 0.15),
            _widened(speed(joints[:, ANKLES]).max(axis=1) > 0.1, 0.4) & ~is_walking,
            upright & ~is_walking & ~turning,
        )

    def gestures(self) -> list[tuple[int, int]]:
        """Arm movements that are plainly not self-touch."""
        return [(a, b) for a, b in runs(self.gesturing) if b - a >= 0.8 * FPS and not self.touching[a:b].any()]


class MotionLibrary:
    def __init__(self, clips: list[Clip]) -> None:
        self.clips = clips
        self._standing = [
            (clip, a, b) for clip in clips for a, b in runs(clip.standing) if b - a >= _SHORTEST_STANDING_S * FPS
        ]
        self._talking = [(clip, a, b) for clip in clips for a, b in clip.gestures()]
        if not self._standing or not self._talking:
            raise InputError("The motion data needs people who stand still and people who talk with their hands.")

    @property
    def people(self) -> list[str]:
        return sorted({clip.person for clip in self.clips})

    def any_clip(self, random: Random) -> Clip:
        return self.clips[random.integers(len(self.clips))]

    def standing(self, random: Random, frame_count: int) -> tuple[Clip, Array]:
        """A clip, and frame numbers that run back and forth over one of its spells of standing."""
        weights = np.array([b - a for _, a, b in self._standing]) ** 0.7
        clip, start, stop = self._standing[random.choice(len(weights), p=weights / weights.sum())]
        span = stop - start - 1
        steps = random.integers(2 * span) + np.arange(frame_count)
        return clip, smoothed(start + np.abs(steps % (2 * span) - span), 0.3)

    def talking_arms(self, random: Random) -> Array:
        """A real arm movement, as joints in chest coordinates."""
        clip, start, stop = self._talking[random.integers(len(self._talking))]
        return Chest.of(clip.joints[start:stop]).local(clip.joints[start:stop])


def read_clips(folder: Path) -> list[Clip]:
    """Each distinct clip in the folder's cmu/ and reactidle/."""
    clips = {}
    for name in TRAINABLE_SETS:
        paths = sorted((folder / name).glob("*.npz"))
        if not paths:
            raise InputError(f"{folder / name} holds no .npz clips. docs/model.md describes the motion data.")
        for path in paths:
            joints = read_motion(path)
            person = f"{name} {path.stem.partition('_')[0]}"
            clip = Clip.judged(_SAME_PERSON.get(person, person), retargeted(joints, Body()))
            clips[hashlib.sha256(joints.round(3).tobytes()).digest()] = clip
    return list(clips.values())


def _widened(mask: Mask, seconds: float) -> Mask:
    return binary_dilation(mask, iterations=round(seconds * FPS))
