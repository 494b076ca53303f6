"""Signals over time, and the little vector algebra that bodies need. Time is always the first axis."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import gaussian_filter1d

from recorder.data.frames import SENSOR_FPS

FPS = SENSOR_FPS

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Random = np.random.Generator
Box = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]


def point_in(random: Random, box: Box) -> Array:
    return np.array([random.uniform(low, high) for low, high in box])


def ease(frame_count: int, start: float, frames: float) -> Array:
    """Return a curve from 0 to 1 with the least jerk, which is how people reach."""
    x = np.clip((np.arange(frame_count) - start) / max(frames, 1), 0, 1)
    eased: Array = x**3 * (10 - 15 * x + 6 * x**2)
    return eased


def pulse(frame_count: int, start: float, stop: float, ramp_frames: float) -> Array:
    """Return a curve that rises to 1 after `start`, and is back at 0 by `stop`."""
    ramp_frames = min(ramp_frames, (stop - start) / 2)
    return ease(frame_count, start, ramp_frames) - ease(frame_count, stop - ramp_frames, ramp_frames)


def wander(random: Random, frame_count: int, seconds: float, *shape: int) -> Array:
    """Return smooth noise of about unit size that changes course every `seconds`."""
    position = np.arange(frame_count) / (seconds * FPS) + random.random()
    knots = random.standard_normal((int(position[-1]) + 2, *shape))
    before = position.astype(int)
    share = (position - before).reshape(-1, *[1] * len(shape))
    noise: Array = knots[before] + share**2 * (3 - 2 * share) * (knots[before + 1] - knots[before])
    return noise


def oscillation(random: Random, frame_count: int, hertz: float) -> Array:
    """Return a rhythm as uneven as a person's."""
    speed, size = (1 + 0.2 * wander(random, frame_count, 0.7, 2)).T
    wave: Array = size * np.sin(random.uniform(0, 2 * np.pi) + 2 * np.pi * np.cumsum(hertz * speed) / FPS)
    return wave


def smoothed(values: ArrayLike, seconds: float) -> Array:
    return gaussian_filter1d(np.asarray(values, np.float64), seconds * FPS, axis=0, mode="nearest")


def speed(positions: Array) -> Array:
    return length(np.gradient(smoothed(positions, 0.08), axis=0)) * FPS


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Return the (start, stop) of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def length(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return lengths


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def across(vectors: Array, direction: Array) -> Array:
    """Return the part of each vector at right angles to a unit direction."""
    part: Array = vectors - direction * np.einsum("...i,...i->...", vectors, direction)[..., None]
    return part


def bend(root: Array, target: Array, hint: Array, upper: float, lower: Array | float) -> tuple[Array, Array]:
    """Solve two-bone inverse kinematics: return the middle joint, on the side of `hint`, and the end."""
    direction = unit(target - root)
    reach = np.clip(length(target - root), np.abs(upper - lower) + 0.03, 0.998 * (upper + lower))
    along = (upper**2 - lower**2 + reach**2) / (2 * reach)
    out = np.sqrt(np.maximum(upper**2 - along**2, 0))
    middle = root + direction * along[:, None] + unit(across(hint - root, direction)) * out[:, None]
    return middle, root + direction * reach[:, None]


def back_and_forth(random: Random, available: int, frame_count: int) -> NDArray[np.int64]:
    """Return frame numbers that run to and fro over `available` frames, from anywhere among them."""
    span = available - 1
    steps = random.integers(2 * span) + np.arange(frame_count)
    return np.array(np.abs(steps % (2 * span) - span))
